"""The one tensor type that passes between components."""

from dataclasses import dataclass, replace
from typing import Literal

import torch
from torch import Tensor


@dataclass(frozen=True)
class Shape:
    """What is known of a memory before any data flows."""

    width: int
    axes: tuple[str, ...]
    positions: int | None = None
    """The length of the last axis, where it is fixed, as for patches and topics."""

    def __str__(self) -> str:
        return f"[{', '.join([*self.axes, str(self.width)])}]"


@dataclass(frozen=True)
class Memory:
    """Vectors along named axes (prior, view, patch, token, topic, word). Values outside the mask mean nothing."""

    values: Tensor
    """[batch, *axes, width]"""
    mask: Tensor
    """[batch, *axes], true where there is a vector."""
    axes: tuple[str, ...]

    def __post_init__(self) -> None:
        if self.mask.shape != self.values.shape[:-1] or self.mask.dim() != 1 + len(self.axes):
            raise ValueError(
                f"A memory with axes {self.axes} cannot have values {tuple(self.values.shape)} "
                f"and mask {tuple(self.mask.shape)}"
            )

    @classmethod
    def full(cls, values: Tensor, axes: tuple[str, ...]) -> "Memory":
        """Make a memory without padding."""
        return cls(values, torch.ones(values.shape[:-1], dtype=torch.bool, device=values.device), axes)

    def with_values(self, values: Tensor) -> "Memory":
        """Return a memory of other values, with this mask and these axes."""
        return replace(self, values=values)

    def zero_padded(self) -> Tensor:
        """Return the values with zeros outside the mask. They may be `values` itself."""
        if self.mask.is_cpu and self.mask.all():  # On a GPU, asking would make the host wait.
            return self.values
        return self.values.masked_fill(~self.mask.unsqueeze(-1), 0)

    def rows(self, index: Tensor) -> "Memory":
        """Select some studies of the batch."""
        return Memory(self.values[index], self.mask[index], self.axes)

    def flat(self) -> tuple[Tensor, Tensor]:
        """Values [batch, positions, width] and mask [batch, positions], with all axes joined."""
        batch, width = self.values.shape[0], self.values.shape[-1]
        return self.values.reshape(batch, -1, width), self.mask.reshape(batch, -1)

    def attention(self, weights: Tensor) -> "Memory":
        """Weights [batch, word, positions] over `flat()`, as a thing to show: [batch, word, *axes, 1]."""
        mask = self.mask.unsqueeze(1).expand(-1, weights.shape[1], *self.mask.shape[1:])
        return Memory(weights.reshape(*mask.shape, 1), mask, ("word", *self.axes))

    def pool(self, *axes: str, how: Literal["mean", "max"] = "mean") -> "Memory":
        """Reduce the named axes, ignoring padding. Where there is nothing to reduce, the result is zero."""
        if not axes:
            return self
        dims = tuple(1 + self.axes.index(axis) for axis in axes)
        outside = ~self.mask.unsqueeze(-1)
        count = self.mask.sum(dims).unsqueeze(-1)
        if how == "mean":
            values = self.zero_padded().sum(dims) / count.clamp(min=1)
        else:
            values = self.values.masked_fill(outside, -torch.inf).amax(dims).masked_fill(count == 0, 0)
        return Memory(values, count.squeeze(-1) > 0, tuple(axis for axis in self.axes if axis not in axes))
