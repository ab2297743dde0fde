"""Reading "not" and "no" together with the word that they govern: "not seen", "not excluded", "no change"."""

from collections.abc import Iterator, Sequence

from mrg.plugins.extractors.lexicon.matching import Mark

_REACH = 5
"""The most marks between a negation and its word."""
_PASSED = frozenset({"word", "verb", "filler", "lead", "prior", "article", "size", "pronoun"})


def _governed(marks: Sequence[Mark], index: int) -> int:
    """Return the index of the mark that a negation governs, or its own."""
    for later in range(index + 1, min(len(marks), index + _REACH + 2)):
        mark = marks[later]
        if mark.kind not in _PASSED or (mark.value == "large" and marks[index].kind == "not"):
            return later
    return index


def _next_kind(marks: Sequence[Mark], index: int) -> str:
    """Return the kind of the next mark that says something."""
    later = (mark.kind for mark in marks[index + 1 : index + _REACH] if mark.kind not in ("at", "article", "filler"))
    return next(later, "")


def _joined(marks: Sequence[Mark], index: int, later: int) -> tuple[str, str] | None:
    """Return the kind and value that a negation and its word have together, if they are one cue."""
    negation, word = marks[index], marks[later]
    if word.kind == "excluded" or word.value == "exclude":
        return "maybe", "after" if word.kind == "excluded" else ""
    if word.kind == "changed" or (word.kind == "no" and word.value == "resolved"):
        return "change", "unchanged"
    if word.kind in ("change", "trend") and word.value != "new":
        # "No increased opacity" denies the opacity, and "no increase in the opacity" does not.
        is_adjective = negation.kind == "no" and later + 1 < len(marks) and marks[later + 1].kind != "at"
        if not (is_adjective and _next_kind(marks, later) in ("finding", "place", "side", "attribute")):
            return ("unlike", word.value) if word.kind == "trend" else ("change", "unchanged")
    if negation.kind == "no":
        return None
    if word.kind == "seen":
        where = _next_kind(marks, later)
        if where == "prior" and negation.value != "longer":
            return "change", "new"
        return ("filler", "") if where == "view" else ("no", "resolved" if negation.value == "longer" else "after")
    if word.kind in ("attribute", "size") and _next_kind(marks, later) != "finding":
        return "unlike", word.value
    return ("word", "abnormal") if word.kind == "normal" else ("filler", "") if word.value == "new" else None


def with_negations_read(marks: Sequence[Mark]) -> Iterator[Mark]:
    """Yield a statement's marks, with each negation and its word as one, and without those that say nothing.

    A description that is denied, as in "not enlarged", gets the kind "unlike".
    """
    taken = -1
    for index, mark in enumerate(marks):
        if index <= taken or mark.kind in ("filler", "lead", "heading"):
            continue
        if mark.kind == "not" or (mark.kind == "no" and not mark.value):
            later = _governed(marks, index)
            if later > index and (sense := _joined(marks, index, later)):
                taken = later
                if sense[0] != "filler":
                    yield Mark(*sense, mark.start, marks[later].end)
            else:
                yield mark._replace(kind="no", value="")
        elif mark.kind == "excluded":
            yield mark._replace(kind="no", value="after")
        elif mark.kind != "word" or (mark.value.isalpha() and not mark.value.endswith("ly")):
            yield mark
