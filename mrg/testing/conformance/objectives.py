"""The checks of what fusions and decoders do with the truth: their losses, and that none of it reaches a draft."""

from abc import abstractmethod
from collections.abc import Collection, Mapping, Sequence
from typing import Any
from unittest import SkipTest

import torch
from torch import Tensor

from mrg.core.contracts.components import Memories
from mrg.core.contracts.memory import Memory
from mrg.testing.conformance.checks import Fault, require, trying
from mrg.testing.conformance.components import ComponentChecks, require_same, seeded
from mrg.testing.conformance.memories import STUDIES, copied, difference, rows

IN_ORDER = tuple(range(STUDIES))
_ROTATED = (*IN_ORDER[1:], 0)
_ONLY_IN_TRAINING = "Update counts, queues and running statistics only `if self.training`."


def checked_losses(losses: object, declared: Collection[str], occasion: str, advice: str) -> dict[str, Memory]:
    """Check losses against their declaration, and return them as memories so that they compare as any result does."""
    if not isinstance(losses, Mapping):
        raise Fault(f"Its losses are a {type(losses).__name__}. They must map names to tensors.")
    for name in declared:
        require(name in losses, f"{occasion} lacks its declared loss '{name}'. {advice}")
    for name, loss in losses.items():
        require(name in declared, f"It gives the loss '{name}', which `losses` does not declare.")
        require(
            isinstance(loss, Tensor) and loss.dim() == 0 and loss.isfinite(),
            f"The loss '{name}' is {loss!r}. It must be one finite number, as a tensor without axes.",
        )
    return {f"loss {name}": Memory.full(loss.view(1, 1), ()) for name, loss in losses.items()}


class ObjectiveChecks(ComponentChecks):
    """The checks of a component that is given the truth for its losses: a fusion or a decoder."""

    truth: str
    """What a message calls the part of a loss pass that drafting lacks."""

    @abstractmethod
    def loss_pass(self, component: Any, batch: Memories, truths: Sequence[int]) -> dict[str, Memory]:
        """Run the component as for a loss, giving each row the truth of the made-up study at its place in `truths`."""

    @abstractmethod
    def draft(self, component: Any, batch: Memories) -> dict[str, Memory]:
        """Compute all that it contributes to drafts."""

    def run_for_loss(self, component: Any, batch: Memories) -> dict[str, Memory]:
        return self.loss_pass(component, batch, IN_ORDER[: len(next(iter(batch.values())).mask)])

    def losses(self) -> None:
        """Check that each declared loss is a finite scalar with a gradient."""
        if not self.cls.losses:
            raise SkipTest("It declares no losses.")
        component, batch = self.trial()
        self.run_for_loss(component, copied(batch))
        with trying("Given one study", "The last batch of an epoch may hold no more."):
            self.run_for_loss(component, rows(batch, [0]))
        for name in self.learnt_inputs():
            batch[name].values.requires_grad_()
        with torch.enable_grad():
            results = self.run_for_loss(component.train(), batch)
        for name in self.cls.losses:
            require(
                results[f"loss {name}"].values.requires_grad,
                f"The loss '{name}' has no gradient, so it would train nothing. Look for `detach`, `argmax`, `item` "
                "or a new tensor made from its value.",
            )

    def leaks(self) -> None:
        """Check that no loss pass leaves anything of the truth for a draft to read."""
        self._validation_leaves_nothing()
        if self.cls.losses or self.cls.needs_topics:
            self._training_keeps_no_truth()

    def _validation_leaves_nothing(self) -> None:
        component, batch = self.trial()
        before = self.draft(component, copied(batch))
        weights = {
            name: tensor.clone() for name, tensor in component.state_dict().items() if isinstance(tensor, Tensor)
        }
        with seeded(1):
            first = copied(self.loss_pass(component, copied(batch), IN_ORDER))
        require_same(
            self.draft(component, copied(batch)),
            before,
            "After a loss pass in eval mode, it drafts differently",
            f"It keeps the {self.truth}, or something made from them, so validation drafts would read the truth. "
            f"Use them for the loss and store nothing. {_ONLY_IN_TRAINING}",
        )
        advice = f"That pass is validation, whose studies must teach it nothing. {_ONLY_IN_TRAINING}"
        now = component.state_dict()
        for name, weight in weights.items():
            same = weight.shape == now[name].shape and weight.isclose(now[name], 0, 0, equal_nan=True).all()
            require(same, f"A loss pass in eval mode changes '{name}'. {advice}")
        self.loss_pass(component, copied(batch), [1] * STUDIES)
        with seeded(1):
            again = self.loss_pass(component, copied(batch), IN_ORDER)
        require_same(again, first, "A loss pass in eval mode changes the result of the next", advice)

    def _training_keeps_no_truth(self) -> None:
        """Tell learning from keeping: what is learnt from a batch does not depend on the order of its studies."""

        def trained_drafts(studies: Sequence[int], truths: Sequence[int], seed: int = 1) -> dict[str, Memory]:
            with seeded(0):
                component = self.make()
            batch = self.sample(component)
            with seeded(seed):
                self.loss_pass(component.train(), rows(batch, studies), truths)
            return self.draft(component.eval(), batch)

        drafts = trained_drafts(IN_ORDER, IN_ORDER)
        if not difference(trained_drafts(IN_ORDER, _ROTATED), drafts):
            return
        if difference(trained_drafts(IN_ORDER, IN_ORDER, seed=2), drafts):
            return  # Dropout has reached its running statistics, so the order would matter by chance alone.
        require_same(
            trained_drafts(_ROTATED, _ROTATED),
            drafts,
            f"After a loss pass in train mode, its drafts depend on which row of that batch had which {self.truth}",
            f"It keeps the {self.truth} of the last batch, so one study's truth would reach another's draft. Use them "
            "for the loss and store nothing of single studies. Counts and running statistics over the batch are fine.",
        )
