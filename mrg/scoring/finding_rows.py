"""The counts of findings in a result, as typed rows."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from mrg.core.findings.comparison import ERRORS

WAY = "errors"
"""The way of reading findings that every result has: by the recipe's extractor, or the one that was asked for."""
TOTAL, MICRO_F1, MACRO_F1 = f"{WAY}/total", "findings/micro-f1", "findings/macro-f1"
WRONG = tuple(f"{WAY}/{error}" for error in ERRORS)
"""The scores that count wrong findings per study."""


class FindingRow(NamedTuple):
    """How often the drafts state one finding rightly and wrongly. What a way of reading does not give is None."""

    name: str
    found: int
    missed: int
    invented: int
    wrong_side: int | None
    wrong_size: int | None
    wrong_change: int | None
    f1_low: float | None
    f1_high: float | None
    f1_constant: float | None
    f1_shuffled: float | None
    lead_low: float | None
    """The interval of its F1 minus that of the shuffled drafts."""
    lead_high: float | None

    @property
    def cases(self) -> int:
        """The number of references that state it."""
        return self.found + self.missed

    @property
    def mistakes(self) -> tuple[int | None, ...]:
        """The number of each of the `ERRORS`."""
        return self.missed, self.invented, self.wrong_side, self.wrong_size, self.wrong_change

    @property
    def errors(self) -> int:
        """The number of errors of all kinds."""
        return sum(filter(None, self.mistakes))

    @property
    def f1(self) -> float:
        """The F1 of its name, whatever the details."""
        return 2 * self.found / (2 * self.found + self.missed + self.invented)


def rows_of(table: Mapping[str, Mapping[str, Any]]) -> list[FindingRow]:
    """List the findings of one way of reading that some draft or reference states, those with most errors first."""
    rows = []
    for name, numbers in table.items():
        counts = [numbers.get(key) for key in ("tp", "fn", "fp")]
        if None not in counts and any(counts):
            found, missed, invented = (int(count or 0) for count in counts)
            rows.append(FindingRow(name, found, missed, invented, *map(numbers.get, FindingRow._fields[4:])))
    return sorted(rows, key=lambda row: (-row.errors, row.f1))


def finding_rows(metrics: Mapping[str, Any] | None, way: str = WAY) -> list[FindingRow]:
    """List the findings of a `metrics.json`, or of a system in a comparison, worst first. It may have none."""
    return rows_of((metrics or {}).get("findings", {}).get(way, {}))
