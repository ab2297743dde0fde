"""Reading an image file as the picture that an encoder starts from."""

import hashlib
from pathlib import Path

import numpy as np
from PIL import Image, ImageFile, ImageOps
from PIL.BmpImagePlugin import BmpImageFile
from PIL.JpegImagePlugin import JpegImageFile
from PIL.PngImagePlugin import PngImageFile
from PIL.TiffImagePlugin import PHOTOMETRIC_INTERPRETATION, TiffImageFile

from mrg.core.errors import MrgError
from mrg.core.io.grey import converted, inverted, refuse_oversized, stretched

_FORMATS: dict[tuple[bytes, ...], type[ImageFile.ImageFile]] = {
    (b"\x89PNG",): PngImageFile,
    (b"\xff\xd8\xff",): JpegImageFile,
    (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+"): TiffImageFile,
    (b"BM",): BmpImageFile,
}


def read_image(path: Path, least_side: int | None = None, *, colour: bool = False, bits: int = 8) -> Image.Image:
    """Return the picture upright, in mode `L`; with `colour` in `RGB`; with 16 `bits` in `I;16`.

    The format is told from the content, never from the name.
    With `least_side`, a JPEG may come back smaller by a power of two, though with no side below that.
    """
    if (colour, bits) not in ((False, 8), (False, 16), (True, 8)):
        raise MrgError(
            f"An encoder asks for {bits}-bit {'colour' if colour else 'grey'} images. "
            "Images are read as 8-bit colour, or as 8-bit or 16-bit grey."
        )
    try:
        image = converted(_decoded(path, least_side, bits), colour, bits)
    except MrgError:
        raise
    except Exception as error:  # Decoders raise nearly anything on a damaged file.
        raise unreadable(path, error) from error
    if not np.ptp(image.getextrema(), axis=-1).any():
        raise MrgError(f"{path} is blank: every pixel has the same value. Export the image again.")
    # Profiles and comments may name the patient, and would follow the picture into a preview or a page.
    image.info = {}
    return image


def image_digest(path: Path) -> str:
    """Return the SHA-256 of the file's bytes."""
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except (OSError, ValueError) as error:
        raise unreadable(path, error) from error


def is_dicom(start: bytes) -> bool:
    """Judged by a file's first 132 bytes. Without a preamble, it starts with group 2 or 8."""
    return start[128:132] == b"DICM" or start.startswith((b"\x02\0", b"\x08\0"))


def unreadable(path: Path, error: Exception) -> MrgError:
    if isinstance(error, FileNotFoundError | NotADirectoryError):
        return MrgError(f"The image {path} does not exist.")
    cause = getattr(error, "strerror", None) or " ".join(str(error).split()) or type(error).__name__
    return MrgError(f"The image {path} cannot be read: {cause.rstrip('.')}.")


def _decoded(path: Path, least_side: int | None, bits: int) -> Image.Image:
    with path.open("rb") as file:
        start = file.read(132)
        if is_dicom(start):  # It comes first, as its preamble may be a TIFF header.
            from mrg.core.io.dicom import read_dicom  # pydicom is slow to import.

            return read_dicom(path, bits)
        for signatures, image_file in _FORMATS.items():
            if start.startswith(signatures):
                file.seek(0)
                image = image_file(file)
                refuse_oversized(path, *image.size, frames=getattr(image, "n_frames", 1))
                if least_side:
                    image.draft(None, (least_side, least_side))
                return _displayed(image, bits)
    raise MrgError(f"{path} is {'not a PNG, JPEG, TIFF, BMP or DICOM image' if start else 'an empty file'}.")


def _displayed(file: Image.Image, bits: int) -> Image.Image:
    """Turn the picture upright, bring deep grey to `bits` bits, and lay what is transparent on black."""
    image = ImageOps.exif_transpose(file)
    if image.mode == "F" or image.mode.startswith("I"):
        grey = stretched(np.asarray(image), bits=bits)
        # Pillow applies a TIFF's "zero is white" only up to 8 bits.
        inverse = isinstance(file, TiffImageFile) and file.tag_v2.get(PHOTOMETRIC_INTERPRETATION) == 0
        return inverted(grey) if inverse else grey
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "black"), image.convert("RGBA"))
    return image
