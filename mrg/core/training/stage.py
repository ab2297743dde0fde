"""One stage of a recipe, set up to train a model: its batches, its losses and its optimiser."""

import random
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import replace

import torch

from mrg.core.batching.loader import StepLoader, StudyDataset, TrainingBatch, worker_count
from mrg.core.device import computing_in
from mrg.core.distributed import SINGLE_PROCESS, DistributedContext
from mrg.core.errors import MrgError
from mrg.core.generation.utility import Utility
from mrg.core.modeling.ensemble import Ensemble
from mrg.core.modeling.model import ModelOutput
from mrg.core.training.losses import StageLosses
from mrg.core.training.step import TrainingStep, only_training, set_modes


class TrainingStage:
    """A stage of training, as the trainer runs it. Get one from `Experiment.stage`.

    Until it is closed, the components that it does not train are frozen.
    """

    def __init__(
        self,
        ensemble: Ensemble,
        name: str,
        dataset: StudyDataset,
        utility: Utility,
        distributed: DistributedContext = SINGLE_PROCESS,
    ) -> None:
        model, device = ensemble.model, ensemble.device
        self.name, self.settings = name, model.recipe.stages[name]
        self._model, self._device = model, device
        self.dataset = dataset = dataset.with_boxes() if model.recipe.learns_boxes_alone(self.settings) else dataset
        """The studies that it trains on."""
        self._trained, self._shuffling = model.recipe.trained(self.settings), random.Random(0)
        with ExitStack() as stack:
            self.parameters = stack.enter_context(only_training(model, self._trained))
            """Those that it trains."""
            if not self.parameters:
                raise MrgError(f"stages.{name}: the components that it trains have no weights to train.")
            self._losses = StageLosses(ensemble, self.settings, utility)
            self.collator = self._losses.collator
            self.update = TrainingStep(self._losses, device, distributed)
            """The optimiser's step, which has the `optimizer`."""
            self.loader = StepLoader(dataset, self.collator(distributed), device, worker_count(device))
            self._frozen, self._closed = stack.pop_all(), False

    def batches(self, size: int | None = None) -> Iterator[TrainingBatch]:
        """Yield one shuffled epoch of batches, on the device. They hold only what this stage reads."""
        size = size or self.settings.micro_batch_size or self.settings.batch_size
        loader = StepLoader(self.dataset, replace(self.collator(), micro_batch_size=None), self._device)
        steps = self.dataset.shuffled(size, self.settings.copies, self._shuffling, self.settings.drop_views)
        return (batch for (batch,) in loader.load(steps))

    def set_modes(self) -> None:
        """Put the components that it trains in training mode, and the others in evaluation mode."""
        if self._closed:
            raise MrgError(f"The stage '{self.name}' was closed when another began. Begin it again with `stage`.")
        set_modes(self._model, self._trained)

    def forward(self, batch: TrainingBatch) -> ModelOutput:
        """Run the model as a step would. The result has `memories` and `losses` by name, and the decoder's `logits`."""
        self.set_modes()
        with computing_in(self._model.precision, self._device):
            return self._losses.run(batch)

    def step(self, batch: TrainingBatch, lr: float | None = None) -> dict[str, float]:
        """Take one step of the optimiser, by default at the stage's highest rate, and return each loss before it."""
        self.set_modes()
        with torch.enable_grad():
            losses = self.update([batch], self.settings.lr if lr is None else lr)
        return dict(zip(self.settings.losses, losses.tolist(), strict=True))

    def close(self) -> None:
        """Unfreeze the components that it froze."""
        self._frozen.close()
        self._closed = True
