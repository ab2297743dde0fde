"""Logistic regression with offsets, for calibrating probabilities on few studies."""

import numpy as np
from numpy.typing import NDArray

from mrg.plugins.ngrams import Floats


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


def rounded(probability: float) -> float:
    """Round a probability to three significant digits."""
    return float(f"{probability:.3g}")
