"""Checking a stage's optimiser and schedule, and turning its keys into their arguments."""

import json
from collections.abc import Iterator, Sequence
from typing import Any

import torch
from pydantic import ConfigDict, TypeAdapter, ValidationError
from torch import nn

from mrg.core.errors import suggest
from mrg.core.optim.optimizers import OPTIMIZERS, REFUSED, STAGE_KEYS, arguments_of, make_optimizer
from mrg.core.optim.schedules import SCHEDULES, Position
from mrg.core.recipes.settings import Stage
from mrg.core.registry.options import check_options


def _option(stage: Stage, key: str) -> Any:
    """Convert one of `optimizer_options` to the type that torch declares, as a list to a tuple."""
    adapter = TypeAdapter(arguments_of(stage.optimizer)[key], config=ConfigDict(arbitrary_types_allowed=True))
    return adapter.validate_json(json.dumps(stage.optimizer_options[key], default=str), strict=True)


def optimizer_arguments(stage: Stage) -> dict[str, Any]:
    """Return the keyword arguments of a stage's optimiser."""
    of_stage = {"lr": stage.lr, "betas": tuple(stage.betas), "weight_decay": stage.weight_decay}
    taken = {key: value for key, value in of_stage.items() if key not in stage.ignored}
    return taken | {key: _option(stage, key) for key, value in stage.optimizer_options.items() if value is not None}


def learning_rate(stage: Stage, progress: float, epoch: int = 0, scores: Sequence[float] = ()) -> float:
    """Return the rate at `progress` through the stage, strictly between 0 and 1, after `epoch` epochs' `scores`."""
    schedule = SCHEDULES[stage.schedule]
    warmup = schedule.warmup if stage.warmup is None else stage.warmup
    options = {name: value for name, value in stage.schedule_options.items() if value is not None}
    ramp = min(1, progress / warmup) if warmup and schedule.ramps else 1
    return stage.lr * ramp * schedule.factor(Position(progress, warmup, epoch, scores), **options)


def _option_problems(stage: Stage, where: str) -> Iterator[str]:
    valid = [key for key in arguments_of(stage.optimizer) if key not in STAGE_KEYS]
    for key, value in stage.optimizer_options.items():
        if key in STAGE_KEYS and key not in stage.ignored:
            yield f"{where}.{key}: give it as a key of the stage itself."
        elif key not in valid:
            yield f"{where}.{key}: not an option of '{stage.optimizer}' here. {suggest(key, valid)}"
        elif value is not None:
            try:
                _option(stage, key)
            except ValidationError as error:
                yield f"{where}.{key}: {value!r} will not do: {error.errors()[0]['msg'].lower()}."


def _trial_problems(stage: Stage, where: str) -> Iterator[str]:
    """Take one step on a small layer, as torch checks some values only then."""
    if stage.optimizer_options.get("dampening") and not stage.optimizer_options.get("momentum"):
        yield f"{where}.dampening: it has no effect without 'momentum'."
    layer = nn.ParameterList([torch.ones(2, 2)])
    layer[0].grad = torch.ones(2, 2)
    try:
        make_optimizer(stage.optimizer, optimizer_arguments(stage), layer, {}).step()
    except (ValueError, RuntimeError, TypeError, ArithmeticError) as error:
        yield f"{where}: '{stage.optimizer}' refuses them: {str(error).rstrip('.')}."


def _optimizer_problems(stage: Stage, where: str) -> Iterator[str]:
    name = stage.optimizer
    if name not in OPTIMIZERS:
        why = f"cannot be used: {REFUSED[name]}." if name in REFUSED else f"is unknown. {suggest(name, OPTIMIZERS)}"
        yield f"{where}.optimizer: '{name}' {why}"
        return
    for key in stage.ignored:
        if key in stage.model_fields_set:
            yield f"{where}.{key}: '{name}' has no such setting. Remove it, with null if it is inherited."
    if name == "rprop" and (stage.schedule != "constant" or stage.warmup):
        yield f"{where}.schedule: 'rprop' reads the rate at its first step only. Use 'constant', without warm-up."
    if stage.optimizer_options:
        where = f"{where}.optimizer_options"
        yield from list(_option_problems(stage, where)) or _trial_problems(stage, where)


def _schedule_problems(stage: Stage, where: str) -> list[str]:
    if stage.schedule not in SCHEDULES:
        return [f"{where}.schedule: '{stage.schedule}' is unknown. {suggest(stage.schedule, SCHEDULES)}"]
    problems: list[str] = []
    schedule = SCHEDULES[stage.schedule].factor
    options = check_options(schedule, stage.schedule_options, f"{where}.schedule_options", problems)
    if stage.schedule == "inverse-sqrt" and stage.warmup == 0:
        problems.append(f"{where}.warmup: 'inverse-sqrt' falls from the end of the warm-up, so it needs one.")
    if stage.schedule == "plateau" and stage.average:
        problems.append(f"{where}.schedule: 'plateau' needs each epoch's validation, which 'average' leaves out.")
    if stage.schedule == "plateau" and options.get("patience", 0) + 1 >= stage.patience:
        problems.append(f"{where}.patience: the stage would stop before 'plateau' lowers the rate. Raise it.")
    return problems


def optimization_problems(stage: Stage, where: str) -> list[str]:
    """List what is wrong with a stage's optimiser and schedule. `where` is the stage's key in the recipe."""
    return [*_optimizer_problems(stage, where), *_schedule_problems(stage, where)]
