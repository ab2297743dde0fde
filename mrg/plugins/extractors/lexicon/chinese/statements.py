"""Cutting a Chinese clause into statements, each of which says one thing of one list of sites."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import NamedTuple

from mrg.plugins.extractors.lexicon.matching import Mark
from mrg.sdk import FindingState, is_han, package_yaml

DESCRIPTIONS = package_yaml(__package__, "descriptions.yaml")
SURGERY = "postoperative change"
MOST = 12
"""The most sites of one statement, and lesions that one detail describes. It bounds the time that a report takes."""

_SITE = ("side", "place", "part")
_OPENING = frozenset({*_SITE, "parenchyma", "other", "see", "inner", "denial", "doubt"})
"""After a predicate, these kinds begin the next statement."""
_ORDER = {kind: rank for rank, kind in enumerate([*_SITE, "inner", "denial", "not", "size", "attribute"])}
"""The order in which the senses of one term are read. Any other kind follows."""


class Site(NamedTuple):
    """Where something is said to be."""

    side: str | None = None
    place: str | None = None
    part: str | None = None

    @property
    def whole(self) -> str | None:
        """The place with its part, as a finding gives it."""
        return f"{self.place}, {self.part}" if self.place and self.part and "," not in self.place else self.place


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

    @property
    def denied(self) -> bool:
        """Whether a negation reaches what it names."""
        return "denial" in self.kinds

    @property
    def state(self) -> FindingState:
        """The state of what it names."""
        return "absent" if self.denied else "uncertain" if "doubt" in self.kinds else "present"

    @property
    def is_abnormal(self) -> bool:
        """Whether it gives its subject an attribute that a normal organ lacks."""
        harmless = (*DESCRIPTIONS["opposites"], *DESCRIPTIONS["modifiers"], *DESCRIPTIONS["unseen"])
        return any(not denied and attribute not in harmless for attribute, denied in self.qualities)

    @property
    def is_suspect(self) -> bool:
        """Whether the words that are in no term may state a finding."""
        return not self.denied and ("abnormal" in self.kinds or self.unknown >= (1 if "see" in self.kinds else 2))

    @property
    def normal(self) -> bool:
        """Whether it calls its subject normal."""
        if "normal" in self.kinds:
            return self.kinds.isdisjoint({"denial", "not"})
        return self.denied and "abnormal" in self.kinds and not self.heads

    @property
    def has_predicate(self) -> bool:
        """Whether it says anything of its subject."""
        said = any(quality.attribute not in DESCRIPTIONS["modifiers"] for quality in self.qualities)
        return said or bool(self.heads) or not self.kinds.isdisjoint({"normal", "fine", "change"}) or self.normal


def _senses(marks: Sequence[Mark], comparing: bool) -> Iterator[list[Mark]]:
    """Yield the senses of each term that hold where it stands: 增强 is hyperechoic after 回声, and not after 纹理."""
    aspect, described = "", False
    for _, group in groupby(marks, key=lambda mark: mark.start):
        senses = sorted(group, key=lambda mark: _ORDER.get(mark.kind, len(_ORDER)))
        kinds = {mark.kind: mark for mark in senses}
        states = [mark for mark in senses if mark.kind == "state" and mark.value.startswith(f"{aspect}/")]
        comparing = comparing or "prior" in kinds
        if comparing and "trend" in kinds:
            senses = [kinds["trend"]._replace(kind="change")]
        elif states:
            senses = [mark._replace(kind="quality", value=mark.value.partition("/")[2]) for mark in states]
        elif described and "area" in kinds:
            senses = [kinds["area"]._replace(kind="finding")]
        elif kinds.keys() <= {"state", "trend", "area"}:
            senses = [senses[0]._replace(kind="unknown")]
        elif "aspect" in kinds:
            aspect = kinds["aspect"].value
        described = senses[-1].kind == "attribute" or (described and "aspect" in kinds and aspect == "echo")
        yield senses


class _Builder:
    """Sorts marks into one statement."""

    def __init__(self, start: int, kinds: set[str]) -> None:
        self.statement = Statement(start, start, kinds)
        self._last = Mark("", "", start, start)
        self._not = self._relative = self._listing = self._bare = False
        self._signs: list[str] = []
        self._before_place: Site | None = None

    def is_ended_by(self, senses: Sequence[Mark]) -> bool:
        """Tell whether a term begins the next statement."""
        statement, kind = self.statement, senses[0].kind
        if kind in (*_SITE, "parenchyma") and (self._relative or "located" in statement.kinds):
            return False
        is_measured = kind in _SITE and any(mark.value[0].isdigit() for mark in statement.details)
        return kind in _OPENING and (statement.has_predicate or is_measured)

    def carried(self) -> set[str]:
        """Return the kinds that reach into the next item of a list: 未见胸腔积液及心包积液."""
        return self.statement.kinds & {"denial", "doubt", "other"} if self._listing and self.statement.heads else set()

    def add(self, mark: Mark) -> None:
        """Take the next mark."""
        statement, kind = self.statement, mark.kind
        statement.end = mark.end
        if kind in ("word", "unknown", "filler"):
            statement.unknown += kind == "unknown" or (kind == "word" and is_han(mark.value))
            return
        if self._relative and kind in (*_SITE, "parenchyma", "size", "join"):
            return
        if kind == "denial" and "see" in statement.kinds and self._last.kind in ("see", "single"):
            kind = "not"  # 见一无强化结节 is a nodule that does not enhance.
        if kind in _SITE:
            self._add_site(mark)
        elif kind == "beside" and self._before_place and self._last.kind == "place":
            statement.sites[-1] = self._before_place
        elif kind in ("attribute", "quality"):
            self._add_quality(mark)
        elif kind == "finding" or (
            kind == "also denied" and statement.denied and not any(site.part for site in statement.sites)
        ):
            self._add_head(mark)
        elif (
            kind == "change"
            and (statement.denied or self._not)
            and mark.value in ("larger", "smaller", "worse", "better")
        ):
            statement.details.append(mark._replace(value="unchanged"))
        elif kind in ("size", "change"):
            statement.details.append(mark)
        elif kind == "aspect":
            statement.aspects.append(mark.value)
        elif kind == "sign":
            self._signs.append(mark.value)
        if kind == "fine" and self._not:
            kind, statement.unknown = "unknown", statement.unknown + 2
        statement.kinds.add(kind)
        self._not, self._relative, self._listing = kind == "not", kind == "relative", kind == "join"
        self._last = mark

    def _add_site(self, mark: Mark) -> None:
        sites, last = self.statement.sites, self._last
        # 肝胆胰脾 is a list without commas.
        is_abbreviated = mark.kind == last.kind == "place" and mark.end - last.start == 2
        if not sites or self._listing or is_abbreviated:
            sites.append(Site())
        site = sites[-1]
        if mark.kind == "side":
            is_both = last.kind == "side" and site.side != mark.value
            sites[-1] = site._replace(side="bilateral" if is_both else mark.value)
        elif mark.kind == "part":
            sites[-1] = site._replace(part=mark.value)
        elif not (site.place or "").startswith(f"{mark.value},"):
            self._before_place = site if site.place else None
            sites[-1] = site._replace(place=mark.value)

    def _add_quality(self, mark: Mark) -> None:
        attribute, denied = mark.value, self.statement.denied or self._not
        opposite = DESCRIPTIONS["opposites"].get(attribute) if self._not else None
        self.statement.qualities.append(Quality(opposite) if opposite else Quality(attribute, denied))
        self._bare = self._bare or (mark.kind == "attribute" and attribute in DESCRIPTIONS["lesions"])

    def _add_head(self, mark: Mark) -> None:
        statement = self.statement
        held = [quality.attribute for quality in statement.qualities if quality.denied <= statement.denied]
        details = [*statement.details, *(mark._replace(kind="attribute", value=attribute) for attribute in held)]
        statement.qualities, statement.details, self._bare = [], [], False
        heads = statement.heads
        if mark.value == SURGERY:  # What was operated on is gone: 肿物切除术后.
            heads[:] = [head for head in heads if head.mark.value == SURGERY or head.mark.start == mark.start]
        if heads and not self._listing and (mark.value in ("lesion", heads[-1].mark.value)):
            heads[-1].details.extend(details)
        else:
            heads.append(Head(mark, details))

    def finish(self) -> Statement:
        """Return the statement, with what its words imply."""
        statement = self.statement
        if self._bare and not statement.heads and not statement.kinds.isdisjoint({"see", "denial", "single"}):
            self._add_head(Mark("finding", "lesion", statement.start, statement.end))
        if statement.normal:
            lacking = filter(None, map(DESCRIPTIONS["normal"].get, statement.aspects))
            statement.qualities += [Quality(attribute, denied=True) for attribute in lacking]
        elif "quality" not in statement.kinds:
            statement.qualities += [Quality(sign, statement.denied) for sign in self._signs]
        statement.sites = _completed(statement.sites)
        return statement


def _completed(sites: Sequence[Site]) -> list[Site]:
    """Give each site of a list what it shares with its neighbours: 左、右腋下, 右肺上叶及下叶."""
    completed: list[Site] = []
    for site, following in zip(sites, [*sites[1:], Site()], strict=False):
        previous = completed[-1] if completed else Site()
        if site.place is None:
            place = previous.place and previous.place.partition(",")[0]
            site = site._replace(place=place or following.place)
        completed.append(site._replace(side=site.side or previous.side))
    return list(dict.fromkeys(completed))[:MOST]


def statements_of(marks: Sequence[Mark], comparing: bool) -> list[Statement]:
    """Cut a clause's marks into statements. `comparing` is whether its sentence has mentioned a prior."""
    statements: list[Statement] = []
    builder = _Builder(marks[0].start if marks else 0, set())
    for senses in _senses(marks, comparing):
        if builder.is_ended_by(senses):
            statements.append(builder.finish())
            builder = _Builder(senses[0].start, builder.carried() if senses[0].kind in _SITE else set())
        for mark in senses:
            builder.add(mark)
    return [*statements, builder.finish()]
