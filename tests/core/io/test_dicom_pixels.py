import io
import re

import numpy as np
import pydicom
import pytest
from click.testing import CliRunner
from PIL import Image
from pydicom import uid
from pydicom.dataelem import RawDataElement
from pydicom.encaps import encapsulate
from pydicom.pixels import get_decoder
from pydicom.tag import Tag

from mrg.cli import main
from mrg.core.errors import MrgError
from mrg.core.io.images import read_header, read_image
from tests.dicom_files import item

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


def raw(file, keyword, text):
    """Give a tag a value that pydicom would refuse to write."""
    tag = Tag(keyword)
    file[tag] = RawDataElement(tag, "DS", len(text), text, 0, False, True)
    file.set_original_encoding(False, True, "iso8859")
    return file


def packed(entries, count):
    (table,) = lut(np.asarray(entries, "u1").view("<u2"), 0, 8)
    table.LUTDescriptor = [count, 0, 8]
    return [table]


def declaring(count, tables):
    tables[0].LUTDescriptor = [count, *tables[0].LUTDescriptor[1:]]
    return tables


def empty_item():
    table = pydicom.Dataset()
    table.add_new("LUTDescriptor", "US", None)
    table.add_new("LUTData", "OW", None)
    return [table]


FULL = {"WindowCenter": 2040.5, "WindowWidth": 4081}
WRONG = {"WindowCenter": 2000, "WindowWidth": 100}
TWELVE_BITS = np.arange(4096) * 4095 // 4080


@pytest.fixture
def warned(tmp_path):
    def warned(file):
        file.save_as(tmp_path / "image", enforce_file_format=True)
        warnings = []
        return np.asarray(read_image(tmp_path / "image", warn=warnings.append)).astype(int), " ".join(warnings)

    return warned


@pytest.mark.parametrize(
    "tags",
    [
        FULL | {"RescaleSlope": None, "RescaleIntercept": None},
        {"RescaleSlope": None, "RescaleIntercept": -1000, "WindowCenter": 1040.5, "WindowWidth": 4081},
        FULL | {"VOILUTFunction": ""},
        FULL | {"VOILUTSequence": empty_item(), "ModalityLUTSequence": empty_item()},
        FULL | {"VOILUTSequence": [pydicom.Dataset()], "ModalityLUTSequence": []},
        FULL | {"ModalityLUTSequence": lut(np.arange(4096), 0, 12)},
        WRONG | {"VOILUTSequence": declaring(4096, lut(TWELVE_BITS[:4095].clip(0, 4095), 0, 12))},
        WRONG | {"VOILUTSequence": lut(np.arange(4096) // 16, 0, 8)},
        WRONG | {"VOILUTSequence": packed(np.arange(4096) // 16, 4096)},
        WRONG | {"VOILUTSequence": lut(np.arange(4096) // 8, 0, 9)},
        {"RescaleSlope": 1, "RescaleIntercept": -1024, "VOILUTSequence": lut(np.arange(4096) // 16, 2**16 - 1024, 8)},
        {"RescaleSlope": 1e-4, "RescaleIntercept": 0, "WindowCenter": 0.204, "WindowWidth": 0.408},
    ],
)
def test_empty_tags_and_unusual_tables_give_the_ramp(warned, tags):
    picture, warning = warned(dicom(**tags))
    assert np.abs(picture - RAMP).max() <= 1 and not warning


@pytest.mark.filterwarnings("ignore:Invalid value")
@pytest.mark.parametrize(
    ("file", "warning"),
    [
        (dicom(WindowCenter=9000, WindowWidth=500), "centre 9000, width 500.* 0 to 4080.* its own range"),
        (dicom(WindowCenter=10, WindowWidth=20), "centre 10, width 20.* misses"),
        (dicom(WindowCenter=[9000, 2040.5], WindowWidth=[500, 4081]), "centre 9000.*centre 2040.5.* is applied"),
        (dicom(WindowCenter=2000, WindowWidth=-5), "negative"),
        (dicom(WindowWidth=100), "no WindowCenter"),
        (raw(dicom(**WRONG), "WindowCenter", b"20,5"), "WindowCenter is not a number"),
        (raw(dicom(**WRONG, RescaleIntercept=0), "RescaleSlope", b"NaN "), "RescaleSlope is not a number"),
        (dicom(**WRONG, RescaleSlope=0, RescaleIntercept=0), "RescaleSlope is 0"),
        (dicom(**FULL, VOILUTFunction="GAMMA"), "taken as linear"),
        (dicom(**FULL, VOILUTSequence=declaring(4096, lut(np.arange(2048), 0, 12))), "2,048 of its 4,096.* applied"),
        (dicom(**FULL, VOILUTSequence=lut(np.arange(256), 8000, 16)), "VOI LUT is not used: it misses"),
        (dicom(VOILUTSequence=lut(np.zeros(4096), 0, 16)), "VOI LUT is not used"),
        (dicom(ModalityLUTSequence=declaring(4096, lut(np.arange(9), 0, 16))), "modality LUT is not used"),
    ],
)
def test_an_unusable_tag_gives_way_to_the_next_means_with_a_warning(warned, file, warning):
    picture, said = warned(file)
    assert np.abs(picture - RAMP).max() <= 1 and re.search(warning, said), said


def test_a_black_border_does_not_hide_that_a_window_misses(warned):
    picture, warning = warned(dicom(np.vstack([STORED + 12000, 0 * STORED]), bits=16, **WRONG))
    assert "misses" in warning and picture[0, 0] == 190


@pytest.mark.parametrize(
    "tags", [{"Modality": "CT", "RescaleSlope": 1, "RescaleIntercept": -1024}, {"Modality": "MR", "WindowCenter": 700}]
)
def test_a_slice_beyond_the_body_stays_black(warned, tags):
    noise = (RAMP % 40).astype(np.uint16)
    noise[0, 0] = 3000
    picture, warning = warned(dicom(noise, **{"WindowCenter": 40, "WindowWidth": 1000} | tags))
    assert not warning and not picture[1:].any()


def test_a_negative_slope_with_a_window(seen):
    assert (seen(dicom(RescaleSlope=-1, RescaleIntercept=4080, **FULL)) == 255 - RAMP).all()


@pytest.mark.parametrize(("kind", "ends"), [("SS", (-2000, -1969)), ("SS", (-1969, -2000)), ("US", (63536, 63567))])
def test_a_range_of_padding(seen, kind, ends):
    file = dicom(np.vstack([STORED, np.arange(-2000, -1968)]).astype(np.int16), bits=16)
    file.add_new("PixelPaddingValue", kind, ends[0])
    file.add_new("PixelPaddingRangeLimit", kind, ends[1])
    assert (seen(file)[:32] == RAMP).all()


@pytest.mark.parametrize(
    ("entries", "bits"),
    [
        (np.arange(4096, dtype="<u2") // 16, 8),
        (np.arange(4096, dtype="<u2") // 16, 16),
        ((np.arange(4096) // 16).astype("u1"), 8),
        (np.arange(4096, dtype="<u2") // 16 * 257, 16),
    ],
)
def test_palettes(tmp_path, entries, bits):
    file = dicom(photometric="PALETTE COLOR")
    for colour, table in (("Red", entries), ("Green", entries[::-1]), ("Blue", 0 * entries)):
        file.add_new(f"{colour}PaletteColorLookupTableDescriptor", "US", [4096, 0, bits])
        file.add_new(f"{colour}PaletteColorLookupTableData", "OW", table.tobytes())
    file.save_as(tmp_path / "image", enforce_file_format=True)
    assert (np.asarray(read_image(tmp_path / "image", colour=True)) == np.dstack([RAMP, 255 - RAMP, 0 * RAMP])).all()


@pytest.mark.filterwarnings("ignore:The number of bytes")
def test_a_file_without_its_palette_or_with_undeclared_frames_is_refused(seen):
    with pytest.raises(MrgError, match="palette cannot be used"):
        seen(dicom(photometric="PALETTE COLOR"))
    with pytest.raises(MrgError, match="pixels for 2 images"):
        seen(dicom(PixelData=STORED.tobytes() * 2))


def test_the_warning_reaches_the_preview_the_check_and_the_draft(tmp_path, deltanet_run, monkeypatch):
    monkeypatch.chdir(tmp_path)
    dicom(WindowCenter=9000, WindowWidth=500).save_as("a.dcm", enforce_file_format=True)
    (tmp_path / "studies.csv").write_text("study_id,images,report\n1,a.dcm,Clear.\n")
    for line in ("preview a.dcm --out a.png", "check studies.csv", "check studies.csv"):  # The second is remembered.
        assert "(centre 9000, width 500) is not used" in CliRunner().invoke(main, f"data {line}").output
    for draft in (deltanet_run.generate("a.dcm"), *deltanet_run.generate_many("studies.csv")):
        assert "centre 9000" in draft.warnings["display"]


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


@pytest.mark.parametrize("shared", [True, False])
def test_an_enhanced_file_of_one_frame_has_its_rescale_and_window(seen, shared):
    rescale, window = {"RescaleSlope": 1, "RescaleIntercept": -1024}, {"WindowCenter": 40, "WindowWidth": 400}
    groups = item(PixelValueTransformationSequence=item(**rescale), FrameVOILUTSequence=item(**window))
    empty = item(FrameVOILUTSequence=item())
    file = dicom(NumberOfFrames=1)
    file.SharedFunctionalGroupsSequence, file.PerFrameFunctionalGroupsSequence = (groups, empty)[:: 1 if shared else -1]
    assert (seen(file) == seen(dicom(**rescale, **window))).all()


@pytest.mark.parametrize("empty", [False, True])
@pytest.mark.parametrize(
    ("keyword", "cause"),
    [
        ("PixelData", "pixel data is (missing|empty)"),
        ("PhotometricInterpretation", "does not state its photometric interpretation"),
        *[(keyword, f"does not state its .*{keyword}") for keyword in ("Rows", "BitsAllocated", "SamplesPerPixel")],
    ],
)
def test_what_an_image_lacks_is_named(tmp_path, keyword, cause, empty):
    file = dicom()
    setattr(file, keyword, None) if empty else delattr(file, keyword)
    file.save_as(tmp_path / "image", enforce_file_format=True)
    for read in (read_image, read_header):
        with pytest.raises(MrgError, match=cause):
            read(tmp_path / "image")
