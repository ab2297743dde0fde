"""Batch normalisation of memories.

A frozen backbone gives all radiographs much the same features. Removing that common part lets training find the
differences in a few epochs.
"""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from mrg.sdk import Memory

_MOMENTUM, _LEAST_MOMENTUM = 0.1, 0.01


class Standardiser(nn.Module):
    """Scales each channel of several memories alike, by the statistics of the first, whose padding does not count.

    Frozen features are scaled by the statistics of all batches so far, in training too. A batch holds reports of like
    length, and so of like findings: its own mean would take away just what tells them from others.
    """

    mean: Tensor
    variance: Tensor
    batches: Tensor

    def __init__(self, width: int) -> None:
        super().__init__()
        self.register_buffer("mean", torch.zeros(width))
        self.register_buffer("variance", torch.ones(width))
        self.register_buffer("batches", torch.zeros(()), persistent=False)

    def _update(self, memory: Memory) -> tuple[Tensor, Tensor]:
        """Count a batch in the running statistics, and return the mean and the variance to scale it by."""
        # Masks rather than indexing and branching, which would make the host wait for a GPU.
        rows = Memory(memory.values.flatten(0, -2).float(), memory.mask.flatten(), ())
        count = rows.mask.sum()
        mean = torch.where(count > 1, rows.zero_padded().sum(0) / count.clamp(min=1), self.mean)
        squares = rows.with_values(rows.values - mean).zero_padded().square()
        variance = torch.where(count > 1, squares.sum(0) / count.clamp(min=1), self.variance)
        if rows.values.requires_grad:
            self.mean.lerp_(mean.detach(), _MOMENTUM)
            self.variance.lerp_(variance.detach(), _MOMENTUM)
            return mean, variance
        share = self.batches.add_(1).reciprocal().clamp(min=_LEAST_MOMENTUM)
        self.variance.lerp_(variance + (1 - share) * (mean - self.mean).square(), share)
        self.mean.lerp_(mean, share)
        return self.mean, self.variance

    def forward(self, memories: Sequence[Memory], factors: Tensor | None = None) -> list[Memory]:
        """Standardise the memories, and in the same pass multiply them by any `factors` [batch, channel]."""
        mean, variance = self._update(memories[0]) if self.training else (self.mean, self.variance)
        # The floor keeps a channel that is nearly always silent from exploding when it does speak.
        scale = (variance + 0.05 * variance.mean() + 1e-8).rsqrt()
        scale = scale.unsqueeze(0) if factors is None else scale * factors
        scales = (scale.view(len(scale), *[1] * len(memory.axes), -1) for memory in memories)
        return [
            memory.with_values(torch.addcmul(-mean * scale, memory.values, scale))
            for memory, scale in zip(memories, scales, strict=True)
        ]
