"""How well topics are recognised, by a classifier or by an interpreter."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mrg.core.contracts.study import State
from mrg.core.evaluation.intervals import with_intervals


def is_present(labels: NDArray[np.int8]) -> NDArray[np.bool_]:
    return np.isin(labels, [State.POSITIVE, State.UNCERTAIN])


def auc(scores: NDArray[np.float64], present: NDArray[np.bool_]) -> float:
    """The area under the ROC curve, with a tie counting half. NaN unless there are both positives and negatives."""
    positives, negatives = scores[present], np.sort(scores[~present])
    if not (len(positives) and len(negatives)):
        return float("nan")
    beaten = np.searchsorted(negatives, positives, "left") + np.searchsorted(negatives, positives, "right")
    return float(beaten.sum() / (2 * len(positives) * len(negatives)))


def mean_auc(scores: NDArray[np.float64], present: NDArray[np.bool_]) -> float:
    """Average the AUCs of [studies, topics] over the topics that have one. NaN if none has."""
    known = [value for value in map(auc, scores.T, present.T) if not np.isnan(value)]
    return float(np.mean(known)) if known else float("nan")


def classifier_scores(
    topics: Sequence[str], scores: NDArray[np.float64], labels: NDArray[np.int8], patients: Sequence[str]
) -> dict[str, Any]:
    """Return the AUC of each topic that is present in some studies and absent in others, and their mean."""

    def reduce(rows: NDArray[np.float64]) -> dict[str, float]:
        each = {f"topic {topic}": auc(rows[:, i, 0], rows[:, i, 1] > 0) for i, topic in enumerate(topics)}
        known = [value for value in each.values() if not np.isnan(value)]
        return each | {"mean": float(np.mean(known)) if known else float("nan")}

    found = with_intervals(reduce, np.stack([scores, is_present(labels)], axis=-1), patients)
    mean = found.pop("mean", None)
    return {"auc": {key.removeprefix("topic "): score for key, score in found.items()}, "mean_auc": mean}


def micro_f1(predicted: NDArray[np.bool_], present: NDArray[np.bool_]) -> float:
    return float(2 * (predicted & present).sum() / max(1, predicted.sum() + present.sum()))
