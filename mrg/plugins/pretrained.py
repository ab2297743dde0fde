"""Pretrained weights in a hub repository or a folder, which a run either packs in or refers to by commit and hash."""

import hashlib
import json
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
from huggingface_hub import hf_hub_download, try_to_load_from_cache
from huggingface_hub.errors import EntryNotFoundError, GatedRepoError, LocalEntryNotFoundError
from torch import Tensor, nn
from xxhash import xxh3_128_digest

from mrg.sdk import MrgError, Setup

_ORIGIN = "origin.json"
_WEIGHTS = ("model.safetensors", "model.safetensors.index.json", "pytorch_model.bin", "pytorch_model.bin.index.json")


def loading_error(source: str, error: BaseException) -> MrgError:
    """Explain why a repository or a folder could not be loaded."""
    if isinstance(error, GatedRepoError) or isinstance(error.__cause__, GatedRepoError):
        return MrgError(
            f"'{source}' is a gated model. Accept its terms at https://huggingface.co/{source}, then log in with "
            "`hf auth login` or set HF_TOKEN."
        )
    cause = str(error).strip().partition("\n")[0]
    return MrgError(
        f"'{source}' could not be loaded as a folder or a Hugging Face repository. Check the name and the "
        f"network, or give a local folder. The cause: {cause}"
    )


@contextmanager
def refusing_with(message: str) -> Iterator[None]:
    """Turn whatever a library raises for a model that it cannot build or run into this message and the cause."""
    try:
        yield
    except MrgError:
        raise
    except Exception as error:
        cause = str(error).strip().partition("\n")[0]
        raise MrgError(f"{message} {type(error).__name__}: {cause}") from error


def _digest(tensor: Tensor) -> bytes:
    return xxh3_128_digest(tensor.detach().cpu().contiguous().reshape(-1).view(torch.uint8).numpy().data)


def _read_origin(folder: Path) -> dict[str, Any]:
    """Read what `BaseWeights.save` wrote. A run without that file holds all its weights."""
    if not (path := folder / _ORIGIN).exists():
        return {}
    try:
        origin = json.loads(path.read_bytes())
        return {key: origin[key] for key in ("name", "folder", "commit", "sha256", "packed")}
    except (ValueError, KeyError, TypeError) as error:
        raise MrgError(f"{path} is damaged. Restore it, or build the run again.") from error


class BaseWeights:
    """The files of a base model, all from one commit.

    A component loads `files` into its network, unless there are none, and passes the network to `track`.

    pack: store the frozen weights in the run too.
    config: a small file of the repository, by which the revision is resolved.
    weights: the names that the weights' file may have, in order of preference. An index stands for its shards.
    """

    def __init__(
        self,
        setup: Setup,
        name: str,
        *,
        revision: str | None = None,
        pack: bool = True,
        config: str = "config.json",
        weights: Sequence[str] = _WEIGHTS,
    ) -> None:
        self.name, self._pack, self._saved = name, pack, setup.saved
        self._kept: dict[str, bytes] = {}
        self._tracked: list[tuple[nn.Parameter, bytes]] = []
        self._origin = _read_origin(setup.saved) if setup.saved else {}
        self.folder = Path(name).expanduser() if Path(name).expanduser().is_dir() else None
        self.commit: str | None = self._origin.get("commit")
        self.files: list[Path] = []
        """The weights to load. There are none in a dry run, and none where the run that is opened holds them all."""
        if setup.saved is None:
            self._resolve(revision, config)
            if setup.pretrained:
                self.files = self._fetch(weights)
                folder = str(self.folder.resolve()) if self.folder else None
                self._origin = {"name": name, "folder": folder, "commit": self.commit, "sha256": self._hash()}
        elif self._origin and not self._origin.pop("packed"):
            self._find_again(weights)

    @property
    def source(self) -> str:
        """The folder or the repository."""
        return str(self.folder or self.name)

    def _resolve(self, revision: str | None, config: str) -> None:
        if self.folder and revision:
            raise MrgError(f"'{self.name}' is a folder, which has no revisions. Leave out `revision`.")
        if not self.folder:
            try:
                self.commit = Path(hf_hub_download(self.name, config, revision=revision)).parent.name
            except Exception as error:  # The library raises its HTTP client's errors as well as its own.
                raise loading_error(self.name, error) from error

    def file(self, name: str) -> Path | None:
        """Return a file of the base, fetching it if need be, or None if the base has no such file."""
        if self.folder:
            return self.folder / name if (self.folder / name).is_file() else None
        try:
            # The cache also knows which files a commit lacks, so a base that was fetched once opens offline.
            if (cached := try_to_load_from_cache(self.name, name, revision=self.commit)) is not None:
                return Path(cached) if isinstance(cached, str) else None
            return Path(hf_hub_download(self.name, name, revision=self.commit))
        except Exception as error:
            if isinstance(error, EntryNotFoundError) and not isinstance(error, LocalEntryNotFoundError):
                return None
            raise loading_error(self.name, error) from error

    def keep(self, name: str) -> Path:
        """Return a small file of the base, which `save` then copies: the run's own, if one is being opened."""
        path = self._saved / name if self._saved else self.file(name)
        if path is None or not path.is_file():
            raise MrgError(f"'{self._saved or self.source}' has no {name}.")
        self._kept[name] = path.read_bytes()
        return path

    def _first_of(self, names: Sequence[str]) -> Path | None:
        """Return the first of these files that the base has or, without a network, that the cache has."""
        try:
            return next(filter(None, map(self.file, names)), None)
        except MrgError as error:
            # The cache has no note that a file is missing unless somebody has asked for it.
            offline = isinstance(error.__cause__, LocalEntryNotFoundError)
            for name in names if offline else ():
                if isinstance(cached := try_to_load_from_cache(self.name, name, revision=self.commit), str):
                    return Path(cached)
            raise

    def _fetch(self, names: Sequence[str]) -> list[Path]:
        if (first := self._first_of(names)) is None:
            raise MrgError(f"'{self.source}' has no weights: none of {', '.join(names)}.")
        if first.suffix != ".json":
            return [first]
        try:
            shards = {
                name: self.file(name) for name in sorted({*json.loads(first.read_bytes())["weight_map"].values()})
            }
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            raise MrgError(f"{first} is not an index of weights.") from error
        if missing := [name for name, path in shards.items() if path is None]:
            raise MrgError(f"'{self.source}' lacks {missing[0]}, which its index names.")
        return [path for path in shards.values() if path]

    def _hash(self) -> str:
        """Hash the files end to end, so that a single file has the SHA-256 that the hub shows."""
        digest = hashlib.sha256()
        for path in self.files:
            with path.open("rb") as file:
                hashlib.file_digest(file, lambda: digest)
        return digest.hexdigest()

    def _find_again(self, weights: Sequence[str]) -> None:
        """Find the base that a run refers to. A `name` that has been changed in its recipe says where to look."""
        origin = self._origin
        where = origin["folder"] or f"commit {origin['commit']}"
        needs = f"The run does not hold its base model, '{origin['name']}' ({where})."
        advice = "To use a copy of it, give that folder as `name` in the run's recipe.yaml."
        if self.name == origin["name"] and origin["folder"]:
            recorded = Path(origin["folder"])
            self.folder = recorded if recorded.is_dir() else self.folder
            if not self.folder:
                raise MrgError(f"{needs} That folder is missing. {advice}")
        try:
            self.files = self._fetch(weights)
        except MrgError as error:
            raise MrgError(f"{needs} {advice} {error}") from error
        if (sha256 := self._hash()) != origin["sha256"]:
            raise MrgError(
                f"{needs} The weights in '{self.source}' differ from those that it was built on: their SHA-256 is "
                f"{sha256}, not {origin['sha256']}. {advice}"
            )

    def track(self, network: nn.Module) -> None:
        """Note the weights that `files` have just given to `network`. Call it before adding adapters."""
        if self.files and not self._pack:
            self._tracked += [(parameter, _digest(parameter)) for parameter in network.parameters()]

    def unchanged(self) -> list[nn.Parameter]:
        """List the weights that the run may leave out. A warm start can change even those that are frozen."""
        return [weight for weight, digest in self._tracked if not weight.requires_grad and _digest(weight) == digest]

    def origin(self) -> dict[str, Any]:
        """Return the base's name, folder, commit and SHA-256, or nothing if no weights were fetched."""
        return self._origin

    def save(self, folder: Path) -> None:
        """Write the kept files and the origin into a component's folder, with whether the run holds all the weights."""
        folder.mkdir(parents=True, exist_ok=True)
        for name, content in self._kept.items():
            (folder / name).write_bytes(content)
        if self._origin:
            text = json.dumps(self._origin | {"packed": not self.unchanged()}, indent=2)
            (folder / _ORIGIN).write_text(text + "\n", encoding="utf-8")


class PretrainedComponent(nn.Module):
    """A mixin, listed first, for a component built on `base`. It saves what `base` has loaded."""

    base: BaseWeights

    def unstored_weights(self) -> Collection[str]:
        unchanged = set(map(id, self.base.unchanged()))
        return {key for key, tensor in self.state_dict(keep_vars=True).items() if id(tensor) in unchanged}

    def weights_origin(self) -> Mapping[str, Any]:
        return self.base.origin()

    def save(self, folder: Path) -> None:
        self.base.save(folder)
