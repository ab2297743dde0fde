"""The rows of a JSON Lines file, or of a JSON list of objects."""

import io
import json
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

from mrg.core.errors import MrgError
from mrg.core.io.cells import tidy
from mrg.core.io.table_header import name_columns

_DEEPEST = 8
"""The most levels of nested objects whose fields become columns."""

# NaN, which pandas writes for an empty cell, becomes None.
# Numbers stay as written. An object becomes a tuple of pairs, which shows a repeated key where a dict would hide it.
_parse = partial(json.loads, parse_int=str, parse_float=str, parse_constant=lambda _: None, object_pairs_hook=tuple)


def as_cell(value: object) -> str:
    """Write a value as a cell: a list's items joined with `|`, and an object, which is a tuple of pairs, as JSON."""
    if isinstance(value, list):
        return "|".join(map(as_cell, value))
    if isinstance(value, tuple):
        return json.dumps({key: as_cell(item) for key, item in value}, ensure_ascii=False)
    return "" if value is None else tidy(str(value))


def flattened(pairs: tuple[tuple[str, Any], ...], depth: int = 1) -> Iterator[tuple[str, Any]]:
    """Yield an object's fields, and those nested in them as `outer.inner`. A list of objects gives lists."""
    for key, value in pairs:
        yield key, value
        if isinstance(value, list) and value and all(isinstance(item, tuple) for item in value):
            objects = list(map(dict, value))
            keys = {inner: None for each in objects for inner in each}
            value = tuple((inner, [each.get(inner) for each in objects]) for inner in keys)
        if isinstance(value, tuple) and depth < _DEEPEST:
            yield from ((f"{key}.{inner}", item) for inner, item in flattened(value, depth + 1))


class JsonRows:
    """Each object is a row, and the columns are all the keys that occur in any of them."""

    def __init__(self, path: Path, open_text: Callable[[], io.TextIOBase], expect: Sequence[str], strict: bool) -> None:
        self._required = expect if strict else ()
        self._path, self._open_text = path, open_text
        self._names = lru_cache(lambda keys: name_columns(keys, expect, path))
        self._list: list[object] | None = None
        if open_text().read(1000).lstrip().startswith("["):
            try:
                self._list = _parse(open_text().read())
            except (ValueError, RecursionError) as error:
                raise MrgError(f"{path} is neither a JSON list nor one object on each line: {error}.") from error
        self._unit = "line" if self._list is None else "item"
        self.columns = tuple({name: None for _, row in self._objects() for name in row if name})

    def _objects(self) -> Iterator[tuple[int, dict[str, str]]]:
        for number, given in enumerate(self._open_text() if self._list is None else self._list, 1):
            # Files that were joined end to end have a byte-order mark at each seam.
            if self._list is None and not (given := str(given).lstrip("\ufeff").strip()):
                continue
            try:
                if not isinstance(pairs := _parse(str(given)) if self._list is None else given, tuple):
                    raise ValueError("not an object")
                fields = list(flattened(pairs))
                keys, cells = tuple(key for key, _ in fields), [as_cell(value) for _, value in fields]
                # JSON can escape half of a character, which no file could be written with later.
                "".join([*keys, *cells]).encode()
            except (ValueError, RecursionError) as error:
                where, cause = f"{self._path} {self._unit} {number}", getattr(error, "msg", error)
                raise MrgError(f"{where}: {cause}. Each {self._unit} must be one JSON object.") from error
            yield number, dict(zip(self._names(keys), cells, strict=True))

    def __iter__(self) -> Iterator[tuple[int, dict[str, str]]]:
        for number, row in self._objects():
            if any(row.values()):
                if absent := [name for name in self._required if name not in row]:
                    unit = self._unit
                    raise MrgError(f"{self._path} {unit} {number} has no '{absent[0]}'. Every {unit} needs one.")
                yield number, {name: row.get(name, "") for name in self.columns}
