"""Where each slice lies in its series: by the files' geometry, or by their order where they have none."""

from collections.abc import Sequence
from itertools import pairwise
from statistics import median
from typing import NamedTuple

from mrg.core.io.image_header import Plane


class Position(NamedTuple):
    """Where an image lies. The fields are the channels of the memory `images.position`."""

    depth: float = 0.5
    """From 0 to 1 across the whole series, read or not: towards the patient's left, back or head."""
    millimetres: float = 0.0
    """From the slice of the least depth. It is 0 without geometry."""
    axis: int = -1
    """0 for a sagittal, 1 for a coronal and 2 for an axial slice, and -1 without geometry."""
    series: int = 0
    """Counts the study's series from 0. Each orientation and contrast phase is one."""


def positions_in(planes: Sequence[Plane | None], series: int) -> list[Position]:
    """Place the slices of one series, which are given in order.

    The series ends half a step beyond its outer slices, so thick and thin slices of one scan agree in depth.
    """
    along = [plane.sign * plane.position for plane in planes if plane]
    steps = [above - below for below, above in pairwise(sorted(set(along)))]
    axis = planes[0].axis if planes[0] else -1
    if not steps or len(along) < len(planes):  # Pictures, a single slice, or a cine of one.
        alone = axis if len(planes) == 1 else -1
        return [Position((number + 0.5) / len(planes), 0.0, alone, series) for number in range(len(planes))]
    low, step = min(along), median(steps)
    length = max(along) - low + step
    # Rounded as a plane is, so that the scanner's origin leaves no trace.
    offsets = (round(place - low, 2) for place in along)
    return [Position(round((offset + step / 2) / length, 5), offset, axis, series) for offset in offsets]
