"""Confidence in drafts and their sentences, and the findings that a model cannot know, from its validation drafts.

Three logistic regressions follow one another. The first gives the probability that each mined finding is true, from
whether the draft states it and what share of the pseudo-references do. The others turn those probabilities into the
probability that the whole draft has its findings right, and that a sentence is supported by the reference.
"""

from collections.abc import Mapping, Sequence
from itertools import compress
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mrg.plugins.ngrams import ExpectedNGrams, Floats, NGramMatrix
from mrg.plugins.rerankers.pseudo_references import Expectation
from mrg.sdk import Rating, RerankerContext, Sentence, State, split_sentences

_LEAST_CASES, _PERMUTATIONS, _LEVEL = 5, 999, 0.025
"""A finding is tested against chance if so many validation studies have it, and so many do not."""
_SUPPORTED = 0.5
"""The share of a sentence's n-grams that the reference must have."""
_EDGE = 0.03
"""Shares are kept this far from 0 and 1, so that their log odds are finite."""


class Evidence(NamedTuple):
    """What confidence is judged by. It is small, and the same in every process."""

    report: str
    probabilities: Floats
    """The share of the pseudo-references that state each finding."""
    support: Floats
    """The share of each sentence's n-grams that the pseudo-references have."""


def _support(report: str, expected: ExpectedNGrams, context: RerankerContext) -> Floats:
    return NGramMatrix(list(map(context.prepare, split_sentences(report)))).precisions(expected)


def evidence_for(report: str, expected: Expectation, context: RerankerContext) -> Evidence:
    """Set a draft against what its pseudo-references hold."""
    return Evidence(report, expected.findings, _support(report, expected.ngrams, context))


def _log_odds(shares: Floats, edge: float = _EDGE) -> Floats:
    clipped = np.clip(shares, edge, 1 - edge)
    return np.log(clipped / (1 - clipped))


def _sigmoid(log_odds: Floats) -> Floats:
    return np.exp(-np.logaddexp(0, -log_odds))


def _logistic_regression(features: Floats, truth: NDArray[np.bool_], offsets: Floats | float = 0.0) -> Floats:
    """Fit coefficients under a standard normal prior. scikit-learn's takes no offsets, nor a class without cases."""
    from scipy.optimize import minimize

    def loss_and_gradient(weights: Floats) -> tuple[float, Floats]:
        log_odds = offsets + features @ weights
        loss = (np.logaddexp(0, log_odds) - truth * log_odds).sum() + weights @ weights / 2
        return loss, features.T @ (_sigmoid(log_odds) - truth) + weights

    return minimize(loss_and_gradient, np.zeros(features.shape[1]), jac=True, method="BFGS", tol=1e-8).x


def _at_chance(probabilities: Floats, truth: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """Tell for each finding whether the probabilities follow the truth no better than shuffled ones would."""
    centred, random = probabilities - probabilities.mean(0), np.random.default_rng(0)
    found = (centred * truth).sum(0)
    matched = sum((random.permutation(centred) * truth).sum(0) >= found - 1e-9 for _ in range(_PERMUTATIONS))
    tested = np.minimum(truth.sum(0), (~truth).sum(0)) >= _LEAST_CASES
    return tested & ((matched + 1) / (_PERMUTATIONS + 1) > _LEVEL)


class _Reading:
    """A draft's evidence, with the findings of the draft and of each of its sentences."""

    def __init__(self, evidence: Evidence, context: RerankerContext) -> None:
        self.sentences, self._evidence, self._context = split_sentences(evidence.report), evidence, context
        states = context.findings.states([evidence.report, *self.sentences])
        stated = np.isin(states, [State.POSITIVE, State.UNCERTAIN])
        self.stated, self.by_sentence = stated[0], stated[1:]
        self.mentioned = states[1:] != State.UNMENTIONED
        self.finding_features = np.column_stack(
            [np.ones(len(self.stated)), self.stated, _log_odds(evidence.probabilities)]
        )

    def features(self, finding_weights: Floats) -> tuple[Floats, Floats]:
        """Return the features of the draft, and those of its sentences."""
        true = _sigmoid((self.finding_features * finding_weights).sum(1)).clip(1e-6, 1 - 1e-6)
        whole = _log_odds(np.where(self.stated, true, 1 - true).prod(keepdims=True), 1e-12)[0]
        own = np.where(self.mentioned, np.where(self.by_sentence, true, 1 - true), 1).prod(1)
        ones, mentions = np.ones(len(own)), self.mentioned.any(1)
        columns = [ones, mentions, mentions * _log_odds(own), _log_odds(self._evidence.support), ones * whole / 4]
        return np.array([1, whole]), np.column_stack(columns)

    def supported(self, reference: str, truth: NDArray[np.bool_]) -> NDArray[np.bool_]:
        """Tell which sentences have their findings right, and enough of their wording in the reference."""
        ngrams = NGramMatrix([self._context.prepare(reference)]).expectation(np.ones(1))
        wording = _support(self._evidence.report, ngrams, self._context)
        return (wording >= _SUPPORTED) & ~(self.mentioned & (self.by_sentence != truth)).any(1)


def _rounded(probability: float) -> float:
    return float(f"{probability:.3g}")


class Confidence:
    """Rates drafts by the `state` that `fit` returned."""

    def __init__(self, context: RerankerContext, state: Mapping[str, Any]) -> None:
        self._context = context
        self._weights = {name: np.array(state[name]) for name in ("findings", "drafts", "sentences")}
        self.at_chance: list[str] = state["unknowable"]

    @staticmethod
    def fit(context: RerankerContext, evidence: Sequence[Evidence], references: Sequence[str]) -> dict[str, Any]:
        """Fit the three regressions on validation drafts, and find the findings that are at chance."""
        readings, truth = [_Reading(draft, context) for draft in evidence], context.findings.stated(references)
        features = np.stack([reading.finding_features for reading in readings])  # [study, finding, feature]
        # Each finding's coefficients are its own plus shared ones, which serve a rare finding.
        shared = _logistic_regression(features.reshape(-1, features.shape[-1]), truth.ravel())
        by_finding = np.array(
            [
                shared + _logistic_regression(rows, true, offsets=rows @ shared)
                for rows, true in zip(features.swapaxes(0, 1), truth.T, strict=True)
            ]
        )
        of_drafts, of_sentences = zip(*(reading.features(by_finding) for reading in readings), strict=True)
        right = (np.stack([reading.stated for reading in readings]) == truth).all(1)
        supported = list(map(_Reading.supported, readings, references, truth))
        # Independent findings are the prior, and stand if no validation draft has them all right.
        independent, drafts = np.array([0.0, 1.0]), np.stack(of_drafts)
        at_chance = _at_chance(np.stack([draft.probabilities for draft in evidence]), truth)
        return {
            "findings": by_finding.tolist(),
            "drafts": (independent + _logistic_regression(drafts, right, offsets=drafts @ independent)).tolist(),
            "sentences": _logistic_regression(np.concatenate(of_sentences), np.concatenate(supported)).tolist(),
            "unknowable": list(compress(context.findings.topics, at_chance)),
        }

    def rate(self, evidence: Evidence) -> Rating:
        """Return the confidence of a draft and of its sentences."""

        def at_chance(stated: NDArray[np.bool_]) -> list[str]:
            return [topic for topic in compress(self._context.findings.topics, stated) if topic in self.at_chance]

        reading = _Reading(evidence, self._context)
        of_draft, of_sentences = reading.features(self._weights["findings"])
        confidences = _sigmoid(of_sentences @ self._weights["sentences"])
        rows = zip(reading.sentences, confidences, reading.by_sentence, strict=True)
        return Rating(
            _rounded(float(_sigmoid(of_draft @ self._weights["drafts"]))),
            [Sentence(text=text, confidence=_rounded(p), unknowable=at_chance(stated)) for text, p, stated in rows],
            at_chance(reading.stated),
        )
