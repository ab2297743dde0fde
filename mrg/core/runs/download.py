"""Finding a run by its name: a folder, or a shared run in a hub repository, which is downloaded and checked."""

import json
import re
from collections.abc import Iterator
from os import PathLike
from pathlib import Path
from typing import Any

from mrg.core.errors import MrgError, together
from mrg.core.runs.folder import RunFolder
from mrg.core.runs.saved_recipe import read_tree, saved_recipe
from mrg.core.runs.shared import DATA_KEYS, ORIGIN, RECIPE_KEYS, SHARED, WITHHELD, is_path, is_run_file

_REPOSITORY = r"\w[\w.-]*/\w[\w.-]*"
_ADDRESS = re.compile(rf"hf:/(?P<repository>{_REPOSITORY})(?:@(?P<revision>\w[\w./-]*))?", re.ASCII)
"""As a `Path` spells it, with one slash."""
_ELSEWHERE = re.compile(r"(~|[A-Za-z]:)?[/\\]\S+[/\\]|~/|(\S*[/\\])?\.\.[/\\]|(hf[-_]hub|local-dir):")
"""A value in a base's configuration that points to a file, or to another repository."""


def locate_run(name: str | PathLike[str]) -> Path:
    """Return a run's folder. Only a name that begins with `hf://` reaches the network."""
    if not (text := Path(name).as_posix()).startswith("hf:/"):
        return Path(name)
    address = text.replace("hf:/", "hf://", 1)
    if not (match := _ADDRESS.fullmatch(text)) or ".." in text:
        raise MrgError(f"'{address}' is not a repository. Write hf://OWNER/NAME, or hf://OWNER/NAME@REVISION.")
    repository = match["repository"]
    folder = RunFolder(_download(repository, "run.json", match["revision"]).parent)
    shared = folder.finished_record().get(SHARED)
    if not isinstance(shared, dict) or not isinstance(files := shared.get("files"), list):
        raise MrgError(f"{address} was not written by `mrg share`. If you trust it, download it and give its folder.")
    refusal = f"{address} is not opened, as it differs from what `mrg share` writes"
    if others := [f"It lists the file {file!r}." for file in files if not is_run_file(file)]:
        raise together(refusal, others)
    for file in files:
        _download(repository, file, folder.path.name)  # The cache names a snapshot's folder after its commit.
    if problems := list(recipe_problems(folder)):
        raise together(refusal, problems)
    return folder.path


def _download(repository: str, file: str, revision: str | None) -> Path:
    from huggingface_hub import hf_hub_download

    try:
        return Path(hf_hub_download(repository, file, revision=revision))
    except Exception as error:  # The library raises its HTTP client's errors as well as its own.
        cause = str(error).strip().partition("\n")[0]
        raise MrgError(
            f"{file} could not be downloaded from hf://{repository}. Check the name, the revision and the network. "
            f"For a private or gated repository, log in with `hf auth login`. The cause: {cause}"
        ) from error


def _leaves(value: Any, key: str = "") -> Iterator[tuple[str, Any]]:
    """Yield each plain value in nested dicts and lists, with the key that it stands under."""
    if isinstance(value, dict):
        for name, item in value.items():
            yield from _leaves(item, str(name))
    elif isinstance(value, list | tuple):
        for item in value:
            yield from _leaves(item, key)
    else:
        yield key, value


def recipe_problems(folder: RunFolder) -> Iterator[str]:
    """Yield whatever would make opening the run read a local file, or fetch anything but its declared bases."""
    tree = read_tree(folder)
    data = tree["data"] if isinstance(tree.get("data"), dict) else {}
    keys = [key for key in tree if key not in RECIPE_KEYS] + [f"data.{key}" for key in data if key not in DATA_KEYS]
    if keys:
        yield f"Its recipe sets {', '.join(map(str, keys))}."
        return
    recipe = saved_recipe(folder)  # This makes no component.
    for part in (*filter(None, [recipe.retriever]), *recipe.components.values()):
        for key, value in _leaves(part.options):
            if (isinstance(value, Path) and str(value) != WITHHELD) or (isinstance(value, str) and is_path(value)):
                yield f"{part.where}.{key} is a path: {str(value)!r}."
    for name, part in recipe.components.items():
        for path in sorted((folder.components / name).glob("*.json")):
            if path.name == ORIGIN or path.name.endswith(("config.json", "_map.json")):
                yield from (
                    f"{name}/{path.name} {problem}" for problem in _file_problems(path, part.options.get("name"))
                )


def _file_problems(path: Path, base: object) -> Iterator[str]:
    try:
        content = dict(json.loads(path.read_bytes()))
    except (ValueError, TypeError):
        yield "is damaged."
        return
    for key, value in _leaves(content):
        names_a_file = key.endswith(("_file", "_files")) or key == "use_pretrained_backbone"
        if (names_a_file and value) or (isinstance(value, str) and _ELSEWHERE.match(value)):
            yield f"points elsewhere: {key} is {value!r}."
    if path.name == ORIGIN and content.get("packed") is not True:
        pinned = re.fullmatch(r"[0-9a-f]{40}", str(content.get("commit")))
        if content.get("folder") or not pinned:
            yield "does not name its base by a hub repository and a commit."
        elif Path(str(base)).exists():
            yield f"names the base {base!r}, which is also a local folder. Open the run from another directory."
