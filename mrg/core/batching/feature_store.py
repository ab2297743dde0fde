"""The feature store: a frozen encoder's outputs on disk, in memory-mapped shards.

A shard is a file of raw rows, `NAME.features`, and an index, `NAME.npy`, which is written second. Neither changes
afterwards, so any number of builds and processes can share a folder without locks.
"""

import hashlib
import json
import time
import uuid
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from xxhash import xxh3_64_intdigest, xxh3_128, xxh3_128_digest

from mrg.core.files import cache_folder, make_private_folder, replacing
from mrg.core.io.tensors import tensor_bytes

_READER_VERSION = 3
"""Raise it when the same image file comes to be read as other pixels, or to be augmented or rounded otherwise."""
_SHARD_BYTES, _SHARD_SECONDS = 1 << 30, 60
"""A shard is closed at either limit, so a killed build loses a minute's work at most."""
_ABANDONED_SECONDS = 24 * 3600
_ALIGNMENT = 64
_DTYPES = {2: np.float16, 4: np.float32}
_ROW = np.dtype(
    [("key", "V16"), ("offset", "<i8"), ("positions", "<i4"), ("width", "<i4"), ("itemsize", "<i4"), ("check", "<u8")]
)


def _checksum(key: bytes, shape: tuple[int, int, int], content: memoryview) -> int:
    """Hash a row's content with its key and shape, so that damage to the index shows too."""
    return xxh3_64_intdigest(content, xxh3_64_intdigest(key + repr(shape).encode()))


def folder_for(encoder: nn.Module, prepared: Tensor, identity: object) -> Path:
    """Return the folder for these weights with this `identity`: plugin, version, options and kind of device.

    `prepared` is what the encoder makes of a fixed probe, which shows preprocessing that no option states.
    """
    content = xxh3_128()
    for name, tensor in (*encoder.state_dict().items(), (str(tuple(prepared.shape)), prepared)):
        content.update(name.encode())
        content.update(tensor_bytes(tensor))
    key = json.dumps([_READER_VERSION, identity, content.hexdigest()], sort_keys=True)
    return cache_folder() / "features" / hashlib.sha256(key.encode()).hexdigest()[:24]


def count_items(folder: Path) -> int:
    """Count the items whose features a folder of the cache holds."""
    return len(FeatureStore(folder)._places)


class FeatureStore:
    """Maps keys to tensors [positions, width]. Every read is checked, and a damaged row is a miss."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._indexes: dict[str, NDArray[np.void]] = {}
        self._mapped: dict[str, NDArray[np.uint8]] = {}
        self._places: dict[bytes, tuple[str, int]] = {}
        self.refresh()

    def refresh(self) -> None:
        """Read the indexes of the shards that others have written since. The latest row of a key counts."""
        for path in sorted(self.folder.glob("*.npy")):
            if path.stem not in self._indexes:
                with suppress(Exception):  # NumPy raises nearly anything on a damaged header.
                    if (index := np.load(path)).dtype == _ROW:
                        self._register(path.stem, index)

    def _register(self, shard: str, index: NDArray[np.void]) -> None:
        self._indexes[shard] = index
        self._places.update((key, (shard, row)) for row, key in enumerate(index["key"].tolist()))

    def __contains__(self, key: str) -> bool:
        return xxh3_128_digest(key.encode()) in self._places

    def get(self, key: str) -> Tensor | None:
        """Return a view of the mapped file, or None if the row is absent or damaged."""
        if (place := self._places.get(xxh3_128_digest(key.encode()))) is None:
            return None
        shard, row = place
        hashed, offset, positions, width, itemsize, check = self._indexes[shard][row].item()
        content = self._map(shard)[offset : offset + positions * width * itemsize]
        if _checksum(hashed, (positions, width, itemsize), content.data) != check:
            return None
        return torch.from_numpy(content.view(_DTYPES[itemsize]).reshape(positions, width))

    def _map(self, shard: str) -> NDArray[np.uint8]:
        """Map a shard through torch, which keeps no file open, as an array, which is faster to slice."""
        if shard not in self._mapped:
            path = self.folder / f"{shard}.features"
            try:
                self._mapped[shard] = torch.from_file(str(path), False, path.stat().st_size, dtype=torch.uint8).numpy()
            except (OSError, RuntimeError):
                return np.empty(0, np.uint8)
        return self._mapped[shard]

    def add(self, rows: Iterable[tuple[str, Tensor]]) -> None:
        """Write rows as they come, in as many shards as they need."""
        self._delete_abandoned()
        waiting = iter(rows)
        for first in waiting:
            self._write_shard(chain([first], waiting))

    def _delete_abandoned(self) -> None:
        """Delete the unfinished shards that killed builds have left, of up to a gigabyte each."""
        for path in self.folder.glob(".*.partial"):
            with suppress(OSError):
                if time.time() - path.stat().st_mtime > _ABANDONED_SECONDS:
                    path.unlink()

    def _write_shard(self, rows: Iterator[tuple[str, Tensor]]) -> None:
        shard, began, entries = f"{time.time_ns():020}-{uuid.uuid4().hex[:8]}", time.monotonic(), []
        make_private_folder(self.folder)
        with replacing(self.folder / f"{shard}.features") as scratch, scratch.open("wb") as file:
            for key, tensor in rows:
                hashed, content = xxh3_128_digest(key.encode()), tensor_bytes(tensor)
                shape = (tensor.shape[0], tensor.shape[1], tensor.element_size())
                entries.append((hashed, file.tell(), *shape, _checksum(hashed, shape, content)))
                file.write(content)
                file.write(bytes(-len(content) % _ALIGNMENT))
                if file.tell() > _SHARD_BYTES or time.monotonic() - began > _SHARD_SECONDS:
                    break
        index = np.array(entries, _ROW)
        with replacing(self.folder / f"{shard}.npy") as scratch, scratch.open("wb") as file:
            np.save(file, index)
        self._register(shard, index)
