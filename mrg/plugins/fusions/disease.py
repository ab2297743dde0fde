"""The classification module (Nguyen et al., EMNLP 2021, section 3.1)."""

from collections.abc import Sequence
from math import isqrt
from typing import Annotated, ClassVar, Literal

import torch
from pydantic import Field, PositiveInt
from torch import Tensor, nn
from torch.nn.functional import adaptive_avg_pool2d, one_hot

from mrg.plugins.fusions.standardise import Standardiser
from mrg.plugins.layers import Dropout, FastDropout
from mrg.plugins.transformer import summarise
from mrg.sdk import Fused, Fusion, Memories, Memory, MrgError, Setup, Shape, presence, state_classes, state_loss

Term = Literal["states", "topics", "fused"]


def means_and_maxima(memory: Memory, axes: Sequence[str]) -> Memory:
    """Pool a memory over these axes in both ways, which doubles its width."""
    means = memory.pool(*axes)
    return means.with_values(torch.cat([means.values, memory.pool(*axes, how="max").values], -1))


class ViewPooling(nn.Module):
    """x, [batch, c]: the maximum over the views of their averaged features (section 3.1.1).

    With `maxima`, it has the mean and the maximum over the views, of both over the patches. That needs a grid of 1.
    """

    def __init__(self, shape: Shape, grid: int, norm: bool, maxima: bool = False) -> None:
        super().__init__()
        self.grid, self.side = grid, isqrt(shape.positions or 0)
        if grid > 1 and (shape.axes[-1:] != ("patch",) or self.side**2 != shape.positions or self.side < grid):
            raise MrgError(f"A grid of {grid} needs a square of at least {grid} by {grid} patches.")
        self.maxima, self.width = maxima, shape.width * grid**2 * (4 if maxima else 1)
        self.norm = Standardiser(self.width) if norm else nn.Identity()

    def forward(self, image: Memory) -> Memory:
        if self.grid > 1:
            maps = image.values.reshape(-1, self.side, self.side, image.values.shape[-1]).permute(0, 3, 1, 2)
            regions = adaptive_avg_pool2d(maps, self.grid).reshape(*image.mask.shape[:-1], -1)
            image = Memory(regions, image.mask.any(-1), image.axes[:-1])
        patches = [axis for axis in image.axes if axis != "view"]
        views = means_and_maxima(image, patches) if self.maxima else image.pool(*patches)
        (x,) = self.norm([means_and_maxima(views, views.axes) if self.maxima else views.pool(*views.axes, how="max")])
        return x


class Disease(Fusion):
    """Classifies each topic from the images and the indication, and gives the enriched disease embedding.

    Each view's patches are averaged, and the views are max-pooled. Without a `text` memory it reads images only.

    states: 2 (absent, present) or 4 (negative, positive, uncertain, unmentioned).
    terms: those of D_enriched = D_states + D_topics + D_fused that are kept.
    threshold: when drafting, call a topic present above this probability. By default the states stay soft.
        `tuned` takes for each topic the threshold with the best F1 on the validation split.
    balance: weigh the loss so that each state of a topic counts alike, however rare. Not in the paper.
    dropout: of the pooled image features.
    grid: average each view in grid × grid regions rather than whole, which keeps side and height. Not in the paper.
    norm: standardise the pooled features by batch normalisation. Not in the paper.
    """

    reads: ClassVar = {"image": "images", "text": "indication"}
    optional = ("text",)
    gives = ("enriched",)
    losses = ("states",)
    needs_topics = True
    thresholds: Tensor | None
    counts: Tensor | None
    captions: ClassVar = {"enriched": "Attention", "states": "Probability:", "words": "Attended words"}

    def __init__(
        self,
        setup: Setup,
        *,
        width: PositiveInt = 256,
        states: Literal[2, 4] = 2,
        terms: Annotated[tuple[Term, ...], Field(min_length=1)] = ("states", "topics", "fused"),
        threshold: Annotated[float, Field(gt=0, lt=1)] | Literal["tuned"] | None = None,
        balance: bool = False,
        dropout: Dropout = 0.1,
        grid: PositiveInt = 1,
        norm: bool = False,
    ) -> None:
        super().__init__()
        self.terms, self.threshold = tuple(dict.fromkeys(terms)), threshold
        topics = len(setup.topics)
        self.pooling = ViewPooling(setup.inputs["image"], grid, norm)
        self.dropout = FastDropout(dropout)
        self.phi = nn.Linear(self.pooling.width, topics * width)  # Every A_j and b_j, side by side.
        if text := setup.inputs.get("text"):
            self.q = nn.Parameter(torch.randn(topics, width) * width**-0.5)
            self.to_width = nn.Identity() if text.width == width else nn.Linear(text.width, width)
        self.norm = nn.LayerNorm(width)
        self.s = nn.Parameter(torch.randn(states, width) * width**-0.5)
        self.d_topics = nn.Parameter(torch.randn(topics, width))
        self.register_buffer("thresholds", torch.full((topics,), 0.5) if threshold == "tuned" else None)
        # Not saved with the weights: a run that starts from this one must count its own labels.
        self.register_buffer("counts", torch.ones(topics, states) if balance else None, persistent=False)
        self.outputs = {"enriched": Shape(width, ("topic",), topics)}

    def calibrate(self, checklist: Tensor, present: Tensor) -> None:
        if self.thresholds is None:
            return
        # Nearest to a half first, which so wins a tie, as for a topic that validation never has.
        choices = torch.tensor(sorted(range(1, 20), key=lambda n: abs(n - 10)), device=checklist.device) / 20
        called = checklist > choices[:, None, None]  # [choice, study, topic]
        f1 = 2 * (called & present).sum(1) / (called.sum(1) + present.sum(0)).clamp(min=1)
        self.thresholds.copy_(choices[f1.argmax(0)])

    def _weights(self, y: Tensor) -> Tensor | None:
        """Return the inverse of each state's share of the labels met so far, [topic, states]."""
        if self.counts is None:
            return None
        if self.training:
            self.counts += y.sum(0)
        return self.counts.mean(1, keepdim=True) / self.counts

    def _decide(self, p: Tensor, threshold: float | Tensor) -> Tensor:
        """Choose the likeliest state on the side of the threshold that each topic falls on, one-hot."""
        states = p.shape[-1]
        means_present = presence(torch.eye(states, device=p.device)) > 0
        agrees = means_present == (presence(p) > threshold).unsqueeze(-1)
        return one_hot(p.masked_fill(~agrees, -1).argmax(-1), states).to(p.dtype)

    def forward(self, memories: Memories, labels: Tensor | None = None) -> Fused:
        x, shown = self.pooling(memories["image"]), {}
        d_img = self.phi(self.dropout(x.values)) * x.mask.unsqueeze(-1)  # Eq. 3
        d = d_img.unflatten(-1, self.d_topics.shape)  # [batch, topic, width]
        if "text" in memories:
            h, mask = memories["text"].flat()
            d_txt, weights = summarise(self.q, self.to_width(h), mask)  # Eq. 2
            d = d + d_txt
            shown["words"] = Memory(weights.unsqueeze(-1), mask.unsqueeze(1).expand_as(weights), ("topic", "token"))
        d_fused = self.norm(d)  # Eq. 4
        logits = d_fused @ self.s.T
        p = logits.softmax(-1)  # Eq. 5: [batch, topic, states]

        losses = {}
        threshold = self.threshold if isinstance(self.threshold, float) else self.thresholds
        if labels is not None:
            y = one_hot(state_classes(labels, len(self.s)), len(self.s)).to(p.dtype)
            losses["states"] = state_loss(logits, labels, self._weights(y))  # Eq. 6
        else:
            y = p if threshold is None else self._decide(p, threshold)
        terms = {"states": y @ self.s, "topics": self.d_topics.expand_as(d_fused), "fused": d_fused}  # Eq. 7
        d_enriched = torch.stack([terms[name] for name in self.terms]).sum(0)  # Eq. 8
        shown["states"] = Memory.full(p, ("topic",))
        enriched = Memory.full(d_enriched, ("topic",))
        return Fused(
            {"enriched": enriched},
            losses,
            shown,
            checklist=presence(p),
            threshold=0.5 if threshold is None else threshold,
        )
