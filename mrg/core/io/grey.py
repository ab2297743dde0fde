"""Pixel values: windows, scaling any depth to 8 or 16 bits, and colour."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageChops

from mrg.core import limits
from mrg.core.errors import MrgError
from mrg.core.io.orientation import Turn

_LEAST_COLOUR = 8
"""The difference between a pixel's channels, of 255, that compressing a grey picture does not exceed."""

Warn = Callable[[str], None]
"""Is told of a display tag that could not be used, in words that do not name the file."""


class Window(NamedTuple):
    """The range of values that is shown, from black to white."""

    centre: float
    width: float

    def apply(self, values: np.ndarray, bits: int) -> Image.Image:
        """Show the values through DICOM's linear window function (PS3.3 C.11.2.1.2.1)."""
        black = self.centre - self.width / 2
        return scaled(values, black, black + self.width - 1, bits)


class Decoded(NamedTuple):
    """A picture with the file's own grid of pixels."""

    image: Image.Image
    aspect: float
    """A pixel's height over its width."""
    revised: bool = False
    """Whether runs before format 3 were given other values for it."""
    turn: Turn = Turn()
    """How a DICOM slice's stored pixels were rearranged to give it."""
    edges: str = ""
    """For a slice, what lies at its left, right, top and bottom edge, as in `RLAP`."""


def refuse_oversized(path: Path, width: int, height: int) -> None:
    """Judge a file by its header, before any pixel is decoded."""
    if width * height > limits.PIXELS:
        raise MrgError(f"{path} has {width:,} x {height:,} pixels; the limit is {limits.PIXELS:,}. Make it smaller.")


def refuse_frame(path: Path, frames: int, frame: int | None, *, volume: bool = False) -> None:
    """Refuse a file of several frames if none is chosen, and a frame that the file lacks."""
    if frames > limits.IMAGES:
        raise MrgError(f"{path} holds {frames:,} frames; the limit is {limits.IMAGES:,}. Export a part of it.")
    if frame is None and frames > 1 and volume:
        raise MrgError(
            f"{path} is a volume of {frames} slices, and the recipe reads single images. Choose a recipe for volumes, "
            "or have slices sampled: set data.max_images in the recipe (for `mrg data check`: --max-images).",
            f"{path} is a volume of {frames} slices, and this model reads single images.",
        )
    if frame is None and frames > 1:
        raise MrgError(
            f"{path} holds {frames} frames. Export the one to be read as an image of its own, or have them sampled: "
            "set data.max_images in the recipe (for `mrg data check`: --max-images).",
            f"{path} holds {frames} frames, and this model reads single images. Export the one to be read as an image "
            "of its own.",
        )
    if frame and frame >= frames:
        raise MrgError(f"{path} has no frame {frame + 1}: it holds {frames}.")


def is_blank(image: Image.Image) -> bool:
    """Tell whether every pixel has the same value."""
    return not np.ptp(image.getextrema(), axis=-1).any()


def is_colour(image: Image.Image) -> bool:
    """Tell whether any pixel has colour. A grey picture that is stored as RGB has none."""
    if image.mode != "RGB":
        return False
    red, green, blue = image.split()
    pairs = ((red, green), (green, blue), (blue, red))
    return any(np.asarray(ImageChops.difference(*pair)).max() > _LEAST_COLOUR for pair in pairs)


def scaled(values: np.ndarray, black: float, white: float, bits: int = 8) -> Image.Image:
    """Map the values from `black` to `white` onto the whole range of `bits`."""
    top = 2**bits - 1
    levels = (values.astype(np.float32) - black) * (top / ((white - black) or 1))
    return Image.fromarray(np.nan_to_num(levels, copy=False).clip(0, top).round().astype(f"uint{bits}"))


def inverted(image: Image.Image) -> Image.Image:
    """Swap black and white."""
    return Image.fromarray(~np.asarray(image))


def converted(image: Image.Image, colour: bool, bits: int) -> Image.Image:
    """Convert to the mode that an encoder asks for: `RGB`, `L` or `I;16`."""
    if image.mode == "I;16":
        return image
    image = image.convert("RGB" if colour else "L")
    return Image.fromarray(np.asarray(image).astype(np.uint16) * 257) if bits == 16 else image


def stretched(values: np.ndarray, counted: np.ndarray | None = None, bits: int = 8) -> Image.Image:
    """Scale values that have no window, from their darkest to their brightest. `counted` masks out padding."""
    known = values[np.isfinite(values) if counted is None else counted]
    black, white = (float(known.min()), float(known.max())) if known.size else (0.0, 0.0)
    # A picture that spreads over the 16-bit range was windowed when exported, and should equal its 8-bit twin.
    if values.dtype.kind in "ui" and black >= 0 and white < 2**16 and white - black >= 2**15:
        black, white = 0, 2**16 - 1
    return scaled(values, black, white, bits)
