"""Cutting a statement into phrases, each of which names one finding or none."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from mrg.plugins.extractors.lexicon.lexicon import Lexicon
from mrg.plugins.extractors.lexicon.matching import Mark
from mrg.plugins.extractors.lexicon.mentions import DETAILS

CUES = frozenset({"no", "maybe", "ignore"})
"""The kinds of mark that say whether a finding is there."""
VERBS = frozenset({"verb", "seen"})
LOCATION = frozenset({"side", "place", "part"})
DESCRIBING = DETAILS | {"trend", "unlike", "persisting"}

_JOINTS = ("", "comma", "dash", "and", "also", "with", "which", "or", "versus", "means", "but", "except", "colon")
"""Of two joints in a row, the later in this list counts. "" joins two findings with nothing between them."""
_CONTENT = DESCRIBING | {"finding", "normal", "anything", "word"}
_SAYING = frozenset({"finding", "normal", "anything", "attribute", "unlike", "fine"})
_BEFORE_A_NOUN = DESCRIBING | {"article", "other"}
_LONGEST_NOUN_PHRASE = 30
"""In marks. It bounds the work of joining two phrases."""
_ADJECTIVE = re.compile(r"(?:al|ar|ic|ac|ary|ous)$", re.IGNORECASE)


@dataclass(slots=True)
class Phrase:
    """The marks between two joints."""

    joint: str
    """What joins it to the phrase before."""
    marks: list[Mark] = field(default_factory=list)
    kinds: set[str] = field(default_factory=set)
    heads: list[Mark] = field(default_factory=list)
    """Its findings. There are several if one term means several, or if together they name another."""
    cue: Mark | None = None
    is_adjective: bool = False
    """Whether it lacks its noun, as "small left" and "pleural" do."""

    def add(self, mark: Mark) -> None:
        """Append a mark. Of several cues the first counts, but for a denial after a doubt."""
        self.marks.append(mark)
        self.kinds.add(mark.kind)
        if mark.kind == "finding":
            self.heads.append(mark)
        elif mark.kind in CUES and (self.cue is None or (self.cue.kind, mark.kind) == ("maybe", "no")):
            self.cue = mark

    def of_kind(self, *kinds: str) -> list[Mark]:
        """Return its marks of these kinds."""
        return [mark for mark in self.marks if mark.kind in kinds]

    def subject(self) -> list[Mark]:
        """Return the marks before its first verb or preposition."""
        for index, mark in enumerate(self.marks):
            if mark.kind in ("verb", "seen", "at", "near") or mark.value == "after":
                return self.marks[:index]
        return self.marks

    def around_head(self) -> tuple[set[str], set[str]]:
        """Return the kinds of mark before its finding, and those after it."""
        start = self.heads[0].start if self.heads else 0
        return {m.kind for m in self.marks if m.start <= start}, {m.kind for m in self.marks if m.start > start}

    def ends_in_location(self) -> bool:
        """Tell whether it ends as "a nodule in the left lung" does."""
        return self.marks[-1].kind in LOCATION and not self.kinds.isdisjoint(("at", "near"))


def _phrase(joint: str, marks: Iterable[Mark]) -> Phrase:
    phrase = Phrase(joint)
    for mark in marks:
        phrase.add(mark)
    return phrase


def _cut_before_noun(phrase: Phrase) -> tuple[Phrase, Phrase]:
    """Split off the words at a phrase's end that describe the next finding."""
    marks, cut = phrase.marks, len(phrase.marks)
    while marks[cut - 1].kind in _BEFORE_A_NOUN and marks[cut - 1].start >= phrase.heads[-1].end:
        cut -= 1
    opening = cut
    while marks[opening - 1].kind in _BEFORE_A_NOUN | {"word"} and marks[opening - 1].start >= phrase.heads[-1].end:
        opening -= 1
    if opening < len(marks) and marks[opening].value == "a":
        cut = opening - (marks[opening - 1].kind in ("at", "near"))
    elif marks[cut - 1].kind in ("at", "near"):
        # In "a nodule in the left lung effusion", the place is the nodule's.
        places = [index for index in range(cut, len(marks) - 1) if marks[index].kind == "place"]
        cut = places[0] + 1 if places else cut - 1
    return _phrase(phrase.joint, marks[:cut]), _phrase("", marks[cut:])


def _refines(phrase: Phrase, mark: Mark, lexicon: Lexicon) -> bool:
    """Tell whether two findings are one, as in "fracture of a wire" and not in "a wire across the fracture"."""
    head = phrase.heads[-1]
    links = [other.value for other in phrase.of_kind("at", "near") if other.start > head.start]
    if not links:
        is_object = any(other.start > head.start for other in phrase.of_kind("article"))
        return not is_object and lexicon.refined(head.value, mark.value) is not None
    return links == ["of"] and lexicon.name_at(None, head.value, [mark.value]) != head.value


def _make_room(found: list[Phrase], mark: Mark, lexicon: Lexicon) -> None:
    """Begin a new phrase if the last, which has a finding, cannot take this finding or normal statement too."""
    phrase = found[-1]
    head = phrase.heads[-1]
    if head.start == mark.start:
        return
    if mark.kind == "normal":
        if "normal" not in phrase.kinds and any(m.start >= head.end for m in phrase.subject() if m.kind == "place"):
            found[-1:] = _cut_before_noun(phrase)
    elif len(phrase.heads) > 1 or not _refines(phrase, mark, lexicon):
        found[-1:] = first, second = _cut_before_noun(phrase)
        # A term that is both a finding and an attribute is the second before a noun: "ground-glass nodule".
        is_adjective = any(m.kind == "attribute" and m.start == head.start for m in first.marks[-3:])
        is_adjective &= len(first.marks) < _LONGEST_NOUN_PHRASE
        if is_adjective and first.marks[-1].start == head.start and second.kinds <= DESCRIBING:
            found[-2:] = [_phrase(first.joint, (m for m in first.marks + second.marks if m.kind != "finding"))]


def phrases(report: str, marks: Iterable[Mark], lexicon: Lexicon) -> list[Phrase]:
    """Cut a statement at its joints, before each further finding, and before a cue that follows what it says."""
    found = [Phrase("")]
    for mark in marks:
        phrase = found[-1]
        if mark.kind == "joint":
            leads_in = mark.value == "means" or (mark.value == "colon" and phrase.cue and phrase.joint != "colon")
            if phrase.marks and not (leads_in and phrase.kinds.isdisjoint(_CONTENT)):
                found.append(Phrase(mark.value))
            elif (phrase.joint, mark.value) == ("comma", "and"):
                phrase.joint = "also"
            else:
                phrase.joint = max(phrase.joint, mark.value, key=_JOINTS.index)
            continue
        if mark.kind in CUES and not phrase.kinds.isdisjoint(_SAYING):
            found.append(Phrase("means" if mark.kind == "maybe" else ""))
        elif phrase.heads and mark.kind in ("finding", "normal"):
            _make_room(found, mark, lexicon)
        elif mark.kind == "finding" and "normal" in phrase.kinds and "place" in phrase.kinds:
            cut = 1 + max(index for index, earlier in enumerate(phrase.marks) if earlier.kind == "normal")
            found[-1:] = _phrase(phrase.joint, phrase.marks[:cut]), _phrase("", phrase.marks[cut:])
        found[-1].add(mark)
    for phrase in found:
        if phrase.marks and not phrase.heads and phrase.kinds.isdisjoint(("verb", "seen", "at", "near", "normal")):
            last = phrase.marks[-1]
            is_noun = last.kind == "place" and not _ADJECTIVE.search(report[last.end - 3 : last.end])
            phrase.is_adjective = last.kind in DESCRIBING and not is_noun
    return [phrase for phrase in found if phrase.marks or phrase.joint == "colon"]
