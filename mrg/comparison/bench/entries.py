"""The recipes of a bench, from names, patterns and sweeps, with the shipped baselines that the data supports."""

import itertools
import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from mrg.core.contracts.study import Study, is_earlier
from mrg.core.data.views import arrange
from mrg.core.errors import MrgError, together
from mrg.core.io.yaml import parse
from mrg.core.messages import setting
from mrg.core.recipes.catalog import locate, shipped
from mrg.core.recipes.loading import load_recipe
from mrg.core.recipes.recipe import Recipe
from mrg.core.registry.events import Events

_PROBE = "baselines/probe"


@dataclass(frozen=True)
class Entry:
    """One row of the results: a recipe, at one value of each sweep."""

    name: str
    folder: str
    recipe: Recipe
    seeds: int
    optional: bool = False
    """Whether the bench succeeds without it. The probe needs a download and topics, so it is, unless it was named."""
    variant_of: str | None = None
    """The name of the recipe that is swept."""


def parse_sweep(text: str) -> tuple[str, list[Any]]:
    """Read a `KEY=V1,V2` of the command line."""
    key, _, values = (part.strip() for part in text.partition("="))
    if not (key and values):
        raise MrgError(f"--sweep takes KEY=V1,V2, such as retriever.k=1,3, not '{text}'.")
    # As a YAML list, so that a value may hold commas of its own.
    return key, parse(f"[{values}]", f"--sweep {key}")


def matching(pattern: str) -> dict[Path, str]:
    """Return the shipped recipes that fit a pattern, and their names."""
    names = {recipe.path: recipe.name.removesuffix(".yaml") for recipe in shipped()}
    return {path: name for path, name in names.items() if fnmatchcase(name, pattern.removesuffix(".yaml"))}


def folder_name(*parts: str) -> str:
    """Join a recipe's name and its swept values into a name that is safe for a folder."""
    return re.sub(r"[^\w.+]+", "-", "-".join(parts)).strip("-.") or "recipe"


def _is_pattern(name: str) -> bool:
    return bool(re.search(r"[*?\[]", name)) and not Path(name).is_file()


def _named(name: str) -> dict[Path, str]:
    if _is_pattern(name):
        if recipes := matching(name):
            return recipes
        raise MrgError(f"No shipped recipe matches '{name}'. `mrg recipes` lists them.")
    path = locate(name)
    return {path: matching("*").get(path, path.stem)}


def _points(sweeps: Sequence[tuple[str, list[Any]]]) -> Iterator[dict[str, Any]]:
    keys = [key for key, _ in sweeps]
    return (dict(zip(keys, values, strict=True)) for values in itertools.product(*(values for _, values in sweeps)))


def _clashes(entries: Sequence[Entry]) -> Iterator[str]:
    # Some file systems ignore case.
    for folder, count in Counter(entry.folder.lower() for entry in entries).items():
        if count > 1:
            yield f"{count} recipes or swept values would share the folder runs/{folder}. Rename one, or leave it out."
    for key in ("target", "split_seed", "fold"):
        if len(values := {str(getattr(entry.recipe.data, key)) for entry in entries}) > 1:
            yield (
                f"The recipes differ in data.{key} ({', '.join(sorted(values))}), so their scores would not compare. "
                f"Give them all one with " + setting("set", {f"data.{key}": "VALUE"}) + "."
            )


def read_entries(
    recipes: Sequence[str], overrides: Mapping[str, Any], sweeps: Sequence[tuple[str, list[Any]]], seeds: int
) -> list[Entry]:
    """Load each recipe at each point of the sweeps, and raise all errors together."""
    uses = Counter([*overrides, *(key for key, _ in sweeps)])
    problems = [f"'{key}' is swept, and set or swept again. Keep one." for key, count in uses.items() if count > 1]
    names: dict[Path, str] = {}
    by_name: set[Path] = set()
    for asked in recipes:
        try:
            paths = {path.resolve(): name for path, name in _named(asked).items()}
        except MrgError as error:
            problems.append(error.message)
        else:
            names |= paths
            by_name.update(() if _is_pattern(asked) else paths)
    entries = []
    for (path, name), point in itertools.product(names.items(), _points(sweeps)):
        shown = {key: value if isinstance(value, str) else json.dumps(value) for key, value in point.items()}
        label = " ".join([name, *(f"{key}={value}" for key, value in shown.items())])
        try:
            recipe = load_recipe(path, {**overrides, **point})
        except MrgError as error:
            problems.append(f"{label}: " + error.message)
        else:
            optional = name == _PROBE and path not in by_name
            entries.append(
                Entry(label, folder_name(name, *shown.values()), recipe, seeds, optional, name if sweeps else None)
            )
    if problems := [*problems, *_clashes(entries)]:
        raise together("Nothing was built", problems)
    return entries


def _has_history(studies: Sequence[Study]) -> bool:
    visits = defaultdict(list)
    for study in studies:
        visits[study.patient].append(study.time)
    tested = (study for study in studies if study.split == "test")
    return any(is_earlier(time, study.time) for study in tested for time in visits[study.patient])


def _unsupported(recipe: Recipe, studies: Sequence[Study]) -> str | None:
    views = recipe.data.views
    if recipe.reads_images and not any(path and path.exists() for study in studies for path in arrange(study, views)):
        return "the data has no images of the views that it reads"
    if recipe.retriever and not recipe.wiring.retrieval_encoder and not _has_history(studies):
        return "no test study has an earlier one of the same patient"
    return None


def baselines(entries: Sequence[Entry], studies: Sequence[Study], events: Events) -> list[Entry]:
    """List the shipped baselines that `entries` lack and the data supports, with the first's data and extractor."""
    settings = entries[0].recipe.data.model_dump()
    if not settings["max_images"]:
        del settings["views"]
    taken, added = {entry.folder.lower() for entry in entries}, []
    for path, name in matching("baselines/*").items():
        if folder_name(name).lower() in taken:
            continue
        recipe = load_recipe(path, {"data": settings, "extractor": entries[0].recipe.extractor.as_tree()})
        if reason := _unsupported(recipe, studies):
            events.say(f"Leaving out {name}: {reason}.")
        else:
            # Without training, a seed changes nothing.
            seeds = entries[0].seeds if recipe.stages else 1
            added.append(Entry(name, folder_name(name), recipe, seeds, optional=name == _PROBE))
    return added
