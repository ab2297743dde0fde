"""Texts as the words that a reader can choose, and tokens as parts of those words."""

from bisect import bisect_right
from collections.abc import Callable, Sequence

import torch
from rapidfuzz.distance import Indel
from torch import Tensor

from mrg.core.segmenter import NUMBERING, STOPS, split_sentences, split_tokens

_REWORDED = 0.5
"""The share of their words, in order, that two sentences have in common if one rewords the other."""


def align(ids: Sequence[int], spell: Callable[[Sequence[int]], str | None]) -> tuple[list[str], Tensor]:
    """Return the words that `ids` spell, and a matrix [words, tokens] that is 1 where a token is part of a word."""
    text = spell(ids) or ""
    words = split_tokens(text)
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


def words_by_sentence(words: Sequence[str], sentences: Sequence[str]) -> list[list[int]]:
    """List the numbers of each sentence's words. A tokenizer may have lost some words of the text, or spelt others."""
    tokens = [(token.strip(), number) for number, text in enumerate(sentences) for token in split_tokens(text)]
    numbers: list[list[int]] = [[] for _ in sentences]
    edits = Indel.editops([word.strip() for word in words], [token for token, _ in tokens])
    for block in edits.as_matching_blocks():
        for step in range(block.size):
            numbers[tokens[block.b + step][1]].append(block.a + step)
    return numbers


def _wording(sentence: str) -> list[str]:
    """Return a sentence's words without case, spacing, its number in a list and its stop."""
    numbered = NUMBERING.match(sentence)
    words = (word.strip().casefold() for word in split_tokens(sentence[numbered.end() if numbered else 0 :]))
    return [word for word in words if word not in STOPS]


def changes(before: str, after: str) -> list[dict[str, str]]:
    """List the sentences of `after` as kept or added since `before`, wherever they stood there.

    A removed sentence comes just before the added one that rewords it. The other removed ones come last.
    """
    old, new = split_sentences(before), split_sentences(after)
    old_words, new_words = list(map(_wording, old)), list(map(_wording, new))
    removed = [n for n, words in enumerate(old_words) if words not in new_words]
    added = [n for n, words in enumerate(new_words) if words not in old_words]
    likeness = {(o, n): Indel.normalized_similarity(old_words[o], new_words[n]) for o in removed for n in added}
    rewords: dict[int, int] = {}
    for o, n in sorted((pair for pair in likeness if likeness[pair] >= _REWORDED), key=lambda pair: -likeness[pair]):
        if n not in rewords and o not in rewords.values():
            rewords[n] = o
    listed = []
    for n, sentence in enumerate(new):
        if n in rewords:
            listed.append(("removed", old[rewords[n]]))
        listed.append(("added" if n in added else "kept", sentence))
    listed += [("removed", old[o]) for o in removed if o not in rewords.values()]
    return [{"change": change, "text": text} for change, text in listed]
