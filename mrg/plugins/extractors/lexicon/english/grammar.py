"""Reading an English report, statement by statement."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from mrg.plugins.extractors.lexicon.english.claims import Claim, claims_of
from mrg.plugins.extractors.lexicon.english.details import complete, described, locate, mentions_of, share_details
from mrg.plugins.extractors.lexicon.english.negations import with_negations_read
from mrg.plugins.extractors.lexicon.english.phrases import phrases
from mrg.plugins.extractors.lexicon.english.scope import set_scopes
from mrg.plugins.extractors.lexicon.english.statements import Statement, statements
from mrg.plugins.extractors.lexicon.lexicon import Lexicon
from mrg.plugins.extractors.lexicon.matching import Mark, Matcher, cue_terms
from mrg.plugins.extractors.lexicon.mentions import INTERVAL_CHANGE, Mention, Parsed
from mrg.sdk import Span, package_yaml

_UNDERSTOOD = frozenset({"normal", "fine", "technique", "view", "prior", "tip", "ignore", "no"})
"""A claim with one of these kinds of mark, and no finding, states none."""
_LONGEST_LABEL = 6


@dataclass
class _Context:
    """What earlier statements mean for the next."""

    heading: Mention | None = None
    """The organ of a label such as "Liver:", which holds for its line."""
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
        for statement in _without_history(list(statements(report, self._matcher.marks(report)))):
            if (label := _label(statement.marks)) or statement.opens_line:
                context.heading = self._organ_of(label)
            mentions += self._read_statement(report, list(with_negations_read(statement.marks)), context, unread)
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
        read: list[tuple[Claim, list[Mention]]] = []
        for claim, following in zip(claims, [*claims[1:], None], strict=False):
            if _is_empty_label(claim, following):
                continue
            mentions = mentions_of(claim, compares, lexicon)
            if not read and context.lesions and self._continue(claim, compares, context.lesions):
                read.append((claim, [replace(lesion, name="") for lesion in context.lesions]))
                continue
            if not mentions:
                mentions = list(self._comparison(claim, compares))
                if not mentions and not advises and (span := _unread(claim)):
                    unread.append(span)
            read.append((claim, mentions))
        share_details(read, lexicon)
        found = [mention for _, mentions in read for mention in mentions if mention.name]
        for mention in found if context.heading else ():
            if context.heading and (mention.place is None or mention.place.startswith(context.heading.place or "")):
                locate(mention, context.heading)
        if lesions := next((ms for claim, ms in read if claim.main.heads and ms and ms[0].state != "absent"), None):
            context.lesions = lesions if lesions[0].name else context.lesions
        elif not (read and read[0][1] and not read[0][1][0].name):
            context.lesions = []
        return found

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
                places = [organ.value for organ in claim.organs] or [own.place]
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


def _unread(claim: Claim) -> Span | None:
    """Return the span of a claim that gave no finding, if it may state one."""
    kinds = set().union(*(phrase.kinds for phrase in claim.phrases()))
    if claim.main.heads or (claim.cue and claim.cue.kind != "maybe") or not kinds.isdisjoint(_UNDERSTOOD):
        return None
    if kinds.isdisjoint(("word", "attribute", "trend")) and not {"anything", "place"} <= kinds:
        return None
    marks = [mark for phrase in claim.phrases() for mark in phrase.marks]
    return marks[0].start, marks[-1].end
