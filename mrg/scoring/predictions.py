"""Reading any system's drafts: by study id, or in order."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from mrg.core import limits
from mrg.core.contracts.reading import Reading
from mrg.core.data.report_text import joined
from mrg.core.errors import MrgError, suggest, together
from mrg.core.io.cells import lists_findings, parse_id, parse_text, shown, whole_ids
from mrg.core.io.table_header import column_name
from mrg.core.io.tables import Table
from mrg.core.messages import setting
from mrg.scoring.columns import Columns, is_prose, looks_like_id, names_drafts, read_columns
from mrg.scoring.sources import COCO, ID, REPORT, Source, open_source

_REXRANK = "model_prediction"
_SECTION_COLUMNS = {
    "findings": ("findings", "finding", "sections.findings"),
    "impression": ("impression", "impressions", "sections.impression"),
}


@dataclass(frozen=True)
class GivenDrafts:
    """A system's drafts as they were given, before they are matched with studies."""

    name: str
    reports: dict[str, str]
    """By study id or, unless `keyed`, by position from 1."""
    keyed: bool = True
    columns: tuple[str, ...] = ()
    column: str = REPORT
    """The column that the drafts were read from."""
    named: bool = False
    """Whether the user chose that column."""
    sections: Columns = field(default_factory=dict)
    """The drafts' findings and impressions, where the source has them apart, in the order of `reports`."""
    unread: Columns = field(default_factory=dict)
    """The source's other columns, in that order."""
    rows: Sequence[int] = ()
    """Each draft's row, for messages."""

    @property
    def has_references(self) -> bool:
        """Whether the source also holds the references, as a ReXrank submission does."""
        return {_REXRANK, "section_findings"} <= set(self.columns)

    def keyed_by(self, column: str) -> "GivenDrafts":
        """Return the drafts under the ids of one of the unread columns."""
        rows = list(zip(self.rows, self.unread[column], self.reports.values(), strict=True))
        unread = {name: cells for name, cells in self.unread.items() if name != column}
        return replace(self, reports=_by_id(rows, self.name, column), keyed=True, unread=unread)

    def texts(self, section: str) -> dict[str, str]:
        """Return what is scored against references of this section: its own column if there is one, else the drafts."""
        return (
            dict(zip(self.reports, self.sections[section], strict=True)) if section in self.sections else self.reports
        )


def named_columns(columns: Mapping[str, str] | None) -> dict[str, str]:
    """Check and normalise the user's names for the drafts' columns."""
    named = {column_name(ours): column_name(str(theirs)) for ours, theirs in (columns or {}).items()}
    if unknown := [ours for ours in named if ours not in (ID, REPORT)]:
        raise MrgError(setting("prediction-column") + f" names the columns study_id and report, not '{unknown[0]}'.")
    return named


def _lacks_drafts(table: Table, has_ids: bool) -> MrgError:
    """Make the error for a missing column of drafts, with the options that would most likely name the columns."""
    ids = [] if has_ids else list(filter(looks_like_id, table.columns))
    likely = {ID: ids[0]} if ids else {}
    likely[REPORT] = next(filter(names_drafts, table.columns), "NAME")
    columns = ", ".join(map(shown, table.columns[:20]))
    needs = f"{table.path} needs the column {' and '.join(likely)}. Its columns are {columns}."
    return MrgError(f"{needs} Pass " + setting("prediction-column", likely) + ".")


def _choose_columns(table: Table, named: Mapping[str, str]) -> dict[str, str]:
    """Find the table's columns of drafts and of study ids, as far as their names tell."""
    has = set(table.columns)
    chosen = {ours: theirs for ours, theirs in COCO.items() if theirs in has and COCO[REPORT] in has}
    chosen |= {name: name for name in (ID, REPORT) if name in has}
    # In ReXrank's files, `report` is the reference.
    if _REXRANK in has and (REPORT not in has or has & {"image_path", "section_findings"}):
        chosen[REPORT] = _REXRANK
    elif {"image_path", "section_findings"} <= has and REPORT not in named:
        raise MrgError(f"{table.path} is in ReXrank's form, but has no {_REXRANK}. It holds references, not drafts.")
    return chosen | dict(named)


def _section_columns(cells: Columns, column: str | None) -> dict[str, str]:
    """Name the columns that hold the drafts' own sections. Those whose texts are not in the drafts are another's."""
    # A draft's own `findings` is a list of objects, which may be empty in every row.
    texts = {name for name, values in cells.items() if (column is None or any(values)) and not lists_findings(values)}
    names_of = {section: name for section, names in _SECTION_COLUMNS.items() for name in names if name in texts}
    if column is None:
        return names_of
    drafts = ["".join(text.split()) for text in cells[column]] if names_of and column == REPORT else []
    pairs = (pair for name in names_of.values() for pair in zip(cells[name], drafts, strict=False))
    within = all("".join((parse_text(part) or "").split()) in draft for part, draft in pairs)
    return {section: name for section, name in names_of.items() if drafts and within and name != column}


def _rows(table: Table) -> tuple[list[int], dict[str, list[str]]]:
    """Return the rows' numbers and the columns. In a table of one column, an empty row is an empty draft."""
    numbers, cells = read_columns(table)
    if len(table.columns) > 1:
        return numbers, cells
    texts = dict(zip(numbers, cells[table.columns[0]], strict=True))
    numbers = list(range(table.header_row + 1, max(numbers, default=0) + 1))
    return numbers, {table.columns[0]: [texts.get(number, "") for number in numbers]}


def load_predictions(
    source: Source,
    columns: Mapping[str, str] | None = None,
    argument: str = "predictions",
    *,
    shared: bool = False,
    reading: Reading | None = None,
) -> GivenDrafts:
    """Read drafts from any source. An empty draft is kept: a system that says nothing is scored for it.

    columns: the source's names for `study_id` and `report`.
    shared: whether `columns` are given for several sources, so that this one need not have them.
    """
    named = named_columns(columns)
    texts = [REPORT, COCO[REPORT], _REXRANK, named.get(REPORT, REPORT)]
    table = open_source(source, argument, texts, [COCO[ID], *named.values()], strict=True, reading=reading)
    if not shared and (absent := [theirs for theirs in named.values() if theirs not in table.columns]):
        raise MrgError(f"{table.path} has no column '{absent[0]}'. {suggest(absent[0], table.columns)}")
    named = {ours: theirs for ours, theirs in named.items() if theirs in table.columns}
    chosen, (numbers, cells) = _choose_columns(table, named), _rows(table)
    parts = _section_columns(cells, chosen.get(REPORT))
    if REPORT not in chosen and (not parts or any(map(names_drafts, table.columns))):
        raise _lacks_drafts(table, ID in chosen)
    sections = {section: [parse_text(text) or "" for text in cells[name]] for section, name in parts.items()}
    column = chosen.get(REPORT) or " and ".join(parts.values())
    if REPORT in chosen:
        drafts = cells[column]
    else:
        drafts = [joined(dict(zip(sections, row, strict=True))) for row in zip(*sections.values(), strict=True)]
    unread = {name: values for name, values in cells.items() if name not in (*chosen.values(), *parts.values())}
    rivals = [name for name, values in unread.items() if names_drafts(name) and values != drafts and is_prose(values)]
    if rivals and REPORT not in named and not names_drafts(column):
        raise MrgError(
            f"The drafts of {table.path} may be its column '{rivals[0]}' or its column '{column}'. Say which, as with "
            + setting("prediction-column", {"report": rivals[0]})
            + "."
        )
    ids = cells[chosen[ID]] if ID in chosen else [str(position + 1) for position in range(len(numbers))]
    reports = _by_id(list(zip(numbers, ids, drafts, strict=True)), table.path, chosen.get(ID, ID))
    return GivenDrafts(
        str(table.path), reports, ID in chosen, table.columns, column, REPORT in named, sections, unread, numbers
    )


def _by_id(rows: list[tuple[int, str, str]], path: Path | str, column: str) -> dict[str, str]:
    whole = whole_ids([study for _, study, _ in rows])
    reports: dict[str, str] = {}
    first_row: dict[str, int] = {}
    problems = []
    for number, study, report in rows:
        try:
            study = parse_id(whole.get(study, study))
        except ValueError as error:
            problems.append(f"row {number}: {column} {error}")
        if not study:
            problems.append(f"row {number}: {column} is empty.")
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
