"""The checks of a fusion."""

from collections.abc import Mapping, Sequence
from copy import deepcopy
from dataclasses import replace
from typing import Any
from unittest import SkipTest

import torch
from torch import Tensor

from mrg.core.batching.samples import TARGET
from mrg.core.contracts.components import Fused, Fusion, Memories
from mrg.core.contracts.locator import Locator, TrueBoxes
from mrg.core.contracts.memory import Memory
from mrg.core.contracts.study import State
from mrg.core.errors import MrgError
from mrg.core.recipes.wiring import CHECKLIST, OWN, POSITION
from mrg.testing.conformance.checks import Fault, require, trying
from mrg.testing.conformance.components import require_same, require_shape, seeded
from mrg.testing.conformance.memories import STUDIES, copied, difference, emptied, made_up_labels, random_memories
from mrg.testing.conformance.objectives import IN_ORDER, ObjectiveChecks, checked_losses
from mrg.testing.conformance.reports import TOPICS
from mrg.testing.conformance.shown import check_shown

_BY_LABELS = "Decide by `labels is None`, never by `self.training`."
_NEVER_EMPTY = {"images", POSITION, TARGET, CHECKLIST}


def _images_of(batch: Memories) -> Memory:
    return next(memory for memory in batch.values() if memory.axes == ("view", "patch"))


def _made_up_boxes(images: Memory, labels: Tensor | None) -> TrueBoxes:
    """Put a box on each study's first image for each positive label. Without labels, there is no box."""
    positive = images.mask.new_zeros(0, 0) if labels is None else labels == State.POSITIVE
    study, finding = positive.nonzero().unbind(1)
    edges = 0.1 + 0.4 * finding.unsqueeze(1) / len(TOPICS) + torch.tensor([0, 0, 0.3, 0.2], device=finding.device)
    return TrueBoxes(study, images.mask.any(-1).int().argmax(1)[study], finding, edges)


def _located(locator: Locator, batch: Memories) -> Memory:
    boxes, views = locator.locate(dict(batch)), _images_of(batch).mask.any(-1)
    wanted = (*views.shape, len(TOPICS), 5)
    require(boxes.shape == wanted, f"`locate` must give [batch, view, finding, 5]: here {list(wanted)}.")
    require(
        not (boxes[views][..., :2] > boxes[views][..., 2:4]).any(),
        "`locate` gives a box that is inside out. Its edges must be left, top, right and bottom.",
    )
    return Memory(boxes, views.unsqueeze(-1).expand(wanted[:-1]), ("view", "topic"))


class FusionChecks(ObjectiveChecks):
    """The checks of a fusion, on random memories and made-up labels."""

    contracts = (Fusion,)
    wired = True
    truth = "labels"

    @property
    def slots(self) -> dict[str, str]:
        if self.cls.reads is None:
            if not isinstance(self.reads, list | None):
                raise MrgError(f"reads: should be a list of names, not {self.reads!r}.")
            return {name: name for name in self.reads or ("images", "prior.images")}
        wired = self.reads or {}
        if not (isinstance(wired, Mapping) and wired.keys() <= self.cls.reads.keys()):
            raise MrgError(f"reads: should give memories to the slots {', '.join(self.cls.reads)}, not {wired!r}.")
        return {slot: name for slot, name in {**self.cls.reads, **wired}.items() if name}

    def learnt_inputs(self) -> list[str]:
        return [slot for slot, name in self.slots.items() if name not in (OWN, POSITION, CHECKLIST)]

    def sample(self, component: Any) -> dict[str, Memory]:
        return random_memories(self.slots)

    def _fuse(self, fusion: Any, batch: Memories, labels: Tensor | None) -> Fused:
        fused, size = fusion(dict(batch), labels), len(next(iter(batch.values())).mask)
        require(isinstance(fused, Fused), f"`forward` gives a {type(fused).__name__}. It must give a Fused.")
        names = list(batch if fusion.reads is None else fusion.gives)
        promise = "it reads, as `reads` is None" if fusion.reads is None else "`gives` names"
        for place, actual in (("`outputs`", getattr(fusion, "outputs", {})), ("The result", fused.memories)):
            require(set(actual) == set(names), f"{place} has {list(actual)}. It must have what {promise}: {names}.")
        for name in names:
            require_shape(fused.memories[name], fusion.outputs[name], size, f"The result '{name}'", "`outputs`")
        if (checklist := fused.checklist) is not None:
            require(
                checklist.shape == (size, len(TOPICS)) and not ((checklist < 0) | (checklist > 1 + 1e-5)).any(),
                f"`checklist` must hold probabilities, not logits, as [batch, topic]: here [{size}, {len(TOPICS)}].",
            )
        if (plan := fused.plan) is not None:
            require(
                plan.shape == (size, len(TOPICS)) and plan.dtype == torch.bool,
                f"`plan` must be torch.bool, as [batch, topic]: here [{size}, {len(TOPICS)}].",
            )
        return fused

    def draft(self, component: Any, batch: Memories) -> dict[str, Memory]:
        if TARGET in self.slots.values():
            return {}
        fused = self._fuse(component, batch, None)
        checklist = {} if fused.checklist is None else {"checklist": Memory.full(fused.checklist, ())}
        boxes = {"boxes": _located(component, batch)} if isinstance(component, Locator) else {}
        return {**fused.memories, **checklist, **boxes}

    def _drafts(self, fusion: Any) -> bool:
        return bool(self.draft(fusion, self.sample(fusion)))

    def run(self, component: Any, batch: Memories) -> dict[str, Memory]:
        """Run it as in drafting. A fusion that adds nothing to a draft is judged by its losses."""
        return self.draft(component, batch) or self.run_for_loss(component, batch)

    def loss_pass(self, component: Any, batch: Memories, truths: Sequence[int]) -> dict[str, Memory]:
        return self._loss_pass(component, batch, made_up_labels(truths, next(iter(batch.values())).mask.device))

    def _loss_pass(self, fusion: Any, batch: Memories, labels: Tensor | None) -> dict[str, Memory]:
        fused = self._fuse(fusion, batch, labels)
        if isinstance(fusion, Locator):
            loss = fusion.box_loss(dict(batch), _made_up_boxes(_images_of(batch), labels))
            fused = replace(fused, losses={**fused.losses, "boxes": loss})
        mode = "train" if fusion.training else "eval"
        advice = _BY_LABELS if labels is not None else "Set `needs_topics` if its losses need labels."
        return {**fused.memories, **checked_losses(fused.losses, fusion.losses, f"A loss pass in {mode} mode", advice)}

    def batch_mates(self) -> None:
        if not self._drafts(self.make()):
            raise SkipTest("It serves only losses, which may compare the studies of a batch.")
        super().batch_mates()

    def move_statistics(self, component: Any) -> None:
        if self._drafts(component):  # What only a loss reads, such as a queue of negatives, need not be saved.
            super().move_statistics(component)

    def shapes(self) -> None:
        super().shapes()
        fusion = self.make()
        self.run_for_loss(fusion.train(), self.sample(fusion))
        if absent := [slot for slot in self.cls.optional if slot in self.slots]:
            setup = replace(self.setup, inputs={s: shape for s, shape in self.setup.inputs.items() if s not in absent})
            with trying(f"Without its optional slots {absent}", "They are then absent from `setup.inputs` too."):
                batch = {slot: memory for slot, memory in self.sample(fusion).items() if slot not in absent}
                self.run(self.cls(setup, **self.options).eval(), batch)

    def _with_an_empty_study(self, fusion: Any) -> dict[str, Memory]:
        """Mask the last study's inputs, except for its own images and its report, which every study has."""
        slots = self.slots
        return {s: m if slots[s] in _NEVER_EMPTY else emptied(m, STUDIES - 1) for s, m in self.sample(fusion).items()}

    def empty(self) -> None:
        """Check that it bears a study without priors or an indication."""
        if set(self.slots.values()) <= _NEVER_EMPTY:
            raise SkipTest("It reads only a study's images or its report, which are never empty.")
        fusion = self.make()
        self.bears_empty(fusion, self._with_an_empty_study(fusion))

    def _heeds_labels(self, fusion: Any, batch: Memories) -> bool:
        results, weights, buffers = [], deepcopy(fusion.state_dict()), deepcopy(dict(fusion.named_buffers()))
        for truths in (IN_ORDER, range(1, STUDIES + 1)):
            with seeded(1):
                results.append(copied(self.loss_pass(fusion, copied(batch), truths)))
            fusion.load_state_dict(weights)  # What a pass leaves in buffers is learning, not a leak.
            for name in buffers.keys() - weights.keys():
                if (buffer := fusion.get_buffer(name)).shape == buffers[name].shape:
                    buffer.copy_(buffers[name])
        outputs = getattr(fusion, "outputs", {})
        return any(difference({name: results[0][name]}, {name: results[1][name]}) for name in outputs)

    def labels(self) -> None:
        """Check that it keeps no labels, and that its use of them does not depend on `self.training`."""
        fusion, batch = self.trial()
        with trying("Without labels", f"They are None when drafting. {_BY_LABELS}"):
            before = self.baseline(fusion, batch) if self._drafts(fusion) else {}
        in_training, in_eval = (self._heeds_labels(fusion.train(mode), batch) for mode in (True, False))
        require_same(
            self.draft(fusion, copied(batch)),
            before,
            "After a pass with labels, a pass without them gives another result",
            "It keeps the labels, or something made from them, so a draft could read the truth. Keep nothing.",
        )
        if in_training != in_eval:
            raise Fault(f"Labels change its memories only in {'train' if in_training else 'eval'} mode. {_BY_LABELS}")
        with trying("In train mode without labels", _BY_LABELS):
            self.draft(fusion.train(), copied(batch))
            if not fusion.needs_topics:  # A recipe without labelers has no labels even in a loss pass.
                self._loss_pass(fusion, copied(batch), None)

    def shown(self) -> None:
        """Check the memories that it offers to an explanation page."""
        if TARGET in self.slots.values():
            raise SkipTest("It reads the target report, so it never runs for a draft.")
        fusion = self.make()
        batch = self._with_an_empty_study(fusion)
        check_shown(self._fuse(fusion, batch, None).shown, batch, None)
