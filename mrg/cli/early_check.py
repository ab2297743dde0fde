"""Finding the mistakes of a recipe that show without importing a plugin, and so without waiting for torch."""

import json
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from pydantic import NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt, TypeAdapter, ValidationError

from mrg.core.errors import MrgError, suggest, together
from mrg.core.recipes.catalog import locate
from mrg.core.recipes.layers import Tree, override, read_layers, with_default_plugins
from mrg.core.recipes.sections import read_settings, unknown_keys
from mrg.core.registry.discovery import Kind, installed
from mrg.core.registry.options import explain
from mrg.core.registry.signatures import annotations_in_source

_CORE_KEYS = ("use", "reads", "frozen", "feature_precision", "grid", "finetune")
_PLAIN_TYPES: dict[str, Any] = {
    **{kind.__name__: kind for kind in (int, float, bool, str)},
    **{"PositiveInt": PositiveInt, "NonNegativeInt": NonNegativeInt},
    **{"PositiveFloat": PositiveFloat, "NonNegativeFloat": NonNegativeFloat},
}
_NAMED: tuple[Kind, ...] = ("encoder", "fusion", "reranker", "guard")
_SINGLE: tuple[Kind, ...] = ("decoder", "retriever", "interpreter")
_LISTED: tuple[Kind, ...] = ("deidentifier", "labeler", "metric")


def _plugin_entries(tree: Tree) -> Iterator[tuple[Kind, str, object]]:
    for kind in _NAMED:
        group = tree.get(f"{kind}s")
        yield from (
            (kind, f"{kind}s.{name}", entry) for name, entry in (group if isinstance(group, dict) else {}).items()
        )
    yield from ((kind, kind, tree.get(kind)) for kind in _SINGLE)
    for kind in _LISTED:
        entries = given if isinstance(given := tree.get(f"{kind}s"), list) else [given]
        yield from ((kind, f"{kind}s[{number}]", entry) for number, entry in enumerate(entries))


def _plugin_problems(kind: Kind, where: str, entry: object) -> Iterator[str]:
    given = entry if isinstance(entry, dict) else {"use": entry}
    if not isinstance(use := given.get("use"), str):
        return
    try:
        options = annotations_in_source(installed().find(kind, use).target, "__init__")
    except MrgError as error:
        yield f"{where}.use: {error}"
        return
    for name, value in given.items():
        if options is None or name in _CORE_KEYS:
            continue
        if name not in options:
            yield f"{where}.{name}: unknown option. {suggest(name, options)}"
        elif value is not None and options[name] in _PLAIN_TYPES:
            try:
                TypeAdapter(_PLAIN_TYPES[options[name]]).validate_json(json.dumps(value, default=str), strict=True)
            except ValidationError as error:
                yield f"{where}.{name}: {explain(error, value)}"


def check_early(name: str | Path, overrides: Mapping[str, Any]) -> None:
    """Raise for faults of syntax, keys, plugins' names and plain values. `load_recipe` finds these and the rest."""
    tree, problems = with_default_plugins(override(read_layers(locate(str(name))), overrides)), list[str]()
    if keys := annotations_in_source("mrg.core.recipes.recipe:Recipe"):
        problems += unknown_keys(tree, keys)
    read_settings(tree, problems)
    problems += [problem for entry in _plugin_entries(tree) for problem in _plugin_problems(*entry)]
    if problems:
        error = together(f"The recipe {name} cannot be built", problems)
        raise MrgError(f"{error}\nThe wiring, and the values that a plugin judges, are checked once these are mended.")
