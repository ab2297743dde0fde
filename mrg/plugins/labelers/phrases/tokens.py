"""Cutting a clause into tokens: units, function words and the cues of `words.yaml`.

A unit is a word, or one character of a script that is written without spaces.
"""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from mrg.sdk import UNSPACED, package_yaml

RULES_VERSION = "3"

_RULES = package_yaml(__package__, "words.yaml")
WORDS: dict[str, frozenset[str]] = {group: frozenset(words.split()) for group, words in _RULES["words"].items()}
CHINESE: dict[str, str] = _RULES["chinese"]
_FUNCTION_WORDS = WORDS["verbs"] | WORDS["others"] | WORDS["chinese"]
_PREFIXES = frozenset("不欠非无未")
"""As part of a word, these deny the next unit alone: 不均匀低回声 is not 均匀, and is 低回声."""

# `\w` leaves out the vowel signs of Arabic, Hebrew and the Indic scripts.
_MARKS = "\u0300-\u036f\u0591-\u05bd\u064b-\u065f\u0900-\u0963\u0966-\u0dff"
_SPACE_WITHOUT_MEANING = re.compile(f"(?<=[{UNSPACED}]) | (?=[{UNSPACED}])")
_CHINESE_NEGATION = (
    rf"未(?:能|曾|再|明确|明显)?(?:{CHINESE['seeing']}|有|伴)|没有|不伴有?|不考虑|不支持|否认"
    # After "a" or "there is", 无 describes what is seen: 见一无强化结节, a non-enhancing nodule.
    rf"|(?<![一个见呈发])(?<!探及)无(?!{CHINESE['after_wu']})"
)


def _cue(kind: str) -> str:
    return "|".join(rf"(?:{pattern})(?![^\W_{UNSPACED}])" for pattern in _RULES["cues"][kind])


# A match's `lastgroup` is the token's kind.
_TOKEN = re.compile(
    rf"(?P<turn>{_cue('turns')}|{CHINESE['turns']})"
    rf"|(?P<negation>{_cue('negations')}|{_CHINESE_NEGATION}|(?:不明显|消失|阴性)$)"
    rf"|(?P<predicate>{_cue('predicates')})"
    # What stands for a removed measurement or position, such as _2DS_.
    r"|(?P<placeholder>(?<!_)_ ?[a-z0-9]+ ?_(?!_))"
    rf"|(?P<function>(?!一致|一侧)(?:{'|'.join(sorted(WORDS['chinese'], key=len, reverse=True))}))"
    rf"|(?P<unit>[{UNSPACED}]|(?:[^\W_{UNSPACED}]|[{_MARKS}])+|[^\s-])"
)
# Numbers, punctuation, and the marks that stand for removed names and dates.
_NO_CONTENT = re.compile(rf"[^\w{UNSPACED}{_MARKS}]|_|\d+|x{{2,}}")


class Token(NamedTuple):
    """A unit, cue or mark of a clause, and whether a negation reaches it."""

    text: str
    kind: str
    """`content`, `negation`, `predicate` ("absent"), `turn` (it ends a negation) or `function` (anything else)."""
    negated: bool = False

    @property
    def denies(self) -> bool:
        """Whether it is a cue of negation."""
        return self.kind in ("negation", "predicate")


def _token(found: re.Match[str]) -> Token:
    text, kind = found.group(), found.lastgroup
    if kind in ("negation", "predicate", "turn"):
        return Token(text, kind)
    is_content = kind == "unit" and text not in _FUNCTION_WORDS and not _NO_CONTENT.fullmatch(text)
    return Token(text, "content" if is_content else "function")


def tokens_of(clause: str) -> list[Token]:
    """Cut a clause, in lower case, into tokens. None is negated yet."""
    return [_token(found) for found in _TOKEN.finditer(clause.strip())]


def follows_prefix(units: Sequence[str], start: int) -> bool:
    """Tell whether what begins at `start` is denied by the character before it, as 均匀 is in 不均匀."""
    return start > 0 and units[start - 1] in _PREFIXES


def spell(phrase: Iterable[str]) -> str:
    """Join units into a phrase, with spaces only where their script has them."""
    return _SPACE_WITHOUT_MEANING.sub("", " ".join(phrase))
