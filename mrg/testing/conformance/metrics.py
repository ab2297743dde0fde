"""The checks of a metric."""

import math
from collections.abc import Mapping, Sequence
from functools import cached_property
from numbers import Real
from typing import Any
from unittest import SkipTest

import numpy as np

from mrg.core.contracts.jobs import Failure
from mrg.core.contracts.metric import Metric, Scale, Statistics, as_statistics
from mrg.core.evaluation.protocol import prepare
from mrg.testing.conformance.checks import Checks, require, trying
from mrg.testing.conformance.reports import REPORTS, TRAIN

_SHUFFLED = (*REPORTS[1:], REPORTS[0])
_DRAFTS = (REPORTS[0], REPORTS[3], REPORTS[3], "No pneumothorax.", REPORTS[5], f"{REPORTS[5]} {REPORTS[2]}")
_BLANK = ("",) * len(REPORTS)


def _same(first: Statistics, second: Statistics) -> bool:
    if object in (first.dtype, second.dtype):
        return bool(first.tolist() == second.tolist())
    return first.shape == second.shape and np.allclose(first, second, rtol=1e-4, atol=1e-5, equal_nan=True)


class MetricChecks(Checks):
    """Checks a metric on a few invented reports."""

    contracts = (Metric,)

    @cached_property
    def _metric(self) -> Any:
        metric = self.cls(**self.options)
        scores = getattr(metric, "scores", None)
        require(
            isinstance(scores, Mapping) and scores and all(isinstance(scale, Scale) for scale in scores.values()),
            f"Its `scores` is {scores!r}. Before `fit`, it must map the name of each score to a Scale.",
        )
        require(metric.headline in (None, *metric.scores), f"Its `headline`, '{metric.headline}', is not in `scores`.")
        metric.begin_job(TRAIN)
        metric.fit(TRAIN)
        return metric

    def _rows(self, reports: Sequence[str], references: Sequence[str] = REPORTS) -> Statistics:
        texts = (list(side if self._metric.raw else map(prepare, side)) for side in (reports, references))
        rows = as_statistics(self._metric.statistics(*texts)).copy()
        require(
            rows.ndim == 2 and len(rows) == len(reports),
            f"`statistics` gives the shape {rows.shape} for {len(reports)} studies. It must give [studies, columns], "
            "even with one column, so that the bootstrap can resample the rows.",
        )
        failures = self._metric.failures(rows)
        require(
            all(row in range(len(rows)) and isinstance(failure, Failure) for row, failure in failures.items()),
            f"`failures` gives {failures!r:.80}. It must map the numbers of rows to `Failure`s.",
        )
        return rows

    def _scores(self, rows: Statistics, occasion: str) -> dict[str, float]:
        scores, scales = self._metric.reduce(rows.copy()), self._metric.scores
        require(set(scores) == set(scales), f"`reduce` gives {list(scores)}, but `scores` declares {list(scales)}.")
        for key, value in scores.items():
            low, high = scales[key].low, scales[key].high
            require(
                isinstance(value, Real) and not math.isinf(value) and not (value < low - 1e-6 or value > high + 1e-6),
                f"For {occasion}, '{key}' is {value!r}, outside its Scale of {low} to {high}. Correct the one or the "
                "other. An undefined score is NaN.",
            )
        return dict(scores)

    def shapes(self) -> None:
        """Check that there is a row for each study, and that the scores are as declared."""
        rows, single = self._rows(_DRAFTS), self._rows(_DRAFTS[3:4], REPORTS[3:4])
        require(
            rows.shape[1] == single.shape[1],
            f"`statistics` gives {rows.shape[1]} columns for some texts and {single.shape[1]} for others. The rows of "
            "several calls are joined, so their number must be fixed.",
        )
        self._scores(rows, "ordinary drafts")
        with trying("Given a resample of its rows", "`reduce` must use nothing but the rows that it is given."):
            self._scores(rows[[0, 0, 3, 5]], "a resample")
            self._scores(single, "one study")
        if sums := self._metric.sums(rows):
            times = np.array([2, 0, 1, 3, 0, 1])
            reduced, summed = self._metric.reduce(rows.repeat(times, axis=0)), sums.scores(times[None] @ sums.terms)
            require(
                _same(np.array([[*reduced.values()]]).T, np.array([summed.get(key, [np.inf]) for key in reduced])),
                "For a resample of the rows, `sums` gives other scores than `reduce`. They must agree.",
            )

    def identity(self) -> None:
        """Check that drafts which equal their references score best."""
        perfect = self._scores(self._rows(REPORTS), "drafts that equal their references")
        if (key := self._metric.headline) is None:
            raise SkipTest("It has no headline score, so it does not claim to compare drafts with references.")
        sign = 1 if self._metric.scores[key].higher_is_better else -1
        for occasion, reports in (("other studies' reports", _SHUFFLED), ("imperfect drafts", _DRAFTS)):
            other = self._scores(self._rows(reports), occasion)[key]
            lead = sign * (perfect[key] - other)
            require(
                lead > 0 or (lead == 0 and reports is _DRAFTS),
                f"'{key}' is {perfect[key]:.4g} for drafts that equal their references, which is no better than "
                f"{other:.4g} for {occasion}. Check `higher_is_better` in its Scale. If the score does not compare "
                "a draft with its reference, make `headline` None.",
            )

    def repeatable(self) -> None:
        """Check that scoring other texts in between changes nothing."""
        first = self._rows(_DRAFTS)
        scores = self._scores(first, "ordinary drafts")
        self._rows(_SHUFFLED[:4], REPORTS[2:])
        advice = "One metric scores a system, its controls and each resample, so it must keep nothing between calls."
        again = self._scores(first, "ordinary drafts")
        require(
            _same(np.array([again[key] for key in scores]), np.array(list(scores.values()))),
            f"`reduce` gives other scores for the same rows after other texts were scored. {advice}",
        )
        require(_same(self._rows(_DRAFTS), first), f"The same texts give other statistics the second time. {advice}")

    def order(self) -> None:
        """Check that each row belongs to its own study."""
        order = [3, 0, 5, 1, 4, 2]
        rows = self._rows([_DRAFTS[i] for i in order], [REPORTS[i] for i in order])
        require(
            _same(rows, self._rows(_DRAFTS)[order]),
            "A study's row changes with the order of the studies. Row i must be about report i and reference i: if "
            "the texts are sorted or batched, put the rows back in order.",
        )

    def empty(self) -> None:
        """Check that empty texts are scored, and that writing nothing does not pay."""
        some = (*_BLANK[:2], *_DRAFTS[2:])
        occasions = {
            "some empty drafts": (some, REPORTS),
            "empty drafts": (_BLANK, REPORTS),
            "empty references": (_DRAFTS, _BLANK),
            "empty drafts and references": (_BLANK, _BLANK),
        }
        _ = self._metric
        for occasion, texts in occasions.items():
            with trying(f"Given {occasion}", "A model may write nothing, and a protocol may leave nothing of a text."):
                self._scores(self._rows(*texts), occasion)
        if key := self._metric.headline:
            perfect, partial = (self._scores(self._rows(drafts), "drafts")[key] for drafts in (REPORTS, _DRAFTS))
            mixed, blank = (self._scores(self._rows(drafts), "empty drafts")[key] for drafts in (some, _BLANK))
            require(
                math.isnan(partial) or not math.isnan(mixed),
                f"Two empty drafts among six make '{key}' NaN. Look for a division by a length of zero.",
            )
            require(
                not (blank >= perfect if self._metric.scores[key].higher_is_better else blank <= perfect),
                f"'{key}' is {blank:.4g} for empty drafts, and {perfect:.4g} for perfect ones, so writing nothing "
                "would pay. Give an empty draft the worst score.",
            )
