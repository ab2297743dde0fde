"""Retrievers that learn what an image says of its report, by kernel ridge regression on the training studies.

The regression's prediction of anything about a report is a weighted sum over the training reports, with the same
weights whatever is predicted. So one fit serves n-grams, findings and any metric.
"""

import random
from collections.abc import Mapping, Sequence
from typing import Annotated, Any

import numpy as np
import torch
from pydantic import Field, NonNegativeFloat, PositiveInt
from torch import Tensor

from mrg.plugins.ngrams import ORDERS, NGramIndex
from mrg.plugins.retrievers.priors import HistoryThenSimilar
from mrg.sdk import Candidates, Exam, FittedRetriever, Hit, TrainingBank, VotingRetriever, make_plugin

Studies = Annotated[int, Field(ge=1, le=16_384)]
_MOST_STUDIES = 4096
_REPORTS_AT_ONCE = 256
_FINDINGS_WEIGHT, _FINDINGS_THRESHOLD = 0.15, 0.3
_RIDGE, _SECOND_RIDGE = 0.3, 0.5
_FEATURES_SHARE, _TOPICS_SHARE = 0.25, 0.5
"""What the two kinds of squared distance, each with a mean of 1, count in the second regression's kernel."""


def _squared_distances(first: Tensor, second: Tensor) -> Tensor:
    return torch.addmm(first.square().sum(1, keepdim=True) + second.square().sum(1), first, second.T, alpha=-2).relu_()


def _inverse_kernel(distances: Tensor, ridge: float) -> Tensor:
    """Fit a ridge regression with a Gaussian kernel of squared `distances`. A constant in the kernel gives the mean."""
    kernel = (-distances).double().exp() + 1
    kernel.diagonal().add_(ridge)
    return torch.linalg.inv(kernel).float()


def _weights(distances: Tensor, inverse: Tensor, eligible: Tensor) -> Tensor:
    """[exams, rows]: each exam's weights, as if the studies that are not eligible for it had been left out."""
    weights = ((-distances).exp() + 1) @ inverse
    for own, barred in zip(weights, ~eligible, strict=True):
        if barred.any():
            # The inverse of the kernel without those rows is a Schur complement of the whole inverse.
            own -= torch.linalg.solve(inverse[barred][:, barred], own[barred]) @ inverse[barred]
            own[barred] = 0
    return weights


def _targets(topics: Tensor) -> Tensor:
    """Centre the topics that vary, and scale them so that a rare one counts for more than its variance."""
    spreads = topics.var(0, correction=0).sqrt() if topics.numel() else topics.new_empty(0)
    return ((topics - topics.mean(0)) / spreads.sqrt())[:, spreads > 0]


class _FeatureSpace:
    """A seeded sample of the bank, standardised so that the mean squared distance between its studies is 1."""

    def __init__(self, state: Mapping[str, Any]) -> None:
        self.rows: Tensor = state["rows"]
        self._mean, self._scale = state["mean"], state["scale"]
        self._known: Tensor | None = None

    @staticmethod
    def fit(embeddings: Tensor, studies: int, topics: Tensor | None = None) -> tuple[dict[str, Any], Tensor]:
        """Return the state and the squared distances. With `topics`, a feature counts by its covariance with them."""
        chosen = sorted(random.Random(0).sample(range(len(embeddings)), min(studies, len(embeddings))))
        rows = torch.tensor(chosen, device=embeddings.device)
        mean, spread = embeddings[rows].mean(0), embeddings[rows].std(0, correction=0)
        scale = spread + 0.05 * spread.mean() + 1e-8  # The floor keeps a nearly silent channel from deciding alone.
        if topics is not None and (targets := _targets(topics[rows])).numel():
            relevance = (((embeddings[rows] - mean) / scale).T @ targets).norm(dim=1)
            scale = scale / (relevance + 1e-3 * relevance.mean() + 1e-8)
        known = (embeddings[rows] - mean) / scale
        distances = _squared_distances(known, known)
        bandwidth = distances.mean().clamp(min=1e-8)
        return {"rows": rows, "mean": mean, "scale": scale * bandwidth.sqrt()}, distances / bandwidth

    def _placed(self, exams: Sequence[Exam], candidates: Candidates) -> tuple[Tensor, Tensor]:
        """Return the exams and the rows as points of this space."""
        if self._known is None:
            self._known = (candidates.embed_bank()[self.rows] - self._mean) / self._scale
        return (candidates.embed(exams) - self._mean) / self._scale, self._known

    @torch.no_grad()
    def distances(self, exams: Sequence[Exam], candidates: Candidates) -> tuple[Tensor, Tensor]:
        """Return each exam's squared distance to each row, and whether the row is eligible for it."""
        return _squared_distances(*self._placed(exams, candidates)), candidates.eligible(exams)[:, self.rows]

    @torch.no_grad()
    def gradients(self, exam: Exam, candidates: Candidates, coefficients: Tensor) -> Tensor:
        """Differentiate sums of the rows' Gaussian kernels, with `coefficients` [rows, sums], by the embedding."""
        query, known = self._placed([exam], candidates)
        pulls = coefficients.T * (-_squared_distances(query, known)).exp()
        return 2 * (pulls @ known - pulls.sum(1, keepdim=True) * query) / self._scale


class Ridge(HistoryThenSimilar, VotingRetriever):
    """Priors as `history-similar` finds them, and for the search the votes of a regression from image to report.

    It compares the mean and the maximum of the encoder's features, over patches and then over views. A first
    regression predicts the recipe's topics. The one that votes compares studies by those predictions as well.

    studies: the most training studies that vote, as a seeded sample. The run stores 8 bytes for each pair of them.
    """

    embeds_maxima = True

    def __init__(
        self,
        *,
        k: PositiveInt = 3,
        standardise: bool = True,
        topic_weight: NonNegativeFloat = 0.0,
        studies: Studies = _MOST_STUDIES,
    ) -> None:
        super().__init__(k=k, standardise=standardise, topic_weight=topic_weight)
        self._studies = studies

    def fit(self, bank: TrainingBank) -> dict[str, Any]:
        state, distances = _FeatureSpace.fit(bank.embeddings, self._studies, bank.topics)
        state["inverse"] = inverse = _inverse_kernel(distances, _RIDGE)
        if not (targets := _targets(bank.topics[state["rows"]])).numel():
            return state
        # Each training study is predicted without itself, so that its predictions err as a new study's will.
        predicted = targets - inverse @ targets / inverse.diagonal().unsqueeze(1)
        between = _squared_distances(predicted, predicted)
        bandwidth = between.mean().clamp(min=1e-8) / _TOPICS_SHARE
        return state | {
            "targets": targets / bandwidth.sqrt(),
            "predicted": predicted / bandwidth.sqrt(),
            "second_inverse": _inverse_kernel(_FEATURES_SHARE * distances + between / bandwidth, _SECOND_RIDGE),
        }

    def load_state(self, state: Mapping[str, Any]) -> None:
        self._space, self._state = _FeatureSpace(state), state
        self.voters = self._space.rows.tolist()

    def votes(self, exams: Sequence[Exam], candidates: Candidates) -> Tensor:
        state, (distances, eligible) = self._state, self._space.distances(exams, candidates)
        first = _weights(distances, state["inverse"], eligible)
        if "targets" not in state:
            return first
        between = _squared_distances(first @ state["targets"], state["predicted"])
        return _weights(_FEATURES_SHARE * distances + between, state["second_inverse"], eligible)

    def gradients(self, exam: Exam, candidates: Candidates) -> Tensor | None:
        if "targets" not in self._state:
            return None
        topics = candidates.bank_topics()[self._space.rows]
        return self._space.gradients(exam, candidates, self._state["inverse"] @ topics)


def _four_gram_overlaps(reports: Sequence[str]) -> Tensor:
    """[report, report]: the Dice coefficients of the reports' 4-grams."""
    texts = list(map(make_plugin("protocol", "mrg-toolkit:default").report, reports))
    blocks = (texts[begin : begin + _REPORTS_AT_ONCE] for begin in range(0, len(texts), _REPORTS_AT_ONCE))
    index = NGramIndex(texts)
    shared = torch.from_numpy(np.concatenate([index.overlaps(block)[ORDERS - 1] for block in blocks])).float()
    return 2 * shared / (shared.diagonal().unsqueeze(1) + shared.diagonal()).clamp(min=1)


class Probe(FittedRetriever):
    """The training report that a regression expects to overlap most with the true one, and to have its topics.

    Its score is the predicted 4-gram overlap, plus 0.15 × (p − 0.3) for each topic that the report states, where p is
    the topic's predicted probability. As a control it is fixed, and has no options.
    """

    embeds_maxima = True
    k = 1

    def fit(self, bank: TrainingBank) -> dict[str, Any]:
        state, distances = _FeatureSpace.fit(bank.embeddings, _MOST_STUDIES)
        state["inverse"] = _inverse_kernel(distances, _RIDGE)
        reports, topics = [bank.reports[row] for row in state["rows"].tolist()], bank.topics[state["rows"]]
        numbers = {report: number for number, report in enumerate(dict.fromkeys(reports))}
        which = torch.tensor([numbers[report] for report in reports])
        overlaps = _four_gram_overlaps(list(numbers))[which][:, which].to(topics)
        return state | {"scores": overlaps + _FINDINGS_WEIGHT * (topics - _FINDINGS_THRESHOLD) @ topics.T}

    def load_state(self, state: Mapping[str, Any]) -> None:
        self._space, self._inverse, self._scores = _FeatureSpace(state), state["inverse"], state["scores"]

    def retrieve(self, exams: Sequence[Exam], candidates: Candidates) -> list[list[Hit]]:
        rows, (distances, eligible) = self._space.rows, self._space.distances(exams, candidates)
        scores = _weights(distances, self._inverse, eligible) @ self._scores
        best, places = scores.masked_fill(~eligible, -torch.inf).topk(min(self.k, len(rows)))
        return [
            [Hit(candidates.bank[row], score) for row, score in zip(*found, strict=True) if score > -torch.inf]
            for found in zip(rows[places].tolist(), best.tolist(), strict=True)
        ]
