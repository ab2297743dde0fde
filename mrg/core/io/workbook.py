"""The rows of an xlsx file."""

import io
import re
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime, time
from itertools import islice
from pathlib import Path
from typing import Any

import openpyxl
from openpyxl.utils.escape import unescape

from mrg.core import limits
from mrg.core.errors import MrgError
from mrg.core.io.cells import tidy
from mrg.core.io.table_header import SEARCHED_ROWS, Row, find_header

_LAST_ROW = 1_048_576


class Workbook:
    """Reads the rows of the visible sheet whose header has the most expected columns."""

    def __init__(self, path: Path, content: bytes, expect: Sequence[str]) -> None:
        self._path = path
        with self._reading():
            if sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(content)).infolist()) > limits.WORKBOOK_BYTES:
                limit = f"{limits.WORKBOOK_BYTES // 10**6:,} MB"
                raise MrgError(f"{path} unpacks to more than {limit}, the limit for a workbook. Save it as CSV.")
            book = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)
            found = [
                (header, sheet)
                for sheet in book.worksheets
                if sheet.sheet_state == "visible"
                and (header := find_header(list(islice(_rows(sheet), SEARCHED_ROWS)), expect))
            ]
        if not found:
            raise MrgError(f"{path} holds no table: its sheets are empty.")
        self.header, self._sheet = max(found, key=lambda pair: pair[0].expected)
        rivals = [f"'{sheet.title}'" for header, sheet in found if header.expected == self.header.expected]
        if self.header.expected and len(rivals) > 1:
            raise MrgError(f"{path} has such a table on the sheets {' and '.join(rivals)}. Join them, or keep one.")

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except MrgError:
            raise
        except Exception as error:  # A damaged file can raise nearly anything from the zip and XML parsers.
            raise MrgError(
                f"{self._path} is not a readable xlsx workbook ({error}). Save it as xlsx or CSV."
            ) from error

    def __iter__(self) -> Iterator[Row]:
        with self._reading():
            yield from (row for row in _rows(self._sheet) if row[0] > self.header.row)


def _rows(sheet: Any) -> Iterator[Row]:
    # Some programs record too small a size, which would cut the table short.
    sheet.reset_dimensions()
    for number, cells in enumerate(islice(sheet.iter_rows(), _LAST_ROW), 1):
        if any(texts := [_text(cell) for cell in cells]):
            yield number, texts


def _text(cell: Any) -> str:
    value = cell.value
    if value is None:
        return ""
    if isinstance(value, str):
        return tidy(unescape(value))
    if isinstance(value, datetime):
        return (value.date() if value.time() == time() else value).isoformat()
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e15:
        value = int(value)
    # The sheet shows 7 as 007 under the format 000, and that is the id that its author means.
    if type(value) is int and re.fullmatch("0+", cell.number_format):
        return str(value).zfill(len(cell.number_format))
    return str(value)
