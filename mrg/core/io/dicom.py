"""Reading a DICOM image's header, and decoding its pixels."""

import hashlib
from pathlib import Path
from typing import Any, Literal

import numpy as np
import pydicom
from PIL import Image
from pydicom.pixels import get_decoder, pixel_array
from pydicom.uid import ExplicitVRLittleEndian, ImplicitVRLittleEndian

from mrg.core.errors import MrgError, install_extra
from mrg.core.io.dicom_attributes import functional_group, is_image
from mrg.core.io.dicom_display import grey_image, has_rescale, palette_image
from mrg.core.io.grey import Warn, Window, refuse_frame, refuse_oversized, scaled
from mrg.core.io.image_header import ImageHeader, Plane


def _opened(path: Path) -> pydicom.FileDataset:
    """Read a file that has an image, and leave large pixel data on the disk."""
    file = pydicom.dcmread(path, force=True, defer_size="1 MB")
    if not any(name in file for name in ("PixelData", "FloatPixelData", "DoubleFloatPixelData")):
        raise MrgError(f"{path} is a DICOM file without an image: a report or an index, or a file that was cut short.")
    return file


def _frames(file: pydicom.Dataset) -> int:
    return max(1, int(file.get("NumberOfFrames") or 1))


def holds_dicom_image(path: Path) -> bool:
    """Tell whether a DICOM file is meant as an image."""
    return is_image(pydicom.dcmread(path, force=True, stop_before_pixels=True, specific_tags=["SOPClassUID", "Rows"]))


def _plane(file: pydicom.Dataset, frame: int) -> Plane | None:
    position = functional_group(file, frame, "PlanePositionSequence") or file
    orientation = functional_group(file, frame, "PlaneOrientationSequence") or file
    try:
        corner = np.array(position.ImagePositionPatient, float).reshape(3)
        normal = np.cross(*np.array(orientation.ImageOrientationPatient, float).reshape(2, 3))
    except (AttributeError, TypeError, ValueError):  # The tags are absent, empty or malformed.
        return None
    # Rounded, so that the last digit of an orientation cannot reorder slices that lie in one place.
    along = round(float(corner @ normal), 2)
    return Plane(int(np.abs(normal).argmax()), along) if np.isfinite(along) and normal.any() else None


def _whole_number(file: pydicom.Dataset, keyword: str) -> int:
    try:
        return int(file.get(keyword) or 0)
    except (TypeError, ValueError):
        return 0


def _hashed(value: Any) -> str:
    return hashlib.sha256(ascii(str(value).strip()).encode()).hexdigest()[:16] if value else ""


def read_dicom_header(path: Path) -> ImageHeader:
    file = _opened(path)
    refuse_frame(path, _frames(file), 0)
    values: Literal["hounsfield", "raw", "display"] = "display"
    if file.PhotometricInterpretation in ("MONOCHROME1", "MONOCHROME2"):
        # A CT scanner's screenshots and dose reports have its modality too, but no rescale.
        rescale = functional_group(file, 0, "PixelValueTransformationSequence") or file
        values = "hounsfield" if file.get("Modality") == "CT" and has_rescale(rescale) else "raw"
    return ImageHeader(
        [_plane(file, frame) for frame in range(_frames(file))],
        values,
        _hashed(file.get("SeriesInstanceUID")),
        _whole_number(file, "SeriesNumber"),
        _whole_number(file, "InstanceNumber"),
        _hashed(file.get("PatientID")),
    )


def read_dicom(path: Path, bits: int, frame: int | None, window: Window | None, warn: Warn) -> Image.Image:
    """Return a colour image in mode `RGB`, and a grey one with up to `bits` bits."""
    file = _opened(path)
    refuse_oversized(path, file.Columns, file.Rows)
    refuse_frame(path, _frames(file), frame)
    values = _decoded(file, path, frame)
    if values.ndim > (2 if file.SamplesPerPixel == 1 else 3):  # pydicom takes bytes to spare for further frames.
        raise MrgError(f"{path} has pixels for {len(values)} images, but its header describes one. Export it again.")
    if file.PhotometricInterpretation == "PALETTE COLOR":
        return palette_image(values, file)
    if values.ndim == 3:
        return scaled(values, 0, 2**file.BitsStored - 1)
    # Stored runs were trained on enhanced files of one frame without their functional groups.
    if frame is not None or window:
        for keyword in ("PixelValueTransformationSequence", "FrameVOILUTSequence"):
            file.update(functional_group(file, frame or 0, keyword) or {})
    return grey_image(values, file, bits, window, warn)


def _decoded(file: pydicom.FileDataset, path: Path, frame: int | None) -> np.ndarray:
    if bare := "TransferSyntaxUID" not in file.file_meta:  # Old archives store the data set bare.
        implicit = file.original_encoding[0]
        file.file_meta.TransferSyntaxUID = ImplicitVRLittleEndian if implicit else ExplicitVRLittleEndian
    syntax = file.file_meta.TransferSyntaxUID
    decoder = get_decoder(syntax)
    try:
        if frame is None:
            return file.pixel_array
        # Given a path, pydicom reads only that frame's bytes.
        return pixel_array(file if bare or syntax.is_deflated else path, index=frame)
    except RuntimeError as error:
        # Pillow offers to decode some of these syntaxes, and then fails on 12-bit files.
        if syntax.is_compressed and not set(decoder.available_plugins) - {"pillow"}:
            raise MrgError(
                f"{path} is compressed as {syntax.name}, whose codec is not installed. {install_extra('dicom')}"
            ) from error
        raise
