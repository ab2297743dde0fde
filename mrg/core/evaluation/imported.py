"""Per-study scores that were computed elsewhere, as a metric."""

import math
import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from mrg.core.contracts.metric import Metric, Scale
from mrg.core.contracts.study import Study
from mrg.core.defaults import DEFAULTS
from mrg.core.errors import MrgError, suggest
from mrg.core.io.table_header import column_name
from mrg.core.messages import setting

PREFIX = "imported/"


@dataclass(frozen=True)
class ImportedScores:
    """One system's scores, each with a value for every study id."""

    values: dict[str, dict[str, float]]
    note: str
    """Where they came from, and how they were matched with the studies."""

    def of(self, studies: Sequence[Study]) -> dict[str, list[float]]:
        return {key: [values[study.id] for study in studies] for key, values in self.values.items()}


class Imported(Metric):
    """Holds the place of imported scores in a scorer. It cannot score other texts, such as the controls."""

    raw = True
    headline = None

    def __init__(self, systems: Collection[ImportedScores], lower_is_better: Collection[str]) -> None:
        seen: dict[str, list[float]] = {}
        for system in systems:
            for key, values in system.values.items():
                seen.setdefault(key, []).extend(values.values())
        lower = {PREFIX + column_name(name).removeprefix(PREFIX) for name in lower_is_better}
        if unknown := sorted(lower - seen.keys()):
            raise MrgError(
                setting("lower-is-better") + f": no imported score is '{unknown[0]}'. {suggest(unknown[0], seen)}"
            )
        lower |= {key for key in seen if re.search(DEFAULTS["lower_is_better"], key.removeprefix(PREFIX))}
        # Their true range is unknown, so the scale is one that holds the values.
        self.scores = {
            key: Scale(min(0.0, *values), max(1.0, *values), higher_is_better=key not in lower)
            for key, values in seen.items()
        }

    def statistics(self, reports: Sequence[str], references: Sequence[str]) -> NDArray[np.float64]:
        return self.rows_of({}, len(reports))

    def rows_of(self, values: Mapping[str, Sequence[float]], studies: int) -> NDArray[np.float64]:
        return np.column_stack([values.get(key, [math.nan] * studies) for key in self.scores])

    def warnings_for(self, reports: Sequence[str], references: Sequence[str]) -> list[str]:
        lower = ", ".join(key for key, scale in self.scores.items() if not scale.higher_is_better)
        return [f"Imported scores have no controls. Higher counts as better{f', except for {lower}' if lower else ''}."]
