import hashlib

import numpy as np
import pytest
from PIL import Image

from mrg.core import limits
from mrg.core.errors import MrgError
from mrg.core.io.images import image_digest, read_image

RAMP = np.arange(256, dtype=np.uint8).reshape(8, 32)


@pytest.fixture
def seen(tmp_path):
    def seen(image, kind="PNG", **options):
        image.save(tmp_path / "misnamed.dcm", kind, **options)
        picture = read_image(tmp_path / "misnamed.dcm")
        assert picture.mode == "L"
        return np.asarray(picture).astype(int)

    return seen


@pytest.mark.parametrize(
    ("mode", "kind"), [(m, "PNG") for m in ("L", "LA", "P", "RGB", "RGBA")] + [("CMYK", "TIFF"), ("L", "BMP")]
)
def test_modes(seen, mode, kind):
    assert (seen(Image.fromarray(RAMP).convert(mode), kind) == RAMP).all()


@pytest.mark.parametrize(
    ("values", "kind"),
    [
        (RAMP.astype(np.uint16) * 16, "PNG"),
        (RAMP.astype(np.uint16) * 257, "TIFF"),
        (RAMP.astype(np.int32) * 8 - 1000, "TIFF"),
        (RAMP.astype(np.float32) / 255, "TIFF"),
    ],
)
def test_deep_images_are_scaled_not_clipped(seen, values, kind):
    assert (seen(Image.fromarray(values), kind) == RAMP).all()


def test_a_16_bit_export_equals_its_8_bit_twin(seen):
    twin = RAMP.clip(30, 240)
    assert (seen(Image.fromarray(twin.astype(np.uint16) * 257)) == twin).all()


def test_transparent_parts_are_black(seen):
    alpha = np.where(RAMP < 128, 255, 0).astype(np.uint8)
    assert (seen(Image.fromarray(np.dstack([RAMP, alpha]))) == np.where(RAMP < 128, RAMP, 0)).all()


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "TIFF"])
def test_exif_rotation(seen, kind):
    exif = Image.Exif()
    exif[0x0112] = 6
    picture = seen(Image.fromarray(np.rot90(RAMP)), kind, exif=exif, **{"quality": 100} if kind == "JPEG" else {})
    assert np.abs(picture - RAMP).max() <= 2


def test_refused_pictures(seen, monkeypatch):
    ramp = Image.fromarray(RAMP)
    with pytest.raises(MrgError, match=r"misnamed\.dcm is blank"):
        seen(Image.new("I;16", (8, 8), 300))
    with pytest.raises(MrgError, match="2 frames"):
        seen(ramp, "TIFF", save_all=True, append_images=[ramp])
    monkeypatch.setattr(limits, "PIXELS", 255)
    with pytest.raises(MrgError, match="32 x 8 pixels"):
        seen(ramp)


def test_refused_files(tmp_path):
    Image.fromarray(RAMP).save(tmp_path / "whole.png")
    (tmp_path / "cut.png").write_bytes((tmp_path / "whole.png").read_bytes()[:50])
    (tmp_path / "page.png").write_text("<html>")
    (tmp_path / "empty.png").touch()
    for name, cause in {"cut": "cannot be read", "page": "not a PNG", "empty": "empty", "no": "not exist"}.items():
        with pytest.raises(MrgError, match=rf"{name}\.png.*{cause}"):
            read_image(tmp_path / f"{name}.png")


def test_the_digest_follows_the_content(tmp_path):
    for content in (b"one", b"another"):
        (tmp_path / "a").write_bytes(content)
        assert image_digest(tmp_path / "a") == hashlib.sha256(content).hexdigest()
    with pytest.raises(MrgError, match="does not exist"):
        image_digest(tmp_path / "b")


def test_a_large_jpeg_can_be_decoded_at_a_reduced_size(tmp_path):
    Image.radial_gradient("L").resize((1000, 1200)).save(tmp_path / "large.jpg")
    whole, reduced = read_image(tmp_path / "large.jpg"), read_image(tmp_path / "large.jpg", least_side=224)
    assert (whole.size, reduced.size) == ((1000, 1200), (250, 300))
    assert np.abs(np.asarray(whole.reduce(4), dtype=int) - np.asarray(reduced)).max() <= 2


@pytest.mark.parametrize("mode", ["RGB", "RGBA", "P"])
def test_colour_is_kept_on_request(tmp_path, mode):
    colours = np.dstack([RAMP, RAMP[::-1], 255 - RAMP])
    Image.fromarray(colours).convert(mode, palette=Image.Palette.ADAPTIVE).save(tmp_path / "colour.png")
    Image.fromarray(RAMP).save(tmp_path / "grey.png")
    assert (np.asarray(read_image(tmp_path / "colour.png", colour=True)) == colours).all()
    assert (np.asarray(read_image(tmp_path / "grey.png", colour=True)) == np.dstack([RAMP] * 3)).all()


@pytest.mark.parametrize("name", ["deep.png", "deep.tif"])
def test_16_bits_are_kept_on_request(tmp_path, name):
    values = np.arange(2**16, dtype=np.uint16).reshape(256, 256)
    Image.fromarray(values).save(tmp_path / name)
    assert (np.asarray(read_image(tmp_path / name, bits=16)) == values).all()
    Image.fromarray(RAMP).save(tmp_path / name)
    assert (np.asarray(read_image(tmp_path / name, bits=16)) == RAMP.astype(int) * 257).all()
    with pytest.raises(MrgError, match="16-bit colour"):
        read_image(tmp_path / name, colour=True, bits=16)
