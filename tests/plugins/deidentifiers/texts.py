"""Redacting texts, and the sentences to try."""

from pathlib import Path

from mrg.core.data.identifiers import Redactor, redacted
from mrg.plugins.deidentifiers.rules import Rules


def cleaned(*texts, known=(), plugin=None):
    found = Redactor([plugin or Rules()]).find(texts, known)
    return [redacted(text, found.get(place, ())) for place, text in enumerate(texts)]


def cases(name):
    """Model-written sentences, one a line, with each identifier in square brackets."""
    lines = (Path(__file__).with_name("identifier_cases") / name).read_text(encoding="utf-8").splitlines()
    return [line.replace("\\n", "\n") for line in lines]
