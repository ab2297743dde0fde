"""The checks that encoders, fusions, decoders and interpreters share.

Each kind presents its inputs and its results as named memories, so that one check serves them all.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from unittest import SkipTest

import torch
from torch import Tensor

from mrg.core.contracts.components import Memories, Setup
from mrg.core.contracts.memory import Memory, Shape
from mrg.core.io.tensors import load_weights, save_weights
from mrg.core.modeling.tokenizer import FittedTokenizer
from mrg.core.recipes.settings import VocabularySettings
from mrg.testing.conformance.checks import Checks, Fault, require, trying
from mrg.testing.conformance.memories import PRIORS, copied, difference, rows, scrambled, shapes_of, trimmed
from mrg.testing.conformance.reports import INDICATIONS, TOPICS, TRAIN

_MASK_ADVICE = "Apply the mask in every attention, mean and recurrence, and let padding take up no position."


@contextmanager
def seeded(seed: int) -> Iterator[None]:
    """Seed the random generator within a block, and restore its state afterwards."""
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(seed)
        yield


def need_a_gpu() -> None:
    """Skip the check if there is no GPU."""
    if not torch.cuda.is_available():
        raise SkipTest("There is no GPU.")


def require_same(actual: Memories, expected: Memories, fault: str, advice: str, tolerance: float = 1e-4) -> None:
    """Raise a `Fault` if two results differ inside their masks."""
    if said := difference(actual, expected, tolerance):
        raise Fault(f"{fault}: {said}. {advice}")


def require_shape(memory: object, shape: Shape, batch: int, what: str, declared: str) -> None:
    """Raise a `Fault` unless a result is a `Memory` of the declared shape, with `batch` rows."""
    if not isinstance(memory, Memory):
        raise Fault(f"{what} is a {type(memory).__name__}. It must be a Memory.")
    require(memory.mask.dtype == torch.bool, f"{what} has a mask of {memory.mask.dtype}. It must be torch.bool.")
    size = tuple(memory.values.shape)
    require(size[0] == batch, f"{what} has {size[0]} rows for a batch of {batch}. The batch must be the first axis.")
    require(
        (memory.axes, size[-1]) == (shape.axes, shape.width) and shape.positions in (None, size[-2]),
        f"{what} has axes {memory.axes} and size {size}, but {declared} declares {shape!r}. "
        "What reads it is built from that declaration, so they must agree.",
    )


def _nudge(tensors: Iterable[Tensor]) -> None:
    with torch.no_grad():
        for tensor in tensors:
            tensor += 0.1 * (tensor.std(correction=0).item() or 1.0) * torch.randn_like(tensor)


class ComponentChecks(Checks, ABC):
    """The checks of any component that is a torch module."""

    @property
    def slots(self) -> dict[str, str]:
        """Map the component's name for each input memory to the kit's."""
        return {}

    @abstractmethod
    def sample(self, component: Any) -> dict[str, Memory]:
        """Make a batch of inputs, the same each time."""

    @abstractmethod
    def run(self, component: Any, batch: Memories) -> dict[str, Memory]:
        """Run the component as in drafting, and check its outputs' shapes against the contract."""

    def run_for_loss(self, component: Any, batch: Memories) -> dict[str, Memory]:
        """Run the component as in training."""
        return self.run(component, batch)

    def perform(self, name: str) -> None:
        with seeded(0), torch.no_grad():
            super().perform(name)

    @cached_property
    def setup(self) -> Setup:
        """What the component is made with: a small vocabulary, the inputs' shapes and the kit's topics."""
        texts = [*(study.report for study in TRAIN), *INDICATIONS]
        vocabulary = FittedTokenizer.fit(texts, VocabularySettings(min_count=1))
        return Setup(vocabulary, shapes_of(self.slots), TOPICS, PRIORS, located=TOPICS)

    def make(self) -> Any:
        """Make the component with perturbed weights, as a layer initialised to zero would hide faults behind it."""
        with torch.enable_grad():
            component = self.cls(self.setup, **self.options)
        _nudge(parameter for parameter in component.parameters() if parameter.requires_grad)
        return component.eval()

    def trial(self) -> tuple[Any, dict[str, Memory]]:
        """Make the component, and a batch for it."""
        component = self.make()
        return component, self.sample(component)

    def baseline(self, component: Any, batch: Memories) -> dict[str, Memory]:
        """Compute the outputs that checks compare with, so that a fault here is not blamed on what a check varies."""
        first, second = (self.run(component, copied(batch)) for _ in range(2))
        for name, memory in first.items():
            require(
                memory.values.isfinite().all(),
                f"'{name}' holds NaN or infinity. The usual cause is a softmax or a mean over nothing but padding. "
                "An empty memory must contribute zero, and even padding must stay finite, since 0 × NaN is NaN.",
            )
        require_same(
            second,
            first,
            "The same input gives another result the second time",
            "In eval mode it must draw no random numbers (pass `self.training` to dropout) and keep no state.",
        )
        return first

    def shapes(self) -> None:
        """Check the results' shapes, for a batch and for one study."""
        component, batch = self.trial()
        self.run(component, batch)
        with trying("Given one study", "Look for a `squeeze()` without an axis, or a fixed batch size."):
            self.run(component, rows(batch, [1]))

    def repeatable(self) -> None:
        """Check that the same input gives the same result, and is not changed in place."""
        component, batch = self.trial()
        advice = "Prepared inputs are cached and stored in the bank, so `prepare` must not augment them."
        require_same(self.sample(component), batch, "`prepare` gives another result the second time", advice)
        self.baseline(component, batch)
        self.run(component, inputs := copied(batch))
        for name, memory in batch.items():
            require(
                torch.equal(inputs[name].values, memory.values) and torch.equal(inputs[name].mask, memory.mask),
                f"It changes its input '{name}' in place. Other components read the same tensors, so work on a copy.",
            )

    def batch_mates(self) -> None:
        """Check that a study's result does not depend on the rest of its batch."""
        component, batch = self.trial()
        together = self.baseline(component, batch)
        for study in range(len(next(iter(batch.values())).mask)):
            require_same(
                self.run(component, rows(batch, [study])),
                rows(together, [study]),
                "A study's result depends on the other studies of its batch",
                "Look for an LSTM, GRU or attention layer without batch_first=True, which runs across the batch, "
                "or for a mean, softmax or normalisation over the first axis.",
            )

    def padding(self) -> None:
        """Check that neither the values nor the amount of padding change a result."""
        component, batch = self.trial()
        if all(memory.mask.all() for memory in batch.values()):
            raise SkipTest("Its inputs are never padded.")
        self._ignores_padding(component, batch, "padding")

    def _ignores_padding(self, component: Any, batch: Memories, what: str) -> None:
        require_same(
            self.run(component, scrambled(copied(batch))),
            self.baseline(component, batch),
            f"The values in {what}, outside the mask, change the result",
            f"They mean nothing, and are not zero. {_MASK_ADVICE}",
        )
        for study in range(len(next(iter(batch.values())).mask)):
            alone = rows(batch, [study])
            with trying("Given a study without padding", "Views, priors and tokens vary in number between batches."):
                bare = self.run(component, trimmed(copied(alone)))
            require_same(self.run(component, alone), bare, f"The amount of {what} changes the result", _MASK_ADVICE)

    def bears_empty(self, component: Any, batch: Memories) -> None:
        """Check that a batch with an empty memory has finite results and gradients."""
        with trying("Given an empty memory", "A first visit has no priors, and many studies have no indication."):
            self._ignores_padding(component, batch, "an empty memory")
            self.backward(component, batch)

    def backward(self, component: Any, batch: Memories) -> tuple[dict[str, Tensor], dict[str, Tensor | None]]:
        """Run a training pass. Return the weights and real-valued inputs by name, and the gradient of each."""
        batch = copied(batch, next(iter(batch.values())).mask.device.type)
        sources = {f"the weight '{name}'": item for name, item in component.named_parameters() if item.requires_grad}
        sources |= {f"the input '{name}'": batch[name].values.requires_grad_() for name in self.learnt_inputs()}
        with torch.enable_grad():
            results = self.run_for_loss(component.train(), batch).values()
            kept = [item.values[item.mask] for item in results if item.values.requires_grad]
            loss = sum((values * torch.randn_like(values)).sum() for values in kept)
            computed = torch.autograd.grad(loss, list(sources.values()), allow_unused=True) if kept else ()  # type: ignore[arg-type]
        component.eval()
        gradients = dict.fromkeys(sources) | dict(zip(sources, computed, strict=False))
        for name, gradient in gradients.items():
            require(
                gradient is None or gradient.isfinite().all(),
                f"The gradient of {name} holds NaN or infinity. Look for a softmax over nothing, or a root, norm or "
                "division at zero. Masking its result afterwards hides it only in the forward pass.",
            )
        return sources, gradients

    def learnt_inputs(self) -> list[str]:
        """List the inputs that come from a component that may train."""
        return list(self.slots)

    def gradients(self) -> None:
        """Check that a finite gradient reaches each weight and input that changes the result."""
        component, batch = self.trial()
        sources, gradients = self.backward(component, batch)
        if not sources:
            raise SkipTest("It has no weights that train.")
        # A weight may be spare, as in many pretrained models. Only one that matters must have a gradient.
        batch |= {name: batch[name].with_values(sources[f"the input '{name}'"]) for name in self.learnt_inputs()}
        with seeded(1):
            before = copied(self.run_for_loss(component, copied(batch)))
        for name in (name for name, gradient in gradients.items() if gradient is None):
            _nudge([sources[name]])
            with seeded(1):
                after = self.run_for_loss(component, copied(batch))
            require(
                not difference(after, before),
                f"No gradient reaches {name}, though it changes the result. Look for `detach`, `no_grad`, `item` or "
                "NumPy on the way. A weight that is not meant to train needs requires_grad=False.",
            )
        if inputs := [gradients[f"the input '{name}'"] for name in self.learnt_inputs()]:
            require(
                any(gradient is not None and gradient.any() for gradient in inputs),
                "No gradient reaches any of its memories. It ignores them, so the images could not change a draft.",
            )

    def move_statistics(self, component: Any) -> None:
        """Run a pass in train mode, so that running statistics leave their initial values."""
        self.run_for_loss(component.train(), self.sample(component))

    def saving(self) -> None:
        """Check that the result is the same after saving, moving and opening the component."""
        component = self.make()
        self.move_statistics(component)
        expected = self.baseline(component.eval(), self.sample(component))
        advice = (
            "A run keeps its parameters and buffers, and what `save` writes. Register any other tensor as a buffer, "
            "or write it in `save` and read it from `setup.saved`."
        )
        with TemporaryDirectory() as scratch, trying("When saved and opened again", advice):
            (built := Path(scratch, "built")).mkdir()
            component.save(built / "component")
            save_weights(component, built / "weights")
            moved = built.rename(Path(scratch, "moved"))
            with seeded(1):
                opened = self.cls(replace(self.setup, pretrained=False, saved=moved / "component"), **self.options)
            load_weights(opened, moved / "weights")
            actual = self.run(opened.eval(), self.sample(opened))
        require_same(actual, expected, "Saved and opened again, it gives another result", advice)

    def cuda(self) -> None:
        """Check that a GPU gives the CPU's result."""
        need_a_gpu()
        component, batch = self.trial()
        expected = self.baseline(component, batch)
        advice = "Make new tensors on the device of the inputs, and register those that it keeps as buffers."
        with trying("On a GPU", advice):
            actual = self.run(component.cuda(), copied(batch, "cuda"))
            # Convolutions and recurrent layers round to TF32 there.
            require_same(actual, expected, "A GPU gives another result than the CPU", advice, tolerance=2e-2)
            self.more_on_a_gpu(component, copied(batch, "cuda"))

    def more_on_a_gpu(self, component: Any, batch: Memories) -> None:
        """Run the kind's further passes on the GPU: by default, a backward pass."""
        self.backward(component, batch)
