"""The trainer: it runs a recipe's stages for one model, and keeps the best checkpoint of each."""

import math
import random
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from mrg.core.batching.loader import StudyDataset
from mrg.core.errors import MrgError
from mrg.core.modeling.ensemble import Ensemble
from mrg.core.recipes.optimization import learning_rate
from mrg.core.recipes.settings import Stage
from mrg.core.training.checkpoint import Checkpoint, EpochProgress, StageRecord
from mrg.core.training.stage import TrainingStage
from mrg.core.training.validation import Validator

Watch = Callable[[str, int, Callable[[], float]], None]
"""Is told a stage's name and each epoch's number, with a function that validates the model. It may raise, to stop."""


def _first_kept(stage: Stage) -> int:
    return max(1, min(stage.min_epochs, stage.epochs))


class Trainer:
    """Trains one `member` of an ensemble, from its checkpoint at `path` if there is one."""

    def __init__(
        self,
        ensemble: Ensemble,
        dataset: StudyDataset,
        validator: Validator,
        path: Path,
        *,
        seed: int,
        member: int = 0,
        watch: Watch | None = None,
    ) -> None:
        self._ensemble, self._model, self._device = ensemble, ensemble.model, ensemble.device
        self._dataset, self._validator, self._path, self._seed, self._member = dataset, validator, path, seed, member
        self._events, self._distributed = validator.events, validator.distributed
        self._checkpoint, self._watch = Checkpoint.load(path), watch
        self._trainable_state: dict[str, Tensor] = {}
        """All that a stage can alter. The rest is made again from the recipe."""
        for name, component in self._model.parts.items():
            if learned := {key: p for key, p in component.named_parameters(name) if p.requires_grad}:
                self._trainable_state |= learned | dict(component.named_buffers(name))

    def fit(self) -> dict[str, Any]:
        """Run the stages that are not done, and return the record of each."""
        self._restore(self._checkpoint.weights)
        for name, settings in self._model.recipe.stages.items():
            needs_boxes = self._model.recipe.learns_boxes_alone(settings)
            if needs_boxes and not (self._model.located and self._dataset.with_boxes()):
                continue
            if not self._checkpoint.stages.setdefault(name, StageRecord()).done:
                stage = TrainingStage(self._ensemble, name, self._dataset, self._validator.utility, self._distributed)
                with closing(stage):
                    self._run_stage(stage)
        self._model.eval()
        self._validator.calibrate(self._ensemble)
        return self._checkpoint.records()

    def _label(self, stage: TrainingStage) -> str:
        return f"{stage.name}, member {self._member + 1}" if self._member else stage.name

    def _snapshot(self) -> dict[str, Tensor]:
        return {name: tensor.detach().to("cpu", copy=True) for name, tensor in self._trainable_state.items()}

    @torch.no_grad()
    def _restore(self, weights: dict[str, Tensor]) -> None:
        for name, tensor in weights.items():
            self._trainable_state[name].copy_(tensor)

    def _run_stage(self, stage: TrainingStage) -> None:
        settings, checkpoint, size, label = stage.settings, self._checkpoint, len(stage.dataset), self._label(stage)
        record, optimizer = checkpoint.stages[stage.name], stage.update.optimizer
        if checkpoint.optimizer:  # Adagrad begins with a state, which an empty one would erase.
            optimizer.load_state_dict(optimizer.state_dict() | {"state": checkpoint.optimizer})
        if checkpoint.scaler:
            stage.update.scaler.load_state_dict(checkpoint.scaler)
        parameters = sum(p.numel() for p in stage.parameters)
        self._events.send.stage_start(stage=label, epochs=settings.epochs, parameters=parameters)
        done = record.epochs * size + min(size, checkpoint.progress.steps * settings.batch_size)
        with self._events.task(f"Training ({label})", settings.epochs * size, done) as advance:
            while not record.done:
                stage.set_modes()
                losses = self._train_epoch(stage, advance)
                self._distributed.broadcast(
                    t for t in self._trainable_state.values() if not isinstance(t, nn.Parameter)
                )
                self._capture(stage, losses, EpochProgress())
                record.epochs += 1
                validation = self._keep_best(settings, record)
                if record.done:
                    self._restore(checkpoint.best)
                    checkpoint.weights = checkpoint.best
                    checkpoint.best, checkpoint.optimizer, checkpoint.scaler, checkpoint.scores = {}, {}, {}, []
                self._save()
                best = record.epochs == record.best_epoch
                self._events.send.epoch_end(
                    stage=label, epoch=record.epochs, losses=losses, validation=validation, best=best
                )
                if self._watch and not record.done:
                    self._watch(
                        stage.name, record.epochs, lambda: self._validator.validate(self._ensemble, settings)[0]
                    )
        averaged = settings.average and _first_kept(settings) < record.epochs
        kept = f"the mean of epochs {_first_kept(settings)} to" if averaged else f"epoch {record.best_epoch} of"
        self._events.say(f"Kept {kept} {record.epochs}.")

    def _train_epoch(self, stage: TrainingStage, advance: Callable[[int], None]) -> dict[str, float]:
        """Take the epoch's remaining steps, and return the mean of each loss over all of them."""
        settings, progress, label = stage.settings, self._checkpoint.progress, self._label(stage)
        epoch = self._checkpoint.stages[stage.name].epochs + 1
        shuffling = random.Random(f"{self._seed}/{label}/{epoch}")
        torch.manual_seed(shuffling.getrandbits(63) + self._distributed.rank)
        steps = stage.dataset.shuffled(settings.batch_size, settings.copies, shuffling, settings.drop_views)
        self._restore_random_state()
        total = torch.zeros(len(settings.losses), device=self._device)
        if progress.steps and self._distributed.is_main:
            total += torch.tensor(progress.sums, device=self._device)
        unlogged: list[Tensor] = []
        for taken, batches in enumerate(stage.loader.load(steps[progress.steps :]), progress.steps + 1):
            share = (epoch - 1 + (taken - 0.5) / len(steps)) / settings.epochs
            rate = learning_rate(settings, share, epoch - 1, self._checkpoint.scores)
            unlogged.append(stage.update(batches, rate))
            total += unlogged[-1]
            advance(len(steps[taken - 1]))
            if taken % settings.log_steps == 0:
                losses = self._summed(settings, torch.stack(unlogged).mean(0))
                self._require_finite(stage, losses)
                step = (epoch - 1) * len(steps) + taken
                self._events.send.step_end(stage=label, epoch=epoch, step=step, losses=losses, lr=rate)
                unlogged.clear()
            if taken % settings.checkpoint_steps == 0 and taken < len(steps):
                sums = self._summed(settings, total)
                self._capture(stage, sums, EpochProgress(taken, list(sums.values())))
                self._save()
        return self._summed(settings, total / len(steps))

    def _summed(self, stage: Stage, losses: Tensor) -> dict[str, float]:
        """Add up the processes' parts of each loss."""
        return dict(zip(stage.losses, torch.stack(self._distributed.gather(losses.cpu())).sum(0).tolist(), strict=True))

    def _require_finite(self, stage: TrainingStage, losses: dict[str, float]) -> None:
        if not all(map(math.isfinite, losses.values())) or not all(p.isfinite().all() for p in stage.parameters):
            epoch = self._checkpoint.stages[stage.name].epochs + 1
            raise MrgError(
                f"The loss stopped being finite in epoch {epoch} of the stage '{stage.name}'. Any "
                f"earlier checkpoint is kept. Lower stages.{stage.name}.lr or set stages.{stage.name}.clip, and build "
                "again with --overwrite or another --out."
            )

    def _capture(self, stage: TrainingStage, losses: dict[str, float], progress: EpochProgress) -> None:
        """Bring the checkpoint up to date. An epoch begins from a seed of its own, and so needs no random state."""
        self._require_finite(stage, losses)
        checkpoint, kind = self._checkpoint, self._device.type
        checkpoint.weights, checkpoint.progress = self._snapshot(), progress
        checkpoint.optimizer = stage.update.optimizer.state_dict()["state"]
        checkpoint.scaler = stage.update.scaler.state_dict()
        states = self._distributed.gather(self._random_module().get_rng_state()) if progress.steps else []
        checkpoint.random = {f"{rank}.{kind}": state for rank, state in enumerate(states)}

    def _random_module(self) -> Any:
        return torch.cuda if self._device.type == "cuda" else torch

    def _restore_random_state(self) -> None:
        if (state := self._checkpoint.random.get(f"{self._distributed.rank}.{self._device.type}")) is not None:
            self._random_module().set_rng_state(state)

    def _save(self) -> None:
        self._distributed.run_on_main(lambda: self._checkpoint.save(self._path))

    def _keep_best(self, stage: Stage, record: StageRecord) -> dict[str, float]:
        """Update the best weights, or their running mean, after an epoch. Returns any validation figures."""
        checkpoint, epoch, count = self._checkpoint, record.epochs, record.epochs - _first_kept(stage) + 1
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
        score, validation = self._validator.validate(self._ensemble, stage)
        checkpoint.scores.append(score)
        if record.score is None or score > record.score:
            record.score, record.best_epoch, record.validation = score, epoch, validation
            checkpoint.best = self._snapshot()
        record.done = epoch == stage.epochs or epoch - record.best_epoch >= stage.patience
        return validation
