"""Bringing one picture of any depth to 8 bits."""

from pathlib import Path

import numpy as np
from PIL import Image

from mrg.core import limits
from mrg.core.errors import MrgError


def refuse_oversized(path: Path, width: int, height: int, frames: int) -> None:
    """Judge a file by its header, before any pixel is decoded."""
    if width * height > limits.PIXELS:
        raise MrgError(f"{path} has {width:,} x {height:,} pixels; the limit is {limits.PIXELS:,}. Make it smaller.")
    if frames > 1:
        raise MrgError(f"{path} holds {frames} frames. Export the one to be read as an image of its own.")


def scaled(values: np.ndarray, black: float, white: float) -> Image.Image:
    levels = (values.astype(np.float32) - black) * (255 / ((white - black) or 1))
    return Image.fromarray(np.nan_to_num(levels, copy=False).clip(0, 255).round().astype(np.uint8))


def stretched(values: np.ndarray, counted: np.ndarray | None = None) -> Image.Image:
    """Values that come with no window, from their darkest to their brightest. `counted` masks out padding."""
    known = values[np.isfinite(values) if counted is None else counted]
    black, white = (float(known.min()), float(known.max())) if known.size else (0.0, 0.0)
    # A picture that spreads over the 16-bit range was windowed when exported, and should equal its 8-bit twin.
    if values.dtype.kind in "ui" and black >= 0 and white < 2**16 and white - black >= 2**15:
        black, white = 0, 2**16 - 1
    return scaled(values, black, white)
