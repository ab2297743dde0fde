"""Placing a slice in the patient, and turning it as radiologists view it.

Directions are in DICOM's patient coordinates: x runs to the patient's left, y to the back and z to the head.
"""

from typing import NamedTuple

import numpy as np

from mrg.core.io.image_header import Plane

_VIEWED = (((0, 1, 0), (0, 0, -1)), ((1, 0, 0), (0, 0, -1)), ((1, 0, 0), (0, 1, 0)))
"""The directions across and down a sagittal, a coronal and an axial slice as it is viewed."""
_ENDS = ("RL", "AP", "FH")
"""The letters for the low and the high end of each axis."""


class Turn(NamedTuple):
    """How stored pixels are rearranged for viewing, in this order. No pixel is resampled."""

    transposed: bool = False
    mirrored: bool = False
    """Whether the left and right edges change places."""
    flipped: bool = False
    """Whether the top and bottom edges do."""

    def apply(self, pixels: np.ndarray) -> np.ndarray:
        """Turn pixels of [rows, columns, ...]."""
        pixels = pixels.swapaxes(0, 1) if self.transposed else pixels
        return np.ascontiguousarray(pixels[:: -1 if self.flipped else 1, :: -1 if self.mirrored else 1])

    def as_stored(self, edges: tuple[float, ...], size: tuple[int, int]) -> tuple[float, float, float, float]:
        """Convert a box from fractions of the turned picture, which has this `size`, to the stored pixels."""
        left, top, right, bottom = edges
        across = [size[0] * x for x in ((1 - right, 1 - left) if self.mirrored else (left, right))]
        down = [size[1] * y for y in ((1 - bottom, 1 - top) if self.flipped else (top, bottom))]
        across, down = (down, across) if self.transposed else (across, down)
        return across[0], down[0], across[1], down[1]

    def directions(self, across: np.ndarray, down: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the directions across and down a slice once it is turned."""
        across, down = (down, across) if self.transposed else (across, down)
        return -across if self.mirrored else across, -down if self.flipped else down


def _axis(normal: np.ndarray) -> int:
    return int(np.abs(normal).argmax())


def plane_of(corner: np.ndarray, across: np.ndarray, down: np.ndarray, decimals: int = 2) -> Plane | None:
    """Place a slice by one of its points, and the unit vectors along its rows and columns. None if they are unsound."""
    normal = np.cross(across, down)
    # Rounded, so that the last digit of an orientation cannot reorder slices that lie in one place.
    along = round(float(corner @ normal), decimals)
    if not (np.isfinite(along) and normal.any()):
        return None
    return Plane(_axis(normal), along, 1 if normal[_axis(normal)] > 0 else -1)


def edges_of(across: np.ndarray, down: np.ndarray) -> str:
    """Name what lies at a slice's left, right, top and bottom edge, as in `RLAP`. H is the head, and F the feet."""
    return "".join(_ENDS[_axis(way)][:: 1 if way[_axis(way)] > 0 else -1] for way in (across, down))


def turn_of(across: np.ndarray, down: np.ndarray) -> Turn:
    """Find the turn that brings a slice nearest to how it is viewed. An oblique slice keeps its tilt."""
    right, bottom = np.array(_VIEWED[_axis(np.cross(across, down))])
    transposed = abs(across @ bottom) + abs(down @ right) > abs(across @ right) + abs(down @ bottom)
    if transposed:
        across, down = down, across
    return Turn(bool(transposed), bool(across @ right < 0), bool(down @ bottom < 0))
