"""Carrying boxes from an image to the picture that an encoder prepares of it, and back.

Edges are fractions of a picture, so resizing it, as for oblong pixels, moves none. Cropping and padding do.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import torch
from PIL import Image
from torch import Tensor

from mrg.core.batching.augmentation import augmented_edges
from mrg.core.batching.features import open_image
from mrg.core.batching.samples import ImageRef, Sample
from mrg.core.contracts.components import ImageEncoder
from mrg.core.contracts.locator import TrueBoxes
from mrg.core.contracts.study import Edges
from mrg.core.errors import MrgError
from mrg.core.io.grey import converted

_REMEMBERED = 1 << 16
_LEAST_VISIBLE = 0.5
"""A box is not learnt from if a crop leaves less than this share of it."""
_TOLERANCE = 0.02


class Placement(NamedTuple):
    """Where a whole image lies in a prepared picture, as fractions of that. After a crop it reaches beyond it."""

    left: float
    top: float
    width: float
    height: float

    def into_picture(self, edges: Edges) -> Edges:
        """Convert edges on the image to edges on the prepared picture."""
        x, y, width, height = self
        return x + edges[0] * width, y + edges[1] * height, x + edges[2] * width, y + edges[3] * height

    def onto_image(self, edges: Edges) -> Edges:
        """Convert edges on the prepared picture to edges within the image."""
        x, y, width, height = self
        left, top, right, bottom = Placement(-x / width, -y / height, 1 / width, 1 / height).into_picture(edges)
        return _clipped(left), _clipped(top), _clipped(right), _clipped(bottom)


def _clipped(edge: float) -> float:
    return min(1.0, max(0.0, edge))


def _traced(encoder: ImageEncoder, size: tuple[int, int], shares: Edges) -> tuple[Edges, Edges]:
    """Draw a rectangle about the centre, by shares of the shorter side. Return its edges before and after `prepare`."""
    width, height = size
    x0, y0, x1, y1 = (round(side / 2 + share * min(size)) for side, share in zip(size * 2, shares, strict=True))
    image = Image.new("L", size)
    image.paste(255, (x0, y0, x1, y1))
    pixels = encoder.prepare(converted(image, encoder.wants_colour, encoder.wants_bits)).double()
    plane = pixels.reshape(-1, *pixels.shape[-2:])[0].numpy()
    # Padding may have any value, which the difference from a black image takes out.
    black = encoder.prepare(converted(Image.new("L", size), encoder.wants_colour, encoder.wants_bits)).double()
    light = np.abs(plane - black.reshape(-1, *plane.shape)[0].numpy())
    edges = []
    for profile in (light.sum(0), light.sum(1)):
        centre = (profile * (np.arange(len(profile)) + 0.5)).sum() / profile.sum()
        half = profile.sum() / np.median(profile[profile > profile.max() / 2]) / 2
        edges.append(((centre - half) / len(profile), (centre + half) / len(profile)))
    (left, right), (top, bottom) = edges
    return (x0 / width, y0 / height, x1 / width, y1 / height), (float(left), float(top), float(right), float(bottom))


def measure_placement(encoder: ImageEncoder, size: tuple[int, int]) -> Placement:
    """Find where `prepare` puts an image of this size, so that no encoder needs to declare its cropping or padding."""
    try:
        with np.errstate(all="raise"):
            drawn, seen = _traced(encoder, size, (-0.25, -0.25, 0.25, 0.25))
            width, height = ((seen[n + 2] - seen[n]) / (drawn[n + 2] - drawn[n]) for n in (0, 1))
            placement = Placement(seen[0] - drawn[0] * width, seen[1] - drawn[1] * height, width, height)
            drawn, seen = _traced(encoder, size, (-0.3, 0.05, -0.1, 0.2))
            if np.allclose(placement.into_picture(drawn), seen, atol=_TOLERANCE + 1 / min(size)):
                return placement
    except (ArithmeticError, IndexError, ValueError):
        pass
    raise MrgError(
        f"Boxes cannot be placed on what {type(encoder).__name__} prepares of an image of {size[0]} by {size[1]} "
        "pixels. It must give [channel, height, width], and only resize, crop, pad and scale."
    )


def visible(boxes: TrueBoxes) -> TrueBoxes:
    """Cut boxes to their pictures, and drop those that lie mostly outside."""
    inside = boxes.edges.clamp(0, 1)
    areas = [(edges[:, 2:] - edges[:, :2]).prod(1) for edges in (inside, boxes.edges)]
    kept = areas[0] >= _LEAST_VISIBLE * areas[1]
    return TrueBoxes(*(column[kept] for column in boxes._replace(edges=inside)))


def within_crops(boxes: TrueBoxes, crops: Tensor) -> TrueBoxes:
    """Move each box into its picture's crop, whose edges are [boxes, 4]."""
    corner, size = crops[:, :2], crops[:, 2:] - crops[:, :2]
    return visible(boxes._replace(edges=(boxes.edges - corner.repeat(1, 2)) / size.repeat(1, 2)))


class BoxPlacer:
    """Places the boxes of the `located` findings on the pictures of one encoder."""

    def __init__(self, encoder: ImageEncoder, located: Sequence[str]) -> None:
        self._encoder, self._numbers = encoder, {name: number for number, name in enumerate(located)}
        self._sizes: dict[tuple[str, int | None], tuple[int, int]] = {}
        self._placement = lru_cache(_REMEMBERED)(lambda size: measure_placement(encoder, size))

    def _size(self, image: ImageRef) -> tuple[int, int]:
        return open_image(replace(image, copy=0), self._encoder.least_side).size

    def placement(self, image: ImageRef) -> Placement:
        """Return where an image lies in its prepared picture."""
        return self._placement(self._size(image))

    def _placed(self, sample: Sample) -> Iterator[tuple[int, int, Edges]]:
        for view, box in sample.boxes_read():
            if box.finding in self._numbers and (image := sample.images[view]):
                if (key := (image.digest, image.frame)) not in self._sizes:
                    self._sizes[key] = self._size(image)
                edges, size = box.edges, self._sizes[key]
                if image.copy:
                    edges, size = augmented_edges(edges, size, image.key)
                yield view, self._numbers[box.finding], self._placement(size).into_picture(edges)

    def __call__(self, samples: Sequence[Sample]) -> TrueBoxes:
        """Collate the samples' boxes, as they lie on the pictures of that batch."""
        rows = [(study, *placed) for study, sample in enumerate(samples) for placed in self._placed(sample)]
        study, view, finding = torch.tensor([row[:3] for row in rows], dtype=torch.long).view(-1, 3).unbind(1)
        return visible(TrueBoxes(study, view, finding, torch.tensor([row[3] for row in rows]).view(-1, 4)))
