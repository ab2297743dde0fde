"""What the layouts share: finding their files, reading table rows, and listing bad records instead of stopping."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from mrg.sdk import (
    Data,
    Excluded,
    MrgError,
    Problem,
    Reading,
    State,
    normalise_cell,
    parse_split,
    parse_state,
    parse_text,
    read_table,
    view_name,
)


class BadRecord(ValueError):
    """A fault of one row or entry. Whoever catches it knows the study and the origin."""


class BadRecords:
    """Collects a layout's bad records, so that all are listed at once and --skip-bad can leave them out."""

    def __init__(self) -> None:
        self._problems: list[Problem] = []

    def add(self, study: str, origin: str, error: BadRecord) -> None:
        """Note a bad record. One that names no study goes by its origin."""
        self._problems.append(Problem(str(error), study or origin, origin))

    @contextmanager
    def noting(self, study: str, origin: str) -> Iterator[None]:
        """Note a BadRecord that the block raises, and go on after the block."""
        try:
            yield
        except BadRecord as error:
            self.add(study, origin, error)

    def applied_to(self, data: Data) -> Data:
        """Return `data` with an error for each bad record, and with each such study excluded once."""
        bad = dict.fromkeys(problem.study for problem in self._problems if problem.study)
        excluded = [record for record in data.excluded if record.id not in bad]
        return replace(
            data,
            studies=[study for study in data.studies if study.id not in bad],
            excluded=[*excluded, *(Excluded(study, "faulty record") for study in bad)],
            problems=[*data.problems, *self._problems],
        )


def rows(
    file: Path, reading: Reading, *columns: str, optional: Sequence[str] = ()
) -> Iterator[tuple[str, dict[str, str]]]:
    """Yield each row of a table that must have `columns` and may have `optional`, after its origin for messages.

    What R, pandas and SQL write for a gap, such as `NA`, is an empty cell.
    """
    if not file.is_file():
        raise MrgError(f"{file} is missing, and this layout needs it.")
    table = read_table(file, expect=[*columns, *optional], reading=reading)
    if missing := [column for column in columns if column not in table.columns]:
        raise MrgError(f"{file} has no column {', '.join(missing)}. Its columns: {', '.join(table.columns)}.")
    name = file.name
    for line, row in table:
        yield f"{name} row {line}", {column: parse_text(cell) or "" for column, cell in row.items()}


def number_id(row: dict[str, str], column: str) -> str:
    """Read a numeric id that joins two tables. A misspelt one is refused, as its study would quietly drop out."""
    if not (key := normalise_cell(row[column])).isdecimal():
        raise BadRecord(f"{column} is '{row[column]}', but should be digits only.")
    return key


def label_state(cell: str) -> State:
    """Read a label as a manifest's are read. A blank is unmentioned."""
    try:
        state = parse_state(cell)
    except ValueError as error:
        raise BadRecord(f"'{cell}' is not a label. Use 1, 0, -1 or a blank.") from error
    return State.UNMENTIONED if state is None else state


def record_split(cell: str) -> str | None:
    """Read a split as a manifest's is read. A blank is None."""
    try:
        return parse_split(cell)
    except ValueError as error:
        raise BadRecord(f"The split '{cell}' is not train, val or test.") from error


def coded_view(meaning: str) -> str:
    """Read the meaning of a DICOM view code. MIMIC-CXR also has postures there, which leave the view unknown."""
    return "" if (view := view_name(meaning)) in ("erect", "recumbent") else view


def relative_path(text: str) -> str:
    """Trim a path from a table or JSON file, and give it forward slashes."""
    return text.strip().replace("\\", "/")


def beside(path: Path, name: str) -> Path:
    """Locate the file `name` of the layout that `path` stands for: its folder, or any file in that folder."""
    return (path if path.is_dir() else path.parent) / name


def is_or_holds(path: Path, *files: str) -> bool:
    """Tell whether `path` is one of `files`, or a folder that holds one."""
    return any((path / file).exists() for file in files) if path.is_dir() else path.name in files
