"""Turning the statements of a Chinese report into mentions: each names a lesion, adds to one, or describes an organ."""

from collections.abc import Iterable, Sequence
from itertools import product

from mrg.plugins.extractors.lexicon.chinese.focus import Focus
from mrg.plugins.extractors.lexicon.chinese.groups import is_plural
from mrg.plugins.extractors.lexicon.chinese.sites import Sites
from mrg.plugins.extractors.lexicon.chinese.statements import DESCRIPTIONS, MOST, SURGERY, TYPES, Site, Statement
from mrg.plugins.extractors.lexicon.lexicon import Lexicon
from mrg.plugins.extractors.lexicon.matching import Mark
from mrg.plugins.extractors.lexicon.mentions import INTERVAL_CHANGE, Mention
from mrg.sdk import FindingState, Span

_CUES_ALONE = frozenset({"doubt", "doubt after", "denial", "each", "refers", "aside"})


class Reader:
    """What has been read of one report."""

    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        self._mentions: list[Mention] = []
        self._sites, self._focus = Sites(), Focus(self._mentions)
        self._latest: list[Mention] = []
        """The mentions of the last statement."""
        self._span: Span = (0, 0)
        self._comparison: Span | None = None
        self._is_history = False
        """Whether this sentence has a label such as 临床诊断."""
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
            self._focus.sentence, self.comparing, self._is_history = self._span[1], False, False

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
        if referents := self._focus.referents(statement, bool(self._sites.stop)):
            self._focus.turn_to(referents)
            self._describe_open(statement)
        elif statement.heads:
            self._name(statement)
        elif self._is_about_open(statement):
            self._describe_open(statement)
        elif not self._describe_organ(statement):
            return False
        self._apply_late_cues(statement, self._mentions[count:])
        self._sites.stop = ","
        return not statement.is_suspect

    def _pass_over(self, statement: Statement) -> bool:
        """Read nothing in what is said of an unknown thing. Return whether that is surely no finding."""
        if statement.sites or not self._sites.stop:
            self._move(statement)
            self._focus.turn_to([])
        return not (statement.is_abnormal or statement.is_suspect)

    def _move(self, statement: Statement) -> list[Site]:
        organ, sites = self._sites.organ, self._sites.of(statement)
        if self._sites.organ != organ:
            self._focus.lesions = []
        return sites

    def _attribute(self, attribute: str) -> Mark:
        return Mark("attribute", attribute, *self._span)

    def _mention(self, name: str, site: Site, state: FindingState, details: Iterable[Mark]) -> Mention:
        if site.is_superficial and site.place not in DESCRIPTIONS["regions"]:
            site = site._replace(place="soft tissue")
        mention = Mention(name, *self._span, state=state, side=site.side, place=site.place, part=site.part)
        for mark in details:
            mention.describe(mark)
        self._mentions.append(mention)
        return mention

    def _apply_late_cues(self, statement: Statement, new: list[Mention]) -> None:
        """Apply a doubt or a denial that follows its findings: 囊肿可能, 囊肿，可能性大 and 积液：无."""
        is_alone = not statement.unknown and statement.kinds <= _CUES_ALONE
        for mention in self._latest if is_alone else new:
            if "doubt after" in statement.kinds:
                mention.state = "uncertain" if mention.state == "present" else mention.state
            elif is_alone and statement.denied:
                mention.state = "absent"
        self._latest = new

    def _name(self, statement: Statement) -> None:
        """Add the findings that a statement names, at each of its sites."""
        kinds, focus = statement.kinds, self._focus
        is_inner = focus.is_inside(statement)
        is_hosted = is_inner or (self._sites.stop == "," and focus.is_in_channel(statement))
        sites = self._open_sites() if is_hosted else self._move(statement)
        if statement.denied and (is_inner or "other" in kinds):
            return  # It denies nothing of the organ as a whole.
        heads = [head for head in statement.heads if not (is_inner and focus.is_fluid_part(statement, head))]
        for mention in focus.open if len(heads) < len(statement.heads) else ():
            mention.describe(self._attribute("cystic change"))
        if "single" in kinds and kinds.isdisjoint({"side", "each"}):
            sites = [site._replace(side=None) if site.side == "bilateral" else site for site in sites]
        is_paired = "respectively" in kinds and len(heads) == len(sites)
        pairs = zip(heads, sites, strict=True) if is_paired else product(heads, sites)
        named = [self._mention(head.mark.value, site, statement.state, head.details) for head, site in pairs]
        self._add_details(statement, named[-len(sites) :])
        lesions = [mention for mention in named[-MOST:] if not statement.denied and mention.name != SURGERY]
        if is_inner:
            focus.inner = lesions
        else:
            focus.turn_to(lesions, new_lesions=True)

    def _open_sites(self) -> list[Site]:
        """Return where the last open mention is, and any that is described alike."""
        hosts = (mention for mention in self._focus.open if mention.attributes == self._focus.open[-1].attributes)
        usual = self._lexicon.usual_places
        return list(dict.fromkeys(Site(host.side, host.place or usual.get(host.name), host.part) for host in hosts))

    def _is_about_open(self, statement: Statement) -> bool:
        """Tell whether a statement adds to what is being described, and gives no further state of the organ."""
        focus = self._focus
        return focus.goes_on(statement) and (
            focus.is_on_lesion or not self._states(statement, Site(place=focus.open[0].place))
        )

    def _describe_open(self, statement: Statement) -> None:
        described = self._focus.described_by(statement)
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
        unseen = DESCRIPTIONS["unseen"]
        held = (unseen.get(attribute) if denied else attribute for attribute, denied in statement.qualities)
        marks = [*statement.details, *map(self._attribute, filter(None, held))]
        lengths = [mark for mark in marks if mark.kind == "size" and mark.value[0].isdigit()]
        if len(lengths) == len(mentions):  # 大小分别约5mm、8mm
            for mention, length in zip(mentions, lengths, strict=True):
                mention.describe(length)
        for mention in mentions:
            has_type = mention is not mentions[-1] and not TYPES.isdisjoint(mention.attributes)
            for mark in marks:
                if not (has_type and mark.value in TYPES):
                    mention.describe(mark)

    def _describe_organ(self, statement: Statement) -> bool:
        """Add the findings that an organ's description states or denies. Return False if it names none, and should."""
        attributes = (quality.attribute for quality in statement.qualities)
        details = [*statement.details, *(self._attribute(a) for a in attributes if a in DESCRIPTIONS["modifiers"])]
        stated = []
        for site in self._move(statement):
            for name, denied in self._states(statement, site).items():
                if not denied:
                    stated.append(self._state(name, site, "present" if statement.denied else statement.state, details))
                elif "other" not in statement.kinds:
                    self._mention(name, site, "absent", ())
        if statement.sites or statement.has_predicate:
            self._focus.turn_to(stated)
        for mark in (mark for mark in statement.details if mark.kind == "change" and not stated):
            self._mention(INTERVAL_CHANGE, Site(), "absent" if mark.value == "unchanged" else "present", [mark])
        return bool(stated) or not statement.is_abnormal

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

    def _state(self, name: str, site: Site, state: FindingState, details: Sequence[Mark]) -> Mention:
        """Return the mention of an organ's state. To describe a state twice is to mention it once."""
        for mention in self._mentions[-MOST:]:
            if (mention.name, mention.state, Site(mention.side, mention.place, mention.part)) == (name, state, site):
                for mark in details:
                    mention.describe(mark)
                return mention
        return self._mention(name, site, state, details)
