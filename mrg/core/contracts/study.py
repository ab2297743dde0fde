"""A study: one examination of one patient, and its report."""

from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from datetime import date, datetime
from enum import IntEnum
from pathlib import Path

Time = datetime | date | float
Edges = tuple[float, float, float, float]
"""Left, top, right and bottom, as fractions of a picture's width and height."""


class State(IntEnum):
    """What a report says about a topic."""

    NEGATIVE = 0
    POSITIVE = 1
    UNCERTAIN = 2
    UNMENTIONED = 3


@dataclass(frozen=True, slots=True)
class Box:
    """Where a finding is, on one image of a study."""

    finding: str
    image: Path
    edges: Edges
    """On the upright picture, as `mrg data preview` shows it."""
    frame: int | None = None
    """The index, from 0, in a file of several frames."""


@dataclass(frozen=True, slots=True)
class Study:
    """One examination of one patient: its images, its report and what else is known of it."""

    id: str
    patient: str
    """The study's own id where the data names no patients."""
    images: tuple[Path, ...] = ()
    views: tuple[str, ...] = ()
    """One for each image: `frontal`, `lateral`, another lower-case name, or "" if unknown. Empty if all are unknown."""
    report: str = ""
    """The target text. A layout with sections may leave it empty: the recipe's `data.target` then fills it."""
    findings: str = ""
    impression: str = ""
    indication: str = ""
    time: Time | None = None
    split: str | None = None
    """`train`, `val` or `test`."""
    labels: Mapping[str, State] = field(default_factory=dict)
    """The data's own labels. A topic that is left out is unmentioned."""
    scored: bool = True
    """False for a study that may train or serve as history, but is never validated or tested on."""
    origin: str = ""
    """Where it was read, for messages: `studies.csv row 12`."""
    columns: Mapping[str, str] = field(default_factory=dict)
    """Other texts, such as `technique`, by lower-case name. A recipe reads one as the input `column.NAME`."""
    identifiers: tuple[str, ...] = field(default=(), repr=False, compare=False)
    """The names and numbers that the data gives beside its texts. De-identifiers are told them; no run stores them."""
    verbatim: bool = field(default=False, repr=False)
    """Whether its findings are a published reference, which is scored as it is even if it holds a heading."""
    boxes: tuple[Box, ...] = field(default=(), repr=False)
    """Where some of its findings are. A finding without a box may still be present."""


def image_names(images: Collection[Path]) -> dict[Path, str]:
    """Name each image by its file, and by as many folders as it takes to tell it from the others."""
    names, depth = {image: image.name for image in images}, 1
    while shared := {name for name, count in Counter(names.values()).items() if count > 1}:
        depth += 1
        names |= {image: Path(*image.parts[-depth:]).as_posix() for image, name in names.items() if name in shared}
    return names


def is_earlier(first: Time | None, second: Time | None) -> bool:
    """Tell whether `first` is known to be strictly before `second`. A day is not before an hour of that day."""
    if isinstance(first, datetime) and isinstance(second, datetime):
        return first < second
    if isinstance(first, date) and isinstance(second, date):
        return first.toordinal() < second.toordinal()
    if isinstance(first, int | float) and isinstance(second, int | float):
        return first < second
    return False
