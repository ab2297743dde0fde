"""Bringing one picture of any depth to 8 or 16 bits."""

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


def scaled(values: np.ndarray, black: float, white: float, bits: int = 8) -> Image.Image:
    """Map the values from `black` to `white` onto the whole range of `bits`."""
    top = 2**bits - 1
    levels = (values.astype(np.float32) - black) * (top / ((white - black) or 1))
    return Image.fromarray(np.nan_to_num(levels, copy=False).clip(0, top).round().astype(f"uint{bits}"))


def inverted(image: Image.Image) -> Image.Image:
    return Image.fromarray(~np.asarray(image))


def converted(image: Image.Image, colour: bool, bits: int) -> Image.Image:
    """Convert to the mode that an encoder asks for: `RGB`, `L` or `I;16`."""
    if image.mode == "I;16":
        return image
    image = image.convert("RGB" if colour else "L")
    return Image.fromarray(np.asarray(image).astype(np.uint16) * 257) if bits == 16 else image


def stretched(values: np.ndarray, counted: np.ndarray | None = None, bits: int = 8) -> Image.Image:
    """Values that come with no window, from their darkest to their brightest. `counted` masks out padding."""
    known = values[np.isfinite(values) if counted is None else counted]
    black, white = (float(known.min()), float(known.max())) if known.size else (0.0, 0.0)
    # A picture that spreads over the 16-bit range was windowed when exported, and should equal its 8-bit twin.
    if values.dtype.kind in "ui" and black >= 0 and white < 2**16 and white - black >= 2**15:
        black, white = 0, 2**16 - 1
    return scaled(values, black, white, bits)
