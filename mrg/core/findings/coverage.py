"""How much of a set of reports an extractor cannot read."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from mrg.core.contracts.extractor import Span
from mrg.core.contracts.study import Study
from mrg.core.contracts.wording import SHARED_BY
from mrg.core.text import collapse_spaces

_MUCH = 0.15
_LISTED, _LONGEST = 10, 120


class Coverage(NamedTuple):
    """The clauses that may state a finding, and that an extractor could not read."""

    unread: float
    """Their share of the text."""
    reports: float
    """The share of the reports that have any."""
    commonest: list[tuple[str, int]]
    """Each with the number of patients who have it. None is listed that too few patients share."""

    @property
    def misses_much(self) -> bool:
        """Whether the findings alone would give a poor account of these reports."""
        return self.unread > _MUCH

    def __str__(self) -> str:
        share = f"The extractor could not read {self.unread:.0%} of the text, in {self.reports:.0%} of the reports."
        clauses = "; ".join(f'"{clause}" ({patients:,})' for clause, patients in self.commonest[:5])
        return f"{share} The commonest clauses, with their numbers of patients: {clauses}." if clauses else share


def coverage_of(studies: Sequence[Study], unread: Iterable[Sequence[Span]]) -> Coverage:
    """Measure what an extractor leaves unread of the studies' reports. `unread` has what it says of each."""
    patients, characters, reports = defaultdict[str, set[str]](set), 0, 0
    for study, spans in zip(studies, unread, strict=True):
        reports += bool(spans)
        for start, end in spans:
            characters += end - start
            patients[collapse_spaces(study.report[start:end]).lower()[:_LONGEST]].add(study.patient)
    shared = Counter({clause: len(having) for clause, having in patients.items() if len(having) >= SHARED_BY})
    total = sum(len(study.report) for study in studies)
    return Coverage(characters / max(1, total), reports / max(1, len(studies)), shared.most_common(_LISTED))
