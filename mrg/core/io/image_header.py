"""What an image file's header says: how many frames it holds, and where and when they lie in their series."""

from collections.abc import Sequence
from typing import Any, Literal, NamedTuple


class Plane(NamedTuple):
    """Where a slice lies in the patient."""

    axis: int
    """The axis nearest to the slice's normal: 0 for sagittal, 1 for coronal and 2 for axial slices."""
    position: float
    """Along the normal, in millimetres."""
    sign: int = 1
    """1 if the normal points to the patient's left, back or head, and otherwise -1."""


class Acquisition(NamedTuple):
    """What may tell the phases of a series apart. What a file does not say is None."""

    temporal_position: float | None = None
    stack: float | None = None
    echo: float | None = None
    b_value: float | None = None
    number: float | None = None
    trigger_time: float | None = None
    time: float | None = None
    """In seconds of the day."""
    location: float | None = None
    """Where the slice lies, in any unit, for a file without a `Plane`."""
    localizer: bool = False


class ImageHeader(NamedTuple):
    """What is needed to choose among a study's frames. Identifiers are hashed, as headers are remembered on disk."""

    planes: list[Plane | None]
    """One for each frame; None where the file does not say."""
    values: Literal["hounsfield", "raw", "display"]
    """What a window could apply to. `display` is for colour DICOM and 8-bit pictures, which are windowed already."""
    series: str | None = None
    """None for any format but DICOM."""
    series_number: int = 0
    instance_number: int = 0
    patient: str = ""
    modality: str = ""
    acquisitions: Sequence[Acquisition] = ()
    """One for each frame of a DICOM file, or of a NIfTI file with several time points."""

    @classmethod
    def from_row(cls, row: Sequence[Any]) -> "ImageHeader":
        """Make a header from its fields as JSON has them."""
        header = cls(*row)
        planes = [plane and Plane(*plane) for plane in header.planes]
        return header._replace(planes=planes, acquisitions=[Acquisition(*fields) for fields in header.acquisitions])
