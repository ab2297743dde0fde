"""Deciding which of a Chinese report's lesions a statement is about.

Details follow their lesion in clauses of their own, with no subject: 左侧乳腺见一低回声结节，大小约…，边界清晰.
"""

from collections.abc import Sequence

from mrg.plugins.extractors.lexicon.chinese.groups import Group, is_among, is_plural
from mrg.plugins.extractors.lexicon.chinese.statements import DESCRIPTIONS, MOST, Head, Statement
from mrg.plugins.extractors.lexicon.mentions import Mention

_GENERAL = frozenset(DESCRIPTIONS["general"])
_INTRODUCING = frozenset({"see", "denial", "doubt", "doubt after", "single"})
"""With any of these kinds, a statement names a lesion for the first time."""


class Focus:
    """The mentions to which a report's next details may belong.

    mentions: all those of the report. One that is split from a group is added to them.
    """

    def __init__(self, mentions: list[Mention]) -> None:
        self._mentions = mentions
        self.lesions: list[Mention] = []
        """The latest lesions of this organ, to which a clause may refer."""
        self.open: list[Mention] = []
        """What the next details describe: lesions, or an organ's abnormal state."""
        self.inner: list[Mention] = []
        """What was last seen inside that."""
        self.sentence = 0
        """Where this sentence begins."""
        self._group: Group | None = None

    def turn_to(self, mentions: Sequence[Mention], *, new_lesions: bool = False) -> None:
        """Let the next details describe these mentions."""
        self.open, self.inner = [*mentions[-MOST:]], []
        if new_lesions:
            self.lesions = [*self.lesions, *self.open][-MOST:]

    @property
    def is_on_lesion(self) -> bool:
        """Whether a lesion is being described, and not an organ's state."""
        return bool(self.open) and is_among(self.open[0], self.lesions)

    def referents(self, statement: Statement, in_sentence: bool) -> list[Mention]:
        """Return the lesions that a statement mentions again, as 上述结节 and 左侧大者 do.

        in_sentence: whether it goes on with a sentence.
        """
        kinds, names = statement.kinds, {head.mark.value for head in statement.heads}
        if not self.lesions or (names and not (names <= _GENERAL and kinds.isdisjoint(_INTRODUCING))):
            return []
        if "above" in kinds or self._is_of_all(statement):
            return [lesion for lesion in self.lesions if lesion.start >= self.sentence] or self.lesions
        side = statement.sites[0].side if statement.sites else None
        on_its_side = [lesion for lesion in self.lesions if side and lesion.side in (side, "bilateral")]
        referents = on_its_side[-1:] or self.open or self.lesions[-1:]
        attributes = {mark.value for head in statement.heads for mark in head.details if mark.kind == "attribute"}
        if "refers" in kinds:
            alike = [lesion for lesion in self.lesions if attributes and attributes <= set(lesion.attributes)]
            return referents if side else alike or referents
        if not names:
            return referents if "located" in kinds or self._picks_one(statement, in_sentence) else []
        is_same = names <= {"lesion", "nodule", referents[0].name} and attributes <= set(referents[0].attributes)
        is_there = kinds.isdisjoint({"place", "parenchyma"}) and (on_its_side or not side)
        return referents if is_same and is_there else []

    def goes_on(self, statement: Statement) -> bool:
        """Tell whether a statement has no subject of its own, and so may go on with what is being described."""
        if not self.open or statement.kinds & {"place", "parenchyma", "other"} or statement.has_unknown_subject:
            return False
        first, parts = self.open[0], {site.part for site in statement.sites if site.part}
        sides = {None, *(mention.side for mention in (*self.open, *self._companions(first)))}
        if first.side in ("left", "right") and any(site.side not in sides for site in statement.sites):
            return False
        return not parts or (parts == {"wall"} and self.is_on_lesion and first.name in _GENERAL)

    def is_inside(self, statement: Statement) -> bool:
        """Tell whether what a statement names lies in or around the lesion that is being described."""
        kinds = statement.kinds
        if "another" in kinds or not (self.is_on_lesion and self.goes_on(statement)):
            return False
        words = {mark.value for head in statement.heads for mark in (head.mark, *head.details)}
        if "nodule" in words:
            return statement.denied and "inner" in kinds
        is_content = not words.isdisjoint(DESCRIPTIONS["contents"]) or ("anechoic" in words and "single" not in kinds)
        return "inner" in kinds or (is_content and self.open[0].name in ("nodule", "mass") and not statement.sites)

    def is_in_channel(self, statement: Statement) -> bool:
        """Tell whether a statement names what lies in an abnormal duct or vessel: 门静脉增宽，内见低回声."""
        is_within = "inner" in statement.kinds and not (statement.sites or statement.denied)
        return is_within and bool(self.open) and "," in (self.open[-1].place or "")

    def is_fluid_part(self, statement: Statement, head: Head) -> bool:
        """Tell whether what is seen inside a lesion is fluid, which is a part of it and no finding."""
        attributes = {mark.value for mark in head.details} if head.mark.value == "lesion" else set()
        is_within = self.open[0].name in _GENERAL and "around" not in statement.kinds
        return "cystic change" in attributes or (is_within and "anechoic" in attributes)

    def described_by(self, statement: Statement) -> list[Mention]:
        """Return the open mentions that a statement describes. One that it picks from several becomes a mention."""
        if any(quality.attribute not in DESCRIPTIONS["behind"] for quality in statement.qualities):
            self.inner = []
        kinds, last = statement.kinds, self.open[-1]
        if "above" in kinds or not (statement.whose or kinds & {"refers", "located", "single"}):
            return self.inner or self.open
        if not (self._group and is_among(last, self._group.members)):
            self._group = Group(self._companions(last), self._mentions)
        if not (picked := self._group.pick(statement, last)):
            return self.inner or self.open
        if is_among(last, self.lesions):
            new = [member for member in self._group.members if not is_among(member, self.lesions)]
            self.lesions = [*self.lesions, *new][-MOST:]
        self.turn_to(self._group.with_waiting(picked))
        return picked

    def _companions(self, mention: Mention) -> list[Mention]:
        """Return the lesions that were named together with one."""
        if self._group and is_among(mention, self._group.members):
            return self._group.members
        return [lesion for lesion in self.lesions if lesion.start == mention.start] or [mention]

    def _is_of_all(self, statement: Statement) -> bool:
        """Tell whether a 均 must reach further back than the open lesion, because that is only one: 边界均清晰."""
        if "each" not in statement.kinds or "inner" in statement.kinds or statement.heads or statement.sites:
            return False
        is_one = len(self.open) == 1 and not is_plural(self.open[0]) and self.open[0].side != "bilateral"
        return bool(statement.qualities) and is_one and self.is_on_lesion

    def _picks_one(self, statement: Statement, in_sentence: bool) -> bool:
        """Tell whether a statement with no noun is about one of the open lesions: 另一个呈囊性, 左叶大小约5mm."""
        if not self.open or statement.kinds & {"see", "denial", "place"}:
            return False
        last = self.open[-1]
        is_spread = bool(self._group and self._group.has_no_side and is_among(last, self._group.members))
        is_split = is_spread or last.side == "bilateral" or len(self._companions(last)) > 1
        is_measured = ("size" in statement.aspects or statement.details) and not statement.has_predicate
        return "single" in statement.kinds or bool(statement.whose and is_split and is_measured and in_sentence)
