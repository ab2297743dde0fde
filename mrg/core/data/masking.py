"""Taking the identifiers out of texts that are to leave the machine, and finding the way back to the originals."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from mrg.core.contracts.deidentifier import Identifier
from mrg.core.contracts.extractor import Span
from mrg.core.contracts.study import Study
from mrg.core.contracts.wording import SHARED_BY
from mrg.core.data.identifiers import Redactor, known_identifiers, record_marks
from mrg.core.defaults import DEFAULTS
from mrg.core.registry.options import make_plugin
from mrg.core.text import BLANK


@dataclass(frozen=True)
class Masked:
    """A text with a blank in the place of each identifier."""

    text: str
    identifiers: Sequence[Identifier]
    """In order and apart, by their places in the original."""

    @classmethod
    def of(cls, original: str, identifiers: Sequence[Identifier]) -> "Masked":
        """Blank the `identifiers` of a text."""
        starts, ends = [0, *(each.end for each in identifiers)], [*(each.start for each in identifiers), None]
        return cls(BLANK.join(original[start:end] for start, end in zip(starts, ends, strict=True)), identifiers)

    def original_span(self, span: Span) -> Span:
        """Return where a piece of `text` is in the original. Part of a blank stands for its whole identifier."""
        start, end = span
        for each in self.identifiers:
            after, longer = each.start + len(BLANK), each.end - each.start - len(BLANK)
            start = start + longer if start >= after else min(start, each.start)
            end = max(end, after) + longer if end > each.start else end
        return start, end


class Masker:
    """De-identifies texts outside any run, with the default de-identifiers and any `further` ones."""

    def __init__(self, further: Sequence[str | Mapping[str, Any]] = ()) -> None:
        self.deidentifiers = [make_plugin("deidentifier", spec) for spec in (*DEFAULTS["deidentifiers"], *further)]
        self._of_report = defaultdict[str, dict[str, set[str]]](dict)
        """The records of the patients who have each report."""
        self._of_mark = defaultdict[frozenset[str], set[str]](set)

    def learn(self, studies: Iterable[Study]) -> None:
        """Note the names and numbers that the data gives for these studies.

        Any part of one is blanked in its study's report, unless many patients have that same report: somebody's
        name is also an ordinary word. Elsewhere it takes a whole name or a long number.
        """
        for study in studies:
            known = known_identifiers([study])
            if study.report:
                self._of_report[study.report].setdefault(study.patient or study.id, set()).update(known)
            for value in known:
                for mark in record_marks(value):
                    self._of_mark[mark].add(value)

    def mask(self, texts: Sequence[str]) -> list[Masked]:
        """Blank the identifiers of texts that are sent together. A name that one shows is found in the others too."""
        known = set[str]()
        for text in texts:
            if len(records := self._of_report.get(text, {})) < SHARED_BY:
                known.update(*records.values())
            known.update(*(self._of_mark.get(mark, ()) for mark in record_marks(text)))
        found = Redactor(self.deidentifiers).find(texts, sorted(known))
        return [Masked.of(text, found.get(place, ())) for place, text in enumerate(texts)]
