"""What the page asks before it takes files in: what each one is, and whether it is of the patient on the page."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import product
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, Field

from mrg.core.data.rejections import KEY_OBJECT_CLASS, read_rejections
from mrg.core.errors import MrgError
from mrg.core.io.images import holds_image, read_header
from mrg.pacs.reports import is_report_file
from mrg.patients.identity import Identity, read_attributes, read_identity
from mrg.patients.mismatch import within_study

_MOST_IDENTITIES = 200
"""Of distinct ones on either side of a comparison, which takes every pair."""


class Named(BaseModel):
    """A file's name and identity."""

    name: str
    identity: Identity = Identity()


class Described(Named):
    """A file as the page needs to know it. One that cannot be read is an `image`, whose viewer names the fault."""

    kind: Literal["image", "report", "other"] = "image"
    shown: dict[str, str | None] = {}
    instance_uid: str = ""
    rejects: dict[str, str] = Field(default_factory=dict, description="The reason for each UID that it rejects.")
    frames: int = 1
    sliced: bool = Field(default=False, description="Whether it holds slices, which have a place in the patient.")
    stack: str = Field(default="", description="For a file of one slice, what the others of its series share.")
    order: tuple[float, int] = Field(default=(0, 0), description="Its position and its number, to sort a stack by.")


def _place(described: Described, path: Path) -> None:
    header = read_header(path)
    described.frames, described.sliced = len(header.planes), all(header.planes)
    if described.frames == 1 and header.series and (plane := header.planes[0]):
        described.stack = f"{header.patient} {header.series} {plane.axis}"
        described.order = (plane.sign * plane.position, header.instance_number)


def describe(path: Path) -> Described:
    """Read what a file is, and whose."""
    described, attributes = Described(name=path.name), None
    with suppress(MrgError):
        described.identity = read_identity(path)
        attributes = read_attributes(path, ("SOPClassUID", "SOPInstanceUID"))
    with suppress(MrgError):
        _place(described, path)
    if attributes is None:
        return described
    described.shown, described.instance_uid = described.identity.as_json(), attributes["SOPInstanceUID"]
    if not holds_image(path):
        described.kind = "report" if is_report_file(path) else "other"
    if attributes["SOPClassUID"] == KEY_OBJECT_CLASS:
        described.rejects = read_rejections(path)
    return described


class Comparison(BaseModel):
    """The files that the page has held, and those that are being added."""

    held: list[Named] = Field(min_length=1, max_length=_MOST_IDENTITIES)
    added: list[Named] = Field(min_length=1, max_length=_MOST_IDENTITIES)
    one_visit: bool = Field(description="Whether they are meant as one study, rather than a study and its prior.")


class Relation(BaseModel):
    """How the added files stand to the held ones, and the numbers of a pair that shows it."""

    kind: Literal["other patient", "unknown", "other study", "same study"]
    held: int = 0
    added: int = 0
    finding: str = ""
    later: bool = Field(default=False, description="Whether the added file's other study is of a later day.")


def _same_study(first: Identity, second: Identity) -> bool:
    """Tell whether two headers name one study. That they do not differ is not enough, as blanks differ from nothing."""
    named = (first.study_uid and second.study_uid) or (first.accession and second.accession and first.has_id)
    return bool(named) and not first.study_difference(second)


def _unconfirmed(added: Sequence[Identity], held: Sequence[Identity]) -> int | None:
    """Return the number of an added file that neither a real id nor its study ties to any held one."""
    for number, mine in enumerate(added):
        if not any((mine.has_id and theirs.has_id) or _same_study(mine, theirs) for theirs in held):
            return number
    return None


def relate(files: Comparison) -> Relation:
    """Compare the added files with the held ones, by the rule that also refuses a draft."""
    held, added = ([file.identity for file in side] for side in (files.held, files.added))
    for first, second in product(range(len(held)), range(len(added))):
        if held[first].patient_difference(added[second], one_visit=files.one_visit):
            pair = [(file.name, file.identity) for file in (files.held[first], files.added[second])]
            return Relation(kind="other patient", held=first, added=second, finding=next(within_study(pair)).on_page)
    best_named = max(range(len(held)), key=lambda number: (held[number].has_id, bool(held[number].name)))
    if (unconfirmed := _unconfirmed(added, held)) is not None:
        return Relation(kind="unknown", held=best_named, added=unconfirmed)
    for number, mine in enumerate(added):
        if not any(_same_study(mine, theirs) for theirs in held):
            day, held_day = mine.study_date, held[best_named].study_date
            later = bool(day and held_day and day > held_day)
            return Relation(kind="other study", held=best_named, added=number, later=later)
    return Relation(kind="same study", held=best_named)
