"""Cutting a Chinese clause into statements, and sorting each one's marks."""

from collections.abc import Sequence

from mrg.plugins.extractors.lexicon.chinese.senses import senses_of
from mrg.plugins.extractors.lexicon.chinese.statements import (
    DESCRIPTIONS,
    MOST,
    SURGERY,
    TYPES,
    Head,
    Quality,
    Site,
    Statement,
)
from mrg.plugins.extractors.lexicon.lexicon import organ_of
from mrg.plugins.extractors.lexicon.matching import Mark

_SITE = frozenset({"side", "place", "part"})
_SUBJECT = _SITE | {"parenchyma"}
_KNOWN_SUBJECT = frozenset({"place", "part", "parenchyma", "refers", "above"})
_OPENING = _SUBJECT | {"other", "see", "inner", "denial", "doubt", "aside", "advice", "another"}
"""After a predicate, these kinds begin the next statement."""
_LANDMARK = _SUBJECT | {"size", "join", "inner", "around"}
_SILENT = frozenset({"word", "unknown", "filler"})
_SAYING = frozenset(
    {"attribute", "quality", "finding", "size", "fine", "normal", "see", "denial", "relative", "located"}
)
"""The first of these kinds ends a statement's subject."""
_SHADOWS = frozenset(DESCRIPTIONS["shadows"])
_MOST_MARKS = 120
"""A longer statement is cut, so that the time stays in proportion to the text."""


def statements_of(marks: Sequence[Mark], comparing: bool) -> list[Statement]:
    """Cut a clause's marks into statements. `comparing` is whether its sentence has mentioned a prior."""
    terms = list(senses_of(marks, comparing))
    last = next((senses for senses in reversed(terms) if senses[0].kind not in _SILENT), None)
    builders = [_Builder(marks[0].start if marks else 0)]
    for senses in terms:
        builder = builders[-1]
        if senses is last and _is_late_denial(senses, terms) and builder.statement.has_predicate:
            builder.deny(senses[0])
            continue
        if builder.is_ended_by(senses):
            builders.append(_Builder(senses[0].start, builder if builder.lists(senses) else None))
        for mark in senses:
            builders[-1].add(mark)
    return [builder.finish() for builder in builders]


def _is_late_denial(senses: Sequence[Mark], terms: Sequence[Sequence[Mark]]) -> bool:
    """Tell whether a clause's last known term denies what is before it: 积液未见, 声影不明显."""
    has_object = any(mark.kind == "finding" for mark in senses) or terms[-1][0].kind == "unknown"
    return any(mark.kind == "denial" for mark in senses) and not has_object


def _completed(sites: Sequence[Site]) -> list[Site]:
    """Give each site of a list what it shares with its neighbours: 左、右腋下, 右肺上叶及下叶."""
    completed: list[Site] = []
    for site, following in zip(sites, [*sites[1:], Site()], strict=False):
        previous = completed[-1] if completed else Site()
        place = site.place or (previous.place and organ_of(previous.place)) or following.place
        is_related = place is None or previous.place is None or organ_of(place) == organ_of(previous.place)
        inherits = is_related and place not in DESCRIPTIONS["midline"]
        completed.append(Site(site.side or (previous.side if inherits else None), place, site.part))
    return list(dict.fromkeys(completed))[:MOST]


class _Builder:
    """Sorts marks into one statement.

    listed_after: the statement before it in a list, whose cues reach it: 未见胸腔积液及心包积液.
    """

    def __init__(self, start: int, listed_after: "_Builder | None" = None) -> None:
        carried = listed_after.statement.kinds & {"denial", "doubt", "other"} if listed_after else set()
        self.statement: Statement = Statement(start, start, carried)
        self._listed_after = listed_after
        self._last = Mark("", "", start, start)
        """The last mark that counted."""
        self._signs: list[str] = []
        self._has_echo = False
        """Whether an attribute that is a lesion by itself waits for a head."""
        self._before_place: Site | None = None
        self._joined = 0
        """How many of the qualities that wait for a head stand before a 及."""
        self._is_listing = False
        """Whether a 及 has followed the last head."""
        self._count = 0

    def lists(self, senses: Sequence[Mark]) -> bool:
        """Tell whether a term begins the next item of a list of findings."""
        if self._count >= _MOST_MARKS:
            return True
        return self._last.kind == "join" and bool(self.statement.heads) and senses[0].kind in _SITE

    def is_ended_by(self, senses: Sequence[Mark]) -> bool:
        """Tell whether a term begins the next statement."""
        statement, kind = self.statement, senses[0].kind
        if self._count >= _MOST_MARKS:
            return True
        is_seen = not statement.kinds.isdisjoint({"see", "denial"})
        awaits_head = is_seen and not (statement.heads or self._has_echo or self._signs)
        if kind in _SUBJECT:
            if self._last.kind == "relative" or ("located" in statement.kinds and not statement.has_predicate):
                return False
            if awaits_head and not statement.normal:
                return self._has_state() and not self._is_described(senses[0])
            is_measured = any(mark.value[0].isdigit() for mark in statement.details)
            return statement.has_predicate or is_measured or (is_seen and bool(self._signs))
        if kind == "finding" and statement.sites and not awaits_head:
            return self._has_state()
        if kind in ("aspect", "sign", "unknown") and not is_seen:  # Text without commas: 大小正常回声不均.
            return statement.normal or (kind != "unknown" and "quality" in statement.kinds and not statement.heads)
        return kind in _OPENING and (statement.has_predicate or (is_seen and bool(self._signs)))

    def _has_state(self) -> bool:
        return any(quality.attribute in DESCRIPTIONS["states"] for quality in self.statement.qualities)

    def _is_described(self, mark: Mark) -> bool:
        """Tell whether a site is the noun of the state before it, as in 乳腺见扩张导管, and no new subject."""
        place = self.statement.sites[-1].place if self.statement.sites else None
        if mark.kind != "place":
            return mark.kind == "part"
        return place is None or place in DESCRIPTIONS["regions"] or mark.value.startswith(f"{place},")

    def deny(self, mark: Mark) -> None:
        """Apply a denial that follows this statement, and the list that it ends."""
        self.statement.end = mark.end
        builder: _Builder | None = self
        while builder:
            builder.statement.kinds.add("denial")
            builder.statement.qualities = [Quality(attribute, True) for attribute, _ in builder.statement.qualities]
            builder = builder._listed_after

    def add(self, mark: Mark) -> None:
        """Take the next mark."""
        statement, kind, last = self.statement, mark.kind, self._last.kind
        statement.end, self._count = mark.end, self._count + 1
        if kind in _SILENT or (kind == "fine" and last == "not"):
            self._add_unknown({"unknown": 1, "fine": 2}.get(kind, 0))
            return
        if last == "relative" and (kind in _LANDMARK or mark.value == "focal"):
            return  # 距乳头2cm is neither a site nor a size.
        if kind == "same side" and statement.sites and self._last.start != mark.start:
            return  # 胆总管远端 is a part of the duct.
        if kind == "denial" and last in ("see", "single") and "see" in statement.kinds:
            mark = mark._replace(kind="not")  # 见一无强化结节 is a nodule that does not enhance.
        self._sort(mark)
        statement.kinds.add(mark.kind)
        statement.unknown_end, self._last = 0, mark

    def _add_unknown(self, count: int) -> None:
        statement = self.statement
        statement.unknown += count
        if count and self._last.kind == "not":
            self._last = self._last._replace(kind="")
        if self._last.kind != "relative":
            statement.unknown_end += count
        if statement.kinds <= {"side", "same side"}:
            statement.has_unknown_subject = statement.unknown >= (1 if statement.sites else 2)

    def _sort(self, mark: Mark) -> None:
        statement = self.statement
        if mark.kind in _KNOWN_SUBJECT and statement.kinds.isdisjoint(_SAYING):
            statement.has_unknown_subject = False
        match mark.kind:
            case "side" | "place" | "part":
                self._add_site(mark)
            case "beside" if self._before_place and self._last.kind == "place" and not statement.unknown_end:
                statement.sites[-1] = self._before_place  # 肝右叶下腔静脉旁 is in the liver.
            case "join":
                self._joined, self._is_listing = len(statement.qualities), True
            case "aspect" if mark.value == "echo" and self._last.kind == "attribute" and "see" in statement.kinds:
                self._has_echo = True  # 见一不均质回声
            case "attribute" | "quality":
                self._add_quality(mark)
            case "finding":
                self._add_head(mark)
            case "also denied" if statement.denied and not any(site.is_superficial for site in statement.sites):
                self._add_head(mark)
            case "change" if statement.denied and mark.value not in ("new", "resolved"):
                statement.details.append(mark._replace(value="unchanged"))
            case "size" | "change":
                statement.details.append(mark)
            case "aspect":
                statement.aspects.append(mark.value)
            case "sign":
                self._signs.append(mark.value)

    def _add_site(self, mark: Mark) -> None:
        sites, last = self.statement.sites, self._last
        is_abbreviated = mark.kind == last.kind == "place" and mark.end - last.start == 2  # 肝胆胰脾 is a list.
        if not sites or last.kind == "join" or is_abbreviated:
            sites.append(Site())
        site = sites[-1]
        if mark.kind == "side":
            sites[-1] = site._replace(side=mark.value if site.side in (None, mark.value) else "bilateral")
            if "located" not in self.statement.kinds:
                self.statement.whose = mark.value if len(sites) == 1 and sites[0].side != "bilateral" else None
        elif mark.kind == "part":
            sites[-1] = site._replace(part=mark.value)
        elif not (site.place or "").startswith(f"{mark.value},"):
            self._before_place = site if site.place else None
            sites[-1] = site._replace(place=mark.value)

    def _add_quality(self, mark: Mark) -> None:
        is_negated = self._last.kind == "not"
        opposite = DESCRIPTIONS["opposites"].get(mark.value) if is_negated else None
        denied = self.statement.denied or is_negated
        self.statement.qualities.append(Quality(opposite) if opposite else Quality(mark.value, denied))
        self._has_echo = self._has_echo or (mark.kind == "attribute" and mark.value in TYPES)

    def _add_head(self, mark: Mark) -> None:
        statement, heads = self.statement, self.statement.heads
        if mark.kind == "also denied":
            heads.append(Head(mark, [*statement.details, *self._attributes(mark, statement.qualities)]))
            return
        self._add_listed_head(mark)
        details = [*statement.details, *self._attributes(mark, statement.qualities)]
        statement.qualities, statement.details = [], []
        self._has_echo, self._joined, self._is_listing = False, 0, False
        if mark.value == SURGERY:  # What was operated on is gone: 肿物切除术后.
            heads[:] = [head for head in heads[-2:] if head.mark.value == SURGERY or head.mark.start == mark.start]
        if heads and self._last.kind == "finding" and mark.value in ("lesion", heads[-1].mark.value):
            heads[-1].details.extend(details)
        else:
            heads.append(Head(mark, details))

    def _attributes(self, head: Mark, qualities: Sequence[Quality]) -> list[Mark]:
        held = (attribute for attribute, denied in qualities if self.statement.denied or not denied)
        return [head._replace(kind="attribute", value=attribute) for attribute in held]

    def _add_listed_head(self, mark: Mark) -> None:
        """Add the first of two findings that share a noun: 囊性及实性结节, 条索及小结节影."""
        statement = self.statement
        before, after = statement.qualities[: self._joined], statement.qualities[self._joined :]
        first, second = ({quality.attribute for quality in qualities} for qualities in (before, after))
        if first & _SHADOWS and mark.value in ("nodule", "mass") and not second & TYPES:
            statement.heads.append(Head(mark._replace(value="opacity"), self._attributes(mark, before)))
            statement.qualities = after
        elif first & TYPES and second & TYPES:
            statement.heads.append(Head(mark, self._attributes(mark, before)))
            statement.qualities = [quality for quality in before if quality.attribute == "multiple"] + after

    def _is_echo_a_lesion(self) -> bool:
        """Tell 见点状强回声 and 左叶低回声, which name a lesion, from 呈低回声, which describes something."""
        statement = self.statement
        if statement.heads:
            return self._is_listing
        if Quality("dilated") in statement.qualities:  # 导管囊状扩张
            return False
        if statement.kinds & {"see", "denial"}:
            return True
        is_diffuse = Quality("diffuse") in statement.qualities
        is_placed = "single" in statement.kinds or not statement.kinds.isdisjoint(_SITE)
        return is_placed and not is_diffuse and statement.kinds.isdisjoint({"as", "refers", "located"})

    def finish(self) -> Statement:
        """Return the statement, with what its words imply."""
        statement = self.statement
        if self._has_echo and self._is_echo_a_lesion():
            self._add_head(Mark("finding", "lesion", statement.start, statement.end))
        if "advice" in statement.kinds:
            statement.heads, statement.qualities, statement.details = [], [], []
            statement.kinds, self._signs = {"advice"}, []
        if "complaint" in statement.kinds and statement.kinds.isdisjoint({"see", "denial"}):
            statement.heads = [head for head in statement.heads if head.mark.value == SURGERY]
        if "flow" in statement.aspects and not statement.heads:  # 点状 and 少量 describe the flow, and not the lesion.
            statement.qualities = [
                quality for quality in statement.qualities if quality.attribute in DESCRIPTIONS["flow"]
            ]
            statement.details = [mark for mark in statement.details if mark.kind != "size"]
        if statement.normal:
            lacking = filter(None, map(DESCRIPTIONS["normal"].get, statement.aspects))
            statement.qualities += [Quality(attribute, denied=True) for attribute in lacking]
        elif "quality" not in statement.kinds:
            statement.qualities += [Quality(sign, statement.denied) for sign in self._signs]
        statement.sites = _completed(statement.sites)
        if self._last.value == "adjective" and self._last.end == statement.end:  # 右叶较大 is about the lobe.
            statement.kinds.discard("refers")
        if "most" in statement.kinds:
            statement.whose = None
        return statement
