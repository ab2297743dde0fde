"""A statement: the part of a Chinese clause that says one thing of one list of sites."""

from dataclasses import dataclass, field
from typing import NamedTuple

from mrg.plugins.extractors.lexicon.matching import Mark
from mrg.sdk import FindingState, package_yaml

DESCRIPTIONS = package_yaml(__package__, "descriptions.yaml")
SURGERY = "postoperative change"
MOST = 12
"""The most sites of one statement, and lesions that one detail describes. It bounds the time that a report takes."""

TYPES = frozenset(DESCRIPTIONS["lesions"])
"""The attributes that say what a lesion is made of."""
_HARMLESS = frozenset([*DESCRIPTIONS["opposites"], *DESCRIPTIONS["modifiers"], *DESCRIPTIONS["unseen"]])


class Site(NamedTuple):
    """Where something is said to be."""

    side: str | None = None
    place: str | None = None
    part: str | None = None

    @property
    def whole(self) -> str | None:
        """The place with its part, as a finding gives it."""
        return f"{self.place}, {self.part}" if self.place and self.part and "," not in self.place else self.place

    @property
    def is_superficial(self) -> bool:
        """Whether it is in the layers that cover an organ, and so not in the organ."""
        return self.part in DESCRIPTIONS["superficial"]


class Quality(NamedTuple):
    """An attribute, or that something lacks it."""

    attribute: str
    denied: bool = False


class Head(NamedTuple):
    """The name of a finding, with the details that stand before it."""

    mark: Mark
    details: list[Mark]


@dataclass(slots=True)
class Statement:
    """The marks of one statement, sorted by what they do. Its span counts from the start of its clause."""

    start: int
    end: int
    kinds: set[str] = field(default_factory=set)
    """The kinds of all its marks."""
    sites: list[Site] = field(default_factory=list)
    heads: list[Head] = field(default_factory=list)
    qualities: list[Quality] = field(default_factory=list)
    """The attributes that no head follows."""
    details: list[Mark] = field(default_factory=list)
    """The sizes and changes that no head follows."""
    aspects: list[str] = field(default_factory=list)
    unknown: int = 0
    """The number of characters that are in no term."""
    unknown_end: int = 0
    """Of those, the number after its last term."""
    has_unknown_subject: bool = False
    """Whether it is about something that the lexicon lacks: 滑膜增厚."""
    whose: str | None = None
    """The one side that it begins with, as 左侧大者 does and 大者位于左侧 does not."""

    def names(self, finding: str) -> bool:
        """Tell whether a finding is among its heads."""
        return any(head.mark.value == finding for head in self.heads)

    @property
    def denied(self) -> bool:
        """Whether a negation reaches what it names."""
        return "denial" in self.kinds

    @property
    def state(self) -> FindingState:
        """The state of what it names."""
        return "absent" if self.denied else "uncertain" if "doubt" in self.kinds else "present"

    @property
    def normal(self) -> bool:
        """Whether it calls its subject normal."""
        if "normal" in self.kinds:
            return self.kinds.isdisjoint({"denial", "not"})
        return self.denied and "abnormal" in self.kinds and not self.heads

    @property
    def has_predicate(self) -> bool:
        """Whether it says anything of its subject. 多发 and 新发 do not, until something follows them."""
        return (
            bool(self.heads)
            or any(quality.attribute not in DESCRIPTIONS["modifiers"] for quality in self.qualities)
            or any(mark.kind == "change" and mark.value != "new" for mark in self.details)
            or "fine" in self.kinds
            or self.normal
        )

    @property
    def is_abnormal(self) -> bool:
        """Whether it gives its subject an attribute that a normal organ lacks."""
        return any(not denied and attribute not in _HARMLESS for attribute, denied in self.qualities)

    @property
    def is_suspect(self) -> bool:
        """Whether its words that are in no term may state a finding."""
        if self.denied or self.kinds & {"prior", "advice"}:
            return self.denied and "normal" in self.kinds and not self.heads  # 未见正常腺体
        if self.has_predicate or self.details:
            return self.unknown_end >= 2
        return bool(self.kinds & {"abnormal", "normal"}) or self.unknown >= (
            1 if "see" in self.kinds or self.sites else 2
        )
