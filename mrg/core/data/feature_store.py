"""Where a frozen encoder's features are kept: recent ones in memory, and all on disk."""

import hashlib
import json
import zlib
from collections import OrderedDict
from pathlib import Path

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor, nn

from mrg.core.files import cache_folder, replacing

_READER_VERSION = 1
"""Raise it when the same image file comes to be read as other pixels, or to be augmented otherwise."""
_MEMORY_BYTES = 1 << 30


def _bytes(tensor: Tensor) -> memoryview:
    return tensor.detach().cpu().contiguous().reshape(-1).view(torch.uint8).numpy().data


def folder_for(encoder: nn.Module, prepared: Tensor, identity: object) -> Path:
    """The folder of these weights with this `identity`: plugin, version, options and kind of device.

    `prepared` is what the encoder makes of a fixed probe, which shows preprocessing that no option states.
    """
    key = hashlib.sha256(json.dumps([_READER_VERSION, identity], sort_keys=True).encode())
    for name, tensor in (*encoder.state_dict().items(), (str(tuple(prepared.shape)), prepared)):
        key.update(name.encode())
        key.update(_bytes(tensor))
    return cache_folder() / "features" / key.hexdigest()[:24]


class TensorCache:
    """One file for each tensor, written atomically, so that runs can share a folder. A damaged file is a miss."""

    def __init__(self, folder: Path | None) -> None:
        self.folder = folder
        self._recent: OrderedDict[str, Tensor] = OrderedDict()
        self._held = 0

    def get(self, key: str) -> Tensor | None:
        if key in self._recent:
            self._recent.move_to_end(key)
            return self._recent[key]
        if self.folder is None:
            return None
        try:
            with safe_open(self.folder / key[:2] / key, "pt") as file:
                tensor, checksum = file.get_tensor("values").clone(), (file.metadata() or {}).get("crc32")
        except (OSError, SafetensorError):
            return None
        if checksum != str(zlib.crc32(_bytes(tensor))):
            return None
        self._hold(key, tensor)
        return tensor

    def put(self, key: str, tensor: Tensor) -> None:
        self._hold(key, tensor)
        if self.folder is not None:
            with replacing(self.folder / key[:2] / key) as scratch:
                scratch.write_bytes(save({"values": tensor}, {"crc32": str(zlib.crc32(_bytes(tensor)))}))

    def forget(self, key: str) -> None:
        """Drop it from memory."""
        if key in self._recent:
            self._held -= self._recent.pop(key).nbytes

    def _hold(self, key: str, tensor: Tensor) -> None:
        if key not in self._recent:
            self._held += tensor.nbytes
        self._recent[key] = tensor
        while self._held > _MEMORY_BYTES:
            self._held -= self._recent.popitem(last=False)[1].nbytes
