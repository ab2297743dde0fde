"""What an image file's header says: how many frames it holds, and where they lie in their series."""

from typing import Literal, NamedTuple


class Plane(NamedTuple):
    """Where a slice lies in the patient."""

    axis: int
    """The axis nearest to the slice's normal: 0 for sagittal, 1 for coronal and 2 for axial slices."""
    position: float
    """Along the normal, in millimetres."""


class ImageHeader(NamedTuple):
    """Identifiers are hashed, as headers are remembered on disk."""

    planes: list[Plane | None]
    """One for each frame; None where the file does not say."""
    values: Literal["hounsfield", "raw", "display"]
    """What a window could apply to. `display` is for colour and for 8-bit pictures, which were windowed already."""
    series: str | None = None
    """None for any format but DICOM."""
    series_number: int = 0
    instance_number: int = 0
    patient: str = ""
