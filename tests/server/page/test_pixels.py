"""What the page's viewer is sent."""

import json

import numpy as np
import pytest
from PIL import Image
from pydicom import Dataset, dcmread

from mrg.core.io.images import read_image
from mrg.server.page.pixels import ViewerPixels
from tests.export.files import write_dicom
from tests.nifti_files import ORIENTATIONS, voxels, write_nifti, write_series

STORED = np.arange(4096, dtype="u2").reshape(32, 128)


def received(path, frame=0):
    line, _, rest = ViewerPixels(path).encode(frame).partition(b"\n")
    facts = json.loads(line)
    size, kind = (2**16, "<u2") if facts["deep"] else (2**8, "u1")
    assert len(line) % 2 == 1
    levels = np.frombuffer(rest[size:], kind).reshape(facts["height"], facts["width"], -1).squeeze()
    return facts, facts["low"] + facts["step"] * levels, np.frombuffer(rest[:size], "u1")[levels]


def deep(tmp_path, pixels=STORED, polarity="MONOCHROME2", **tags):
    file = dcmread(write_dicom(tmp_path / "film.dcm", **tags))
    file.set_pixel_data(pixels, polarity, 12)
    file.save_as(tmp_path / "film.dcm")
    return tmp_path / "film.dcm"


@pytest.mark.parametrize(("polarity", "ends"), [("MONOCHROME2", (-160, 240)), ("MONOCHROME1", (240, -160))])
def test_values_beyond_the_files_window_are_kept(tmp_path, polarity, ends):
    tags = {"Modality": "CT", "RescaleSlope": 1, "RescaleIntercept": -1024, "WindowCenter": 40, "WindowWidth": 400}
    facts, values, shown = received(path := deep(tmp_path, polarity=polarity, **tags))
    np.testing.assert_allclose(values, STORED - 1024.0, atol=0.05)
    assert np.array_equal(shown, read_image(path)) and facts["hounsfield"]
    assert (facts["black"], facts["white"]) == pytest.approx(ends, abs=1.5)


def test_a_files_own_table_is_shown_exactly(tmp_path):
    table = Dataset()
    table.LUTDescriptor = [4096, 0, 16]
    table.add_new("LUTData", "OW", (np.sqrt(STORED / 4095) * 65535).astype("<u2").tobytes())
    _, _, shown = received(path := deep(tmp_path, VOILUTSequence=[table]))
    assert np.array_equal(shown, read_image(path)) and shown[8, 0] == 128


def test_frames_and_colours_come_as_they_are(tmp_path):
    facts, values, _ = received(deep(tmp_path, np.stack([STORED, STORED * 0 + 7])), frame=1)
    assert facts["frame"] == 1 and (values == 7).all()
    colours = np.random.default_rng(0).integers(256, size=(5, 7, 3), dtype="u1")
    Image.fromarray(colours).save(tmp_path / "doppler.png")
    assert np.array_equal(received(tmp_path / "doppler.png")[2], colours)


def test_values_and_markers_are_the_patients_however_a_slice_is_stored(tmp_path):
    for n, orientation in enumerate(ORIENTATIONS):
        stored = {"affine": np.diag([-1.0, -1, 1, 1]), "orientation": orientation}
        highest = [(write_nifti(tmp_path / f"{n}.nii", **stored), 5)]
        if orientation[2].tolist() == [2, 1]:
            highest.append((write_series(tmp_path / str(n), **stored)[-1], 0))
        for path, frame in highest:
            facts, values, shown = received(path, frame)
            np.testing.assert_allclose(values, voxels()[..., -1].T, atol=0.05)
            assert facts["edges"] == "RLAP" and np.array_equal(shown, read_image(path, frame=frame))
