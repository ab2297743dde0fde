"""Reading and writing tables: CSV, TSV and JSON Lines, and reading xlsx and Parquet. Content tells the format."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

from mrg.core.contracts.reading import Reading, TotalRow
from mrg.core.errors import MrgError, together
from mrg.core.files import replacing, write_jsonl
from mrg.core.io.cells import is_total, shown, tidy
from mrg.core.io.json_rows import JsonRows
from mrg.core.io.parquet_files import holds_parquet, is_parquet
from mrg.core.io.table_header import SEARCHED_ROWS, Header, Row, column_name, find_header, letters, name_columns
from mrg.core.io.text import decode, note, read_bytes
from mrg.core.text import counted

if TYPE_CHECKING:
    from mrg.core.io.workbook import Workbook

_FORMULA = re.compile(r"'*[=+\-@]")
_NUMBER = re.compile(r"-\d+(\.\d+)?")
_TEXT_FORMULA = re.compile(r'="([^"]*)"')


@dataclass(frozen=True)
class Table:
    """A table that is read lazily. Iterating gives each non-empty row's number, and its trimmed cells by column."""

    path: Path
    columns: tuple[str, ...]
    _rows: Callable[[], Iterator[tuple[int, dict[str, str]]]]
    header_row: int = 0
    """The number of the header's row, or 0 if the format has none."""
    unread: tuple[str, ...] = ()
    """The Parquet columns that hold bytes or arrays, such as embedded images. Those are left out of their cells."""

    def __iter__(self) -> Iterator[tuple[int, dict[str, str]]]:
        return self._rows()


def read_table(
    path: Path,
    expect: Iterable[str] = (),
    *,
    strict: bool = False,
    unnamed: bool = False,
    reading: Reading | None = None,
) -> Table:
    """Open a CSV, TSV, JSON Lines, Parquet or xlsx table, or a JSON list. A folder of Parquet parts is one table.

    A nested field is the column `outer.inner`, and a list's items are joined with `|`.
    `expect` names columns that the table may have, which helps to find its header below a title.
    With `strict`, a JSON line that lacks one of them is an error rather than an empty cell.
    With `unnamed`, a filled column without a name, as pandas writes its index, is `unnamed_N` rather than left out.
    `reading` is as for `read_text`. It is also given a notice of each row that is left out as a total.
    """
    expected = [column_name(name) for name in expect]
    if is_parquet(path):  # Not read whole, since most of it may be images.
        return _parquet(path, expected, unnamed)
    content = read_bytes(path)
    if holds_parquet(io.BytesIO(content)):  # It was gzipped.
        return _parquet(path, expected, unnamed, content)
    if content.startswith(b"\xd0\xcf\x11\xe0"):
        raise MrgError(f"{path} is an old xls workbook, or has a password. Save it as plain xlsx or CSV.")
    if content.startswith(b"PK\x03\x04"):
        from mrg.core.io.workbook import Workbook  # openpyxl is slow to import.

        return _named(path, Workbook(path, content, expected), expected, unnamed, reading)

    content = decode(content, path, reading).encode()  # Kept as UTF-8: a string takes up to four bytes a character.

    def open_text() -> io.TextIOBase:
        return io.TextIOWrapper(io.BytesIO(content), "utf-8")

    if path.name.lower().endswith((".jsonl", ".jsonl.gz")) or re.match(r"\s*(\{|\[\s*\{)", open_text().read(1000)):
        lines = JsonRows(path, open_text, expected, strict)
        if not lines.columns:
            raise MrgError(f"{path} holds no table: it is empty.")
        return Table(path, lines.columns, lines.__iter__)
    return _named(path, Delimited(path, open_text, expected), expected, unnamed, reading)


def _parquet(path: Path, expect: Sequence[str], unnamed: bool, content: bytes | None = None) -> Table:
    from mrg.core.io.parquet_rows import ParquetRows  # pyarrow is slow to import.

    rows = ParquetRows(path, expect, unnamed, content)
    if not rows.columns:
        raise MrgError(f"{path} holds no table: it has no columns.")
    return Table(path, rows.columns, rows.__iter__, unread=rows.unread)


def _named(
    path: Path, source: "Delimited | Workbook", expect: Sequence[str], unnamed: bool, reading: Reading | None
) -> Table:
    """Make a table of a source's rows, with their cells by column name."""
    names = name_columns(source.header.cells, expect, path)
    padding = [""] * len(names)
    header = [(name, letters(name)) for name in names if name]
    if blank := [place for place, name in enumerate(names) if unnamed and not name]:
        filled = {place for _, cells in source for place in blank if any(cells[place : place + 1])}
        names = [f"unnamed_{place + 1}" if place in filled else name for place, name in enumerate(names)]

    def is_header(row: dict[str, str]) -> bool:
        """Tell whether a row repeats the header, as in files that were joined end to end."""
        return len(header) > 1 and all(letters(row[name]) == spelling for name, spelling in header)

    def rows() -> Iterator[tuple[int, dict[str, str]]]:
        for number, cells in source:
            row = dict(zip(names, cells + padding, strict=False))
            row.pop("", None)
            if is_total(cells):
                note(TotalRow(path.name, number, shown(" ".join(filter(None, cells)))), reading)
            elif any(row.values()) and not is_header(row):
                yield number, row

    return Table(path, tuple(name for name in names if name), rows, source.header.row)


def protect(cell: str) -> str:
    """Put an apostrophe before what a spreadsheet would run as a formula. Reading takes it off again."""
    cell = tidy(cell)
    return f"'{cell}" if _FORMULA.match(cell) and not _NUMBER.fullmatch(cell) else cell


def _unprotect(cell: str) -> str:
    cell = tidy(cell)
    if not cell.startswith(("'", "=")):
        return cell
    if cell.startswith("'") and _FORMULA.match(cell):
        return cell[1:]
    if text := _TEXT_FORMULA.fullmatch(cell):
        return text[1]
    return cell


class Delimited:
    """The rows of a CSV or TSV file, numbered as a spreadsheet shows them: a line break in a cell does not count."""

    def __init__(self, path: Path, open_text: Callable[[], io.TextIOBase], expect: Sequence[str]) -> None:
        self._path, self._open_text = path, open_text
        declared = re.fullmatch(r'"?sep=([^"\n])"?[,;\t ]*\n?', open_text().readline(), re.IGNORECASE)
        self._skipped_lines = 1 if declared else 0
        marks = declared[1] if declared else ",;\t|"
        if not (headers := [(header, mark) for mark in marks if (header := self._header(mark, expect))]):
            raise MrgError(f"{path} holds no table: it is empty, or starts with an overlong cell.")
        self.header, self._delimiter = max(headers, key=lambda pair: pair[0].fit)
        if len(self.header.cells) == 1 and not declared and self._has_bare_commas():
            self._delimiter = ";"

    def _has_bare_commas(self) -> bool:
        """Tell whether a lone column has unquoted commas, as Excel leaves them where its delimiter is the semicolon.

        A comma in every row may rather follow an id that the header does not name.
        """
        with suppress(csv.Error):
            rows = (cells for number, cells in self._split(",", strict=False) if number > self.header.row)
            return {any(cells[1:]) for cells in rows if any(map(str.strip, cells))} == {True, False}
        return False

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
                if any(map(str.strip, cells)):
                    if len(cells) == width:
                        even += 1
                    elif not is_total(cells):
                        uneven.append((number, len(cells)))
                if any(map(str.strip, cells[width:])):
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
        """Make the error for rows of the wrong width. `rows` holds each row's number and its count of cells."""
        remedies = []
        if any(count > width for _, count in rows):
            remedies.append(f"Put quotation marks around text that contains {self._delimiter!r}")
        if any(count < width for _, count in rows):
            remedies.append("See that the file is not cut short, and give a short row its empty cells")
        return together(
            f"{self._path} has {counted(width, 'column')}, but some rows do not. {'. '.join(remedies)}",
            [f"row {number} has {counted(count, 'cell')}" for number, count in rows],
        )


def check_ending(path: Path) -> str:
    """Return the ending of a table's file, in lower case. One that `write_table` has no format for is an error."""
    if (ending := path.suffix.lower()) not in (".csv", ".tsv", ".jsonl"):
        raise MrgError(f"Cannot write {path}: give it the ending .csv, .tsv or .jsonl.")
    return ending


def write_table(path: Path, columns: Sequence[str], rows: Iterable[Sequence[object] | Mapping[str, object]]) -> None:
    """Write CSV, TSV or JSON Lines, by the ending of `path`. A row is its cells in order, or by column name."""
    texts = (_cells(row, columns) for row in rows)
    if (ending := check_ending(path)) == ".jsonl":
        write_jsonl(path, (dict(zip(columns, cells, strict=True)) for cells in texts))
        return
    with replacing(path) as scratch, scratch.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, delimiter="\t" if ending == ".tsv" else ",")
        writer.writerow(map(protect, columns))
        writer.writerows(map(protect, cells) for cells in texts)


def _cells(row: Sequence[object] | Mapping[str, object], columns: Sequence[str]) -> list[str]:
    values = map(row.get, columns) if isinstance(row, Mapping) else row
    return ["" if value is None else str(value) for value in values]
