"""Turning the statements of a Chinese report into mentions.

A statement names a lesion, adds to one, or describes an organ. Details follow their lesion in clauses of their own:
左侧乳腺见一低回声结节，大小约…，边界清晰. So the reader keeps the lesions to which the next details belong.
"""

from collections.abc import Iterable, Sequence
from itertools import product

from mrg.plugins.extractors.lexicon.chinese.groups import Group, is_among, is_plural
from mrg.plugins.extractors.lexicon.chinese.sites import Sites
from mrg.plugins.extractors.lexicon.chinese.statements import DESCRIPTIONS, MOST, SURGERY, Head, Site, Statement
from mrg.plugins.extractors.lexicon.lexicon import Lexicon
from mrg.plugins.extractors.lexicon.matching import Mark
from mrg.plugins.extractors.lexicon.mentions import INTERVAL_CHANGE, Mention
from mrg.sdk import FindingState, Span

_GENERAL = frozenset(DESCRIPTIONS["general"])
_INTRODUCING = frozenset({"see", "denial", "doubt", "doubt after", "single"})
"""With any of these kinds, a statement names a lesion for the first time."""
_CUES_ALONE = frozenset({"doubt", "doubt after", "denial", "each", "refers", "aside"})
_TYPES = frozenset(DESCRIPTIONS["lesions"])


class Reader:
    """What has been read of one report, and what its next statement is about."""

    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        self._sites = Sites()
        self._mentions: list[Mention] = []
        self._latest: list[Mention] = []
        """The mentions of the last statement."""
        self._lesions: list[Mention] = []
        """The latest lesions of this organ, to which a clause may refer."""
        self._open: list[Mention] = []
        """What the next details describe: lesions, or an organ's abnormal state."""
        self._inner: list[Mention] = []
        """What was last seen inside that."""
        self._group: Group | None = None
        """The lesions that are being described one by one."""
        self._is_history = False
        """Whether this sentence has a label such as 临床诊断."""
        self._span: Span = (0, 0)
        self._sentence = 0
        """Where this sentence begins."""
        self._comparison: Span | None = None
        self.comparing = False
        """Whether this sentence has mentioned a prior."""

    def mentions(self) -> list[Mention]:
        """Return all that was mentioned. A prior that is named, with no change, is a mention too."""
        if self._comparison and not any(mention.change for mention in self._mentions):
            self._mentions.append(Mention(INTERVAL_CHANGE, *self._comparison, state="absent", change="unchanged"))
        return sorted(self._mentions, key=lambda mention: mention.start)

    def pause(self, stop: str) -> None:
        """Note the mark that ended a clause. It is empty at the end of a sentence."""
        self._sites.stop = stop
        if not stop:
            self._sentence, self.comparing, self._is_history = self._span[1], False, False

    def read(self, statement: Statement, offset: int) -> bool:
        """Read a statement of the clause that begins at `offset`. Return False if it may state what was not read."""
        self._span, count = (offset + statement.start, offset + statement.end), len(self._mentions)
        if "prior" in statement.kinds:
            self.comparing, self._comparison = True, self._comparison or self._span
        if statement.kinds & {"history", "heading"}:
            self._is_history = "history" in statement.kinds
        if "advice" in statement.kinds or (self._is_history and not statement.names(SURGERY)):
            return True
        if statement.has_unknown_subject and not statement.heads:
            return self._pass_over(statement)
        if referents := self._referents(statement):
            self._open, self._inner = referents, []
            self._describe_lesions(statement)
        elif statement.heads:
            self._name(statement)
        elif self._is_about_open(statement):
            self._describe_lesions(statement)
        elif not self._describe_organ(statement):
            return False
        self._apply_late_cues(statement, self._mentions[count:])
        self._sites.stop = ","
        return not statement.is_suspect

    def _pass_over(self, statement: Statement) -> bool:
        """Read nothing in what is said of an unknown thing. Return whether that is surely no finding."""
        if statement.sites or self._sites.stop == "":
            self._move(statement)
            self._open, self._inner = [], []
        return not (statement.is_abnormal or statement.is_suspect)

    def _mention(self, name: str, site: Site, state: FindingState, details: Iterable[Mark]) -> Mention:
        if site.is_superficial and site.place not in DESCRIPTIONS["regions"]:
            site = site._replace(place="soft tissue")
        mention = Mention(name, *self._span, state=state, side=site.side, place=site.place, part=site.part)
        for mark in details:
            mention.describe(mark)
        self._mentions.append(mention)
        return mention

    def _state(self, name: str, site: Site, state: FindingState, details: Sequence[Mark]) -> Mention:
        """Return the mention of an organ's state. To describe a state twice is to mention it once."""
        for mention in self._mentions[-MOST:]:
            if (mention.name, mention.state, Site(mention.side, mention.place, mention.part)) == (name, state, site):
                for mark in details:
                    mention.describe(mark)
                return mention
        return self._mention(name, site, state, details)

    def _move(self, statement: Statement) -> list[Site]:
        organ, sites = self._sites.organ, self._sites.of(statement)
        if self._sites.organ != organ:
            self._lesions = []
        return sites

    def _apply_late_cues(self, statement: Statement, new: list[Mention]) -> None:
        """Apply a doubt or a denial that follows its findings: 囊肿可能, 囊肿，可能性大 and 积液：无."""
        is_alone = not statement.unknown and statement.kinds <= _CUES_ALONE
        for mention in self._latest if is_alone else new:
            if "doubt after" in statement.kinds:
                mention.state = "uncertain" if mention.state == "present" else mention.state
            elif is_alone and statement.denied:
                mention.state = "absent"
        self._latest = new

    def _referents(self, statement: Statement) -> list[Mention]:
        """Return the lesions that a statement mentions again, as 上述结节 and 左侧大者 do."""
        kinds, names = statement.kinds, {head.mark.value for head in statement.heads}
        if not self._lesions or (names and not (names <= _GENERAL and kinds.isdisjoint(_INTRODUCING))):
            return []
        if "above" in kinds or self._is_of_all(statement):
            return [lesion for lesion in self._lesions if lesion.start >= self._sentence] or self._lesions
        side = statement.sites[0].side if statement.sites else None
        on_its_side = [lesion for lesion in self._lesions if side and lesion.side in (side, "bilateral")]
        referents = on_its_side[-1:] or self._open or self._lesions[-1:]
        attributes = {mark.value for head in statement.heads for mark in head.details if mark.kind == "attribute"}
        if "refers" in kinds:
            alike = [lesion for lesion in self._lesions if attributes and attributes <= set(lesion.attributes)]
            return referents if side else alike or referents
        if not names and ("located" in kinds or self._picks_one(statement)):
            return referents
        is_same = names <= {"lesion", "nodule", referents[0].name} and attributes <= set(referents[0].attributes)
        is_there = kinds.isdisjoint({"place", "parenchyma"}) and (on_its_side or not side)
        return referents if names and is_same and is_there else []

    def _is_of_all(self, statement: Statement) -> bool:
        """Tell whether a 均 must reach further back than the open lesion, because that is only one: 边界均清晰."""
        if "each" not in statement.kinds or "inner" in statement.kinds or statement.heads or statement.sites:
            return False
        lone = [m for m in self._open if is_among(m, self._lesions) and not is_plural(m) and m.side != "bilateral"]
        return bool(statement.qualities) and len(lone) == len(self._open) == 1

    def _picks_one(self, statement: Statement) -> bool:
        """Tell whether a statement with no noun is about one of the open lesions: 另一个呈囊性, 左叶大小约5mm."""
        if not self._open or statement.kinds & {"see", "denial", "place"}:
            return False
        last = self._open[-1]
        is_spread = bool(self._group and self._group.has_no_side and is_among(last, self._group.members))
        is_split = is_spread or last.side == "bilateral" or len(self._companions(last)) > 1
        is_measured = ("size" in statement.aspects or statement.details) and not statement.has_predicate
        return "single" in statement.kinds or bool(statement.whose and is_split and is_measured and self._sites.stop)

    def _is_about_open(self, statement: Statement) -> bool:
        """Tell whether a statement goes on with what is being described, and does not turn to an organ."""
        if not self._open or statement.kinds & {"place", "parenchyma", "other"} or statement.has_unknown_subject:
            return False
        first, parts = self._open[0], {site.part for site in statement.sites if site.part}
        sides = {None, *(mention.side for mention in (*self._open, *self._companions(first)))}
        if first.side in ("left", "right") and any(site.side not in sides for site in statement.sites):
            return False
        if is_among(first, self._lesions):
            return not parts or (parts == {"wall"} and first.name in _GENERAL)
        return not parts and not statement.heads and not self._states(statement, Site(place=first.place))

    def _is_inside(self, statement: Statement) -> bool:
        """Tell whether what a statement names lies in or around the lesion that is being described."""
        if "another" in statement.kinds or not self._is_about_open(statement):
            return False
        words = {mark.value for head in statement.heads for mark in (head.mark, *head.details)}
        if "nodule" in words:
            return statement.denied and "inner" in statement.kinds
        is_content = not words.isdisjoint(DESCRIPTIONS["contents"]) or (
            "anechoic" in words and "single" not in statement.kinds
        )
        is_solid = self._open[0].name in ("nodule", "mass")
        return "inner" in statement.kinds or (is_content and is_solid and not statement.sites)

    def _is_in_channel(self, statement: Statement) -> bool:
        """Tell whether a statement names what lies in an abnormal duct or vessel: 门静脉增宽，内见低回声."""
        is_within = "inner" in statement.kinds and not (statement.sites or statement.denied)
        return is_within and bool(self._open) and "," in (self._open[-1].place or "") and self._sites.stop == ","

    def _name(self, statement: Statement) -> None:
        """Add the findings that a statement names, at each of its sites."""
        kinds = statement.kinds
        is_inner = self._is_inside(statement)
        if is_inner or self._is_in_channel(statement):
            hosts = (mention for mention in self._open if mention.attributes == self._open[-1].attributes)
            usual = self._lexicon.usual_places
            sites = list(dict.fromkeys(Site(m.side, m.place or usual.get(m.name), m.part) for m in hosts))
        else:
            sites = self._move(statement)
        if statement.denied and (is_inner or "other" in kinds):
            return  # It denies nothing of the organ as a whole.
        heads = [head for head in statement.heads if not (is_inner and self._is_fluid_part(statement, head))]
        for mention in self._open if len(heads) < len(statement.heads) else ():
            mention.describe(Mark("attribute", "cystic change", *self._span))
        if "single" in kinds and kinds.isdisjoint({"side", "each"}):
            sites = [site._replace(side=None) if site.side == "bilateral" else site for site in sites]
        is_paired = "respectively" in kinds and len(heads) == len(sites)
        pairs = zip(heads, sites, strict=True) if is_paired else product(heads, sites)
        named = [self._mention(head.mark.value, site, statement.state, head.details) for head, site in pairs]
        self._add_details(statement, named[-len(sites) :])
        lesions = [mention for mention in named[-MOST:] if not statement.denied and mention.name != SURGERY]
        if is_inner:
            self._inner = lesions
        else:
            self._open, self._inner, self._lesions = lesions, [], [*self._lesions, *lesions][-MOST:]

    def _is_fluid_part(self, statement: Statement, head: Head) -> bool:
        """Tell whether what is seen inside a lesion is fluid, which is a part of it and no finding."""
        attributes = {mark.value for mark in head.details} if head.mark.value == "lesion" else set()
        is_within = self._open[0].name in _GENERAL and "around" not in statement.kinds
        return "cystic change" in attributes or (is_within and "anechoic" in attributes)

    def _companions(self, mention: Mention) -> list[Mention]:
        """Return the lesions that were named together with one."""
        if self._group and is_among(mention, self._group.members):
            return self._group.members
        return [lesion for lesion in self._lesions if lesion.start == mention.start] or [mention]

    def _single_out(self, statement: Statement) -> list[Mention]:
        """Return the open lesions that a statement describes. One that it picks from several becomes a mention."""
        kinds, last = statement.kinds, self._open[-1]
        if "above" in kinds or not (statement.whose or kinds & {"refers", "located", "single"}):
            return self._inner or self._open
        if not (self._group and is_among(last, self._group.members)):
            self._group = Group(self._companions(last), self._mentions)
        site = statement.sites[0] if statement.sites else Site()
        is_by_part = bool(site.part) and "refers" in kinds and kinds.isdisjoint({"located", "most"})  # 上极者
        if "another" in kinds or (is_by_part and last.part not in (None, site.part) and site.side in (None, last.side)):
            picked = [self._group.another(site.side)]
        elif site.place in DESCRIPTIONS["midline"] and kinds.isdisjoint({"located", "most"}):
            picked = self._group.at_place(site.place)
        elif statement.whose:
            picked = self._group.on_side(statement.whose)
        elif "single" in kinds or is_by_part:
            picked = [last]
        else:
            return self._inner or self._open
        for mention in picked if is_by_part or "single" in kinds else ():
            mention.part = site.part or mention.part
        if is_among(last, self._lesions):
            new = [member for member in self._group.members if not is_among(member, self._lesions)]
            self._lesions = [*self._lesions, *new][-MOST:]
        self._open, self._inner = self._group.turn_to(picked), []
        return picked

    def _describe_lesions(self, statement: Statement) -> None:
        if any(quality.attribute not in DESCRIPTIONS["behind"] for quality in statement.qualities):
            self._inner = []
        described = self._single_out(statement)
        self._add_details(statement, described)
        for mention in described:
            for mark in (mark for head in statement.heads for mark in head.details if mark.kind != "attribute"):
                mention.describe(mark)
            for site in statement.sites if statement.kinds & {"located", "refers"} else ():
                if site.side:
                    mention.describe(Mark("side", site.side, *self._span))
                if not is_plural(mention):
                    mention.part = mention.part or site.part

    def _add_details(self, statement: Statement, mentions: Sequence[Mention]) -> None:
        held = (
            DESCRIPTIONS["unseen"].get(attribute) if denied else attribute for attribute, denied in statement.qualities
        )
        marks = [*statement.details, *(Mark("attribute", attribute, *self._span) for attribute in held if attribute)]
        lengths = [mark for mark in marks if mark.kind == "size" and mark.value[0].isdigit()]
        if len(lengths) == len(mentions):  # 大小分别约5mm、8mm
            for mention, length in zip(mentions, lengths, strict=True):
                mention.describe(length)
        for mention in mentions:
            has_type = mention is not mentions[-1] and not _TYPES.isdisjoint(mention.attributes)
            for mark in marks:
                if not (has_type and mark.value in _TYPES):
                    mention.describe(mark)

    def _states(self, statement: Statement, site: Site) -> dict[str, bool]:
        """Return the findings that an organ's description names, each with whether it is denied."""
        states: dict[str, bool] = {}
        for attribute, denied in statement.qualities:
            opposite = DESCRIPTIONS["opposites"].get(attribute)
            if denied and attribute == "vascular":
                attribute, denied = DESCRIPTIONS["unseen"][attribute], False
            if name := self._lexicon.finding_at(site.whole or "", opposite or attribute):
                states[name] = states.get(name, True) and (denied or bool(opposite))
        if statement.normal and not statement.aspects and site.place and "," not in site.place:
            states = dict.fromkeys(self._lexicon.denied_by_normal(site.place), True) | states
        return states

    def _describe_organ(self, statement: Statement) -> bool:
        """Add the findings that an organ's description states or denies. Return False if it names none, and should."""
        modifiers = (
            quality.attribute for quality in statement.qualities if quality.attribute in DESCRIPTIONS["modifiers"]
        )
        details = [*statement.details, *(Mark("attribute", attribute, *self._span) for attribute in modifiers)]
        stated = []
        for site in self._move(statement):
            for name, denied in self._states(statement, site).items():
                if not denied:
                    stated.append(self._state(name, site, "present" if statement.denied else statement.state, details))
                elif "other" not in statement.kinds:
                    self._mention(name, site, "absent", ())
        if statement.sites or statement.has_predicate:
            self._open, self._inner = stated[-MOST:], []
        for mark in (mark for mark in statement.details if mark.kind == "change" and not stated):
            is_same = mark.value == "unchanged"
            self._mention(INTERVAL_CHANGE, Site(), "absent" if is_same else "present", [mark])
        return bool(stated) or not statement.is_abnormal
