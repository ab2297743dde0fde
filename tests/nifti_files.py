"""Writing small invented volumes, as NIfTI and as DICOM series."""

import itertools

import nibabel
import numpy as np

from tests.dicom_files import write_dicom

ORIENTATIONS = [
    np.c_[order, signs] for order in itertools.permutations(range(3)) for signs in itertools.product((1, -1), repeat=3)
]
AFFINE = np.array([[-0.5, 0, 0, 4], [0, -1, 0, 7], [0, 0, 1.25, -30], [0, 0, 0, 1]])
"""For voxels that run to the patient's left, back and head. The pixels are oblong."""


def voxels(seed=0, shape=(12, 10, 6)):
    """Hounsfield units, with one bright voxel at the left front of the highest slice."""
    values = np.random.default_rng(seed).integers(-1000, 100, shape, dtype=np.int16)
    values[-1, 0, -1] = 1000
    return values


def write_nifti(path, values=None, affine=AFFINE, orientation=ORIENTATIONS[0], kind=nibabel.Nifti1Image):
    path.parent.mkdir(parents=True, exist_ok=True)
    kind(voxels() if values is None else values, affine).as_reoriented(orientation).to_filename(path)
    return path


def patched(path, **fields):
    """Sets fields of an unpacked NIfTI-1 header, which nibabel would mend on saving."""
    content = path.read_bytes()
    header = nibabel.Nifti1Header(content[:348], check=False)
    for name, value in fields.items():
        header[name] = value
    path.write_bytes(header.binaryblock + content[348:])
    return path


def write_series(folder, values=None, affine=AFFINE, orientation=ORIENTATIONS[0], **tags):
    """Writes the volume as DICOM slices along the third of its reoriented axes, under names in no order."""
    image = nibabel.Nifti1Image(voxels() if values is None else values, affine).as_reoriented(orientation)
    across, down, step, corner = (image.affine[:3] * [[-1], [-1], [1]]).T.round(6)
    sizes = np.linalg.norm([across, down], axis=1)
    tags |= {"RescaleSlope": 1, "RescaleIntercept": -1024, "PixelSpacing": sizes[::-1].round(6).tolist()}
    tags["ImageOrientationPatient"] = np.r_[across / sizes[0], down / sizes[1]].round(6).tolist()
    return [
        write_dicom(
            folder / f"{n * 7919 % 1009}.dcm",
            np.ascontiguousarray(plane.T + 1024, np.uint16),
            ImagePositionPatient=(corner + n * step).round(4).tolist(),
            InstanceNumber=n + 1,
            **tags,
        )
        for n, plane in enumerate(np.moveaxis(np.asarray(image.dataobj), 2, 0))
    ]
