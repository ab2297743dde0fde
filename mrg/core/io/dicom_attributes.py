"""Attributes that a DICOM file may state in more than one place, or in more than one form."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:  # pydicom is slow to import.
    from pydicom import Dataset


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
