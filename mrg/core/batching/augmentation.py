"""Augmenting training images: as fixed copies, whose features can be cached, or afresh. None is ever mirrored."""

import random

import numpy as np
import torch
from PIL import Image
from torch import Tensor

from mrg.core.errors import MrgError

_DEGREES, _ZOOM, _SHIFT, _GAMMA = 7, (0.9, 1.15), 0.04, 1.25
_CROP, _STRIDE = 0.85, 16
"""A crop has about this share of each side, in whole cells of a feature map."""


def augmented(image: Image.Image, seed: str) -> Image.Image:
    """Turned, zoomed, shifted and re-exposed a little, and never mirrored: left stays left."""
    generator, (width, height) = random.Random(seed), image.size
    deep = image.mode == "I;16"  # Pillow cannot interpolate that mode.
    turned = (image.convert("F") if deep else image).rotate(
        generator.uniform(-_DEGREES, _DEGREES), Image.Resampling.BILINEAR
    )
    half = 0.5 / generator.uniform(*_ZOOM)
    x, y = (0.5 + generator.uniform(-_SHIFT, _SHIFT) for _ in range(2))
    box = [
        round(edge * side)
        for edge, side in zip((x - half, y - half, x + half, y + half), (width, height) * 2, strict=True)
    ]
    gamma = _GAMMA ** generator.uniform(-1, 1)
    cropped = turned.crop((box[0], box[1], box[2], box[3]))
    if deep:
        return Image.fromarray((65535 * (np.asarray(cropped) / 65535) ** gamma).round().astype(np.uint16))
    return cropped.point(lambda value: round(255 * (value / 255) ** gamma))


def randomly_cropped(pixels: Tensor, keep_size: bool) -> Tensor:
    """Crop each of the prepared images [images, channel, height, width] at a place of its own."""
    from torchvision.transforms import v2  # It takes seconds to import.

    if pixels.dim() != 4:
        raise MrgError("Fresh augmentation needs images that are prepared as [channel, height, width].")
    crop = v2.RandomCrop([min(side, _STRIDE * max(1, round(_CROP * side / _STRIDE))) for side in pixels.shape[2:]])
    cropped = torch.stack([crop(image) for image in pixels])
    return v2.functional.resize(cropped, list(pixels.shape[2:])) if keep_size else cropped
