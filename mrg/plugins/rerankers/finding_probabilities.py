"""The probability that each finding of a draft is right, and the likely findings that the draft leaves out.

Both begin from the probabilities of the run's topics, such as "nodule" and "nodule: left". A logistic regression on
the validation drafts then corrects their product, for details that have no topic and for each kind of statement.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import asdict
from math import prod
from typing import Any, NamedTuple

import numpy as np

from mrg.plugins.calibration import log_odds, logistic_regression, rounded, sigmoid
from mrg.plugins.ngrams import Floats
from mrg.sdk import Finding, RatedFinding, direction_of, is_supported, sides_of, split_topic, topic_of

_RARE_STATED, _RARE_DENIED = 0.2, 0.02
"""The probability of a finding that has no topic, where the draft states it and where it denies it."""
_LIKELY = 0.3
"""A finding that the draft leaves out is shown from this probability up."""
_EDGE = 0.005


class Claim(NamedTuple):
    """One finding of a draft, with the probability of each of the run's topics in that study."""

    finding: Finding
    topics: Mapping[str, float]

    @property
    def kind(self) -> str:
        """Statements of one kind share a correction."""
        return f"{self.finding.name}/{self.finding.state}/{(self.finding.place or '').partition(',')[0]}"

    def _of_details(self, details: Sequence[str | None]) -> list[float]:
        topics = (topic_of(self.finding.name, detail) for detail in details if detail)
        return [self.topics[topic] for topic in topics if topic in self.topics]

    def features(self) -> list[float]:
        """Return the log odds that the topics give it, and then what may correct them."""
        finding, has_topic = self.finding, self.finding.name in self.topics
        if not finding.stated:
            narrowed = [finding.side, *finding.attributes, finding.size, *(finding.place or "").split(", ")]
            prior = -log_odds(min([self.topics.get(finding.name, _RARE_DENIED), *self._of_details(narrowed)]), _EDGE)
            return [float(prior), 1, has_topic, float(prior) / 4, *[0] * 7]
        present, sides = self.topics.get(finding.name, _RARE_STATED), sorted(sides_of([finding]))
        details = self._of_details([*sides, finding.size, direction_of(finding)])
        prior = log_odds(present * prod(min(1, detail / present) for detail in details), _EDGE)
        given = [len(sides), bool(finding.size), bool(finding.change)]
        return [float(prior), 0, 0, 0, 1, has_topic, float(prior) / 4, float(log_odds(present)) / 4, *given]


def _design(claims: Sequence[Claim], kinds: Sequence[str]) -> tuple[Floats, Floats]:
    """Return the claims' offsets, and their features with an indicator for each kind."""
    rows = np.array([claim.features() for claim in claims])
    indicators = np.equal.outer(np.array([claim.kind for claim in claims]), np.array(kinds))
    return rows[:, 0], np.column_stack([rows[:, 1:], indicators])


def fit_claims(claims: Sequence[Claim], references: Sequence[Sequence[Finding]]) -> dict[str, Any] | None:
    """Fit the regression on claims, each with its reference's findings. None if the drafts have no finding."""
    if not claims:
        return None
    kinds = sorted({claim.kind for claim in claims})
    offsets, features = _design(claims, kinds)
    right = np.array(list(map(is_supported, (claim.finding for claim in claims), references)))
    return {"kinds": kinds, "weights": logistic_regression(features, right, offsets).tolist()}


def rated(claims: Sequence[Claim], state: Mapping[str, Any] | None, at_chance: Collection[str]) -> list[RatedFinding]:
    """Give each claim its probability, under the `state` that `fit_claims` returned."""
    probabilities: list[float | None] = [None] * len(claims)
    if claims and state:
        offsets, features = _design(claims, state["kinds"])
        probabilities = list(map(rounded, sigmoid(offsets + features @ np.array(state["weights"]))))
    return [
        RatedFinding(**asdict(finding), probability=probability, at_chance=finding.name in at_chance)
        for (finding, _), probability in zip(claims, probabilities, strict=True)
    ]


def omitted(findings: Sequence[Finding], topics: Mapping[str, float], at_chance: Collection[str]) -> list[RatedFinding]:
    """Return the likely findings that a draft lacks, or has only on the other side. The likeliest comes first.

    One that is at chance is left out: its probability is only how common it is.
    """

    def lacking(name: str) -> Iterator[tuple[Any, float]]:
        if not (stated := [finding for finding in findings if finding.stated and finding.name == name]):
            yield None, topics[name]
        elif sides := sides_of(stated):
            yield from ((side, topics.get(topic_of(name, side), 0.0)) for side in {"left", "right"} - sides)

    likely = [
        RatedFinding(name=name, side=side, probability=rounded(probability))
        for name in topics
        if split_topic(name)[1] is None and name not in at_chance
        for side, probability in lacking(name)
        if probability >= _LIKELY
    ]
    return sorted(likely, key=lambda finding: -(finding.probability or 0))
