"""Protocols, which prepare text for scoring. One moves a score more than the model does, so each result names it."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache

from mrg.core.errors import MrgError, suggest

PROTOCOL = "default-v1"
# A version never changes its behaviour. A bare name means the latest.
LATEST = {"default": PROTOCOL, "r2gen": "r2gen-v1", "as-is": "as-is-v1"}

_HAN = re.compile("[\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U000323af]")
_NOT_A_WORD = re.compile(r"[^\w\s]|_")

_UNKNOWN, _MIN_COUNT, _MAX_TOKENS = "<unk>", 3, 59
_STOPS = re.compile(r"\.{2,8}")
_LIST_NUMBER = re.compile(r"\.? [2-5]\. ")
# A system that was trained on these references writes <unk> too.
_DELETED = re.compile(rf"""({_UNKNOWN})|[.,?;:*!%^&_+()<=>@\[\]{{}}"'/\\]""")


def _blank_unless_accent(match: re.Match[str]) -> str:
    # `\w` leaves out combining marks, which are the vowels of many scripts.
    return match[0] if unicodedata.category(match[0]).startswith("M") else " "


def prepare(text: str) -> str:
    """Prepare a text under the default protocol: lower case, spaces for punctuation, and Chinese by character."""
    text = _NOT_A_WORD.sub(_blank_unless_accent, unicodedata.normalize("NFC", text).lower())
    return " ".join(_HAN.sub(r" \g<0> ", text).split())


def _as_is(text: str) -> str:
    # pycocoevalcap's ROUGE-L splits at single spaces only, and METEOR reads lines.
    return " ".join(text.split())


def _r2gen(text: str) -> str:
    """Clean a report as R2Gen does, quirks included, since most published Open-I scores depend on them.

    The result is in lower case, without list numbers or punctuation, and with a full stop after each sentence.
    """
    text = _LIST_NUMBER.sub(". ", _STOPS.sub(".", text).replace("1. ", ""))
    sentences = text.strip().lower().split(". ")
    return " ".join(word for sentence in sentences for word in [*_DELETED.sub(r"\1", sentence).split(), "."])


def _r2gen_references(train: Sequence[str]) -> Callable[[str], str]:
    """Make the function that cleans a reference, hides its rare words and cuts it, as R2Gen's tokenizer does."""
    if not train:
        raise MrgError(
            "The protocol r2gen takes its vocabulary from the training reports, and there are none. "
            "Give data with a 'train' split, or choose another protocol."
        )

    @cache
    def count_words() -> Counter[str]:
        return Counter(word for report in train for word in _r2gen(report).split())

    def reference(text: str) -> str:
        counts = count_words()
        return " ".join(word if counts[word] >= _MIN_COUNT else _UNKNOWN for word in _r2gen(text).split()[:_MAX_TOKENS])

    return reference


@dataclass(frozen=True)
class Protocol:
    """A named pair of functions, which prepare a system's report and a reference for scoring."""

    name: str
    report: Callable[[str], str]
    reference: Callable[[str], str]


DEFAULT = Protocol(PROTOCOL, prepare, prepare)


def versioned(name: object) -> str:
    """The full name of a protocol, with its version."""
    for bare, full in LATEST.items():
        if name in (bare, full):
            return full
    raise MrgError(f"No protocol is called '{name}'. {suggest(name, LATEST)}")


def make_protocol(name: str, train: Sequence[str]) -> Protocol:
    """Make a protocol by name. It may take its vocabulary from `train`, the training reports."""
    name = versioned(name)
    if name == "r2gen-v1":
        return Protocol(name, _r2gen, _r2gen_references(train))
    return DEFAULT if name == PROTOCOL else Protocol(name, _as_is, _as_is)
