import io

import numpy as np
import pydicom
import pytest
from PIL import Image
from pydicom import uid
from pydicom.encaps import encapsulate
from pydicom.pixels import get_decoder

from mrg.core.errors import MrgError
from mrg.core.io.images import read_image

RAMP = np.arange(32 * 32).reshape(32, 32) // 4
STORED = (RAMP * 16).astype(np.uint16)


def dicom(values=STORED, photometric="MONOCHROME2", bits=12, **tags):
    file = pydicom.Dataset()
    file.SOPClassUID = uid.SecondaryCaptureImageStorage
    file.set_pixel_data(values, photometric, bits)
    file.update(tags)
    return file


def lut(entries, first, bits):
    table = pydicom.Dataset()
    table.add_new("LUTDescriptor", "US", [len(entries), first, bits])
    table.add_new("LUTData", "OW", np.asarray(entries, "<u2").tobytes())
    return [table]


@pytest.fixture
def seen(tmp_path):
    def seen(file):
        file.save_as(tmp_path / "image", enforce_file_format=True)
        return np.asarray(read_image(tmp_path / "image")).astype(int)

    return seen


@pytest.mark.parametrize(
    "tags", [{}, {"WindowCenter": 0, "WindowWidth": 0}, {"WindowCenter": None, "WindowWidth": None}]
)
def test_without_a_window_the_whole_range_is_shown(seen, tags):
    assert (seen(dicom(**tags)) == RAMP).all()


@pytest.mark.parametrize("tags", [{}, {"PresentationLUTShape": "INVERSE"}])
def test_monochrome1_is_inverted_once(seen, tags):
    assert (seen(dicom(photometric="MONOCHROME1", **tags)) == 255 - RAMP).all()


@pytest.mark.parametrize(("centre", "width"), [(40, 400), (1000, 9000)])
def test_the_first_window_applies_after_rescaling(seen, centre, width):
    file = dicom(RescaleSlope=1, RescaleIntercept=-1024, WindowCenter=[centre, 0], WindowWidth=[width, 10])
    # PS3.3 C.11.2.1.2.1
    expected = ((STORED - 1024.0 - (centre - 0.5)) / (width - 1) + 0.5).clip(0, 1) * 255
    assert np.abs(seen(file) - expected).max() <= 0.501


def test_a_sigmoid_window(seen):
    file = dicom(WindowCenter=2000, WindowWidth=1000, VOILUTFunction="SIGMOID")
    assert np.abs(seen(file) - 255 / (1 + np.exp(-4 * (STORED - 2000.0) / 1000))).max() <= 0.501


def test_a_voi_lut_outranks_a_window(seen):
    file = dicom(VOILUTSequence=lut(np.arange(4096)[::-1], 0, 16), WindowCenter=10, WindowWidth=10)
    assert np.abs(seen(file) - (4095 - STORED) * (255 / 4095)).max() <= 0.501


def test_a_modality_lut(seen):
    assert (seen(dicom(ModalityLUTSequence=lut(np.arange(4096)[::-1], 0, 16))) == 255 - RAMP).all()


def test_padding_does_not_count_towards_the_range(seen):
    file = dicom(np.vstack([STORED.astype(np.int16), np.full((1, 32), -2000, np.int16)]), bits=16)
    file.add_new("PixelPaddingValue", "SS", -2000)
    assert (seen(file)[:32] == RAMP).all()


def test_colour(seen):
    assert (seen(dicom(np.dstack([RAMP.astype(np.uint8)] * 3), "RGB", 8)) == RAMP).all()


def test_a_bare_data_set(tmp_path):
    file = dicom()
    del file.file_meta
    file.save_as(tmp_path / "bare", implicit_vr=True)
    assert (np.asarray(read_image(tmp_path / "bare")) == RAMP).all()


@pytest.mark.parametrize("syntax", [uid.JPEGLSLossless, uid.JPEG2000Lossless, uid.RLELossless], ids=lambda s: s.keyword)
def test_lossless_codecs(seen, syntax):
    file = dicom()
    file.compress(syntax)
    assert (seen(file) == RAMP).all()


def test_baseline_jpeg(seen):
    Image.fromarray(RAMP.astype(np.uint8)).save(jpeg := io.BytesIO(), "JPEG", quality=100)
    file = dicom(RAMP.astype(np.uint8), bits=8, PixelData=encapsulate([jpeg.getvalue()]))
    file.file_meta.TransferSyntaxUID = uid.JPEGBaseline8Bit
    assert np.abs(seen(file) - RAMP).max() <= 2


def test_a_missing_codec_names_the_extra(seen, monkeypatch):
    file = dicom()
    file.compress(uid.JPEGLSLossless)
    monkeypatch.setattr(get_decoder(uid.JPEGLSLossless), "_available", {})
    with pytest.raises(MrgError, match=r'JPEG-LS.*pip install "\.\[dicom\]"'):
        seen(file)


def test_refused_files(seen):
    with pytest.raises(MrgError, match="2 frames"):
        seen(dicom(np.stack([STORED, STORED])))
    with pytest.raises(MrgError, match="60,000 x 60,000 pixels"):
        seen(dicom(Rows=60_000, Columns=60_000))
    with pytest.raises(MrgError, match="cannot be read"):
        seen(dicom(PixelData=b"\0\1"))
    report = dicom()
    del report.PixelData
    with pytest.raises(MrgError, match="without an image"):
        seen(report)


def test_real_bone_is_bright(real_data):
    chest = np.asarray(read_image(real_data / "dicom/RG1_J2KI.dcm").resize((20, 20)))
    spine, lung = chest[8:14, 10].mean(), chest[4:7, 13:15].mean()
    assert spine > lung + 40
    hip = np.asarray(read_image(real_data / "dicom/RG2_JPLL.dcm").resize((20, 20)))
    pelvis, air = hip[5:8, 9:11].mean(), hip[17:, 5:10].mean()
    assert pelvis > air + 100


def test_real_luts_give_one_pattern(real_data):
    voi, modality = (np.asarray(read_image(real_data / "dicom" / name)) for name in ("vlut_04.dcm", "mlut_18.dcm"))
    assert np.abs(voi.astype(int) - modality).max() <= 1
