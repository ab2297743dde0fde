"""A reranker: a study's hypotheses in, a score for each out. The best becomes the draft."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import islice
from typing import Any

import torch
from mrg.sdk import MrgError, NBest, Reference, Reranker
from pydantic import PositiveFloat, PositiveInt
from torch import Tensor
from torch.nn.functional import normalize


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


def image_features(study: NBest) -> Tensor:
    """[1, width]: the mean over views and patches of each image encoder's memory."""
    images = [memory for name, memory in study.memories.items() if name.partition(".")[2] == "images"]
    if not images:
        raise MrgError("It needs an encoder that reads 'images'.")
    return torch.cat([memory.pool(*memory.axes).values.float() for memory in images], dim=1)


class PinnedReranker(Reranker):
    """The hypothesis whose words best fit those that the images predict.

    studies: the most training studies to learn from. Each has to be drafted.
    penalty: that of the ridge regression from image features to words.
    """

    def __init__(self, *, studies: PositiveInt = 2000, penalty: PositiveFloat = 1.0) -> None:
        self.studies, self.penalty = studies, penalty

    def fit(self, train: Iterable[tuple[NBest, Reference]]) -> dict[str, Any]:
        # Keep only what is needed of each study: its memories are large.
        pairs = [(image_features(study), reference.report) for study, reference in islice(train, self.studies)]
        features, reports = torch.cat([each for each, _ in pairs]), [report for _, report in pairs]
        mean, spread, words = features.mean(0), features.std(0, correction=0) + 1e-6, common_words(reports)
        vectors = word_vectors(reports, words).to(features)
        weights = ridge(normalize((features - mean) / spread), vectors - vectors.mean(0), self.penalty)
        return {"mean": mean, "spread": spread, "words": words, "usual": vectors.mean(0), "weights": weights}

    def load_state(self, state: Mapping[str, Any]) -> None:
        self.state = state

    def score(self, study: NBest) -> list[float]:
        state = self.state
        features = normalize((image_features(study) - state["mean"]) / state["spread"])
        predicted = state["usual"] + features[0] @ state["weights"]  # [words]
        return (word_vectors(study.hypotheses, state["words"]).to(predicted) @ predicted).tolist()
