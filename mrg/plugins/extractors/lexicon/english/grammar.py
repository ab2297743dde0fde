"""Reading an English report, statement by statement."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise

from mrg.plugins.extractors.lexicon.english.claims import Claim, claims_of
from mrg.plugins.extractors.lexicon.english.details import complete, described, locate, mentions_of
from mrg.plugins.extractors.lexicon.english.negations import with_negations_read
from mrg.plugins.extractors.lexicon.english.phrases import phrases
from mrg.plugins.extractors.lexicon.english.scope import set_scopes
from mrg.plugins.extractors.lexicon.english.senses import outside_the_chest, with_senses_chosen
from mrg.plugins.extractors.lexicon.english.sharing import (
    Reading,
    as_one,
    imply_location,
    share_details,
    share_location,
    without_overreach,
)
from mrg.plugins.extractors.lexicon.english.statements import Statement, statements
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


def _without_history(report: Sequence[Statement]) -> Iterator[Statement]:
    """Leave out what stands under a label such as "History:": up to the next label, or with none its own statement."""
    labels = [_label(statement.marks) for statement in report]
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


def _goes_on_describing(claim: Claim, lesions: Sequence[Mention]) -> bool:
    """Tell whether a statement's first claim is about the lesion before: "It measures 8 mm", "The nodule is solid"."""
    main = claim.main
    if not lesions or not main.marks or claim.cue or claim.before:
        return False
    if main.heads:
        is_same = main.heads[0].value in (lesions[-1].name, "lesion") and main.marks[0].value in ("the", "this")
        return is_same and main.marks[1] is main.heads[0] and "verb" in main.kinds
    first = main.marks[0]
    return not claim.organs or first.kind == "pronoun" or first.value == "this"


def _is_the_lesion(claim: Claim) -> bool:
    """Tell whether a claim's finding is only "the lesion", which stands for one that was named."""
    pairs = pairwise(claim.main.marks)
    return any(first.value == "the" and (second.kind, second.value) == ("finding", "lesion") for first, second in pairs)


def _explains(marks: Sequence[Mark]) -> bool:
    """Tell whether a statement opens as an account of the one before: "This may be", "Findings suggest", "Likely"."""
    first = marks[0]
    return first.kind in ("pronoun", "anything") or first.value in ("this", "means", "modal")


class English:
    """Reads English reports with a lexicon."""

    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        self._matcher = Matcher([*lexicon.terms(), *cue_terms(package_yaml(__package__, "cues.yaml"))])

    def read(self, report: str) -> Parsed:
        """Return a report's findings, and the clauses that may state another."""
        mentions: list[Mention] = []
        unread: list[Span] = []
        context = _Context()
        marks = self._matcher.marks(report)
        elsewhere = outside_the_chest(marks)
        has_lungs = any(mark.kind == "place" and organ_of(mark.value) == "lung" for mark in elsewhere or marks)
        for statement in _without_history(list(statements(report, elsewhere or marks))):
            if has_lungs:
                context.organ = None
            if (label := _label(statement.marks)) or statement.opens_line:
                context.heading = self._organ_of(label)
            if said := list(with_negations_read(list(with_senses_chosen(report, statement.marks)))):
                mentions += self._read_statement(report, said, context, unread)
        for mention in mentions if elsewhere else ():
            mention.is_elsewhere = True
        return Parsed(list(dict.fromkeys(mention.finding(self._lexicon) for mention in mentions)), unread)

    def _organ_of(self, label: Sequence[Mark]) -> Mention | None:
        if len({mark.value for mark in label if mark.kind == "place"}) != 1 or any(m.kind == "finding" for m in label):
            return None
        organ = Mention("", 0, 0)
        for mark in label:
            organ.describe(mark)
        return organ

    def _read_statement(self, report: str, marks: list[Mark], context: _Context, unread: list[Span]) -> list[Mention]:
        lexicon = self._lexicon
        claims = claims_of(phrases(report, marks, lexicon), lexicon)
        set_scopes(claims)
        compares = any(mark.kind == "prior" for mark in marks)
        advises = any(mark.kind == "ignore" for mark in marks)
        if any(claim.lead.joint == "except" for claim in claims):
            for claim in claims:
                claim.is_rest |= not claim.main.heads or claim.lead is claims[0].lead
        read: list[Reading] = []
        continues = False
        for claim, following in zip(claims, [*claims[1:], None], strict=False):
            if _is_empty_label(claim, following):
                continue
            if not read and self._continue(claim, compares, context.lesions):
                read.append((claim, [replace(lesion, name="") for lesion in context.lesions]))
                continues = True
                continue
            if (context.lesions or any(earlier.main.heads for earlier, _ in read[-_RECALLED:])) and _is_the_lesion(
                claim
            ):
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
        found = [mention for _, mentions in read for mention in mentions if mention.name]
        if context.lesions and _explains(marks):
            for claim, mentions in read:
                if claim.main.heads and mentions and mentions[0].state != "absent":
                    share_location(as_one(context.lesions), mentions, lexicon)
        for mention in found:
            if context.heading and (mention.place is None or mention.place.startswith(context.heading.place or "")):
                locate(mention, context.heading)
        self._carry_organ(marks, found, context)
        stated = (ms for claim, ms in read if claim.main.heads and ms and ms[0].name and ms[0].state != "absent")
        context.lesions = context.lesions if continues else next(stated, [])
        return found

    def _carry_organ(self, marks: Sequence[Mark], found: Sequence[Mention], context: _Context) -> None:
        """Put findings without a place in the organ under discussion: "The gallbladder is large. There is a polyp"."""
        places = [mark for mark in marks if mark.kind == "place"]
        if places:
            organs = {organ_of(mark.value) for mark in places}
            context.organ = None
            if len(organs) == 1 and organs <= _SCANNED:
                sides = {mark.value for mark in marks if mark.kind == "side"}
                side = sides.pop() if len(sides) == 1 and organs <= _PAIRED else None
                context.organ = Mention("", 0, 0, place=organs.pop(), side=None if side == "bilateral" else side)
        for mention in found:
            is_free = mention.name not in self._lexicon.usual_places and not mention.name.startswith("lymph")
            if context.organ and mention.place is None and is_free:
                locate(mention, context.organ)

    def _continue(self, claim: Claim, compares: bool, lesions: Sequence[Mention]) -> bool:
        """Add a claim's details to the lesions of the statement before, if it is about them."""
        if not _goes_on_describing(claim, lesions):
            return False
        first = claim.main.marks[0]
        refers = first.kind in ("pronoun", "verb") or first.value == "this" or bool(claim.main.heads)
        is_fragment = all(phrase.kinds <= {"size", "attribute", "verb", "article"} for phrase in claim.phrases())
        if not (refers or is_fragment) or "technique" in claim.main.kinds:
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
