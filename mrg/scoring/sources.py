"""Opening reports as a table, in whichever form a program or another tool holds them."""

import csv
import io
import json
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from os import PathLike
from pathlib import Path
from typing import Any, TypeAlias

from mrg.core.contracts.reading import Reading
from mrg.core.errors import MrgError
from mrg.core.io.cells import lists_findings, shown, tidy
from mrg.core.io.parquet_files import is_parquet, is_parquet_folder
from mrg.core.io.table_header import column_name, letters, name_columns
from mrg.core.io.tables import Table, read_table
from mrg.core.io.text import read_bytes, read_text
from mrg.core.registry.events import Events
from mrg.scoring.columns import FRAME_INDEX

Source: TypeAlias = Any
"""A path, a list of texts or of records, a mapping by study id, or a data frame or one of its columns."""

ID, REPORT = "study_id", "report"
COCO = {ID: "image_id", REPORT: "caption"}

_HEADER_WORDS = re.compile(
    r"(u?id|study|image|report|prediction|pred|caption|reference|ref|text|hypothesis|hyp|candidate|output|generated"
    r"|generation|draft|finding|impression|section|model|ground|truth|gt|res|target|answer|response|s|0|报告)+"
)
_ID_THEN_TEXT = re.compile(r'"?[^\s,;|]*\d[^\s,;|]*[,;|\t](?!\d)')
_CODE_THEN_SPACE = re.compile(r"(?=\S{0,99}\d)[!-~]{1,100} ")


def numbered(table: Table) -> Table:
    """Give each row its number as its study id, counting from 1 below the header."""

    def rows() -> Iterator[tuple[int, dict[str, str]]]:
        return ((number, row | {ID: str(number - table.header_row)}) for number, row in table)

    return Table(table.path, (ID, *table.columns), rows, table.header_row)


@contextmanager
def reading_in(encoding: str | None, events: Events) -> Iterator[Reading]:
    """Read a block's files in the user's encoding, unless they are Unicode, and then warn of what was assumed."""
    reading = Reading(encoding, spare_unicode=True)
    try:
        yield reading
    finally:
        for warning in reading.warnings():
            events.warn(warning)


def open_source(
    source: Source,
    argument: str,
    texts: Collection[str] = (),
    others: Collection[str] = (),
    *,
    strict: bool = False,
    reading: Reading | None = None,
) -> Table:
    """Open any source as a table. Bare texts become the column `report`, and a mapping's keys `study_id`.

    argument: what messages call a source that is no file.
    texts, others: the columns of reports, and the other columns, that the caller would read.
    strict: whether a record that lacks one of those, where others have it, is an error rather than an empty cell.
    """
    reader = _Reader(texts, others, strict, reading)
    if not isinstance(source, str | PathLike):
        return reader.of_value(source, Path(argument))
    if not is_file(source):
        hint = " A single report goes in a list." * (" " in str(source).strip())
        raise MrgError(f"Cannot read {shown(str(source)) if hint else source}: there is no such file.{hint}")
    return reader.of_file(Path(source))


def is_file(source: Source) -> bool:
    """Whether a source is the path of a file that exists. A folder of Parquet parts counts as one."""
    with suppress(OSError, ValueError):  # A report that is taken for a path may be too long for one.
        return isinstance(source, str | PathLike) and Path(source).exists() and not is_folder(source)
    return False


def is_same_file(first: Source, second: Source) -> bool:
    """Whether both sources are one file, by whatever paths or links."""
    return is_file(first) and is_file(second) and Path(first).samefile(second)


def is_folder(source: Source) -> bool:
    """Whether a source is the path of a folder that exists, other than one of Parquet parts."""
    with suppress(OSError, ValueError):
        return isinstance(source, str | PathLike) and Path(source).is_dir() and not is_parquet_folder(Path(source))
    return False


def _is_gap(value: object) -> bool:
    """Whether a value is None, NaN, or one of pandas' own gaps."""
    return value is None or (not isinstance(value, str) and str(value) in ("nan", "<NA>", "NaT"))


def _is_list(value: object) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str | bytes | Mapping)


def _unnamed_index(keys: list[Any], whole_numbers: bool) -> dict[Any, list[Any]]:
    """Make a column of an index without a name. Whole numbers may be ids or positions, and 0, 1, 2... are positions."""
    if not whole_numbers:
        return {ID: keys}
    return {} if list(map(str, keys)) == list(map(str, range(len(keys)))) else {FRAME_INDEX: keys}


def _index(frame: Any, call: str | None = None) -> dict[Any, list[Any]]:
    """Return the index of a pandas object as columns. `call` is the column for a named index of one level."""
    index: Any = getattr(frame, "index", None)
    if not hasattr(index, "dtype"):
        return {}
    if index.nlevels > 1:
        return {name or f"level_{n}": list(index.get_level_values(n)) for n, name in enumerate(index.names)}
    if index.name is None:
        return _unnamed_index(list(index), index.dtype.kind in "iu")
    return {call or index.name: list(index)}


def _beside(columns: dict[Any, Any], index: Mapping[Any, Any]) -> dict[Any, Any]:
    """Add an index to the columns, unless one of them has its name in any spelling."""
    taken = {letters(str(name)) for name in columns}
    return columns | {name: cells for name, cells in index.items() if letters(str(name)) not in taken}


def _is_header(cells: Iterable[str]) -> bool:
    """Whether a row names columns: a cell has only such words as `prediction`, and none ends as a sentence does."""
    cells = [cell.strip(' "') for cell in cells]
    return any(_HEADER_WORDS.fullmatch(letters(cell)) for cell in cells) and not any(c.endswith(".") for c in cells)


def _parse_json(text: str, path: Path) -> object:
    def unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        if len(value := dict(pairs)) < len(pairs):
            key = Counter(key for key, _ in pairs).most_common(1)[0][0]
            raise MrgError(f"{path} has the key {shown(key)} twice in one object. Keep one.")
        return value

    return json.loads(text, object_pairs_hook=unique)


def _lines(text: str, path: Path) -> list[str]:
    """Split a file of one report a line. As a CSV file of one column, its quotation marks are taken off."""
    if ".txt" not in path.name.lower():
        with suppress(csv.Error):
            rows = list(csv.reader(io.StringIO(text), strict=True))
            if not any(any(row[1:]) for row in rows):
                return [row[0] if row else "" for row in rows]
    lines = text.removesuffix("\n").split("\n")
    filled = list(filter(None, lines))
    codes = {match[0] for line in filled if (match := _CODE_THEN_SPACE.match(line))}
    if (len(filled) > 1 and all(map(_ID_THEN_TEXT.match, filled))) or len(codes) == len(filled) > 2:
        raise MrgError(f"Each line of {path} seems to begin with an id. Add a header that names study_id and report.")
    return lines


class _Reader:
    """Turns a file, or a value in memory, into a table. Its arguments are those of `open_source`."""

    def __init__(self, texts: Collection[str], others: Collection[str], strict: bool, reading: Reading | None) -> None:
        self._texts = set(map(column_name, texts))
        self._expected = list(dict.fromkeys(map(column_name, [ID, *texts, *others])))
        self._strict, self._reading = strict, reading

    def of_file(self, path: Path) -> Table:
        name, table, failure = path.name.lower().removesuffix(".gz"), None, None
        try:
            table = self._read_table(path)
        except MrgError as error:
            failure = error
        known = bool(table and {ID, *self._texts} & set(table.columns))
        in_doubt = name.endswith(".json") or not (known or name.endswith((".jsonl", ".ndjson")))
        if in_doubt and (other := self._other_form(path, table)):
            return other
        if table is None:
            raise failure or MrgError(f"{path} holds no table.")
        return table

    def _read_table(self, path: Path) -> Table:
        table = read_table(path, self._expected, unnamed=True, reading=self._reading)
        if unread := [name for name in table.unread if name in self._texts]:
            raise MrgError(f"In {path}, the column '{unread[0]}' holds bytes or arrays. Store the reports as strings.")
        present = [name for name in self._expected if name in table.columns]
        if self._strict and present:
            return read_table(path, present, strict=True, unnamed=True, reading=self._reading)
        return table

    def _other_form(self, path: Path, table: Table | None) -> Table | None:
        """Read a file that is JSON, or has one report a line. None if it is a table after all, as a workbook is."""
        if is_parquet(path) or read_bytes(path).startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"PAR1\x15")):
            return None
        text = read_text(path, self._reading)
        if ".json" in path.name.lower() or re.match(r'\s*(\{|\[\s*[\[{"])', text):
            try:
                return self.of_value(_parse_json(text, path), path)
            except (ValueError, RecursionError) as error:
                if getattr(error, "msg", "") == "Extra data":  # JSON Lines.
                    return None
                raise MrgError(f"{path} is not valid JSON: {error}.") from error
        first = text.lstrip().partition("\n")[0]
        has_header = _is_header(re.split(r"[,;|\t]", first)) or (
            table and table.columns[1:] and _is_header(table.columns)
        )
        return None if has_header or not first or not self._texts else self.of_value(_lines(text, path), path)

    def of_value(self, value: Any, name: Path) -> Table:
        if hasattr(value, "to_pydict"):  # Arrow.
            value = value.to_pydict()
        if (columns := getattr(value, "column_names", getattr(value, "columns", None))) is not None:
            return self._of_columns(self._frame_columns(value, list(columns), name), name)
        if hasattr(value, "items") and hasattr(value, "index"):  # A column of pandas.
            index = _index(value, ID)
            records = [
                {**self._record(item), **{key: levels[n] for key, levels in index.items()}}
                for n, item in enumerate(value)
            ]
            return self._of_records(records, name)
        if isinstance(value, Mapping):
            return self._of_mapping(value, name)
        if not _is_list(value) or isinstance(value, set | frozenset):
            raise MrgError(f"{name} must be a path, a list, a mapping or a data frame, not {type(value).__name__}.")
        return self._of_records(list(map(self._record, value)), name)

    def _frame_columns(self, frame: Any, names: list[Any], name: Path) -> dict[Any, Any]:
        if len(set(names)) < len(names):
            raise MrgError(f"{name} has two columns called '{Counter(names).most_common(1)[0][0]}'. Keep one.")
        return _beside({column: frame[column] for column in names}, _index(frame))

    def _of_mapping(self, value: Mapping[Any, Any], name: Path) -> Table:
        if isinstance(value.get("annotations"), list):  # COCO's references.
            return self.of_value(value["annotations"], name)
        # Where no texts are read, a list cannot be one study's value, so it is a column.
        lists = not self._texts and all(map(_is_list, value.values()))
        if not (lists or {letters(str(key)) for key in value} & set(map(letters, self._expected))):
            return self._of_records(list(map(self._record, value.values())), name, list(value))
        if not all(_is_list(item) or isinstance(item, Mapping) for item in value.values()):
            return self._of_records([value], name)
        if not all(isinstance(item, Mapping) for item in value.values()):
            return self._of_columns({k: v.values() if isinstance(v, Mapping) else v for k, v in value.items()}, name)
        # As pandas' `to_dict` and `to_json` write a frame: each column's cells by index.
        keys = list({key: None for column in value.values() for key in column})
        columns = {column: [cells.get(key) for key in keys] for column, cells in value.items()}
        return self._of_columns(_beside(columns, _unnamed_index(keys, all(str(key).isdecimal() for key in keys))), name)

    def _of_columns(self, columns: Mapping[Any, Iterable[object]], name: Path) -> Table:
        cells = {key: list(column) for key, column in columns.items()}
        if len(lengths := set(map(len, cells.values()))) > 1:
            raise MrgError(f"The columns of {name} differ in length, from {min(lengths)} to {max(lengths)}.")
        return self._of_records([dict(zip(cells, row, strict=True)) for row in zip(*cells.values(), strict=True)], name)

    @staticmethod
    def _record(item: Any) -> Mapping[Any, object]:
        if isinstance(item, list | tuple) and len(item) == 1:  # As pycocoevalcap takes each report.
            item = item[0]
        if hasattr(item, ID) and hasattr(item, REPORT):  # A `Draft`.
            item = {ID: item.study_id, REPORT: item.report, "sections": getattr(item, "sections", {})}
        if not isinstance(item, Mapping):
            return {REPORT: item}
        # As in a JSON Lines file, a nested field is the column `outer.inner`.
        nested = {outer: fields for outer, fields in item.items() if isinstance(fields, Mapping)}
        return {**item, **{f"{outer}.{key}": value for outer in nested for key, value in nested[outer].items()}}

    def _of_records(
        self, records: Sequence[Mapping[Any, object]], name: Path, keys: Sequence[object] | None = None
    ) -> Table:
        spellings = list({key: None for record in records for key in record})
        names = dict(zip(spellings, name_columns(list(map(str, spellings)), self._expected, name), strict=True))
        columns = tuple(dict.fromkeys([*([ID] if keys is not None else []), *filter(None, names.values())]))
        required = [column for column in columns if self._strict and column in self._expected]
        rows = []
        for number, record in enumerate(records, 1):
            values = {names[key]: value for key, value in record.items()}
            where = f"{name} row {number}"
            if keys is not None:
                values[ID], where = keys[number - 1], f"{name} study {shown(str(keys[number - 1]))}"
            if absent := [column for column in required if column not in values]:
                raise MrgError(f"{where} has no '{absent[0]}'. Every study needs one.")
            rows.append((number, {column: self._cell(values.get(column), column, where) for column in columns}))
        if not rows:
            raise MrgError(f"{name} is empty.")
        return Table(name, columns, rows.__iter__)

    def _cell(self, value: Any, column: str, where: str) -> str:
        if _is_list(value):
            if lists_findings(map(str, items := list(value))):
                return ""
            if column in self._texts and len(items) > 1:
                raise MrgError(f"{where} has a list of {len(items)} in place of one report. Give one text for a study.")
            return "|".join(self._cell(item, column, where) for item in items)
        if _is_gap(value):
            return ""
        if column in self._texts and not isinstance(value, str):
            raise MrgError(f"{where}: the {column} must be text, not {type(value).__name__}.")
        # JSON can escape half of a character, which no file could be written with later.
        if re.search("[\ud800-\udfff]", text := tidy(str(value))):
            raise MrgError(f"{where}: the {column} holds half of a character (a lone surrogate).")
        return text
