"""An extractor that has a served model read each report."""

import hashlib
import re
from collections.abc import Sequence
from functools import partial
from typing import Annotated, Any

from pydantic import Field, PositiveInt

from mrg.plugins.served.client import Client, Deidentifiers, ModelName
from mrg.plugins.served.messages import BadReply, Question, Shape
from mrg.sdk import (
    Change,
    Extractor,
    Failure,
    Finding,
    FindingState,
    Masked,
    Side,
    Span,
    Study,
    read_findings,
    split_clauses,
)

_VERSION = "1"
"""Of the instructions, the schema and the checks."""
_INSTRUCTIONS = """
List every finding that the radiology `report` states, doubts or denies. Two lesions are two findings.
Reply in JSON: {"findings": [...]}, each with these keys. Use null or [] for what the report does not say.
quote: the sentence that mentions it, word for word.
name: its usual English name, singular and without details, such as "pleural effusion".
state: present, absent or uncertain.
side: left, right or bilateral.
place: the organ and any part of it, such as "lung, upper lobe".
attributes: descriptions, such as "calcified".
size: small, moderate, large, or a measurement such as "12 x 8 mm".
change: since a prior study: new, larger, smaller, worse, better, unchanged or resolved.
"""
_GRADES = ("small", "moderate", "large")
_NUMBER = r"\d{1,4}(?:[.,]\d{1,3})?"
_UNITS = {"mm": "mm", "millimet": "mm", "毫米": "mm", "cm": "cm", "centimet": "cm", "厘米": "cm"}
_UNIT = f"(?:{'|'.join(_UNITS)})"
_MEASUREMENT = re.compile(rf"((?:{_NUMBER} ?{_UNIT}? ?(?:[x×*]|by) ?){{0,2}}{_NUMBER})[ -]?({_UNIT})", re.IGNORECASE)

_Words = Annotated[str, Field(min_length=1, max_length=60)]


class _Finding(Shape):
    quote: str
    name: _Words
    state: FindingState
    side: Side | None
    place: _Words | None
    attributes: Annotated[list[_Words], Field(max_length=8)]
    size: str | None
    change: Change | None


class _Reply(Shape):
    findings: list[_Finding]


def _plain(words: str) -> str:
    return " ".join(words.lower().split())


def _quotes(text: str) -> list[str]:
    """List a text's sentences, from the first word of each. Some servers take no quotation mark in a schema's value."""
    pieces = (piece for clause in split_clauses(text) for piece in re.split(r'["\\]', clause))
    quotes = (" ".join(re.sub(r"^[^\w<>]+", "", piece).split()) for piece in pieces)
    return list(dict.fromkeys(quote for quote in quotes if any(map(str.isalpha, quote))))


def _sizes(text: str) -> list[str]:
    """List the sizes that a finding of this text can have: a grade, or one of its measurements in `Finding`'s form."""
    measured = (
        " x ".join(re.findall(_NUMBER, numbers)).replace(",", ".") + f" {_UNITS[unit.lower()]}"
        for numbers, unit in _MEASUREMENT.findall(" ".join(text.split()))
    )
    return [*_GRADES, *dict.fromkeys(measured)]


def _span(quote: str, report: Masked) -> Span:
    """Find quoted words in the original report, whatever their case and spacing."""
    pattern = r"\s+".join(map(re.escape, quote.split()))
    matches = list(re.finditer(pattern, report.text, re.IGNORECASE)) if any(map(str.isalpha, quote)) else []
    if not matches:
        raise BadReply("The reply quotes words that are not in the report.")
    # "Effusion." is also the end of "No effusion.", so a match that begins a sentence is preferred.
    starts = (match for match in matches if not report.text[: match.start()].rstrip(" ")[-1:].isalnum())
    return report.original_span(next(starts, matches[0]).span())


class ServedExtractor(Extractor):
    """Has a model on the server at `MRG_SERVED_URL` read findings, under a JSON schema.

    Each finding must quote the report, which gives its span, and a measurement must be one of the report's.

    model: its name on the server.
    names: the only findings to read. Findings are compared by name, so give them for scores and training labels.
    max_tokens: the limit of a reply. One that reaches it is a failure.
    deidentifiers: further ones to run on whatever is sent. The built-in rules always run.
    """

    def __init__(
        self,
        *,
        model: ModelName,
        names: tuple[_Words, ...] = (),
        max_tokens: PositiveInt = 4096,
        deidentifiers: Deidentifiers = (),
    ) -> None:
        self._client, self._names = Client(model, max_tokens, deidentifiers), sorted(set(map(_plain, names)))
        digest = f", names {hashlib.sha256(ascii(self._names).encode()).hexdigest()[:8]}" if names else ""
        self.rules_version = f"{_VERSION}, {model}{digest}"

    def begin_job(self, studies: Sequence[Study]) -> None:
        self._client.begin_job(studies)

    def fit(self, train: Sequence[Study]) -> None:
        self._client.connect()

    def _schema(self, text: str) -> dict[str, Any]:
        """Narrow the schema to this report, so that a server which enforces it cannot misquote."""
        schema = _Reply.model_json_schema()
        fields = schema["$defs"]["_Finding"]["properties"]
        fields["quote"] = {"type": "string", "enum": _quotes(text)}
        fields["size"] = {"anyOf": [{"type": "string", "enum": _sizes(text)}, {"type": "null"}]}
        fields |= {"name": {"type": "string", "enum": self._names}} if self._names else {}
        return schema

    def _finding(self, read: _Finding, report: Masked) -> Finding:
        if not (name := _plain(read.name)) or (self._names and name not in self._names):
            raise BadReply("The reply has a finding without a valid name.")
        if read.size not in (None, *_sizes(report.text)):
            raise BadReply("The reply gives a size that is not in the report.")
        return Finding(
            name=name,
            state="absent" if read.change == "resolved" else read.state,
            side=read.side,
            place=_plain(read.place or "") or None,
            attributes=tuple(dict.fromkeys(filter(None, map(_plain, read.attributes)))),
            size=read.size,
            change=read.change,
            span=_span(read.quote, report),
        )

    def _findings(self, reply: str, report: Masked) -> list[Finding]:
        findings = (self._finding(read, report) for read in _Reply.model_validate_json(reply).findings)
        return sorted(dict.fromkeys(findings), key=lambda finding: finding.span or (0, 0))

    def _question(self, report: Masked) -> Question[list[Finding]]:
        only = f"Read only these findings: {', '.join(self._names)}." if self._names else ""
        data = {"report": re.sub(r"^[^\w<>]+", "", report.text).rstrip()}
        read = partial(self._findings, report=report)
        return Question(_INSTRUCTIONS + only, data, read, schema=self._schema(report.text))

    def try_extract(self, reports: Sequence[str]) -> list[Sequence[Finding] | Failure]:
        masked = {report: self._client.masker.mask([report])[0] for report in reports}
        questions = {report: self._question(each) for report, each in masked.items() if _quotes(each.text)}
        answers = self._client.ask(list(questions.values()))
        results = dict(zip(questions, answers, strict=True))
        return [results.get(report, []) for report in reports]

    def extract(self, reports: Sequence[str]) -> list[Sequence[Finding]]:
        return read_findings(self, reports)
