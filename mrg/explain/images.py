"""Images for a page, as the encoder was given them, so that a heat map lines up even after a crop."""

import base64
import io

import numpy as np
from PIL import Image
from torch import Tensor

from mrg.core.batching.features import FeatureProvider, open_image
from mrg.core.batching.samples import ImageRef
from mrg.core.io.grey import scaled, stretched

_SIDE = 640


def _in_colour(provider: FeatureProvider, pixels: Tensor) -> Image.Image:
    """Undo an encoder's normalisation of each channel, which is measured on a picture of black and white."""
    halves = Image.fromarray(np.repeat(np.array([[0, 255]] * 64, np.uint8), 32, axis=1)).convert("RGB")
    probe = provider.encoder.prepare(halves).float()
    channels = zip(pixels.float().numpy(), probe.amin((1, 2)).tolist(), probe.amax((1, 2)).tolist(), strict=True)
    return Image.merge("RGB", [scaled(values, black, white) for values, black, white in channels])


def _image(provider: FeatureProvider, image: ImageRef) -> Image.Image | None:
    (pixels,) = provider.prepare([image])
    if provider.encoder.wants_colour and pixels.dim() == 3 and len(pixels) == 3:
        return _in_colour(provider, pixels)
    if pixels.dim() == 2 or (pixels.dim() == 3 and len(pixels) in (1, 3)):
        plane = pixels.reshape(-1, *pixels.shape[-2:])[0]
        return Image.fromarray(plane.numpy()) if plane.element_size() == 1 else stretched(plane.float().numpy())
    return open_image(image, None, colour=provider.encoder.wants_colour) if image.path else None


def image_url(provider: FeatureProvider | None, image: ImageRef) -> str | None:
    """Return the image as a data URL, or None if neither what an encoder prepared nor a file can be drawn."""
    if (drawn := _image(provider, image) if provider else open_image(image, _SIDE, colour=True)) is None:
        return None
    drawn.thumbnail((_SIDE, _SIDE))
    file = io.BytesIO()
    drawn.save(file, "JPEG", quality=90)
    return f"data:image/jpeg;base64,{base64.b64encode(file.getvalue()).decode()}"
