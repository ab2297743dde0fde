"""16-bit PNG and TIFF files with colour or alpha, which Pillow can neither write nor read whole."""

import struct
import zlib

import numpy as np
import pytest
from PIL import Image, ImageOps

from mrg.core.errors import MrgError
from mrg.core.io.deep_samples import upright
from mrg.core.io.grey import Window
from mrg.core.io.images import read_header, read_image
from tests.dicom_files import write_dicom

RAMP = np.arange(256).reshape(8, 32)
TWELVE_BITS = (RAMP * 16).astype(np.uint16)
OPAQUE = np.full_like(TWELVE_BITS, 65535)


def png(samples, *chunks):
    height, width, count = samples.shape
    header = struct.pack(">IIBBBBB", width, height, 16, {1: 0, 2: 4, 3: 2, 4: 6}[count], 0, 0, 0)
    rows = zlib.compress(b"".join(b"\0" + row.astype(">u2").tobytes() for row in samples))
    parts = (b"IHDR" + header, *chunks, b"IDAT" + rows, b"IEND")
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(p) - 4) + p + struct.pack(">I", zlib.crc32(p)) for p in parts
    )


def tiff(samples, order="<", planar=False, deflated=False):
    height, width, count = samples.shape
    if deflated:
        samples = np.diff(samples, axis=1, prepend=np.uint16(0))
    planes = np.moveaxis(samples, -1, 0) if planar else [samples]
    strips = [plane[top : top + 3].astype(f"{order}u2").tobytes() for plane in planes for top in range(0, height, 3)]
    strips = list(map(zlib.compress, strips)) if deflated else strips
    lengths = list(map(len, strips))
    tags = {256: [width], 257: [height], 258: [16] * count, 259: [8 if deflated else 1], 262: [1 + (count > 2)]}
    tags |= {273: np.cumsum([8, *lengths[:-1]]), 277: [count], 278: [3], 279: lengths, 284: [1 + planar]}
    tags |= {317: [1 + deflated]} | ({} if count % 2 else {338: [2]})
    body, entries = b"".join(strips), b""
    for tag, values in tags.items():
        entries += struct.pack(f"{order}HHII", tag, 4, len(values), values[0] if len(values) == 1 else 8 + len(body))
        body += struct.pack(f"{order}{len(values)}I", *values)
    start = (b"II" if order == "<" else b"MM") + struct.pack(f"{order}HI", 42, 8 + len(body))
    return start + body + struct.pack(f"{order}H", len(tags)) + entries + bytes(4)


WRITERS = {
    "png": png,
    "tiff": tiff,
    "big-endian deflated tiff": lambda samples: tiff(samples, ">", deflated=True),
    "planar tiff": lambda samples: tiff(samples, ">", planar=True),
    "planar deflated tiff": lambda samples: tiff(samples, planar=True, deflated=True),
}


@pytest.fixture(params=WRITERS)
def written(request, tmp_path):
    def written(*channels):
        (tmp_path / "image").write_bytes(WRITERS[request.param](np.dstack(channels).astype(np.uint16)))
        return tmp_path / "image"

    return written


def test_grey_reads_as_its_plain_twin(written, tmp_path):
    Image.fromarray(TWELVE_BITS).save(twin := tmp_path / "twin.png")
    for channels in ([TWELVE_BITS] * 3, [TWELVE_BITS, OPAQUE], [*[TWELVE_BITS] * 3, OPAQUE >> 4]):
        path = written(*channels)
        assert (np.asarray(read_image(path)) == RAMP).all() and read_header(path).values == "raw"
        for options in ({"bits": 16}, {"window": Window(1000, 500)}):
            assert read_image(path, **options).tobytes() == read_image(twin, **options).tobytes()


@pytest.mark.parametrize("scale", [1, 16, 257])
def test_colour_keeps_its_balance(written, scale):
    colours = np.dstack([RAMP, RAMP // 2, 255 - RAMP])
    assert (np.asarray(read_image(written(colours * scale), colour=True)) == colours).all()


def test_transparent_parts_are_black_and_do_not_set_the_scale(written):
    hidden = (RAMP > 100) & (RAMP < 110)
    path = written(np.where(hidden, 65535, TWELVE_BITS), np.where(hidden, 0, 65535))
    assert (np.asarray(read_image(path)) == np.where(hidden, 0, RAMP)).all()


@pytest.mark.parametrize("count", [1, 3])
def test_a_transparent_value(tmp_path, count):
    values = np.where(RAMP == 100, 65535, TWELVE_BITS)
    (tmp_path / "image").write_bytes(png(np.dstack([values] * count), b"tRNS" + b"\xff\xff" * count))
    assert (np.asarray(read_image(tmp_path / "image")) == np.where(RAMP == 100, 0, RAMP)).all()


def test_a_file_that_was_cut_short_is_named(written):
    path = written(*[TWELVE_BITS] * 3)
    path.write_bytes(path.read_bytes()[:100])
    with pytest.raises(MrgError, match="image cannot be read"):
        read_image(path)


@pytest.mark.parametrize("orientation", range(1, 9))
def test_turning_agrees_with_pillow(orientation):
    image = Image.fromarray(RAMP.astype(np.uint8))
    image.getexif()[274] = orientation
    assert np.array_equal(upright(RAMP, orientation), ImageOps.exif_transpose(image))


def test_dicom_colour_that_fills_12_of_16_bits(tmp_path):
    path = write_dicom(tmp_path / "image", np.dstack([TWELVE_BITS] * 3), "RGB")
    assert (np.asarray(read_image(path)) == RAMP).all()
