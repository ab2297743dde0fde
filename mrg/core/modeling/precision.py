"""Settling a recipe's `precision` for a build on a device, and for drafting with a stored run."""

from collections.abc import Mapping
from typing import Any

import torch

from mrg.core.device import cpu_has_bf16
from mrg.core.distributed import SINGLE_PROCESS, DistributedContext
from mrg.core.modeling.model import Model
from mrg.core.recipes.recipe import Recipe

EARLIER_PRECISION = "earlier_precision"
"""The key of `run.json` that gives the precision of a build's first part, if it was resumed in another."""


def building_precision(model: Model, device: torch.device, distributed: DistributedContext = SINGLE_PROCESS) -> str:
    """Return the precision in which a new model is trained. On CPUs it is bf16 only if every process can compute it."""
    asked = model.recipe.precision
    if device.type == "cuda":
        return "fp32" if asked == "auto" else asked
    gains = any(part.supports_bf16 or part.trains_in_bf16 for part in model.parts.values())
    wanted = device.type == "cpu" and asked != "fp32" and gains
    return "bf16" if wanted and all(distributed.gather(cpu_has_bf16())) else "fp32"


def resumed_precision(asked: str, saved: Mapping[str, Any], available: str) -> dict[str, str]:
    """Return the record's keys for a resumed build. With `auto` it stays in fp32, and in bf16 wherever it can."""
    last = saved.get("precision", "fp32" if asked == "auto" else available)
    precision = "fp32" if (asked, last) == ("auto", "fp32") else available
    first = saved.get(EARLIER_PRECISION, last)
    return {"precision": precision} | ({EARLIER_PRECISION: first} if first != precision else {})


def is_too_coarse(record: Mapping[str, Any], recipe: Recipe) -> bool:
    """Tell whether the recipe demands fp32, and some of the run with this `run.json` was computed in less."""
    return recipe.precision == "fp32" and any(
        record.get(key, "fp32") != "fp32" for key in ("precision", EARLIER_PRECISION)
    )


def drafting_precision(recipe: Recipe, record: Mapping[str, Any], device: torch.device) -> str:
    """Return the precision in which a run drafts. On a CPU it is that of its build, or fp32 if the CPU lacks that."""
    if device.type == "cuda":
        return "fp32" if recipe.precision == "auto" else recipe.precision
    built_in_bf16 = record.get("precision") == "bf16" and recipe.precision != "fp32"
    return "bf16" if built_in_bf16 and cpu_has_bf16() else "fp32"
