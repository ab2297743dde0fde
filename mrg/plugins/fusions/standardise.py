"""Batch normalisation of memories.

A frozen backbone gives all radiographs much the same features. Removing that common part lets training find the
differences in a few epochs.
"""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from mrg.sdk import Memory

_MOMENTUM = 0.1


class Standardiser(nn.Module):
    """Scales each channel of several memories alike, by the statistics of the first, whose padding does not count."""

    mean: Tensor
    variance: Tensor

    def __init__(self, width: int) -> None:
        super().__init__()
        self.register_buffer("mean", torch.zeros(width))
        self.register_buffer("variance", torch.ones(width))

    def forward(self, memories: Sequence[Memory], factors: Tensor | None = None) -> list[Memory]:
        """Standardise the memories, and in the same pass multiply them by any `factors` [batch, channel]."""
        mean, variance = self.mean, self.variance
        if self.training:
            # Masks rather than indexing and branching, which would make the host wait for a GPU.
            first = Memory(memories[0].values.flatten(0, -2).float(), memories[0].mask.flatten(), ())
            count = first.mask.sum()
            mean = torch.where(count > 1, first.zero_padded().sum(0) / count.clamp(min=1), mean)
            squares = first.with_values(first.values - mean).zero_padded().square()
            variance = torch.where(count > 1, squares.sum(0) / count.clamp(min=1), variance)
            self.mean.lerp_(mean.detach(), _MOMENTUM)
            self.variance.lerp_(variance.detach(), _MOMENTUM)
        # The floor keeps a channel that is nearly always silent from exploding when it does speak.
        scale = (variance + 0.05 * variance.mean() + 1e-8).rsqrt()
        scale = scale.unsqueeze(0) if factors is None else scale * factors
        scales = (scale.view(len(scale), *[1] * len(memory.axes), -1) for memory in memories)
        return [
            memory.with_values(torch.addcmul(-mean * scale, memory.values, scale))
            for memory, scale in zip(memories, scales, strict=True)
        ]
