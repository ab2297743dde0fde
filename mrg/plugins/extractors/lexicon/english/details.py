"""Turning claims into mentions, each with the details that are its own and those that a list shares."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from mrg.plugins.extractors.lexicon.english.claims import LISTING, Claim, is_answer, organs_of, states_of
from mrg.plugins.extractors.lexicon.english.phrases import DESCRIBING, LOCATION, VERBS, Phrase
from mrg.plugins.extractors.lexicon.lexicon import Lexicon, organ_of
from mrg.plugins.extractors.lexicon.matching import Mark
from mrg.plugins.extractors.lexicon.mentions import DETAILS, Mention
from mrg.sdk import FindingState

_STATES: dict[str, FindingState] = {"no": "absent", "maybe": "uncertain"}
_TRENDS = {"increased": "larger", "decreased": "smaller"}


def described(phrase: Phrase, compares: bool, lexicon: Lexicon) -> Mention:
    """Return a nameless mention with a phrase's details. `compares` is whether its statement names a prior study."""
    marks = phrase.marks
    mention = Mention("", marks[0].start, marks[0].end) if marks else Mention("", 0, 0)
    head = phrase.heads[-1] if phrase.heads else None
    is_landmark = False
    for mark in marks:
        kind = mark.kind
        if kind == "tip" and (head is None or head.start < mark.start):
            break
        if kind in ("near", "at"):
            is_landmark = kind == "near" or (is_landmark and mark.value == "of")
        elif kind == "place" and is_landmark:
            is_landmark = False
        elif kind == "side" and is_landmark and mention.side:
            continue
        elif kind == "place" and head and mention.place and _names_better(mark.value, mention.place, head, lexicon):
            mention.place = mark.value
        elif kind in DETAILS:
            mention.describe(mark)
        elif kind == "trend" and (compares or (head.start < mark.start if head else "place" not in phrase.kinds)):
            mention.change = mention.change or _TRENDS[mark.value]
        elif kind == "unlike" and mark.value in _TRENDS and (compares or head):
            mention.change = mention.change or "unchanged"
        if kind in DESCRIBING or kind == "finding":
            mention.end = mark.end
    mention.start = next((m.start for m in marks if m.kind in DESCRIBING or m.kind == "finding"), mention.start)
    return mention


def _names_better(place: str, earlier: str, head: Mark, lexicon: Lexicon) -> bool:
    return lexicon.finding_at(earlier, head.value) is None and lexicon.finding_at(place, head.value) is not None


def locate(mention: Mention, other: Mention) -> None:
    """Give a mention another's side and place, where it has none and they agree."""
    if mention.side and other.side and mention.side != other.side and mention.place:
        return
    mention.side = mention.side or other.side
    if mention.place is None and other.place:
        mention.place = organ_of(other.place) if mention.part else other.place
    elif other.place and mention.place == organ_of(other.place) and not mention.part:
        mention.place = other.place
    if mention.place == other.place and not mention.part:
        mention.part = other.part


def complete(mention: Mention, other: Mention) -> None:
    """Give a mention the details that it lacks and another has."""
    locate(mention, other)
    mention.attributes = list(dict.fromkeys(mention.attributes + other.attributes))
    mention.change = mention.change or other.change
    if other.size:
        mention.describe(Mark("size", other.size, other.start, other.end))


def _is_second_lesion(phrase: Phrase, own: Mention, first: Mention, joint: str) -> bool:
    """Tell whether a phrase places a further finding of the same name, as "and small right" does."""
    if joint not in LISTING or "pronoun" in phrase.kinds or not (first.side or first.place or first.part):
        return False
    differs = own.side and first.side and own.side != first.side
    moves = (
        (own.place or own.part) and (first.place or first.part) and (own.place, own.part) != (first.place, first.part)
    )
    return bool(moves and (differs or joint != "comma" or phrase.is_adjective or own.side)) or bool(
        differs and (own.size or own.change or own.place or phrase.cue or (phrase.kinds & {"at"} and first.size))
    )


def _lesions(claim: Claim, compares: bool, lexicon: Lexicon) -> list[Mention]:
    """Return a nameless mention for each place at which a claim puts its finding."""
    first = described(claim.main, compares, lexicon)
    _set_state(first, claim.cue)
    others = []
    phrases = claim.phrases()
    for index, phrase in enumerate(phrases):
        if (
            phrase is claim.main
            or not phrase.marks
            or (phrase.cue and index > len(claim.before) and not is_answer(phrase))
        ):
            continue
        own = described(phrase, compares, lexicon)
        joint = phrases[index + 1].joint if index < len(claim.before) else phrase.joint
        is_setting = index < len(claim.before) and phrase.marks[0].kind == "at"
        if not is_setting and _is_second_lesion(phrase, own, first, joint):
            is_answered = any(is_answer(earlier) and earlier.joint == "colon" for earlier in claim.after)
            _set_state(own, phrase.cue if is_answered or phrase.cue else claim.cue)
            others.append(own)
        else:
            if joint in ("and", "or") and own.side and not is_setting:
                first.describe(Mark("side", own.side, own.start, own.end))
            if joint == "with" and "word" in phrase.kinds:
                own.size = own.change = None
            complete(first, own)
        if not phrase.kinds.isdisjoint(DESCRIBING) or phrase.cue:
            first.start, first.end = min(first.start, own.start), max(first.end, own.end)
    for own in others:
        complete(own, first)
        first.side = first.side or own.side
        own.start, own.end = first.start, first.end
    lesions = [first, *others]
    if any("persisting" in phrase.kinds for phrase in phrases):
        for lesion in lesions:
            lesion.change = lesion.change or ("unchanged" if lesion.state != "absent" else None)
    return lesions


def _set_state(mention: Mention, cue: Mark | None) -> None:
    if cue and cue.kind in _STATES:
        mention.state = _STATES[cue.kind]
        if cue.value == "resolved":
            mention.change = "resolved"


def _named(lesion: Mention, name: str, without: str = "", **changes: object) -> Mention:
    attributes = [attribute for attribute in lesion.attributes if attribute != without]
    return replace(lesion, name=name, attributes=attributes, **changes)  # type: ignore[arg-type]


def _of_findings(claim: Claim, lesion: Mention, lexicon: Lexicon) -> Iterator[Mention]:
    names = list(dict.fromkeys(head.value for head in claim.main.heads))
    if len(names) == 2 and (name := lexicon.refined(*names)):
        names = [name]
    denied = [mark.value for phrase in (claim.main, *claim.after) for mark in phrase.of_kind("unlike")]
    for name in names:
        if absent := next(filter(None, (lexicon.refined(name, word) for word in denied)), None):
            yield _named(lesion, absent, state="absent")
        else:
            yield _named(lesion, name)


def _of_organs(claim: Claim, lesion: Mention, organs: Sequence[Mark], lexicon: Lexicon) -> Iterator[Mention]:
    """Yield what a claim says of organs: the findings that are their states, or those that being normal denies."""
    main = claim.main
    if "normal" in main.kinds or ("anything" in main.kinds and lesion.state == "absent"):
        if "normal" not in main.kinds or lesion.state != "absent":
            qualifiers = [] if "normal" in main.kinds else lesion.attributes
            for place in dict.fromkeys(organ.value for organ in organs):
                for name in lexicon.denied_by_normal(place):
                    change = None if lesion.change in _TRENDS.values() else lesion.change
                    yield replace(
                        lesion,
                        name=name,
                        state="absent",
                        place=place,
                        attributes=[*qualifiers],
                        size=None,
                        change=change,
                    )
        return
    if organs is not claim.organs and "verb" not in main.kinds and main.marks[-1].kind == "place":
        # In "stable heart and enlarged arteries" and "enlarged hila and normal heart", each has its own word.
        if any(organs_of(p) == organs and not p.kinds <= LOCATION | {"article"} for p in claim.phrases()):
            return
    for phrase in (*claim.before, main):
        for organ, word, name in states_of(phrase, organs, lexicon):
            mention = _named(lesion, name, word.value, place=organ.value)
            if word.kind == "size" and mention.size == word.value:
                mention.size = None
            if word.kind == "unlike":
                mention.state = "absent"
            mention.cover(organ)
            yield mention


def mentions_of(claim: Claim, compares: bool, lexicon: Lexicon) -> list[Mention]:
    """Return the findings that a claim states or denies."""
    if claim.cue and claim.cue.kind == "ignore":
        return []
    lesions = _lesions(claim, compares, lexicon)
    if claim.main.heads:
        mentions = [mention for lesion in lesions for mention in _of_findings(claim, lesion, lexicon)]
    else:
        mentions = list(_of_organs(claim, lesions[0], claim.organs, lexicon))
        listed = [organ for phrase in (*claim.before, *claim.after) for organ in organs_of(phrase)]
        for lesion in lesions[1:]:
            organs = [organ for organ in listed if organ.value == lesion.place] or claim.organs
            mentions += _of_organs(claim, lesion, organs, lexicon)
    for mention in mentions:
        if claim.cue and claim.lead.marks and claim.cue.start >= claim.lead.marks[0].start:
            mention.cover(claim.cue)
        for mark in claim.main.of_kind("normal", "anything") if not claim.main.heads else ():
            mention.cover(mark)
    return [mention for mention in mentions if not (claim.is_rest and mention.state == "absent")]


def _is_bare(mentions: Iterable[Mention]) -> bool:
    return not any(mention.side or mention.part for mention in mentions)


def _fits(mention: Mention, other: Mention, lexicon: Lexicon) -> bool:
    """Tell whether a finding can be where another is."""
    usual = mention.place or lexicon.usual_places.get(mention.name)
    if other.place is None or usual is None or lexicon.finding_at(other.place, mention.name):
        return True
    return organ_of(usual) == organ_of(other.place) or other.side is not None


def _share(giver: Mention, takers: Iterable[Mention], lexicon: Lexicon, *, closely: bool) -> None:
    """Give a finding's location to its neighbours in a list. Unless they are closely joined, only a telling place."""
    for taker in takers:
        if closely and _fits(taker, giver, lexicon):
            place = taker.place or lexicon.usual_places.get(taker.name)
            locate(taker, giver)
            if place and giver.place and organ_of(place) != organ_of(giver.place):
                taker.place = taker.place if lexicon.finding_at(taker.place, taker.name) else place
        elif (
            taker.place is None
            and lexicon.usual_places.get(taker.name) is None
            and lexicon.finding_at(giver.place, taker.name)
        ):
            taker.place = giver.place


def share_details(read: Sequence[tuple[Claim, list[Mention]]], lexicon: Lexicon) -> None:
    """Let neighbouring findings share what is said once: "left basal scar or atelectasis", "stable A and B"."""
    pairs = [(first, second) for first, second in pairwise(read) if first[1] and second[1] and second[0].main.heads]
    for (claim, givers), (following, takers) in pairs:
        joint, giver = following.lead.joint, givers[0]
        if not claim.main.heads and joint != "means":
            continue
        is_plain = following.main.marks[0].kind in (
            "finding",
            "attribute",
            "place",
        ) and following.main.kinds.isdisjoint(VERBS)
        closely = (
            joint in ("means", "versus")
            or "beside" in following.main.kinds
            or (joint == "or" and (giver.state != "absent" or giver.side is not None))
            or (
                joint in ("and", "with", "", "comma")
                and is_plain
                and giver.state != "absent"
                and giver.side is not None
            )
            or (following.cue is not None and joint in ("comma", "") and following.cue.kind == "maybe")
        )
        if _is_bare(takers):
            sides = {mention.side for mention in givers}
            _share(
                replace(giver, side="bilateral") if len(sides - {None}) > 1 else giver, takers, lexicon, closely=closely
            )
        subject = claim.main.subject()
        if joint in ("and", "or") and claim.main.kinds.isdisjoint(VERBS) and not following.main.cue:
            for taker in takers:
                if any(mark.kind == "change" for mark in subject) and following.main.kinds.isdisjoint(VERBS):
                    taker.change = taker.change or giver.change
                is_alike = lexicon.usual_places.get(taker.name) == lexicon.usual_places.get(giver.name)
                if joint == "or" and claim.main.cue and taker.state == "absent" and is_alike and not taker.place:
                    taker.attributes = taker.attributes or [*giver.attributes]
                    taker.place = giver.place
    for (claim, takers), (following, givers) in reversed(pairs):
        joint, giver = following.lead.joint, givers[0]
        is_open = claim.main.heads and not claim.after and claim.main.kinds.isdisjoint(VERBS | {"at", "near"})
        if not is_open or joint not in LISTING or (following.main.cue and following.main.cue.kind == "no"):
            continue
        subject = {mark.kind for phrase in (*following.before, following.main) for mark in phrase.subject()}
        if subject.isdisjoint(("side", "place", "part")) and _is_bare(takers) and takers[0].state == giver.state:
            sides = {mention.side for mention in givers}
            shared = replace(giver, side="bilateral") if len(sides - {None}) > 1 else giver
            _share(
                shared,
                takers,
                lexicon,
                closely=joint != "also" and (joint in ("or", "versus") or "article" not in subject),
            )
        if giver.change and subject.isdisjoint(("change", "persisting", "trend")) and joint != "comma":
            for taker in takers:
                taker.change = taker.change or (giver.change if taker.state == giver.state else None)
