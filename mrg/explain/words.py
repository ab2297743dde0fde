"""Texts as the words that a reader can choose, and tokens as parts of those words."""

import re
from bisect import bisect_right
from collections.abc import Callable, Sequence
from difflib import SequenceMatcher

import torch
from torch import Tensor

_HAN = "\u3400-\u9fff"
_LETTER = rf"(?:(?![{_HAN}])[^\s!-/:-@\[-`{{-~\u3000-\u303f\uff01-\uff0f\uff1a-\uff1f])"
_WORD = re.compile(rf"\s*(?:{_LETTER}+(?:(?:['-]|(?<=\d)[.,](?=\d)){_LETTER}+)*|\S)")
_STOPS = tuple(".!?;。！？；")


def split(text: str) -> list[str]:
    """Words, numbers, Chinese characters and marks, each with the space before it, so that they join to `text`."""
    return _WORD.findall(text)


def sentence_numbers(words: Sequence[str]) -> list[int]:
    numbers = [0]
    for word in words:
        numbers.append(numbers[-1] + (word.strip() in _STOPS))
    return numbers[:-1]


def align(ids: Sequence[int], spell: Callable[[Sequence[int]], str | None]) -> tuple[list[str], Tensor]:
    """The words that `ids` spell, and [words, tokens], which is 1 where a token is part of a word."""
    text = spell(ids) or ""
    words = split(text)
    starts = torch.tensor([0, *map(len, words)]).cumsum(0).tolist()[:-1]
    parts, before = torch.zeros(len(words), len(ids)), 0
    for token in range(len(ids) if words else 0):
        # Tokens cannot be spelled singly: spaces and multi-byte characters depend on their neighbours.
        after = len(spell(ids[: token + 1]) or "")
        if after > before:
            parts[bisect_right(starts, before) - 1 : bisect_right(starts, after - 1), token] = 1
        elif 0 < before < len(text):
            parts[bisect_right(starts, before) - 1, token] = 1
        before = after
    return words, parts


def changes(before: str, after: str) -> list[dict[str, str]]:
    """`after` as runs of text that were kept, removed or added since `before`."""
    old, new = split(before), split(after)
    first, second = ([word.strip().lower() for word in words] for words in (old, new))
    matcher = SequenceMatcher(None, first, second, autojunk=False)
    runs = []
    for tag, *span in matcher.get_opcodes():
        was, now = "".join(old[span[0] : span[1]]), "".join(new[span[2] : span[3]])
        runs += [("kept", now)] if tag == "equal" else [("removed", was), ("added", now)]
    return [{"change": change, "text": text} for change, text in runs if text]
