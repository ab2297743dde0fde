"""A weighted sum of a recipe's scores: the utility of minimum Bayes risk decoding, and the reward of training."""

import random
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from mrg.core.contracts.metric import Metric, complete_statistics
from mrg.core.contracts.study import Study
from mrg.core.errors import MrgError
from mrg.core.evaluation.protocol import prepare
from mrg.core.recipes.parts import Part

Mix = Mapping[str, float]
_MOST_REPORTS = 10_000
_CACHED_REFERENCES = 16_384
_prepare_reference = lru_cache(_CACHED_REFERENCES)(prepare)


def sample_reports(reports: Sequence[str]) -> list[str]:
    """Draw a seeded sample of the training reports, small enough to store with a run and fit a `Utility` on."""
    return random.Random(0).sample(list(reports), min(len(reports), _MOST_REPORTS))


class Utility:
    """Scores reports by a weighted sum of scores. Each metric is fitted on the training `reports` when first needed."""

    def __init__(self, parts: Sequence[Part], reports: Sequence[str]) -> None:
        self._parts, self.reports = parts, reports
        self._fitted: dict[str, Metric] = {}

    def _metric(self, key: str) -> Metric:
        for part in () if key in self._fitted else self._parts:
            metric = None
            with suppress(MrgError):  # A run drafts without the metrics that it does not need.
                metric = part.make()
            if metric and key in metric.scores:
                texts = self.reports if metric.raw else map(prepare, self.reports)
                metric.fit([Study(str(n), str(n), report=text, split="train") for n, text in enumerate(texts)])
                self._fitted |= dict.fromkeys(metric.scores, metric)
                break
        if key not in self._fitted:
            raise MrgError(f"The search needs the score '{key}', and its metric cannot be loaded. See `mrg plugins`.")
        return self._fitted[key]

    def _terms(
        self, mix: Mix, reports: Sequence[str], references: Sequence[str]
    ) -> Iterator[tuple[Metric, str, float, tuple[Sequence[str], Sequence[str]]]]:
        """For each score: its metric, its key, its signed weight, and the texts in the form that the metric reads."""
        # The same neighbours come up for many studies, so they are cached. Drafts are not, even as references.
        drafts = {text: prepare(text) for text in set(reports)}
        prepared = (
            [drafts[text] for text in reports],
            [drafts[text] if text in drafts else _prepare_reference(text) for text in references],
        )
        for key, weight in mix.items():
            metric = self._metric(key)
            sign = 1 if metric.scores[key].higher_is_better else -1
            yield metric, key, sign * weight, (reports, references) if metric.raw else prepared

    def expected(
        self, mix: Mix, reports: Sequence[str], references: Sequence[str], weights: Sequence[float]
    ) -> NDArray[np.float64]:
        """Return each report's score if its reference is drawn from `references` by `weights`. NaN counts as 0."""
        shares = np.array(weights) / sum(weights)
        terms = self._terms(mix, reports, references)
        return np.sum(
            [w * np.nan_to_num(metric.expected(key, texts[0], texts[1], shares)) for metric, key, w, texts in terms], 0
        )

    def score(self, mix: Mix, reports: Sequence[str], references: Sequence[str]) -> float:
        """Return the utility of a whole split, with each report scored against its own reference."""
        terms = self._terms(mix, reports, references)
        scores = [w * metric.reduce(complete_statistics(metric, *texts))[key] for metric, key, w, texts in terms]
        return float(np.nansum(scores))
