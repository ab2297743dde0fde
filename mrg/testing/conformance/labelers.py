"""The checks of a labeler."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mrg.core.contracts.labeler import Labeler
from mrg.core.contracts.study import State, Study
from mrg.core.errors import MrgError
from mrg.testing.conformance.checks import Checks, Incomplete, require, trying
from mrg.testing.conformance.reports import SAMPLE, TRAIN

Results = dict[str, NDArray[Any]]


def _require_same(found: Results, expected: Results, fault: str, advice: str) -> None:
    for method, values in expected.items():
        require(np.allclose(found[method], values, atol=1e-4), f"`{method}` {fault}. {advice}")


class LabelerChecks(Checks):
    """Fits a labeler on the kit's chest reports, and labels others."""

    contracts = (Labeler,)

    def _fitted(self) -> Any:
        labeler = self.cls(**self.options)
        labeler.fit(TRAIN)
        topics = labeler.topics
        if not topics:
            raise Incomplete("It has no topics after `fit` on the kit's English chest reports. Does it set `topics`?")
        require(
            isinstance(topics, tuple | list)
            and all(isinstance(t, str) for t in topics)
            and len({*topics}) == len(topics),
            f"Its `topics` are {topics!r:.200}. They must be a tuple of distinct names, in the order of the columns.",
        )
        return labeler

    @cached_property
    def _labeler(self) -> Any:
        return self._fitted()

    def _results(self, labeler: Any, studies: Sequence[Study]) -> Results:
        """Call each labelling method, by name. `label` may refuse only if the labeler needs no reports."""
        reports = [study.report for study in studies]
        results = {}
        try:
            results["label"] = labeler.label(reports)
        except MrgError as error:
            advice = "If it reads no report, write `label_studies` and declare `needs_reports = False`."
            require(not labeler.needs_reports, f"`label` refuses: {error} {advice}")
        results["label_studies"] = labeler.label_studies(studies)
        if labeler.gives_probabilities():
            results["probabilities"] = labeler.probabilities(reports)
        wanted = (len(studies), len(labeler.topics))
        for method, values in results.items():
            found = values.shape if isinstance(values, np.ndarray) else f"a {type(values).__name__}"
            require(found == wanted, f"`{method}` gives {found}. It must give an array [reports, topics]: {wanted}.")
            if method == "probabilities":
                require(((values >= 0) & (values <= 1 + 1e-6)).all(), "`probabilities` must lie between 0 and 1.")
            else:
                strange = values[~np.isin(values, list(State))]
                states = ", ".join(f"{state.value} {state.name.lower()}" for state in State)
                require(not strange.size, f"`{method}` gives {strange[:1]}, which is not a `State`: {states}.")
        return results

    def shapes(self) -> None:
        """Check that it gives one valid value for each report and topic."""
        self._results(self._labeler, SAMPLE)

    def repeatable(self) -> None:
        """Check that a second call, and a second fit, give the same labels."""
        first, other = self._results(self._labeler, SAMPLE), self._fitted()
        advice = "A resumed build fits it again, and must get the same labels. Draw no random numbers; sort any set."
        require(
            other.topics == self._labeler.topics, f"A second `fit` on the same studies gives other topics. {advice}"
        )
        for again in (self._labeler, other):
            _require_same(self._results(again, SAMPLE), first, "gives another result the second time", advice)

    def batch_mates(self) -> None:
        """Check that a report's labels do not depend on the other reports of its call."""
        together = self._results(self._labeler, SAMPLE)
        for row, study in enumerate(SAMPLE):
            _require_same(
                self._results(self._labeler, [study]),
                {method: values[[row]] for method, values in together.items()},
                "gives a report another result when it is alone",
                "Learn from other reports only in `fit`, mask any padding, and keep the rows in the order given.",
            )

    def empty(self) -> None:
        """Check that it accepts an empty report, and no reports."""
        labeler = self._labeler
        with trying("Given an empty report", "A model may write nothing, and its draft is labelled all the same."):
            self._results(labeler, [replace(SAMPLE[0], report="", labels={}), SAMPLE[1]])
        with trying("Given no reports", "Give an array [0, topics]."):
            self._results(labeler, [])
