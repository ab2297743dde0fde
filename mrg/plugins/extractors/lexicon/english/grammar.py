"""Reading an English report, statement by statement."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from mrg.plugins.extractors.lexicon.english.claims import Claim, claims_of
from mrg.plugins.extractors.lexicon.english.details import complete, described, locate, mentions_of
from mrg.plugins.extractors.lexicon.english.negations import with_negations_read
from mrg.plugins.extractors.lexicon.english.phrases import phrases
from mrg.plugins.extractors.lexicon.english.scope import set_scopes
from mrg.plugins.extractors.lexicon.english.senses import HEAD_AND_LIMBS, outside_the_chest, with_senses_chosen
from mrg.plugins.extractors.lexicon.english.sentences import is_closed, sentence_spans
from mrg.plugins.extractors.lexicon.english.sharing import (
    Reading,
    as_one,
    imply_location,
    share_details,
    share_location,
    without_overreach,
)
from mrg.plugins.extractors.lexicon.english.statements import statements
from mrg.plugins.extractors.lexicon.english.unread import unread_in
from mrg.plugins.extractors.lexicon.lexicon import Lexicon, organ_of
from mrg.plugins.extractors.lexicon.matching import Mark, Matcher, cue_terms
from mrg.plugins.extractors.lexicon.mentions import INTERVAL_CHANGE, Mention, Parsed
from mrg.sdk import Span, package_yaml

_LONGEST_LABEL = 6
_RECALLED = 6
"""In claims."""
_PAIRED = frozenset({"breast", "kidney", "ovary", "testis"})
_SCANNED = _PAIRED | {"thyroid", "liver", "gallbladder", "pancreas", "spleen", "bladder", "prostate", "uterus", "brain"}
"""The organs to which a report gives several sentences in a row."""
_REMEMBERED, _LONGEST_REMEMBERED = 4096, 200
"""So many sentences' readings are kept, because reports repeat them, but not those of more characters."""


class _Read(NamedTuple):
    """What one statement says, before it is given the place of a heading or of the organ under discussion."""

    found: list[Mention]
    unread: list[Span]
    lesions: slice | None
    """Those of `found` that "it" would be in the next statement. None if they stay the same."""
    may_refer_back: bool
    """Whether the lesions before it could change its reading, or be changed by it."""


class _Statement(NamedTuple):
    """All that a statement's own sentence decides. It serves many reports, so nothing in it may be changed."""

    label: Sequence[Mark]
    sets_heading: bool
    heading: Mention | None
    marks: list[Mark]
    """Those that say something, with their senses chosen."""
    sets_organ: bool
    organ: Mention | None
    alone: _Read
    """Its reading if no lesion was named before it."""


class _Sentence(NamedTuple):
    """A piece of a report, with spans that count from its own start."""

    text: str
    statements: list[_Statement]
    marks: Sequence[Mark]
    organs: set[str]
    is_closed: bool
    may_continue: bool
    """Whether a term could begin in the sentence before it."""


_Placed = tuple[int, str, _Statement]
"""A statement, after the start and the text of its sentence."""


@dataclass
class _Context:
    """What earlier statements mean for the next."""

    heading: Mention | None = None
    """The organ of a label such as "Liver:", which holds for its line."""
    organ: Mention | None = None
    """The organ under discussion, if it is one of `_SCANNED`."""
    lesions: list[Mention] = field(default_factory=list)
    """What "it" would be."""


def _label(marks: Sequence[Mark]) -> Sequence[Mark]:
    """Return the marks before a statement's colon, if they are few."""
    colon = next((index for index, mark in enumerate(marks[:_LONGEST_LABEL]) if mark.value == "colon"), 0)
    return marks[:colon]


def _without_history(report: Sequence[_Placed]) -> Iterator[_Placed]:
    """Leave out what stands under a label such as "History:": up to the next label, or with none its own statement."""
    if not any(labels := [statement.label for _, _, statement in report]):
        yield from report
        return
    last = max(
        (index for index, label in enumerate(labels) if any(mark.kind == "heading" for mark in label)), default=0
    )
    is_history = False
    for index, (statement, label) in enumerate(zip(report, labels, strict=True)):
        if label or index > last:
            is_history = any(mark.value == "history" for mark in label)
        if not is_history:
            yield statement


def _is_empty_label(claim: Claim, following: Claim | None) -> bool:
    """Tell whether a finding is only a form's label: "Effusion:" before nothing, or before "no effusion"."""
    if claim.after:
        return not claim.after[0].marks
    if following is None or following.lead.joint != "colon" or not (claim.main.heads and following.main.heads):
        return False
    return claim.main.heads[-1].value == following.main.heads[-1].value


def _goes_on_describing(claim: Claim) -> bool:
    """Tell whether a first claim may be about the lesion before it: "It measures 8 mm", "The nodule is solid"."""
    main = claim.main
    if not main.marks or claim.cue or claim.before or "technique" in main.kinds:
        return False
    first = main.marks[0]
    if main.heads:
        return first.value in ("the", "this") and "verb" in main.kinds and main.marks[1] is main.heads[0]
    if first.kind == "pronoun" or first.value == "this":
        return True
    is_fragment = all(phrase.kinds <= {"size", "attribute", "verb", "article"} for phrase in claim.phrases())
    return not claim.organs and (first.kind == "verb" or is_fragment)


def _is_the_lesion(claim: Claim) -> bool:
    """Tell whether a claim's finding is only "the lesion", which stands for one that was named."""
    pairs = pairwise(claim.main.marks)
    return any(first.value == "the" and (second.kind, second.value) == ("finding", "lesion") for first, second in pairs)


def _explains(marks: Sequence[Mark]) -> bool:
    """Tell whether a statement opens as an account of the one before: "This may be", "Findings suggest", "Likely"."""
    first = marks[0]
    return first.kind in ("pronoun", "anything") or first.value in ("this", "means", "modal")


def _organ_of_label(label: Sequence[Mark]) -> Mention | None:
    if len({mark.value for mark in label if mark.kind == "place"}) != 1 or any(m.kind == "finding" for m in label):
        return None
    organ = Mention("", 0, 0)
    for mark in label:
        organ.describe(mark)
    return organ


def _organ_discussed(marks: Sequence[Mark], organs: set[str]) -> Mention | None:
    """Return the organ that a statement brings under discussion, if it names just one of `_SCANNED`."""
    if len(organs) != 1 or not organs <= _SCANNED:
        return None
    sides = {mark.value for mark in marks if mark.kind == "side"}
    side = sides.pop() if len(sides) == 1 and organs <= _PAIRED else None
    return Mention("", 0, 0, place=min(organs), side=None if side == "bilateral" else side)


@lru_cache(4)
def _matcher(lexicon: Lexicon) -> Matcher:
    return Matcher([*lexicon.terms(), *cue_terms(package_yaml(__package__, "cues.yaml"))])


class English:
    """Reads English reports with a lexicon."""

    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        self._matcher = _matcher(lexicon)
        self._remembered = lru_cache(_REMEMBERED)(self._sentence)

    def read(self, report: str) -> Parsed:
        """Return a report's findings, and the clauses that may state another."""
        sentences, is_elsewhere = self._sentences(report)
        has_lungs = any("lung" in sentence.organs for _, sentence in sentences)
        placed = [(start, each.text, statement) for start, each in sentences for statement in each.statements]
        mentions: list[Mention] = []
        unread: list[Span] = []
        context = _Context()
        for offset, text, statement in _without_history(placed):
            if has_lungs:
                context.organ = None
            if statement.sets_heading:
                context.heading = statement.heading
            if statement.sets_organ:
                context.organ = statement.organ
            read = statement.alone
            if read.may_refer_back and context.lesions:
                read = self._read_statement(text, statement.marks, context.lesions)
            found = [mention.moved(offset) for mention in read.found]
            if context.heading or context.organ:
                self._locate(found, context)
            if read.lesions is not None:
                context.lesions = found[read.lesions]
            mentions += found
            for start, end in read.unread:
                unread.append((offset + start, offset + end))
        for mention in mentions if is_elsewhere else ():
            mention.is_elsewhere = True
        return Parsed(list(dict.fromkeys([mention.finding(self._lexicon) for mention in mentions])), unread)

    def _sentences(self, report: str) -> tuple[list[tuple[int, _Sentence]], bool]:
        """Return the parsed sentences, each after its start, and whether the report is about the head or a limb."""
        sentences: list[tuple[int, _Sentence]] = []
        are_apart, follows_stop, may_be_elsewhere = True, True, False
        for start, end in sentence_spans(report):
            parse = self._remembered if end - start <= _LONGEST_REMEMBERED else self._sentence
            sentences.append((start, sentence := parse(report[start:end], not start)))
            are_apart &= follows_stop and not (start and sentence.may_continue)
            follows_stop = sentence.is_closed
            may_be_elsewhere |= not HEAD_AND_LIMBS.isdisjoint(sentence.organs)
        if are_apart:
            marks = [mark for _, sentence in sentences for mark in sentence.marks] if may_be_elsewhere else []
            if not marks or (elsewhere := outside_the_chest(marks)) is None:
                return sentences, False
            if elsewhere == marks:  # No word has another sense there.
                return sentences, True
        elsewhere = outside_the_chest(marks := self._matcher.marks(report))
        return [(0, self._parse(report, elsewhere or marks, True))], bool(elsewhere)

    def _sentence(self, text: str, is_first: bool) -> _Sentence:
        return self._parse(text, self._matcher.marks(text), is_first)

    def _parse(self, text: str, marks: Sequence[Mark], is_first: bool) -> _Sentence:
        parsed = []
        for statement in statements(text, marks, is_first=is_first):
            label = _label(statement.marks)
            said = list(with_negations_read(list(with_senses_chosen(text, statement.marks))))
            organs = {organ_of(mark.value) for mark in said if mark.kind == "place"}
            parsed.append(
                _Statement(
                    label=label,
                    sets_heading=bool(label) or statement.opens_line,
                    heading=_organ_of_label(label) if label else None,
                    marks=said,
                    sets_organ=bool(organs),
                    organ=_organ_discussed(said, organs),
                    alone=self._read_statement(text, said, []) if said else _Read([], [], None, False),
                )
            )
        organs = {organ_of(mark.value) for mark in marks if mark.kind == "place"}
        return _Sentence(text, parsed, marks, organs, is_closed(text, marks), self._matcher.may_continue(text))

    def _read_statement(self, report: str, marks: list[Mark], lesions: Sequence[Mention]) -> _Read:
        """Read a statement, and add to the `lesions` before it what it says of them."""
        lexicon = self._lexicon
        claims = claims_of(phrases(report, marks, lexicon), lexicon)
        set_scopes(claims)
        compares = any(mark.kind == "prior" for mark in marks)
        advises = any(mark.kind == "ignore" for mark in marks)
        if any(claim.lead.joint == "except" for claim in claims):
            for claim in claims:
                claim.is_rest |= not claim.main.heads or claim.lead is claims[0].lead
        read: list[Reading] = []
        unread: list[Span] = []
        continues, may_refer_back = False, (explains := _explains(marks))
        for claim, following in zip(claims, [*claims[1:], None], strict=False):
            if _is_empty_label(claim, following):
                continue
            if not read and _goes_on_describing(claim):
                may_refer_back = True
                if continues := self._continue(claim, compares, lesions):
                    read.append((claim, [replace(lesion, name="") for lesion in lesions]))
                    continue
            if _is_the_lesion(claim):
                may_refer_back = True
                if lesions or any(earlier.main.heads for earlier, _ in read[-_RECALLED:]):
                    continue
            mentions = without_overreach(report, claim, mentions_of(claim, compares, lexicon), lexicon)
            imply_location(report, claim, mentions)
            changes = [] if mentions else list(self._comparison(claim, compares))
            is_read = bool(mentions) or (bool(changes) and (bool(claim.organs) or "word" not in claim.main.kinds))
            spans = [] if advises else list(unread_in(claim, was_read=is_read))
            unread += spans
            # What is unknown can still tell where its explanation is: "left basal blotches, likely scar".
            read.append((claim, mentions or changes or ([described(claim.main, compares, lexicon)] if spans else [])))
        share_details(read, lexicon)
        found: list[Mention] = []
        stated = None
        for claim, mentions in read:
            if claim.main.heads and mentions and mentions[0].state != "absent":
                if lesions and explains:
                    share_location(as_one(lesions), mentions, lexicon)
                if stated is None and mentions[0].name:
                    stated = slice(len(found), len(found) + len(mentions))
            found += [mention for mention in mentions if mention.name]
        return _Read(found, unread, None if continues else stated or slice(0), may_refer_back)

    def _locate(self, found: Sequence[Mention], context: _Context) -> None:
        """Put findings in their heading's organ, or that under discussion: "The liver is large. There is a cyst"."""
        for mention in found:
            if context.heading and (mention.place is None or mention.place.startswith(context.heading.place or "")):
                locate(mention, context.heading)
            is_free = mention.name not in self._lexicon.usual_places and not mention.name.startswith("lymph")
            if context.organ and mention.place is None and is_free:
                locate(mention, context.organ)

    def _continue(self, claim: Claim, compares: bool, lesions: Sequence[Mention]) -> bool:
        """Add the details of a claim that goes on describing to the lesions before it, unless it names another."""
        if not lesions or any(head.value not in (lesions[-1].name, "lesion") for head in claim.main.heads[:1]):
            return False
        for phrase in claim.phrases():
            if phrase.marks and not phrase.cue:
                for lesion in lesions:
                    complete(lesion, described(phrase, compares, self._lexicon))
        return True

    def _comparison(self, claim: Claim, compares: bool) -> Iterator[Mention]:
        """Yield the change that a claim without a finding states."""
        if claim.cue and claim.cue.kind == "ignore":
            return
        for phrase in claim.phrases():
            if phrase.kinds.isdisjoint(("change", "trend", "unlike")) and not (
                phrase.cue and phrase.cue.value == "resolved"
            ):
                continue
            own = described(phrase, compares, self._lexicon)
            if own.change and not ("word" in phrase.kinds and not compares and "change" not in phrase.kinds):
                is_absent = own.change == "unchanged" or (claim.cue is not None and claim.cue.kind == "no")
                change = "unchanged" if is_absent else own.change
                places: list[str | None] = [organ.value for organ in claim.organs] or [own.place]
                places += [mark.value for earlier in claim.before for mark in earlier.of_kind("place")]
                for place in dict.fromkeys(places):
                    yield Mention(
                        INTERVAL_CHANGE,
                        own.start,
                        own.end,
                        "absent" if is_absent else "present",
                        place=place,
                        change=change,
                    )
                return
