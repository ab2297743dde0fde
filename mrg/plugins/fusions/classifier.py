"""Logistic regression on the regions of an image, for labelled sets of a few thousand studies."""

from typing import ClassVar

import torch
from pydantic import PositiveInt
from torch import Tensor, nn

from mrg.plugins.fusions.disease import ViewPooling
from mrg.sdk import Fused, Fusion, Memories, Setup, presence, state_loss


class Classifier(Fusion):
    """A linear classifier of each topic, over the standardised features of the whole image and of its regions.

    A topic's weights are its own plus those that all topics share, so a rare finding learns from the others what an
    abnormal image looks like. The loss `penalty` is their squared norm. Views are max-pooled. It gives no memory.

    grid: average each view in grid × grid regions.
    """

    reads: ClassVar = {"image": "images"}
    losses = ("states", "penalty")
    needs_topics = True

    def __init__(self, setup: Setup, *, grid: PositiveInt = 2) -> None:
        super().__init__()
        self.regions, self.whole = (ViewPooling(setup.inputs["image"], side, norm=True) for side in (grid, 1))
        topics, width = len(setup.topics), self.regions.width + self.whole.width
        self.own = nn.Parameter(torch.randn(topics, width) * 0.01)
        self.shared = nn.Parameter(torch.zeros(width))
        self.bias = nn.Parameter(torch.zeros(topics))
        self.outputs = {}

    def forward(self, memories: Memories, labels: Tensor | None = None) -> Fused:
        regions, whole = self.regions(memories["image"]), self.whole(memories["image"])
        # The features have a norm of about 1, so one learning rate and one penalty serve encoders of any width.
        scaled = [regions.values * (0.75 / self.regions.width) ** 0.5, whole.values * (0.25 / self.whole.width) ** 0.5]
        features = torch.cat(scaled, -1) * whole.mask.unsqueeze(-1)
        odds = features @ (self.own + self.shared).T + self.bias  # [batch, topic]
        logits, losses = torch.stack([torch.zeros_like(odds), odds], -1), {}
        if labels is not None:
            penalty = (self.own.square().sum() + self.shared.square().sum()) / len(self.own)
            losses = {"states": state_loss(logits, labels), "penalty": penalty}
        return Fused({}, losses, checklist=presence(logits.softmax(-1)))
