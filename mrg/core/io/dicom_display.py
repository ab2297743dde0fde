"""A DICOM image as a viewer first shows it (PS3.3 C.11): modality LUT or rescale, VOI LUT or window, then polarity.

An empty tag counts as absent. One that cannot be used gives a warning, and the next means is taken. Lookup tables are
applied here, as pydicom refuses some depths, and wraps its index into a table of 8 bits.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from PIL import Image
from pydicom import Dataset
from pydicom.pixels import apply_color_lut, apply_windowing

from mrg.core.io.grey import Warn, Window, inverted, scaled, stretched

_MISSED_SHARE = 0.99
"""A window or a VOI LUT misses the pixels if it makes this share of them black, or this share white."""
_JUDGED_SIDE = 512
_DENSEST_TISSUE = 1000
"""In Hounsfield units. Any window for anatomy begins below it."""
_COLOURS = ("Red", "Green", "Blue")


class _UnusableError(ValueError):
    """Says what is wrong with a display tag."""


def _value(holder: Dataset, keyword: str) -> Any:
    try:
        value = holder.get(keyword)
    except Exception as error:  # pydicom converts a value when it is first read, and may raise nearly anything.
        raise _UnusableError(f"{keyword} cannot be read") from error
    return None if isinstance(value, str | bytes | Sequence) and not len(value) else value


def _numbers(holder: Dataset, keyword: str) -> list[float]:
    value = _value(holder, keyword)
    values = value if isinstance(value, Sequence) and not isinstance(value, str | bytes) else [value]
    try:
        numbers = [float(number) for number in values if number is not None and str(number).strip()]
    except (TypeError, ValueError):
        numbers = [math.nan]
    if not all(map(math.isfinite, numbers)):
        raise _UnusableError(f"{keyword} is not a number")
    return numbers


class _Table(NamedTuple):
    """A lookup table (PS3.3 C.11.1.1). Inputs beyond either end take that end's entry."""

    entries: np.ndarray
    first: int

    def apply(self, values: np.ndarray) -> np.ndarray:
        first = self.first
        if first >= 2**15 and values.max() < 2**15 and (values.dtype.kind == "i" or values.min() < 0):
            first -= 2**16  # A negative number that was written as unsigned.
        whole = (np.rint(values) if values.dtype.kind == "f" else values).astype(np.int32)
        return self.entries.take(whole - first, mode="clip")


def _read_table(file: Dataset, holder: Dataset, name: str = "LUT") -> _Table | None:
    """Read the tags NAMEDescriptor and NAMEData. Returns None if both are empty."""
    descriptor, data = _numbers(holder, f"{name}Descriptor"), _value(holder, f"{name}Data")
    if not descriptor and data is None:
        return None
    if len(descriptor) != 3 or data is None:
        raise _UnusableError(f"its {name}Descriptor or its {name}Data is incomplete")
    count, first, bits = int(descriptor[0]) % 2**16 or 2**16, int(descriptor[1]), int(descriptor[2])
    if isinstance(data, bytes):
        entries = np.frombuffer(data + b"\0" * (len(data) % 2), ">u2" if file.original_encoding[1] is False else "<u2")
    else:
        entries = np.array(data, ndmin=1)
    entries = entries.astype("<u2")
    # Entries of 8 bits come one or two to a word. Some palettes pack them and still declare 16 bits.
    if (bits <= 8 or name != "LUT") and abs(2 * len(entries) - count) <= 2 and len(entries) < count:
        entries = entries.view(np.uint8)
    # Some devices state one entry too many. A table that is much shorter would flatten all that lies beyond it.
    if count - len(entries) > max(1, count // 100):
        raise _UnusableError(f"it has {len(entries):,} of its {count:,} entries")
    return _Table(entries[:count].astype(np.uint8 if bits <= 8 and entries.max() < 2**8 else np.uint16), first)


def _segmented_palette(file: Dataset) -> list[_Table]:
    count, first, _ = file.RedPaletteColorLookupTableDescriptor
    colours = apply_color_lut(np.arange(first, first + (count or 2**16)), file)
    return [_Table(colours[:, channel], first) for channel in range(len(_COLOURS))]


def palette_image(stored: np.ndarray, file: Dataset) -> Image.Image:
    """Look a palette's colours up (PS3.3 C.7.6.3.1.5). Without them there is no picture, so a fault is raised."""
    try:
        if "SegmentedRedPaletteColorLookupTableData" in file and not file.get("RedPaletteColorLookupTableData"):
            tables = _segmented_palette(file)
        else:
            tables = [
                table for name in _COLOURS if (table := _read_table(file, file, f"{name}PaletteColorLookupTable"))
            ]
        if len(tables) < len(_COLOURS):
            raise _UnusableError("a colour's table is missing")
    except _UnusableError as error:
        raise ValueError(f"its palette cannot be used, as {error}") from error
    # Judged from the entries, as 8-bit colours are often stored in 16-bit words.
    white = 2**8 - 1 if all(table.entries.max() < 2**8 for table in tables) else 2**16 - 1
    return scaled(np.dstack([table.apply(stored) for table in tables]), 0, white)


def _rescale(holder: Dataset) -> tuple[float, float] | None:
    """Return the slope and the intercept, or None if there is no rescale."""
    slope, intercept = _numbers(holder, "RescaleSlope"), _numbers(holder, "RescaleIntercept")
    if slope[:1] == [0]:
        raise _UnusableError("RescaleSlope is 0")
    pair = (slope or [1.0])[0], (intercept or [0.0])[0]
    return pair if (slope and intercept) or pair != (1, 0) else None


def has_rescale(holder: Dataset) -> bool:
    """Tell whether a file, or a functional group of it, states a usable rescale."""
    try:
        return _rescale(holder) is not None
    except _UnusableError:
        return False


def _modality_values(stored: np.ndarray, file: Dataset, warn: Warn) -> np.ndarray | None:
    """Apply the modality LUT, else the rescale. Returns None if the file has one or both, and none can be used."""
    failed = False
    try:
        if (items := _value(file, "ModalityLUTSequence")) and (table := _read_table(file, items[0])):
            return table.apply(stored)
    except _UnusableError as error:
        warn(f"The modality LUT is not used: {error}.")
        failed = True
    try:
        if rescale := _rescale(file):
            return stored.astype(np.float64) * rescale[0] + rescale[1]
    except _UnusableError as error:
        warn(f"The rescale is not used: {error}.")
        failed = True
    return None if failed else stored


def _not_padding(stored: np.ndarray, file: Dataset, warn: Warn) -> np.ndarray | None:
    """Return a mask of the pixels outside the range of padding values (PS3.3 C.7.5.1.1.2), if the file has one."""
    prefix = {"float32": "Float", "float64": "DoubleFloat"}.get(stored.dtype.name, "")
    try:
        value, limit = (_numbers(file, f"{prefix}PixelPadding{name}")[:1] for name in ("Value", "RangeLimit"))
    except _UnusableError as error:
        warn(f"Padding counts as picture: {error}.")
        return None
    if not value:
        return None
    ends = np.array(value + limit)
    if stored.dtype.kind in "iu" and stored.dtype.itemsize == 2:  # Devices mix up signed and unsigned here.
        ends = ends.astype(np.int64).astype(stored.dtype)
    return np.isfinite(stored) & ((stored < ends.min()) | (stored > ends.max()))


class _Voi(NamedTuple):
    """One of a file's VOI LUTs or windows."""

    name: str
    apply: Callable[[np.ndarray, int], Image.Image]
    may_be_black: bool = False
    """Whether it is an ordinary window for slices, of which those beyond the body are rightly black."""


def _through_table(table: _Table, values: np.ndarray, bits: int) -> Image.Image:
    # Some tables declare 16 bits and fill 12, so white is judged from the entries.
    return scaled(table.apply(values), 0, 2 ** int(table.entries.max()).bit_length() - 1, bits)


def _window_tags(file: Dataset, centre: float, width: float, function: str) -> Dataset:
    """Gather what pydicom's windowing reads, from values that have been checked."""
    tags = Dataset()
    tags.PhotometricInterpretation, tags.VOILUTFunction = "MONOCHROME2", function
    tags.BitsStored, tags.PixelRepresentation = file.get("BitsStored") or 16, file.get("PixelRepresentation") or 0
    slope, intercept = (_rescale(file) if has_rescale(file) else None) or (1, 0)
    numbers = {"WindowCenter": centre, "WindowWidth": width, "RescaleSlope": slope, "RescaleIntercept": intercept}
    for keyword, number in numbers.items():
        tags.add_new(keyword, "FD", float(number))
    return tags


def _through_window(tags: Dataset, values: np.ndarray, bits: int) -> Image.Image:
    # pydicom chooses the range of its output, which a negative slope reverses. Inputs far outside find its ends.
    black, white = apply_windowing(tags.WindowCenter + np.array([-10, 10]) * tags.WindowWidth, tags)
    with np.errstate(over="ignore"):  # A sigmoid's tails overflow to the right value.
        return scaled(apply_windowing(values, tags), black, white, bits)


def _tables(file: Dataset, warn: Warn) -> Iterator[_Voi]:
    for item in _value(file, "VOILUTSequence") or ():
        try:
            if table := _read_table(file, item):
                yield _Voi("The VOI LUT", partial(_through_table, table))
        except _UnusableError as error:
            warn(f"The VOI LUT is not used: {error}.")


def _windows(file: Dataset, warn: Warn) -> Iterator[_Voi]:
    centres, widths = _numbers(file, "WindowCenter"), _numbers(file, "WindowWidth")
    if any(widths) and not centres:
        raise _UnusableError("there is a WindowWidth, but no WindowCenter")
    for centre, width in zip(centres, widths, strict=False):
        name = f"The window (centre {centre:g}, width {width:g})"
        if width < 0:
            warn(f"{name} is not used: its width is negative.")
        if width <= 0:  # Devices write a width of zero to say that there is no window.
            continue
        function = str(_value(file, "VOILUTFunction") or "LINEAR").strip().upper()
        if function not in ("LINEAR", "LINEAR_EXACT", "SIGMOID"):
            warn("VOILUTFunction is none of LINEAR, LINEAR_EXACT and SIGMOID, so the window is taken as linear.")
            function = "LINEAR"
        tags = _window_tags(file, centre, width, "LINEAR_EXACT" if function == "LINEAR" and width < 1 else function)
        modality, low = file.get("Modality"), centre - width / 2
        for_slices = low < _DENSEST_TISSUE if modality == "CT" else modality in ("MR", "PT", "NM") and low < width
        yield _Voi(name, partial(_through_window, tags), for_slices)


def _voi_choices(file: Dataset, warn: Warn) -> Iterator[_Voi]:
    for kind, choices in (("VOI LUT", _tables), ("window", _windows)):
        try:
            yield from choices(file, warn)
        except _UnusableError as error:
            warn(f"The {kind} is not used: {error}.")


def _miss(voi: _Voi, values: np.ndarray, counted: np.ndarray | None) -> str | None:
    """Describe how a window or a table misses the pixels, if it does."""
    some = (slice(None, None, max(1, max(values.shape) // _JUDGED_SIDE)),) * 2
    known = values[some][np.isfinite(values[some]) if counted is None else counted[some]]
    if not known.size or (low := known.min()) == (high := known.max()):
        return None
    # The extremes are often a border, the background or lettering, which a good window clips too.
    inner = known[(known > low) & (known < high)]
    levels = np.asarray(voi.apply((inner if len(inner) > len(known) // 1000 else np.array([low, high]))[None], 8))
    black, white = (levels == 0).mean(), (levels == 255).mean()
    if white < _MISSED_SHARE and (black < _MISSED_SHARE or voi.may_be_black):
        return None
    return f"{voi.name} is not used: it misses the pixels, whose values run from {low:g} to {high:g}."


def _by_own_tags(stored: np.ndarray, file: Dataset, bits: int, warn: Warn) -> Image.Image:
    faults: list[str] = []
    values, counted = _modality_values(stored, file, faults.append), _not_padding(stored, file, faults.append)
    choices = () if values is None else _voi_choices(file, faults.append)  # A window is in the rescale's units.
    values = stored if values is None else values
    for voi in choices:
        if (miss := _miss(voi, values, counted)) is None:
            if faults:
                warn(" ".join([*dict.fromkeys(faults), f"{voi.name} is applied."]))
            return voi.apply(values, bits)
        faults.append(miss)
    if faults:
        warn(" ".join([*dict.fromkeys(faults), "The image is scaled from its own range."]))
    elif values.dtype == np.uint8:
        return Image.fromarray(values)
    return stretched(values, counted, bits)


def grey_image(stored: np.ndarray, file: Dataset, bits: int, window: Window | None, warn: Warn) -> Image.Image:
    """Show the stored values with up to `bits` bits. A `window` replaces the file's own."""
    if window is None:
        image = _by_own_tags(stored, file, bits, warn)
    else:
        faults: list[str] = []
        if (values := _modality_values(stored, file, faults.append)) is None:
            raise ValueError(f"the window that was asked for needs its rescaled values. {' '.join(faults)}")
        image = window.apply(values, bits)
        for fault in faults:
            warn(fault)
    # MONOCHROME1 files often say INVERSE too. That states the same inversion, not a second one.
    inverse = file.PhotometricInterpretation == "MONOCHROME1" or file.get("PresentationLUTShape") == "INVERSE"
    return inverted(image) if inverse else image
