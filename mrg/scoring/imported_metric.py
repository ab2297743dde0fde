"""Per-study scores that were computed elsewhere, as a metric."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from mrg.core.contracts.metric import Metric, Scale
from mrg.core.contracts.study import Study
from mrg.core.defaults import DEFAULTS
from mrg.core.errors import MrgError, suggest
from mrg.core.evaluation.intervals import Rows
from mrg.core.io.table_header import column_name
from mrg.core.messages import setting

PREFIX = "imported/"


@dataclass(frozen=True)
class ImportedScores:
    """One system's scores, each with a value for every study id."""

    values: dict[str, dict[str, float]]
    note: str
    """Where they came from, and how they were matched with the studies."""


class Imported(Metric):
    """Holds the place of imported scores, as a scorer's last metric. It scores no text, and so no control."""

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

    def statistics(self, reports: Sequence[str], references: Sequence[str]) -> Rows:
        return np.full((len(reports), len(self.scores)), np.nan)

    def fill(self, rows: Rows, imported: ImportedScores, studies: Sequence[Study]) -> None:
        """Write a system's imported scores into this metric's columns of a scorer's statistics."""
        for column, key in enumerate(self.scores, -len(self.scores)):
            if key in imported.values:
                rows[:, column] = [imported.values[key][study.id] for study in studies]

    def warnings_for(self, reports: Sequence[str], references: Sequence[str]) -> list[str]:
        lower = ", ".join(key for key, scale in self.scores.items() if not scale.higher_is_better)
        return [f"Imported scores have no controls. Higher counts as better{f', except for {lower}' if lower else ''}."]
