"""Logistic regression on the regions of an image, for labelled sets of a few thousand studies."""

from typing import ClassVar

import torch
from pydantic import PositiveInt
from torch import Tensor, nn

from mrg.plugins.fusions.disease import ViewPooling, means_and_maxima
from mrg.plugins.layers import Dropout, FastDropout
from mrg.sdk import Fused, Fusion, Memories, Setup, presence, state_loss


class Classifier(Fusion):
    """A linear classifier of each topic, over the standardised features of the whole image and of its regions.

    A topic's weights are its own plus those that all topics share, so a rare finding learns from the others what an
    abnormal image looks like. The loss `penalty` is their squared norm. Views are max-pooled. It gives no memory.

    Give it `reads: {text: indication}` to classify by a text as well.

    grid: average each view in grid × grid regions.
    maxima: pool the whole image's patches, and the views, by mean and by maximum. A mean alone dilutes a small lesion.
    dropout: of the image's features.
    """

    reads: ClassVar = {"image": "images", "text": ""}
    optional = ("text",)
    losses = ("states", "penalty")
    needs_topics = bears_no_topics = True

    def __init__(self, setup: Setup, *, grid: PositiveInt = 2, maxima: bool = False, dropout: Dropout = 0.0) -> None:
        super().__init__()
        image, text = setup.inputs["image"], setup.inputs.get("text")
        self.regions, self.whole = ViewPooling(image, grid, True), ViewPooling(image, 1, True, maxima)
        self._whole_share, self.dropout = 0.75 if maxima else 0.25, FastDropout(dropout)
        topics, width = len(setup.topics), self.regions.width + self.whole.width
        self.own = nn.Parameter(torch.randn(topics, width) * 0.01)
        self.shared = nn.Parameter(torch.zeros(width))
        self.bias = nn.Parameter(torch.zeros(topics))
        self.of_text = nn.Parameter(torch.zeros(topics, 2 * text.width)) if text else None
        self.outputs = {}

    @torch.no_grad()
    def fit(self, present: Tensor) -> None:
        """Begin from each topic's prevalence, unless it has been trained before."""
        if not self.bias.any():
            self.bias.copy_(((present.sum(0) + 1) / (len(present) + 2)).logit())

    def forward(self, memories: Memories, labels: Tensor | None = None) -> Fused:
        regions, whole = self.regions(memories["image"]), self.whole(memories["image"])
        # The features have a norm of about 1, so one learning rate and one penalty serve encoders of any width.
        shares = ((regions, 1 - self._whole_share), (whole, self._whole_share))
        features = torch.cat([part.values * (share / part.values.shape[-1]) ** 0.5 for part, share in shares], -1)
        odds = self.dropout(features * whole.mask.unsqueeze(-1)) @ (self.own + self.shared).T + self.bias
        if self.of_text is not None:
            odds = odds + means_and_maxima(memories["text"], memories["text"].axes).values @ self.of_text.T
        logits, losses = torch.stack([torch.zeros_like(odds), odds], -1), {}
        if labels is not None:
            penalty = (self.own.square().sum() + self.shared.square().sum()) / len(self.own)
            losses = {"states": state_loss(logits, labels), "penalty": penalty}
        elif not len(self.own):
            losses = dict.fromkeys(self.losses, odds.sum())
        return Fused({}, losses, checklist=presence(logits.softmax(-1)))
