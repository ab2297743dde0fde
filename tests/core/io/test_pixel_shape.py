"""A disc is round, wherever its file states that the pixels are oblong."""

import json
import struct
import zlib

import numpy as np
import pytest
from PIL import Image

from mrg.core import limits
from mrg.core.io.images import decode_image, read_image
from mrg.server.page.pixels import ViewerPixels
from tests.dicom_files import item, write_dicom

ROWS, COLUMNS = np.mgrid[:32, :64]
DISC = (np.hypot(2 * (ROWS - 15.5), COLUMNS - 31.5) < 20).astype(np.uint8) * 200
"""Round if a pixel is twice as high as it is wide."""
ROUND, SQUASHED = (40, 40), (20, 40)


def extent(picture):
    """Return the disc's height and width."""
    bright = np.asarray(picture) > np.asarray(picture).max() / 2
    return bright.any(1).sum(), bright.any(0).sum()


def seen(path, **options):
    warnings = []
    return extent(read_image(path, warn=warnings.append, **options)), " ".join(warnings)


def region(kind, units, across, down):
    tags = {"PhysicalUnitsXDirection": units, "PhysicalUnitsYDirection": 3, "RegionSpatialFormat": kind}
    return item(PhysicalDeltaX=across, PhysicalDeltaY=down, **tags)


def measures(*spacing):
    return item(PixelMeasuresSequence=item(PixelSpacing=list(spacing)))


@pytest.mark.parametrize(
    ("tags", "expected", "warning"),
    [
        *[
            ({keyword: [0.4, 0.2]}, ROUND, "")
            for keyword in (
                "PixelSpacing",
                "ImagerPixelSpacing",
                "NominalScannedPixelSpacing",
                "ImagePlanePixelSpacing",
            )
        ],
        ({"PixelAspectRatio": [2, 1]}, ROUND, ""),
        ({"PixelAspectRatio": [2, 1], "PixelSpacing": [1, 1]}, ROUND, ""),
        ({"PixelAspectRatio": [1, 1], "PixelSpacing": [0.4, 0.2]}, ROUND, ""),
        ({"PixelAspectRatio": [2, 1], "PixelSpacing": [0.4, 0.2]}, ROUND, ""),
        ({"PixelSpacing": [0, 0], "ImagerPixelSpacing": [0.4, 0.2]}, ROUND, ""),
        ({"SharedFunctionalGroupsSequence": measures(0.4, 0.2)}, ROUND, ""),
        ({"PerFrameFunctionalGroupsSequence": measures(0.4, 0.2)}, ROUND, ""),
        (
            {"SharedFunctionalGroupsSequence": item(FramePixelDataPropertiesSequence=item(ImagerPixelSpacing=[2, 1]))},
            ROUND,
            "",
        ),
        ({"SequenceOfUltrasoundRegions": region(3, 4, 0.01, 0.3) + region(1, 3, 0.02, 0.04)}, ROUND, ""),
        ({"SequenceOfUltrasoundRegions": region(2, 4, 0.02, 0.04)}, SQUASHED, ""),
        ({"PixelSpacing": [0.1431, 0.143]}, SQUASHED, ""),
        ({"PixelSpacing": 0.4, "PixelAspectRatio": None}, SQUASHED, ""),
        ({"PixelSpacing": [0.2, 0.2], "ImagerPixelSpacing": [0.4, 0.2]}, SQUASHED, "different shapes"),
        ({"PixelSpacing": [4000, 0.2]}, SQUASHED, "not plausible"),
    ],
)
def test_dicom(tmp_path, tags, expected, warning):
    size, said = seen(write_dicom(tmp_path / "disc", DISC, **tags))
    assert size == expected and warning in said and bool(said) == bool(warning)


def test_each_frame_has_its_own_shape_in_any_depth_and_colour(tmp_path):
    frames = np.stack([DISC, DISC]).astype(np.uint16) * 16
    path = write_dicom(tmp_path / "two", frames, PerFrameFunctionalGroupsSequence=measures(3, 3) + measures(4, 2))
    assert [seen(path, frame=frame, bits=16)[0] for frame in (0, 1)] == [SQUASHED, ROUND]
    wide = write_dicom(tmp_path / "wide", np.dstack([DISC.T, DISC.T, 0 * DISC.T]), "RGB", PixelAspectRatio=[1, 2])
    assert seen(wide)[0] == ROUND


def exif(**tags):
    numbers = {"across": 282, "down": 283, "orientation": 274}
    content = Image.Exif()
    content.update({numbers[name]: value for name, value in tags.items()})
    return content


@pytest.mark.parametrize("kind", ["PNG", "JPEG", "TIFF", "BMP"])
@pytest.mark.parametrize(
    ("dpi", "expected", "warns"),
    [((300, 150), ROUND, False), ((300, 300), SQUASHED, False), ((96, 72), SQUASHED, True), ((300, 1), SQUASHED, True)],
)
def test_resolutions(tmp_path, kind, dpi, expected, warns):
    Image.fromarray(DISC).save(tmp_path / "disc", kind, dpi=dpi)
    size, said = seen(tmp_path / "disc")
    assert size == expected and ("not credible" in said) == warns


def test_resolutions_without_a_unit_in_exif_and_in_conflict(tmp_path):
    disc, path = Image.fromarray(DISC), tmp_path / "disc"
    disc.save(path, "PNG")
    chunk, content = b"pHYs" + struct.pack(">IIB", 2, 1, 0), path.read_bytes()
    path.write_bytes(content[:33] + struct.pack(">I13sI", 9, chunk, zlib.crc32(chunk)) + content[33:])
    assert seen(path) == (ROUND, "")
    disc.save(path, "JPEG", exif=exif(across=200, down=100))
    assert seen(path) == (ROUND, "")
    disc.save(path, "JPEG", exif=exif(across=200, down=100), dpi=(300, 300))
    assert seen(path)[0] == SQUASHED and "not credible" in seen(path)[1]
    disc.save(path, "TIFF", x_resolution=300, y_resolution=0)
    assert seen(path) == (SQUASHED, "")


@pytest.mark.parametrize("kind", ["PNG", "JPEG", "TIFF"])
def test_a_resolution_is_of_the_picture_as_stored_before_it_is_turned(tmp_path, kind):
    Image.fromarray(DISC).save(tmp_path / "disc", kind, dpi=(300, 150), exif=exif(orientation=6))
    assert seen(tmp_path / "disc") == (ROUND, "")


def test_stretching_stays_within_the_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "PIXELS", 50 * 50)
    assert decode_image(write_dicom(tmp_path / "disc", DISC, PixelSpacing=[2, 1])).size == (50, 50)


@pytest.mark.parametrize("values", [DISC, DISC.astype(np.uint16) * 16])
def test_the_viewer_shows_what_the_model_sees(tmp_path, values):
    path = write_dicom(tmp_path / "disc", values, PixelSpacing=[0.4, 0.2])
    line, rest = ViewerPixels(path).encode(0).split(b"\n", 1)
    facts, curve = json.loads(line), np.frombuffer(rest[:65536], np.uint8)
    shown = curve[np.frombuffer(rest[65536:], "<u2")].reshape(facts["height"], facts["width"])
    assert extent(shown) == ROUND and np.abs(shown.astype(int) - read_image(path)).max() <= 1
