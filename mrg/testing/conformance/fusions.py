"""The checks of a fusion."""

from collections.abc import Mapping
from copy import deepcopy
from dataclasses import replace
from typing import Any
from unittest import SkipTest

import torch
from torch import Tensor

from mrg.core.contracts.components import Fused, Fusion, Memories
from mrg.core.contracts.memory import Memory
from mrg.core.contracts.study import State
from mrg.core.errors import MrgError
from mrg.core.recipes.wiring import OWN
from mrg.testing.conformance.checks import Fault, require, trying
from mrg.testing.conformance.components import ComponentChecks, require_same, require_shape, seeded
from mrg.testing.conformance.memories import STUDIES, copied, difference, emptied, random_memories
from mrg.testing.conformance.reports import TOPICS
from mrg.testing.conformance.shown import check_shown

_BY_LABELS = "Decide by `labels is None`, never by `self.training`."


def _labels(batch: Memories, shift: int = 0) -> Tensor:
    mask = next(iter(batch.values())).mask
    numbers = torch.arange(len(mask) * len(TOPICS), device=mask.device) + shift
    return (numbers % len(State)).view(len(mask), -1).to(torch.int8)


class FusionChecks(ComponentChecks):
    contracts = (Fusion,)
    wired = True

    @property
    def slots(self) -> dict[str, str]:
        if self.cls.reads is None:
            if not isinstance(self.reads, list | None):
                raise MrgError(f"reads: should be a list of names, not {self.reads!r}.")
            return {name: name for name in self.reads or ("images", "prior.images")}
        given = self.reads or {}
        if not (isinstance(given, Mapping) and given.keys() <= self.cls.reads.keys()):
            raise MrgError(f"reads: should give memories to the slots {', '.join(self.cls.reads)}, not {given!r}.")
        return {**self.cls.reads, **given}

    def learnt_inputs(self) -> list[str]:
        return [slot for slot, name in self.slots.items() if name != OWN]

    def sample(self, component: Any) -> dict[str, Memory]:
        return random_memories(self.slots)

    def _fuse(self, fusion: Any, batch: Memories, labels: Tensor | None) -> Fused:
        fused, size = fusion(dict(batch), labels), len(next(iter(batch.values())).mask)
        require(isinstance(fused, Fused), f"`forward` gives a {type(fused).__name__}. It must give a Fused.")
        names = list(batch if fusion.reads is None else fusion.gives)
        promise = "it reads, as `reads` is None" if fusion.reads is None else "`gives` names"
        for place, found in (("`outputs`", getattr(fusion, "outputs", {})), ("The result", fused.memories)):
            require(set(found) == set(names), f"{place} has {list(found)}. It must have what {promise}: {names}.")
        for name in names:
            require_shape(fused.memories[name], fusion.outputs[name], size, f"The result '{name}'", "`outputs`")
        if (checklist := fused.checklist) is not None:
            require(
                checklist.shape == (size, len(TOPICS)) and not ((checklist < 0) | (checklist > 1 + 1e-5)).any(),
                f"`checklist` must hold probabilities, not logits, as [batch, topic]: here [{size}, {len(TOPICS)}].",
            )
        return fused

    def run(self, component: Any, batch: Memories) -> dict[str, Memory]:
        fused = self._fuse(component, batch, None)
        checklist = {} if fused.checklist is None else {"checklist": Memory.full(fused.checklist, ())}
        return {**fused.memories, **checklist}

    def run_for_loss(self, component: Any, batch: Memories) -> dict[str, Memory]:
        return self._loss_pass(component, batch, _labels(batch))

    def _loss_pass(self, fusion: Any, batch: Memories, labels: Tensor | None) -> dict[str, Memory]:
        fused = self._fuse(fusion, batch, labels)
        mode = "train" if fusion.training else "eval"
        advice = _BY_LABELS if labels is not None else "Set `needs_topics` if its losses need labels."
        for name in fusion.losses:
            require(name in fused.losses, f"A loss pass in {mode} mode lacks its declared loss '{name}'. {advice}")
        for name, loss in fused.losses.items():
            require(name in fusion.losses, f"It gives the loss '{name}', which `losses` does not declare.")
            require(
                isinstance(loss, Tensor) and loss.dim() == 0 and loss.isfinite(),
                f"The loss '{name}' is {loss!r}. It must be one finite number, as a tensor without axes.",
            )
        losses = {f"loss {name}": Memory.full(loss.view(1, 1), ()) for name, loss in fused.losses.items()}
        return {**fused.memories, **losses}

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
        """Mask the last study's inputs, except for its own images, which every study has."""
        slots = self.slots
        return {s: m if slots[s] == "images" else emptied(m, STUDIES - 1) for s, m in self.sample(fusion).items()}

    def empty(self) -> None:
        if set(self.slots.values()) == {"images"}:
            raise SkipTest("It reads only a study's images, which are never empty.")
        fusion = self.make()
        self.bears_empty(fusion, self._with_an_empty_study(fusion))

    def _heeds_labels(self, fusion: Any, batch: Memories) -> bool:
        results, weights = [], deepcopy(fusion.state_dict())
        for shift in (0, 1):
            with seeded(1):
                results.append(copied(self._loss_pass(fusion, copied(batch), _labels(batch, shift))))
            fusion.load_state_dict(weights)  # What a pass leaves in buffers is learning, not a leak.
        return any(difference({name: results[0][name]}, {name: results[1][name]}) for name in fusion.outputs)

    def labels(self) -> None:
        fusion = self.make()
        batch = self.sample(fusion)
        with trying("Without labels", f"They are None when drafting. {_BY_LABELS}"):
            before = self.baseline(fusion, batch)
        in_training, in_eval = (self._heeds_labels(fusion.train(mode), batch) for mode in (True, False))
        require_same(
            self.run(fusion, copied(batch)),
            before,
            "After a pass with labels, a pass without them gives another result",
            "It keeps the labels, or something made from them, so a draft could read the truth. Keep nothing.",
        )
        if in_training != in_eval:
            raise Fault(f"Labels change its memories only in {'train' if in_training else 'eval'} mode. {_BY_LABELS}")
        with trying("In train mode without labels", _BY_LABELS):
            self.run(fusion.train(), copied(batch))
            if not fusion.needs_topics:  # A recipe without labelers has no labels even in a loss pass.
                self._loss_pass(fusion, copied(batch), None)

    def shown(self) -> None:
        fusion = self.make()
        batch = self._with_an_empty_study(fusion)
        check_shown(self._fuse(fusion, batch, None).shown, batch, None)
