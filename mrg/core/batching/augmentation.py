"""Augmenting training images: as fixed copies, whose features can be cached, or afresh. None is ever mirrored."""

import math
import random
from typing import NamedTuple

import numpy as np
import torch
from PIL import Image
from torch import Tensor

from mrg.core.contracts.study import Edges
from mrg.core.errors import MrgError

_DEGREES, _ZOOM, _SHIFT, _GAMMA = 7, (0.9, 1.15), 0.04, 1.25
_CROP, _STRIDE = 0.85, 16
"""A crop has about this share of each side, in whole cells of a feature map."""


class _Alteration(NamedTuple):
    degrees: float
    """Anticlockwise, about the centre."""
    crop: tuple[int, int, int, int]
    gamma: float


def _drawn(size: tuple[int, int], seed: str) -> _Alteration:
    generator = random.Random(seed)
    degrees, half = generator.uniform(-_DEGREES, _DEGREES), 0.5 / generator.uniform(*_ZOOM)
    x, y = (0.5 + generator.uniform(-_SHIFT, _SHIFT) for _ in range(2))
    left, top, right, bottom = (
        round(edge * side) for edge, side in zip((x - half, y - half, x + half, y + half), size * 2, strict=True)
    )
    return _Alteration(degrees, (left, top, right, bottom), _GAMMA ** generator.uniform(-1, 1))


def augmented(image: Image.Image, seed: str) -> Image.Image:
    """Turn, zoom, shift and re-expose an image a little."""
    degrees, crop, gamma = _drawn(image.size, seed)
    deep = image.mode == "I;16"  # Pillow cannot interpolate that mode.
    cropped = (image.convert("F") if deep else image).rotate(degrees, Image.Resampling.BILINEAR).crop(crop)
    if deep:
        return Image.fromarray((65535 * (np.asarray(cropped) / 65535) ** gamma).round().astype(np.uint16))
    return cropped.point(lambda value: round(255 * (value / 255) ** gamma))


def augmented_edges(edges: Edges, size: tuple[int, int], seed: str) -> tuple[Edges, tuple[int, int]]:
    """Return the box that encloses a box after `augmented`, and that copy's size. It may reach beyond the copy."""
    degrees, (left, top, right, bottom), _ = _drawn(size, seed)
    cos, sin, centre = math.cos(math.radians(degrees)), math.sin(math.radians(degrees)), np.array(size) / 2
    corners = np.array([(x, y) for x in edges[::2] for y in edges[1::2]]) * size - centre
    turned = corners @ np.array([[cos, -sin], [sin, cos]]) + centre
    moved = (turned - (left, top)) / (right - left, bottom - top)
    (x0, y0), (x1, y1) = moved.min(0).tolist(), moved.max(0).tolist()
    return (x0, y0, x1, y1), (right - left, bottom - top)


def randomly_cropped(pixels: Tensor, keep_size: bool) -> tuple[Tensor, Tensor]:
    """Crop each of the prepared images [images, channel, height, width] at a place of its own.

    Also return each crop's edges, as fractions of its image, [images, 4].
    """
    from torchvision.transforms import v2  # It takes seconds to import.

    if pixels.dim() != 4:
        raise MrgError("Fresh augmentation needs images that are prepared as [channel, height, width].")
    down, across = pixels.shape[2:]
    height, width = (min(side, _STRIDE * max(1, round(_CROP * side / _STRIDE))) for side in (down, across))
    corners = [v2.RandomCrop.get_params(image, (height, width))[:2] for image in pixels]
    cropped = torch.stack(
        [image[:, y : y + height, x : x + width] for image, (y, x) in zip(pixels, corners, strict=True)]
    )
    edges = torch.tensor([[x / across, y / down, (x + width) / across, (y + height) / down] for y, x in corners])
    return v2.functional.resize(cropped, [down, across]) if keep_size else cropped, edges
