"""Reading an image file as the picture that an encoder starts from."""

import hashlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, Literal

import numpy as np
from PIL import ExifTags, Image, ImageFile, ImageOps
from PIL.BmpImagePlugin import BmpImageFile
from PIL.JpegImagePlugin import JpegImageFile
from PIL.PngImagePlugin import PngImageFile
from PIL.TiffImagePlugin import PHOTOMETRIC_INTERPRETATION, TiffImageFile

from mrg.core.errors import MrgError
from mrg.core.io.deep_samples import Samples, TiffFile, has_deep_samples, read_samples, upright
from mrg.core.io.dicom_attributes import is_dicom, is_image, read_dataset
from mrg.core.io.grey import (
    Decoded,
    Warn,
    Window,
    converted,
    inverted,
    is_blank,
    refuse_frame,
    refuse_oversized,
    stretched,
)
from mrg.core.io.image_header import ImageHeader
from mrg.core.io.nifti_header import is_nifti, read_volume
from mrg.core.io.nifti_pixels import held_voxels, read_slice
from mrg.core.io.pixel_shape import resolution_aspect, with_square_pixels

_FORMATS: dict[tuple[bytes, ...], type[ImageFile.ImageFile]] = {
    (b"\x89PNG",): PngImageFile,
    (b"\xff\xd8\xff",): JpegImageFile,
    (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+"): TiffFile,
    (b"BM",): BmpImageFile,
}
REVISED = "revised"
"""Is in the `info` of a decoded picture if runs before format 3 were given another for the same file."""
TURNED = "turned"
"""Is in the `info` of a decoded picture if `as_stored` gives another."""


def _unheard(_warning: str) -> None:
    """Drop a warning. The data check gives each image's warnings once."""


def read_image(
    path: Path,
    least_side: int | None = None,
    *,
    colour: bool = False,
    bits: int = 8,
    frame: int | None = None,
    window: Window | None = None,
    as_stored: bool = False,
    may_be_blank: bool = False,
    warn: Warn = _unheard,
) -> Image.Image:
    """Return the picture upright and with square pixels, in mode `L`; with `colour` in `RGB`; with 16 `bits` in `I;16`.

    The format is told from the content, never from the name.
    With `least_side`, a JPEG may come back smaller by a power of two, though with no side below that.
    A volume or a multi-frame file needs the index of a `frame`.
    A `window` replaces a DICOM file's own, or the scaling of a volume or of deep grey.
    A slice is turned as radiologists view it, with the patient's left on the right; a DICOM one not if `as_stored`.
    """
    if (colour, bits) not in ((False, 8), (False, 16), (True, 8)):
        raise MrgError(
            f"An encoder asks for {bits}-bit {'colour' if colour else 'grey'} images. "
            "Images are read as 8-bit colour, or as 8-bit or 16-bit grey."
        )
    decoded = decode_image(path, least_side, bits=bits, frame=frame, window=window, as_stored=as_stored, warn=warn)
    image = converted(decoded, colour, bits)
    if not may_be_blank and is_blank(image):
        raise blank(path, window)
    return image


def decode_image(path: Path, least_side: int | None = None, **options: Any) -> Image.Image:
    """Read a picture with `decode_stored` and its options, and make its pixels square."""
    decoded = decode_stored(path, least_side, **options)
    image = with_square_pixels(decoded.image, decoded.aspect)
    marks = {REVISED: decoded.revised or image.size != decoded.image.size, TURNED: any(decoded.turn)}
    image.info = {mark: True for mark, applies in marks.items() if applies}
    return image


def decode_stored(
    path: Path,
    least_side: int | None = None,
    *,
    bits: int = 8,
    frame: int | None = None,
    window: Window | None = None,
    as_stored: bool = False,
    warn: Warn = _unheard,
) -> Decoded:
    """Read a picture as `read_image` does, but with the file's own grid of pixels and mode: `L`, `I;16` or `RGB`."""
    with _opened(path) as file:
        if file == "nifti":
            decoded = read_slice(path, bits, frame, window, warn)
        elif file == "dicom":
            from mrg.core.io.dicom_pixels import read_dicom  # pydicom is slow to import.

            decoded = read_dicom(path, bits, frame, window, warn, as_stored)
        else:
            refuse_frame(path, getattr(file, "n_frames", 1), frame)
            if frame:
                refuse_oversized(path, *file.size)  # Seeking decodes an animated PNG's earlier frames.
                file.seek(frame)
            refuse_oversized(path, *file.size)
            if least_side:
                file.draft(None, (least_side, least_side))
            decoded = _displayed(file, bits, window, warn)
        image = decoded.image if decoded.image.mode in ("L", "I;16", "RGB") else decoded.image.convert("RGB")
    # Profiles and comments may name the patient, and would follow the picture into a preview or a page.
    image.info = {}
    return decoded._replace(image=image)


@contextmanager
def kept_unpacked(path: Path) -> Iterator[None]:
    """Keep a volume in memory while the block reads its slices, whatever other threads read. Read no other in it."""
    with ExitStack() as stack:
        with _opened(path) as file:
            if file == "nifti":
                stack.enter_context(held_voxels(path))
        yield


def read_header(path: Path) -> ImageHeader:
    """Read what is needed to choose among a study's images. No pixel is decoded."""
    with _opened(path) as file:
        if file == "nifti":
            return read_volume(path).header()
        if file == "dicom":
            from mrg.core.io.dicom_pixels import read_dicom_header

            return read_dicom_header(path)
        refuse_frame(path, frames := getattr(file, "n_frames", 1), 0)
        return ImageHeader([None] * frames, "raw" if _is_deep(file) or has_deep_samples(file) else "display")


def holds_image(path: Path) -> bool:
    """Tell whether a file is meant as an image, unlike a DICOM index or a note. A damaged image counts as one."""
    try:
        if (header := read_dataset(path, ["SOPClassUID", "Rows"])) is not None:
            return is_image(header)
        with path.open("rb") as file:
            start = file.read(8)
        return any(map(start.startswith, _FORMATS)) or is_nifti(path, start)
    except Exception:  # Reading it as an image will name the cause.
        return True


def blank(path: Path, window: Window | None) -> MrgError:
    """Make the error for a picture whose pixels all have one value."""
    remedy = "Choose another window." if window else "Export the image again."
    return MrgError(f"{path} is blank: every pixel has the same value. {remedy}")


def image_digest(path: Path) -> str:
    """Return the SHA-256 of the file's bytes."""
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except (OSError, ValueError) as error:
        raise unreadable(path, error) from error


def unreadable(path: Path, error: Exception) -> MrgError:
    """Make the error for a file that the system or a decoder could not read."""
    if isinstance(error, FileNotFoundError | NotADirectoryError):
        return MrgError(f"The image {path} does not exist.")
    if isinstance(error, IsADirectoryError):
        return MrgError(
            f"The image {path} cannot be read: it is a folder. A folder is read as a series if it holds images and "
            "the recipe sets data.max_images (for `mrg data check`: --max-images)."
        )
    cause = getattr(error, "strerror", None) or " ".join(str(error).split()) or type(error).__name__
    return MrgError(f"The image {path} cannot be read: {cause.rstrip('.')}.")


@contextmanager
def _opened(path: Path) -> Iterator[ImageFile.ImageFile | Literal["dicom", "nifti"]]:
    """Open an image for Pillow, or name its format. Any error in the block is put down to the file."""
    try:
        with path.open("rb") as file:
            start = file.read(132)
            file.seek(0)
            if is_dicom(start):  # It comes first, as its preamble may be a TIFF header.
                yield "dicom"
            elif image_file := next((kind for marks, kind in _FORMATS.items() if start.startswith(marks)), None):
                yield image_file(file)
            elif is_nifti(path, start):
                yield "nifti"
            else:
                what = "not a PNG, JPEG, TIFF, BMP, DICOM or NIfTI image" if start else "an empty file"
                raise MrgError(f"{path} is {what}.")
    except MrgError:
        raise
    except Exception as error:  # Decoders raise nearly anything on a damaged file.
        raise unreadable(path, error) from error


def _is_deep(image: Image.Image) -> bool:
    return image.mode == "F" or image.mode.startswith("I")


def _deep_picture(samples: Samples, orientation: int, bits: int, window: Window | None, inverse: bool) -> Image.Image:
    """Scale samples of more than 8 bits. Equal channels are grey, and keep up to `bits` bits."""
    values, counted = upright(samples.values, orientation), None
    if values.shape[2] == 1 or (values == values[..., :1]).all():
        values = values[..., 0]
    else:
        bits = 8
    if samples.alpha is not None:
        alpha = upright(samples.alpha, orientation)
        counted = alpha == (most := alpha.max())
        # Alpha too may fill 8 or 12 of its 16 bits.
        opacity = alpha.astype(np.float32) / max(1, 2 ** int(most).bit_length() - 1)
        if not (samples.premultiplied or (most and counted.all())):
            black = np.float32(2**16 - 1 if inverse else 0)
            blended = black + (values - black) * (opacity if values.ndim == 2 else opacity[..., None])
            values = blended.round().astype(np.uint16)
    picture = window.apply(values, bits) if window else stretched(values, counted, bits)
    return inverted(picture) if inverse else picture


def _displayed(file: ImageFile.ImageFile, bits: int, window: Window | None, warn: Warn) -> Decoded:
    """Turn the picture upright, bring deep values to `bits` bits, and lay what is transparent on black."""
    samples = read_samples(file) if has_deep_samples(file) else None
    # Before Pillow decodes a TIFF file, which turns it and drops the tag.
    orientation, aspect = file.getexif().get(ExifTags.Base.Orientation, 1), resolution_aspect(file, warn)
    aspect = 1 / aspect if orientation in (5, 6, 7, 8) else aspect
    # Pillow applies a TIFF's "zero is white" only up to 8 bits.
    inverse = isinstance(file, TiffImageFile) and file.tag_v2.get(PHOTOMETRIC_INTERPRETATION) == 0
    if samples:
        return Decoded(_deep_picture(samples, orientation, bits, window, inverse), aspect, revised=True)
    image = ImageOps.exif_transpose(file)
    if _is_deep(image):
        values, key = np.asarray(image), file.info.get("transparency")
        grey = Samples(values[..., None], None if key is None else values != key)
        return Decoded(_deep_picture(grey, 1, bits, window, inverse), aspect, revised=key is not None)
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "black"), image.convert("RGBA"))
    return Decoded(image, aspect)
