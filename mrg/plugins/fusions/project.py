"""The linear projection that turns a CNN's feature map into DeltaNet's V."""

from collections.abc import Sequence
from dataclasses import replace
from typing import ClassVar

import torch
from pydantic import PositiveInt
from torch import Tensor, nn

from mrg.plugins.fusions.standardise import Standardiser
from mrg.plugins.layers import Dropout, FastDropout
from mrg.sdk import Fused, Fusion, Memories, Memory, MrgError, Setup, Shape


class Projection(nn.Module):
    """Projects several memories alike, so that equal inputs give equal results, even under dropout."""

    def __init__(self, shape: Shape, width: int, norm: bool, positions: bool, dropout: float) -> None:
        super().__init__()
        if positions and shape.positions is None:
            raise MrgError("'positions' needs a memory with a fixed number of them, such as an image's patches.")
        self.norm = Standardiser(shape.width) if norm else None
        self.dropout = FastDropout(dropout)
        self.linear = nn.Linear(shape.width, width)
        self.positions = nn.Parameter(0.2 * torch.randn(shape.positions or 0, width)) if positions else None

    def forward(self, memories: Sequence[Memory]) -> list[Memory]:
        first = memories[0].values
        kept = self.dropout(first.new_ones(len(first), first.shape[-1]))  # [batch, channel]
        results = []
        for memory in self.norm(memories, kept) if self.norm else memories:
            values = memory.values
            if self.training and self.dropout.p and not self.norm:
                values = values * kept.view(len(kept), *[1] * len(memory.axes), -1)
            values = self.linear(values)
            results.append(memory.with_values(values if self.positions is None else values + self.positions))
        return results


class Project(Fusion):
    """One linear layer for all the memories that it reads (DeltaNet, Eqs. 1 and 5). Each result keeps its name.

    norm: standardise each input channel first, by batch normalisation.
    positions: add a learned vector to each patch, so that attention can tell left from right.
    dropout: of whole input channels.
    """

    trains_in_bf16 = True
    captions: ClassVar = {"images": "Attention to this image", "prior.images": "Attention to this image"}

    def __init__(
        self,
        setup: Setup,
        *,
        width: PositiveInt = 512,
        norm: bool = False,
        positions: bool = False,
        dropout: Dropout = 0.0,
    ) -> None:
        super().__init__()
        if len({(shape.width, shape.positions) for shape in setup.inputs.values()}) != 1:
            raise MrgError("It shares one projection, so it must read one or more memories of the same kind and width.")
        self.projection = Projection(next(iter(setup.inputs.values())), width, norm, positions, dropout)
        self.outputs = {name: replace(shape, width=width) for name, shape in setup.inputs.items()}

    def forward(self, memories: Memories, labels: Tensor | None = None) -> Fused:
        return Fused(dict(zip(memories, self.projection(list(memories.values())), strict=True)))
