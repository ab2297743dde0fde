"""How well topics are recognised, by a classifier or by an interpreter."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from mrg.core.contracts.study import State
from mrg.core.evaluation.intervals import Score, with_intervals


def is_present(labels: NDArray[np.int8]) -> NDArray[np.bool_]:
    return np.isin(labels, [State.POSITIVE, State.UNCERTAIN])


def auc(scores: NDArray[np.float64], present: NDArray[np.bool_]) -> float:
    """The area under the ROC curve, with a tie counting half. NaN unless there are both positives and negatives."""
    positives, negatives = scores[present], np.sort(scores[~present])
    if not (len(positives) and len(negatives)):
        return float("nan")
    beaten = np.searchsorted(negatives, positives, "left") + np.searchsorted(negatives, positives, "right")
    return float(beaten.sum() / (2 * len(positives) * len(negatives)))


def topic_aucs(
    topics: Sequence[str], scores: NDArray[np.float64], labels: NDArray[np.int8], patients: Sequence[str]
) -> dict[str, Score]:
    """The AUC of each topic that is present in some studies and absent in others."""

    def reduce(rows: NDArray[np.float64]) -> dict[str, float]:
        return {topic: auc(rows[:, i, 0], rows[:, i, 1] > 0) for i, topic in enumerate(topics)}

    return with_intervals(reduce, np.stack([scores, is_present(labels)], axis=-1), patients)


def micro_f1(predicted: NDArray[np.bool_], present: NDArray[np.bool_]) -> float:
    return float(2 * (predicted & present).sum() / max(1, predicted.sum() + present.sum()))
