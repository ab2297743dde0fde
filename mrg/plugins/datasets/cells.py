"""Reading the tables of published layouts, which may have been through a spreadsheet since."""

import re
import unicodedata
from collections.abc import Iterator
from pathlib import Path

from mrg.plugins.datasets.records import BadRecord
from mrg.sdk import MrgError, State, read_table

_STATES = {"1": State.POSITIVE, "0": State.NEGATIVE, "-1": State.UNCERTAIN, "": State.UNMENTIONED}
_BLANKS = ("na", "n/a", "#n/a", "nan", "null")
# Not 1.000, which is a thousand in much of Europe.
_WHOLE = re.compile(r"(-?\d+)(?:[.,]00?)?(?:[eE]\+?0+)?")
_SPLITS = {
    "train": "train",
    "training": "train",
    "val": "val",
    "valid": "val",
    "validate": "val",
    "validation": "val",
    "test": "test",
    "testing": "test",
}


def rows(file: Path, *columns: str) -> Iterator[tuple[str, dict[str, str]]]:
    """Each row of a table that must have `columns`, after its origin for messages."""
    if not file.is_file():
        raise MrgError(f"{file} is missing, and this layout needs it.")
    table = read_table(file, expect=columns)
    if missing := [column for column in columns if column not in table.columns]:
        raise MrgError(f"{file} has no column {', '.join(missing)}. Its columns: {', '.join(table.columns)}.")
    name = file.name
    for line, row in table:
        yield f"{name} row {line}", row


def whole(cell: str) -> str:
    """`7` for the `7.0` that pandas makes of it, and "" for R's `NA`. A cell that is no whole number stays text."""
    text = unicodedata.normalize("NFKC", cell).replace("−", "-").strip()
    if number := _WHOLE.fullmatch(text):
        return number[1]
    return "" if text.lower() in _BLANKS else text


def number_id(row: dict[str, str], column: str) -> str:
    """An id that joins two tables. Misspelt, it would match nothing and its study would quietly drop out."""
    if not (key := whole(row[column])).isdecimal():
        raise BadRecord(f"{column} is '{row[column]}', but should be digits only.")
    return key


def state(cell: str) -> State:
    if (found := _STATES.get(whole(cell))) is None:
        raise BadRecord(f"'{cell}' is not a label. Use 1, 0, -1 or a blank.")
    return found


def split_name(text: str) -> str | None:
    """`train`, `val` or `test`; None if `text` is no spelling of these."""
    return _SPLITS.get(text.strip().lower())


def relative_path(text: str) -> str:
    return text.strip().replace("\\", "/")


def beside(path: Path, name: str) -> Path:
    """The file `name` of the layout that `path` stands for: its folder, or any file in that folder."""
    return (path if path.is_dir() else path.parent) / name


def names(path: Path, *files: str) -> bool:
    """Whether `path` is one of `files`, or a folder that holds one."""
    return any((path / file).exists() for file in files) if path.is_dir() else path.name in files
