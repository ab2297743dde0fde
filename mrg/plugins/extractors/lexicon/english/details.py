"""Turning claims into mentions, each with the details that its own phrases give."""

from collections.abc import Iterator, Sequence

from mrg.plugins.extractors.lexicon.english.claims import LISTING, Claim, is_answer, organs_of, states_of
from mrg.plugins.extractors.lexicon.english.phrases import DESCRIBING, LOCATION, Phrase
from mrg.plugins.extractors.lexicon.lexicon import Lexicon, organ_of
from mrg.plugins.extractors.lexicon.matching import Mark
from mrg.plugins.extractors.lexicon.mentions import DETAILS, Mention
from mrg.sdk import FindingState

_STATES: dict[str, FindingState] = {"no": "absent", "maybe": "uncertain"}
_TRENDS = {"increased": "larger", "decreased": "smaller"}
_GRADED = frozenset({"opacity", "density", "lucency", "increased lung markings", "kyphosis", "thickening"})
"""When one of these is "increased", it is compared with what is normal."""
_IMPLIED = ("enlarged", "pathological", "nodular", "masslike", "calcified", "metallic")
"""These attributes say no more than the name that they give: an enlarged lymph node is lymphadenopathy."""


def _is_change(phrase: Phrase, index: int) -> bool:
    """Tell whether a word such as "smaller" compares with a prior study, in a statement that names none."""
    trend = phrase.marks[index]
    if not phrase.heads:
        return "place" not in phrase.kinds
    head = phrase.heads[-1]
    if head.start < trend.start or phrase.marks[index + 1].kind == "at":
        return True
    # "A smaller nodule" and "the larger nodule" are compared with another.
    before = phrase.marks[max(0, index - 2) : index]
    is_one_of_several = any(mark.kind in ("article", "other") or mark.value == "multiple" for mark in before)
    return not is_one_of_several and (trend.value == "decreased" or head.value not in _GRADED)


def described(phrase: Phrase, compares: bool, lexicon: Lexicon) -> Mention:
    """Return a nameless mention with a phrase's details. `compares` is whether its statement names a prior study."""
    marks = phrase.marks
    mention = Mention("", marks[0].start, marks[0].end) if marks else Mention("", 0, 0)
    head = phrase.heads[-1] if phrase.heads else None
    is_landmark = False
    for index, mark in enumerate(marks):
        kind = mark.kind
        if kind == "tip" and (head is None or head.start < mark.start):
            break
        if kind in ("near", "at"):
            is_landmark = kind == "near" or (is_landmark and mark.value == "of")
        elif mark.value == "the" and head and head.end < mark.start and marks[index - 1].kind in ("word", "finding"):
            is_landmark = True  # After a verb that is not known: "displaces the heart".
        elif kind == "place" and is_landmark:
            is_landmark = bool(mention.side and mention.place is None and marks[index - 1].value == "the")
            if head and not (mention.place or mention.side) and lexicon.finding_at(mark.value, head.value):
                mention.place = mark.value
        elif kind == "side" and is_landmark and mention.side:
            continue
        elif kind == "place" and head and mention.place and _names_better(mark.value, mention.place, head, lexicon):
            mention.place = mark.value
        elif kind in DETAILS:
            mention.describe(mark)
        elif kind == "trend" and (compares or _is_change(phrase, index)):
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
    for side in claim.sides if first.side is None else ():
        first.describe(side)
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
    mention = lesion.named(name, [attribute for attribute in lesion.attributes if attribute != without])
    for key, value in changes.items():
        setattr(mention, key, value)
    return mention


def _of_findings(claim: Claim, lesion: Mention, compares: bool, lexicon: Lexicon) -> Iterator[Mention]:
    names = list(dict.fromkeys(head.value for head in claim.main.heads))
    if len(names) == 2 and (name := lexicon.refined(*names)):
        names = [name]
    denied = [mark.value for phrase in (claim.main, *claim.after) for mark in phrase.of_kind("unlike")]
    for name in names:
        if absent := next(filter(None, (lexicon.refined(name, word) for word in denied)), None):
            yield _named(lesion, absent, state="absent")
        elif lesion.change == "smaller" and not compares and (lessened := lexicon.refined("decreased", name)):
            yield _named(lesion, lessened, change=None)
        elif word := next((w for w in _IMPLIED if w in lesion.attributes and lexicon.refined(w, name)), None):
            mention = _named(lesion, lexicon.refined(word, name) or name, word)
            mention.attributes = [other for other in mention.attributes if other not in _IMPLIED[:2]]
            yield mention
        else:
            yield _named(lesion, name)


def _of_organs(
    claim: Claim, lesion: Mention, organs: Sequence[Mark], compares: bool, lexicon: Lexicon
) -> Iterator[Mention]:
    """Yield what a claim says of organs: the findings that are their states, or those that being normal denies."""
    main = claim.main
    if "normal" in main.kinds or ("anything" in main.kinds and lesion.state == "absent"):
        if "normal" not in main.kinds or lesion.state != "absent":
            kept = [] if "normal" in main.kinds else lesion.attributes
            for place in dict.fromkeys(organ.value for organ in organs):
                for name in lexicon.denied_by_normal(place):
                    change = None if lesion.change in _TRENDS.values() else lesion.change
                    yield _named(
                        lesion, name, state="absent", place=place, attributes=[*kept], size=None, change=change
                    )
        return
    # In "enlarged arteries and stable heart", the word before one organ is not the other's.
    is_attributive = organs is not claim.organs and "verb" not in main.kinds and main.marks[-1].kind == "place"
    if is_attributive and any(organs_of(p) == organs and p.kinds - LOCATION - {"article"} for p in claim.phrases()):
        return
    for phrase in (*claim.before, main):
        for organ, word, name in states_of(phrase, organs, lexicon):
            mention = _named(lesion, name, word.value, place=organ.value)
            if word.kind == "size" and mention.size == word.value:
                mention.size = None
            if word.kind in ("trend", "unlike") and not compares:
                mention.change = None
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
        mentions = [mention for lesion in lesions for mention in _of_findings(claim, lesion, compares, lexicon)]
    else:
        mentions = list(_of_organs(claim, lesions[0], claim.organs, compares, lexicon))
        listed = [organ for phrase in (*claim.before, *claim.after) for organ in organs_of(phrase)]
        for lesion in lesions[1:]:
            organs = [organ for organ in listed if organ.value == lesion.place] or claim.organs
            mentions += _of_organs(claim, lesion, organs, compares, lexicon)
    for mention in mentions:
        if claim.cue and claim.lead.marks and claim.cue.start >= claim.lead.marks[0].start:
            mention.cover(claim.cue)
        for mark in claim.main.of_kind("normal", "anything") if not claim.main.heads else ():
            mention.cover(mark)
    return [mention for mention in mentions if not (claim.is_rest and mention.state == "absent")]
