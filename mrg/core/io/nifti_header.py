"""Reading a NIfTI file's header: how its voxels are stored, and how they are cut into slices.

No text is taken from it: a description or an extension may name the patient.
"""

import gzip
import math
import struct
import zlib
from dataclasses import dataclass
from io import BufferedIOBase
from pathlib import Path
from typing import Any

import numpy as np

from mrg.core import limits
from mrg.core.errors import MrgError
from mrg.core.io.grey import refuse_frame, refuse_oversized
from mrg.core.io.image_header import Acquisition, ImageHeader, Plane
from mrg.core.io.orientation import Turn, edges_of, plane_of, turn_of

_GZIP = b"\x1f\x8b"
_SIZES = (348, 540)
"""Of the headers of NIfTI-1 and NIfTI-2, which begin with that number."""
_STARTS = {struct.pack(f"{order}i", size): (size, order) for size in _SIZES for order in "<>"}
_MILLIMETRES = {1: 1000.0, 3: 0.001}
"""In a metre and a micron, by NIfTI's codes. A file that names no unit is in millimetres."""
_RAS_TO_LPS = np.array([[-1], [-1], [1]])
_MOST_DEFLATED = 1032
"""The most bytes that gzip can unpack from one."""
_MOST_EXTENSIONS = 100_000_000
_THICK, _FEW, _MOST_OBLONG = 1.5, 4, 32
_AGAIN = "Convert it again from the DICOM series, as with dcm2niix, or give that series."


def unpacked(path: Path) -> BufferedIOBase:
    """Open a file, through gzip if its content is packed."""
    return gzip.open(path) if _is_packed(path) else path.open("rb")


def _is_packed(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(2) == _GZIP


def is_nifti(path: Path, start: bytes) -> bool:
    """Tell whether a file that has these first bytes is meant as NIfTI, packed or not."""
    if start.startswith(_GZIP):
        try:
            with gzip.open(path) as file:
                start = file.read(4)
        except (EOFError, zlib.error, gzip.BadGzipFile):  # Only its name can say what it was.
            return path.name.lower().endswith(".nii.gz")
    return start[:4] in _STARTS


def cut_short(path: Path) -> MrgError:
    """Make the error for a file that ends too soon."""
    return MrgError(f"{path} is cut short: it ends before its last voxel. Copy or download it again.")


@dataclass(frozen=True)
class Volume:
    """What a NIfTI header says. Its frames are the slices of each time point, in ascending position."""

    shape: tuple[int, ...]
    """As stored, the fastest axis first: three of space and one of time."""
    dtype: np.dtype
    offset: int
    """Where the voxels begin in the unpacked file."""
    slope: float
    intercept: float
    cut: int
    """The stored axis along which the slices follow each other."""
    descending: bool
    """Whether they are stored from the highest position to the lowest."""
    planes: tuple[Plane, ...]
    turn: Turn
    """For a slice whose rows run along the faster of the two other axes."""
    edges: str
    aspect: float
    """The height of a turned slice's pixels over their width."""

    @property
    def frames(self) -> int:
        return len(self.planes) * self.shape[3]

    @property
    def size(self) -> int:
        """The bytes that the voxels take."""
        return math.prod(self.shape) * self.dtype.itemsize

    def header(self) -> ImageHeader:
        """Describe it as any image. NIfTI names no modality, so a window for CT is taken at its word."""
        times = range(self.shape[3]) if self.shape[3] > 1 else ()
        return ImageHeader(
            [*self.planes] * self.shape[3],
            "display" if self.dtype.names else "hounsfield",
            acquisitions=[Acquisition(temporal_position=time) for time in times for _ in self.planes],
        )


def _fields(path: Path) -> Any:
    """Parse the fixed part of the header. nibabel's own checks are left out, as they mend faults by guessing."""
    from nibabel import Nifti1Header, Nifti2Header  # It is slow to import.

    with unpacked(path) as file:
        try:
            block = file.read(4)
            size, byte_order = _STARTS.get(block, (_SIZES[0], "<"))
            block += file.read(size - 4)
        except EOFError as error:
            raise cut_short(path) from error
    if len(block) < size:
        raise cut_short(path)
    fields = (Nifti1Header if size == _SIZES[0] else Nifti2Header)(block, byte_order, check=False)
    if fields["magic"].item() in (b"ni1", b"ni2"):
        raise MrgError(
            f"{path} is the header of a .hdr and .img pair, and a volume is read from one file. "
            "Join them: nib-convert NAME.hdr NAME.nii.gz"
        )
    if fields["magic"].item() not in (b"n+1", b"n+2"):
        raise MrgError(f"{path} is an Analyze header or damaged NIfTI, and does not say which side is left. {_AGAIN}")
    return fields


def _shape(path: Path, fields: Any) -> tuple[int, ...]:
    count, *sides = map(int, fields["dim"])
    stated = sides[:count]
    named = " x ".join(f"{side:,}" for side in stated)
    if not 2 <= count <= 7 or min(stated) < 1:
        raise MrgError(f"{path} holds no picture: its header gives the size as {named or 'nothing'}. {_AGAIN}")
    if math.prod(stated) > limits.VOXELS:
        raise MrgError(f"{path} has {named} voxels; the limit is {limits.VOXELS:,}. Crop it, or resample it.")
    if math.prod(stated[4:]) > 1:
        raise MrgError(f"{path} has {named} values: a vector or a tensor at each voxel. Save one component of it.")
    return (*stated, 1, 1)[:4]


def _dtype(path: Path, fields: Any) -> np.dtype:
    try:
        dtype = fields.get_data_dtype()
    except KeyError:
        dtype = np.dtype("V0")
    if dtype.kind == "c":
        raise MrgError(f"{path} holds complex numbers. Save their magnitude.")
    if not dtype.names and (dtype.kind not in "iuf" or dtype.itemsize > 8):
        raise MrgError(
            f"{path} has voxels of NIfTI's type {fields['datatype']}, which is not read. Save it as float32."
        )
    return dtype


def _sound(affine: np.ndarray, shape: tuple[int, ...]) -> np.ndarray | None:
    """Return a transform's upper rows, or None if it spans no space. A lone slice needs no third direction."""
    affine = affine[:3].astype(float)
    if not np.isfinite(affine).all():
        return None
    if shape[2] == 1 and not affine[:, 2].any():
        affine[:, 2] = np.cross(affine[:, 0], affine[:, 1])
    steps = affine[:, :3]
    return affine if abs(np.linalg.det(steps)) > 1e-3 * np.linalg.norm(steps, axis=0).prod() else None


def _qform(fields: Any) -> np.ndarray:
    """Return the transform that the quaternion gives, or zeros if it gives none."""
    fields["pixdim"][0] = -1 if fields["pixdim"][0] < 0 else 1  # The standard reads 0 as 1.
    if not (fields["pixdim"][1:4] >= 0).all():
        return np.zeros((4, 4))
    try:
        return fields.get_qform()
    except ValueError:  # The quaternion is no rotation.
        return np.zeros((4, 4))


def _affine(path: Path, fields: Any, shape: tuple[int, ...]) -> np.ndarray:
    """Return the transform from a voxel's indices to DICOM's patient coordinates, [3, 4]: the sform, else the qform."""
    sform = _sound(fields.get_sform(), shape) if fields["sform_code"] > 0 else None
    qform = _sound(_qform(fields), shape) if fields["qform_code"] > 0 else None
    if (affine := qform if sform is None else sform) is None:
        stated = fields["sform_code"] > 0 or fields["qform_code"] > 0
        why = "its sform or qform is not a valid transform" if stated else "its sform_code and qform_code are 0"
        raise MrgError(f"{path} does not say which side is the patient's left: {why}. {_AGAIN}")
    if sform is not None and qform is not None:
        spanned = np.array(shape[:3]) > 1
        opposed = ((sform * qform).sum(0)[:3] < 0)[spanned].any()
        if opposed or (spanned.all() and np.linalg.det(sform[:, :3]) * np.linalg.det(qform[:, :3]) < 0):
            raise MrgError(
                f"{path} has two orientations that contradict each other, so left and right are in doubt. "
                f"{_AGAIN} If you know which is wrong, its sform or its qform, set that one's code to 0."
            )
    return affine * _RAS_TO_LPS * _MILLIMETRES.get(int(fields["xyzt_units"]) & 7, 1.0)


def _cut(shape: tuple[int, ...], spacing: np.ndarray, directions: np.ndarray) -> int:
    """Choose the axis to cut along, whatever the order of storage: that of clearly few or thick slices, else axial."""
    others = [[other for other in range(3) if other != axis] for axis in range(3)]
    few = [axis for axis in range(3) if shape[axis] == 1 or all(_FEW * shape[axis] < shape[n] for n in others[axis])]
    thick = [axis for axis in range(3) if spacing[axis] > (_THICK - 1e-3) * spacing[others[axis]].max()]
    return max(few or thick or range(3), key=lambda axis: abs(directions[axis, 2]))


def _offset(path: Path, fields: Any) -> int:
    least = int(fields["sizeof_hdr"]) + 4
    if not (offset := float(fields["vox_offset"])):  # Some writers leave it 0.
        with unpacked(path) as file:
            file.seek(least - 4)
            offset = 0 if any(file.read(1)) else least  # That byte says that extensions lie before the voxels.
    if not least <= offset <= _MOST_EXTENSIONS:
        raise MrgError(f"{path} is damaged: its header says that its voxels begin at byte {offset:,.0f}. {_AGAIN}")
    return int(offset)


def _scaling(fields: Any) -> tuple[float, float]:
    """Return the slope and the intercept. A slope of 0 or NaN says that the values are not scaled."""
    slope, intercept = float(fields["scl_slope"]), float(fields["scl_inter"])
    if not slope or not math.isfinite(slope):
        return 1.0, 0.0
    return slope, intercept if math.isfinite(intercept) else 0.0


def read_volume(path: Path) -> Volume:
    """Read and check a NIfTI file's header. What is past a limit is refused here, before any voxel is unpacked."""
    fields = _fields(path)
    shape, dtype = _shape(path, fields), _dtype(path, fields)
    affine = _affine(path, fields, shape)
    steps, origin = affine[:, :3].T, affine[:, 3]
    spacing = np.linalg.norm(steps, axis=1)
    directions = steps / spacing[:, None]
    cut = _cut(shape, spacing, directions)
    across, down = (axis for axis in range(3) if axis != cut)
    refuse_oversized(path, shape[across], shape[down])
    refuse_frame(path, shape[cut] * shape[3], 0)
    if not 1 / _MOST_OBLONG <= spacing[across] / spacing[down] <= _MOST_OBLONG:
        raise MrgError(f"{path} has pixels of {spacing[across]:g} by {spacing[down]:g} mm: not plausible. {_AGAIN}")

    decimals = 2 if spacing[cut] >= 0.1 else 6
    first, second = (plane_of(origin + n * steps[cut], directions[across], directions[down], 9) for n in (0, 1))
    assert first and second  # The transform is sound.
    start, step = first.sign * first.position, first.sign * (second.position - first.position)
    positions = sorted(round(start + n * step, decimals) + 0.0 for n in range(shape[cut]))
    turn = turn_of(directions[across], directions[down])
    width, height = spacing[[down, across] if turn.transposed else [across, down]]
    volume = Volume(
        shape,
        dtype,
        _offset(path, fields),
        *_scaling(fields),
        cut=cut,
        descending=step < 0,
        planes=tuple(Plane(first.axis, position) for position in positions),
        turn=turn,
        edges=edges_of(*turn.directions(directions[across], directions[down])),
        aspect=float(height / width),
    )
    if volume.offset + volume.size > path.stat().st_size * (_MOST_DEFLATED if _is_packed(path) else 1):
        raise cut_short(path)
    return volume
