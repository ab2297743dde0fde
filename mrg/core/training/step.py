"""One step of the optimiser, however its batch is divided among passes and processes."""

from collections.abc import Sequence
from contextlib import nullcontext
from itertools import groupby

import torch
from torch import Tensor, nn
from torch.nn.parallel import DistributedDataParallel

from mrg.core.device import computing_in, send
from mrg.core.distributed import DistributedContext
from mrg.core.modeling.model import Model
from mrg.core.recipes.recipe import WORDS
from mrg.core.recipes.settings import Stage
from mrg.core.training.losses import Example, compute_losses


class _Losses(nn.Module):
    def __init__(self, model: Model, stage: Stage) -> None:
        super().__init__()
        self.model, self.stage = model, stage

    def forward(self, *, examples: Sequence[Example]) -> Tensor:
        with computing_in(self.model.recipe.precision, self.model.device):
            losses = compute_losses(self.model, examples, self.stage)
        return torch.stack([loss.float() for loss in losses.values()])


class TrainingStep:
    """Trains the parameters that require a gradient when it is made."""

    def __init__(self, model: Model, stage: Stage, team: DistributedContext) -> None:
        self._stage, self._team, self._device = stage, team, model.device
        self._parameters = [parameter for parameter in model.parameters() if parameter.requires_grad]
        kind = torch.optim.AdamW if stage.optimizer == "adamw" else torch.optim.Adam
        betas = (stage.betas[0], stage.betas[1])
        factors = {p: factor for name, factor in stage.lr_factors.items() for p in model.parts[name].parameters()}
        runs = groupby(self._parameters, lambda parameter: factors.get(parameter, 1.0))
        groups = [{"params": list(parameters), "factor": factor} for factor, parameters in runs]
        self.optimizer = kind(groups, stage.lr, betas, weight_decay=stage.weight_decay, fused=True)
        self._scaler = torch.amp.GradScaler(model.device.type, enabled=model.recipe.precision == "fp16")
        self._losses = _Losses(model, stage)
        # A batch without indications or priors leaves some parameters unused.
        self._shared = DistributedDataParallel(self._losses, find_unused_parameters=True) if team.size > 1 else None

    def _shares(self, piece: Sequence[Example], batch: Sequence[Example]) -> list[float]:
        """What each loss of `piece` counts for in the batch's: that of words is a mean over tokens, not studies."""
        tokens = sum(len(example.tokens) for example in piece) / sum(len(example.tokens) for example in batch)
        return [tokens if name == WORDS else len(piece) / len(batch) for name in self._stage.losses]

    def step(self, batch: Sequence[Example], rate: float) -> Tensor:
        """Returns this process's part of each loss, without waiting for the device."""
        stage, own = self._stage, self._team.shard(batch)
        size = stage.micro_batch_size or len(batch)
        # A process with no share must still join in averaging the gradients, so it passes one study, weighed zero.
        pieces = [own[begin : begin + size] for begin in range(0, len(own), size)] or [[]]
        parts = []
        for piece in pieces:
            factors = torch.tensor([self._shares(piece, batch), list(stage.losses.values())], dtype=torch.float32)
            shares, weights = send(factors, self._device)
            with self._shared.no_sync() if self._shared and piece is not pieces[-1] else nullcontext():
                losses = (self._shared or self._losses)(examples=piece or batch[:1]) * shares
                self._scaler.scale((losses * weights).sum() * self._team.size).backward()
            parts.append(losses.detach())
        if stage.clip:
            self._scaler.unscale_(self.optimizer)
            nn.utils.clip_grad_norm_(self._parameters, stage.clip, foreach=True)
        for group in self.optimizer.param_groups:
            group["lr"] = rate * group["factor"]
        self._scaler.step(self.optimizer)
        self._scaler.update()
        self.optimizer.zero_grad()
        return torch.stack(parts).sum(0)
