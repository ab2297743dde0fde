"""The caption metrics of pycocoevalcap, which the papers report."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pycocoevalcap.bleu.bleu_scorer import precook
from pycocoevalcap.cider.cider import Cider as CocoCider
from pycocoevalcap.rouge.rouge import Rouge

from mrg.sdk import Metric, Scale

_ORDERS = 4
# Choosing the constant report sets each text against hundreds of others.
_cooked = lru_cache(maxsize=4096)(precook)


def _keyed(texts: Sequence[str]) -> dict[int, Any]:
    return {number: [text] for number, text in enumerate(texts)}


class Bleu(Metric):
    """Corpus BLEU-1 to BLEU-4, from pycocoevalcap's n-gram counts and with its constants."""

    def __init__(self) -> None:
        self.scores = {f"bleu-{n}": Scale() for n in range(1, _ORDERS + 1)}

    def statistics(self, reports: Sequence[str], references: Sequence[str]) -> NDArray[np.float64]:
        """For each study: both lengths, then the matched and the written n-grams of each order."""
        rows = []
        for report, reference in zip(reports, references, strict=True):
            (length, counts), (reference_length, reference_counts) = _cooked(report), _cooked(reference)
            matched = [0] * _ORDERS
            for gram in counts.keys() & reference_counts.keys():
                matched[len(gram) - 1] += min(counts[gram], reference_counts[gram])
            rows.append([length, reference_length, *matched, *(max(0, length - n) for n in range(_ORDERS))])
        return np.array(rows, dtype=float)

    def reduce(self, statistics: NDArray[np.float64]) -> dict[str, float]:
        totals = statistics.sum(axis=0)
        precisions = (totals[2 : 2 + _ORDERS] + 1e-15) / (totals[2 + _ORDERS :] + 1e-9)
        brevity = np.exp(min(0.0, 1 - (totals[1] + 1e-9) / (totals[0] + 1e-15)))
        values = brevity * precisions.cumprod() ** (1 / np.arange(1, _ORDERS + 1))
        return dict(zip(self.scores, values.tolist(), strict=True))


class RougeL(Metric):
    """The mean F-score of the longest common subsequence, with β = 1.2."""

    def __init__(self) -> None:
        self.scores = {"rouge-l": Scale()}

    def statistics(self, reports: Sequence[str], references: Sequence[str]) -> NDArray[np.float64]:
        return np.asarray(Rouge().compute_score(_keyed(references), _keyed(reports))[1], dtype=float)[:, None]


class Cider(Metric):
    """CIDEr with a length penalty, times ten. Its n-gram weights come from the references being scored."""

    def __init__(self) -> None:
        self.scores = {"cider": Scale(high=10.0)}

    def statistics(self, reports: Sequence[str], references: Sequence[str]) -> NDArray[np.float64]:
        if not any(references):
            return np.zeros((len(reports), 1))  # pycocoevalcap cannot weigh the n-grams of nothing.
        return np.asarray(CocoCider().compute_score(_keyed(references), _keyed(reports))[1], dtype=float)[:, None]
