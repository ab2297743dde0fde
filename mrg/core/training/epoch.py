"""One pass over the training split."""

import math
import random
from collections.abc import Callable, Sequence
from dataclasses import replace

import torch

from mrg.core.distributed import DistributedContext
from mrg.core.recipes.settings import Stage
from mrg.core.training.losses import Example
from mrg.core.training.step import TrainingStep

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
    peak = stage.lr * min(1, progress / _WARM_UP)
    return peak * (1 + math.cos(math.pi * progress)) / 2 if stage.schedule == "cosine" else peak * (1 - progress)


def train_epoch(
    stepper: TrainingStep,
    examples: Sequence[Example],
    stage: Stage,
    epoch: int,
    seed: str,
    team: DistributedContext,
    advance: Callable[[int], None],
) -> dict[str, float]:
    """Returns the mean of each loss. An epoch has a seed of its own, so a resumed run needs no random state."""
    generator = random.Random(f"{seed}/{epoch}")
    torch.manual_seed(generator.getrandbits(63) + team.rank)
    if stage.augment:
        examples = [
            replace(each, sample=each.sample.augmented(generator.randint(0, stage.augment))) for each in examples
        ]
    batches, losses = _batches(examples, stage.batch_size, generator), []
    for step, batch in enumerate(batches):
        losses.append(stepper.step(batch, _rate(stage, (epoch - 1 + (step + 0.5) / len(batches)) / stage.epochs)))
        advance(len(batch))
    means = torch.stack(team.gather(torch.stack(losses).mean(0).cpu())).sum(0)
    return dict(zip(stage.losses, means.tolist(), strict=True))
