"""Gathering a statement's phrases into claims: a phrase that says something, with those that only add to it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from mrg.plugins.extractors.lexicon.english.phrases import DESCRIBING, LOCATION, VERBS, Phrase
from mrg.plugins.extractors.lexicon.lexicon import Lexicon
from mrg.plugins.extractors.lexicon.matching import Mark

LISTING = frozenset({"", "comma", "dash", "and", "also", "or", "versus"})
"""The joints between the items of a list."""
_STATES = frozenset({"attribute", "unlike", "trend", "size"})
_NORMAL = frozenset({"normal", "anything", "fine"})
_MOST_PHRASES = 12
"""So many phrases at most add to a claim from either side. Each may repeat the claim's details."""


@dataclass(slots=True)
class Claim:
    """A finding, an organ's state, or something unknown, with all that a statement says of it."""

    main: Phrase
    before: list[Phrase] = field(default_factory=list)
    after: list[Phrase] = field(default_factory=list)
    organs: list[Mark] = field(default_factory=list)
    """The places that it is about, if it names no finding. They may be an earlier claim's."""
    sides: list[Mark] = field(default_factory=list)
    """The sides that come with an earlier claim's organs."""
    cue: Mark | None = None
    """The denial, doubt or hypothesis that reaches it."""
    is_rest: bool = False
    """Whether it is about what is left: "no other nodule", "otherwise clear"."""

    @property
    def lead(self) -> Phrase:
        """Its first phrase."""
        return self.before[0] if self.before else self.main

    @property
    def last(self) -> Phrase:
        """Its last phrase."""
        return self.after[-1] if self.after else self.main

    def phrases(self) -> list[Phrase]:
        """Return its phrases, in order."""
        return [*self.before, self.main, *self.after]


def organs_of(phrase: Phrase) -> list[Mark]:
    """Return the places that a phrase is about: its subjects, or else the first that it names."""
    if "place" not in phrase.kinds:
        return []
    return [mark for mark in phrase.subject() if mark.kind == "place"] or phrase.of_kind("place")[:1]


def states_of(phrase: Phrase, organs: Sequence[Mark], lexicon: Lexicon) -> Iterator[tuple[Mark, Mark, str]]:
    """Yield each organ and word that together are a finding, with its name: "heart", "enlarged", cardiomegaly."""
    words = {mark.value: mark for mark in phrase.marks if mark.kind in _STATES or mark.value == "borderline"}
    for organ in {organ.value: organ for organ in organs}.values() if words else ():
        for word in words.values():
            if name := lexicon.finding_at(organ.value, word.value):
                yield organ, word, name


def is_answer(phrase: Phrase) -> bool:
    """Tell whether a phrase says only whether the finding before it is there: "none", "is not seen", "is possible"."""
    if phrase.cue is None or phrase.heads or "anything" in phrase.kinds:
        return False
    subject = {mark.kind for mark in phrase.subject()}
    if phrase.cue.value in ("after", "resolved"):
        return not any(mark.kind in ("word", "place") and mark.start < phrase.cue.start for mark in phrase.marks)
    if phrase.cue.kind == "ignore" or (phrase.cue.value == "modal" and "seen" not in phrase.kinds):
        return False
    is_detail = phrase.joint not in ("colon", "dash", "", "means") and not phrase.kinds.isdisjoint(DESCRIBING)
    return not is_detail and subject.isdisjoint(("word", "attribute", "place", "change", "prior", "technique"))


def _has_unknown_noun(phrase: Phrase) -> bool:
    subject = phrase.subject()
    return bool(subject) and subject[-1].kind in ("word", "technique", "view")


def _has_own_subject(phrase: Phrase) -> bool:
    """Tell whether a phrase without a finding is about something else than the claim beside it."""
    if phrase.joint == "which" or is_answer(phrase):
        return False
    return _has_unknown_noun(phrase) or ("verb" in phrase.kinds and any(m.kind == "place" for m in phrase.subject()))


def _ends_list_of_places(phrase: Phrase, claim: Claim) -> bool:
    """Tell whether a phrase has the last place and the verb of "no nodes in the hila or mediastinum were seen"."""
    is_waiting = bool(claim.main.heads) and all(other.kinds.isdisjoint(VERBS) for other in claim.phrases())
    return is_waiting and "at" in claim.main.kinds and "seen" in phrase.kinds and "word" not in phrase.kinds


def _describes_subject(phrase: Phrase, claim: Claim) -> bool:
    """Tell whether a phrase ends the sentence of a finding, as in "a nodule with smooth margins is in the liver"."""
    is_waiting = bool(claim.main.heads) and claim.last.kinds.isdisjoint(VERBS)
    subject = {mark.kind for mark in phrase.subject()}
    return phrase.joint == "with" and is_waiting and "attribute" in subject and "place" not in subject


def _calls_organ_stable(phrase: Phrase) -> bool:
    """Tell whether a phrase is "stable mediastinum", and not "stable on the left" or "stable left basal"."""
    kinds = [mark.kind for mark in phrase.marks[-2:]]
    return kinds == ["change", "place"] and phrase.marks[-2].value == "unchanged" and "," not in phrase.marks[-1].value


def _leads_on(phrase: Phrase, following: Phrase | None, previous: Claim) -> bool:
    """Tell whether a phrase that says nothing by itself belongs to the next claim, and not to the one before."""
    if following is None or phrase.joint in ("which", "colon") or not phrase.kinds.isdisjoint(VERBS):
        return False
    if following.joint == "colon" or phrase.joint in ("but", "except"):
        return not is_answer(phrase)
    if following.joint == "but" and phrase.marks[0].kind == "at":
        return phrase.joint != "and" and bool(following.heads)
    if following.joint not in LISTING or not following.marks:
        return False
    if phrase.is_adjective:
        is_aside = phrase.joint in ("comma", "dash") and following.joint in ("comma", "also") and not phrase.cue
        is_listed = previous.last.ends_in_location() and phrase.kinds <= LOCATION | {"article"} and not following.heads
        opens = following.cue is not None or following.marks[0].kind == "article"
        return not (is_aside or is_listed or opens or (phrase.joint != "with" and not _finds_noun(following)))
    # "..., the heart and the mediastinum are normal"
    is_subject = "place" in phrase.kinds and phrase.kinds.isdisjoint(("at", "near")) and not following.heads
    is_taken = previous.last.ends_in_location() or (previous.organs and previous.main.marks[-1].kind == "place")
    return is_subject and "place" in following.kinds and ("verb" in following.kinds or not is_taken)


def _finds_noun(following: Phrase) -> bool:
    return bool(following.heads) or following.is_adjective or not following.kinds.isdisjoint(("place", "anything"))


def _borrowed_organs(phrase: Phrase, waiting: Sequence[Phrase], claims: Sequence[Claim]) -> list[Mark]:
    """Return the subject of a phrase that has none, as in "Heart: enlarged" and "the lungs are large but clear"."""
    if _has_unknown_noun(phrase) and "verb" in phrase.kinds:
        return []
    if waiting:
        return organs_of(waiting[-1])
    return claims[-1].organs if claims else []


def _is_description(phrase: Phrase) -> bool:
    is_grade = any(mark.value.isalpha() for mark in phrase.of_kind("size"))
    return phrase.joint == "comma" and phrase.kinds <= {"attribute", "size", "verb"} and not is_grade


def claims_of(phrases: Sequence[Phrase], lexicon: Lexicon) -> list[Claim]:
    """Gather phrases into claims."""
    claims: list[Claim] = []
    waiting: list[Phrase] = []
    for index, phrase in enumerate(phrases):
        following = phrases[index + 1] if index + 1 < len(phrases) else None
        organs: list[Mark] = []
        is_main = bool(phrase.heads)
        if not is_main and not (claims and not waiting and _describes_subject(phrase, claims[-1])):
            organs = organs_of(phrase) or _borrowed_organs(phrase, waiting, claims)
            lacks_noun = phrase.is_adjective and following and following.joint in LISTING and _finds_noun(following)
            if (
                lacks_noun
                and (phrase.marks[-1].kind == "place" or "place" not in phrase.kinds)
                and not (_calls_organ_stable(phrase) and not (following and following.heads))
                and not (organs and "place" not in phrase.kinds and not (following and following.heads))
            ):
                is_main = False
            elif not phrase.kinds.isdisjoint(_NORMAL) or any(states_of(phrase, organs, lexicon)):
                is_main = bool(organs) or not claims or phrase.joint != "which"
            elif _calls_organ_stable(phrase) and not (lacks_noun and following and following.heads):
                is_main = True
            elif _has_own_subject(phrase) and not (claims and _ends_list_of_places(phrase, claims[-1])):
                is_main, organs = (
                    not (claims and phrase.joint in ("with", "colon") and not phrase.cue),
                    organs_of(phrase),
                )
        if is_main:
            is_borrowed = bool(organs and claims and organs is claims[-1].organs)
            claims.append(Claim(phrase, waiting[-_MOST_PHRASES:], organs=organs))
            if is_borrowed:
                claims[-1].sides = claims[-2].sides or claims[-2].main.of_kind("side")
            waiting = []
        elif waiting and claims and "place" in phrase.kinds and _ends_list_of_places(phrase, claims[-1]):
            claims[-1].after, waiting = [*claims[-1].after, *waiting, phrase][:_MOST_PHRASES], []
        elif waiting or not claims or _leads_on(phrase, following, claims[-1]):
            waiting.append(phrase)
        elif len(claims[-1].after) < _MOST_PHRASES:
            claims[-1].after.append(phrase)
    if claims and waiting and all(phrase.kinds.isdisjoint(("place", "word")) for phrase in waiting):
        claims[-1].after += waiting[:_MOST_PHRASES]
    elif waiting:
        claims.append(Claim(waiting[0], after=waiting[1:_MOST_PHRASES], organs=organs_of(waiting[0])))
    for claim, part in pairwise(claims):
        if claim.main.heads and part.main.heads and part.lead.joint == "with":
            # In "a nodule with calcification, 8 mm, taller than wide", the nodule is still being described.
            while part.after and len(claim.after) < _MOST_PHRASES and _is_description(part.after[-1]):
                claim.after.append(part.after.pop())
    return claims
