"""Reading a column of numbers as spreadsheets write them: percentages, decimal commas and grouped thousands."""

import math
import re
from collections.abc import Iterable, Sequence
from decimal import Decimal

from mrg.core.io.cells import plain

_LONGEST = 60
_TRUTH = {"true": "1", "false": "0"}
_NUMBER = re.compile(
    r"(?:(?P<bracket>\()|(?P<sign>[-+])? ?)(?P<before>% ?)?(?P<digits>[\d.,]+(?:[ '’]\d{3}[\d.,]*)*)"
    r"(?P<exponent>e[-+]?\d{1,3})? ?(?P<after>%)?(?(bracket)\))"
)
_DIGITS = {
    mark: re.compile(rf"(?:\d*|[1-9]\d{{0,2}}(?:[{other} '’]\d{{2,3}})*[{other} '’]\d{{3}})(?:[{mark}]\d*)?")
    for mark, other in (".,", ",.")
}
"""The digits of a number, under each decimal mark. India groups by two above the thousands."""


def _readings(cell: str) -> dict[str, float]:
    """Return the cell's value under each decimal mark with which it is a finite number."""
    text = plain(cell).lower().removeprefix("'")
    match = _NUMBER.fullmatch(_TRUTH.get(text, text)) if len(text) <= _LONGEST else None
    if not match or not match["digits"].strip(".,"):
        return {}
    sign = "-" if match["bracket"] else match["sign"] or ""
    values = {}
    for mark, form in _DIGITS.items():
        if form.fullmatch(match["digits"]):
            digits = re.sub(rf"[^\d{mark}]", "", match["digits"]).replace(mark, ".")
            number = Decimal(sign + digits + (match["exponent"] or ""))
            values[mark] = float(number / 100 if match["before"] or match["after"] else number)
    return {mark: value for mark, value in values.items() if math.isfinite(value)}


def is_number(cell: str) -> bool:
    """Whether a cell is a finite number, under either decimal mark."""
    return bool(_readings(cell))


def decimal_marks(cells: Iterable[str]) -> set[str]:
    """Return the decimal marks that some of the cells prove, as `0,5` and `1,234.5` do and `1,234` does not."""
    return {mark for cell in set(cells) if len(readings := _readings(cell)) == 1 for mark in readings}


def read_numbers(cells: Sequence[str], marks_nearby: Iterable[str] = ()) -> list[float | ValueError]:
    """Read each cell of a column, or give the reason why it cannot be read. `50%` is 0.5.

    A cell such as `1,234` follows the column's other cells, else `marks_nearby`, the decimal marks of its table.
    Where nothing proves a decimal comma, a point is a decimal point.
    """
    marks = decimal_marks(cells) or set(marks_nearby)
    percentages = any("%" in plain(cell) for cell in cells)

    def read(cell: str) -> float | ValueError:
        if not (readings := _readings(cell)):
            return ValueError("not a number")
        if len(values := set(readings.values())) > 1:
            if len(usable := marks or {"."} & set(plain(cell))) != 1:
                return ValueError(f"which may be {' or '.join(f'{value:g}' for value in sorted(values))}")
            values = {readings[mark] for mark in usable}
        (value,) = values
        if percentages and abs(value) > 1 and "%" not in plain(cell):
            return ValueError("without the % of other rows")
        return value

    return list(map(read, cells))
