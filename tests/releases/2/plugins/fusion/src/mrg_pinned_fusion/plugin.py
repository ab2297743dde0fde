"""A fusion: named memories in, named memories out."""

from collections.abc import Mapping
from dataclasses import replace
from typing import ClassVar

from mrg.sdk import Fused, Fusion, Memories, Setup
from pydantic import PositiveInt
from torch import Tensor, nn


class PinnedFusion(Fusion):
    """Image patches, scaled and shifted by the indication.

    A study without an indication keeps its patches as they were projected.
    """

    # Each slot, and the memory that fills it unless a recipe says `reads: {SLOT: MEMORY}`.
    reads: ClassVar[Mapping[str, str]] = {"images": "images", "text": "indication"}
    gives = ("patches",)

    def __init__(self, setup: Setup, *, width: PositiveInt = 64) -> None:
        super().__init__()
        images, text = setup.inputs["images"], setup.inputs["text"]
        self.project = nn.Linear(images.width, width)
        # No bias, so that an empty text, which pools to zero, changes nothing.
        self.condition = nn.Linear(text.width, 2 * width, bias=False)
        self.outputs = {"patches": replace(images, width=width)}

    def forward(self, memories: Memories, labels: Tensor | None = None) -> Fused:
        images, text = memories["images"], memories["text"]
        summary = text.pool(*text.axes).values  # [batch, text width], without the padding
        scale, shift = self.condition(summary).unsqueeze(1).chunk(2, dim=-1)  # Each [batch, 1, width]
        values, mask = images.flat()  # [batch, positions, image width]
        # Values outside a mask mean nothing, and may be anything.
        patches = self.project(values.masked_fill(~mask.unsqueeze(-1), 0)) * (1 + scale) + shift
        return Fused({"patches": images.with_values(patches.reshape(*images.mask.shape, patches.shape[-1]))})
