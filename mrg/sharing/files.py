"""The files of a shared run. Each is written anew, or copied because its name is on a list."""

import json
import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import torch
from safetensors.torch import load_file

from mrg.core.contracts.components import TextDecoder
from mrg.core.errors import MrgError, together
from mrg.core.files import write_json
from mrg.core.io.tensors import read_unstored, save_tensors
from mrg.core.modeling.model import Model
from mrg.core.recipes.recipe import Recipe
from mrg.core.runs.folder import RunFolder
from mrg.core.runs.shared import COMPONENT_FILES, ORIGIN, WITHHELD

_LOCAL_KEYS = ("_name_or_path", "name_or_path")


def check_destination(out: Path, run: Path) -> None:
    """Refuse a folder that is within the run, or is not empty."""
    if out.resolve().is_relative_to(run.resolve()):
        raise MrgError(f"{out} is within the run, which sharing never changes. Choose another --out.")
    if out.exists() and (not out.is_dir() or any(out.iterdir())):
        raise MrgError(f"{out} is not empty. Give --out a new or empty folder.")


@contextmanager
def staging(out: Path) -> Iterator[Path]:
    """Yield a private folder whose files become those of `out`, with ordinary permissions, if the block succeeds."""
    out = out.resolve()
    out.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(".partial", f".{out.name}.", out.parent) as scratch:
        (folder := Path(scratch, "run")).mkdir()
        yield folder
        ordinary = folder.stat().st_mode & 0o666  # What the umask leaves.
        for path in filter(Path.is_file, folder.rglob("*")):
            path.chmod(ordinary)
        if not out.exists():
            folder.rename(out)
            return
        # The user's own folder stays, with its permissions. Without run.json, which goes last, it is no run.
        for path in sorted(folder.iterdir(), key=lambda path: path.name == "run.json"):
            shutil.move(path, out / path.name)


def component_files(source: RunFolder, recipe: Recipe) -> list[Path]:
    """List the components' files, or refuse a run that needs one which could hold patient data."""
    files, problems = [], []
    for name, part in recipe.components.items():
        folder = source.components / name
        saved = sorted(filter(Path.is_file, folder.rglob("*")))
        ours = part.cls.save.__module__.startswith("mrg.plugins.")
        unknown = [path for path in saved if not (ours and path.parent == folder and path.name in COMPONENT_FILES)]
        if part.is_a(TextDecoder) and part.cls.keeps_reports:
            problems.append(f"{part.where}: '{part.use}' drafts from the training reports that it has kept.")
        elif unknown:
            listed = ", ".join(path.relative_to(folder).as_posix() for path in unknown[:5])
            problems.append(f"{part.where}: '{part.use}' saved {listed}, and what that holds is not known.")
        elif folder / ORIGIN in saved:
            origin = json.loads((folder / ORIGIN).read_bytes())
            if origin["folder"] and not origin["packed"]:
                problems.append(
                    f"{part.where}: its base model is the local folder {origin['folder']}, which others do not have. "
                    "Build the run with `pack: true`, or with a hub repository as `name`."
                )
        files += saved
    if problems:
        raise together(f"The run {source.path} cannot be shared", problems)
    return files


def without_folder(origin: Mapping[str, Any]) -> dict[str, Any]:
    """Return where pretrained weights came from, without a local path."""
    kept = {key: origin[key] for key in ("name", "folder", "commit", "sha256", "packed") if key in origin}
    return kept | ({"name": WITHHELD, "folder": None} if origin.get("folder") else {})


def _without_local_names(value: Any) -> Any:
    """Drop the keys in which transformers notes where it loaded a model or a tokenizer from."""
    if not isinstance(value, dict):
        return value
    local = [key for key in value if key in _LOCAL_KEYS or key.endswith(("_file", "_files"))]
    return {key: _without_local_names(each) for key, each in value.items() if key not in local}


def copy_component_files(files: Sequence[Path], target: RunFolder) -> None:
    """Copy the components' files, without the local paths that they mention."""
    for path in files:
        copy = target.components / path.parent.name / path.name
        copy.parent.mkdir(parents=True, exist_ok=True)
        if path.name == ORIGIN:
            write_json(copy, without_folder(json.loads(path.read_bytes())))
        elif path.name.endswith("config.json"):
            write_json(copy, _without_local_names(json.loads(path.read_bytes())))
        else:
            shutil.copyfile(path, copy)


def copy_weights(source: Path, target: Path, model: Model, tokens: Sequence[int], vocabulary_size: int) -> None:
    """Copy the tensors that `model` has, and of each axis over the vocabulary only the rows of `tokens`.

    Such an axis is one that had `vocabulary_size` rows, and has shrunk in `model`, which has the smaller vocabulary.
    """
    wanted, tensors = model.state_dict(), {}
    for name, tensor in load_file(source).items():
        if name not in wanted:
            continue
        for axis, (before, now) in enumerate(zip(tensor.shape, wanted[name].shape, strict=True)):
            if (before, now) == (vocabulary_size, len(tokens)):
                tensor = tensor.index_select(axis, torch.tensor(tokens))
            elif before != now:
                raise MrgError(
                    f"The run cannot be shared: {name.removeprefix('part-')} has {before} rows, and would need {now} "
                    "without rare tokens and similar cases. It is not known which to keep."
                )
        tensors[name] = tensor
    unstored = sorted(read_unstored(source) & wanted.keys())
    save_tensors(tensors, target, {"unstored": json.dumps(unstored)} if unstored else None)
