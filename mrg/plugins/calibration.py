"""Calibrating probabilities on few validation studies, and testing them against chance."""

import numpy as np
from numpy.typing import NDArray

from mrg.plugins.ngrams import Floats

_LEAST_CASES, _PERMUTATIONS, _LEVEL = 5, 999, 0.025


def log_odds(shares: Floats | float, edge: float = 0.03) -> Floats:
    """Return the log odds of shares, which are first kept `edge` away from 0 and 1."""
    clipped = np.clip(shares, edge, 1 - edge)
    return np.log(clipped / (1 - clipped))


def sigmoid(logits: Floats) -> Floats:
    """Turn log odds into probabilities."""
    return np.exp(-np.logaddexp(0, -logits))


def logistic_regression(features: Floats, truth: NDArray[np.bool_], offsets: Floats | float = 0.0) -> Floats:
    """Fit coefficients under a standard normal prior. scikit-learn's takes no offsets, nor a class without cases."""
    from scipy.optimize import minimize

    def loss_and_gradient(weights: Floats) -> tuple[float, Floats]:
        logits = offsets + features @ weights
        loss = (np.logaddexp(0, logits) - truth * logits).sum() + weights @ weights / 2
        return loss, features.T @ (sigmoid(logits) - truth) + weights

    return minimize(loss_and_gradient, np.zeros(features.shape[1]), jac=True, method="BFGS", tol=1e-8).x


def topic_regressions(features: Floats, truth: NDArray[np.bool_], offsets: Floats | None = None) -> Floats:
    """Fit each topic's coefficients on features [study, topic, feature], as its own plus shared ones.

    The shared ones serve a rare topic. `truth` and any `offsets` are [study, topic].
    """
    offsets = np.zeros(truth.shape) if offsets is None else offsets
    shared = logistic_regression(features.reshape(-1, features.shape[-1]), truth.ravel(), offsets.ravel())
    by_topic = zip(features.swapaxes(0, 1), truth.T, (offsets + features @ shared).T, strict=True)
    return np.array([shared + logistic_regression(*topic) for topic in by_topic])


def can_be_tested(truth: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """Tell for each topic whether enough studies have it, and enough do not, to test it against chance."""
    return np.minimum(truth.sum(0), (~truth).sum(0)) >= _LEAST_CASES


def are_at_chance(probabilities: Floats, truth: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """Tell for each topic whether the probabilities follow the truth no better than shuffled ones would."""
    centred, random = probabilities - probabilities.mean(0), np.random.default_rng(0)
    found = (centred * truth).sum(0)
    matched = sum((random.permutation(centred) * truth).sum(0) >= found - 1e-9 for _ in range(_PERMUTATIONS))
    return can_be_tested(truth) & ((matched + 1) / (_PERMUTATIONS + 1) > _LEVEL)


def rounded(probability: float) -> float:
    """Round a probability to three significant digits."""
    return float(f"{probability:.3g}")
