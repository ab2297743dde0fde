"""The checks of a labeler."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from mrg.core.contracts.labeler import Labeler
from mrg.core.contracts.study import State, Study
from mrg.core.errors import MrgError
from mrg.testing.conformance.checks import Incomplete, require
from mrg.testing.conformance.extractors import ExtractorChecks, Results
from mrg.testing.conformance.reports import SAMPLE, TRAIN


class LabelerChecks(ExtractorChecks):
    """An extractor's checks, for a labeler that is fitted on the kit's chest reports, and for its tables too."""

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
    def _sample(self) -> Sequence[Study]:
        return SAMPLE

    def _results(self, labeler: Any, studies: Sequence[Study]) -> Results:
        """Call each labelling method, by name. `label` may refuse only if the labeler needs no reports."""
        reports = [study.report for study in studies]
        results: Results = {}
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
        return results | (super()._results(labeler, studies) if "label" in results else {})

    def repeatable(self) -> None:
        """Check also that a second fit gives the same topics."""
        require(
            self._fitted().topics == self._extractor.topics,
            "A second `fit` on the same studies gives other topics. Draw no random numbers; sort any set.",
        )
        super().repeatable()
