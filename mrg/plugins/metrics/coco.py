"""BLEU, ROUGE-L and CIDEr, with the same results as pycocoevalcap, whose scores the papers report."""

import math
from collections.abc import Sequence
from functools import cached_property

import numpy as np
from rapidfuzz.distance import LCSseq
from rapidfuzz.process import cdist

from mrg.plugins.ngrams import (
    ORDERS,
    Floats,
    all_overlaps,
    cached_by_hash,
    lengths,
    ngrams_of,
    paired_overlaps,
    word_ids,
)
from mrg.sdk import Metric, Scale, Study

_BETA, _SIGMA = 1.2, 6.0


class Bleu(Metric):
    """Corpus BLEU-1 to BLEU-4, with pycocoevalcap's smoothing constants."""

    def __init__(self) -> None:
        self.scores = {f"bleu-{n}": Scale() for n in range(1, ORDERS + 1)}

    @staticmethod
    def _rows(written: Floats, wanted: Floats, matched: Floats) -> Floats:
        return np.column_stack([written, wanted, matched, np.maximum(0, written[:, None] - np.arange(ORDERS))])

    def statistics(self, reports: Sequence[str], references: Sequence[str]) -> Floats:
        """Return for each study both lengths, then the matched and the written n-grams of each order."""
        return self._rows(lengths(reports), lengths(references), paired_overlaps(reports, references))

    def reduce(self, statistics: Floats) -> dict[str, float]:
        totals = statistics.sum(axis=0)
        precisions = (totals[2 : 2 + ORDERS] + 1e-15) / (totals[2 + ORDERS :] + 1e-9)
        brevity = np.exp(min(0.0, 1 - (totals[1] + 1e-9) / (totals[0] + 1e-15)))
        values = brevity * precisions.cumprod() ** (1 / np.arange(1, ORDERS + 1))
        return dict(zip(self.scores, values.tolist(), strict=True))

    def expected(self, key: str, reports: Sequence[str], references: Sequence[str], weights: Floats) -> Floats:
        """Compute each report's BLEU from its expected matches and the expected length of the reference."""
        wanted = np.full(len(reports), lengths(references) @ weights)
        rows = self._rows(lengths(reports), wanted, (all_overlaps(reports, references) @ weights).T)
        return np.array([self.reduce(row[None])[key] for row in rows])


class RougeL(Metric):
    """The mean F-score of the longest common subsequence, with β = 1.2."""

    def __init__(self) -> None:
        self.scores = {"rouge-l": Scale()}

    @staticmethod
    def _f_scores(precision: Floats, recall: Floats) -> Floats:
        return (1 + _BETA**2) * precision * recall / (recall + _BETA**2 * precision).clip(1e-300)

    def statistics(self, reports: Sequence[str], references: Sequence[str]) -> Floats:
        pairs = zip(map(word_ids, reports), map(word_ids, references), strict=True)
        sizes = np.array(
            [(LCSseq.similarity(draft, reference), len(draft), len(reference)) for draft, reference in pairs]
        )
        common, draft, reference = np.hsplit(sizes.reshape(-1, 3), 3)
        return self._f_scores(common / draft, common / reference)

    def expected(self, key: str, reports: Sequence[str], references: Sequence[str], weights: Floats) -> Floats:
        drafted, wanted = list(map(word_ids, reports)), list(map(word_ids, references))
        common = cdist(drafted, wanted, scorer=LCSseq.similarity)
        return self._f_scores(common / [[len(ids)] for ids in drafted], common / [len(ids) for ids in wanted]) @ weights


class _TfIdf:
    """CIDEr's weights of n-grams, from their document frequencies in `corpus`. `unseen` is the idf of any other."""

    def __init__(self, corpus: Sequence[str], unseen: float) -> None:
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

    def weights(self, reference: str) -> Floats:
        """Weigh each occurrence in a reference by what sharing it adds to the clipped dot product: tf × idf²."""
        return self._weigh(reference)[0]

    def norms(self, texts: Sequence[str]) -> Floats:
        """Return the norms of the tf-idf vectors, kept above zero: [order, text]."""
        return np.array([self._weigh(text)[1] for text in texts]).T.clip(1e-9)


class Cider(Metric):
    """CIDEr with a length penalty, times ten. Its n-gram weights come from the references being scored."""

    def __init__(self) -> None:
        self.scores = {"cider": Scale(high=10.0)}
        self._latest: tuple[int, _TfIdf] | None = None
        self.fit([])

    def fit(self, train: Sequence[Study]) -> None:
        self._train = [study.report for study in train]
        vars(self).pop("_of_training", None)

    @cached_property
    def _of_training(self) -> _TfIdf:
        return _TfIdf(self._train, math.log(max(2, len(self._train))))

    def _of_references(self, references: Sequence[str]) -> _TfIdf:
        """Weigh by these references. The latest weights are kept, because the controls score against the same."""
        digest, latest = hash(tuple(references)), self._latest
        if not latest or latest[0] != digest:
            latest = self._latest = digest, _TfIdf(references, math.log(len(references)))
        return latest[1]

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
        tf_idf = self._of_references(references)
        products = paired_overlaps(reports, references, tf_idf.weights).T
        cosines = products / tf_idf.norms(reports) / tf_idf.norms(references)
        return self._penalised(cosines, lengths(reports) - lengths(references))[:, None]

    def expected(self, key: str, reports: Sequence[str], references: Sequence[str], weights: Floats) -> Floats:
        """Compute each report's mean CIDEr. Its idf is the training reports', as a few references cannot give one."""
        tf_idf = self._of_training
        products = all_overlaps(reports, references, tf_idf.weights)
        cosines = products / tf_idf.norms(reports)[:, :, None] / tf_idf.norms(references)[:, None, :]
        return self._penalised(cosines, lengths(reports)[:, None] - lengths(references)) @ weights
