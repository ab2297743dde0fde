"""How well topics are recognised, by a classifier or by an interpreter."""

import numpy as np
from numpy.typing import NDArray

from mrg.core.contracts.study import State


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


def mean_auc(scores: NDArray[np.float64], present: NDArray[np.bool_]) -> float:
    """Average the AUCs of [studies, topics] over the topics that have one. NaN if none has."""
    known = [value for value in map(auc, scores.T, present.T) if not np.isnan(value)]
    return float(np.mean(known)) if known else float("nan")


def micro_f1(predicted: NDArray[np.bool_], present: NDArray[np.bool_]) -> float:
    """Compute the F1 of all studies and topics together."""
    return float(2 * (predicted & present).sum() / max(1, predicted.sum() + present.sum()))
