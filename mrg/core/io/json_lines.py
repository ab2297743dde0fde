"""The rows of a JSON Lines file."""

import io
import json
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from pathlib import Path

from mrg.core.errors import MrgError
from mrg.core.io.cells import tidy
from mrg.core.io.header import name_columns


class JsonLines:
    """Objects may have different keys: the columns are all the keys that occur."""

    def __init__(self, path: Path, open_text: Callable[[], io.TextIOBase], expect: Sequence[str], strict: bool) -> None:
        self._required = expect if strict else ()
        self._path, self._open_text = path, open_text
        self._names = lru_cache(lambda keys: name_columns(keys, expect, path))
        self.columns = tuple({name: None for _, row in self._objects() for name in row if name})

    def _objects(self) -> Iterator[tuple[int, dict[str, str]]]:
        for number, line in enumerate(self._open_text(), 1):
            # Files that were joined end to end have a byte-order mark at each seam.
            if not (line := line.lstrip("\ufeff").strip()):
                continue
            try:
                # Numbers stay as written, and pairs show a repeated key where a dict would hide it.
                pairs = json.loads(line, parse_int=str, parse_float=str, parse_constant=_blank, object_pairs_hook=tuple)
                if not isinstance(pairs, tuple):
                    raise ValueError("not an object")
                keys, cells = tuple(key for key, _ in pairs), [_text(value) for _, value in pairs]
                # JSON can escape half of a character, which no file could be written with later.
                "".join([*keys, *cells]).encode()
            except (ValueError, RecursionError) as error:
                cause = "this is a JSON list" if line.startswith("[") else getattr(error, "msg", error)
                raise MrgError(f"{self._path} line {number}: {cause}. Each line must be one JSON object.") from error
            yield number, dict(zip(self._names(keys), cells, strict=True))

    def __iter__(self) -> Iterator[tuple[int, dict[str, str]]]:
        for number, row in self._objects():
            if any(row.values()):
                if absent := [name for name in self._required if name not in row]:
                    raise MrgError(f"{self._path} line {number} has no '{absent[0]}'. Every line needs one.")
                yield number, {name: row.get(name, "") for name in self.columns}


def _blank(_constant: str) -> None:
    """NaN is how pandas leaves a cell empty."""


def _text(value: object) -> str:
    if isinstance(value, list):
        return "|".join(map(_text, value))
    if isinstance(value, tuple):
        return json.dumps({key: _text(item) for key, item in value}, ensure_ascii=False)
    return "" if value is None else tidy(str(value))
