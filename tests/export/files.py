"""DICOM files for the tests of exports and of the server."""

from pathlib import Path

import numpy as np
from PIL import Image
from pydicom import Dataset, config, uid

TWO_PATIENTS = Path(__file__).parent / "two-patients"
"""Drawn images of two invented patients."""
PATIENT = {
    "PatientName": "Phantom^One",
    "PatientID": "P-1",
    "PatientBirthDate": "19500102",
    "PatientSex": "F",
    "StudyInstanceUID": "2.25.1",
    "SeriesInstanceUID": "2.25.1.1",
    "StudyDate": "20240305",
    "StudyTime": "101500",
    "AccessionNumber": "A-7",
}


def write_dicom(path, picture=None, **changes):
    """An attribute that is changed to None is left out."""
    pixels = np.asarray(Image.open(picture).convert("L")) if picture else np.arange(64, dtype="u1").reshape(8, 8)
    file = Dataset()
    file.SOPClassUID = uid.ComputedRadiographyImageStorage
    file.set_pixel_data(pixels, "MONOCHROME2", 8)
    with config.disable_value_validation():
        file.update({key: value for key, value in (PATIENT | changes).items() if value is not None})
        file.save_as(path, enforce_file_format=True)
    return path
