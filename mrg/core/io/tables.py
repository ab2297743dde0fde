"""Reading a table however it was saved: CSV, TSV, JSON Lines or xlsx, told apart by content."""

import io
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from mrg.core.errors import MrgError
from mrg.core.io.delimited import Delimited
from mrg.core.io.header import Row, column_name, letters, name_columns
from mrg.core.io.json_lines import JsonLines
from mrg.core.io.table_writer import write_table
from mrg.core.io.text import encoding_of, read_bytes

__all__ = ["Table", "read_table", "write_table"]


@dataclass(frozen=True)
class Table:
    """Iterating gives each non-empty row's number, and its trimmed text under every column. Rows are not kept."""

    path: Path
    columns: tuple[str, ...]
    _rows: Callable[[], Iterator[tuple[int, dict[str, str]]]]

    def __iter__(self) -> Iterator[tuple[int, dict[str, str]]]:
        return self._rows()


def read_table(path: Path, expect: Iterable[str] = (), *, strict: bool = False) -> Table:
    """`expect` names columns that the table may have, which helps to find its header below a title.

    With `strict`, a JSON line that lacks one of them is an error rather than an empty cell.
    """
    expected = [column_name(name) for name in expect]
    content = read_bytes(path)
    if content.startswith(b"\xd0\xcf\x11\xe0"):
        raise MrgError(f"{path} is an old xls workbook, or has a password. Save it as plain xlsx or CSV.")
    if content.startswith(b"PK\x03\x04"):
        from mrg.core.io.workbook import Workbook  # openpyxl is slow to import.

        book = Workbook(path, content, expected)
        return _named(path, name_columns(book.header.cells, expected, path), book)

    encoding = encoding_of(content, path)

    def open_text() -> io.TextIOBase:
        return io.TextIOWrapper(io.BytesIO(content), encoding)

    if path.name.lower().endswith((".jsonl", ".jsonl.gz")) or re.match(r"\s*(\{|\[\s*\{)", open_text().read(1000)):
        lines = JsonLines(path, open_text, expected, strict)
        if not lines.columns:
            raise MrgError(f"{path} holds no table: it is empty.")
        return Table(path, lines.columns, lines.__iter__)
    delimited = Delimited(path, open_text, expected)
    return _named(path, name_columns(delimited.header.cells, expected, path), delimited)


def _named(path: Path, names: list[str], source: Iterable[Row]) -> Table:
    padding = [""] * len(names)

    def rows() -> Iterator[tuple[int, dict[str, str]]]:
        for number, cells in source:
            row = dict(zip(names, cells + padding, strict=False))
            row.pop("", None)
            if any(row.values()) and not _is_header(row):
                yield number, row

    return Table(path, tuple(name for name in names if name), rows)


def _is_header(row: dict[str, str]) -> bool:
    """Files that were joined end to end repeat their header."""
    return len(row) > 1 and all(letters(cell) == letters(name) for name, cell in row.items())
