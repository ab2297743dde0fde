"""How far a denial, a doubt or a hypothesis reaches among a statement's claims."""

from collections.abc import Collection, Sequence
from itertools import pairwise

from mrg.plugins.extractors.lexicon.english.claims import LISTING, Claim, is_answer
from mrg.plugins.extractors.lexicon.english.phrases import VERBS, Phrase
from mrg.plugins.extractors.lexicon.matching import Mark

_SPECIFIC = frozenset({"side", "size", "change", "trend", "persisting"})


def _is_specific(claim: Claim, but: Collection[str] = ()) -> bool:
    """Tell whether a claim is worded as only something seen is: with a side, a size, a change or an age."""
    return any(
        (mark.kind in _SPECIFIC or mark.value in ("old", "chronic", "a")) and mark.value not in but
        for phrase in (*claim.before, claim.main)
        for mark in phrase.subject()
    )


def _is_known(claim: Claim, cue: Mark) -> bool:
    """Tell whether a finding is only where the cue's subject is: the mass of "no cavitation within the mass"."""
    if not claim.main.heads or cue.value in ("resolved", "if", "history"):
        return False
    marks = [mark for mark in claim.main.marks if cue.start < mark.start < claim.main.heads[0].start]
    pairs = [(first, second) for first, second in pairwise(marks) if first.kind in ("at", "near")]
    if cue.kind == "ignore" and marks and marks[0].value == "the":
        return True
    return bool(pairs) and (pairs[-1][1].value in ("the", "this") or pairs[-1][0].kind == "near")


def _goes_on(previous: Claim, claim: Claim, cue: Mark, or_follows: bool) -> bool:
    """Tell whether the cue that reaches a claim reaches the next too."""
    joint, main = claim.lead.joint, claim.main
    if cue.value == "if" or joint in ("or", "versus"):
        return True
    if joint == "means":
        return not any(mark.value == "the" for mark in main.subject()) or cue.kind != "no"
    if joint not in LISTING:
        return cue.kind == "ignore" and joint in ("with", "colon")
    if not previous.last.kinds.isdisjoint(VERBS) and previous.last.marks[-1].kind != "finding":
        return False
    if "normal" in main.kinds or (not main.heads and "verb" in main.kinds and claim.organs):
        return False
    if or_follows:
        return True
    if not main.kinds.isdisjoint(VERBS):
        # "No mass and infiltration was seen in both lungs" denies both.
        said = main.subject() if joint in ("", "and") else main.marks
        affirms = any(mark.value == "the" or mark.kind in _SPECIFIC for mark in said)
        if (
            affirms
            or any(mark.value in ("present", "left", "right") for mark in main.marks)
            or previous.last.ends_in_location()
        ):
            return False
    if cue.value == "resolved" and joint == "and":
        return main.kinds.isdisjoint(("change", "trend", "persisting")) and main.marks[0].value != "a"
    # A list that lost its "or", as in "no pneumothorax large effusion", still denies what is large.
    return not _is_specific(claim, ["large"] if joint == "" else []) and (
        bool(main.heads) or not claim.organs or joint == "and"
    )


def _or_follows(claims: Sequence[Claim]) -> list[bool]:
    """Tell for each claim whether it is in a list that goes on to an "or"."""
    follows = [False] * len(claims)
    for index in range(len(claims) - 2, -1, -1):
        following = claims[index + 1]
        if not following.lead.cue and claims[index].last.kinds.isdisjoint(VERBS):
            joint = following.lead.joint
            follows[index] = joint == "or" or (joint in ("", "comma") and follows[index + 1])
    return follows


def _denies_a_study(phrase: Phrase, claim: Claim) -> bool:
    """Tell whether a phrase before a claim denies something else, as "no prior study is available" does."""
    is_denial = phrase is not claim.main and phrase.cue is not None and phrase.cue.kind == "no"
    is_about_study = not phrase.kinds.isdisjoint(("prior", "technique", "view")) and not phrase.is_adjective
    return is_denial and (
        claim.main.joint == "but" or (is_about_study and claim.main.joint in ("comma", "dash", "also"))
    )


def _reach_forward(claims: Sequence[Claim]) -> None:
    cue, is_rest = None, False
    for index, (claim, or_follows) in enumerate(zip(claims, _or_follows(claims), strict=True)):
        phrases = (*claim.before, claim.main)
        if cue and not _goes_on(claims[index - 1], claim, cue, or_follows):
            cue = None
        cues = [phrase.cue for phrase in reversed(phrases) if phrase.cue and not _denies_a_study(phrase, claim)]
        own = next((mark for mark in cues if mark.value == "if"), cues[0] if cues else None)
        keeps = cue and own and (cue.value == "if" or (cue.kind == "no" and own.kind == "maybe" and _is_tied(claim)))
        is_rest = any("other" in phrase.kinds for phrase in phrases) or (is_rest and cue is not None and not own)
        if own and not keeps:
            cue = own
        claim.cue, claim.is_rest = None if cue and _is_known(claim, cue) else cue, is_rest
        for phrase in claim.after:
            if phrase.cue and not is_answer(phrase) and not (cue and cue.value == "if"):
                cue = phrase.cue
        if cue and cue.value == "after":
            cue = None


def _is_tied(claim: Claim) -> bool:
    return claim.lead.joint in ("means", "or")


def _reach_back(claims: Sequence[Claim]) -> None:
    """Give a cue at the end of a list, as in "edema and effusion are not seen", to the items that have none."""
    cue: Mark | None = None
    following: Claim | None = None
    is_list = False
    for claim in reversed(claims):
        if cue and following:
            joint = following.lead.joint
            is_open = claim.cue is None and all(phrase.kinds.isdisjoint(VERBS) for phrase in claim.phrases())
            is_list |= joint in ("and", "also", "or", "", "dash")
            passed = ("left", "right", "bilateral", "large") if is_list else ("bilateral",)
            is_listed = joint in ("and", "or", "means") or (joint in LISTING and not _is_specific(claim, passed))
            if not (is_open and is_listed and "normal" not in claim.main.kinds) or (joint, cue.kind) == (
                "means",
                "maybe",
            ):
                cue = None
        answer = next((phrase for phrase in claim.after if is_answer(phrase)), None)
        if answer and answer.cue and "tip" not in claim.main.kinds and not (claim.cue and claim.cue.kind != "maybe"):
            cue = answer.cue
        elif claim.main.cue and claim.main.cue.value == "after":
            cue = claim.main.cue
        claim.cue, is_list = cue or claim.cue, is_list and not answer
        # A form's answer is to its own label.
        if answer and answer.joint in ("colon", "dash") and claim.lead.joint not in ("or", "and", "comma"):
            cue = None
        following = claim


def set_scopes(claims: Sequence[Claim]) -> None:
    """Give each claim the cue that reaches it. Findings that are offered as alternatives are in doubt."""
    _reach_forward(claims)
    if any(claim.after or (claim.main.cue and claim.main.cue.value == "after") for claim in claims):
        _reach_back(claims)
    for first, second in pairwise(claims):
        if second.lead.joint == "versus" or (second.lead.joint == "or" and first.main.heads):
            for claim in (first, second):
                if claim.cue is None and claim.main.marks:
                    claim.cue = claim.main.marks[0]._replace(kind="maybe", value="")
