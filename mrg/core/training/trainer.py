"""Running a recipe's stages, keeping the best checkpoint of each."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from mrg.core.contracts.metric import Metric
from mrg.core.distributed import DistributedContext
from mrg.core.errors import MrgError
from mrg.core.modeling.model import Model
from mrg.core.recipes.settings import Stage
from mrg.core.registry.events import Events
from mrg.core.training.checkpoint import Checkpoint, StageRecord
from mrg.core.training.epoch import train_epoch
from mrg.core.training.freezing import only_training, set_modes
from mrg.core.training.losses import Example
from mrg.core.training.step import TrainingStep
from mrg.core.training.tuning import calibrate_fusions
from mrg.core.training.validation import validate


def _first_kept(stage: Stage) -> int:
    return max(1, min(stage.min_epochs, stage.epochs))


@dataclass
class Trainer:
    model: Model
    train: Sequence[Example]
    val: Sequence[Example]
    metrics: Sequence[Metric]
    seed: int
    events: Events
    checkpoint_path: Path
    team: DistributedContext
    member: int = 0

    def run(self) -> dict[str, Any]:
        """Train, continuing from the checkpoint if there is one. Returns a record of each stage."""
        self.model.search = self.model.recipe.search.plain()
        self._changing = self._changing_tensors()
        checkpoint = Checkpoint.load(self.checkpoint_path)
        self._restore(checkpoint.weights)
        for name, stage in self.model.recipe.stages.items():
            if not checkpoint.stages.setdefault(name, StageRecord()).done:
                with self.model.alone(), only_training(self.model, self.model.recipe.trained(stage)) as parameters:
                    self._stage(name, stage, parameters, checkpoint)
        self.model.eval()
        calibrate_fusions(self.model, self.val)
        return checkpoint.records()

    def _changing_tensors(self) -> dict[str, Tensor]:
        """All that a stage can alter. The rest is made again from the recipe."""
        tensors: dict[str, Tensor] = {}
        for name, component in self.model.parts.items():
            if learned := {key: p for key, p in component.named_parameters(name) if p.requires_grad}:
                tensors |= learned | dict(component.named_buffers(name))
        return tensors

    def _snapshot(self) -> dict[str, Tensor]:
        return {name: tensor.detach().to("cpu", copy=True) for name, tensor in self._changing.items()}

    @torch.no_grad()
    def _restore(self, weights: dict[str, Tensor]) -> None:
        for name, tensor in weights.items():
            self._changing[name].copy_(tensor)

    def _stage(self, name: str, stage: Stage, parameters: list[nn.Parameter], checkpoint: Checkpoint) -> None:
        if not parameters:
            raise MrgError(f"stages.{name}: the components that it trains have no weights to train.")
        stepper = TrainingStep(self.model, stage, self.team)
        optimizer = stepper.optimizer
        optimizer.load_state_dict(optimizer.state_dict() | {"state": checkpoint.optimizer})
        record = checkpoint.stages[name]
        label = f"{name}, member {self.member + 1}" if self.member else name
        self.events.send.stage_start(stage=label, epochs=stage.epochs, parameters=sum(p.numel() for p in parameters))

        size = len(self.train)
        with self.events.task(f"Training ({label})", stage.epochs * size, record.epochs * size) as advance:
            while not record.done:
                epoch = record.epochs = record.epochs + 1
                set_modes(self.model, self.model.recipe.trained(stage))
                losses = train_epoch(stepper, self.train, stage, epoch, f"{self.seed}/{label}", self.team, advance)
                self.team.broadcast(t for t in self._changing.values() if not isinstance(t, nn.Parameter))
                if not all(map(math.isfinite, losses.values())) or not all(p.isfinite().all() for p in parameters):
                    raise MrgError(
                        f"The loss stopped being finite in epoch {epoch} of the stage '{name}'. Any earlier epoch's "
                        f"checkpoint is kept. Lower stages.{name}.lr or set stages.{name}.clip, and build again with "
                        "--overwrite or another --out."
                    )
                checkpoint.weights, checkpoint.optimizer = self._snapshot(), optimizer.state_dict()["state"]
                validation = self._judge(stage, record, checkpoint)
                if record.done:
                    self._restore(checkpoint.best)
                    checkpoint.weights, checkpoint.best, checkpoint.optimizer = checkpoint.best, {}, {}
                self.team.run_on_main(lambda: checkpoint.save(self.checkpoint_path))
                self.events.send.epoch_end(
                    stage=label, epoch=epoch, losses=losses, validation=validation, best=epoch == record.best_epoch
                )
        averaged = stage.average and _first_kept(stage) < record.epochs
        kept = f"the mean of epochs {_first_kept(stage)} to" if averaged else f"epoch {record.best_epoch} of"
        self.events.say(f"Kept {kept} {record.epochs}.")

    def _judge(self, stage: Stage, record: StageRecord, checkpoint: Checkpoint) -> dict[str, float]:
        """Update the best checkpoint, or the running mean, after an epoch. Returns any validation figures."""
        epoch, count = record.epochs, record.epochs - _first_kept(stage) + 1
        if count < 1:
            return {}
        if stage.average:
            checkpoint.best = {
                name: checkpoint.best[name].lerp(tensor, 1 / count)
                if count > 1 and tensor.is_floating_point()
                else tensor
                for name, tensor in self._snapshot().items()
            }
            if epoch < stage.epochs:
                return {}
            self._restore(checkpoint.best)
        merit, validation = validate(self.model, self.val, stage, self.metrics, self.team)
        if record.merit is None or merit > record.merit:
            record.merit, record.best_epoch, record.validation = merit, epoch, validation
            checkpoint.best = self._snapshot()
        record.done = epoch == stage.epochs or epoch - record.best_epoch >= stage.patience
        return validation
