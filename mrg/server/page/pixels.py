"""An image for the page's viewer: every pixel, made square, with the values that the file's own window would clip."""

import json
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import numpy as np
from PIL import Image

from mrg.core.errors import MrgError
from mrg.core.io.grey import Window
from mrg.core.io.images import decode_stored, kept_unpacked, read_header
from mrg.core.io.pixel_shape import with_square_pixels
from mrg.patients.identity import read_identity

_TOP = 2**16 - 1
_FITTED_PIXELS = 20_000
_RUN_BYTES, _PART_BYTES = 300_000_000, 8_000_000
"""Of the frames that one request is answered with, and of those that the server holds at a time."""


class _Recorder(Window):
    """A window that keeps the values to which a reader applies it: those after the modality LUT or the rescale."""

    values: np.ndarray

    def apply(self, values: np.ndarray, bits: int) -> Image.Image:
        self.values = values
        return Image.new("L", (1, 1))


def _levels(path: Path, frame: int | None, as_stored: bool) -> tuple[np.ndarray, float, float]:
    """Return a deep grey image as 16-bit levels, the value of level 0, and the step from one level to the next."""
    turn = decode_stored(path, frame=frame, window=(recorder := _Recorder(0, 1)), as_stored=as_stored).turn
    values = turn.apply(recorder.values).astype(np.float32)  # A DICOM slice is windowed before it is turned.
    finite = values[np.isfinite(values)]
    low, high = (float(finite.min()), float(finite.max())) if finite.size else (0.0, 0.0)
    step = (high - low) / _TOP or 1.0
    return np.nan_to_num((values - low) / step).clip(0, _TOP).round().astype("<u2"), low, step


def _ends(curve: np.ndarray, levels: np.ndarray) -> tuple[float, float]:
    """Return the levels of black and of white in the linear window that is nearest to `curve`."""
    some = levels.ravel()[:: max(1, levels.size // _FITTED_PIXELS)]
    unclipped = some[(curve[some] > 0) & (curve[some] < 255)]
    for chosen in (unclipped, np.array([levels.min(), levels.max()])):
        if len(np.unique(curve[chosen])) > 1:
            slope, intercept = np.polyfit(chosen.astype(float), curve[chosen].astype(float), 1)
            return -intercept / slope, (255 - intercept) / slope
    return 0, _TOP


def _curve(levels: np.ndarray, shown: np.ndarray) -> np.ndarray:
    """Return the grey of every level. Resampling makes levels between those that the file has."""
    greys = np.full(_TOP + 1, -1, np.int16)
    greys[levels] = shown
    known = np.flatnonzero(greys >= 0)
    return np.interp(np.arange(_TOP + 1), known, greys[known]).round().astype(np.uint8)


def _squared(levels: np.ndarray, aspect: float) -> np.ndarray:
    """Resample the levels so that their pixels are square."""
    channels = np.moveaxis(np.atleast_3d(levels), -1, 0)
    return np.dstack([np.asarray(with_square_pixels(Image.fromarray(channel), aspect)) for channel in channels])


class ViewerPixels:
    """Encodes the frames of one file for the viewer. With `as_stored`, DICOM slices are left unturned."""

    def __init__(self, path: Path, as_stored: bool = False) -> None:
        self._path, self._as_stored = path, as_stored
        self._header, self._identity = read_header(path), read_identity(path).as_json()

    def encode(self, frame: int) -> bytes:
        """Encode a frame as a line of JSON, the curve and the levels.

        A level is one byte, or two if `deep`, and stands for the value `low + step * level`. The curve has a byte for
        each possible level: the grey in which the file's own window or table shows it.
        """
        path, header = self._path, self._header
        number = frame if frame or len(header.planes) > 1 else None
        decoded = decode_stored(path, frame=number, as_stored=self._as_stored)
        shown = np.asarray(decoded.image)
        levels, curve, low, step, ends = shown, np.arange(256, dtype=np.uint8), 0.0, 1.0, (0.0, 255.0)
        if deep := header.values != "display":
            levels, low, step = _levels(path, number, self._as_stored)
            curve = _curve(levels, shown)
            ends = _ends(curve, levels)
        levels = _squared(levels, decoded.aspect)
        facts = {
            "width": levels.shape[1],
            "height": levels.shape[0],
            "colour": shown.ndim == 3,
            "frame": frame,
            "series": header.series,
            "edges": decoded.edges,
            "hounsfield": header.values == "hounsfield",
            "deep": deep,
            "low": low,
            "step": step,
            "black": low + step * ends[0],
            "white": low + step * ends[1],
            "identity": self._identity,
        }
        line = json.dumps(facts)
        # Padded, as a browser reads two-byte numbers only from even places.
        return b"".join([f"{line}{' ' * (1 - len(line) % 2)}\n".encode(), curve.tobytes(), levels.tobytes()])

    def run(self, frame: int) -> Iterator[bytes]:
        """Yield, in parts, this frame and then its neighbours, nearest first: all of them, or `_RUN_BYTES` of them.

        Each comes after its length in four bytes. So one upload serves a whole volume, though the server keeps no file.
        """
        yield (first := _with_length(self.encode(frame)))
        others = sorted(range(len(self._header.planes)), key=lambda other: abs(other - frame))
        others, at_once = others[1 : _RUN_BYTES // len(first)], max(1, _PART_BYTES // len(first))
        with suppress(MrgError):  # A damaged frame ends the run. The viewer is told why when it asks for that one.
            for start in range(0, len(others), at_once):
                with kept_unpacked(self._path):
                    part = b"".join(_with_length(self.encode(other)) for other in others[start : start + at_once])
                yield part


def _with_length(encoded: bytes) -> bytes:
    return len(encoded).to_bytes(4, "little") + encoded
