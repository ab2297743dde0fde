"""How well two tables of findings agree. `wanted` and `given` hold 0 and 1, [study, finding]."""

import numpy as np
from numpy.typing import NDArray

from mrg.sdk import auc

Table = NDArray[np.float64]

_AXES = {"micro": None, "macro": 0, "study": 1}
_RATES = ("precision", "recall", "f1")
SCORES = ("accuracy", "exact-match", *(f"{average}-{rate}" for average in _AXES for rate in _RATES))
AUCS = ("micro-auc", "macro-auc")


def scores(wanted: Table, given: Table) -> dict[str, float]:
    """A rate with nothing to count is 0, as in scikit-learn and the published scores made with it."""
    equal, both = wanted == given, wanted * given
    values = [equal.mean(), equal.all(axis=1).mean()]
    for axis in _AXES.values():
        hits, stated, true = both.sum(axis), given.sum(axis), wanted.sum(axis)
        values += [np.mean(hits / np.maximum(total, 0.5)) for total in (stated, true, (stated + true) / 2)]
    return dict(zip(SCORES, map(float, values), strict=True))


def aucs(wanted: Table, probabilities: Table) -> dict[str, float]:
    """The macro average is over the findings that are present in some references and absent in others."""
    each = np.array([auc(column, truth > 0) for column, truth in zip(probabilities.T, wanted.T, strict=True)])
    macro = np.nan if np.isnan(each).all() else float(np.nanmean(each))
    return dict(zip(AUCS, (auc(probabilities.ravel(), wanted.ravel() > 0), macro), strict=True))


def counts(wanted: Table, given: Table, probabilities: Table | None = None) -> dict[str, float | None]:
    """For one finding. What is undefined is None."""
    tn, fp, fn, tp = np.bincount((2 * wanted + given).astype(int), minlength=4).tolist()
    numbers = {"tp": tp, "fp": fp, "fn": fn, "tn": tn, "f1": 2 * tp / (2 * tp + fp + fn) if tp + fp + fn else None}
    if probabilities is not None:
        numbers["auc"] = auc(probabilities, wanted > 0) if tp + fn and tn + fp else None
    return numbers
