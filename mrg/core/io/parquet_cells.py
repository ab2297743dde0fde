"""Converting Arrow's values to those of a parsed JSON line: text, None, a list, or an object's tuple of pairs."""

import math
from collections.abc import Callable
from decimal import Decimal
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa

_FLOATS = {16: (np.float16, 2**11), 32: (np.float32, 2**24), 64: (np.float64, 2**53)}
"""By width: NumPy's type, and the number below which it holds every integer exactly."""


def column_values(array: Any) -> list[Any]:
    """Convert a column's values."""
    if pa.types.is_timestamp(array.type):  # Python has no nanoseconds, and may not know the zone.
        array = array.cast(pa.timestamp("us", array.type.tz and "+00:00"), safe=False)
    return list(map(_converter(array.type), array.to_pylist()))


def _converter(kind: Any) -> Callable[[Any], Any]:
    convert = _for_present(kind)
    return lambda value: None if value is None else convert(value)


def _for_present(kind: Any) -> Callable[[Any], Any]:
    """Return the function that converts a value of an Arrow type, if it is not null."""
    kind = getattr(kind, "storage_type", kind)
    if pa.types.is_dictionary(kind):
        return _for_present(kind.value_type)
    if pa.types.is_map(kind):
        key_of, item_of = _converter(kind.key_type), _converter(kind.item_type)
        return lambda pairs: tuple((str(key_of(key)), item_of(item)) for key, item in pairs)
    if pa.types.is_struct(kind):
        fields = {field.name: _converter(field.type) for field in kind}
        if fields.keys() == {"path"} or fields.keys() == {"bytes", "path"}:  # An image of Hugging Face's datasets.
            return lambda image: fields["path"](image["path"])
        return lambda struct: tuple((name, convert(struct[name])) for name, convert in fields.items())
    if pa.types.is_nested(kind):
        item_of = _converter(kind.value_type)
        return lambda items: list(map(item_of, items))
    if pa.types.is_floating(kind):
        return partial(_float, *_FLOATS[kind.bit_width])
    return _plain


def _float(width: Any, exact_below: int, value: float) -> str | None:
    """Write a float in its shortest form. A whole one, as in pandas' integer columns with gaps, loses its `.0`."""
    if math.isnan(value):
        return None
    if abs(value) >= exact_below:  # It may have been rounded, and ids in this notation are refused.
        return np.format_float_scientific(width(value), trim="-")
    return str(int(value)) if value == int(value) else str(width(value))


def _plain(value: object) -> str:
    if isinstance(value, bytes):
        return value.decode()
    if isinstance(value, Decimal):
        return str(int(value)) if value == int(value) else f"{value:f}".rstrip("0")
    return str(value)
