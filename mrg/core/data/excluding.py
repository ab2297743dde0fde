"""Leaving studies out, with an account of them."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from typing import TypeVar

from mrg.core.contracts.dataset import Data, Excluded

D = TypeVar("D", bound=Data)


def without(data: D, reasons: Mapping[str, str]) -> D:
    """Move the studies of these ids to the excluded ones. What was wrong with them no longer matters."""
    # A reader has already counted a record that it could not make into a study.
    counted = {each.id for each in data.excluded} - {study.id for study in data.studies}
    return replace(
        data,
        studies=[study for study in data.studies if study.id not in reasons],
        excluded=[
            *data.excluded,
            *(Excluded(study, reason) for study, reason in reasons.items() if study not in counted),
        ],
        problems=[problem for problem in data.problems if problem.study not in reasons],
    )


def excluded_counts(data: Data) -> dict[str, int]:
    return dict(Counter(excluded.reason for excluded in data.excluded).most_common())
