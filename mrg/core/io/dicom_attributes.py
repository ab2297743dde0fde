"""Reading a DICOM file's header, and the attributes that it may state in more than one place or form."""

import warnings
from collections.abc import Iterable, MutableSequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:  # pydicom is slow to import.
    from pydicom import Dataset

UNDECODED = "\ufffd"
"""Stands for a letter that could not be decoded."""
_INSTANCE_UID = 0x00080018


def is_dicom(start: bytes) -> bool:
    """Tell whether a file's first 132 bytes may be DICOM: a preamble, or else group 2, or 8 in either byte order."""
    return start[128:132] == b"DICM" or start.startswith((b"\x02\0", b"\x08\0", b"\0\x08"))


def _start(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(132)


def read_dataset(path: Path, keywords: Iterable[str] = ()) -> "Dataset | None":
    """Read a DICOM file's header, or only these attributes of it. Returns None for another format.

    pydicom raises nearly anything on a damaged file, here or when an attribute is first used.
    """
    if not is_dicom(_start(path)):
        return None
    import pydicom

    return pydicom.dcmread(path, force=True, stop_before_pixels=True, defer_size="1 MB", specific_tags=[*keywords])


def read_uids(path: Path) -> tuple[str, str]:
    """Read SOPClassUID and SOPInstanceUID, and no further. Any file that is not sound DICOM has blanks."""
    with suppress(Exception), path.open("rb") as file:  # The file's own reader names any fault.
        if is_dicom(file.read(132)):
            from pydicom.filereader import read_partial

            file.seek(0)
            header = read_partial(file, lambda tag, *_: tag > _INSTANCE_UID, defer_size=1024, force=True)
            return attribute_text(header.get("SOPClassUID")), attribute_text(header.get("SOPInstanceUID"))
    return "", ""


def is_dicom_file(path: Path) -> bool:
    """Tell whether a path is a DICOM file. One without a preamble must have a UID, as other formats begin alike."""
    if not path.is_file():
        return False
    with warnings.catch_warnings(action="ignore"):  # pydicom warns of much in a file that is not DICOM.
        return _start(path)[128:] == b"DICM" or bool(read_uids(path)[1])


def attribute_text(value: object) -> str:
    """Return the value of a DICOM attribute as text without padding. Several values are joined by a backslash."""
    if isinstance(value, MutableSequence):
        value = "\\".join(map(str, value))
    # pydicom leaves in the escape sequence of ISO 2022 IR 58. Any other that is left was not understood.
    return str(value or "").replace("\x1b$)A", "").replace("\x1b", UNDECODED).strip(" \0")


def storage_class(file: "Dataset") -> str:
    """Return the name of the file's SOP class, its UID if it is a private one, or ""."""
    stated = file.get("SOPClassUID") or getattr(file, "file_meta", {}).get("MediaStorageSOPClassUID")
    return str(getattr(stated, "name", ""))


def is_image(file: "Dataset") -> bool:
    """Tell whether a file is meant as an image, unlike a report or an index. One that was cut short counts."""
    storage = storage_class(file)
    if "Rows" in file or "PixelData" in file:
        return "Spectroscopy" not in storage
    return "Image Storage" in storage or (not storage and getattr(file, "preamble", None) is not None)


def functional_group(file: "Dataset", frame: int, keyword: str) -> "Dataset | None":
    """Return what the file states for one frame, or else for all (PS3.3 C.7.6.16). An empty group is absent."""
    per_frame = file.get("PerFrameFunctionalGroupsSequence") or ()
    holders = [
        *([per_frame[frame]] if frame < len(per_frame) else ()),
        *(file.get("SharedFunctionalGroupsSequence") or ()),
    ]
    return next((item for holder in holders for item in holder.get(keyword) or () if len(item)), None)


def frame_type(file: "Dataset", frame: int) -> list[str]:
    """Return the values of a CT, MR or PET frame's FrameType."""
    groups = ("CTImageFrameTypeSequence", "MRImageFrameTypeSequence", "PETFrameTypeSequence")
    group = next(filter(None, (functional_group(file, frame, keyword) for keyword in groups)), None)
    values = (group and group.get("FrameType")) or []
    return [values] if isinstance(values, str) else list(values)
