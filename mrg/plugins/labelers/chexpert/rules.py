"""The two rule files, compiled."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any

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
    """A match's `lastgroup` is its kind. So too for `size`."""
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
