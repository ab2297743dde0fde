"""A search space: for each of some recipe keys, a list of choices or a range of numbers."""

import json
import os
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from itertools import product
from math import isfinite, prod
from pathlib import Path
from typing import Any

from optuna.distributions import BaseDistribution, CategoricalDistribution, FloatDistribution, IntDistribution

from mrg.core.data.settings import IMAGE_KEYS
from mrg.core.errors import MrgError, suggest, together
from mrg.core.io.text import read_text
from mrg.core.io.yaml import parse
from mrg.core.recipes.recipe import Recipe

Load = Callable[[Mapping[str, Any]], Recipe]
"""Loads the recipe with overrides, or raises its faults."""

_RANGE_KEYS = ("low", "high", "log", "step")
_OF_SCORING = ("data", "metrics", "protocol", "extractor", "val_studies")
_FORMS = "Give a list of choices, such as [1, 3], or a range, such as {low: 1e-4, high: 1e-2, log: true}."


def read_space(source: str) -> object:
    """Read a search space from a YAML file, or from its text."""
    if source.lstrip().startswith("{"):
        return parse(source, "The search space")
    if not os.path.isfile(source):  # noqa: PTH113
        raise MrgError(f"The search space {source} is no file. Give one, or YAML such as '{{search.beams: [1, 3]}}'.")
    return parse(read_text(Path(source)), source)


def _flat(given: Mapping[str, Any], above: str = "") -> Iterator[tuple[str, Any]]:
    """Yield dotted keys, whether they are written so or nested as in a recipe."""
    for key, value in given.items():
        if isinstance(value, Mapping) and value and value.keys().isdisjoint(_RANGE_KEYS):
            yield from _flat(value, f"{above}{key}.")
        else:
            yield f"{above}{key}", value


def _fault(load: Load, overrides: Mapping[str, Any]) -> str | None:
    try:
        load(overrides)
    except MrgError as error:
        return error.message
    return None


def _range(key: str, given: Mapping[str, Any], load: Load) -> BaseDistribution:
    if unknown := [name for name in given if name not in _RANGE_KEYS]:
        raise ValueError(f"a range has no '{unknown[0]}'. {suggest(str(unknown[0]), _RANGE_KEYS)}")
    numbers: list[Any] = [given.get("low"), given.get("high"), given.get("step", 1)]
    log = given.get("log", False)
    if not all(type(number) in (int, float) and isfinite(number) for number in numbers) or not isinstance(log, bool):
        raise ValueError(f"a range needs the numbers low and high, and may have a step, or log: true. {_FORMS}")
    low, high, step = numbers
    if low >= high or (log and (low <= 0 or "step" in given)):
        raise ValueError("low must be below high. With log, it must be above 0, and there can be no step.")
    # {low: 0, high: 1} means any number between them, if the key takes one.
    if all(type(number) is int for number in numbers) and ("step" in given or _fault(load, {key: low + 0.5})):
        return IntDistribution(low, high, log, step)
    return FloatDistribution(low, high, log, given.get("step"))


def _distribution(key: str, given: Any, load: Load) -> BaseDistribution:
    if key.partition(".")[0] in _OF_SCORING and key not in (f"data.{name}" for name in IMAGE_KEYS):
        raise ValueError("it changes what is scored, so the trials would not compare. Give it one value.")
    if isinstance(given, Mapping):
        return _range(key, given, load)
    if not isinstance(given, list | tuple | range) or not given:
        raise ValueError(f"{given!r} is nothing to search. {_FORMS}")
    # Optuna stores only numbers and texts, and a choice may be a whole plugin.
    return CategoricalDistribution(list(dict.fromkeys(json.dumps(choice, ensure_ascii=False) for choice in given)))


def _values(distribution: Any) -> list[Any] | range | None:
    """List a distribution's values, as Optuna holds them. None if they are countless."""
    if isinstance(distribution, CategoricalDistribution):
        return list(distribution.choices)
    is_whole = isinstance(distribution, IntDistribution)
    return range(distribution.low, distribution.high + 1, distribution.step) if is_whole else None


def _ends(distribution: Any) -> list[Any]:
    is_choice = isinstance(distribution, CategoricalDistribution)
    return list(distribution.choices) if is_choice else [distribution.low, distribution.high]


def _as_param(distribution: Any, value: object) -> object:
    """Return a recipe's value as Optuna holds it, or None if the distribution does not have it."""
    if isinstance(distribution, CategoricalDistribution):
        return next((choice for choice in distribution.choices if json.loads(str(choice)) == value), None)
    if not (isinstance(value, int | float) and distribution.low <= value <= distribution.high):
        return None
    steps = (value - distribution.low) / distribution.step if distribution.step else 0
    return value if abs(steps - round(steps)) < 1e-8 else None


@dataclass(frozen=True)
class Space:
    """The keys to search. A point's `params` are as Optuna holds them, and its `overrides` as a recipe takes them."""

    distributions: dict[str, BaseDistribution]

    @classmethod
    def read(cls, given: object, load: Load) -> "Space":
        """Make a space from plain data, and raise all its faults together."""
        if not isinstance(given, Mapping) or not given:
            raise MrgError(f"The search space must map one or more recipe keys to what is tried. {_FORMS}")
        distributions, problems = {}, []
        for key, value in _flat(given):
            try:
                distributions[key] = _distribution(key, value, load)
            except (ValueError, TypeError) as error:
                problems.append(f"{key}: {error}")
        if problems := problems or list(cls(distributions)._refused_values(load)):
            raise together("The search space will not do", problems)
        return cls(distributions)

    def _refused_values(self, load: Load) -> Iterator[str]:
        """Yield the fault of each key with a choice or a bound that fits neither the recipe nor the other keys'."""
        ends = {key: _ends(distribution) for key, distribution in self.distributions.items()}
        contexts = [{key: values[place] for key, values in ends.items()} for place in (0, -1)]
        for key, values in ends.items():
            for value in values:
                fault = _fault(load, self.overrides({key: value}))
                if fault and all(_fault(load, self.overrides(context | {key: value})) for context in contexts):
                    yield f"{key}={value}: {fault}"
                    break

    def overrides(self, params: Mapping[str, Any]) -> dict[str, Any]:
        """Return a point as overrides. A real number keeps three digits, so that the best recipe reads well."""

        def value(key: str) -> Any:
            if isinstance(distribution := self.distributions[key], FloatDistribution):
                rounded = float(f"{params[key]:.{12 if distribution.step else 3}g}")
                return min(max(rounded, distribution.low), distribution.high)
            return json.loads(params[key]) if isinstance(distribution, CategoricalDistribution) else params[key]

        return {key: value(key) for key in self.distributions if key in params}

    def start(self, recipe: Recipe) -> dict[str, Any]:
        """Return the recipe's own values, for those keys whose distributions have them."""
        own = dict(_flat(recipe.as_tree()))
        found = ((key, _as_param(each, own[key])) for key, each in self.distributions.items() if key in own)
        return {key: param for key, param in found if param is not None}

    def grid(self, most: int) -> list[dict[str, Any]] | None:
        """List every point, if there are no more than `most`."""
        axes = [axis for distribution in self.distributions.values() if (axis := _values(distribution))]
        if len(axes) < len(self.distributions) or prod(map(len, axes)) > most:
            return None
        return [dict(zip(self.distributions, point, strict=True)) for point in product(*axes)]
