"""Cutting a report into runs: stretches of content units, within which a phrase can lie.

Function words are known for English, Spanish and Chinese; other languages are cut at punctuation only.
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

from mrg.plugins.labelers.phrases.negation import Clause, clauses_of
from mrg.plugins.labelers.phrases.tokens import CHINESE, spell
from mrg.sdk import is_unspaced

Phrase = tuple[str, ...]

_CHINESE_CHANGE = re.compile(CHINESE["changes"])


class Run(NamedTuple):
    """A stretch of content units that are all affirmed or all negated."""

    units: Phrase
    negated: bool


def runs_of(report: str, *, negation: bool = True) -> Iterator[Run]:
    """Yield a report's runs. Without `negation`, all count as affirmed."""
    for clause in clauses_of(report):
        yield from _runs_of_clause(clause, negation)


def _without_site(clause: Clause) -> Clause:
    """Drop the site that opens a Chinese denial: 左侧乳腺未见占位 affirms nothing of the left breast."""
    cue = next((n for n, token in enumerate(clause) if token.kind == "negation" and is_unspaced(token.text)), None)
    if cue is None or _CHINESE_CHANGE.search(spell(token.text for token in clause[cue:])):
        return clause
    start = cue
    while start and clause[start - 1].text != ":" and not clause[start - 1].negated:
        start -= 1
    # What is said to be seen is no site: 可见结节无钙化.
    if any(token.kind == "turn" or token.text == "见" for token in clause[start:cue]):
        return clause
    return clause[:start] + clause[cue:]


@lru_cache(maxsize=16_384)
def _runs_of_clause(clause: Clause, negation: bool) -> tuple[Run, ...]:
    tokens = _without_site(clause) if negation else clause
    groups = groupby(tokens, key=lambda token: (token.kind == "content", token.negated and negation))
    return tuple(
        Run(tuple(token.text for token in group), negated) for (is_content, negated), group in groups if is_content
    )
