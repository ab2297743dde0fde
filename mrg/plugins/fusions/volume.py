"""An encoder of a whole volume, over the features that a 2D encoder gives for each slice."""

from collections.abc import Sequence
from math import isqrt, log, prod
from typing import Annotated, ClassVar, NamedTuple

import torch
from pydantic import Field
from torch import Tensor, nn
from torch.nn.functional import logsigmoid, one_hot

from mrg.plugins.fusions.plan import findings_of
from mrg.plugins.fusions.whiten import Whitener
from mrg.sdk import Fused, Fusion, Memories, Memory, MrgError, Position, Setup, Shape, state_loss

_DIRECTIONS = ((0, 2, 1), (1, 2, 0), (2, 1, 0))
"""For a sagittal, a coronal and an axial slice: the patient's axes through it, down it and across it."""
_REGIONS = (2, 2, 4)
"""From right to left, front to back, and feet to head."""
_COSINES = 4
_FEATURES_GAIN, _CONTRAST_GAIN, _DETAIL_GAIN, _PLACE_GAIN = 0.6, 0.2, 0.2, 4.0
"""How fast each is learnt. A faster contrast remembers the training studies before faint lesions are found."""


class _Line(NamedTuple):
    """One direction through each slice."""

    axis: Tensor
    """[slice]: the patient's axis that it follows."""
    places: Tensor
    """[slice, n]: where its patches lie on that axis, from 0 to 1."""


def _lines(positions: Tensor, side: int) -> tuple[_Line, _Line, _Line]:
    """Place the slices, their rows and their columns in the patient. A slice without geometry is taken as axial."""
    depth, _, axis, _ = positions.unbind(-1)
    through, down, across = positions.new_tensor(_DIRECTIONS, dtype=torch.long)[axis.long()].unbind(-1)
    steps = ((torch.arange(side, device=positions.device) + 0.5) / side).expand(len(positions), -1)
    rows = torch.where(down.unsqueeze(1) == 2, 1 - steps, steps)  # The head is at the top.
    return _Line(through, depth.unsqueeze(1)), _Line(down, rows), _Line(across, steps)


def _summed(through: Tensor, down: Tensor, across: Tensor) -> Tensor:
    """Add values of the three lines, each [slice, n, ...], for every patch: [slice, patch, ...]."""
    return ((through + down).unsqueeze(2) + across.unsqueeze(1)).flatten(1, 2)


def _neighbours(positions: Tensor, reach: float) -> tuple[Tensor, Tensor]:
    """Return the slices of each one's series that lie nearest to `reach` millimetres below and above it.

    Without geometry they are the adjacent ones. At an end both are on one side, and a lone slice is its own.
    """
    depth, millimetres, axis, series = positions.unbind(-1)
    places = torch.where(axis < 0, depth, millimetres)
    offsets = places - places.unsqueeze(1)  # [slice, other]
    # The odd fraction takes the farther of two that are equally near, so that their order does not decide.
    misses = (offsets.abs() - (axis >= 0).unsqueeze(1) * (reach + 0.013)).abs()
    misses = misses.masked_fill(series != series.unsqueeze(1), torch.inf)
    below, above = (misses.masked_fill(outside, torch.inf).min(1) for outside in (offsets >= 0, offsets <= 0))
    itself = torch.arange(len(positions), device=positions.device)
    lower = below.indices.where(below.values.isfinite(), above.indices.where(above.values.isfinite(), itself))
    return lower, above.indices.where(above.values.isfinite(), lower)


def _contrast(features: Tensor, positions: Tensor, reach: float) -> Tensor:
    """Return by how much each patch's features exceed those of both its neighbours: a top-hat filter along depth."""
    if not len(features):
        return features
    below, above = (features.index_select(0, slices) for slices in _neighbours(positions, reach))
    return (features - torch.maximum(below, above)).relu_()


def _region_means(features: Tensor, lines: Sequence[_Line]) -> Memory:
    """Average a volume's features in each region, as a batch of one. Regions without a patch are masked."""
    counts = features.new_tensor(_REGIONS, dtype=torch.long)
    strides = counts.cumprod(0) // counts
    bins = ((places * counts[axis, None]).long().minimum(counts[axis, None] - 1) for axis, places in lines)
    regions = _summed(*(numbers * strides[line.axis, None] for numbers, line in zip(bins, lines, strict=True)))
    members = one_hot(regions.flatten(), prod(_REGIONS)).to(features.dtype).T
    sizes = members.sum(1, keepdim=True)
    return Memory((members / sizes.clamp(min=1) @ features.flatten(0, 1))[None], sizes.T > 0, ("region",))


class Volume(Fusion):
    """Encodes a volume from its slices' features and positions, and classifies topics by multiple-instance learning.

    Any image encoder gives the slices' patches, and `data.max_images` has the slices read. Each patch is scored for
    each finding, linearly, by its whitened features and by their contrast with the slices above and below: a nodule
    ends there, while a vessel or the chest wall goes on. A detail, such as "nodule: left", takes its finding's scores
    and learns where in the patient, and with what look, they count. A topic's log odds are the log-mean-exp of its
    scores, so one patch can decide, and a scan in thin slices scores as it does in thick ones.

    It gives `regions`, the mean features of 16 parts of the volume, and a checklist for `plan`. The loss `penalty` is
    the squared norm of the weights on features. The order of the slices has no effect.

    reach: how far above and below a slice it is compared, in millimetres.
    """

    reads: ClassVar = {"slices": "images", "positions": "images.position"}
    gives = ("regions",)
    losses = ("states", "penalty")
    needs_topics = bears_no_topics = True
    captions: ClassVar = {"evidence": "Evidence for the topic"}
    finding: Tensor

    def __init__(self, setup: Setup, *, reach: Annotated[float, Field(gt=0)] = 15.0) -> None:
        super().__init__()
        slices, topics = setup.inputs["slices"], len(setup.topics)
        self.side, self.reach = isqrt(slices.positions or 0), reach
        if slices.axes != ("view", "patch") or self.side**2 != slices.positions:
            raise MrgError(f"'slices' must be a square of patches for each image, and is {slices}.")
        if setup.inputs["positions"] != Shape(len(Position._fields), ("view",)):
            raise MrgError(f"'positions' must be images.position, and is {setup.inputs['positions']}.")
        self.whiten_features, self.whiten_contrast = Whitener(slices.width), Whitener(slices.width)
        self.weights = nn.Parameter(1e-3 * torch.randn(2, slices.width, topics))
        self.places = nn.Parameter(torch.zeros(3 * _COSINES, topics))
        self.bias = nn.Parameter(torch.zeros(topics))
        self._finding_of_topic = findings_of(setup.topics)
        # It is saved, as a shared run may withhold the topics' names.
        self.register_buffer("finding", torch.tensor(self._finding_of_topic, dtype=torch.long))
        self.outputs = {"regions": Shape(slices.width, ("region",), prod(_REGIONS))}

    @torch.no_grad()
    def fit(self, present: Tensor) -> None:
        """Begin from each finding's prevalence, unless it has been trained before."""
        self.finding.copy_(torch.tensor(self._finding_of_topic))  # A warm start may have brought other topics'.
        if not self.bias.any():
            prevalence = (present.sum(0).to(self.bias) + 1) / (len(present) + 2)
            self.bias.copy_(prevalence.logit() * ~self._is_detail)

    @property
    def _is_detail(self) -> Tensor:
        return self.finding != torch.arange(len(self.finding), device=self.finding.device)

    def _gate(self, line: _Line) -> Tensor:
        """Return the log of how far each detail counts at each place on a line, [slice, n, topic]."""
        waves = (line.places.unsqueeze(-1) * torch.pi * torch.arange(_COSINES, device=line.axis.device)).cos()
        by_axis = one_hot(line.axis, 3)[:, None, :, None] * waves.unsqueeze(2)
        return logsigmoid(1 + _PLACE_GAIN * by_axis.flatten(2) @ self.places)

    def _scores(self, looks: Tensor, lines: Sequence[_Line]) -> Tensor:
        """Score one volume's patches, from the linear layer's `looks`. Both are [slice, patch, topic]."""
        # Details' losses would teach a finding to remember the few studies that have each.
        of_finding = looks.detach().index_select(-1, self.finding)
        gates = _summed(*map(self._gate, lines)) + logsigmoid(2 + _DETAIL_GAIN * looks)
        return torch.where(self._is_detail, of_finding + gates, looks)

    def forward(self, memories: Memories, labels: Tensor | None = None) -> Fused:
        slices, positions = memories["slices"], memories["positions"].values
        present, topics = slices.mask.all(-1), len(self.bias)
        # One volume at a time and without its padding, as lengths differ widely.
        volumes = [(slices.values[study][own], positions[study][own]) for study, own in enumerate(present)]
        if self.training and not self.whiten_features.is_fitted:
            self.whiten_features.observe([features for features, _ in volumes])
            self.whiten_contrast.observe([_contrast(*volume, self.reach) for volume in volumes])
        of_features, shift = self.whiten_features.folded(_FEATURES_GAIN * self.weights[0])
        of_contrast, contrast_shift = self.whiten_contrast.folded(_CONTRAST_GAIN * self.weights[1])
        bias = self.bias + shift + contrast_shift
        evidence = positions.new_zeros(*slices.mask.shape, topics) if labels is None else None
        odds, regions = [], []
        for study, (features, places) in enumerate(volumes):
            lines = _lines(places, self.side)
            looks = (features @ of_features).float() + _contrast(features, places, self.reach) @ of_contrast + bias
            scores = self._scores(looks, lines)
            total = scores.logsumexp((0, 1))
            odds.append(total - log(len(scores) * self.side**2) if len(scores) else self.bias[self.finding])
            regions.append(_region_means(features, lines))
            if evidence is not None:  # Each patch's share of the topic's probability.
                evidence[study, present[study]] = ((scores - total).exp() * odds[-1].sigmoid()).detach()
        logits, losses, shown = torch.stack(odds), {}, {}
        if labels is not None:
            states = state_loss(torch.stack([torch.zeros_like(logits), logits], -1), labels)
            losses = {"states": states, "penalty": self.weights.square().sum() / topics}
        elif not topics:
            losses = dict.fromkeys(self.losses, logits.sum())
        if evidence is not None:
            mask = slices.mask.unsqueeze(1).expand(-1, topics, -1, -1)
            shown["evidence"] = Memory(evidence.movedim(-1, 1).unsqueeze(-1), mask, ("topic", "view", "patch"))
        values, mask = torch.cat([each.values for each in regions]), torch.cat([each.mask for each in regions])
        return Fused({"regions": Memory(values, mask, ("region",))}, losses, shown, checklist=logits.sigmoid())
