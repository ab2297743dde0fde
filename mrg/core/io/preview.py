"""A picture of an image as the reader sees it. It is marked, so that it is never mistaken for an original."""

from pathlib import Path

from PIL import Image
from PIL.PngImagePlugin import PngImageFile, PngInfo

from mrg.core.files import replacing

_KEY, _MARK = "Software", "mrg data preview"


def write_preview(out: Path, picture: Image.Image) -> None:
    chunks = PngInfo()
    chunks.add_text(_KEY, _MARK)
    with replacing(out) as scratch:
        picture.save(scratch, "PNG", pnginfo=chunks)


def is_preview(path: Path) -> bool:
    try:
        with PngImageFile(path) as image:
            return image.info.get(_KEY) == _MARK
    except (OSError, SyntaxError, ValueError):  # Pillow raises SyntaxError for a file of another format.
        return False
