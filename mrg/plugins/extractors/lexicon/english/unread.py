"""Telling which clauses may state a finding that the lexicon lacks."""

from collections.abc import Iterator, Sequence

from mrg.plugins.extractors.lexicon.english.claims import Claim
from mrg.plugins.extractors.lexicon.matching import Mark
from mrg.sdk import Span

_NOTHING_FOUND = frozenset({"normal", "fine", "tip", "ignore", "no"})
_OF_THE_STUDY = frozenset({"technique", "view", "prior"})


def _is_about_the_study(marks: Sequence[Mark]) -> bool:
    """Tell "two views were obtained" from "MRI shows pannus" and "pannus on this MRI"."""
    kinds = [mark.kind for mark in marks]
    first = next((index for index, kind in enumerate(kinds) if kind in _OF_THE_STUDY), None)
    if first is None:
        return False
    shows = next((index for index, mark in enumerate(marks) if mark.value == "shows"), len(marks))
    is_aside = "word" in kinds[:first] and (kinds[first] == "prior" or "at" in kinds[:first])
    return not is_aside and "word" not in kinds[shows:]


def _span(marks: Sequence[Mark]) -> Span:
    return next((mark.start for mark in marks if mark.kind != "verb"), marks[0].start), marks[-1].end


def unread_in(claim: Claim, *, was_read: bool) -> Iterator[Span]:
    """Yield what a claim may state besides its findings: all of it if it has none, or else a "with pannus"."""
    if claim.cue and claim.cue.kind != "maybe":
        return
    if was_read or claim.main.heads:
        for phrase in claim.after:
            subject = phrase.subject()
            is_unknown = phrase.joint == "with" and subject and subject[-1].kind == "word"
            if is_unknown and not phrase.cue and phrase.kinds.isdisjoint(_NOTHING_FOUND | _OF_THE_STUDY):
                yield _span(phrase.marks)
        return
    marks = [mark for phrase in claim.phrases() for mark in phrase.marks]
    kinds = {mark.kind for mark in marks}
    says_something = not kinds.isdisjoint(("word", "attribute", "trend")) or {"anything", "place"} <= kinds
    if says_something and kinds.isdisjoint(_NOTHING_FOUND) and not _is_about_the_study(marks):
        yield _span(marks)
