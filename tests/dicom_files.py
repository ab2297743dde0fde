"""Writing small DICOM files of invented patients."""

import numpy as np
import pydicom
from pydicom import uid

AXIAL, CORONAL = [1, 0, 0, 0, 1, 0], [1, 0, 0, 0, 0, -1]


def noise(seed, shape=(16, 16), top=2000, dtype=np.uint16):
    return np.random.default_rng(list(str(seed).encode())).integers(top, size=shape, dtype=dtype)


def item(**tags):
    holder = pydicom.Dataset()
    holder.update(tags)
    return [holder]


def write_dicom(path, values=None, photometric="MONOCHROME2", **tags):
    values = noise(path) if values is None else values
    file = pydicom.Dataset()
    file.SOPClassUID = uid.CTImageStorage
    file.set_pixel_data(values, photometric, 8 * values.itemsize)
    file.update({"Modality": "CT", "PatientID": "p", "StudyInstanceUID": "1.2", "SeriesInstanceUID": "1.2.1"} | tags)
    path.parent.mkdir(parents=True, exist_ok=True)
    file.save_as(path, enforce_file_format=True)
    return path
