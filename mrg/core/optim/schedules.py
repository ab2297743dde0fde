"""Learning rate schedules. None keeps state, so a resumed run has the rates of an unbroken one."""

import math
from collections.abc import Sequence
from typing import Annotated, ClassVar, NamedTuple

from pydantic import Field, NonNegativeInt, PositiveFloat, PositiveInt

Decay = Annotated[float, Field(gt=0, lt=1)]
Divisor = Annotated[float, Field(ge=1)]


class Position(NamedTuple):
    """Where a step lies in its stage."""

    progress: float
    """From 0 to 1."""
    epoch: int = 0
    """The epochs that are finished."""
    scores: Sequence[float] = ()
    """Those epochs' validation scores, for which higher is better."""


class Schedule:
    """A constant rate, and the base class. A schedule's options are its constructor's keyword-only parameters."""

    warmup: ClassVar[float] = 0.0
    """The share of the stage that warms up, unless the recipe gives one."""

    def rate(self, peak: float, warmup: float, at: Position) -> float:
        return peak * (min(1, at.progress / warmup) if warmup else 1) * self.decay(at)

    def decay(self, at: Position) -> float:
        return 1.0


class Cosine(Schedule):
    warmup = 0.05

    def decay(self, at: Position) -> float:
        return (1 + math.cos(math.pi * at.progress)) / 2


class Linear(Schedule):
    warmup = 0.05

    def decay(self, at: Position) -> float:
        return 1 - at.progress


class Polynomial(Linear):
    def __init__(self, *, power: PositiveFloat = 2.0) -> None:
        self.power = power

    def decay(self, at: Position) -> float:
        return super().decay(at) ** self.power


class InverseSqrt(Schedule):
    warmup = 0.05

    def rate(self, peak: float, warmup: float, at: Position) -> float:
        return peak * min(at.progress / warmup, math.sqrt(warmup / at.progress))


class Step(Schedule):
    def __init__(self, *, step_size: PositiveInt, gamma: Decay = 0.1) -> None:
        self.step_size, self.gamma = step_size, gamma

    def decay(self, at: Position) -> float:
        return self.gamma ** (at.epoch // self.step_size)


class MultiStep(Schedule):
    def __init__(self, *, milestones: Annotated[list[PositiveInt], Field(min_length=1)], gamma: Decay = 0.1) -> None:
        self.milestones, self.gamma = milestones, gamma

    def decay(self, at: Position) -> float:
        return self.gamma ** sum(milestone <= at.epoch for milestone in self.milestones)


class Exponential(Step):
    def __init__(self, *, gamma: Decay) -> None:
        super().__init__(step_size=1, gamma=gamma)


class OneCycle(Schedule):
    warmup = 0.3

    def __init__(self, *, div_factor: Divisor = 25.0, final_div_factor: Divisor = 1e4) -> None:
        self.first, self.last = 1 / div_factor, 1 / (div_factor * final_div_factor)

    def rate(self, peak: float, warmup: float, at: Position) -> float:
        if at.progress < warmup:
            start, end, share = self.first, 1.0, at.progress / warmup
        else:
            start, end, share = 1.0, self.last, (at.progress - warmup) / (1 - warmup)
        return peak * (end + (start - end) * (1 + math.cos(math.pi * share)) / 2)


class Plateau(Schedule):
    def __init__(self, *, factor: Decay = 0.1, patience: NonNegativeInt = 2) -> None:
        self.factor, self.patience = factor, patience

    def decay(self, at: Position) -> float:
        best, waited, reductions = -math.inf, 0, 0
        for score in at.scores:
            best, waited = (score, 0) if score > best else (best, waited + 1)
            if waited > self.patience:
                waited, reductions = 0, reductions + 1
        return self.factor**reductions


SCHEDULES: dict[str, type[Schedule]] = {
    "constant": Schedule,
    "cosine": Cosine,
    "linear": Linear,
    "polynomial": Polynomial,
    "inverse-sqrt": InverseSqrt,
    "step": Step,
    "multi-step": MultiStep,
    "exponential": Exponential,
    "one-cycle": OneCycle,
    "plateau": Plateau,
}
