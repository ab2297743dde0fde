"""Reading the JSON files of published layouts."""

import json
import math
from collections import Counter
from pathlib import Path
from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError

from mrg.plugins.datasets.records import BadRecord
from mrg.sdk import MrgError, Reading, normalise_cell, parse_text, read_text

_HEAD_BYTES = 1 << 16


def _tidied(value: object) -> object:
    if isinstance(value, str):
        return parse_text(value.replace("\xa0", " ").replace("\0", "")) or ""  # As the cells of a table are.
    # pandas writes NaN for a missing section.
    return "" if value is None or (isinstance(value, float) and math.isnan(value)) else value


def _as_id(value: object) -> object:
    value = _tidied(value)
    return normalise_cell(str(value)) if isinstance(value, float) else value


def _listed(value: object) -> object:
    if _tidied(value) == "":
        return []
    return [value] if isinstance(value, str) else value


Text = Annotated[str, BeforeValidator(_tidied)]
Texts = Annotated[list[Text], BeforeValidator(_listed)]
Id = Annotated[str, BeforeValidator(_as_id)]


class Entry(BaseModel):
    """The base of a layout's model of one JSON record."""

    model_config = ConfigDict(coerce_numbers_to_str=True, str_strip_whitespace=True)


E = TypeVar("E", bound=Entry)


def parse_entry(kind: type[E], entry: object) -> E:
    """Validate one JSON record, whatever the case of its keys. A fault raises BadRecord."""
    if not isinstance(entry, dict):
        raise BadRecord(f"A study must be a JSON object, not {json.dumps(entry)[:40]}.")
    try:
        return kind.model_validate({key.strip().lower(): value for key, value in entry.items()})
    except ValidationError as error:
        faults = "; ".join(f"'{fault['loc'][0]}': {fault['msg']}" for fault in error.errors())
        raise BadRecord(f"{faults}.") from error


def head(file: Path) -> str:
    """Return the start of a .json file, which tells its layout without parsing it. Any other path gives nothing."""
    if file.suffix.lower() != ".json" or not file.is_file():
        return ""
    with file.open("rb") as content:
        start = content.read(_HEAD_BYTES)
    return start.decode(json.detect_encoding(start), errors="replace")


def read_object(file: Path, reading: Reading) -> dict[str, Any]:
    """Read a file that holds one JSON object. A key that is repeated in any object is an error."""

    def unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        value = dict(pairs)
        if len(value) < len(pairs):
            key = Counter(key for key, _ in pairs).most_common(1)[0][0]
            raise MrgError(f"{file} has the key '{key}' twice in one object. Remove one of them.")
        return value

    if not file.is_file():
        raise MrgError(f"{file} is not a file. This layout is read from a JSON file.")
    try:
        value = json.loads(read_text(file, reading), object_pairs_hook=unique)
    except (ValueError, RecursionError) as error:
        raise MrgError(f"{file} is not valid JSON: {error}.") from error
    if not isinstance(value, dict):
        raise MrgError(f"{file} must hold one JSON object, but holds a {type(value).__name__}.")
    return value


def image_root(file: Path, named: Path | None) -> Path:
    """Find the folder that image paths start from: `named`, else `images/` beside the file, else the file's own."""
    if named is None:
        return file.parent / "images" if (file.parent / "images").is_dir() else file.parent
    root = file.parent / named.expanduser()
    if not root.is_dir():
        raise MrgError(f"The option 'images' names {root}, which is not a folder.")
    return root
