"""Fixed random copies of a training image. Being fixed, their features can be cached like any image's."""

import random

import numpy as np
from PIL import Image

_DEGREES, _ZOOM, _SHIFT, _GAMMA = 7, (0.9, 1.15), 0.04, 1.25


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
