"""Fill sentence patterns with invented identifiers and put them into reports.

English phone numbers lie in the ranges reserved for fiction, and e-mail addresses in the example domains. China
reserves no such range: its numbers here hold 55501, and its identity card numbers begin with the unassigned 99.
"""

import random
import re
import string
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Literal

from . import development, held_out
from .material import Material

Kind = Literal["name", "date", "phone", "id", "address", "email"]

MOST_IN_A_REPORT = 4
_KINDS: dict[str, Kind] = {
    **dict.fromkeys(["name", "listed", "surname", "given"], "name"),
    **dict.fromkeys(["date", "born"], "date"),
    **dict.fromkeys(["phone", "extension", "pager"], "phone"),
    **dict.fromkeys(["mrn", "accession", "national"], "id"),
    "address": "address",
    "email": "email",
}
_PARTS = {"development": development.MATERIAL, "held-out": held_out.MATERIAL}
_SLOT = re.compile(r"\{(\w+)\}")
_SENTENCE_END = re.compile(r"(?<=[a-z]{3}\.)(?=\s+[A-Z])|(?<=。)")
_MONTH_NAMES = "January February March April May June July August September October November December"
_IN_CAPITALS = 0.08


@dataclass(frozen=True)
class Span:
    """One identifier, `text[start:end]`, without its title or label. `form` is its slot and format."""

    start: int
    end: int
    kind: Kind
    form: str


@dataclass(frozen=True)
class Planted:
    """A report with identifiers in it, and their places in order."""

    text: str
    spans: tuple[Span, ...]


def plant(
    reports: Sequence[str],
    part: Literal["development", "held-out"],
    language: Literal["en", "zh"] = "en",
    seed: int = 0,
) -> list[Planted]:
    """Plant one to four identifiers in each report. The report's own text stays as it is."""
    rng = random.Random(f"{part} {language} {seed}")
    return [_plant(report, _PARTS[part][language], " " if language == "en" else "", rng) for report in reports]


def _plant(report: str, material: Material, space: str, rng: random.Random) -> Planted:
    patterns = material.headers + material.sentences + material.signatures
    ends = [match.start() for match in _SENTENCE_END.finditer(report)] + [len(report)] * 2
    insertions: list[tuple[int, int, str]] = []  # offset in the report, order at that offset, pattern
    left = rng.randint(1, MOST_IN_A_REPORT)
    while left:
        pattern = rng.choice([each for each in patterns if len(_SLOT.findall(each)) <= left])
        patterns.remove(pattern)
        left -= len(_SLOT.findall(pattern))
        if pattern in material.headers:
            insertions.append((0, 0, pattern + "\n"))
        elif pattern in material.sentences:
            insertions.append((rng.choice(ends), 1, space + pattern))
        else:
            insertions.append((len(report), 2, "\n" + pattern))

    text, copied = "", 0
    spans = []
    for offset, _, pattern in sorted(insertions):
        text += report[copied:offset]
        copied = offset
        case = str.upper if space and rng.random() < _IN_CAPITALS else str
        for index, piece in enumerate(_SLOT.split(pattern)):
            if index % 2 == 0:
                text += case(piece)
                continue
            form = rng.choice(material.formats[piece])
            value = case(_randomise(form, rng).format(**_fields(material, piece, rng)))
            spans.append(Span(len(text), len(text) + len(value), _KINDS[piece], f"{piece} {form}"))
            text += value
    return Planted(text + report[copied:], tuple(spans))


def _randomise(form: str, rng: random.Random) -> str:
    return re.sub("#|@@", lambda mark: rng.choice(string.digits if mark[0] == "#" else string.ascii_uppercase), form)


def _fields(material: Material, slot: str, rng: random.Random) -> dict[str, object]:
    """Draw the values that a format may use."""
    given, family = rng.choice(material.given), rng.choice(material.family)
    first_year, years = (1932, 70) if slot in ("born", "national") else (2008, 17)
    day = date(first_year, 1, 1) + timedelta(rng.randrange(365 * years))
    month = _MONTH_NAMES.split()[day.month - 1]
    suffix = "th" if 11 <= day.day <= 13 else {1: "st", 2: "nd", 3: "rd"}.get(day.day % 10, "th")
    return {
        "given": given,
        "family": family,
        "GIVEN": given.upper(),
        "FAMILY": family.upper(),
        "middle": rng.choice(material.given),
        "g": given[0],
        "login_given": _login(given, rng),
        "login_family": _login(family, rng),
        "y": day.year,
        "yy": f"{day.year % 100:02}",
        "m": day.month,
        "mm": f"{day.month:02}",
        "d": day.day,
        "dd": f"{day.day:02}",
        "dth": f"{day.day}{suffix}",
        "month": month,
        "mon": month[:3],
        "MON": month[:3].upper(),
        "area": rng.choice([212, 317, 415, 503, 617, 713, 808, 919]),
        "house": rng.randint(1, rng.choice([99, 999, 9999])),
        "n": rng.randint(1, 28),
        "street": rng.choice(material.streets),
        "town": rng.choice(material.towns),
    }


def _login(name: str, rng: random.Random) -> str:
    """Return a name's ASCII letters in lower case, or random letters where it has none."""
    letters = re.sub("[^a-z]", "", unicodedata.normalize("NFKD", name).lower())
    return letters or "".join(rng.choices(string.ascii_lowercase, k=4))
