"""Running a recipe's stages, keeping the best checkpoint of each."""

import math
import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from mrg.core.contracts.metric import Metric
from mrg.core.errors import MrgError
from mrg.core.model.network import Model
from mrg.core.recipes.settings import Stage
from mrg.core.registry.events import Events
from mrg.core.training.checkpoint import Checkpoint, StageRecord
from mrg.core.training.freezing import only_training, set_modes
from mrg.core.training.losses import Example, compute_losses
from mrg.core.training.validation import validate

_POOL = 4
"""Batches are cut from pools of this many, sorted by length: less padding, yet other company in each epoch."""
_WARM_UP = 0.05


def _batches(examples: Sequence[Example], size: int, generator: random.Random) -> list[list[Example]]:
    order, batches = generator.sample(list(examples), len(examples)), []
    for begin in range(0, len(order), size * _POOL):
        pool = sorted(order[begin : begin + size * _POOL], key=lambda example: len(example.tokens))
        batches += [pool[first : first + size] for first in range(0, len(pool), size)]
    return generator.sample(batches, len(batches))


def _rate(stage: Stage, progress: float) -> float:
    if stage.schedule == "constant":
        return stage.lr
    return stage.lr * min(1, progress / _WARM_UP) * (1 + math.cos(math.pi * progress)) / 2


@dataclass
class Trainer:
    model: Model
    train: Sequence[Example]
    val: Sequence[Example]
    metrics: Sequence[Metric]
    seed: int
    events: Events
    checkpoint_path: Path

    def run(self) -> dict[str, Any]:
        """Train, continuing from the checkpoint if there is one. Returns a record of each stage."""
        self._changing = self._changing_tensors()
        checkpoint = Checkpoint.load(self.checkpoint_path)
        self._restore(checkpoint.weights)
        for name, stage in self.model.recipe.stages.items():
            if not checkpoint.stages.setdefault(name, StageRecord()).done:
                with only_training(self.model, self.model.recipe.trained(stage)) as parameters:
                    self._stage(name, stage, parameters, checkpoint)
        self.model.eval()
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
        kind = torch.optim.AdamW if stage.optimizer == "adamw" else torch.optim.Adam
        betas = (stage.betas[0], stage.betas[1])
        optimizer = kind(parameters, stage.lr, betas, weight_decay=stage.weight_decay, fused=True)
        optimizer.load_state_dict(optimizer.state_dict() | {"state": checkpoint.optimizer})
        record = checkpoint.stages[name]
        self.events.send.stage_start(stage=name, epochs=stage.epochs, parameters=sum(p.numel() for p in parameters))

        size = len(self.train)
        with self.events.task(f"Training ({name})", stage.epochs * size, record.epochs * size) as advance:
            while not record.done:
                epoch = record.epochs = record.epochs + 1
                losses = self._epoch(name, stage, epoch, parameters, optimizer, advance)
                checkpoint.weights, checkpoint.optimizer = self._snapshot(), optimizer.state_dict()["state"]
                validation: dict[str, float] = {}
                if epoch >= min(stage.min_epochs, stage.epochs):
                    merit, validation = validate(self.model, self.val, stage, self.metrics)
                    if record.merit is None or merit > record.merit:
                        record.merit, record.best_epoch, record.validation = merit, epoch, validation
                        checkpoint.best = self._snapshot()
                    record.done = epoch == stage.epochs or epoch - record.best_epoch >= stage.patience
                if record.done:
                    self._restore(checkpoint.best)
                    checkpoint.weights, checkpoint.best, checkpoint.optimizer = checkpoint.best, {}, {}
                checkpoint.save(self.checkpoint_path)
                self.events.send.epoch_end(
                    stage=name, epoch=epoch, losses=losses, validation=validation, best=epoch == record.best_epoch
                )
        self.events.say(f"Kept epoch {record.best_epoch} of {record.epochs}.")

    def _epoch(
        self,
        name: str,
        stage: Stage,
        epoch: int,
        parameters: list[nn.Parameter],
        optimizer: torch.optim.Optimizer,
        advance: Callable[[int], None],
    ) -> dict[str, float]:
        # Each epoch has a seed of its own, so a resumed run needs no saved random state.
        generator = random.Random(f"{self.seed}/{name}/{epoch}")
        torch.manual_seed(generator.getrandbits(63))
        set_modes(self.model, self.model.recipe.trained(stage))
        batches = _batches(self.train, stage.batch_size, generator)
        weights = torch.tensor(list(stage.losses.values()), device=self.model.device)
        sums = torch.zeros(len(weights), device=self.model.device)
        for step, batch in enumerate(batches):
            for group in optimizer.param_groups:
                group["lr"] = _rate(stage, (epoch - 1 + (step + 0.5) / len(batches)) / stage.epochs)
            losses = torch.stack(list(compute_losses(self.model, batch, stage).values()))
            (losses * weights).sum().backward()
            if stage.clip:
                nn.utils.clip_grad_norm_(parameters, stage.clip, foreach=True)
            optimizer.step()
            optimizer.zero_grad()
            sums += losses.detach()
            advance(len(batch))
        if not sums.isfinite().all():
            raise MrgError(
                f"The loss stopped being finite in epoch {epoch} of the stage '{name}'. Lower stages.{name}.lr or "
                f"set stages.{name}.clip, and build again with --overwrite or another --out."
            )
        return dict(zip(stage.losses, (sums / len(batches)).tolist(), strict=True))
