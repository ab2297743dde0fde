"""Confidence in drafts, their sentences and their findings, and the findings that a model cannot know.

All are fitted on the validation drafts. A first logistic regression gives the probability that each of the run's topics
is true, from whether the draft states it, what share of the pseudo-references do, and what a classifier says. Others
turn those probabilities into that of each finding, of the whole draft, and of a sentence that has no finding.
"""

from collections.abc import Mapping, Sequence
from itertools import accumulate, compress, pairwise
from math import prod
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from mrg.plugins.calibration import are_at_chance, log_odds, logistic_regression, rounded, sigmoid, topic_regressions
from mrg.plugins.ngrams import ExpectedNGrams, Floats, NGramMatrix
from mrg.plugins.rerankers.finding_probabilities import Claim, fit_claims, omitted, rated
from mrg.plugins.rerankers.pseudo_references import Expectation
from mrg.sdk import (
    WORDING,
    Finding,
    Rating,
    RerankerContext,
    Sentence,
    State,
    compare_findings,
    split_sentences,
    split_topic,
)

_SUPPORTED = 0.5
"""The share of a sentence's n-grams that the reference must have."""
_F = TypeVar("_F", bound=Finding)


class Evidence(NamedTuple):
    """What confidence is judged by. It is small, and the same in every process."""

    report: str
    probabilities: Floats
    """The share of the pseudo-references that state each topic."""
    classified: Floats
    """The classifier's probability of each topic, or one half."""
    support: Floats
    """The share of each sentence's n-grams that the pseudo-references have."""


def _support(report: str, expected: ExpectedNGrams, context: RerankerContext) -> Floats:
    return NGramMatrix(list(map(context.prepare, split_sentences(report)))).precisions(expected)


def evidence_for(
    report: str, expected: Expectation, checklist: Mapping[str, float], context: RerankerContext
) -> Evidence:
    """Set a draft against what its pseudo-references hold, and what the classifier says."""
    classified = np.array([checklist.get(topic, 0.5) for topic in context.findings.topics])
    return Evidence(report, expected.findings, classified, _support(report, expected.ngrams, context))


def are_details(topics: Sequence[str]) -> NDArray[np.bool_]:
    """Tell which topics are a finding with a detail, rather than a finding alone or wording that stands in for one."""
    return np.array([name != WORDING and detail is not None for name, detail in map(split_topic, topics)], bool)


class _Reading:
    """A draft's evidence, with the topics and the findings of the draft and of each of its sentences."""

    def __init__(self, evidence: Evidence, context: RerankerContext) -> None:
        self.sentences, self._evidence, self._context = split_sentences(evidence.report), evidence, context
        states = context.findings.label([evidence.report, *self.sentences])
        stated = np.isin(states, [State.POSITIVE, State.UNCERTAIN])
        self.stated, self.by_sentence = stated[0], stated[1:]
        self.mentioned = states[1:] != State.UNMENTIONED
        shares = log_odds(evidence.probabilities), log_odds(evidence.classified)
        self.topic_features = np.column_stack([np.ones(len(self.stated)), self.stated, *shares])
        (self.findings,) = context.findings.extract([evidence.report])

    def in_sentences(self, findings: Sequence[_F]) -> list[list[_F]]:
        """Group findings by the sentence in which they begin."""
        bounds = pairwise(accumulate(map(len, self.sentences), initial=0))
        return [[f for f in findings if f.span and start <= f.span[0] < end] for start, end in bounds]

    def probabilities(self, topic_weights: Floats) -> Floats:
        """Return the probability that each topic is true."""
        return sigmoid((self.topic_features * topic_weights).sum(1)).clip(1e-6, 1 - 1e-6)

    def features(self, true: Floats) -> tuple[Floats, Floats]:
        """Return the features of the draft, and those of its sentences."""
        whole = log_odds(np.where(self.stated, true, 1 - true).prod(), 1e-12)
        own = np.where(self.mentioned, np.where(self.by_sentence, true, 1 - true), 1).prod(1)
        ones, mentions = np.ones(len(own)), self.mentioned.any(1)
        columns = [ones, mentions, mentions * log_odds(own), log_odds(self._evidence.support), ones * whole / 4]
        return np.array([1, whole]), np.column_stack(columns)

    def supported(self, reference: str, truth: NDArray[np.bool_]) -> NDArray[np.bool_]:
        """Tell which sentences have their topics right, and enough of their wording in the reference."""
        ngrams = NGramMatrix([self._context.prepare(reference)]).expectation(np.ones(1))
        wording = _support(self._evidence.report, ngrams, self._context)
        return (wording >= _SUPPORTED) & ~(self.mentioned & (self.by_sentence != truth)).any(1)


class Confidence:
    """Rates drafts by the `state` that `fit` returned."""

    def __init__(self, context: RerankerContext, state: Mapping[str, Any]) -> None:
        self._context, self._claims = context, state["claims"]
        self._weights = {name: np.array(state[name]) for name in ("topics", "drafts", "sentences")}
        self.at_chance: list[str] = state["unknowable"]

    @staticmethod
    def fit(context: RerankerContext, evidence: Sequence[Evidence], references: Sequence[str]) -> dict[str, Any]:
        """Fit the regressions on validation drafts, and find the topics that are at chance."""
        topics, truth = context.findings.topics, context.findings.stated(references)
        readings = [_Reading(draft, context) for draft in evidence]
        topic_weights = topic_regressions(np.stack([reading.topic_features for reading in readings]), truth)
        stated = np.stack([reading.stated for reading in readings])
        drafts, sentences, supported, claims, against, errors = [], [], [], [], [], []
        for reading, reference, true_topics in zip(readings, references, truth, strict=True):
            of_draft, of_sentences = reading.features(true := reading.probabilities(topic_weights))
            without_findings = np.array([not found for found in reading.in_sentences(reading.findings)], bool)
            drafts.append(of_draft)
            sentences.append(of_sentences[without_findings])
            supported.append(reading.supported(reference, true_topics)[without_findings])
            claims += [Claim(finding, dict(zip(topics, true, strict=True))) for finding in reading.findings]
            (reported,) = context.findings.extract([reference])
            against += [reported] * len(reading.findings)
            errors.append(any(outcome.errors for outcome in compare_findings(reading.findings, reported)))
        # Independent findings are the prior, and stand if no validation draft has them all right.
        independent = np.array([0.0, 1.0])
        right = (stated == truth)[:, ~are_details(topics)].all(1) & ~np.array(errors)
        correction = logistic_regression(np.stack(drafts), right, offsets=np.stack(drafts) @ independent)
        shares = np.stack([draft.probabilities for draft in evidence])
        at_chance = are_at_chance(shares, truth) & are_at_chance(stated.astype(float), truth)
        return {
            "topics": topic_weights.tolist(),
            "claims": fit_claims(claims, against),
            "drafts": (independent + correction).tolist(),
            "sentences": logistic_regression(np.concatenate(sentences), np.concatenate(supported)).tolist(),
            "unknowable": list(compress(topics, at_chance)),
        }

    def rate(self, evidence: Evidence) -> Rating:
        """Return the confidence of a draft, of its sentences and of its findings."""
        reading, topics = _Reading(evidence, self._context), self._context.findings.topics
        of_draft, of_sentences = reading.features(true := reading.probabilities(self._weights["topics"]))
        by_topic = dict(zip(topics, true.tolist(), strict=True))
        findings = rated([Claim(finding, by_topic) for finding in reading.findings], self._claims, self.at_chance)
        sentences, by_wording = [], sigmoid(of_sentences @ self._weights["sentences"])
        for text, own, confidence, stated in zip(
            reading.sentences, reading.in_sentences(findings), by_wording, reading.by_sentence, strict=True
        ):
            if probabilities := [finding.probability for finding in own if finding.probability is not None]:
                confidence = prod(probabilities)
            wording = (topic for topic in compress(topics, stated) if split_topic(topic)[0] == WORDING)
            names = dict.fromkeys(finding.name for finding in own if finding.stated) if own else wording
            unknowable = [name for name in names if name in self.at_chance]
            sentences.append(Sentence(text=text, confidence=rounded(confidence), unknowable=unknowable))
        # All of a draft's findings are right no more often than any one of them is.
        each = [finding.probability for finding in findings if finding.probability is not None]
        confidence = min([rounded(float(sigmoid(of_draft @ self._weights["drafts"]))), *each])
        return Rating(confidence, sentences, findings, omitted(reading.findings, by_topic, self.at_chance))
