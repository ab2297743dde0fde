"""Telling apart lesions that a Chinese report names together and then describes one by one.

In 双叶见多个结节，左叶大者呈低回声，右叶大者呈囊性 there are two findings, each with its own side and attributes.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from mrg.plugins.extractors.lexicon.chinese.statements import DESCRIPTIONS, MOST, Site, Statement
from mrg.plugins.extractors.lexicon.mentions import Mention

_OPPOSITE = {"left": "right", "right": "left"}


def is_among(mention: Mention, mentions: Iterable[Mention]) -> bool:
    """Tell whether this very mention is among some. Two lesions may be described alike."""
    return any(other is mention for other in mentions)


def is_plural(mention: Mention) -> bool:
    """Tell whether a mention stands for several lesions."""
    return not {"multiple", "two"}.isdisjoint(mention.attributes)


class Group:
    """The mentions of one statement, and those that have been split from them.

    mentions: those of the whole report, to which it adds.
    """

    def __init__(self, named: Sequence[Mention], mentions: list[Mention]) -> None:
        self.members, self._mentions = [*named], mentions
        self._picked: list[Mention] = []
        last = named[-1]
        self._shared = replace(last, attributes=[*last.attributes] if is_plural(last) else [], size=None)
        """What was said of them all."""
        self.has_no_side = last.side is None

    def pick(self, statement: Statement, last: Mention) -> list[Mention]:
        """Return the members that a statement singles out, if any. `last` is the one that was being described."""
        kinds, site = statement.kinds, statement.sites[0] if statement.sites else Site()
        is_subject = kinds.isdisjoint({"located", "most"})
        by_part = site.part if is_subject and "refers" in kinds and site.side in (None, last.side) else None
        if "another" in kinds:
            picked = [self._another(site.side)]
        elif by_part:  # 上极者
            there = [member for member in self.members if (member.side, member.part) == (last.side, by_part)]
            picked = there or [self._another(last.side) if last.part and is_plural(last) else last]
        elif is_subject and site.place in DESCRIPTIONS["midline"]:  # 峡部大者
            there = [member for member in self.members if member.place == site.place]
            picked = there or [self._add(replace(self._shared, place=site.place, part=None), None)]
        elif statement.whose:
            picked = self._on_side(statement.whose)
        else:
            picked = [last] if "single" in kinds else []
        for member in picked if by_part or "single" in kinds else ():
            member.part = site.part or member.part
        return picked

    def _on_side(self, side: str) -> list[Mention]:
        """Return the members that 左侧大者 is about."""
        for member in self.members:
            if member.side == "bilateral":
                self._add(member, _OPPOSITE[side])
            if member.side in (None, "bilateral"):
                member.side = side
        return [member for member in self.members if member.side == side] or [self._add(self._shared, side)]

    def _another(self, side: str | None) -> Mention:
        """Return the member that 另一个 is."""
        for mention in (self._shared, *self.members):
            mention.attributes = [attribute for attribute in mention.attributes if attribute != "two"]
        return self._add(self._shared, side or self._shared.side)

    def with_waiting(self, members: Sequence[Mention]) -> list[Mention]:
        """Return what the next details describe: these members, and those before them that were only measured."""
        waiting = [
            earlier
            for earlier in self._picked
            if not is_among(earlier, members) and set(earlier.attributes).isdisjoint(DESCRIPTIONS["outline"])
        ]
        self._picked = [*waiting, *members][-MOST:]
        return self._picked

    def _add(self, model: Mention, side: str | None) -> Mention:
        member = replace(model, side=side, attributes=[*model.attributes])
        self.members = [*self.members, member][-MOST:]
        self._mentions.append(member)
        return member
