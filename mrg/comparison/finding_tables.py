"""A comparison's errors in findings, by kind and by finding. A count is the mean over a system's seeds."""

from typing import NamedTuple

from mrg.comparison.ranking import Results
from mrg.comparison.tables import CONSTANT, NONE, Table, figure
from mrg.core.findings.comparison import ERRORS
from mrg.scoring.finding_rows import MACRO_F1, MICRO_F1, TOTAL, WAY, WRONG, FindingRow, finding_rows

KINDS = [error.replace("-", " ").capitalize() for error in ERRORS]
"""The headings of the `ERRORS`."""


class Cell(NamedTuple):
    """How one system does on one finding."""

    row: FindingRow
    seeds: int

    def mean(self, count: int | None) -> str:
        """Format a count that was summed over the seeds as their mean."""
        return NONE if count is None else f"{round(count / self.seeds, 1):g}"

    @property
    def mistakes(self) -> list[str]:
        """Its errors of each kind in words, such as "2 missed" and "1 wrong side"."""
        counts = zip(self.row.mistakes, KINDS, strict=True)
        return [f"{self.mean(count)} {kind.lower()}" for count, kind in counts if count]


class FindingLine(NamedTuple):
    """One finding, with a cell for each system. A cell is None if neither its drafts nor a reference state it."""

    name: str
    cases: int
    constant: float | None
    """The constant report's F1."""
    cells: list[Cell | None]


def finding_lines(results: Results, way: str = WAY) -> list[FindingLine]:
    """List the findings of one way of reading, those with most errors over all systems first."""
    systems = [
        {row.name: Cell(row, len(system["paths"])) for row in finding_rows(system, way)}
        for system in results["systems"]
    ]
    errors, example = dict[str, float](), dict[str, Cell]()
    for name, cell in (item for cells in systems for item in cells.items()):
        errors[name], example[name] = errors.get(name, 0) + cell.row.errors / cell.seeds, cell
    return [
        FindingLine(name, cell.row.cases // cell.seeds, cell.row.f1_constant, [cells.get(name) for cells in systems])
        for name, cell in sorted(example.items(), key=lambda item: -errors[item[0]])
    ]


def errors_by_kind(results: Results) -> Table:
    """Tabulate each system's errors per study and F1s, beside those of the controls."""
    keys = [*WRONG, f"{WAY}/false-comparison", TOTAL, MICRO_F1, MACRO_F1]

    def values(scores: Results | None) -> list[str]:
        return [figure((scores or {}).get(key, {}).get("value")) for key in keys]

    rows = []
    for system in results["systems"]:
        if TOTAL in system["scores"]:
            pairs = zip(values(system["scores"]), values(system["controls"]["shuffled"]), strict=True)
            rows.append([system["name"], *(own if own == NONE else f"{own} ({other})" for own, other in pairs)])
    rows += [[CONSTANT, *values(results["systems"][0]["controls"]["constant"])]] if rows else []
    columns = ["System", *KINDS, "False comparison", "Total", "Micro-F1", "Macro-F1"]
    return Table("Errors per study", columns, rows, "In brackets, the system's drafts shuffled among the studies.")


def f1_with_interval(row: FindingRow) -> str:
    """Format a finding's F1, with its interval if it has one."""
    return figure(row.f1) + (f" ({figure(row.f1_low)}-{figure(row.f1_high)})" if row.f1_low is not None else "")


def errors_by_finding(results: Results, most: int) -> Table:
    """Tabulate each system's errors in the `most` findings that have the most."""
    lines, rows = finding_lines(results), []
    for line in lines[:most]:
        about = [line.name, str(line.cases)]
        for system, cell in zip(results["systems"], line.cells, strict=True):
            if cell:
                counts, f1s = map(cell.mean, cell.row.mistakes), map(figure, [cell.row.f1_shuffled, line.constant])
                rows.append([*about, system["name"], *counts, f1_with_interval(cell.row), *f1s])
                about = ["", ""]
    title = "Errors by finding" + f": the worst {most} of {len(lines)}" * (len(lines) > most)
    note = "Counts are means over seeds. Shuffled and Constant are the controls' F1."
    return Table(title, ["Finding", "Cases", "System", *KINDS, "F1", "Shuffled", "Constant"], rows, note)
