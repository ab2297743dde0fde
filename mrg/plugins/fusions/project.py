"""The linear projection that turns a CNN's feature map into DeltaNet's V."""

from dataclasses import replace

import torch
from pydantic import PositiveInt
from torch import Tensor, nn

from mrg.sdk import Fused, Fusion, Memories, MrgError, Setup, Shape


class Projection(nn.Module):
    def __init__(self, shape: Shape, width: int, norm: bool, positions: bool) -> None:
        super().__init__()
        if positions and shape.positions is None:
            raise MrgError("'positions' needs a memory with a fixed number of them, such as an image's patches.")
        self.norm = nn.LayerNorm(shape.width, elementwise_affine=False) if norm else nn.Identity()
        self.linear = nn.Linear(shape.width, width)
        self.positions = nn.Parameter(0.2 * torch.randn(shape.positions or 0, width)) if positions else None

    def forward(self, values: Tensor) -> Tensor:
        projected = self.linear(self.norm(values))
        return projected if self.positions is None else projected + self.positions


class Project(Fusion):
    """One linear layer for all the memories that it reads (DeltaNet, Eqs. 1 and 5). Each result keeps its name.

    norm: standardise each input vector first.
    positions: add a learned vector to each patch, so that attention can tell left from right.
    """

    def __init__(self, setup: Setup, *, width: PositiveInt = 512, norm: bool = False, positions: bool = False) -> None:
        super().__init__()
        if len({(shape.width, shape.positions) for shape in setup.inputs.values()}) != 1:
            raise MrgError("It shares one projection, so it must read one or more memories of the same kind and width.")
        self.projection = Projection(next(iter(setup.inputs.values())), width, norm, positions)
        self.outputs = {name: replace(shape, width=width) for name, shape in setup.inputs.items()}

    def forward(self, memories: Memories, labels: Tensor | None = None) -> Fused:
        return Fused({name: memory.with_values(self.projection(memory.values)) for name, memory in memories.items()})
