"""One training step: which components train, and the optimiser's update over micro-batches."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager, nullcontext

import torch
from torch import Tensor, nn
from torch.nn.parallel import DistributedDataParallel

from mrg.core.batching.loader import TrainingBatch
from mrg.core.device import attention_backends, computing_in, to_device
from mrg.core.distributed import SINGLE_PROCESS, DistributedContext
from mrg.core.modeling.model import Model
from mrg.core.optim.optimizers import make_optimizer
from mrg.core.recipes.optimization import optimizer_arguments
from mrg.core.recipes.recipe import WORDS
from mrg.core.training.allocator import keep_freed_memory
from mrg.core.training.losses import StageLosses


@contextmanager
def only_training(model: Model, trained: Collection[str]) -> Iterator[list[nn.Parameter]]:
    """Freeze the other components for the length of a stage. Yields the parameters that still train."""
    frozen = [component for name, component in model.parts.items() if name not in trained]
    held = [parameter for component in frozen for parameter in component.parameters() if parameter.requires_grad]
    dropouts = {rnn: rnn.dropout for component in frozen for rnn in component.modules() if isinstance(rnn, nn.RNNBase)}
    for parameter in held:
        parameter.requires_grad_(False)
    for rnn in dropouts:
        rnn.dropout = 0.0
    try:
        yield [parameter for parameter in model.parameters() if parameter.requires_grad]
    finally:
        for parameter in held:
            parameter.requires_grad_(True)
        for rnn, dropout in dropouts.items():
            rnn.dropout = dropout


def set_modes(model: Model, trained: Collection[str]) -> None:
    """Put the `trained` components in training mode, and the others in evaluation mode."""
    for name, component in model.parts.items():
        component.train(name in trained)
    # cuDNN gives no gradient through an RNN in eval mode. A frozen one has no dropout, so train mode is the same.
    for module in model.modules():
        if isinstance(module, nn.RNNBase):
            module.train()
        elif isinstance(module, nn.BatchNorm2d) and module.affine and not module.weight.requires_grad:
            module.eval()  # A frozen block of an encoder that trains keeps its statistics too.


class TrainingStep:
    """Updates the parameters that require a gradient when it is made."""

    def __init__(
        self, losses: StageLosses, device: torch.device, distributed: DistributedContext = SINGLE_PROCESS
    ) -> None:
        model, stage = losses.model, losses.stage
        self._stage, self._device, self._processes = stage, device, distributed.size
        self._precision = model.precision
        if device.type == "cpu":
            keep_freed_memory()
        self._parameters = [parameter for parameter in model.parameters() if parameter.requires_grad]
        factors = {p: factor for name, factor in stage.lr_factors.items() for p in model.parts[name].parameters()}
        self.optimizer = make_optimizer(stage.optimizer, optimizer_arguments(stage), model, factors)
        self.scaler = torch.amp.GradScaler(device.type, enabled=self._precision == "fp16")
        self._losses = losses
        # A batch without indications or priors leaves some parameters unused.
        self._ddp = DistributedDataParallel(losses, find_unused_parameters=True) if distributed.size > 1 else None
        self._weights = to_device(torch.tensor(list(stage.losses.values()), dtype=torch.float32), device)
        # Which of a micro-batch's shares each loss takes: that of words is a mean over tokens, not studies.
        self._share_of = to_device(torch.tensor([int(name == WORDS) for name in stage.losses]), device)

    def __call__(self, batches: Sequence[TrainingBatch], rate: float) -> Tensor:
        """Take one step, and return this process's part of each loss without waiting for the device."""
        parts = []
        for batch in batches:
            with self._ddp.no_sync() if self._ddp and batch is not batches[-1] else nullcontext():
                with computing_in(self._precision, self._device):
                    found = (self._ddp or self._losses)(batch)
                losses = torch.stack([loss.float() for loss in found.values()]) * batch.shares[self._share_of]
                with attention_backends():
                    self.scaler.scale((losses * self._weights).sum() * self._processes).backward()
            parts.append(losses.detach())
        if self._stage.clip:
            self.scaler.unscale_(self.optimizer)
            nn.utils.clip_grad_norm_(self._parameters, self._stage.clip, foreach=True)
        for group in self.optimizer.param_groups:
            group["lr"] = rate * group["factor"]
        self.scaler.step(self.optimizer)
        self.scaler.update()
        self.optimizer.zero_grad()
        return torch.stack(parts).sum(0)
