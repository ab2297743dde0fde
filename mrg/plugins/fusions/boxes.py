"""A small convolutional detector on an encoder's patches, for a few hundred boxes."""

from math import isqrt, pi

import torch
from pydantic import PositiveInt
from torch import Tensor, nn
from torch.nn.functional import gelu

from mrg.plugins.fusions.standardise import Standardiser
from mrg.plugins.layers import Dropout
from mrg.sdk import Locator, Memories, Memory, MrgError, Setup, TrueBoxes

_FREQUENCIES, _BLOCKS = 4, 2
_SHARPNESS = 8
"""A box's Gaussian has a standard deviation of a quarter of each side."""
_USUAL_LOG_SIDE = -1.5


class Boxes(Locator):
    """Finds each finding's centre as a softmax over the patches of all images, and regresses its box from that patch.

    It is told each patch's position, so it begins from where a finding usually is. A finding's weights are its own plus
    those that all share. It needs fine patches, such as 24 by 24: give the encoder no `grid`.

    width: that of its two blocks of 5 × 5 depthwise convolutions.
    dropout: of whole channels of the image's features.
    """

    centres: Tensor
    waves: Tensor

    def __init__(self, setup: Setup, *, width: PositiveInt = 48, dropout: Dropout = 0.2) -> None:
        super().__init__()
        image = setup.inputs["image"]
        self._side, self._findings, self.outputs = isqrt(image.positions or 0), len(setup.located), {}
        if image.axes != ("view", "patch") or self._side**2 != image.positions:
            raise MrgError(f"The fusion 'boxes' needs a square of patches for each of a study's images, not {image}.")
        steps = (torch.arange(self._side) + 0.5) / self._side
        centres = torch.cartesian_prod(steps, steps).flip(-1)  # [patch, (x, y)]
        angles = (centres.unsqueeze(-1) * pi * torch.arange(1, 1 + _FREQUENCIES)).flatten(1)
        self.register_buffer("centres", centres, persistent=False)
        self.register_buffer("waves", torch.cat([angles.sin(), angles.cos()], -1), persistent=False)
        self.standardiser, self.dropout = Standardiser(image.width), nn.Dropout(dropout)
        self.features, self.position = nn.Linear(image.width, width), nn.Linear(4 * _FREQUENCIES, width)
        self.blocks = nn.ModuleList(
            nn.Sequential(nn.Conv2d(width, width, 5, padding=2, groups=width), nn.Conv2d(width, width, 1), nn.GELU())
            for _ in range(_BLOCKS)
        )
        self.head = nn.Linear(width, 5 * (self._findings + 1))
        nn.init.zeros_(self.head.weight)
        nn.init.zeros_(self.head.bias)

    def _predict(self, image: Memory) -> tuple[Tensor, Tensor, Tensor]:
        """Return each patch's logit [batch, view, patch, finding], and its box's centre and log sides [..., 2]."""
        kept = self.dropout(image.values.new_ones(len(image.values), image.values.shape[-1]))
        (scaled,) = self.standardiser([image], kept)
        hidden = gelu(self.features(scaled.zero_padded()) + self.position(self.waves))
        maps = hidden.flatten(0, 1).mT.unflatten(-1, (self._side, self._side))
        for block in self.blocks:
            maps = maps + block(maps)
        outputs = self.head(maps.flatten(2).mT.reshape(hidden.shape)).float().unflatten(-1, (-1, 5))
        outputs = outputs[..., 1:, :] + outputs[..., :1, :]
        logits = outputs[..., 0].masked_fill(~image.mask.unsqueeze(-1), -1e4)
        return logits, self.centres.unsqueeze(1) + outputs[..., 1:3] / self._side, outputs[..., 3:] + _USUAL_LOG_SIDE

    def locate(self, memories: Memories) -> Tensor:
        logits, centres, log_sides = self._predict(memories["image"])
        scores, peaks = logits.max(2, keepdim=True)
        centres, log_sides = (each.take_along_dim(peaks.unsqueeze(-1), 2) for each in (centres, log_sides))
        centres = centres.clamp(0.25 / self._side, 1 - 0.25 / self._side)
        # It shrinks at the border, so that its centre stays where the model points.
        half = torch.minimum(log_sides.exp() / 2, torch.minimum(centres, 1 - centres))
        return torch.cat([centres - half, centres + half, scores.unsqueeze(-1)], -1).squeeze(2)

    def box_loss(self, memories: Memories, boxes: TrueBoxes) -> Tensor:
        logits, centres, log_sides = self._predict(memories["image"])
        log_chances = logits.flatten(1, 2).log_softmax(1).view_as(logits)
        at = (boxes.study, boxes.view, slice(None), boxes.finding)  # Each gives [boxes, patch, ...].
        corners = boxes.edges.view(-1, 1, 2, 2)
        centre, sides = corners.mean(2), corners[:, :, 1] - corners[:, :, 0]
        spread = sides.clamp(min=2 / self._side)
        target = (-_SHARPNESS * ((self.centres - centre) / spread).square().sum(-1)).softmax(-1)
        misfit = ((centres[at] - centre) / spread).abs() + (log_sides[at] - sides.log()).abs()
        return (target * (misfit.mean(-1) - log_chances[at])).sum() / max(1, len(centre))
