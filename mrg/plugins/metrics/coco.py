"""BLEU, ROUGE-L and CIDEr, with the same results as pycocoevalcap, whose scores the papers report."""

import math
import weakref
from array import array
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from itertools import count
from typing import Any

import numpy as np
from rapidfuzz.distance import LCSseq
from rapidfuzz.process import cdist

from mrg.plugins.ngrams import (
    COUNTS,
    ORDERS,
    Counts,
    Floats,
    Keys,
    LatestCorpus,
    Overlaps,
    cached_by_hash,
    lengths,
    ngrams_of,
)
from mrg.sdk import Metric, Scale, Study, Sums

_BETA, _SIGMA = 1.2, 6.0
_CORPUS = 256
"""So many reports are a corpus, such as the candidates for the constant report, and not one study's hypotheses."""


class Bleu(Metric):
    """Corpus BLEU-1 to BLEU-4, with pycocoevalcap's smoothing constants."""

    def __init__(self) -> None:
        self.scores = {f"bleu-{n}": Scale() for n in range(1, ORDERS + 1)}
        self._overlaps = Overlaps()

    @staticmethod
    def _rows(written: Floats, wanted: Floats, matched: Floats) -> Floats:
        return np.column_stack([written, wanted, matched, np.maximum(0, written[:, None] - np.arange(ORDERS))])

    def statistics(self, reports: Sequence[str], references: Sequence[str]) -> Floats:
        """Return for each study both lengths, then the matched and the written n-grams of each order."""
        counts, written, wanted = COUNTS.of(reports, references)
        matched = np.column_stack([shared.sum(axis=1) for shared in counts.shared(written, wanted)])
        return self._rows(counts.lengths[written], counts.lengths[wanted], matched)

    def _of_totals(self, totals: Floats) -> dict[str, Floats]:
        precisions = (totals[:, 2 : 2 + ORDERS] + 1e-15) / (totals[:, 2 + ORDERS :] + 1e-9)
        brevity = np.exp(np.minimum(0.0, 1 - (totals[:, 1:2] + 1e-9) / (totals[:, :1] + 1e-15)))
        values = brevity * precisions.cumprod(axis=1) ** (1 / np.arange(1, ORDERS + 1))
        return dict(zip(self.scores, values.T, strict=True))

    def sums(self, statistics: Floats) -> Sums:
        return Sums(statistics, self._of_totals)

    def reduce(self, statistics: Floats) -> dict[str, float]:
        return self.sums(statistics).reduce()

    def expected(self, key: str, reports: Sequence[str], references: Sequence[str], weights: Floats) -> Floats:
        """Compute each report's BLEU from its expected matches and the expected length of the reference."""
        if len(reports) >= _CORPUS:
            counts, drafted, true = COUNTS.of(reports, references)
            written, wanted = counts.lengths[drafted], counts.lengths[true]
            matched = counts.expected_overlaps(drafted, true, weights)
        else:
            written, wanted = lengths(reports), lengths(references)
            matched = (self._overlaps.of(reports, references) @ weights).T
        return self._of_totals(self._rows(written, np.full(len(reports), wanted @ weights), matched))[key]


def _numbered_words(texts: Sequence[str]) -> list["array[int]"]:
    """Number the words of texts. As in pycocoevalcap's ROUGE-L, they end at single spaces, so an empty text has one."""
    number = defaultdict[str, int](count().__next__).__getitem__
    return [array("L", map(number, text.split(" "))) for text in texts]


@cached_by_hash
def _hashed_words(text: str) -> "array[int]":
    """Number the words of a text that comes alone by their hashes, without the sign, which rapidfuzz 3 cannot take."""
    return array("Q", (hash(word) % 2**64 for word in text.split(" ")))


class RougeL(Metric):
    """The mean F-score of the longest common subsequence, with β = 1.2."""

    def __init__(self) -> None:
        self.scores = {"rouge-l": Scale()}
        self._corpus = LatestCorpus(_numbered_words)

    @staticmethod
    def _f_scores(precision: Floats, recall: Floats) -> Floats:
        return (1 + _BETA**2) * precision * recall / (recall + _BETA**2 * precision).clip(1e-300)

    def statistics(self, reports: Sequence[str], references: Sequence[str]) -> Floats:
        words, *sides = self._corpus.of(reports, references)
        drafted, wanted = (list(map(words.__getitem__, side.tolist())) for side in sides)
        common = np.fromiter(map(LCSseq.similarity, drafted, wanted), float)
        return self._f_scores(common / list(map(len, drafted)), common / list(map(len, wanted)))[:, None]

    def sums(self, statistics: Floats) -> Sums:
        return Sums.of_means(self.scores, statistics)

    def expected(self, key: str, reports: Sequence[str], references: Sequence[str], weights: Floats) -> Floats:
        drafted, wanted = list(map(_hashed_words, reports)), list(map(_hashed_words, references))
        common = cdist(drafted, wanted, scorer=LCSseq.similarity)
        return self._f_scores(common / [[len(ids)] for ids in drafted], common / [len(ids) for ids in wanted]) @ weights


class _CorpusWeights:
    """CIDEr's weights of n-grams, from their frequencies among those texts of a corpus that are the `references`."""

    def __init__(self, counts: Counts, references: Keys) -> None:
        self.key = weakref.ref(counts), references.tobytes()
        copies = np.bincount(references, minlength=len(counts.lengths))
        self._squares = [np.log(len(references) / (copies @ matrix.sign()).clip(1)) ** 2 for matrix in counts.orders]
        self._wanted = [matrix[references].astype(float) for matrix in counts.orders]
        by_order = zip(counts.orders, self._squares, strict=True)
        self.norms = np.sqrt([matrix.power(2, float) @ squares for matrix, squares in by_order]).clip(1e-9)
        """Those of the tf-idf vectors, kept above zero: [order, text]."""

    def products(self, shared: Sequence[Any]) -> Floats:
        """Return the clipped dot products, from what each report has `shared` with its reference: [order, study]."""
        by_order = zip(shared, self._wanted, self._squares, strict=True)
        return np.array([wanted.multiply(common) @ squares for common, wanted, squares in by_order])


class _TfIdf:
    """CIDEr's weights of n-grams, for texts that come a few at a time, from their frequencies in `corpus`."""

    def __init__(self, corpus: Sequence[str]) -> None:
        unseen = math.log(max(2, len(corpus)))
        distinct = (ngrams.keys[ngrams.earlier == 0] for ngrams in map(ngrams_of, corpus))
        # The last key is there so that every search ends at an entry.
        hashes, frequencies = np.unique(np.concatenate([*distinct, [np.iinfo(np.int64).max]]), return_counts=True)
        squared_idf = np.array([0, *(math.log(len(corpus) / count) ** 2 for count in range(1, len(corpus) + 1)), 0])

        @cached_by_hash
        def weigh(text: str) -> tuple[Floats, Floats]:
            _, keys, earlier, counts, orders = ngrams_of(text)
            at = hashes.searchsorted(keys - earlier)
            squares: Floats = np.where(hashes[at] == keys - earlier, squared_idf[frequencies[at]], unseen**2)
            squared_norms = np.bincount(orders, (earlier == 0) * counts.astype(float) ** 2 * squares, ORDERS)
            return squares * counts, np.sqrt(squared_norms)

        self._weigh = weigh
        # An occurrence in a reference weighs what sharing it adds to the clipped dot product: tf × idf².
        self.products = Overlaps(lambda reference: weigh(reference)[0])

    def norms(self, texts: Sequence[str]) -> Floats:
        """Return the norms of the tf-idf vectors, kept above zero: [order, text]."""
        return np.array([self._weigh(text)[1] for text in texts]).T.clip(1e-9)


class Cider(Metric):
    """CIDEr with a length penalty, times ten. Its n-gram weights come from the references being scored."""

    def __init__(self) -> None:
        self.scores = {"cider": Scale(high=10.0)}
        self._latest: _CorpusWeights | None = None
        self.fit([])

    def fit(self, train: Sequence[Study]) -> None:
        self._train = [study.report for study in train]
        vars(self).pop("_of_training", None)

    @cached_property
    def _of_training(self) -> _TfIdf:
        return _TfIdf(self._train)

    def undefined_scores(self, references: Sequence[str]) -> dict[str, str]:
        if len(set(references)) > 1:
            return {}
        return {"cider": "It weighs n-grams by their rarity among the references, so it needs two that differ."}

    @staticmethod
    def _penalised(cosines: Floats, gaps: Floats) -> Floats:
        return 10 * (cosines.mean(0) * np.exp(-(gaps**2) / (2 * _SIGMA**2)))

    def statistics(self, reports: Sequence[str], references: Sequence[str]) -> Floats:
        if not any(references):
            return np.zeros((len(reports), 1))
        counts, written, wanted = COUNTS.of(reports, references)
        weights = self._latest  # The controls score against the same references.
        if weights is None or weights.key != (weakref.ref(counts), wanted.tobytes()):
            weights = self._latest = _CorpusWeights(counts, wanted)
        products = weights.products(counts.shared(written, wanted))
        cosines = products / weights.norms[:, written] / weights.norms[:, wanted]
        return self._penalised(cosines, counts.lengths[written] - counts.lengths[wanted])[:, None]

    def sums(self, statistics: Floats) -> Sums:
        return Sums.of_means(self.scores, statistics)

    def expected(self, key: str, reports: Sequence[str], references: Sequence[str], weights: Floats) -> Floats:
        """Compute each report's mean CIDEr. Its idf is the training reports', as a few references cannot give one."""
        tf_idf = self._of_training
        products = tf_idf.products.of(reports, references)
        cosines = products / tf_idf.norms(reports)[:, :, None] / tf_idf.norms(references)[:, None, :]
        return self._penalised(cosines, lengths(reports)[:, None] - lengths(references)) @ weights
