"""The content tree of a DICOM SR (PS3.3 C.17.3), and the terms by which its concepts are known."""

import re
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

from pydicom import Dataset

from mrg.core.data.markup import plain_text
from mrg.core.io.dicom_attributes import attribute_text
from mrg.core.io.package_data import package_yaml


@cache
def terms(name: str) -> frozenset[str]:
    """Return one list of `sr_terms.yaml`, in lower case."""
    return frozenset(term.strip().casefold() for term in _lists()[name].split(","))


@cache
def _lists() -> dict[str, str]:
    return dict(package_yaml(__package__, "sr_terms.yaml"))


class Concept(NamedTuple):
    """A coded concept or, without a code, a text."""

    code: str = ""
    meaning: str = ""

    def among(self, *lists: str) -> bool:
        """Tell whether the code or the meaning is in one of these lists of terms."""
        meaning = self.meaning.casefold().strip(" .:。")
        return any(self.code.casefold() in terms(name) or meaning in terms(name) for name in lists)

    def made_of(self, main: str, *others: str) -> bool:
        """Tell whether it is among the list `main`, or joins words of that list and of the `others`."""
        words = set(re.findall(r"[^\W\d_]+", self.meaning.casefold()))
        return self.among(main) or (bool(words & terms(main)) and not words.difference(*map(terms, (main, *others))))


def concept(holder: Dataset, sequence: str = "ConceptNameCodeSequence") -> Concept:
    """Read the concept in a code sequence, without SNOMED's tag, such as "(finding)"."""
    entry = (holder.get(sequence) or [Dataset()])[0]
    meaning = attribute_text(entry.get("CodeMeaning"))
    return Concept(
        attribute_text(entry.get("CodeValue") or entry.get("LongCodeValue")),
        re.sub(
            r" \((?:finding|disorder|qualifier value|attribute|body structure|morphologic abnormality)\)$", "", meaning
        ),
    )


@dataclass
class Item:
    """One content item."""

    relation: str
    kind: str
    name: Concept
    value: Concept
    """Blank for a container, and for what is no prose: a person's name, a UID, an image or coordinates."""
    continuous: bool = False
    """Whether a container's items are parts of running text."""
    children: list["Item"] = field(default_factory=list)


def _measurement(item: Dataset) -> str:
    """Word a NUM item's value and unit, or why it has none."""
    qualifier = concept(item, "NumericValueQualifierCodeSequence").meaning
    measured = (item.get("MeasuredValueSequence") or [Dataset()])[0]
    if measured.get("NumericValue") in (None, ""):
        return qualifier
    unit = concept(measured, "MeasurementUnitsCodeSequence")
    # UCUM's code is the usual symbol, unless it is like [hnsf'U].
    symbol = "" if unit.code == "1" else unit.code if re.fullmatch(r"[A-Za-z%][\w/]*", unit.code) else unit.meaning
    return " ".join(filter(None, [str(measured.NumericValue), symbol, qualifier and f"({qualifier})"]))


def _value(item: Dataset) -> Concept:
    if "ConceptCodeSequence" in item:
        coded = concept(item, "ConceptCodeSequence")
        return Concept(coded.code, coded.meaning or coded.code)
    if item.get("ValueType") == "NUM":
        return Concept(meaning=_measurement(item))
    if day := attribute_text(item.get("Date") or item.get("DateTime")):
        return Concept(meaning="-".join(filter(None, [day[:4], day[4:6], day[6:8]])))
    return Concept(meaning="\n".join(plain_text(attribute_text(item.get("TextValue"))).splitlines()).strip())


def content_tree(document: Dataset) -> Item:
    """Read an SR's items. One that is given by reference has its target's name and value, but no children."""

    def read(item: Dataset) -> Item:
        target = item
        if (place := item.get("ReferencedContentItemIdentifier")) is not None:
            target = document
            for number in [] if isinstance(place, int) else place[1:]:
                target = target.ContentSequence[number - 1]
        return Item(
            attribute_text(item.get("RelationshipType")) or "CONTAINS",
            attribute_text(target.get("ValueType")),
            concept(target),
            _value(target),
            item.get("ContinuityOfContent") == "CONTINUOUS",
            [read(child) for child in item.get("ContentSequence") or ()],
        )

    return read(document)
