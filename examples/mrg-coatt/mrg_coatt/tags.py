"""Tag prediction: the multi-label classifier (MLC), and the semantic features that it selects."""

from typing import ClassVar

import torch
from pydantic import PositiveInt
from torch import Tensor, nn

from mrg.sdk import Fused, Fusion, Memories, Memory, MrgError, Setup, Shape, state_classes


class TagPrediction(Fusion):
    """Predicts a distribution over tags from the images, and gives the embeddings of the M likeliest (CoAtt).

    The tags are the topics of the recipe's labelers.

    width: of the tags' embeddings, and of the classifier's hidden layer.
    m: how many tags are kept.
    """

    reads: ClassVar = {"image": "images"}
    gives = ("semantic",)
    losses = ("tag",)
    needs_topics = True
    captions: ClassVar = {"semantic": "Attention", "p": "Share among the tags:"}

    def __init__(self, setup: Setup, *, width: PositiveInt = 512, m: PositiveInt = 10) -> None:
        super().__init__()
        tags = len(setup.topics)
        if m >= tags:
            raise MrgError(
                f"m is {m} and the labelers give {tags} topics, so every study would get the same tags. "
                "Lower m, or add a labeler such as 'phrases'."
            )
        self.m = m
        self.mlc = nn.Sequential(nn.Linear(setup.inputs["image"].width, width), nn.ReLU(), nn.Linear(width, tags))
        self.a = nn.Parameter(torch.randn(tags, width))
        self.outputs = {"semantic": Shape(width, ("topic",), tags)}

    def forward(self, memories: Memories, labels: Tensor | None = None) -> Fused:
        v = memories["image"]
        log_p = self.mlc(v.pool(*v.axes).values).log_softmax(-1)  # [batch, tag]
        # Every tag keeps its place and the mask selects, so that a page can name the tags that were attended to.
        top = torch.zeros_like(log_p, dtype=torch.bool).scatter(1, log_p.topk(self.m).indices, True)
        semantic = Memory(self.a.expand(len(top), -1, -1), top, ("topic",))
        losses = {}
        if labels is not None:
            present = state_classes(labels, 2)
            p_l = present / present.sum(1, keepdim=True).clamp(min=1)  # A study without tags adds nothing.
            losses["tag"] = -(p_l * log_p).sum(1).mean()
        return Fused({"semantic": semantic}, losses, {"p": Memory.full(log_p.exp().unsqueeze(-1), ("topic",))})
