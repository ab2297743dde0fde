"""A DICOM image as a viewer first shows it (PS3.3 C.11): modality LUT, VOI LUT or window, then polarity."""

from pathlib import Path

import numpy as np
import pydicom
from PIL import Image
from pydicom.pixels import apply_color_lut, apply_modality_lut, apply_voi, apply_windowing, get_decoder
from pydicom.uid import ExplicitVRLittleEndian, ImplicitVRLittleEndian

from mrg.core.errors import MrgError, install_extra
from mrg.core.io.grey import inverted, refuse_oversized, scaled, stretched


def read_dicom(path: Path, bits: int = 8) -> Image.Image:
    """Return a colour image in mode `RGB`, and a grey one with up to `bits` bits."""
    file = pydicom.dcmread(path, force=True, defer_size="1 MB")
    if not any(name in file for name in ("PixelData", "FloatPixelData", "DoubleFloatPixelData")):
        raise MrgError(f"{path} is a DICOM file without an image: a report or an index, or a file that was cut short.")
    refuse_oversized(path, file.Columns, file.Rows, int(file.get("NumberOfFrames") or 1))
    values = _decoded(file, path)
    if file.PhotometricInterpretation == "PALETTE COLOR":
        colours = apply_color_lut(values, file)
        return scaled(colours, 0, np.iinfo(colours.dtype).max)
    if values.ndim == 3:
        return scaled(values, 0, 2**file.BitsStored - 1)
    image = _windowed(values, file, bits)
    # MONOCHROME1 files often say INVERSE too. That states the same inversion, not a second one.
    inverse = file.PhotometricInterpretation == "MONOCHROME1" or file.get("PresentationLUTShape") == "INVERSE"
    return inverted(image) if inverse else image


def _decoded(file: pydicom.FileDataset, path: Path) -> np.ndarray:
    if "TransferSyntaxUID" not in file.file_meta:  # Old archives store the data set bare.
        implicit = file.original_encoding[0]
        file.file_meta.TransferSyntaxUID = ImplicitVRLittleEndian if implicit else ExplicitVRLittleEndian
    syntax = file.file_meta.TransferSyntaxUID
    decoder = get_decoder(syntax)
    try:
        return file.pixel_array
    except RuntimeError as error:
        # Pillow offers to decode some of these syntaxes, and then fails on 12-bit files.
        if syntax.is_compressed and not set(decoder.available_plugins) - {"pillow"}:
            raise MrgError(
                f"{path} is compressed as {syntax.name}, whose codec is not installed. {install_extra('dicom')}"
            ) from error
        raise


def _windowed(stored: np.ndarray, file: pydicom.Dataset, bits: int) -> Image.Image:
    values = apply_modality_lut(stored, file)
    if file.get("VOILUTSequence"):
        entries, first, _ = file.VOILUTSequence[0].LUTDescriptor
        # Some tables declare 16 bits and fill 12, so white is judged from the entries.
        brightest = int(apply_voi(np.arange(first, first + (entries or 2**16)), file).max())
        return scaled(apply_voi(np.rint(values).astype(np.int32), file), 0, 2 ** brightest.bit_length() - 1, bits)
    if _has_window(file):
        black, white = sorted(apply_windowing(_far_outside_window(file), file))
        with np.errstate(over="ignore"):  # A sigmoid's tails overflow to the right value.
            return scaled(apply_windowing(values, file), black, white, bits)
    if values.dtype == np.uint8:
        return Image.fromarray(values)
    padding = file.get("PixelPaddingValue")
    return stretched(values, stored != padding if isinstance(padding, int) else None, bits)


def _has_window(file: pydicom.Dataset) -> bool:
    """Devices write an empty or zero width to say that there is none."""
    centre, width = file.get("WindowCenter"), file.get("WindowWidth")
    return centre is not None and width is not None and float(np.ravel(width)[0]) > 0


def _far_outside_window(file: pydicom.Dataset) -> np.ndarray:
    """Inputs whose outputs are the ends of the range that pydicom chooses for a window."""
    centre, width = float(np.ravel(file.WindowCenter)[0]), float(np.ravel(file.WindowWidth)[0])
    return np.array([centre - 10 * width, centre + 10 * width])
