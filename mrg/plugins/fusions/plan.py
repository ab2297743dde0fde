"""The plan: deciding from a classifier's probabilities which findings a draft is to state."""

from collections.abc import Sequence
from typing import Annotated, ClassVar

import numpy as np
import torch
from pydantic import Field, PositiveInt
from torch import Tensor, nn
from torch.nn.functional import pad

from mrg.plugins.calibration import are_at_chance, can_be_tested, topic_regressions
from mrg.sdk import WORDING, Fused, Fusion, Memories, Memory, MrgError, Setup, Shape, split_topic, state_classes

_DESCRIPTIONS = 256
"""The most ways of describing one finding that are kept from the training reports."""
_LEAST_REPORTS = 3
"""A rarer way is kept only if it is the commonest, as it may be one patient's."""
_USUAL = 2 / 3
"""A finding in a larger share of the reports is planned even at chance: leaving it out would mostly be wrong."""
_HABIT = 0.05
"""What a description loses by the log of its rank. A decoder writes the common ones more faithfully."""
_EDGE, _LAST_RESORT = 1e-4, 1e4


def findings_of(topics: Sequence[str]) -> list[int]:
    """Return the index of each topic's finding: that of "nodule" for "nodule: left", and otherwise its own."""
    places = {topic: number for number, topic in enumerate(topics)}
    names = (split_topic(topic)[0] for topic in topics)
    return [number if name == WORDING else places.get(name, number) for number, name in enumerate(names)]


def _best_thresholds(probabilities: Tensor) -> Tensor:
    """Return for each topic the threshold with the best expected F1, which is half of that F1 (Lipton et al., 2014).

    Calibrated probabilities [studies, topic] stand in for the few true cases, whose own F1 would be too noisy.
    """
    hits = probabilities.sort(0, descending=True).values.cumsum(0)
    called = torch.arange(1, len(hits) + 1, device=hits.device).unsqueeze(1)
    return (hits / (called + hits[-1])).amax(0)


class Plan(Fusion):
    """Decides which topics a draft is to state, and embeds them for a decoder. In training they are the true ones.

    A finding is planned if its calibrated probability is above a threshold, and both are fitted on the validation
    split. One that is no better than chance there is not planned. A planned finding's sides and other details are
    chosen together, among the combinations that training reports have, so that they describe real lesions.
    It is planned on both sides no more often than the validation reports have it so: a side that the images do not
    show would otherwise be stated twice, which invents a lesion.

    It gives `findings`, a vector for each planned topic, and `summary`, their sum.

    least: the lowest threshold. Below it, a rare finding's best F1 would take many wrong statements for each right one.
    """

    reads: ClassVar = {"checklist": "checklist"}
    gives = ("findings", "summary")
    needs_topics = bears_no_topics = True
    needs_training = False
    captions: ClassVar = {"findings": "Attention to the plan", "summary": "Attention to the plan"}
    finding: Tensor
    sides: Tensor
    both_sides: Tensor
    descriptions: Tensor
    prevalence: Tensor
    calibration: Tensor
    thresholds: Tensor

    def __init__(
        self, setup: Setup, *, width: PositiveInt = 128, least: Annotated[float, Field(ge=0, lt=1)] = 0.2
    ) -> None:
        super().__init__()
        count = len(setup.topics)
        # A detail that is joined to a side shares its probability with the other side.
        self._floors = torch.tensor([least / 2 if ", " in topic else least for topic in setup.topics])
        if setup.inputs["checklist"] != Shape(1, ("topic",), count):
            raise MrgError(f"'checklist' must be a classifier's, and is {setup.inputs['checklist']}.")
        self.embedding = nn.Parameter(torch.randn(count, width) * 0.5)
        places = {topic: number for number, topic in enumerate(setup.topics)}
        self._finding_of_topic = findings_of(setup.topics)
        # These two are saved, as a shared run may withhold the topics' names.
        self.register_buffer("finding", torch.tensor(self._finding_of_topic, dtype=torch.long))
        self._sides_of_topic = [[places.get(f"{topic}: {side}", -1) for topic in places] for side in ("left", "right")]
        self.register_buffer("sides", torch.tensor(self._sides_of_topic, dtype=torch.long))
        self.register_buffer("both_sides", torch.full((count,), 0.5))
        self.register_buffer("descriptions", torch.zeros(_DESCRIPTIONS, count))
        self.register_buffer("prevalence", torch.full((count,), 0.5))
        self.register_buffer("calibration", torch.tensor([[0.0], [1.0]]).repeat(1, count))
        self.register_buffer("thresholds", torch.full((count,), 0.5))
        self.outputs = {"findings": Shape(width, ("topic",), count), "summary": Shape(width, ())}

    def fit(self, present: Tensor) -> None:
        """Collect each finding's descriptions. Row r of `descriptions` holds the r-th commonest of every finding."""
        self.finding.copy_(torch.tensor(self._finding_of_topic))  # A warm start may have brought other topics'.
        self.sides.copy_(torch.tensor(self._sides_of_topic))
        self.prevalence.copy_((present.sum(0) + 1) / (len(present) + 2))
        self.descriptions.zero_()
        for finding in self.finding.unique():
            own = self.finding == finding
            if (having := present[present[:, finding]][:, own]).numel():
                kinds, counts = having.unique(dim=0, return_counts=True)
                kept = counts.argsort(descending=True, stable=True)[:_DESCRIPTIONS]
                kept = kept[: max(1, int((counts >= _LEAST_REPORTS).sum()))]
                self.descriptions[: len(kept), own] = kinds[kept].float()

    def _evidence(self, checklist: Tensor) -> Tensor:
        """Return the classifier's log odds, less those of the topic's prevalence."""
        return checklist.float().logit(_EDGE) - self.prevalence.logit()

    def _calibrated(self, checklist: Tensor) -> Tensor:
        return (
            self.prevalence.logit() + self.calibration[0] + self.calibration[1] * self._evidence(checklist)
        ).sigmoid()

    def _on_both_sides(self, values: Tensor) -> Tensor:
        """Return the lesser of each finding's `values` [..., topic] on the left and the right, or 0 if it has none."""
        return values[..., self.sides].amin(-2) * (self.sides >= 0).all(0)

    def calibrate(self, checklist: Tensor, present: Tensor) -> None:
        truth, evidence = present.cpu().numpy(), self._evidence(checklist).double().cpu().numpy()
        features, offsets = np.stack([np.ones_like(evidence), evidence], -1), checklist.logit(_EDGE).cpu().numpy()
        corrections = topic_regressions(features, truth, offsets)
        self.calibration.copy_(torch.from_numpy(corrections + np.array([0, 1])).T)
        tested, at_chance = (
            torch.from_numpy(each).to(present.device)
            for each in (can_be_tested(truth), are_at_chance(checklist.double().cpu().numpy(), truth))
        )
        probabilities = self._calibrated(checklist)
        thresholds = _best_thresholds(probabilities).clamp(min=self._floors.to(present.device)).where(tested, 0.5)
        ranked = pad(self._on_both_sides(probabilities).sort(0, descending=True).values, (0, 0, 0, 1))
        self.both_sides.copy_(ranked.gather(0, self._on_both_sides(present.long()).sum(0, keepdim=True)).squeeze(0))
        is_finding = self.finding == torch.arange(len(self.finding), device=present.device)
        self.thresholds.copy_(thresholds.where(~(at_chance & is_finding), (self.prevalence <= _USUAL).float()))

    def decide(self, checklist: Tensor) -> Tensor:
        """Turn probabilities [batch, topic] into the plan, which is true where a topic is to be stated."""
        probabilities = self._calibrated(checklist)
        margins = probabilities - self.thresholds
        # As in macro-F1, a rare detail counts more.
        weighted = margins * self.prevalence[self.finding] / self.prevalence
        ranks = torch.arange(1, _DESCRIPTIONS + 1, device=margins.device).unsqueeze(1)
        # [batch, row, finding]. A row without the finding is empty, and never wins.
        one_side = (self._on_both_sides(probabilities) <= self.both_sides).unsqueeze(1)
        gains = self.descriptions.log() - _HABIT * ranks.log()
        gains = gains - _LAST_RESORT * one_side * self._on_both_sides(self.descriptions)
        best = gains.index_add(2, self.finding, weighted.unsqueeze(1) * self.descriptions).argmax(1)
        return (self.descriptions.gather(0, best[:, self.finding]) > 0) & (margins[:, self.finding] > 0)

    def forward(self, memories: Memories, labels: Tensor | None = None) -> Fused:
        checklist = memories["checklist"].values.squeeze(-1)
        plan = self.decide(checklist) if labels is None else state_classes(labels, 2) > 0
        findings = Memory(self.embedding.expand(len(plan), -1, -1), plan, ("topic",))
        summary = Memory.full(plan.to(self.embedding.dtype) @ self.embedding, ())
        return Fused({"findings": findings, "summary": summary}, checklist=checklist, plan=plan)
