"""Cutting text into words, clauses and sentences, by Unicode scripts and punctuation alone.

Stored runs hold hashes of these words and models fitted on them, and labelers and protocols have versions that cover
these rules. So a change here needs a new run format, and new versions of those plugins.
"""

import re
from collections.abc import Iterable, Sequence
from itertools import pairwise

from mrg.core.text import BLANK

# Scripts, as the insides of a regular expression's character class.
HAN = "\u3400-\u9fff"
"""Chinese characters, each of which counts as a word."""
RARE_HAN = "\uf900-\ufaff\U00020000-\U000323af"
"""Compatibility ideographs, and those beyond the Basic Multilingual Plane."""
KANA = "\u3040-\u30ff"
UNSPACED = f"\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff{KANA}{HAN}"
"""The scripts that are written without spaces: Thai, Lao, Myanmar, Khmer, kana and Han."""

FULL_STOPS = (".", "。")
WIDE_STOPS = tuple("。！？；")
"""The stops that no space follows."""
STOPS = (*".!?;", *WIDE_STOPS)
"""The marks that end a sentence."""
NUMBERING = re.compile(r"\s*\d{1,2}\.(?!\d)")
"""The number of an item in a list."""

_HAN, _UNSPACED = re.compile(f"[{HAN}]"), re.compile(f"[{UNSPACED}]")
_WORD = re.compile(rf"[{HAN}]|{BLANK}|[^\W_{HAN}]+")
_LETTER = rf"[^{HAN}\s!-/:-@\[-`{{-~\u3000-\u303f\uff01-\uff0f\uff1a-\uff1f]"
_TOKEN = re.compile(rf"\s*(?:{_LETTER}+(?:(?:['-]|(?<=\d)[.,](?=\d)){_LETTER}+)*|\S)")
_CLAUSE_ENDS = "".join(STOPS) + "\n，"
_CLAUSE = re.compile(rf"(?:[^{_CLAUSE_ENDS}]|\.(?=\d))+[{_CLAUSE_ENDS}]*")


def is_han(text: str) -> bool:
    """Tell whether a text begins with a Chinese character."""
    return _HAN.match(text) is not None


def is_unspaced(text: str) -> bool:
    """Tell whether a text begins in a script that is written without spaces."""
    return _UNSPACED.match(text) is not None


def split_words(text: str) -> list[str]:
    """List a text's runs of letters and digits, its Chinese characters and its blanks. Punctuation is dropped."""
    return _WORD.findall(text)


def word_spans(text: str) -> list[tuple[int, int]]:
    """List where each word of `split_words` starts and ends."""
    return [word.span() for word in _WORD.finditer(text)]


def split_tokens(text: str) -> list[str]:
    """List a text's words and marks, each with the space before it. "1.5" and "ground-glass" are one token each."""
    return _TOKEN.findall(text)


def sentence_numbers(tokens: Sequence[str]) -> list[int]:
    """Number the sentence of each token of `split_tokens`, from 0."""
    numbers = [0]
    for token in tokens:
        numbers.append(numbers[-1] + (token.strip() in STOPS))
    return numbers[:-1]


def split_clauses(text: str) -> list[str]:
    """Split a text after its stops, line breaks and full-width commas."""
    return _CLAUSE.findall(text)


def sentence_end(
    stops: Iterable[str] = STOPS, *, spaced: bool = False, abbreviations: Iterable[str] = (), also: str = ""
) -> re.Pattern[str]:
    """Compile a pattern for the end of a sentence. A full stop before a digit is a decimal point, and ends none.

    Args:
        stops: the marks that end one.
        spaced: whether ".", "!" and "?" end one only before a space, which is then part of the match, or the end.
        abbreviations: words, in any case, after which those three marks end none. With any, nor do they after an
            initial.
        also: a regular expression for further ends, such as an empty line.
    """
    marks = set(stops)
    unless = "".join(rf"(?<!\b(?i:{re.escape(word)}))" for word in sorted(abbreviations))
    unless += r"(?<!\b[A-Za-z])" if unless else ""
    then = r"(?:\s|$)" if spaced else r"(?!(?<=\.)\d)"
    narrow, others = (re.escape("".join(sorted(some))) for some in (marks & {*".!?"}, marks - {*".!?"}))
    return re.compile("|".join(filter(None, [narrow and f"{unless}[{narrow}]{then}", others and f"[{others}]", also])))


_SENTENCE_END = sentence_end(also=r"(?<!\d)\.")


def split_after(text: str, end: re.Pattern[str]) -> list[str]:
    """Cut a text after each match of a `sentence_end`. The pieces join to the text."""
    cuts = [0, *(match.end() for match in end.finditer(text)), len(text)]
    return [text[start:stop] for start, stop in pairwise(cuts) if start < stop]


def split_sentences(text: str) -> list[str]:
    """Split a text into sentences, each with the space before it. A list's number stays with its sentence."""
    sentences: list[str] = []
    for sentence in split_after(text.rstrip(), _SENTENCE_END):
        if sentences and (NUMBERING.fullmatch(sentences[-1]) or not any(map(str.isalnum, sentence))):
            sentence = sentences.pop() + sentence
        sentences.append(sentence)
    return sentences
