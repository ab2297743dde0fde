"""Stages with each optimiser and schedule."""

from mrg.core.recipes.settings import Stage

OPTIONS = {
    "sgd": {"momentum": 0.9, "nesterov": True},
    "rmsprop": {"momentum": 0.5, "centered": True},
    "adam": {"amsgrad": True},
    "rprop": {"etas": [0.4, 1.1]},
    "step": {"step_size": 2},
    "multi-step": {"milestones": [1, 3]},
    "exponential": {"gamma": 0.5},
    "plateau": {"patience": 0},
}


def stage(optimizer="adam", schedule="constant", **keys):
    options = {"optimizer_options": OPTIONS.get(optimizer, {}), "schedule_options": OPTIONS.get(schedule, {})}
    return Stage(losses={"decoder.words": 1}, optimizer=optimizer, schedule=schedule, **options | keys)
