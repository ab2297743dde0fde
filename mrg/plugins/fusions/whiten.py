"""ZCA whitening of frozen features, folded into the linear layer that reads them.

Most of the variance of a scan's features is anatomy. Whitening evens it out, so that the rare directions in which a
lesion shows are learnt as quickly as the common ones.
"""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

_BATCHES, _ROWS = 32, 4096
"""It is estimated from about this many rows of each of the first training batches, and then stays fixed."""
_FLOOR = 0.05
"""The share of the mean variance that is added to each, so that a nearly silent direction is not blown up."""


class Whitener(nn.Module):
    """Maps rows `x` to `(x - mean) @ matrix`. It is the identity until it has observed a batch."""

    mean: Tensor
    covariance: Tensor
    matrix: Tensor
    batches: Tensor

    def __init__(self, width: int) -> None:
        super().__init__()
        self.register_buffer("mean", torch.zeros(width))
        self.register_buffer("covariance", torch.eye(width))
        self.register_buffer("matrix", torch.eye(width))
        self.register_buffer("batches", torch.zeros((), dtype=torch.long))

    @property
    def is_fitted(self) -> bool:
        return int(self.batches) >= _BATCHES

    @torch.no_grad()
    def observe(self, studies: Sequence[Tensor]) -> None:
        """Count a batch in the estimate. Each study's features are [..., width], without padding."""
        parts = [features.flatten(0, -2) for features in studies]
        step = sum(map(len, parts)) // _ROWS | 1  # An odd step visits every patch of an even grid.
        rows = torch.cat([part[::step] for part in parts]).float()
        if len(rows) < 2:
            return
        with torch.autocast(rows.device.type, enabled=False):
            share = 1 / int(self.batches.add_(1))
            shift, centred = rows.mean(0) - self.mean, rows - rows.mean(0)
            self.covariance.lerp_(centred.T @ centred / len(rows) + (1 - share) * shift.outer(shift), share)
            self.mean.add_(shift, alpha=share)
            variance = self.covariance.diagonal()
            scale = (variance + _FLOOR * variance.mean() + 1e-8).rsqrt()
            values, vectors = torch.linalg.eigh(self.covariance * scale.outer(scale))
            self.matrix.copy_(scale.unsqueeze(1) * vectors * (values + _FLOOR).rsqrt() @ vectors.T)

    def folded(self, weight: Tensor) -> tuple[Tensor, Tensor]:
        """Turn a weight [width, outputs] for whitened rows into a weight and a bias for the rows as they are."""
        weight = self.matrix.clone() @ weight  # Another pass may change the buffer before this one's backward pass.
        return weight, -self.mean @ weight
