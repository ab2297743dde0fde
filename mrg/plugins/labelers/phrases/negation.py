"""Cutting a report into clauses, and finding which tokens a negation reaches in English, Spanish and Chinese."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import takewhile

from mrg.plugins.labelers.phrases.tokens import WORDS, Token, spell, tokens_of
from mrg.sdk import STOPS, UNSPACED, is_unspaced, sentence_end

Clause = tuple[Token, ...]
LANGUAGES = ("en", "es", "zh")

_SENTENCE_END = sentence_end((*STOPS, "।"), also=rf"(?<=[{UNSPACED}]) *\n")
_VERBS = WORDS["verbs"] | WORDS["seeing"]
_PREDICATE = _VERBS | WORDS["adverbs"]
_AFTER_PREDICATE = WORDS["prepositions"] | WORDS["conjunctions"]
_BETWEEN_ITEMS = frozenset("、或及和")
_STATED = WORDS["verbs"] | WORDS["qualifiers"]
_LONGEST_SUBJECT = 60
"""In tokens. It bounds the time that a run-on sentence takes."""


def clauses_of(report: str) -> Iterator[Clause]:
    """Yield a report's clauses as tokens, in lower case."""
    text = re.sub(r"n['’]t\b", " not", unicodedata.normalize("NFKC", report).lower())
    for sentence in _SENTENCE_END.split(text):
        yield from _clauses_of_sentence(spell(sentence.split()))


def _has(tokens: Sequence[Token], words: frozenset[str]) -> bool:
    return any(token.text in words for token in tokens)


def _is_unspaced(tokens: Sequence[Token]) -> bool:
    return any(is_unspaced(token.text) for token in tokens)


def _continuing(clauses: Sequence[Sequence[Token]]) -> list[bool]:
    """Tell of each clause whether it may be the next item of a denied list. Chinese lists have a comma of their own."""
    continuing, closed = [], False
    for tokens in reversed(clauses):
        is_statement = _has(tokens, WORDS["verbs"] | WORDS["openers"])
        denies = any(token.denies for token in tokens)
        offers = _has(list(takewhile(lambda token: token.text not in ("no", "sin"), tokens)), WORDS["alternatives"])
        closed = offers or (closed and not is_statement and not denies)
        is_item = closed or not (is_statement or _has(tokens, WORDS["qualifiers"]))
        continuing.append(is_item and not _is_unspaced(tokens))
    return continuing[::-1]


def _denies_subject(tokens: Sequence[Token], cue: int) -> bool:
    """Tell whether a cue ends its statement, but for a place or time: "is not seen at the base", 积液未见."""
    rest = tokens[cue + 1 : cue + _LONGEST_SUBJECT]
    if all(token.kind == "function" for token in rest):
        return True
    predicate = list(takewhile(lambda token: token.text in _PREDICATE, rest))
    after = rest[len(predicate) :]
    is_whole = tokens[cue].kind == "predicate" or _has(predicate, _VERBS)
    ends = not after or after[0].text in _AFTER_PREDICATE or after[0].kind == "turn"
    return is_whole and ends and (tokens[cue].kind == "predicate" or not _has(after, WORDS["elsewhere"]))


def _subject(tokens: Sequence[Token], end: int, plural: bool) -> range:
    """Return where the subject that ends at `end` lies. It stops short of an earlier statement."""
    start, conjunction = end, None
    for number in reversed(range(max(0, end - _LONGEST_SUBJECT), end)):
        token = tokens[number]
        if token.kind == "content":
            start = number
        elif start == end:
            continue
        elif token.kind != "function" or token.text == ":" or (token.text in _VERBS and conjunction is not None):
            return range(conjunction or start, end)
        elif token.text in WORDS["conjunctions"]:
            if not plural:
                break
            conjunction = number
        elif is_unspaced(tokens[start].text) and token.text not in _BETWEEN_ITEMS:
            break
    return range(start, end)


def _negate(tokens: list[Token], numbers: range) -> None:
    for number in numbers:
        tokens[number] = tokens[number]._replace(negated=tokens[number].kind == "content")


def _negate_backwards(earlier: Sequence[list[Token]], tokens: list[Token], cue: int) -> bool:
    """Deny a cue's subject, and tell whether it has one. A list, or a subject before an aside, begins `earlier`."""
    end = cue
    while end and tokens[end - 1].text in _PREDICATE:
        end -= 1
    plural = _has(tokens[end : cue + 4], WORDS["plural"])
    subject = _subject(tokens, end, plural)
    _negate(tokens, subject)
    before = tokens[max(0, subject.start - _LONGEST_SUBJECT) : subject.start]
    if _is_unspaced(tokens[cue : cue + 1]) or any(token.kind != "function" for token in before):
        return bool(subject)
    is_list = plural or _has(tokens[max(0, end - _LONGEST_SUBJECT) : end], WORDS["alternatives"])
    has_subject = bool(subject)
    for clause in reversed(earlier):
        if has_subject and (not is_list or _has(clause, _STATED) or any(token.denies for token in clause)):
            break
        if has_subject or clause[0].text not in WORDS["relatives"] | _PREDICATE:
            _negate(clause, _subject(clause, len(clause), plural))
            has_subject = True
    return has_subject


@lru_cache(maxsize=16_384)
def _clauses_of_sentence(sentence: str) -> tuple[Clause, ...]:
    clauses = [tokens for clause in sentence.split(",") if (tokens := tokens_of(clause))]
    negated = False
    for position, (tokens, continues) in enumerate(zip(clauses, _continuing(clauses), strict=True)):
        negated, complete = negated and continues, False
        for number, token in enumerate(tokens):
            if token.kind == "turn" or (complete and token.text in WORDS["conjunctions"]):
                negated = False
            tokens[number] = token._replace(negated=negated)
            if token.denies:
                earlier = clauses[max(0, position - _LONGEST_SUBJECT) : position]
                negated = True
                complete = _denies_subject(tokens, number) and _negate_backwards(earlier, tokens, number)
        negated = negated and not complete
    return tuple(map(tuple, clauses))
