"""The format of a lexicon file, in which the built-in terms and a user's own are both written."""

from typing import Annotated

from pydantic import BaseModel, BeforeValidator, ConfigDict


class Entry(BaseModel):
    """The terms for one name. They are text in any language, in which "(a|b|)" is a, b or nothing.

    A term under several entries means them all.
    """

    model_config = ConfigDict(extra="forbid")

    terms: list[str] = []


class FindingEntry(Entry):
    """What states a finding."""

    at: dict[str, list[str]] = {}
    """For a place, or `any`, what means this finding there: an attribute, a general finding, or "ATTRIBUTE FINDING"."""
    place: str | None = None
    """Where it is, unless the report says otherwise."""
    organ: str | None = None
    """Where it always is. The report can add only a part."""
    sided: bool = True
    """Whether it can have a side."""


class PlaceEntry(Entry):
    """What names an organ or a region, or after a comma a part of one."""

    normal: list[str] = []
    """The findings that are absent when it is called normal."""


def _as_entry(value: object) -> object:
    return {"terms": value} if isinstance(value, list) else value


_Short = BeforeValidator(_as_entry)


class Entries(BaseModel):
    """One lexicon file. An entry that has nothing but terms may be written as their list."""

    model_config = ConfigDict(extra="forbid")

    findings: dict[str, Annotated[FindingEntry, _Short]] = {}
    places: dict[str, Annotated[PlaceEntry, _Short]] = {}
    parts: dict[str, Annotated[Entry, _Short]] = {}
    """Parts that several organs have, such as "wall"."""
    attributes: dict[str, Annotated[Entry, _Short]] = {}
    sides: dict[str, Annotated[Entry, _Short]] = {}
