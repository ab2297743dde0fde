"""A labeler of the user's own topics, each a short list of terms."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from functools import cache
from typing import Annotated

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from mrg.plugins.labelers.phrases.negation import LANGUAGES, Clause, clauses_of
from mrg.plugins.labelers.phrases.tokens import RULES_VERSION, follows_prefix, spell
from mrg.plugins.languages import language_of, other_language_warnings
from mrg.sdk import Labeler, MrgError, State, is_unspaced

Terms = Annotated[list[str], Field(min_length=1)]


def _pattern(terms: Sequence[str]) -> re.Pattern[str]:
    spelled = []
    for term in terms:
        clauses = list(clauses_of(term))
        if len(clauses) != 1 or not any(character.isalnum() for character in term):
            raise MrgError(
                f"The term '{term}' could never match. It needs a letter or digit, and must lie within one clause: "
                "no comma, semicolon or full stop within. Give several terms as a list."
            )
        text = spell(token.text for token in clauses[0])
        # After a Chinese character, a Latin word begins without a space.
        spelled.append(("" if is_unspaced(text) else "(?<![0-9a-z\u00c0-\u0dff])") + re.escape(text))
    # A lookahead, so that matches may overlap.
    return re.compile(f"(?={'|'.join(spelled)})")


def _any_of(words: Sequence[str]) -> re.Pattern[str]:
    """Match any of these words in any case, and whole where their script has spaces."""
    longest_first = sorted((word.strip() for word in words), key=len, reverse=True)
    patterns = (re.escape(word) if is_unspaced(word) else rf"(?<!\w){re.escape(word)}(?!\w)" for word in longest_first)
    return re.compile("|".join(patterns), re.IGNORECASE)


def _spell_out(clause: Clause) -> tuple[str, list[bool]]:
    """Return a clause's text, and for each character whether a term that begins there is negated."""
    text = spell(token.text for token in clause)
    negated: list[bool] = []
    for token in clause:
        start = text.index(token.text, len(negated))
        negated += [token.negated or follows_prefix(text, start)] * (start + 1 - len(negated))
        # A term may begin within a cue: 探及血流 in 未探及血流.
        negated += [token.negated or token.denies] * (len(token.text) - 1)
    return text, negated


class TermLabeler(Labeler):
    """A topic is positive where a clause has one of its terms, and negative where it has them only under a negation.

    topics: for each topic its terms, such as `{nodule: [nodul, mass]}`. A term is matched whole, from the
        beginning of a word. With several lists, such as `[[left], [lung, lobe]]`, one clause must have a term of
        each.
    negations: the words of negation, such as `[kein, keine, ohne, nicht]`, for reports in another language than
        English, Spanish or Chinese. Without them, such a report gets no label.
    """

    rules_version = RULES_VERSION

    def __init__(
        self,
        *,
        topics: Annotated[dict[str, Terms | Annotated[list[Terms], Field(min_length=1)]], Field(min_length=1)],
        negations: Annotated[list[Annotated[str, Field(pattern=r"\S")]], Field(min_length=1)] | None = None,
    ) -> None:
        self._negations = _any_of(negations) if negations else None
        self.topics = tuple(topics)
        self._patterns = [
            [_pattern(terms) for terms in ([given] if isinstance(given[0], str) else given)]
            for given in topics.values()
        ]

    def _state(self, clause: Clause) -> list[State]:
        text, negated = _spell_out(clause)
        states = []
        for patterns in self._patterns:
            uses = [{negated[found.start()] for found in pattern.finditer(text)} for pattern in patterns]
            affirmed = all(False in use for use in uses)
            states.append(State.POSITIVE if affirmed else State.NEGATIVE if all(uses) else State.UNMENTIONED)
        return states

    def _clauses(self, report: str) -> Iterable[Clause]:
        if self._negations:
            return clauses_of(self._negations.sub(" no ", unicodedata.normalize("NFKC", report)))
        return clauses_of(report) if language_of(report) in (None, *LANGUAGES) else ()

    def warnings_for(self, reports: Sequence[str]) -> list[str]:
        does = "gives no label there. Give it that language's words of negation, as `negations`"
        return [] if self._negations else other_language_warnings(reports, LANGUAGES, "the labeler 'terms'", does)

    def label(self, reports: Sequence[str]) -> NDArray[np.int8]:
        states = np.full((len(reports), len(self.topics)), State.UNMENTIONED, dtype=np.int8)
        state_of = cache(self._state)  # Reports repeat their clauses.
        for row, report in zip(states, reports, strict=True):
            for clause in self._clauses(report):
                for column, state in enumerate(state_of(clause)):
                    if state != State.UNMENTIONED and row[column] != State.POSITIVE:
                        row[column] = state
        return states
