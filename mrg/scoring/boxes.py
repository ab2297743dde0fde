"""Scoring a run's boxes, as `metrics.json` holds them under `boxes`."""

from collections.abc import Mapping, Sequence
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mrg.core.evaluation.boxes import SCORES, SYSTEMS, Attempt, box_statistics
from mrg.scoring.intervals import with_intervals

SYSTEM_NAMES = dict(zip(SYSTEMS, ("This model", "The usual place", "Another film's box"), strict=True))
SCORE_NAMES = dict(zip(SCORES, ("Pointing rate", "IoU"), strict=True))


def _means(rows: NDArray[np.float64]) -> dict[str, float]:
    means = np.ma.masked_invalid(rows).mean(0).filled(np.nan).flatten().tolist()
    return {"/".join(key): mean for key, mean in zip(product(SYSTEMS, SCORES), means, strict=True)}


def box_scores(attempts: Sequence[Attempt], learnt: Mapping[str, Any]) -> dict[str, Any]:
    """Return the pointing rate and the IoU of the model and the controls: with intervals, and by finding.

    Every true finding counts, whether or not the draft states it.
    """
    rows, names = box_statistics(attempts, learnt["usual_places"]), np.array([each.finding for each in attempts])
    return {
        "cases": len(attempts),
        "shown": learnt["shown"],
        "scores": with_intervals(_means, rows, [attempt.patient for attempt in attempts]),
        "findings": {
            name: {"cases": int((names == name).sum())}
            | {key: mean for key, mean in _means(rows[names == name]).items() if not np.isnan(mean)}
            for name in sorted({*names.tolist()})
        },
    }
