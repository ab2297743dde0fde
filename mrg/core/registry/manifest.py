"""Reading a distribution's `registry.yaml`."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any, Literal, get_args

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from mrg.core.errors import MrgError, suggest
from mrg.core.io.text import read_text
from mrg.core.io.yaml import parse

API_VERSION = 1
Kind = Literal[
    "encoder",
    "fusion",
    "decoder",
    "interpreter",
    "retriever",
    "reranker",
    "guard",
    "metric",
    "protocol",
    "extractor",
    "labeler",
    "dataset",
    "deidentifier",
    "splitter",
]
KINDS: tuple[Kind, ...] = get_args(Kind)
FILE = "registry.yaml"

# A colon would make `distribution:name` ambiguous.
_Name = Annotated[str, Field(pattern=r"^\w[\w.+-]*$")]


class Entry(BaseModel):
    """One plugin of a manifest. `trial` has the options under which it is checked."""

    model_config = ConfigDict(extra="forbid", strict=True)
    target: str
    summary: str
    trial: dict[str, Any] = {}


class Manifest(BaseModel):
    """The content of a `registry.yaml`."""

    model_config = ConfigDict(extra="forbid", strict=True)
    api: int
    plugins: dict[Kind, dict[_Name, Entry]] = {}
    hooks: list[str] = []
    recipes: str | None = None


def _check_api(api: object) -> None:
    if type(api) is not int:
        found = "it has none" if api is None else f"not {api!r}"
        raise MrgError(f"{FILE} should give its plugin API as a number, as in 'api: {API_VERSION}': {found}.")
    if api != API_VERSION:
        remedy = "Upgrade mrg" if api > API_VERSION else "Upgrade that distribution"
        raise MrgError(f"it was written for plugin API {api}, and this mrg has API {API_VERSION}. {remedy}.")


def _faults(error: ValidationError) -> Iterator[str]:
    for fault in error.errors():
        path = [str(key) for key in fault["loc"] if key != "[key]"]
        valid = (Manifest if len(path) == 1 else Entry).model_fields
        sentences = {
            "extra_forbidden": f"unknown key. {suggest(path[-1], valid)}",
            "missing": "this key is required.",
            "literal_error": f"unknown kind. {suggest(path[-1], KINDS)}",
            "string_pattern_mismatch": "a name holds letters, digits and . + - _ only.",
            "model_type": "should hold 'target' and 'summary'.",
            "dict_type": "should hold keys and values.",
        }
        yield f"{'.'.join(path)}: {sentences.get(fault['type'], fault['msg'].removeprefix('Input ') + '.')}"


def read_manifest(folder: Path) -> Manifest:
    """Read and check the manifest in a package's folder."""
    if not (folder / FILE).is_file():
        raise MrgError(f"{folder} has no {FILE}. Is the file included in the package's wheel?")
    tree = parse(read_text(folder / FILE), FILE)
    if not isinstance(tree, dict):
        raise MrgError(f"{FILE} should hold keys such as 'api' and 'plugins'.")
    # First, because another version of the API may well have other keys.
    _check_api(tree.get("api"))
    try:
        return Manifest.model_validate(tree)
    except ValidationError as error:
        raise MrgError(f"{FILE}: {' '.join(_faults(error))}") from error
