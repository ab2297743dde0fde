"""Reading a DICOM image's header, and decoding its pixels."""

import hashlib
import math
import re
from pathlib import Path
from typing import Any, Literal

import numpy as np
import pydicom
from PIL import Image
from pydicom.datadict import dictionary_description
from pydicom.pixels import get_decoder, pixel_array
from pydicom.uid import ExplicitVRBigEndian, ExplicitVRLittleEndian, ImplicitVRLittleEndian

from mrg.core.errors import MrgError, install_extra
from mrg.core.io.dicom_attributes import frame_type, functional_group, is_image, storage_class
from mrg.core.io.dicom_display import grey_image, has_rescale, palette_image
from mrg.core.io.grey import Decoded, Warn, Window, refuse_frame, refuse_oversized, scaled, stretched
from mrg.core.io.image_header import Acquisition, ImageHeader, Plane
from mrg.core.io.orientation import Turn, edges_of, plane_of, turn_of
from mrg.core.io.pixel_shape import dicom_aspect

_PIXEL_DATA = ("PixelData", "FloatPixelData", "DoubleFloatPixelData")
_AGAIN = "Export the image again."
_SLICED = ("CT", "MR", "PT", "NM")
"""The modalities whose images are turned. A mammogram may state an orientation too, but is hung by other rules."""
_PHASE_MARKS = {
    "temporal_position": ("FrameContentSequence", "TemporalPositionIndex", "TemporalPositionIdentifier"),
    "stack": ("FrameContentSequence", "StackID"),
    "echo": ("MREchoSequence", "EffectiveEchoTime", "EchoNumbers", "EchoTime"),
    "b_value": ("MRDiffusionSequence", "DiffusionBValue"),
    "number": ("FrameContentSequence", "FrameAcquisitionNumber", "AcquisitionNumber"),
    "trigger_time": ("CardiacSynchronizationSequence", "NominalCardiacTriggerDelayTime", "TriggerTime"),
    "location": ("FrameContentSequence", "InStackPositionNumber", "SliceLocation"),
}
"""For each field of `Acquisition`, an enhanced file's functional group, and the attributes that may state it."""


def _opened(path: Path) -> pydicom.FileDataset:
    """Read a file that has an image, and leave large pixel data on the disk."""
    file = pydicom.dcmread(path, force=True, defer_size="1 MB")
    stored = [file.get_item(keyword, keep_deferred=True) for keyword in _PIXEL_DATA if keyword in file]
    if not stored and not is_image(file):
        kind = storage_class(file).removesuffix(" Storage") or "a report or an index"
        raise MrgError(f"{path} is a DICOM file without an image ({kind}).")
    if not stored:
        raise MrgError(
            f"{path} is a DICOM file without an image: its pixel data is missing, or was cut short. {_AGAIN}"
        )
    if not (getattr(stored[0], "length", None) or stored[0].value):
        raise MrgError(f"{path} has no pixels: its pixel data is empty. {_AGAIN}")
    if not re.fullmatch(r"[-+]?[0-9]*(\.0*)?", str(file.get("NumberOfFrames") or "").strip()):
        raise MrgError(f"{path} does not state how many frames it has: NumberOfFrames is no whole number. {_AGAIN}")
    integers = ("BitsStored", "PixelRepresentation") if "PixelData" in file else ()
    for keyword in ("Rows", "Columns", "SamplesPerPixel", "PhotometricInterpretation", "BitsAllocated", *integers):
        if not file.get(keyword) and (keyword != "PixelRepresentation" or file.get(keyword) is None):
            name = dictionary_description(keyword).lower()
            raise MrgError(f"{path} does not state its {name} ({keyword}), so its pixels cannot be read. {_AGAIN}")
    return file


def _frames(file: pydicom.Dataset) -> int:
    return max(1, int(file.get("NumberOfFrames") or 1))


def _directions(file: pydicom.Dataset, frame: int) -> np.ndarray | None:
    """Return the unit vectors across and down the frame, [2, 3]."""
    orientation = functional_group(file, frame, "PlaneOrientationSequence") or file
    try:
        directions = np.array(orientation.ImageOrientationPatient, float).reshape(2, 3)
    except (AttributeError, TypeError, ValueError):  # The tag is absent, empty or malformed.
        return None
    return directions if np.isfinite(directions).all() and np.cross(*directions).any() else None


def _plane(file: pydicom.Dataset, frame: int) -> Plane | None:
    position = functional_group(file, frame, "PlanePositionSequence") or file
    try:
        corner = np.array(position.ImagePositionPatient, float).reshape(3)
    except (AttributeError, TypeError, ValueError):
        return None
    return None if (directions := _directions(file, frame)) is None else plane_of(corner, directions[0], directions[1])


def _number(holder: pydicom.Dataset, keyword: str) -> float | None:
    try:
        number = float(holder.get(keyword))
    except (TypeError, ValueError, OverflowError):  # It is absent, empty or malformed.
        return None
    return number if math.isfinite(number) else None


def _time_of_day(file: pydicom.Dataset, frame: int) -> float | None:
    content = functional_group(file, frame, "FrameContentSequence") or pydicom.Dataset()
    moments = (
        content.get("FrameAcquisitionDateTime"),
        content.get("FrameReferenceDateTime"),
        file.get("AcquisitionDateTime"),
    )
    for clock in (*(str(moment or "")[8:] for moment in moments), file.get("AcquisitionTime"), file.get("ContentTime")):
        if match := re.match(r"(\d\d):?(\d\d):?(\d\d(?:\.\d+)?)?", str(clock or "")):
            return 3600 * int(match[1]) + 60 * int(match[2]) + float(match[3] or 0)
    return None


def _acquisition(file: pydicom.Dataset, frame: int) -> Acquisition:
    marks: dict[str, Any] = {}
    for mark, (group, *keywords) in _PHASE_MARKS.items():
        holders = filter(None, (functional_group(file, frame, group), file))
        numbers = (_number(holder, keyword) for holder in holders for keyword in keywords if keyword in holder)
        marks[mark] = next((number for number in numbers if number is not None), None)
    return Acquisition(**marks, time=_time_of_day(file, frame), localizer="LOCALIZER" in frame_type(file, frame))


def _whole_number(file: pydicom.Dataset, keyword: str) -> int:
    try:
        return int(file.get(keyword) or 0)
    except (TypeError, ValueError):
        return 0


def _hashed(value: Any) -> str:
    return hashlib.sha256(ascii(str(value).strip()).encode()).hexdigest()[:16] if value else ""


def read_dicom_header(path: Path) -> ImageHeader:
    """Read what `read_header` returns, for a DICOM file."""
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
        str(file.get("Modality") or ""),
        [_acquisition(file, frame) for frame in range(_frames(file))],
    )


def read_dicom(path: Path, bits: int, frame: int | None, window: Window | None, warn: Warn, as_stored: bool) -> Decoded:
    """Return a colour image in mode `RGB`, and a grey one with up to `bits` bits. A slice is turned as it is viewed."""
    file = _opened(path)
    decoded = _picture(file, path, bits, frame, window, warn)
    if file.get("Modality") not in _SLICED or (directions := _directions(file, frame or 0)) is None:
        return decoded
    turn = Turn() if as_stored else turn_of(*directions)
    aspect = 1 / decoded.aspect if turn.transposed else decoded.aspect
    image = Image.fromarray(turn.apply(np.asarray(decoded.image))) if any(turn) else decoded.image
    return Decoded(image, aspect, decoded.revised, turn, edges_of(*turn.directions(*directions)))


def _picture(
    file: pydicom.FileDataset, path: Path, bits: int, frame: int | None, window: Window | None, warn: Warn
) -> Decoded:
    refuse_oversized(path, file.Columns, file.Rows)
    refuse_frame(path, _frames(file), frame)
    values = _decoded(file, path, frame)
    if values.ndim > (2 if file.SamplesPerPixel == 1 else 3):  # pydicom takes bytes to spare for further frames.
        raise MrgError(f"{path} has pixels for {len(values)} images, but its header describes one. Export it again.")
    aspect = dicom_aspect(file, frame or 0, warn)
    if file.PhotometricInterpretation == "PALETTE COLOR":
        return Decoded(palette_image(values, file), aspect)
    if values.ndim == 3 and file.BitsStored == 16:  # It may fill 12 of them.
        return Decoded(stretched(values), aspect, revised=True)
    if values.ndim == 3:
        return Decoded(scaled(values, 0, 2**file.BitsStored - 1), aspect)
    groups = [
        functional_group(file, frame or 0, name) for name in ("PixelValueTransformationSequence", "FrameVOILUTSequence")
    ]
    for group in filter(None, groups):
        file.update(group)
    return Decoded(grey_image(values, file, bits, window, warn), aspect, any(groups) and frame is None and not window)


def _decoded(file: pydicom.FileDataset, path: Path, frame: int | None) -> np.ndarray:
    if bare := "TransferSyntaxUID" not in file.file_meta:  # Old archives store the data set bare.
        implicit, little_endian = file.original_encoding
        explicit = ExplicitVRLittleEndian if little_endian else ExplicitVRBigEndian
        file.file_meta.TransferSyntaxUID = ImplicitVRLittleEndian if implicit else explicit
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
