"""Images for a page, as the encoder was given them, so that a heat map lines up even after a crop."""

import base64
import io

from PIL import Image

from mrg.core.data.features import FeatureProvider
from mrg.core.data.samples import ImageRef
from mrg.core.io.grey import stretched
from mrg.core.io.images import read_image

_SIDE = 640


def _image(provider: FeatureProvider, image: ImageRef) -> Image.Image | None:
    (pixels,) = provider.prepare([image])
    if pixels.dim() == 2 or (pixels.dim() == 3 and len(pixels) in (1, 3)):
        plane = pixels.reshape(-1, *pixels.shape[-2:])[0]
        return Image.fromarray(plane.numpy()) if plane.element_size() == 1 else stretched(plane.float().numpy())
    return read_image(image.path) if image.path else None


def image_url(provider: FeatureProvider, image: ImageRef) -> str | None:
    """Return the image as a data URL, or None if neither what the encoder prepared nor a file can be drawn."""
    if (drawn := _image(provider, image)) is None:
        return None
    drawn.thumbnail((_SIDE, _SIDE))
    file = io.BytesIO()
    drawn.save(file, "JPEG", quality=90)
    return f"data:image/jpeg;base64,{base64.b64encode(file.getvalue()).decode()}"
