"""What an image is of: its modality, body part and side. An earlier image is a prior only for one of its own kind."""

import re
import tomllib
from importlib.resources import files
from typing import NamedTuple

from pydicom import Dataset

from mrg.core.data.description import stated_side
from mrg.core.data.view_names import VOCABULARY, by_spelling, named_side, words_of
from mrg.core.io.dicom_attributes import attribute_text
from mrg.pacs.sr_items import concept

_TABLES = tomllib.loads(files(__package__).joinpath("body_parts.toml").read_text(encoding="utf-8"))
_PAIRED = dict.fromkeys(VOCABULARY["paired"], ()) | _TABLES["paired"]
_PARTS = by_spelling(_PAIRED | _TABLES["midline"])
_REGIONS: dict[str, list[str]] = {word: [part] for word, part in _PARTS.items()} | _TABLES["combined"]
_SIDES = by_spelling(VOCABULARY["sides"])
_BOTH = re.compile(r"(?<![^\W_])(?:(?<!/)b|both|bilateral|bilat)(?![^\W_])|双", re.IGNORECASE)
_LEFT_AS_VERB = re.compile(r"\bleft in (?:place|situ)\b", re.IGNORECASE)


def modality_family(modality: str) -> str:
    """Return one name for all the modalities of radiography, and any other as it is."""
    return "CR" if modality.upper() in ("DX", "RG") else modality.upper()


def _regions(text: str) -> frozenset[str]:
    """Return the known regions that a text names. Chinese has no spaces to find a word by."""
    words = {*words_of(text), *(word for word in _REGIONS if not word.isascii() and word in text)}
    return frozenset(region for word in words for region in _REGIONS.get(word, ()))


def _side(text: str) -> str:
    chinese = " ".join(letter for letter in "左右" if letter in text)
    return "both" if _BOTH.search(text) else named_side(f"{text} {chinese}")


class Kind(NamedTuple):
    """The kind of one image. What its header does not say is empty."""

    modality: str
    regions: frozenset[str]
    side: str
    """`left`, `right` or `both`."""
    description: tuple[str, ...]

    @classmethod
    def of(cls, image: Dataset) -> "Kind":
        """Read the kind from a header. Descriptions stand in for a body part or a side that is not stated."""
        part = attribute_text(image.get("BodyPartExamined")) or concept(image, "AnatomicRegionSequence").meaning
        series, study = (attribute_text(image.get(key)) for key in ("SeriesDescription", "StudyDescription"))
        unlisted = "".join(word for word in words_of(part) if word not in _SIDES)
        regions = _regions(part) or _regions(unlisted) or frozenset([unlisted] if unlisted else ())
        regions = regions or _regions(series) or _regions(study)
        both = "B" in (image.get("ImageLaterality"), image.get("Laterality"))
        side = stated_side(image) or ("both" if both else _side(series) or _side(study))
        midline = bool(regions) and regions <= set(_TABLES["midline"])
        modality = modality_family(attribute_text(image.get("Modality")))
        return cls(modality, regions, "" if midline else side, tuple(words_of(study)))

    def same_part(self, other: "Kind") -> bool:
        """Tell whether two images are of one modality, and show a region in common."""
        if self.modality != other.modality:
            return False
        if self.regions and other.regions:
            return bool(self.regions & other.regions)
        named = self.regions.intersection(other.description) or other.regions.intersection(self.description)
        return bool(named) or self.description == other.description

    def serves_for(self, other: "Kind", report: str = "") -> bool:
        """Tell whether this earlier image can be compared with `other`.

        Of a paired part, its `report` may name the side that it lacks. Elsewhere a report's sides are its findings'.
        """
        paired = not self.regions.union(other.regions).isdisjoint(_PAIRED)
        side = self.side or (_side(_LEFT_AS_VERB.sub("", report)) if paired else "")
        return self.same_part(other) and {side, other.side} != {"left", "right"}
