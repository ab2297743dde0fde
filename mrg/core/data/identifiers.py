"""Replacing the identifiers that de-identifiers find in studies' texts and in drafts."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, pairwise

from mrg.core.contracts.deidentifier import Deidentifier, Identifier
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
"""The identifiers of some studies, by the place of their text in `texts_of`."""


def texts_of(studies: Iterable[Study]) -> list[str]:
    """Return each study's report, indication, findings, impression and other columns, in that order."""
    return [
        text for study in studies for text in (*(getattr(study, name) for name in _FIELDS), *study.columns.values())
    ]


def known_identifiers(studies: Iterable[Study]) -> set[str]:
    """Return the names and numbers that the data gives for these studies: ids, columns and DICOM headers.

    A study's id can be a file's name, such as "sarcoid follow up", so it counts only if it has a digit.
    """
    known = set[str]()
    for study in studies:
        ids = {study.id, study.patient} - (set() if any(map(str.isdigit, study.id)) else {study.id})
        known.update(ids, study.identifiers, header_identifiers(study))
    return known


def _marks(text: str) -> list[frozenset[str]]:
    """Return what shows that a text quotes a record: each pair of neighbouring words, and each long number."""
    tokens = _TOKEN.findall(text.lower())
    pairs = (pair for pair in pairwise(tokens) if all(len(token) > 1 and token.isalpha() for token in pair))
    return [*map(frozenset, pairs), *(frozenset([token]) for token in tokens if _LONG_NUMBER.search(token))]


def _merged(found: Iterable[Identifier]) -> list[Identifier]:
    """Sort identifiers, and join those that overlap or touch under the first one's kind."""
    merged: list[Identifier] = []
    for each in sorted(found, key=lambda each: (each.start, -each.end)):
        if not merged or each.start > merged[-1].end:
            merged.append(each)
        elif each.end > merged[-1].end:
            merged[-1] = replace(merged[-1], end=each.end)
    return merged


def redacted(text: str, found: Sequence[Identifier]) -> str:
    """Remove the signatures among `found`, which are in order and apart, and leave a blank for each of the others."""
    pieces, end = [], 0
    for each in found:
        pieces += [text[end : each.start], "" if each.kind == _SIGNATURE else BLANK]
        end = each.end
    return (("".join(pieces) + text[end:]).strip() or BLANK) if found else text


def redacted_studies(studies: Sequence[Study], found: Found) -> Iterator[Study]:
    """Yield the studies with the identifiers in `found` taken out of their texts."""
    first = 0
    for study in studies:
        places = range(first, first := first + len(_FIELDS) + len(study.columns))
        if any(place in found for place in places):
            texts = [
                redacted(text, found.get(place, ())) for place, text in zip(places, texts_of([study]), strict=True)
            ]
            report, indication, findings, impression, *others = texts
            columns = dict(zip(study.columns, others, strict=True))
            study = replace(
                study, report=report, indication=indication, findings=findings, impression=impression, columns=columns
            )
        yield study


def count_by_kind(studies: Sequence[Study], found: Found) -> dict[str, int]:
    """Count the identifiers, most common kind first. Those of a section are not counted again in the report."""
    counts, first = Counter[str](), 0
    for study in studies:
        places = range(first, first := first + len(_FIELDS) + len(study.columns))
        for place, text in zip(places, texts_of([study]), strict=True):
            if place in found and not (place - places[0] in (2, 3) and text in study.report):
                counts.update(each.kind for each in found[place])
    return dict(counts.most_common())


def describe_counts(counts: Mapping[str, int]) -> str:
    """Word the counts of `count_by_kind` for a message."""
    return ", ".join(f"{kind} ({count:,})" for kind, count in counts.items())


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
                if not all(0 <= each.start < each.end <= len(text) for each in more):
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
        texts = [texts_of([study]) for study in studies]
        firsts = list(accumulate(map(len, texts), initial=0))
        patients: dict[str, list[int]] = defaultdict(list)
        for number, study in enumerate(studies):
            patients[study.patient or study.id].append(number)
        records = [known_identifiers(studies[number] for number in numbers) for numbers in patients.values()]
        quoted = {mark: value for value in sorted(set().union(*records)) for mark in _marks(value)}
        found: Found = {}
        for numbers, record in zip(patients.values(), records, strict=True):
            own = [text for number in numbers for text in texts[number]]
            places = [place for number in numbers for place in range(firsts[number], firsts[number + 1])]
            others = {quoted[mark] for text in set(own) for mark in _marks(text) if mark in quoted} if quoted else set()
            found |= {places[place]: spans for place, spans in self.find(own, record | others).items()}
        return dict(sorted(found.items()))

    def texts(self, texts: Sequence[str], known: Collection[str] = ()) -> list[str]:
        """Return the texts with their identifiers taken out."""
        found = self.find(texts, known)
        return [redacted(text, found.get(place, ())) for place, text in enumerate(texts)]


def default_redactor() -> Redactor:
    """Make the redactor of a recipe that names no de-identifier."""
    return Redactor([make("deidentifier", name) for name in DEFAULTS["deidentifiers"]])
