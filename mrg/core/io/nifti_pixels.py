"""Decoding a slice of a NIfTI volume."""

import zlib
from contextlib import AbstractContextManager
from functools import lru_cache, partial
from gzip import BadGzipFile
from io import BufferedIOBase
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image

from mrg.core.errors import MrgError
from mrg.core.io.grey import Decoded, Warn, Window, refuse_frame, scaled
from mrg.core.io.nifti_header import Volume, cut_short, read_volume, unpacked
from mrg.core.io.volume_cache import FileState, VolumeCache

_CHUNK = 1 << 22


class Voxels(NamedTuple):
    """A volume's stored values, [time, slices, rows, columns], and the range of its finite values once scaled."""

    stored: np.ndarray
    low: float
    high: float


VOLUMES = VolumeCache[Voxels](1 << 30)


@lru_cache(64)
def _volume(file: FileState) -> Volume:
    return read_volume(file.path)


def _read_to_checksum(file: BufferedIOBase) -> None:
    """Have gzip compare its checksum. Stray bytes after that are passed over, as gunzip and nibabel do."""
    try:
        file.read(_CHUNK)
    except BadGzipFile as error:
        if not str(error).startswith("Not a gzipped file"):
            raise


def _unpack(path: Path, volume: Volume) -> Voxels:
    data, ends = np.empty(volume.size, np.uint8), []
    try:
        with unpacked(path) as file:
            file.seek(volume.offset)
            for start in range(0, volume.size, _CHUNK):
                chunk = data[start : start + _CHUNK]
                if file.readinto(chunk.data) < len(chunk):
                    raise cut_short(path)
                if not volume.dtype.names:
                    values = chunk.view(volume.dtype)
                    values = values[np.isfinite(values)] if volume.dtype.kind == "f" else values
                    ends += [float(values.min()), float(values.max())] if values.size else []
            _read_to_checksum(file)
    except EOFError as error:
        raise cut_short(path) from error
    except (zlib.error, BadGzipFile) as error:
        raise MrgError(f"{path} is damaged: it cannot be unpacked ({error}). Copy or download it again.") from error
    stored = np.moveaxis(data.view(volume.dtype).reshape(volume.shape[::-1]), 3 - volume.cut, 1)
    ends = [end * volume.slope + volume.intercept for end in ends]
    return Voxels(stored[:, ::-1] if volume.descending else stored, min(ends, default=0), max(ends, default=0))


def held_voxels(path: Path) -> AbstractContextManager[Voxels]:
    """Unpack a volume unless it is in memory, and keep it there throughout the block."""
    volume = _volume(file := FileState.of(path))
    return VOLUMES.hold(file, volume.size, partial(_unpack, path, volume))


def read_slice(path: Path, bits: int, frame: int | None, window: Window | None, warn: Warn) -> Decoded:
    """Return a slice as it is viewed. Without a `window`, black and white are the whole volume's extremes."""
    volume = _volume(FileState.of(path))
    refuse_frame(path, volume.frames, frame, volume=True)
    with held_voxels(path) as voxels:
        stored = volume.turn.apply(voxels.stored[divmod(frame or 0, len(volume.planes))].copy())
        low, high = voxels.low, voxels.high
    if stored.dtype.names:
        colours = Image.fromarray(stored.view(np.uint8).reshape(*stored.shape, -1)).convert("RGBA")
        image = Image.alpha_composite(Image.new("RGBA", colours.size, "black"), colours).convert("RGB")
    else:
        values = stored.astype(np.float64) * volume.slope + volume.intercept
        image = window.apply(values, bits) if window else scaled(values, low, high, bits)
        if window and window.centre - window.width / 2 < -100 and low >= 0:
            warn(
                f"The volume's values run from {low:g} to {high:g}, so they are hardly the Hounsfield units that the "
                "window is for, in which air is -1000. It may be no CT, or its header may lack the rescale."
            )
    return Decoded(image, volume.aspect, edges=volume.edges)
