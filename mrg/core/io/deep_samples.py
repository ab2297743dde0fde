"""The samples of 16-bit PNG and TIFF files with colour or alpha, of which Pillow keeps the upper 8 bits at best."""

import io
import struct
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from PIL import ImageFile
from PIL import TiffImagePlugin as tiff
from PIL.PngImagePlugin import PngImageFile

_LOW_BYTES = {"RGB;16B": "RGB;16L", "RGBA;16B": "RGBA;16L", "LA;16B": "RGBA"}
"""For each of Pillow's raw modes, one that gives the bytes which it drops."""
_RGB, _PLANAR, _DIFFERENCED, _UNSPECIFIED, _PREMULTIPLIED, _LONG = 2, 2, 2, 0, 1, 4


class Samples(NamedTuple):
    """The decoded samples of a picture of more than 8 bits, with any alpha channel."""

    values: np.ndarray
    """[rows, columns, 1 or 3], as stored."""
    alpha: np.ndarray | None = None
    premultiplied: bool = False


class TiffFile(tiff.TiffImageFile):
    """Opens a page of several 16-bit samples for its tags alone, as Pillow refuses some of them."""

    @property
    def has_deep_samples(self) -> bool:
        """Whether the current page has two to four unsigned 16-bit samples, of grey or RGB."""
        tags = self.tag_v2
        return (
            1 < tags.get(tiff.SAMPLESPERPIXEL, 1) <= 4
            and set(tags.get(tiff.BITSPERSAMPLE, ())) == {16}
            and set(tags.get(tiff.SAMPLEFORMAT, (1,))) == {1}
            and tags.get(tiff.PHOTOMETRIC_INTERPRETATION, 0) <= _RGB
        )

    def _setup(self) -> None:
        if self.has_deep_samples:
            self._mode, self._size = "RGB", (self.tag_v2[tiff.IMAGEWIDTH], self.tag_v2[tiff.IMAGELENGTH])
            return
        try:
            super()._setup()
        except SyntaxError as error:
            depths = ", ".join(map(str, self.tag_v2.get(tiff.BITSPERSAMPLE, (1,))))
            kinds = "Save it as grey, or as unsigned colour of 8 or 16 bits"
            raise ValueError(f"this kind of TIFF, with samples of {depths} bits, is not supported. {kinds}") from error


class _Plane(tiff.TiffImageFile):
    """Is spared Pillow's limit on pixels: each sample counts as one here, and the file has passed ours."""

    load_prepare = ImageFile.ImageFile.load_prepare


def _png_mode(file: ImageFile.ImageFile) -> str | None:
    still = isinstance(file, PngImageFile) and file.tile and not file.is_animated
    return str(file.tile[0][3]) if still else None


def has_deep_samples(file: ImageFile.ImageFile) -> bool:
    """Tell whether the current page of a file, which has not been decoded, needs `read_samples`."""
    return file.has_deep_samples if isinstance(file, TiffFile) else _png_mode(file) in _LOW_BYTES


def read_samples(file: ImageFile.ImageFile) -> Samples:
    """Decode all 16 bits of each sample."""
    return _tiff_samples(file) if isinstance(file, TiffFile) else _png_samples(file)


def _png_samples(file: ImageFile.ImageFile) -> Samples:
    stream, mode = file.fp, str(_png_mode(file))
    assert stream is not None
    high = np.asarray(file)
    stream.seek(0)
    again = PngImageFile(stream)
    again.tile = [(*again.tile[0][:3], _LOW_BYTES[mode])]  # type: ignore[list-item]
    low = np.asarray(again)
    if mode == "LA;16B":
        high, low = low[..., ::2], low[..., 1::2]
    samples = high.astype(np.uint16) << 8 | low
    if mode != "RGB;16B":
        return Samples(samples[..., :-1], samples[..., -1])
    key = file.info.get("transparency")
    return Samples(samples, None if key is None else (samples != key).any(axis=-1))


def _grey_tiff(prefix: bytes, tags: Mapping[int, Sequence[int]], chunks: Sequence[bytes], tiled: bool) -> np.ndarray:
    """Wrap strips or tiles as a TIFF file of 16-bit grey, and have Pillow decode that."""
    order, lengths = "<" if prefix == b"II" else ">", list(map(len, chunks))
    offsets, counts = (tiff.TILEOFFSETS, tiff.TILEBYTECOUNTS) if tiled else (tiff.STRIPOFFSETS, tiff.STRIPBYTECOUNTS)
    tags = {**tags, offsets: np.cumsum([8, *lengths[:-1]]).tolist(), counts: lengths}
    body, directory = bytearray().join(chunks), struct.pack(f"{order}H", len(tags))
    for tag, values in sorted(tags.items()):
        directory += struct.pack(f"{order}HHII", tag, _LONG, len(values), 8 + len(body) if values[1:] else values[0])
        body += struct.pack(f"{order}{len(values)}I", *values)
    content = b"".join([prefix, struct.pack(f"{order}HI", 42, 8 + len(body)), body, directory, bytes(4)])
    return np.asarray(_Plane(io.BytesIO(content))).astype(np.uint16)


def _tiff_samples(file: TiffFile) -> Samples:
    """Read each plane, or the interleaved samples, as a grey image (TIFF 6.0, sections 8, 14 and 15)."""
    tags, stream, (width, height) = file.tag_v2, file.fp, file.size
    assert stream is not None
    count, tiled = tags[tiff.SAMPLESPERPIXEL], tiff.TILEOFFSETS in tags
    planes = count if tags.get(tiff.PLANAR_CONFIGURATION) == _PLANAR else 1
    offsets = tags[tiff.TILEOFFSETS if tiled else tiff.STRIPOFFSETS]
    lengths = tags[tiff.TILEBYTECOUNTS if tiled else tiff.STRIPBYTECOUNTS]
    if sum(lengths) > stream.seek(0, io.SEEK_END):
        raise ValueError("it was cut short")
    chunks = []
    for offset, length in zip(offsets, lengths, strict=True):
        stream.seek(offset)
        chunks.append(stream.read(length))
    run = tags[tiff.TILEWIDTH] if tiled else width
    layout = {tag: [tags[tag]] for tag in (tiff.COMPRESSION, tiff.ROWSPERSTRIP, tiff.TILELENGTH) if tag in tags}
    layout |= {tiff.IMAGEWIDTH: [width * count // planes], tiff.IMAGELENGTH: [height], tiff.BITSPERSAMPLE: [16]}
    layout |= {tiff.PHOTOMETRIC_INTERPRETATION: [1]} | ({tiff.TILEWIDTH: [run * count // planes]} if tiled else {})
    per_plane = len(chunks) // planes
    decoded = [
        _grey_tiff(tags.prefix, layout, chunks[n * per_plane : (n + 1) * per_plane], tiled) for n in range(planes)
    ]
    samples = np.dstack(decoded).reshape(height, width, count)
    for start in range(0, width, run) if tags.get(tiff.PREDICTOR) == _DIFFERENCED else ():
        samples[:, start : start + run] = samples[:, start : start + run].cumsum(axis=1, dtype=np.uint16)
    colours = 3 if tags.get(tiff.PHOTOMETRIC_INTERPRETATION) == _RGB else 1
    extra = tags.get(tiff.EXTRASAMPLES, (None,))[0]
    alpha = samples[..., colours] if count > colours and extra != _UNSPECIFIED else None
    return Samples(samples[..., :colours], alpha, extra == _PREMULTIPLIED)


def upright(values: np.ndarray, orientation: int) -> np.ndarray:
    """Turn an array of [rows, columns, ...] as an EXIF orientation says."""
    values = values.swapaxes(0, 1) if orientation in (5, 6, 7, 8) else values
    return values[:: -1 if orientation in (3, 4, 7, 8) else 1, :: -1 if orientation in (2, 3, 6, 7) else 1]
