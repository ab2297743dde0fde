"""Retrievers of DeltaNet's conditional studies: the patient's history, similar cases, or both."""

from collections.abc import Sequence

import torch
from pydantic import NonNegativeFloat, PositiveInt
from torch import Tensor
from torch.nn.functional import normalize
from torch.utils.weak import WeakTensorKeyDictionary

from mrg.sdk import Candidates, Exam, Hit, Retriever

_VOTERS = 20
_CHUNK = 2048
"""Rows of the bank to work on at once, so that temporary results stay in the processor's cache."""
_MOST_CANCELLATION = 4
"""Up to this ratio of a feature's mean to a row's norm, both standardised, rounding moves a cosine by under 1e-5."""


class History(Retriever):
    """The patient's `k` latest earlier studies. The data needs `patient_id` and `time`."""

    def __init__(self, *, k: PositiveInt = 3) -> None:
        self.k = k

    def retrieve(self, exams: Sequence[Exam], candidates: Candidates) -> list[list[Hit]]:
        return [[Hit(earlier) for earlier in candidates.history(exam)[: self.k]] for exam in exams]


class _CosineIndex:
    """What cosine similarity needs to know of one bank: its mean, its scale and its rows' norms. It copies no row."""

    @torch.no_grad()
    def __init__(self, bank: Tensor, standardise: bool) -> None:
        chunks = bank.split(_CHUNK)
        self._mean, self._scale = bank.new_zeros(bank.shape[1]), bank.new_ones(bank.shape[1])
        if standardise and len(bank) > 1:
            # Two passes, which are several times faster than `torch.std_mean` over the rows.
            sums = [(chunk - bank[0]).sum(0) for chunk in chunks]
            self._mean = bank[0] + torch.stack(sums).sum(0) / len(bank)
            squares = [(chunk - self._mean).square_().sum(0) for chunk in chunks]
            spread = (torch.stack(squares).sum(0) / (len(bank) - 1)).sqrt()
            self._scale = spread + 0.1 * spread.mean() + 1e-8
            norms = [(chunk - self._mean).div_(self._scale).norm(dim=1) for chunk in chunks]
        else:
            norms = [bank.norm(dim=1)]
        self._norms = torch.cat(norms).clamp(min=1e-12)
        self._centres_rows = bool(((self._mean / self._scale).abs().max() > _MOST_CANCELLATION * self._norms).any())

    @torch.no_grad()
    def cosines(self, exams: Tensor, bank: Tensor, eligible: Tensor) -> Tensor:
        """Return the cosine similarities, [exams, bank], with minus infinity where a row is not eligible.

        The scale is folded into the queries. So is the mean, unless the rows differ so little from it that they must
        be centred before the product.
        """
        queries = normalize((exams - self._mean) / self._scale) / self._scale
        offsets = (queries * self._mean).sum(1, keepdim=True)
        cosines, never = bank.new_empty(len(exams), len(bank)), bank.new_tensor(-torch.inf)
        for begin in range(0, len(bank), _CHUNK):
            rows = slice(begin, begin + _CHUNK)
            if self._centres_rows:
                products = queries @ (bank[rows] - self._mean).T
            else:
                products = (queries @ bank[rows].T).sub_(offsets)
            torch.where(eligible[:, rows], products.div_(self._norms[rows]), never, out=cosines[:, rows])
        return cosines


_INDEXES = WeakTensorKeyDictionary()
"""Each bank's indexes, by whether they standardise. They go when the bank does, and all retrievers share them."""


class Similar(Retriever):
    """The `k` training studies of other patients whose images are most alike, by cosine similarity.

    It compares the features of the frozen encoder that `reads` names, by default the recipe's first image encoder.
    To retrieve with a network of its own, as the paper does, add that to `encoders` and name it.

    standardise: first scale each feature by the bank's mean and spread. Raw features of radiographs are all much
        alike, so this spreads the similarities out. Not in the paper.
    topic_weight: add this many times the agreement, from 0 to 1, between a case's topics and the exam's predicted ones.
        The 20 most alike eligible cases predict them by vote. Not in the paper.
    """

    uses_bank = True

    def __init__(self, *, k: PositiveInt = 3, standardise: bool = False, topic_weight: NonNegativeFloat = 0.0) -> None:
        self.k, self.standardise, self.topic_weight = k, standardise, topic_weight

    def _index(self, bank: Tensor) -> _CosineIndex:
        indexes = _INDEXES.setdefault(bank, {})
        if self.standardise not in indexes:
            indexes[self.standardise] = _CosineIndex(bank, self.standardise)
        return indexes[self.standardise]

    def _add_agreement(self, cosines: Tensor, topics: Tensor) -> None:
        """Add, in place, the weighted agreement of each case's topics with those that the nearest cases vote for."""
        nearest, rows = cosines.topk(min(_VOTERS, len(topics)))
        voting = nearest.isfinite().unsqueeze(-1)
        predicted = (topics[rows] * voting).sum(1) / voting.sum(1).clamp(min=1)  # [exams, topic]
        expected, actual = (torch.cat([each, 1 - each], dim=1) for each in (predicted, topics))
        cosines.addmm_(expected, actual.T, alpha=self.topic_weight / topics.shape[1])

    def retrieve(self, exams: Sequence[Exam], candidates: Candidates) -> list[list[Hit]]:
        bank = candidates.embed_bank()
        alike = self._index(bank).cosines(candidates.embed(exams), bank, candidates.eligible(exams))
        if self.topic_weight:
            self._add_agreement(alike, candidates.bank_topics())
        scores, rows = alike.topk(min(self.k, len(bank)))
        return [
            [Hit(candidates.bank[row], score) for row, score in zip(*found, strict=True) if score > -torch.inf]
            for found in zip(rows.tolist(), scores.tolist(), strict=True)
        ]


class HistoryThenSimilar(Similar):
    """The patient's latest earlier studies, filled up to `k` with the cases that `similar` finds."""

    def retrieve(self, exams: Sequence[Exam], candidates: Candidates) -> list[list[Hit]]:
        own = History(k=self.k).retrieve(exams, candidates)
        others = super().retrieve(exams, candidates)
        return [(first + rest)[: self.k] for first, rest in zip(own, others, strict=True)]
