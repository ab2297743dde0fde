"""The rows of a Parquet file, or of a folder of its parts."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import pyarrow as pa
import pyarrow.parquet as pq

from mrg.core import limits
from mrg.core.errors import MrgError
from mrg.core.io.json_rows import as_cell, flattened
from mrg.core.io.parquet_cells import column_values
from mrg.core.io.parquet_files import part_files
from mrg.core.io.table_header import letters, name_columns

_BATCH = 256
_UNNAMED_INDEX = re.compile(r"__index_level_(\d+)__|__null_dask_index__")
_NULL_PARTITION = "__HIVE_DEFAULT_PARTITION__"
Fields = tuple[tuple[str, Any], ...]


class ParquetRows:
    """Gives rows as `JsonRows` does: a list's items are joined with `|`, and a struct's field is `outer.inner`.

    Bytes that are not text, and lists of floats, are never decompressed. `unread` names their columns.
    `content` is the file's, if that had to be unpacked. The other arguments are those of `read_table`.
    """

    def __init__(self, path: Path, expect: Sequence[str], unnamed: bool, content: bytes | None = None) -> None:
        self._path, self._unnamed = path, unnamed
        self._names = lru_cache(lambda keys: name_columns(list(map(self._heading, keys)), expect, path))
        wanted = {letters(name.partition(".")[0]) for name in expect}
        self._parts = [_Part(file, path, wanted, content) for file in (part_files(path) if path.is_dir() else [path])]
        self._refuse_beyond_limit(sum(part.size for part in self._parts))
        first = self._parts[0]
        if other := next((part for part in self._parts if set(part.keys) != set(first.keys)), None):
            odd = min(set(first.keys) ^ set(other.keys))
            raise MrgError(f"Of the parts {first.file} and {other.file}, only one has the column '{odd}'.")
        self._top = dict(zip(first.keys, self._names(first.keys), strict=True))
        self.unread = tuple(name for key, name in self._top.items() if any(key in p.unread for p in self._parts))
        # As in JSON, the fields within a column are those that occur.
        rows = self._rows() if any(part.has_objects for part in self._parts) else ()
        self.columns = tuple(filter(None, dict.fromkeys(self._top.values()) | {n: None for row in rows for n in row}))

    def _heading(self, key: str) -> str:
        if index := _UNNAMED_INDEX.fullmatch(key):
            return f"unnamed_{int(index[1] or 0) + 1}" if self._unnamed else ""
        return key

    def _refuse_beyond_limit(self, size: int) -> None:
        if size > limits.TEXT_BYTES:
            limit = f"{limits.TEXT_BYTES // 10**6:,} MB"
            raise MrgError(f"{self._path} unpacks to more than {limit}, the limit for a table. Save fewer columns.")

    def _rows(self) -> Iterator[dict[str, str]]:
        size = 0
        for part in self._parts:
            for record in part:
                fields = list(flattened(record)) if part.has_objects else record
                cells = [as_cell(value) for _, value in fields]
                # The metadata counts a repeated text only once.
                self._refuse_beyond_limit(size := size + sum(map(len, cells)))
                yield dict(zip(self._names(tuple(key for key, _ in fields)), cells, strict=True))

    def __iter__(self) -> Iterator[tuple[int, dict[str, str]]]:
        for number, found in enumerate(self._rows(), 1):
            if any((row := {name: found.get(name, "") for name in self.columns}).values()):
                yield number, row


class _Part:
    """One file of the table at `root`. `wanted` has the `letters` of the columns in which bytes may be text."""

    def __init__(self, file: Path, root: Path, wanted: set[str], content: bytes | None) -> None:
        self.file, self._content = file, content
        with self._opened() as parquet:
            schema, metadata = parquet.schema_arrow, parquet.metadata
            if repeated := [name for name, count in Counter(schema.names).items() if count > 1]:
                raise MrgError(f"{file} has two columns called '{repeated[0]}'. Rename or remove one.")
            self._count: int = metadata.num_rows
            self._leaves: list[str] = []
            groups = [metadata.row_group(number) for number in range(metadata.num_row_groups)]
            self.size: int = self._count + sum(group.total_byte_size for group in groups)
            self.unread = set[str]()
            owners = [field.name for field in schema for _ in _leaf_types(field.type)]
            for number, (owner, leaf) in enumerate(zip(owners, parquet.schema, strict=True)):
                is_bytes = leaf.physical_type.endswith("BYTE_ARRAY") and leaf.logical_type.type == "NONE"
                is_array = leaf.physical_type in ("FLOAT", "DOUBLE") and _is_plain_list(schema.field(owner).type)
                if not (is_bytes or is_array):
                    self._leaves.append(leaf.path)
                    continue
                # Looked at only where needed: pyarrow aborts the process on some damage to a chunk's metadata.
                chunks = [group.column(number) for group in groups]
                size = sum(chunk.total_uncompressed_size for chunk in chunks)
                may_be_text = is_bytes and letters(owner) in wanted and leaf.name != "bytes"
                if may_be_text and size <= limits.TEXT_BYTES and _begins_with_text(parquet, leaf.path):
                    self._leaves.append(leaf.path)
                    continue
                self.size -= size
                if not all(map(_is_all_null, chunks)):
                    self.unread.add(owner)
            self.has_objects = any(map(_holds_objects, schema.types))
            self._ranges = _range_index(schema, self._count)
        folders = (name.partition("=") for name in file.relative_to(root).parts[:-1])
        self._partition = tuple(
            (unquote(key), None if value == _NULL_PARTITION else unquote(value))
            for key, _, value in folders
            if unquote(key) not in schema.names
        )
        self.keys: tuple[str, ...] = (*self._ranges, *schema.names, *(key for key, _ in self._partition))

    @contextmanager
    def _opened(self) -> Iterator[Any]:
        source = self.file if self._content is None else pa.BufferReader(self._content)
        try:
            # Spark's timestamps pass the range of nanoseconds in 2262, which shifted dates can reach.
            with pq.ParquetFile(source, coerce_int96_timestamp_unit="us", page_checksum_verification=True) as parquet:
                yield parquet
        except UnicodeDecodeError as error:
            raise MrgError(f"{self.file} has a text that is not UTF-8, or the file is damaged ({error}).") from error
        except (pa.ArrowException, OSError, ValueError, OverflowError, LookupError, TypeError) as error:
            cause = " ".join(str(error).split()).rstrip(".")
            raise MrgError(
                f"{self.file} is not a readable Parquet file. It may be cut short, damaged or encrypted: copy or save "
                f"it again. ({cause})"
            ) from error

    def __iter__(self) -> Iterator[Fields]:
        with self._opened() as parquet:
            start = 0
            for batch in parquet.iter_batches(_BATCH, columns=self._leaves, use_threads=False):
                end = start + batch.num_rows
                columns = {name: list(map(str, index[start:end])) for name, index in self._ranges.items()}
                columns |= dict(zip(batch.schema.names, map(column_values, batch.columns), strict=True))
                for values in zip(*columns.values(), strict=True):
                    yield (*zip(columns, values, strict=True), *self._partition)
                start = end
            if self._leaves and start != self._count:
                raise ValueError(f"It declares {self._count:,} rows, and holds {start:,}")


def _children(kind: Any) -> list[Any]:
    kind = getattr(kind, "storage_type", kind)
    return [kind.field(number).type for number in range(kind.num_fields)]


def _leaf_types(kind: Any) -> list[Any]:
    return [leaf for child in _children(kind) for leaf in _leaf_types(child)] or [kind]


def _holds_objects(kind: Any) -> bool:
    return pa.types.is_struct(kind) or any(map(_holds_objects, _children(kind)))


def _is_plain_list(kind: Any) -> bool:
    return bool(_children(kind)) and not _holds_objects(kind)


def _is_all_null(chunk: Any) -> bool:
    return not chunk.num_values or bool(chunk.is_stats_set and chunk.statistics.null_count == chunk.num_values)


def _begins_with_text(parquet: Any, leaf: str) -> bool:
    """Tell whether a column of bytes holds text, as Impala and Hive write it, by its first rows."""
    batch = next(parquet.iter_batches(16, columns=[leaf], use_threads=False), None)
    try:
        return batch is None or "\\x00" not in repr(column_values(batch.column(0)))
    except UnicodeDecodeError:
        return False


def _range_index(schema: Any, count: int) -> dict[str, range]:
    """Restore an index of evenly spaced numbers, which pandas stores only in its metadata. Row numbers are left out."""
    for index in (schema.pandas_metadata or {}).get("index_columns", ()):
        if isinstance(index, dict) and index.get("kind") == "range":
            name, numbers = index["name"], range(index["start"], index["stop"], index["step"])
            if len(numbers) == count and name not in schema.names and (name is not None or numbers != range(count)):
                return {"__index_level_0__" if name is None else str(name): numbers}
    return {}
