"""Finding a table's header row, and naming its columns."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from mrg.core.errors import MrgError

LABEL, BOX = "label:", "box:"
SEARCHED_ROWS = 50
_SEPARATOR = re.compile(r"[\s_.\-\ufeff]")
Row = tuple[int, list[str]]
"""A row's number and its cells."""


def column_name(text: str) -> str:
    """Normalise a column's name to lower case with underscores. The NAME of `label:` or `box:NAME` stays."""
    text = text.replace("\ufeff", "").strip()
    if named := re.fullmatch(r"(label|box)\s*[:：]\s*(.*)", text, re.IGNORECASE | re.DOTALL):
        return f"{named[1].lower()}:{named[2]}"
    return "_".join(text.lower().split())


def letters(name: str) -> str:
    """Drop case and separators, so that `study_id`, `StudyID` and `Study-Id` compare equal."""
    return _SEPARATOR.sub("", name.lower())


@dataclass(frozen=True)
class Header:
    """A candidate for a table's header row, with the evidence for it."""

    row: int
    cells: list[str]
    expected: int
    """How many of the expected columns it has."""
    agreeing: int
    """How many rows have as many cells as it has."""

    @property
    def fit(self) -> tuple[int, int, int]:
        """A sort key, by which the likeliest header is the greatest."""
        return self.expected, self.agreeing, len(self.cells)


def find_header(rows: Sequence[Row], expect: Iterable[str]) -> Header | None:
    """Pick the first row with the most expected names or, failing that, the first too full to be a title."""
    wanted = {letters(name) for name in expect}
    filled = [(number, cells, {letters(cell) for cell in cells} - {""}) for number, cells in rows]
    most = max((len(names) for *_, names in filled), default=0)
    if not most:
        return None

    def is_full(cells: list[str], names: set[str]) -> bool:
        # pandas and R leave the name of a table's index blank.
        return 2 * len(names) > most or (len(cells) == most == 2 and not cells[0] and bool(names))

    number, cells, names = max(filled, key=lambda row: (len(wanted & row[2]), is_full(row[1], row[2])))
    agreeing = sum(len(other) == len(cells) for _, other in rows) if len(cells) > 1 else 0
    return Header(number, cells, len(wanted & names), agreeing)


def name_columns(cells: Sequence[str], expect: Sequence[str], path: Path) -> list[str]:
    """Give each cell of a header a unique name, or "" if it is blank."""
    spelled = {letters(name): name for name in expect}
    plain = [column_name(cell) for cell in cells]
    names: list[str] = []
    for position, name in enumerate(plain, 1):
        if (usual := spelled.get(letters(name), name)) not in plain:
            name = usual
        if name and name in names:
            if name in expect or name.startswith((LABEL, BOX)):
                raise MrgError(f"{path} has two columns called '{name}'. Rename or remove one.")
            name = f"{name}_{position}"
        names.append(name)
    return names
