"""A ResNet's last blocks as a fusion, so that they train while the earlier ones stay frozen and cached."""

from dataclasses import replace
from math import isqrt
from typing import Annotated, Self

import torch
from pydantic import Field, PositiveInt
from torch import Tensor, nn

from mrg.plugins.encoders.cnn import load_trunk, resnet_stages
from mrg.sdk import Fused, Fusion, Memories, Memory, MrgError, Setup

Block = Annotated[int, Field(ge=2, le=4)]


class Blocks(Fusion):
    """Runs a pretrained ResNet's blocks `first` to `last` on the feature maps that it reads. Each keeps its name.

    Give it the output of a `torchvision` encoder with `drop_blocks: 5 - first` and no `grid`. Batch normalisation
    keeps its pretrained statistics.

    name, weights, grid: as for that encoder.
    """

    needs_training = False
    trains_in_bf16 = True

    def __init__(
        self,
        setup: Setup,
        *,
        name: str = "resnet18",
        weights: str = "torchvision",
        first: Block = 4,
        last: Block = 4,
        grid: PositiveInt | None = None,
    ) -> None:
        super().__init__()
        stages = resnet_stages(load_trunk(setup, name, weights, 4 - last))
        if first > last or not stages:
            raise MrgError("It needs a ResNet, and `first` must not come after `last`.")
        self.blocks = nn.Sequential(*stages[first - 1 :], nn.AdaptiveAvgPool2d(grid) if grid else nn.Identity())
        self.eval()
        wanted = next(module for module in self.modules() if isinstance(module, nn.Conv2d)).in_channels
        outputs = {}
        for slot, shape in setup.inputs.items():
            if (
                shape.width != wanted
                or shape.axes[-1:] != ("patch",)
                or isqrt(shape.positions or 0) ** 2 != shape.positions
            ):
                raise MrgError(
                    f"Block {first} of {name} reads a square of patches of width {wanted}, and '{slot}' is {shape}."
                )
            with torch.no_grad():
                _, patches, width = self._run(torch.zeros(1, shape.positions or 0, wanted)).shape
            outputs[slot] = replace(shape, width=width, positions=patches)
        self.outputs = outputs

    def train(self, mode: bool = True) -> Self:
        super().train(mode)
        self.blocks.eval()
        return self

    def _run(self, patches: Tensor) -> Tensor:
        side = isqrt(patches.shape[-2])
        maps = patches.reshape(-1, side, side, patches.shape[-1]).permute(0, 3, 1, 2)
        result = self.blocks(maps).flatten(2).mT
        return result.reshape(*patches.shape[:-2], *result.shape[1:])

    def forward(self, memories: Memories, labels: Tensor | None = None) -> Fused:
        results = {}
        for slot, memory in memories.items():
            values = self._run(memory.values.masked_fill(~memory.mask.unsqueeze(-1), 0))
            results[slot] = Memory(values, memory.mask.any(-1, keepdim=True).expand(values.shape[:-1]), memory.axes)
        return Fused(results)
