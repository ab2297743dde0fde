"""Replacing the identifiers that de-identifiers find in studies' texts and in drafts."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import count, pairwise, zip_longest

from mrg.core.contracts.deidentifier import Deidentifier, Identifier
from mrg.core.contracts.splitter import SECTIONS
from mrg.core.contracts.study import Study
from mrg.core.data.dicom_header import header_identifiers
from mrg.core.defaults import DEFAULTS
from mrg.core.errors import MrgError
from mrg.core.registry.options import make
from mrg.core.text import BLANK

_SIGNATURE = "signature"
_FIELDS = ("report", "indication", "findings", "impression")
_TOKEN = re.compile(r"[^\W_]+")
_LONG_NUMBER = re.compile(r"\d{6}")

Found = dict[int, list[Identifier]]
"""The identifiers of some studies, by the place of their text among all the studies' texts."""


def known_identifiers(studies: Iterable[Study]) -> set[str]:
    """Return the names and numbers that the data gives for these studies: ids, columns and DICOM headers.

    A study's id can be a file's name, such as "sarcoid follow up", so it counts only if it has a digit.
    """
    known = set[str]()
    for study in studies:
        ids = {study.id, study.patient} - (set() if any(map(str.isdigit, study.id)) else {study.id})
        known.update(ids, study.identifiers, header_identifiers(study))
    return known


def record_marks(text: str) -> list[frozenset[str]]:
    """Return what shows that a text quotes a record: each pair of neighbouring words, and each long number."""
    tokens = _TOKEN.findall(text.lower())
    pairs = (pair for pair in pairwise(tokens) if all(len(token) > 1 and token.isalpha() for token in pair))
    return [*map(frozenset, pairs), *(frozenset([token]) for token in tokens if _LONG_NUMBER.search(token))]


def _merged(identifiers: Iterable[Identifier]) -> list[Identifier]:
    """Sort identifiers, and join those that overlap or touch under the first one's kind."""
    merged: list[Identifier] = []
    for span in sorted(identifiers, key=lambda span: (span.start, -span.end)):
        if not merged or span.start > merged[-1].end:
            merged.append(span)
        elif span.end > merged[-1].end:
            merged[-1] = replace(merged[-1], end=span.end)
    return merged


def redacted(text: str, identifiers: Sequence[Identifier]) -> str:
    """Remove the signatures among identifiers that are in order and apart, and leave a blank for each of the others."""
    pieces, end = [], 0
    for span in identifiers:
        pieces += [text[end : span.start], "" if span.kind == _SIGNATURE else BLANK]
        end = span.end
    return (("".join(pieces) + text[end:]).strip() or BLANK) if identifiers else text


def _numbered(studies: Sequence[Study]) -> Iterator[dict[int, str]]:
    """Yield each study's report, indication, findings, impression and other columns, numbered through all studies."""
    places = count()
    for study in studies:
        yield {next(places): text for text in (*(getattr(study, name) for name in _FIELDS), *study.columns.values())}


def redacted_studies(studies: Sequence[Study], found: Found) -> Iterator[Study]:
    """Yield the studies with the identifiers in `found` taken out of their texts."""
    for study, texts in zip(studies, _numbered(studies), strict=True):
        if any(place in found for place in texts):
            report, indication, findings, impression, *others = (
                redacted(text, found.get(place, ())) for place, text in texts.items()
            )
            columns = dict(zip(study.columns, others, strict=True))
            study = replace(
                study, report=report, indication=indication, findings=findings, impression=impression, columns=columns
            )
        yield study


def count_by_kind(studies: Sequence[Study], found: Found) -> dict[str, int]:
    """Count the identifiers, most common kind first. Those of a section are not counted again in the report."""
    counts = Counter[str]()
    for study, texts in zip(studies, _numbered(studies), strict=True):
        for name, (place, text) in zip_longest(_FIELDS, texts.items()):
            if place in found and not (name in SECTIONS and text in study.report):
                counts.update(span.kind for span in found[place])
    return dict(counts.most_common())


def describe_counts(counts: Mapping[str, int]) -> str:
    """Word the counts of `count_by_kind` for a message."""
    return ", ".join(f"{kind} ({number:,})" for kind, number in counts.items())


@dataclass(frozen=True)
class Redactor:
    """Runs a recipe's de-identifiers together. `words` are known to be ordinary."""

    deidentifiers: Sequence[Deidentifier]
    words: Collection[str] = ()

    def find(self, texts: Sequence[str], known: Collection[str] = ()) -> Found:
        """Return the identifiers of the texts that have any, in order and apart."""
        distinct: dict[str, list[Identifier]] = {text: [] for text in texts if text}
        for plugin in self.deidentifiers if distinct else ():
            results = plugin.find(list(distinct), known, self.words)
            if len(results) != len(distinct):
                raise MrgError(f"The de-identifier {type(plugin).__name__} must give one list for each text.")
            for (text, found), more in zip(distinct.items(), results, strict=True):
                if not all(0 <= span.start < span.end <= len(text) for span in more):
                    raise MrgError(
                        f"The de-identifier {type(plugin).__name__} gave a span that is not within its text."
                    )
                found += more
        merged = {text: _merged(found) for text, found in distinct.items() if found}
        return {place: merged[text] for place, text in enumerate(texts) if text in merged}

    def find_in(self, studies: Sequence[Study]) -> Found:
        """Return the identifiers of the studies' texts, searching one patient's at a time.

        Among many patients, somebody's name is also a word of somebody else's report. So a value of another
        patient's record is known only where the texts quote a whole name or a long number.
        """
        if not self.deidentifiers:
            return {}
        by_patient: dict[str, dict[int, str]] = defaultdict(dict)
        records: dict[str, set[str]] = defaultdict(set)
        for study, numbered in zip(studies, _numbered(studies), strict=True):
            by_patient[study.patient or study.id] |= numbered
            records[study.patient or study.id] |= known_identifiers([study])
        quoted = {mark: value for value in sorted(set().union(*records.values())) for mark in record_marks(value)}
        found: Found = {}
        for patient, numbered in by_patient.items():
            places, texts = list(numbered), list(numbered.values())
            marks = (mark for text in set(texts) for mark in record_marks(text)) if quoted else ()
            known = records[patient] | {quoted[mark] for mark in marks if mark in quoted}
            found |= {places[place]: spans for place, spans in self.find(texts, known).items()}
        return dict(sorted(found.items()))

    def texts(self, texts: Sequence[str], known: Collection[str] = ()) -> list[str]:
        """Return the texts with their identifiers taken out."""
        found = self.find(texts, known)
        return [redacted(text, found.get(place, ())) for place, text in enumerate(texts)]


def default_redactor() -> Redactor:
    """Make the redactor of a recipe that names no de-identifier."""
    return Redactor([make("deidentifier", name) for name in DEFAULTS["deidentifiers"]])
