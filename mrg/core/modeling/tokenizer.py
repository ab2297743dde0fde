"""A vocabulary fitted on the training split, which gives back the text it was given."""

import json
import random
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from tokenizers import Regex, Tokenizer, decoders, models, normalizers, pre_tokenizers, trainers

from mrg.core import limits
from mrg.core.errors import MrgError
from mrg.core.files import write_text
from mrg.core.recipes.settings import VocabularySettings
from mrg.core.segmenter import STOPS

_SPECIAL = ["<pad>", "<start>", "<end>", "<unk>"]
# A Chinese character, a number, a word or a mark, each with the space before it, which ▁ stands for.
# The pattern is stored in each run's tokenizer file, so it cannot follow the segmenter.
_PIECE = r"▁?(?:\p{Han}|\d+(?:[.,]\d+)*|[\p{L}\p{M}&&[^\p{Han}]]+|.)"
_CLAUSE_ENDS = (*STOPS, *",，:：")
_PRIVATE = 0xF0000
_LEAST_SHORTENING = 4
_LEAST_PHRASE_USES, _MOST_PHRASE_TEXTS = 20, 20_000
"""A phrase also needs one use for every hundred texts."""


class FittedTokenizer:
    """A tokenizer fitted on the training texts, which keeps case and spacing.

    Rare words are spelled from pieces, so only an unseen character is unknown.
    """

    pad, start, end = 0, 1, 2
    special: tuple[int, ...] = tuple(range(len(_SPECIAL)))

    def __init__(self, tokenizer: Tokenizer) -> None:
        # A report that spells out "<end>" must not end there.
        tokenizer.encode_special_tokens = True
        self._tokenizer = tokenizer
        self.size: int = tokenizer.get_vocab_size()

    @classmethod
    def fit(cls, texts: Sequence[str], settings: VocabularySettings) -> "FittedTokenizer":
        """Learn whole words, phrases or subwords from the texts, as `settings.kind` says."""
        trainer: trainers.Trainer
        common: dict[str, Any] = {"vocab_size": settings.size, "special_tokens": _SPECIAL, "show_progress": False}
        if settings.kind != "unigram":
            tokenizer = Tokenizer(models.BPE(unk_token="<unk>"))
            trainer = trainers.BpeTrainer(min_frequency=settings.min_count, **common)
        else:
            if (needed := len(set().union(*texts)) + len(_SPECIAL) + 1) > settings.size:
                raise MrgError(f"vocabulary.size must be at least {needed}, to hold each character of the reports.")
            tokenizer = Tokenizer(models.Unigram())
            trainer = trainers.UnigramTrainer(unk_token="<unk>", **common)
        tokenizer.normalizer = normalizers.Sequence(
            [normalizers.NFC(), normalizers.Replace(Regex(r"\s+"), " "), normalizers.Strip()]
        )
        tokenizer.pre_tokenizer = pre_tokenizers.Sequence(
            [pre_tokenizers.Metaspace(), pre_tokenizers.Split(Regex(_PIECE), "isolated")]
        )
        tokenizer.decoder = decoders.Metaspace()
        tokenizer.train_from_iterator(texts, trainer)
        if settings.kind == "unigram":
            return cls(_in_fixed_order(tokenizer))
        words = _used_words(tokenizer, texts)
        return cls(_with_phrases(words, texts, settings.size) if settings.kind == "phrases" else words)

    @classmethod
    def load(cls, path: Path) -> "FittedTokenizer":
        """Read what `save` wrote."""
        try:
            return cls(Tokenizer.from_file(str(path)))
        except Exception as error:  # The library raises nothing narrower.
            raise MrgError(f"{path} is missing or damaged: {error}") from error

    def __reduce__(self) -> tuple[type, tuple[Tokenizer]]:
        """Pickle through the constructor, whose setting the library would lose."""
        return FittedTokenizer, (self._tokenizer,)

    def extended(self, other: "FittedTokenizer") -> "FittedTokenizer":
        """Return this tokenizer with the tokens of `other` that it lacks. Its own keep their ids."""
        ours, theirs = dict(_scored(self._tokenizer)), dict(_scored(other._tokenizer))
        pieces = [(name, ours.get(name, score)) for name, score in (ours | theirs).items() if name not in _SPECIAL]
        return FittedTokenizer(_with_pieces(Tokenizer.from_str(self._tokenizer.to_str()), pieces))

    def words(self) -> set[str]:
        """Return the tokens that are whole words in lower case."""
        return {token[1:] for token in self._tokenizer.get_vocab() if token.startswith("▁") and token.islower()}

    def pieces(self) -> list[str]:
        """Return the tokens' spellings, by id."""
        return sorted(ids := self._tokenizer.get_vocab(), key=ids.__getitem__)

    def keeping(self, tokens: Sequence[int]) -> "FittedTokenizer":
        """Return a tokenizer with only these ids, which begin with the special ones, numbered anew in their order."""
        scored = _scored(self._tokenizer)
        pieces = [scored[token] for token in tokens if token not in self.special]
        return FittedTokenizer(_with_pieces(Tokenizer.from_str(self._tokenizer.to_str()), pieces))

    def save(self, path: Path) -> None:
        """Write the tokenizer as JSON."""
        write_text(path, self._tokenizer.to_str())

    def encode(self, text: str) -> list[int]:
        """Return a text's ids, without the start and end tokens."""
        return list(self._tokenizer.encode(text).ids)

    def decode(self, ids: Sequence[int]) -> str:
        """Return the text that the ids spell, without special tokens."""
        return " ".join(self._tokenizer.decode(list(ids)).split())


def _scored(tokenizer: Tokenizer) -> list[tuple[str, float]]:
    """List the pieces with their scores, by id."""
    return [(piece, score) for piece, score in json.loads(tokenizer.to_str())["model"]["vocab"]]


def _with_pieces(tokenizer: Tokenizer, pieces: list[tuple[str, float]]) -> Tokenizer:
    tokenizer.model = models.Unigram([(name, 0.0) for name in _SPECIAL] + pieces, _SPECIAL.index("<unk>"))
    return tokenizer


def _used_words(tokenizer: Tokenizer, texts: Sequence[str]) -> Tokenizer:
    """Drop the stepping stones of byte-pair merging: they outnumber the words, and would only widen the softmax."""
    tokenizer.encode_special_tokens = True
    used = {piece for piece in tokenizer.get_vocab() if len(piece) == 1}
    for begin in range(0, len(texts), 4096):
        for encoding in tokenizer.encode_batch(list(texts[begin : begin + 4096])):
            used.update(encoding.tokens)
    # With equal scores, a word is spelled with the fewest pieces.
    return _with_pieces(tokenizer, [(piece, -1.0) for piece in sorted(used - set(_SPECIAL))])


def _with_phrases(words: Tokenizer, texts: Sequence[str], size: int) -> Tokenizer:
    """Add the runs of words that are common within clauses, found by byte-pair merging of whole words.

    Formulaic reports become several times shorter, and far more of their tokens are decisions. Freer ones keep their
    words alone: phrases would cut one wording in many ways, each too rare to learn.
    """
    texts = random.Random(0).sample(list(texts), min(len(texts), _MOST_PHRASE_TEXTS))
    least, pieces = max(_LEAST_PHRASE_USES, len(texts) // 100), [piece for piece, _ in _scored(words)]
    # Each word stands as one character of a private plane, and a space after it ends a clause.
    letters = [chr(_PRIVATE + number) + " " * piece.endswith(_CLAUSE_ENDS) for number, piece in enumerate(pieces)]
    spelt = ["".join(letters[number] for number in encoding.ids) for encoding in words.encode_batch(texts)]
    merger = Tokenizer(models.BPE())
    merger.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    room = size - len(pieces) + len(set().union(*spelt))
    merger.train_from_iterator(spelt, trainers.BpeTrainer(vocab_size=room, min_frequency=least, show_progress=False))
    uses = Counter(token for encoding in merger.encode_batch(spelt) for token in encoding.tokens)
    runs = (run for run, count in uses.items() if len(run) > 1 and count >= least)
    phrases = {"".join(pieces[ord(letter) - _PRIVATE] for letter in run) for run in runs}
    # A text that spells out a special token is still cut there.
    phrased = Tokenizer.from_str(words.to_str())
    phrased.pre_tokenizer = pre_tokenizers.Sequence(
        [pre_tokenizers.Metaspace(split=False), pre_tokenizers.Split(Regex("▁?<"), "isolated")]
    )
    phrased.decoder = decoders.Replace("▁", " ")  # `Metaspace` would drop all the spaces of the first phrase.
    _with_pieces(phrased, [(piece, -1.0) for piece in sorted(phrases.union(pieces) - set(_SPECIAL))])
    before, after = (sum(map(len, tokenizer.encode_batch(texts))) for tokenizer in (words, phrased))
    return phrased if before >= _LEAST_SHORTENING * after else words


def _in_fixed_order(tokenizer: Tokenizer) -> Tokenizer:
    """Sort the pieces and round their scores, both of which the trainer varies from run to run."""
    pieces = _scored(tokenizer)
    return _with_pieces(tokenizer, sorted((name, round(score, 1)) for name, score in pieces if name not in _SPECIAL))


def length_limit(lengths: Sequence[int]) -> int:
    """Return the most tokens of a report: those of the longest training report, unless that is an outlier."""
    # In a small split, one report is enough to move the percentile.
    affordable = max(limits.TEXT_TOKENS, 4 * np.median(lengths))
    return int(min(max(lengths), np.ceil(1.5 * np.percentile(lengths, 99)), affordable))
