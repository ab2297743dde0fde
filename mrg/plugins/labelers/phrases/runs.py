"""Cutting a report into clauses and tokens, and finding which tokens a negation reaches.

A unit is a word, or one character of a script that is written without spaces. A run is a stretch of content units,
within which a phrase can lie. Function words and negation are known for English, Spanish and Chinese; other languages
are cut at punctuation only.
"""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

from mrg.sdk import STOPS, UNSPACED, is_unspaced, sentence_end

RULES_VERSION = "2"

Phrase = tuple[str, ...]

# `\w` leaves out the vowel signs of Arabic, Hebrew and the Indic scripts.
_MARKS = "\u0300-\u036f\u0591-\u05bd\u064b-\u065f\u0900-\u0963\u0966-\u0dff"
_HAS_UNSPACED = re.compile(f"[{UNSPACED}]")

_ENGLISH_NEGATIONS = ("no", "not", "without", "neither", "nor", "negative for", "absence of", "free of", "clear of")
_ENGLISH_VERBS = """is are was were be been being has have had do does did can could may might should would will
    seen see noted observed found shown show shows showed identified demonstrated demonstrates appear appears appeared
    remain remains remained represent represents representing suggest suggests suggesting present visible visualized"""
_ENGLISH_OTHERS = """a an the this that these those it its there their which who of in on at to from by for with within
    into over under near along than as and or but however although also again otherwise some any other such more most
    very well grossly likely evidence compatible consistent around them"""
_SPANISH_NEGATIONS = ("sin", "ni", "tampoco", "ningún", "ninguna", "ausencia de", "libre de", "libres de")
_SPANISH_VERBS = """se es son está están hay existe existen observa observan aprecia aprecian identifica identifican
    visualiza visualizan evidencia evidencian muestra muestran presenta presentan persiste persisten"""
_SPANISH_OTHERS = """el la los las un una unos unas este esta estos estas su sus que de del al en con por para sobre
    entre hacia desde como y e o u pero aunque también otro otra otros otras más muy"""
_CHINESE_OTHERS = """所见 显示 提示 考虑 以及 位于 其中 其内 一个 见 示 及 和 与 或 并 伴 呈 为 的 于 其 在 有 是 了
    且 较 尚 约 一 处 距"""
_CHINESE_SEEING = "探及|探查到?|探测到|记录到|测及|扪及|触及|闻及|显示|显影|发现|检出|出现|看到|见到|见|及|示"
# Words that begin with 无 and deny nothing that follows them: anechoic, innominate, sterile, amorphous, "cannot", ...
_CHINESE_WITH_WU = "回声|信号区|灌注区|强化区|名|菌|创|痛性|定形|数|效|法|论|脑|气肺|晶体"
_CHINESE_NEGATION = (
    rf"未(?:能|曾|再|明确|明显)?(?:{_CHINESE_SEEING}|有|伴)|没有|不伴有?|不考虑|不支持|否认"
    # After "a" or "there is", 无 describes what is seen: 见一无强化结节, a non-enhancing nodule.
    rf"|(?<![一个见呈发])(?<!探及)无(?!{_CHINESE_WITH_WU})"
)
_CHINESE_TURN = "(?:可|仅|另|仍)(?:探及|见|及)|但"
_CHINESE_CHANGE = re.compile("变化|缩小|减少|减小|吸收|好转|进展")
_PREFIXES = frozenset("不欠非无未")
"""As part of a word, these deny the next unit alone: 不均匀低回声 is not 均匀, and is 低回声."""

_NEGATIONS = frozenset([*_ENGLISH_NEGATIONS, *_SPANISH_NEGATIONS, "none"])
_TURNS = frozenset(["but", "however", "although", "pero", "aunque", "sin embargo", "no obstante"])
_NEW_STATEMENT = frozenset(f"{_ENGLISH_VERBS} the and with {_SPANISH_VERBS} el la los las y con".split())
_LISTING = frozenset(["or", "nor", "o", "ni"])
_BETWEEN_ITEMS = _LISTING | {"、", "或", "及", "和"}
_FUNCTION_WORDS = frozenset(
    f"{_ENGLISH_VERBS} {_ENGLISH_OTHERS} {_SPANISH_VERBS} {_SPANISH_OTHERS} {_CHINESE_OTHERS}".split()
)

_SENTENCE_END = sentence_end((*STOPS, "।"), also=rf"(?<=[{UNSPACED}]) *\n")
_SPACE_WITHOUT_MEANING = re.compile(f"(?<=[{UNSPACED}]) | (?=[{UNSPACED}])")


def _any_word(words: Iterable[str]) -> str:
    return rf"(?:{'|'.join(sorted(words, key=lambda word: (-len(word), word)))})(?![^\W_{UNSPACED}])"


# A match's `lastgroup` is the token's kind.
_TOKEN = re.compile(
    # "No change in the nodule" and "not only a nodule" leave the nodule there.
    rf"(?P<turn>{_any_word(_TURNS)}|{_CHINESE_TURN}|(?:no|not|without)(?= (?:\w+ ){{0,2}}change| only\b))"
    rf"|(?P<negation>{_any_word(_NEGATIONS)}|{_CHINESE_NEGATION}|(?:不明显|消失|阴性)$)"
    # What stands for a removed measurement or position, such as _2DS_.
    r"|(?P<placeholder>(?<!_)_ ?[a-z0-9]+ ?_(?!_))"
    rf"|(?P<function>(?!一致|一侧)(?:{'|'.join(sorted(_CHINESE_OTHERS.split(), key=len, reverse=True))}))"
    rf"|(?P<unit>[{UNSPACED}]|(?:[^\W_{UNSPACED}]|[{_MARKS}])+|[^\s-])"
)
# Numbers, punctuation, and the marks that stand for removed names and dates.
_NO_CONTENT = re.compile(rf"[^\w{UNSPACED}{_MARKS}]|_|\d+|x{{2,}}")


class Token(NamedTuple):
    """A unit, cue or mark of a clause, and whether a negation reaches it."""

    text: str
    kind: str
    """`content`, `negation`, `turn` (it ends a negation) or `function` (anything else)."""
    negated: bool = False


Clause = tuple[Token, ...]


class Run(NamedTuple):
    """A stretch of content units that are all affirmed or all negated."""

    units: Phrase
    negated: bool


def follows_prefix(units: Sequence[str], start: int) -> bool:
    """Tell whether what begins at `start` is denied by the character before it, as 均匀 is in 不均匀."""
    return start > 0 and units[start - 1] in _PREFIXES


def spell(phrase: Iterable[str]) -> str:
    """Join units into a phrase, with spaces only where their script has them."""
    return _SPACE_WITHOUT_MEANING.sub("", " ".join(phrase))


def clauses_of(report: str) -> Iterator[Clause]:
    """Yield a report's clauses as tokens, in lower case."""
    text = re.sub(r"n['’]t\b", " not", unicodedata.normalize("NFKC", report).lower())
    for sentence in _SENTENCE_END.split(text):
        yield from _clauses_of_sentence(spell(sentence.split()))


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


def _token(found: re.Match[str]) -> Token:
    text, kind = found.group(), found.lastgroup
    if kind in ("negation", "turn"):
        return Token(text, kind)
    is_content = kind == "unit" and text not in _FUNCTION_WORDS and not _NO_CONTENT.fullmatch(text)
    return Token(text, "content" if is_content else "function")


def _negate_backwards(tokens: list[Token]) -> None:
    """Apply a negation that nothing follows to the run or list before it: "effusion is not seen", 积液、结节未见."""
    meaningful = [number for number, token in enumerate(tokens) if token.kind != "function"]
    if not meaningful or tokens[meaningful[-1]].kind != "negation":
        return
    has_subject = False
    for number in reversed(range(meaningful[-1])):
        token = tokens[number]
        if token.kind == "content":
            tokens[number], has_subject = token._replace(negated=True), True
        elif has_subject and token.text not in _BETWEEN_ITEMS:
            return


@lru_cache(maxsize=16_384)
def _clauses_of_sentence(sentence: str) -> tuple[Clause, ...]:
    clauses = []
    negated = False
    for clause in sentence.split(","):
        tokens = [_token(found) for found in _TOKEN.finditer(clause.strip())]
        texts = {token.text for token in tokens}
        # A negation reaches over a comma only into the next item of a list. Chinese lists have a comma of their own.
        listed = not _LISTING.isdisjoint(texts) or _NEW_STATEMENT.isdisjoint(texts)
        if _HAS_UNSPACED.search(clause) or not listed:
            negated = False
        for number, token in enumerate(tokens):
            negated = negated and token.kind != "turn"
            tokens[number] = token._replace(negated=negated)
            negated = negated or token.kind == "negation"
        _negate_backwards(tokens)
        if tokens:
            clauses.append(tuple(tokens))
    return tuple(clauses)
