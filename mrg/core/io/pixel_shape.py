"""The shape that a file states for its pixels, and resampling a picture so that they are square.

A shape is given as an aspect: a pixel's height over its width.
"""

import math
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np
from PIL import ExifTags, Image
from PIL.JpegImagePlugin import JpegImageFile

from mrg.core import limits
from mrg.core.io.dicom_attributes import functional_group
from mrg.core.io.grey import Warn

if TYPE_CHECKING:  # pydicom is slow to import.
    from pydicom import Dataset

_TOLERANCE = 0.01
"""Aspects that differ by less are the same: spacings are rounded when they are written."""
_MOST_IN_DICOM, _MOST_IN_RESOLUTION = 32, 4
"""The most that a pixel's sides can plausibly differ. A reformat of thick slices has long pixels."""
_SCREEN_DPI = {72, 96}
_SPACINGS = ("PixelSpacing", "ImagerPixelSpacing", "NominalScannedPixelSpacing", "ImagePlanePixelSpacing")
_REGION_2D, _CENTIMETRES = 1, 3


def _same(first: float, second: float) -> bool:
    return math.isclose(first, second, rel_tol=_TOLERANCE)


def _pair(value: Any) -> tuple[float, float] | None:
    """Return two positive numbers, or None for anything else: devices write blanks and zeros for what they lack."""
    try:
        first, second = map(float, () if isinstance(value, str | bytes) else value)
    except (TypeError, ValueError, ZeroDivisionError):
        return None
    return (first, second) if 0 < first < math.inf and 0 < second < math.inf else None


def _dicom_statements(file: "Dataset", frame: int) -> Iterator[tuple[str, Any]]:
    """Yield each attribute that may give a pixel's height and width, the most specific first (PS3.3 10.7.1)."""
    groups = (
        functional_group(file, frame, name) for name in ("PixelMeasuresSequence", "FramePixelDataPropertiesSequence")
    )
    for holder in filter(None, (*groups, file)):
        for keyword in (*_SPACINGS, "PixelAspectRatio"):
            try:
                yield keyword, holder.get(keyword)
            except (ValueError, OverflowError):  # pydicom converts a value when it is first read.
                continue
    # The axes of a Doppler or M-mode region are speed and time.
    for region in file.get("SequenceOfUltrasoundRegions") or ():
        units = region.get("PhysicalUnitsXDirection"), region.get("PhysicalUnitsYDirection")
        if region.get("RegionSpatialFormat") == _REGION_2D and units == (_CENTIMETRES, _CENTIMETRES):
            yield "the ultrasound region", [abs(region.get(f"PhysicalDelta{axis}") or 0) for axis in "YX"]


def dicom_aspect(file: "Dataset", frame: int, warn: Warn) -> float:
    """Return the aspect in the first attribute that states one. 1\\1 is a placeholder, and yields to any other."""
    stated: list[tuple[str, float]] = []
    for name, value in _dicom_statements(file, frame):
        if (pair := _pair(value)) and pair != (1, 1):
            if 1 / _MOST_IN_DICOM <= pair[0] / pair[1] <= _MOST_IN_DICOM:
                stated.append((name, pair[0] / pair[1]))
            else:
                warn(f"{name} is not used: pixels of {pair[0]:g} by {pair[1]:g} are not plausible.")
        elif pair and name == "PixelSpacing" and "ImageOrientationPatient" in file:  # A slice's true spacing.
            stated.append((name, 1.0))
    for name, aspect in stated[1:]:
        if not _same(aspect, stated[0][1]) and not _same(aspect, 1):
            warn(f"{stated[0][0]} and {name} give the pixels different shapes. {stated[0][0]} is applied.")
            break
    return stated[0][1] if stated else 1.0


def resolution_aspect(file: Image.Image, warn: Warn) -> float:
    """Return the aspect, as stored, that a PNG, JPEG, TIFF or BMP file's resolutions state, if they are credible."""
    exif = file.getexif()  # For a TIFF file, its own tags.
    resolutions = [(exif.get(ExifTags.Base.XResolution), exif.get(ExifTags.Base.YResolution))]
    if isinstance(file, JpegImageFile):  # Pillow makes up its `dpi`.
        resolutions.append(file.info.get("jfif_density"))  # type: ignore[arg-type]
    elif file.format != "TIFF":
        resolutions.append(file.info.get("dpi") or file.info.get("aspect"))  # type: ignore[arg-type]
    pairs = [pair for pair in map(_pair, resolutions) if pair and pair != (1, 1)]
    if not (uneven := [pair for pair in pairs if not _same(*pair)]):
        return 1.0
    across, down = uneven[0]
    if (
        1 / _MOST_IN_RESOLUTION <= across / down <= _MOST_IN_RESOLUTION
        and {round(across), round(down)} != _SCREEN_DPI
        and all(_same(x / y, across / down) for x, y in pairs)
    ):
        return across / down
    warn(
        f"The resolution of {across:.4g} by {down:.4g} is not used: it is not credible. The pixels are taken as square."
    )
    return 1.0


def with_square_pixels(image: Image.Image, aspect: float) -> Image.Image:
    """Resample a picture in mode `L`, `I;16` or `RGB`. It is stretched, so that no detail is lost, up to the limit."""
    if _same(aspect, 1):
        return image
    width, height = image.width * max(1, 1 / aspect), image.height * max(1, aspect)
    shrink = min(1, math.sqrt(limits.PIXELS / (width * height)))
    size = max(1, round(width * shrink)), max(1, round(height * shrink))
    if size == image.size:
        return image
    if image.mode != "I;16":
        return image.resize(size, Image.Resampling.BILINEAR)
    resized = image.convert("F").resize(size, Image.Resampling.BILINEAR)
    return Image.fromarray(np.asarray(resized).round().astype(np.uint16))
