"""What a language's grammar makes of marks: mentions, which collect their details and then become findings."""

from dataclasses import dataclass, field
from typing import NamedTuple, cast

from mrg.plugins.extractors.lexicon.lexicon import Lexicon, organ_of
from mrg.plugins.extractors.lexicon.matching import Mark
from mrg.sdk import Change, Finding, FindingState, Side, Span

INTERVAL_CHANGE = "interval change"
"""The name of a comparison with a prior that belongs to no finding."""
DETAILS = frozenset({"side", "place", "part", "attribute", "size", "change"})
"""The kinds of mark that describe a finding."""


class Parsed(NamedTuple):
    """What a grammar reads in a report."""

    findings: list[Finding]
    unread: list[Span]


@dataclass(slots=True)
class Mention:
    """A finding while it is being read."""

    name: str
    start: int
    end: int
    state: FindingState = "present"
    side: str | None = None
    place: str | None = None
    part: str | None = None
    attributes: list[str] = field(default_factory=list)
    size: str | None = None
    change: str | None = None
    is_elsewhere: bool = False
    """Whether the report shows that it is not at its usual place, without naming another that is known."""

    def describe(self, mark: Mark) -> None:
        """Take a detail. Two sides are both, and a measurement outranks a grade. Else the first of a kind stays."""
        kind, value = mark.kind, mark.value
        if kind == "side":
            self.side = value if self.side in (None, value) else "bilateral"
        elif kind == "place":
            if self.place is None or self.place == organ_of(value):
                self.place = value
        elif kind == "part":
            self.part = self.part or value
        elif kind == "attribute":
            if value not in self.attributes:
                self.attributes.append(value)
        elif kind == "size":
            if self.size is None or (value[0].isdigit() and not self.size[0].isdigit()):
                self.size = value
        elif kind == "change":
            self.change = self.change or value

    def named(self, name: str, attributes: list[str]) -> "Mention":
        """Return a copy with another name and attributes."""
        where, state = (self.side, self.place, self.part), self.state
        return Mention(name, self.start, self.end, state, *where, attributes, self.size, self.change, self.is_elsewhere)

    def moved(self, offset: int) -> "Mention":
        """Return a copy whose span begins so many characters later."""
        mention = self.named(self.name, self.attributes.copy())
        mention.start, mention.end = self.start + offset, self.end + offset
        return mention

    def cover(self, mark: Mark) -> None:
        """Widen the span to hold a mark."""
        self.start, self.end = min(self.start, mark.start), max(self.end, mark.end)

    def finding(self, lexicon: Lexicon) -> Finding:
        """Return the finding, under the name that it has at its place. One that has resolved is absent."""
        is_placeless = self.is_elsewhere and self.name not in lexicon.organs
        place = self.place or (None if is_placeless else lexicon.usual_places.get(self.name))
        if place and self.part and "," not in place:
            place = f"{place}, {self.part}"
        name = lexicon.name_at(place, self.name, self.attributes)
        place = place or (None if is_placeless else lexicon.usual_places.get(name))
        if place and (organ := lexicon.organs.get(name)):
            place = organ + place.removeprefix(organ_of(place))
        return Finding(
            name=name,
            state="absent" if self.change == "resolved" else self.state,
            side=None if name in lexicon.unsided else cast("Side | None", self.side),
            place=place,
            attributes=tuple(sorted(self.attributes)),
            size=self.size,
            change=cast("Change | None", self.change),
            span=(self.start, self.end),
        )
