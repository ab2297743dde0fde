"""Confidence in drafts and their sentences, and the findings that a model cannot know, from its validation drafts.

Three logistic regressions follow one another. The first gives the probability that each mined finding is true, from
whether the draft states it and what share of the pseudo-references do. The others turn those probabilities into the
probability that the whole draft has its findings right, and that a sentence is borne out.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import compress
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mrg.core.contracts.study import State
from mrg.core.evaluation.topics import is_present
from mrg.core.generation.draft import Draft, Sentence
from mrg.core.generation.expectation import Expectation, Floats, TextMatrix
from mrg.core.generation.findings import Findings
from mrg.core.segmenter import split_sentences

LEAST_STUDIES = 30
"""Fewer validation studies calibrate nothing."""
_LEAST_CASES, _PERMUTATIONS, _LEVEL = 5, 999, 0.025
"""A finding is tested against chance if so many validation studies have it, and so many do not."""
_BORNE_OUT = 0.5
"""The share of a sentence's n-grams that the reference must have."""
_EDGE = 0.03
"""Shares are kept this far from 0 and 1, so that their log odds are finite."""
_ABOUT_TEXT = ("no-prior", "no-view", "blank", "blanked", "copied", "borrowed", "identifier", "unknowable")
"""The kinds of warning that go with a draft's text."""


class Evidence(NamedTuple):
    """What confidence is judged by. It is small, and the same in every process."""

    report: str
    beliefs: Floats
    """The share of the pseudo-references that state each finding."""
    support: Floats
    """The share of each sentence's n-grams that the pseudo-references have."""


def _support(report: str, expected: Expectation) -> Floats:
    parts = split_sentences(report)
    return TextMatrix(parts, np.empty((len(parts), 0), bool)).precisions(expected)


def evidence_for(report: str, expected: Expectation) -> Evidence:
    return Evidence(report, expected.findings, _support(report, expected))


def _log_odds(shares: Floats, edge: float = _EDGE) -> Floats:
    clipped = np.clip(shares, edge, 1 - edge)
    return np.log(clipped / (1 - clipped))


def _sigmoid(log_odds: Floats) -> Floats:
    return np.exp(-np.logaddexp(0, -log_odds))


def _logistic_regression(features: Floats, truth: NDArray[np.bool_], offsets: Floats | float = 0.0) -> Floats:
    """Fit coefficients under a standard normal prior, by Newton's method with steps that are kept short."""
    weights = np.zeros(features.shape[1])
    for _ in range(100):
        probabilities = _sigmoid(offsets + features @ weights)
        curvature = (features.T * probabilities * (1 - probabilities)) @ features + np.eye(len(weights))
        step = np.linalg.solve(curvature, features.T @ (truth - probabilities) - weights)
        weights += step / max(1.0, longest := np.abs(step).max(initial=0))
        if longest < 1e-6:
            break
    return weights


def _at_chance(beliefs: Floats, truth: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """Tell for each finding whether the beliefs follow the truth no better than they would if they were shuffled."""
    centred, random = beliefs - beliefs.mean(0), np.random.default_rng(0)
    found = (centred * truth).sum(0)
    matched = sum((random.permutation(centred) * truth).sum(0) >= found - 1e-9 for _ in range(_PERMUTATIONS))
    tested = np.minimum(truth.sum(0), (~truth).sum(0)) >= _LEAST_CASES
    return tested & ((matched + 1) / (_PERMUTATIONS + 1) > _LEVEL)


class _Reading:
    """A draft's evidence, with the findings of the draft and of each of its sentences."""

    def __init__(self, evidence: Evidence, findings: Findings) -> None:
        self.sentences, self._evidence = split_sentences(evidence.report), evidence
        states = findings.states([evidence.report, *self.sentences])
        self.stated, self.by_sentence = is_present(states[0]), is_present(states[1:])
        self.mentioned = states[1:] != State.UNMENTIONED
        self.finding_features = np.column_stack([np.ones(len(self.stated)), self.stated, _log_odds(evidence.beliefs)])

    def features(self, finding_weights: Floats) -> tuple[Floats, Floats]:
        """Return the features of the draft, and those of its sentences."""
        true = _sigmoid((self.finding_features * finding_weights).sum(1)).clip(1e-6, 1 - 1e-6)
        whole = _log_odds(np.where(self.stated, true, 1 - true).prod(keepdims=True), 1e-12)[0]
        own = np.where(self.mentioned, np.where(self.by_sentence, true, 1 - true), 1).prod(1)
        ones, mentions = np.ones(len(own)), self.mentioned.any(1)
        columns = [ones, mentions, mentions * _log_odds(own), _log_odds(self._evidence.support), ones * whole / 4]
        return np.array([1, whole]), np.column_stack(columns)

    def borne_out(self, reference: str, truth: NDArray[np.bool_]) -> NDArray[np.bool_]:
        """Tell which sentences have their findings right, and enough of their wording in the reference."""
        wording = _support(self._evidence.report, TextMatrix([reference], truth[None]).expectation(np.ones(1)))
        return (wording >= _BORNE_OUT) & ~(self.mentioned & (self.by_sentence != truth)).any(1)


def _rounded(probability: float) -> float:
    return float(f"{probability:.3g}")


class Confidence:
    """`state` is what `fit` learnt, as JSON."""

    def __init__(self, findings: Findings, state: Mapping[str, Any]) -> None:
        self.state, self._findings = state, findings
        self._weights = {name: np.array(state[name]) for name in ("findings", "drafts", "sentences")}
        self.unknowable: list[str] = state["unknowable"]
        """The findings that the model got no better than chance."""
        self._at_chance = np.isin(findings.topics, self.unknowable)

    @classmethod
    def fit(cls, findings: Findings, evidence: Sequence[Evidence], references: Sequence[str]) -> "Confidence":
        readings, truth = [_Reading(each, findings) for each in evidence], findings.stated(references)
        features = np.stack([each.finding_features for each in readings])  # [study, finding, feature]
        # Each finding's coefficients are its own plus shared ones, which serve a rare finding.
        shared = _logistic_regression(features.reshape(-1, features.shape[-1]), truth.ravel())
        own = [
            shared + _logistic_regression(rows, true, offsets=rows @ shared)
            for rows, true in zip(features.swapaxes(0, 1), truth.T, strict=True)
        ]
        of_drafts, of_sentences = zip(*(each.features(np.array(own)) for each in readings), strict=True)
        right = (np.stack([each.stated for each in readings]) == truth).all(1)
        borne_out = list(map(_Reading.borne_out, readings, references, truth))
        # Independent findings are the prior, and stand if no validation draft has them all right.
        independent, drafts = np.array([0.0, 1.0]), np.stack(of_drafts)
        at_chance = _at_chance(np.stack([each.beliefs for each in evidence]), truth)
        state = {
            "findings": np.array(own).tolist(),
            "drafts": (independent + _logistic_regression(drafts, right, offsets=drafts @ independent)).tolist(),
            "sentences": _logistic_regression(np.concatenate(of_sentences), np.concatenate(borne_out)).tolist(),
            "unknowable": list(compress(findings.topics, at_chance)),
        }
        return cls(findings, state)

    def rate(self, draft: Draft, expected: Expectation) -> Draft:
        """Give a draft its confidence and its sentences', and a warning if it states what the model cannot know."""
        reading, topics = _Reading(evidence_for(draft.report, expected), self._findings), self._findings.topics
        of_draft, of_sentences = reading.features(self._weights["findings"])
        rows = zip(
            reading.sentences, _sigmoid(of_sentences @ self._weights["sentences"]), reading.by_sentence, strict=True
        )
        warnings = dict(draft.warnings)
        if guessed := list(compress(topics, reading.stated & self._at_chance)):
            names = ", ".join(f'"{name}"' for name in guessed)
            warnings["unknowable"] = f"The draft states {names}, which this model gets no better than chance."
        return replace(
            draft,
            confidence=_rounded(float(_sigmoid(of_draft @ self._weights["drafts"]))),
            sentences=[
                Sentence(text=text, confidence=_rounded(p), unknowable=list(compress(topics, stated & self._at_chance)))
                for text, p, stated in rows
            ],
            warnings=warnings,
        )


def withheld_below(draft: Draft, level: float) -> Draft:
    """Take the text out of a draft whose confidence is below `level`."""
    if draft.confidence is None or draft.confidence >= level:
        return draft
    why = f"The draft is withheld: its confidence, {draft.confidence:.2g}, is below {level:g}."
    about_input = {kind: text for kind, text in draft.warnings.items() if kind not in _ABOUT_TEXT}
    return replace(
        draft,
        report="",
        truncated=False,
        sentences=[],
        checklist={},
        disagreements=None,
        withheld=True,
        warnings={**about_input, "low-confidence": why},
    )
