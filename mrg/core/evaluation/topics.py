"""How well topics are recognised, by a classifier or by an interpreter."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mrg.core.contracts.study import State
from mrg.core.evaluation.intervals import with_intervals


def is_present(labels: NDArray[np.int8]) -> NDArray[np.bool_]:
    """Tell which labels are positive or uncertain."""
    return np.isin(labels, [State.POSITIVE, State.UNCERTAIN])


def auc(scores: NDArray[np.float64], present: NDArray[np.bool_]) -> float:
    """Compute the area under the ROC curve, with a tie counting half. NaN unless both classes occur."""
    # scikit-learn's takes eighty times as long, and a bootstrap calls this a thousand times for each topic.
    positives, negatives = scores[present], np.sort(scores[~present])
    if not (len(positives) and len(negatives)):
        return float("nan")
    beaten = np.searchsorted(negatives, positives, "left") + np.searchsorted(negatives, positives, "right")
    return float(beaten.sum() / (2 * len(positives) * len(negatives)))


def _mean_of_known(values: Iterable[float]) -> float:
    known = [value for value in values if not np.isnan(value)]
    return float(np.mean(known)) if known else float("nan")


def mean_auc(scores: NDArray[np.float64], present: NDArray[np.bool_]) -> float:
    """Average the AUCs of [studies, topics] over the topics that have one. NaN if none has."""
    return _mean_of_known(map(auc, scores.T, present.T))


def classifier_scores(
    topics: Sequence[str], scores: NDArray[np.float64], labels: NDArray[np.int8], patients: Sequence[str]
) -> dict[str, Any]:
    """Return the AUC of each topic that is present in some studies and absent in others, and their mean."""

    def reduce(rows: NDArray[np.float64]) -> dict[str, float]:
        aucs = {f"topic {topic}": auc(rows[:, i, 0], rows[:, i, 1] > 0) for i, topic in enumerate(topics)}
        return aucs | {"mean": _mean_of_known(aucs.values())}

    aucs = with_intervals(reduce, np.stack([scores, is_present(labels)], axis=-1), patients)
    mean = aucs.pop("mean", None)
    return {"auc": {key.removeprefix("topic "): score for key, score in aucs.items()}, "mean_auc": mean}


def micro_f1(predicted: NDArray[np.bool_], present: NDArray[np.bool_]) -> float:
    """Compute the F1 of all studies and topics together."""
    return float(2 * (predicted & present).sum() / max(1, predicted.sum() + present.sum()))
