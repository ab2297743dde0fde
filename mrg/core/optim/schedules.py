"""Learning rate schedules by name, computed by `torch.optim.lr_scheduler`.

A schedule is a function from a step's position to a factor of the stage's rate, and its options are its keyword-only
parameters. Each call asks a new scheduler, so a checkpoint needs no state of one to resume with the same rates.
"""

import math
from collections.abc import Callable, Sequence
from typing import Annotated, Any, NamedTuple

from pydantic import Field, NonNegativeInt, PositiveFloat, PositiveInt

Decay = Annotated[float, Field(gt=0, lt=1)]
Divisor = Annotated[float, Field(ge=1)]
Epochs = Annotated[list[PositiveInt], Field(min_length=1)]


class Position(NamedTuple):
    """Where a step lies in its stage."""

    progress: float
    """The share of the stage that is done at the middle of the step: strictly between 0 and 1."""
    warmup: float
    """The share of the stage over which the rate rises."""
    epoch: int
    """The number of epochs that are finished."""
    scores: Sequence[float]
    """Those epochs' validation scores, for which higher is better."""


def _factor(name: str, steps: Sequence[tuple[float, ...]], start: float = 0, **options: Any) -> float:
    """Step one of torch's schedulers from `start`, once with each tuple of arguments, and return its factor."""
    import torch  # Reading a recipe's settings needs only the schedules' names.

    optimizer = torch.optim.SGD([torch.zeros(1)], lr=1.0)  # A stand-in, whose rate is then the factor.
    scheduler = getattr(torch.optim.lr_scheduler, name)(optimizer, **options)
    optimizer.step()  # torch warns of a scheduler that steps first.
    scheduler.last_epoch = start
    for arguments in steps:
        scheduler.step(*arguments)
    return float(scheduler.get_last_lr()[0])


def _cosine(at: Position) -> float:
    # Unlike CosineAnnealingLR, this one can step to a fraction. Its first restart would follow the stage's end.
    return _factor("CosineAnnealingWarmRestarts", [(at.progress,)], T_0=1)


def _polynomial(at: Position, *, power: PositiveFloat = 2.0) -> float:
    return _factor("PolynomialLR", [()], total_iters=1 / at.progress, power=power)  # One long step.


def _inverse_sqrt(at: Position) -> float:
    # torch has none, and the one of transformers takes seconds to import.
    return math.sqrt(min(1, at.warmup / at.progress))


def _step(at: Position, *, step_size: PositiveInt, gamma: Decay = 0.1) -> float:
    return _factor("StepLR", [()] * at.epoch, step_size=step_size, gamma=gamma)


def _multi_step(at: Position, *, milestones: Epochs, gamma: Decay = 0.1) -> float:
    return _factor("MultiStepLR", [()] * at.epoch, milestones=milestones, gamma=gamma)


def _exponential(at: Position, *, gamma: Decay) -> float:
    return _factor("ExponentialLR", [()] * at.epoch, gamma=gamma)


def _one_cycle(at: Position, *, div_factor: Divisor = 25.0, final_div_factor: Divisor = 1e4) -> float:
    # A cycle of two steps runs from step 0 to step 1, as `progress` does, and peaks at 2 * pct_start - 1.
    peak = max(at.warmup, 1e-15)  # torch divides by it.
    cycle: dict[str, Any] = {"max_lr": 1.0, "total_steps": 2, "pct_start": (1 + peak) / 2, "cycle_momentum": False}
    return _factor(
        "OneCycleLR", [()], at.progress - 1, div_factor=div_factor, final_div_factor=final_div_factor, **cycle
    )


def _plateau(at: Position, *, factor: Decay = 0.1, patience: NonNegativeInt = 2) -> float:
    scores = [(score,) for score in at.scores]
    return _factor("ReduceLROnPlateau", scores, mode="max", factor=factor, patience=patience, threshold=0, eps=0)


class Schedule(NamedTuple):
    """A schedule's function, and how it warms up."""

    factor: Callable[..., float]
    warmup: float = 0.0
    """The share of the stage that warms up, unless the recipe gives one."""
    ramps: bool = True
    """Whether the rate also rises in a line from zero during the warm-up. False if `factor` has its own rise."""


SCHEDULES = {
    "constant": Schedule(lambda at: 1.0),
    "cosine": Schedule(_cosine, 0.05),
    "linear": Schedule(lambda at: _polynomial(at, power=1), 0.05),
    "polynomial": Schedule(_polynomial, 0.05),
    "inverse-sqrt": Schedule(_inverse_sqrt, 0.05),
    "step": Schedule(_step),
    "multi-step": Schedule(_multi_step),
    "exponential": Schedule(_exponential),
    "one-cycle": Schedule(_one_cycle, 0.3, ramps=False),
    "plateau": Schedule(_plateau),
}
