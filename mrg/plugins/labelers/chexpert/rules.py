"""The compiled rule files, and applying them to find a sentence's mentions of findings and their states."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any, NamedTuple

from ruamel.yaml import YAML

from mrg.sdk import State

Pattern = re.Pattern[str]

OTHER = "other abnormalities"


@dataclass(frozen=True)
class Finding:
    name: str
    phrases: Pattern
    structure: Pattern
    exceptions: Pattern
    unchanged: State


@dataclass(frozen=True)
class Rules:
    findings: tuple[Finding, ...]
    """The 13 findings other than No Finding, then `OTHER`."""
    starts: Pattern
    """Matches where any finding's phrase or structure begins: one scan of a clause, in place of two per finding."""
    clause_breaks: Pattern
    cues: Pattern
    """Matches any cue. Here and in `size`, a match's `lastgroup` is its kind."""
    size: Pattern
    alternatives: Pattern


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
    names, cues = (
        YAML(typ="safe", pure=True).load((files(__package__) / name).read_bytes())
        for name in ("findings.yaml", "cues.yaml")
    )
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
    )


Match = re.Match[str]

# A lone line feed ends nothing: MIMIC wraps its lines. A full stop ends nothing in "2.5 cm" or "vs. edema".
_SENTENCE_END = re.compile(r"[;!?]|(?<!\bvs)(?<!\be\.g)(?<!\be)\.(?!\d)|(?<!\d)\.(?=\d)|\n\s*\n")
_MOST_WORDS_TO_SIZE = 12
# A letter that is neither Latin nor Greek, or a Greek word. A lone Greek letter is English enough, as in a unit.
_OTHER_SCRIPT = re.compile(r"[^\W\d_a-zA-Z\u00aa-\u03ff\u1e00-\u1eff]|[\u0370-\u03ff]{2}")


class Mention(NamedTuple):
    finding: str
    state: State


def has_other_script(report: str) -> bool:
    return not report.isascii() and bool(_OTHER_SCRIPT.search(unicodedata.normalize("NFKC", report)))


def sentences(report: str) -> Iterator[str]:
    """The sentences, as the rules expect them: lower case, single spaces, no punctuation but `,`, `:` and `/`."""
    for sentence in _SENTENCE_END.split(report.lower()):
        if words := re.sub(r"[^\w,:/]+", " ", sentence).strip():
            yield words.replace(" ,", ",")


def read(sentence: str, rules: Rules) -> Iterator[Mention]:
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
        state = _state(found, cues)
        if state is State.POSITIVE and _is_alternative(found, [m for n, m in named if n != name], rules):
            state = State.UNCERTAIN
        yield Mention(name, state)
    for finding, found in organs:
        yield Mention(finding.name, _state_of_structure(finding, found, cues, rules))


def _state(found: Match, cues: Sequence[Match]) -> State:
    """Classify a mention. In order: doubt that outranks negation, negation, plain doubt, and else positive."""
    before: set[str | None] = set()
    after: set[str | None] = set()
    for cue in cues:
        if cue.start() >= found.end():
            # "Cardiomegaly, effusion not seen": a later cue reaches back over a comma only along a list.
            between = found.string[found.end() : cue.start()]
            if "," not in between or re.search(r"\b(and|or)\b", between.rpartition(",")[2]):
                after.add(cue.lastgroup)
        elif cue.lastgroup == "persists":
            before.clear()
        elif cue.start() < found.start():
            before.add(cue.lastgroup)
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
    """The text between two matches in one clause."""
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
        return _state(size, cues)
    if size.lastgroup == "unchanged":
        return finding.unchanged
    return State.NEGATIVE if size.lastgroup == "normal" else State.UNCERTAIN
