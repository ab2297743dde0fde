"""Reading any system's drafts: by study id, or in order."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from mrg.core import limits
from mrg.core.data.sources import COCO, ID, REPORT, Source, open_source, unread_ids
from mrg.core.errors import MrgError, suggest, together
from mrg.core.io.cells import parse_id, parse_text, shown, whole_ids
from mrg.core.io.header import column_name
from mrg.core.io.tables import Table

_REXRANK = "model_prediction"
_DRAFT_NAMES = (_REXRANK, "prediction", "predictions", "pred", "generated", "generated_report", "hypothesis", "draft")


@dataclass(frozen=True)
class GivenDrafts:
    """A system's drafts as they were given, before they are matched with studies."""

    name: str
    reports: dict[str, str]
    """By study id or, unless `keyed`, by position from 1."""
    keyed: bool = True
    columns: tuple[str, ...] = ()
    warnings: list[str] = field(default_factory=list)

    @property
    def has_references(self) -> bool:
        """Whether the source also holds the references, as a ReXrank submission does."""
        return {_REXRANK, "section_findings"} <= set(self.columns)


def named_columns(columns: Mapping[str, str] | None) -> dict[str, str]:
    named = {column_name(ours): column_name(str(theirs)) for ours, theirs in (columns or {}).items()}
    if unknown := [ours for ours in named if ours not in (ID, REPORT)]:
        raise MrgError(f"--prediction-column names the columns study_id and report, not '{unknown[0]}'.")
    return named


def _lacks(table: Table, missing: list[str]) -> MrgError:
    """Make the error for missing columns, with the options that would most likely name them."""
    likely = {ID: unread_ids(table), REPORT: [name for name in table.columns if name in _DRAFT_NAMES]}
    options = " ".join(f"--prediction-column {ours}={next(iter(likely[ours]), 'NAME')}" for ours in missing)
    found = ", ".join(map(shown, table.columns[:20]))
    return MrgError(f"{table.path} needs the column {' and '.join(missing)}. Its columns are {found}. Pass {options}.")


def _choose_columns(table: Table, named: Mapping[str, str]) -> dict[str, str]:
    """Find the table's columns of drafts and, if it has one, of study ids."""
    has = set(table.columns)
    chosen = {ours: theirs for ours, theirs in COCO.items() if theirs in has and COCO[REPORT] in has}
    chosen |= {name: name for name in (ID, REPORT) if name in has}
    # In ReXrank's files, `report` is the reference.
    if _REXRANK in has and (REPORT not in has or has & {"image_path", "section_findings"}):
        chosen[REPORT] = _REXRANK
    elif {"image_path", "section_findings"} <= has and REPORT not in named:
        raise MrgError(f"{table.path} is in ReXrank's form, but has no {_REXRANK}. It holds references, not drafts.")
    chosen |= named
    if missing := [ID] * (ID not in chosen and bool(unread_ids(table))) + [REPORT] * (REPORT not in chosen):
        raise _lacks(table, missing)
    return chosen


def _in_order(table: Table, column: str) -> list[tuple[int, str, str]]:
    """Number the drafts. In a table of one column, an empty row is an empty draft."""
    texts = {number: row[column] for number, row in table}
    numbers = range(table.header_row + 1, max(texts, default=0) + 1) if len(table.columns) == 1 else texts
    return [(number, str(position), texts.get(number, "")) for position, number in enumerate(numbers, 1)]


def load_predictions(
    source: Source, columns: Mapping[str, str] | None = None, argument: str = "predictions", *, shared: bool = False
) -> GivenDrafts:
    """Read drafts from any source. An empty draft is kept: a system that says nothing is scored for it.

    columns: the source's names for `study_id` and `report`.
    shared: whether `columns` are given for several sources, so that this one need not have them.
    """
    named = named_columns(columns)
    texts = [REPORT, COCO[REPORT], _REXRANK, named.get(REPORT, REPORT)]
    table = open_source(source, argument, texts, [COCO[ID], *named.values()], strict=True)
    if not shared and (absent := [theirs for theirs in named.values() if theirs not in table.columns]):
        raise MrgError(f"{table.path} has no column '{absent[0]}'. {suggest(absent[0], table.columns)}")
    named = {ours: theirs for ours, theirs in named.items() if theirs in table.columns}
    chosen = _choose_columns(table, named)
    if ID in chosen:
        rows = [(number, row[chosen[ID]], row[chosen[REPORT]]) for number, row in table]
    else:
        rows = _in_order(table, chosen[REPORT])
    warnings = [
        f"The drafts of {table.path.name} are read from its column '{chosen[REPORT]}', not from '{name}'. "
        f"If that is wrong, pass --prediction-column report={name}."
        for name in table.columns
        if name in _DRAFT_NAMES and name != chosen[REPORT] and REPORT not in named
    ]
    return GivenDrafts(str(table.path), _by_id(rows, table.path), ID in chosen, table.columns, warnings)


def _by_id(rows: list[tuple[int, str, str]], path: Path) -> dict[str, str]:
    whole = whole_ids([study for _, study, _ in rows])
    reports: dict[str, str] = {}
    first_row: dict[str, int] = {}
    problems = []
    for number, study, report in rows:
        try:
            study = parse_id(whole.get(study, study))
        except ValueError as error:
            problems.append(f"row {number}: study_id {error}")
        if not study:
            problems.append(f"row {number}: study_id is empty.")
        elif first_row.setdefault(study, number) != number:
            problems.append(f"row {number}: the study {shown(study)} is also in row {first_row[study]}. Keep one.")
        if len(report) > limits.REPORT_CHARACTERS:
            problems.append(f"row {number}: the report passes the limit of {limits.REPORT_CHARACTERS:,} characters.")
        reports[study] = parse_text(report) or ""
    if problems:
        raise together(f"The drafts in {path} cannot be used", problems)
    if not reports:
        raise MrgError(f"{path} has a header but no predictions.")
    return reports


def read_predictions(path: Path) -> dict[str, str]:
    """Read the drafts of a file that names its studies, such as a run's."""
    if not (given := load_predictions(path)).keyed:
        raise MrgError(f"{path} needs the column study_id.")
    return given.reports
