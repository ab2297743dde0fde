"""Retrievers that learn what an image says of its report, by kernel ridge regression on the training studies.

The regression's prediction of anything about a report is a weighted sum over the training reports, with the same
weights whatever is predicted. So one fit serves n-grams, findings and any metric.
"""

import random
from collections.abc import Mapping, Sequence
from typing import Annotated, Any

import numpy as np
import torch
from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt
from torch import Tensor

from mrg.plugins.metrics.ngrams import ORDERS, all_overlaps
from mrg.plugins.retrievers.priors import HistoryThenSimilar
from mrg.sdk import Candidates, Exam, FittedRetriever, Hit, TrainingBank, VotingRetriever, make_plugin

Studies = Annotated[int, Field(ge=1, le=16_384)]
_MOST_STUDIES = 4096
_REPORTS_AT_ONCE = 256
_FINDINGS_WEIGHT, _FINDINGS_THRESHOLD = 0.15, 0.3


def _squared_distances(first: Tensor, second: Tensor) -> Tensor:
    return torch.addmm(first.square().sum(1, keepdim=True) + second.square().sum(1), first, second.T, alpha=-2).relu_()


class _KernelRidge:
    """Ridge regression with a Gaussian kernel on standardised embeddings. A constant in the kernel gives the mean."""

    def __init__(self, state: Mapping[str, Any]) -> None:
        self.rows: Tensor = state["rows"]
        self._mean, self._scale, self._inverse = state["mean"], state["scale"], state["inverse"]
        self._known: Tensor | None = None

    @staticmethod
    def fit(
        embeddings: Tensor, studies: int, sharpness: float, ridge: float, topics: Tensor | None = None
    ) -> dict[str, Any]:
        """With `topics`, each feature counts by how much it covaries with them."""
        chosen = sorted(random.Random(0).sample(range(len(embeddings)), min(studies, len(embeddings))))
        rows = torch.tensor(chosen, device=embeddings.device)
        mean, spread = embeddings[rows].mean(0), embeddings[rows].std(0, correction=0)
        scale = spread + 0.05 * spread.mean() + 1e-8  # The floor keeps a nearly silent channel from deciding alone.
        if topics is not None and topics.shape[1] and (spreads := topics[rows].std(0, correction=0)).any():
            targets = (topics[rows] - topics[rows].mean(0)) / spreads.sqrt().clamp(min=1e-8)
            relevance = (((embeddings[rows] - mean) / scale).T @ targets).norm(dim=1)
            scale = scale / (relevance + 1e-3 * relevance.mean() + 1e-8)
        known = (embeddings[rows] - mean) / scale
        distances = _squared_distances(known, known)
        bandwidth = (distances.mean() / sharpness).clamp(min=1e-8)
        kernel = (-distances / bandwidth).double().exp() + 1
        kernel.diagonal().add_(ridge)
        inverse = torch.linalg.inv(kernel).float()
        return {"rows": rows, "mean": mean, "scale": scale * bandwidth.sqrt(), "inverse": inverse}

    @torch.no_grad()
    def weights(self, exams: Sequence[Exam], candidates: Candidates) -> Tensor:
        """[exams, rows]: each exam's weights, as if the studies that are not eligible for it had been left out."""
        if self._known is None:
            self._known = (candidates.embed_bank()[self.rows] - self._mean) / self._scale
        queries = (candidates.embed(exams) - self._mean) / self._scale
        weights = ((-_squared_distances(queries, self._known)).exp() + 1) @ self._inverse
        for own, barred in zip(weights, ~candidates.eligible(exams)[:, self.rows], strict=True):
            if barred.any():
                # The inverse of the kernel without those rows is a Schur complement of the whole inverse.
                own -= torch.linalg.solve(self._inverse[barred][:, barred], own[barred]) @ self._inverse[barred]
                own[barred] = 0
        return weights


class Ridge(HistoryThenSimilar, VotingRetriever):
    """Priors as `history-similar` finds them, and for the search the votes of a regression from image to report.

    It compares the mean and the maximum of the encoder's features, over patches and then over views. In the
    regression, a feature counts by how much it covaries with the recipe's topics.

    sharpness: the kernel falls to 1/e at the mean squared distance between studies over this.
    ridge: the regularisation.
    studies: the most training studies that vote, as a seeded sample. The run stores 4 bytes for each pair of them.
    """

    embeds_maxima = True

    def __init__(
        self,
        *,
        k: PositiveInt = 3,
        standardise: bool = True,
        topic_weight: NonNegativeFloat = 0.0,
        sharpness: PositiveFloat = 2.0,
        ridge: PositiveFloat = 0.5,
        studies: Studies = _MOST_STUDIES,
    ) -> None:
        super().__init__(k=k, standardise=standardise, topic_weight=topic_weight)
        self._settings = studies, sharpness, ridge

    def fit(self, bank: TrainingBank) -> dict[str, Any]:
        return _KernelRidge.fit(bank.embeddings, *self._settings, bank.topics)

    def load_state(self, state: Mapping[str, Any]) -> None:
        self._regression = _KernelRidge(state)
        self.voters = self._regression.rows.tolist()

    def votes(self, exams: Sequence[Exam], candidates: Candidates) -> Tensor:
        return self._regression.weights(exams, candidates)


def _four_gram_overlaps(reports: Sequence[str]) -> Tensor:
    """[report, report]: the Dice coefficients of the reports' 4-grams."""
    texts = list(map(make_plugin("protocol", "mrg-toolkit:default").report, reports))
    blocks = (texts[begin : begin + _REPORTS_AT_ONCE] for begin in range(0, len(texts), _REPORTS_AT_ONCE))
    shared = torch.from_numpy(np.concatenate([all_overlaps(block, texts)[ORDERS - 1] for block in blocks])).float()
    return 2 * shared / (shared.diagonal().unsqueeze(1) + shared.diagonal()).clamp(min=1)


class Probe(FittedRetriever):
    """The training report that a regression expects to overlap most with the true one, and to have its topics.

    Its score is the predicted 4-gram overlap, plus 0.15 × (p − 0.3) for each topic that the report states, where p is
    the topic's predicted probability. As a control it is fixed, and has no options.
    """

    embeds_maxima = True
    k = 1

    def fit(self, bank: TrainingBank) -> dict[str, Any]:
        state = _KernelRidge.fit(bank.embeddings, _MOST_STUDIES, sharpness=1.0, ridge=0.3)
        reports, topics = [bank.reports[row] for row in state["rows"].tolist()], bank.topics[state["rows"]]
        numbers = {report: number for number, report in enumerate(dict.fromkeys(reports))}
        which = torch.tensor([numbers[report] for report in reports])
        overlaps = _four_gram_overlaps(list(numbers))[which][:, which].to(topics)
        return state | {"scores": overlaps + _FINDINGS_WEIGHT * (topics - _FINDINGS_THRESHOLD) @ topics.T}

    def load_state(self, state: Mapping[str, Any]) -> None:
        self._regression, self._scores = _KernelRidge(state), state["scores"]

    def retrieve(self, exams: Sequence[Exam], candidates: Candidates) -> list[list[Hit]]:
        rows = self._regression.rows
        scores = self._regression.weights(exams, candidates) @ self._scores
        best, places = scores.masked_fill(~candidates.eligible(exams)[:, rows], -torch.inf).topk(min(self.k, len(rows)))
        return [
            [Hit(candidates.bank[row], score) for row, score in zip(*found, strict=True) if score > -torch.inf]
            for found in zip(rows[places].tolist(), best.tolist(), strict=True)
        ]
