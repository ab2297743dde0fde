"""A retriever: exams without their reports in, each one's priors out.

This one learns from the training split. One that does not is a `Retriever`, and has only `retrieve`.
"""

import re
import zlib
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

import torch
from mrg.sdk import Candidates, Exam, FittedRetriever, Hit, TrainingBank
from pydantic import PositiveFloat, PositiveInt
from torch import Tensor
from torch.nn.functional import normalize

FOLDS = 5


def words_of(report: str) -> set[str]:
    """Its words, and in Chinese its pairs of characters."""
    return {*re.findall(r"[^\W\u4e00-\u9fff]+", report.lower()), *re.findall(r"(?=([\u4e00-\u9fff]{2}))", report)}


def common_words(reports: Sequence[str], most: int = 2000) -> list[str]:
    counts = Counter(word for report in reports for word in sorted(words_of(report)))
    return [word for word, _ in counts.most_common(most)]


def word_vectors(reports: Sequence[str], words: Sequence[str]) -> Tensor:
    """[reports, words], of length 1."""
    return normalize(torch.tensor([[float(word in own) for word in words] for own in map(words_of, reports)]))


def ridge(inputs: Tensor, targets: Tensor, penalty: float) -> Tensor:
    """The weights [inputs, targets] of a ridge regression."""
    diagonal = penalty * torch.eye(inputs.shape[1], device=inputs.device)
    return torch.linalg.solve(inputs.T @ inputs + diagonal, inputs.T @ targets)


def fold_of(exam: Exam) -> int:
    return zlib.crc32(exam.patient.encode()) % FOLDS


class PinnedRetriever(FittedRetriever):
    """The training studies whose reports have the words that the images predict.

    k: the most priors for one study.
    penalty: that of the ridge regression from image features to words.
    """

    def __init__(self, *, k: PositiveInt = 3, penalty: PositiveFloat = 1.0) -> None:
        self.k, self.penalty = k, penalty

    def fit(self, bank: TrainingBank) -> dict[str, Any]:
        mean, spread = bank.embeddings.mean(0), bank.embeddings.std(0, correction=0) + 1e-6
        features = normalize((bank.embeddings - mean) / spread)
        vectors = word_vectors(bank.reports, common_words(bank.reports)).to(features)
        vectors -= vectors.mean(0)
        # One regression without each fold, so that no training study's own report helps to choose its priors.
        folds = torch.tensor([fold_of(exam) for exam in bank.exams], device=features.device)
        weights = [ridge(features[folds != fold], vectors[folds != fold], self.penalty) for fold in range(FOLDS)]
        return {"mean": mean, "spread": spread, "vectors": vectors, "weights": torch.stack(weights)}

    def load_state(self, state: Mapping[str, Any]) -> None:
        self.state = state

    def retrieve(self, exams: Sequence[Exam], candidates: Candidates) -> list[list[Hit]]:
        state, found = self.state, []
        features = normalize((candidates.embed(exams) - state["mean"]) / state["spread"])
        for exam, own, eligible in zip(exams, features, candidates.eligible(exams), strict=True):
            predicted = own @ state["weights"][fold_of(exam)]  # [words]
            # mrg stops at a hit that is not eligible, such as the exam itself.
            distances = (state["vectors"] - predicted).norm(dim=1).masked_fill(~eligible, torch.inf)
            # A stable sort breaks ties in the same way every time.
            nearest = distances.argsort(stable=True)[: self.k].tolist()
            found.append([Hit(candidates.bank[row], -distances[row].item()) for row in nearest if eligible[row]])
        return found
