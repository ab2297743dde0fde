"""Reading a column of dates or numbers. One value may settle how all the others are meant."""

import math
import re
from collections.abc import Collection
from contextlib import suppress
from datetime import UTC, date, datetime, time
from typing import Literal

from dateutil import parser

from mrg.core.contracts.study import Time
from mrg.core.io.cells import plain, shown
from mrg.core.messages import setting

DateOrder = Literal["day-first", "month-first", "year-first"]

_REMEDY = "Write dates as 2021-03-04, or pass " + setting("layout-option", {"dates": "day-first"}) + " or month-first."
_WORDS = parser.parserinfo()
_NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|\.\d+)(e[+-]?\d+)?", re.IGNORECASE)
_ISO = re.compile(r"\d{4}-\d\d-\d\d($|[T ])")
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")
_YEAR_LAST = re.compile(r"(?<![\d:/.-])(\d{1,2}) ?([/.-]) ?(\d{1,2}) ?\2 ?(\d{4}|\d{2})(?!\d)")
_COMPACT = re.compile(r"(19|2[0-2])\d\d(0[1-9]|1[0-2])(0[1-9]|[12]\d|3[01])(\d{4}|\d{6})?")
_COMPACT_YEAR_LAST = re.compile(r"(0?[1-9]|[12]\d|3[01])(0[1-9]|[12]\d|3[01])((?:19|2[0-2])\d\d)")
# pandas adds .0 to the whole numbers of a column with gaps.
_LONG = re.compile(r"(\d{7,})(\.0)?")


class Ambiguous(ValueError):
    """A value that can be read in two ways. It concerns the whole column, so skipping a study does not mend it."""


class TimeColumn:
    """Parses a column's dates and numbers together, as one value may settle the day order or decimal mark of all."""

    def __init__(self, cells: Collection[str], order: DateOrder | None = None) -> None:
        texts = [plain(cell) for cell in cells]
        compact = _compact_dates(texts)
        self._compact = bool(compact)
        texts = [compact.get(text, text) for text in texts]
        triples = [found for text in texts if (found := _YEAR_LAST.search(text))]
        self._year_is_first = order == "year-first"
        self._year_in_doubt = not order and not any(_must_end_with_year(each) for each in triples if len(each[4]) == 2)
        self._orders: set[str] = {order} if order and not self._year_is_first else set()
        if not self._orders:
            short_years_are_last = not (self._year_is_first or self._year_in_doubt)
            settling = [each for each in triples if len(each[4]) == 4 or short_years_are_last]
            pairs = [(int(each[1]), int(each[3])) for each in settling]
            self._orders |= {"day-first" for first, second in pairs if second <= 12 < first <= 31}
            self._orders |= {"month-first" for first, second in pairs if first <= 12 < second <= 31}
        numbers = [text for text in texts if _NUMBER.fullmatch(text)]
        self._decimal_comma = any("," in text and not _GROUPED.fullmatch(text) for text in numbers)
        self._read: dict[str, Time | ValueError] = {}
        for cell, text in zip(cells, texts, strict=True):
            try:
                self._read[cell] = self._parse(text)
            except ValueError as error:
                self._read[cell] = error.with_traceback(None)
        # Exports add 00:00:00 to plain dates.
        moments = {text: value for text, value in self._read.items() if isinstance(value, datetime)}
        if all(moment.time() == time() for moment in moments.values()):
            self._read |= {text: moment.date() for text, moment in moments.items()}

    def __getitem__(self, text: str) -> Time | ValueError:
        """Return the meaning of one of the column's values, or what is wrong with it."""
        return self._read[text]

    def _parse(self, text: str) -> Time:
        if self._compact and len(text) == 7 and _COMPACT_YEAR_LAST.fullmatch(text):
            raise Ambiguous(
                f"is {shown(text)}, which looks like a date that has lost a leading zero. "
                "Write dates as 2021-03-04, or export the column as text."
            )
        if _NUMBER.fullmatch(text) and not (self._compact and _COMPACT.fullmatch(text)):
            return self._number(text)
        try:
            return self._date(text)
        except Ambiguous:
            raise
        except (ValueError, ArithmeticError):
            raise ValueError(f"is {shown(text)}, which is neither a whole date (2021-03-04) nor a number.") from None

    def _number(self, text: str) -> float:
        # 1,200 is a decimal only where other values have decimal commas, and 1.200 only where none has.
        if _GROUPED.fullmatch(text) and ("," in text) != self._decimal_comma:
            raise Ambiguous(f"is {shown(text)}, which may be thousands or a decimal. Use no mark for thousands.")
        if not math.isfinite(number := float(text.replace(",", "."))):
            raise ValueError(f"is {shown(text)}, which is too large a number.")
        return number

    def _date(self, text: str) -> date:
        if len(text) > 80:
            raise ValueError
        if _ISO.match(text):
            with suppress(ValueError):  # The quick way, for the usual spelling.
                return date.fromisoformat(text) if len(text) == 10 else _without_zone(datetime.fromisoformat(text))
        text = re.sub(r"(\d+)年(\d+)月(\d+)日", r"\1-\2-\3 ", text)
        text = _YEAR_LAST.sub(self._year_first, text, count=1)
        # The parser would swap an impossible month with the day.
        if (month := re.match(r"\d{4}[/.-](\d+)", text)) and int(month[1]) > 12:
            raise ValueError
        # It would guess the order of bare numbers, as in "04 03 2021".
        if not re.search(r"\d{4}[/.-]\d|^\d{8}", text) and not any(map(_WORDS.month, re.findall("[A-Za-z]+", text))):
            raise ValueError
        # It also fills in whatever is left out, which shows when the filling differs.
        first, second = (
            parser.parse(text, default=default, tzinfos=_offset)
            for default in (datetime(2000, 1, 1), datetime(2004, 3, 2, 1))
        )
        if first.date() != second.date():
            raise ValueError
        return _without_zone(first) if first.hour == second.hour else first.date()

    def _year_first(self, found: re.Match[str]) -> str:
        first, second, year = int(found[1]), int(found[3]), _WORDS.convertyear(int(found[4]))
        if len(found[4]) == 2 and self._year_is_first:
            return date(_WORDS.convertyear(first), second, int(found[4])).isoformat()
        if len(found[4]) == 2 and self._year_in_doubt:
            raise Ambiguous(
                f"is {shown(found.string)}, where the year may be first or last. Write dates as 2021-03-04, or pass "
                + setting("layout-option", {"dates": "year-first"})
                + ", day-first or month-first."
            )
        if min(first, second) > 12 or max(first, second) > 31:
            raise ValueError
        if first != second and len(self._orders) != 1:
            cause = "has dates in both orders" if self._orders else "has no date that settles it"
            raise Ambiguous(
                f"is {shown(found.string)}, which may be day-first or month-first, and the column {cause}. " + _REMEDY
            )
        day, month = (first, second) if "day-first" in self._orders else (second, first)
        return date(year, month, day).isoformat()


def _compact_dates(texts: Collection[str]) -> dict[str, str]:
    """Find the values that are dates in digits alone, each in a spelling that the rest of the reader knows.

    Among many serial numbers a few look like dates by chance, so half of the long numbers must. Short ones have no say.
    """
    long = {text: found[1] for text in texts if (found := _LONG.fullmatch(text))}
    dates = {}
    for text, digits in long.items():
        if _COMPACT.fullmatch(digits):
            dates[text] = digits
        elif found := _COMPACT_YEAR_LAST.fullmatch(digits):
            dates[text] = "/".join(found.groups()) if len(digits) == 8 else digits
    return dates if 2 * len(dates) >= len(long) else {}


def _must_end_with_year(found: re.Match[str]) -> bool:
    """Tell whether a date with a two-digit year is valid only with the year last."""
    first, second, third = int(found[1]), int(found[3]), int(found[4])
    may_start = len(found[1]) == 2 and 1 <= second <= 12 and 1 <= third <= 31
    return not may_start and 1 <= min(first, second) <= 12 and max(first, second) <= 31


def _offset(_name: str | None, seconds: int | None) -> int | None:
    """Give a time zone by its offset alone: names such as CST mean different things in different countries."""
    return seconds


def _without_zone(moment: datetime) -> datetime:
    # Times with and without a zone cannot be compared.
    return moment.astimezone(UTC).replace(tzinfo=None) if moment.tzinfo else moment
