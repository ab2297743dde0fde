"""Pseudo-references: weighted texts that stand in for a study's unknown report, and what they hold on average."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray

from mrg.plugins.ngrams import ExpectedNGrams, Floats, NGramMatrix, mixture
from mrg.sdk import RerankerContext, SimilarCases


class Expectation(NamedTuple):
    """The n-grams that a report is expected to have, and the probability that it states each finding."""

    ngrams: ExpectedNGrams
    findings: Floats


class TextMatrix:
    """Texts with their n-grams, and the findings that they state, [texts, topics]."""

    def __init__(self, texts: Sequence[str], context: RerankerContext, stated: NDArray[np.bool_] | None = None) -> None:
        self.texts, self.stated = texts, context.findings.stated(texts) if stated is None else stated
        self.ngrams = NGramMatrix(list(map(context.prepare, texts)))


class WeightedTexts(NamedTuple):
    """One source of pseudo-references. The weights sum to one, and some may be negative."""

    matrix: TextMatrix
    weights: Floats


def similarity_weights(similar: SimilarCases, temperature: float) -> list[float]:
    """Weigh similar cases by a softmax of their similarities. Those without one weigh alike."""
    return (torch.tensor([score or 0.0 for score in similar.similarities]) / temperature).softmax(0).tolist()


def expectation(sources: Sequence[tuple[WeightedTexts, float]]) -> Expectation:
    """Average the n-grams and the findings of several sources, each with its share."""
    return Expectation(
        mixture([(matrix.ngrams.expectation(weights), share) for (matrix, weights), share in sources]),
        np.sum([(weights @ matrix.stated) * share for (matrix, weights), share in sources], 0),
    )
