"""The compiled rule files, and applying them to find a sentence's mentions of findings and their states."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Any, NamedTuple

from mrg.plugins.labelers.statements import statements
from mrg.sdk import State, package_yaml

Pattern = re.Pattern[str]

OTHER = "other abnormalities"
DEVICES = "Support Devices"


@dataclass(frozen=True)
class Finding:
    """The compiled patterns of one finding, and the state that "unchanged" gives it."""

    name: str
    phrases: Pattern
    structure: Pattern
    exceptions: Pattern
    unchanged: State


@dataclass(frozen=True)
class Rules:
    """The compiled contents of `findings.yaml` and `cues.yaml`."""

    findings: tuple[Finding, ...]
    """The 13 findings other than No Finding, then `OTHER`."""
    starts: Pattern
    """Matches where any finding's phrase or structure begins: one scan of a clause, in place of two per finding."""
    clause_breaks: Pattern
    cues: Pattern
    """Matches any cue. Here and in `size`, a match's `lastgroup` is its kind."""
    size: Pattern
    alternatives: Pattern
    shorthand: tuple[tuple[Pattern, str], ...]
    answers: Pattern
    """Matches the beginning of what follows a colon."""
    known: Pattern
    part_of_device: Pattern


def _either(entries: Iterable[str]) -> str:
    # With no entries, a pattern that never matches.
    pattern = "|".join(entries).replace(" ~ ", r" (?:\w+ ){0,3}?") or "(?!)"
    # Groups that capture nothing are faster.
    return re.sub(r"\((?!\?)", "(?:", pattern)


def _words(entries: Iterable[str]) -> Pattern:
    return re.compile(rf"\b(?=\w)(?:{_either(entries)})\b")


def _kinds(kinds: Mapping[str, Iterable[str]]) -> Pattern:
    return _words(f"(?P<{kind.replace(' ', '_')}>{_either(entries)})" for kind, entries in kinds.items())


def _finding(name: str, entry: Mapping[str, Any]) -> Finding:
    phrases, structure, exceptions = (_words(entry.get(key, ())) for key in ("phrases", "structure", "except"))
    return Finding(name, phrases, structure, exceptions, State[entry.get("unchanged", "unmentioned").upper()])


@cache
def load_rules() -> Rules:
    """Read and compile the rule files, once."""
    names, cues = package_yaml(__package__, "findings.yaml"), package_yaml(__package__, "cues.yaml")
    findings = {**names["findings"], OTHER: {"phrases": names[OTHER]}}
    everything = [
        text for entry in findings.values() for key in ("phrases", "structure") for text in entry.get(key, ())
    ]
    return Rules(
        findings=tuple(_finding(name, entry) for name, entry in findings.items()),
        starts=re.compile(rf"\b(?=\w)(?={_either(everything)})"),
        clause_breaks=re.compile(_either(cues["clause breaks"])),
        cues=_kinds(cues["cues"]),
        size=_kinds(cues["size"]),
        alternatives=re.compile(cues["alternatives"]),
        shorthand=tuple((re.compile(short), long) for short, long in cues["shorthand"].items()),
        answers=_kinds(cues["answers"]),
        known=re.compile(rf"\b(?:{_either(cues['known'])})$"),
        part_of_device=_words(cues["part of a device"]),
    )


Match = re.Match[str]

_ANSWERED = {"no": State.NEGATIVE, "maybe": State.UNCERTAIN, "unknown": State.UNMENTIONED}
# What may stand between a finding and a cue behind a comma: "effusion, now resolved".
_ASIDE = re.compile(r"[\w ]*, ?(?:(?:\w+ly|now|since|which|is|are|has|have) )*")
_OWN_VERB = re.compile(r"\b(?:is|are|has|have|persists?|remains?|represents?)\b.*\band\b")
# After these, a colon opens a list that the words before it still govern.
_LEADS_IN = re.compile(r"\b(?:of|for|no|without|following|includes?|differential|considerations?|negatives?) ?$")
_MOST_WORDS_TO_SIZE = 12
# A letter that is neither Latin nor Greek, or a Greek word. A lone Greek letter is English enough, as in a unit.
_OTHER_SCRIPT = re.compile(r"[^\W\d_a-zA-Z\u00aa-\u03ff\u1e00-\u1eff]|[\u0370-\u03ff]{2}")


class Mention(NamedTuple):
    """A finding that a sentence names, and what it says of it."""

    finding: str
    state: State


def has_other_script(report: str) -> bool:
    """Tell whether a report has words in a script other than Latin."""
    return not report.isascii() and bool(_OTHER_SCRIPT.search(unicodedata.normalize("NFKC", report)))


def sentences(report: str) -> Iterator[str]:
    """Yield the sentences as the rules expect them: lower case, single spaces, no marks but `,`, `:` and `/`."""
    return filter(None, map(_plain, statements(report)))


@lru_cache(maxsize=65_536)
def _plain(statement: str) -> str:
    text = statement.lower()
    for short, long in load_rules().shorthand:
        text = short.sub(long, text)
    words = re.sub(r"[^\w,:/]+", " ", text.replace(":", ": ")).strip()
    return words.replace(" ,", ",").replace(" :", ":") if any(map(str.isalnum, words)) else ""


def read(sentence: str, rules: Rules) -> Iterator[Mention]:
    """Yield the mentions of findings in one of `sentences`, clause by clause."""
    start = 0
    for found in rules.clause_breaks.finditer(sentence):
        yield from _read_clause(sentence[start : found.start()], rules)
        start = found.end()
    yield from _read_clause(sentence[start:], rules)


def _true_matches(clause: str, starts: Sequence[int], pattern: Pattern, finding: Finding) -> Iterator[Match]:
    for start in starts:
        found = pattern.match(clause, start)
        if found and not any(f.start() < found.end() and start < f.end() for f in finding.exceptions.finditer(clause)):
            yield found


def _read_clause(clause: str, rules: Rules) -> Iterator[Mention]:
    starts = [found.start() for found in rules.starts.finditer(clause)]
    if not starts:
        return
    named = [(f.name, found) for f in rules.findings for found in _true_matches(clause, starts, f.phrases, f)]
    organs = [(f, found) for f in rules.findings for found in _true_matches(clause, starts, f.structure, f)]
    cues = list(rules.cues.finditer(clause))
    for name, found in named:
        others = [match for other, match in named if other != name]
        state = _state(name, found, cues, rules)
        if state is State.POSITIVE:
            state = State.UNCERTAIN if _is_alternative(found, others, rules) else _answer(found, others, rules)
        yield Mention(name, state)
    for finding, found in organs:
        yield Mention(finding.name, _state_of_structure(finding, found, cues, rules))


def _answer(found: Match, others: Sequence[Match], rules: Rules) -> State:
    """Return the state that a form gives to the finding before its colon: "Pneumothorax: No"."""
    clause = found.string
    colon = clause.find(":", found.end())
    # In "Effusion: no pneumothorax", the denial is of something else.
    if colon < 0 or any(colon < other.start() and "," not in clause[colon : other.start()] for other in others):
        return State.POSITIVE
    if not (text := clause[colon + 1 :].strip()):
        return State.UNMENTIONED
    answer = rules.answers.match(text)
    return _ANSWERED.get(answer.lastgroup or "", State.POSITIVE) if answer else State.POSITIVE


def _reaches_back(between: str) -> bool:
    """Tell whether a cue applies to a finding before it. It passes a comma only along a list, or as an aside."""
    if _OWN_VERB.search(between) or between.partition(":")[2].strip():
        return False
    return "," not in between or bool(_ASIDE.fullmatch(between) or re.search(r"\b(and|or)\b", between.split(",")[-1]))


def _reaches_forward(cue: Match, found: Match) -> bool:
    """Tell whether a cue applies to a finding after it. It passes a colon only if it leads into a list."""
    colon = found.string.find(":", cue.end(), found.start())
    return colon < 0 or cue.lastgroup == "not_observed_before" or bool(_LEADS_IN.search(found.string[:colon]))


def _cues_of(name: str, found: Match, cues: Sequence[Match], rules: Rules) -> tuple[set[str | None], set[str | None]]:
    """Return the kinds of cue that reach a mention from before it, and from after it."""
    clause = found.string
    before: set[str | None] = set()
    after: set[str | None] = set()
    for cue in cues:
        if cue.start() >= found.end():
            if _reaches_back(clause[found.end() : cue.start()]):
                after.add(cue.lastgroup)
        elif cue.lastgroup == "persists":
            before.clear()
        elif cue.start() < found.start() and _reaches_forward(cue, found):
            before.add(cue.lastgroup)
    if "negated_before" in before and rules.known.search(clause, 0, found.start()):
        before.remove("negated_before")
    if name == DEVICES and rules.part_of_device.search(clause):
        after.discard("negated_after")
    if name == DEVICES and ("removed_before" in before or "removed_after" in after):
        before.add("negated_before")
    return before, after


def _state(name: str, found: Match, cues: Sequence[Match], rules: Rules) -> State:
    """Classify a mention. In order: doubt that outranks negation, negation, plain doubt, and else positive."""
    before, after = _cues_of(name, found, cues, rules)
    if "not_excluded_before" in before or "not_excluded_after" in after:
        return State.UNCERTAIN
    if "not_observed_before" in before:
        return State.UNMENTIONED
    if "negated_before" in before or "negated_after" in after:
        return State.NEGATIVE
    if before & {"uncertain_before", "uncertain_around"} or after & {"uncertain_after", "uncertain_around"}:
        return State.UNCERTAIN
    return State.POSITIVE


def _gap(one: Match, other: Match) -> str:
    """Return the text between two matches in one clause."""
    return one.string[min(one.end(), other.end()) : max(one.start(), other.start())]


def _is_alternative(found: Match, others: Sequence[Match], rules: Rules) -> bool:
    return any(rules.alternatives.fullmatch(_gap(found, other)) for other in others)


def _state_of_structure(finding: Finding, found: Match, cues: Sequence[Match], rules: Rules) -> State:
    def distance(size: Match) -> tuple[bool, int]:
        gap = _gap(found, size)
        # In "stable and normal", the word that gives a size wins.
        return "," in gap, len(gap.split()) + (4 if size.lastgroup == "unchanged" else 0)

    sizes = [size for size in rules.size.finditer(found.string) if distance(size)[1] <= _MOST_WORDS_TO_SIZE]
    if not sizes:
        return State.UNMENTIONED
    size = min(sizes, key=distance)
    if size.lastgroup == "enlarged":
        state = _state(finding.name, size, cues, rules)
        return _answer(size, (), rules) if state is State.POSITIVE else state
    if size.lastgroup == "unchanged":
        return finding.unchanged
    return State.NEGATIVE if size.lastgroup == "normal" else State.UNCERTAIN
