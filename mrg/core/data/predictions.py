"""Reading any system's drafts from a table of `study_id` and `report`."""

from pathlib import Path

from mrg.core import limits
from mrg.core.errors import MrgError, together
from mrg.core.io.cells import parse_id, parse_text, shown, whole_ids
from mrg.core.io.tables import read_table

_COLUMNS = ("study_id", "report")


def read_predictions(path: Path) -> dict[str, str]:
    """Read the drafts by study id. An empty draft is kept: a system that says nothing is scored for it."""
    table = read_table(path, _COLUMNS, strict=True)
    if missing := [name for name in _COLUMNS if name not in table.columns]:
        found = ", ".join(map(shown, table.columns[:20]))
        raise MrgError(f"{path} needs the column {' and '.join(missing)}. Its columns are {found}.")
    rows = [(number, row["study_id"], parse_text(row["report"]) or "") for number, row in table]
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
        reports[study] = report
    if problems:
        raise together(f"The predictions in {path} cannot be used", problems)
    if not reports:
        raise MrgError(f"{path} has a header but no predictions.")
    return reports
