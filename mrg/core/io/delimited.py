"""The rows of a CSV or TSV file."""

import csv
import io
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path

from mrg.core.errors import MrgError, together
from mrg.core.io.cells import tidy
from mrg.core.io.header import SEARCHED_ROWS, Header, Row, find_header
from mrg.core.text import counted

_FORMULA = re.compile(r"'*[=+\-@]")
_NUMBER = re.compile(r"-\d+(\.\d+)?")
_TEXT_FORMULA = re.compile(r'="([^"]*)"')


def protect(cell: str) -> str:
    """Put an apostrophe before what a spreadsheet would run as a formula. Reading takes it off again."""
    cell = tidy(cell)
    return f"'{cell}" if _FORMULA.match(cell) and not _NUMBER.fullmatch(cell) else cell


def _unprotect(cell: str) -> str:
    cell = tidy(cell)
    if cell.startswith("'") and _FORMULA.match(cell):
        return cell[1:]
    if cell.startswith("=") and (text := _TEXT_FORMULA.fullmatch(cell)):
        return text[1]
    return cell


class Delimited:
    """Rows are numbered as a spreadsheet shows them, so a line break within a cell does not count."""

    def __init__(self, path: Path, open_text: Callable[[], io.TextIOBase], expect: Sequence[str]) -> None:
        self._path, self._open_text = path, open_text
        declared = re.fullmatch(r'"?sep=([^"\n])"?[,;\t ]*\n?', open_text().readline(), re.IGNORECASE)
        self._skipped_lines = 1 if declared else 0
        found = [(h, mark) for mark in (declared[1] if declared else ",;\t|") if (h := self._header(mark, expect))]
        if not found:
            raise MrgError(f"{path} holds no table: it is empty, or starts with an overlong cell.")
        self.header, self._delimiter = max(found, key=lambda pair: pair[0].fit)

    def _split(self, delimiter: str, strict: bool) -> Iterator[Row]:
        lines = islice(self._open_text(), self._skipped_lines, None)
        return enumerate(csv.reader(lines, delimiter=delimiter, skipinitialspace=delimiter != " ", strict=strict), 1)

    def _header(self, delimiter: str, expect: Sequence[str]) -> Header | None:
        rows: list[Row] = []
        # The wrong delimiter may fail to parse. If the right one does, reading the rows reports it.
        with suppress(csv.Error):
            rows.extend(islice((row for row in self._split(delimiter, strict=False) if row[1]), SEARCHED_ROWS))
        return find_header(rows, expect)

    def __iter__(self) -> Iterator[Row]:
        width, number = len(self.header.cells), 0
        overfull: list[tuple[int, int]] = []
        uneven: list[tuple[int, int]] = []
        even = 0
        try:
            for number, cells in self._split(self._delimiter, strict=True):
                if number <= self.header.row:
                    continue
                if any(cell.strip() for cell in cells):
                    if len(cells) == width:
                        even += 1
                    else:
                        uneven.append((number, len(cells)))
                if any(cell.strip() for cell in cells[width:]):
                    overfull.append((number, len(cells)))
                else:
                    yield number, [_unprotect(cell) for cell in cells]
        except csv.Error as error:
            cause = "a quotation mark is not closed, or one within a quoted cell is not doubled"
            if "field limit" in str(error):
                cause = f"a cell passes the limit of {csv.field_size_limit():,} characters, or a quotation mark is open"
            raise MrgError(f"{self._path} row {number + 1}: {cause}.") from error
        # Some programs end every row with a delimiter, or drop its empty last cells. In a few rows, that is damage.
        if faulty := uneven if even >= len(uneven) else overfull:
            raise self._refusal(width, faulty)

    def _refusal(self, width: int, rows: Sequence[tuple[int, int]]) -> MrgError:
        """`rows` holds each row's number and its count of cells."""
        remedies = []
        if any(count > width for _, count in rows):
            remedies.append(f"Put quotation marks around text that contains {self._delimiter!r}")
        if any(count < width for _, count in rows):
            remedies.append("See that the file is not cut short, and give a short row its empty cells")
        return together(
            f"{self._path} has {width} columns, but some rows do not. {'. '.join(remedies)}",
            [f"row {number} has {counted(count, 'cell')}" for number, count in rows],
        )
