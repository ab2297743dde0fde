"""Reading the keys of a recipe that configure the core. None needs a plugin, or torch."""

from collections.abc import Iterable, Iterator
from difflib import get_close_matches
from typing import Any, TypeVar

from pydantic import BaseModel, TypeAdapter, ValidationError

from mrg.core.data.settings import DataSettings
from mrg.core.errors import suggest
from mrg.core.recipes.layers import Tree
from mrg.core.recipes.settings import SearchSettings, Stage, VocabularySettings
from mrg.core.registry.options import explain

Section = TypeVar("Section", bound=BaseModel)

PRECISIONS = ("auto", "fp32", "bf16", "fp16")


def _mapping(value: object, where: str, problems: list[str]) -> Tree:
    if isinstance(value, dict):
        return value
    problems.append(f"{where}: should hold keys and values, not {value!r}.")
    return {}


def entries_of(tree: Tree, key: str, problems: list[str]) -> Iterator[tuple[str, object, str]]:
    """Yield a group's names and values, each with a hint in case it is incomplete because its name is misspelt."""
    group = _mapping(tree.get(key, {}), key, problems)
    for name, given in group.items():
        others = [other for other, value in group.items() if other != name and value is not None]
        if given is None:
            problems.append(f"{key}.{name}: there is none of that name to remove. {suggest(name, others)}")
        else:
            hint = f" If it is not meant to be new, the recipe's other {key} are: {', '.join(others)}." * bool(others)
            yield name, given, next((f" Did you mean '{near}'?" for near in get_close_matches(name, others)), hint)


def section_of(model: type[Section], given: object, where: str, problems: list[str], hint: str = "") -> Section:
    """Read a section, with each faulty value replaced by its default, so that checking can go on."""
    values, keys = {}, _mapping(given, where, problems)
    for key, value in keys.items():
        if key not in model.model_fields:
            problems.append(f"{where}.{key}: unknown key. {suggest(key, model.model_fields)}")
            continue
        if value is None:
            continue
        try:
            values[key] = TypeAdapter(model.model_fields[key].rebuild_annotation()).validate_python(value, strict=True)
        except ValidationError as error:
            problems.append(f"{where}.{key}: {explain(error, value)}")
    for key, field in model.model_fields.items():
        if field.is_required() and key not in values:
            values[key] = {}
            if keys.get(key) is None:
                problems.append(f"{where}.{key}: this key is required.{hint}")
    return model.model_construct(**values)


def _count(tree: Tree, key: str, default: int, problems: list[str]) -> int:
    if type(value := tree.get(key, default)) is int and value > 0:
        return value
    problems.append(f"{key}: should be a whole number of at least 1, not {value!r}.")
    return default


def unknown_keys(tree: Tree, recipe_fields: Iterable[str]) -> list[str]:
    """Complain of each top-level key that a recipe cannot have."""
    keys = ["extends", "sizes", *(name for name in recipe_fields if name != "wiring")]
    return [f"{key}: unknown key. {suggest(key, keys)}" for key in tree if key not in keys]


def read_settings(tree: Tree, problems: list[str]) -> dict[str, Any]:
    """Return the fields of a `Recipe` that name no plugin. What is wrong with them is added to `problems`."""
    tree = {key: value for key, value in tree.items() if value is not None}
    stages = {
        name: section_of(Stage, given, f"stages.{name}", problems, hint)
        for name, given, hint in entries_of(tree, "stages", problems)
    }
    if not isinstance(cache := tree.get("cache", True), bool):
        problems.append(f"cache: should be true or false, not {cache!r}.")
    if (precision := tree.get("precision", "auto")) not in PRECISIONS:
        problems.append(f"precision: {precision!r} is unknown. {suggest(precision, PRECISIONS)}")
    members, val_studies = _count(tree, "ensemble", 1, problems), _count(tree, "val_studies", 2000, problems)
    if not isinstance(start := tree.get("init_from"), str | None):
        problems.append(f"init_from: should be the folder of a run, not {start!r}.")
    taken = _mapping(tree.get("init_components", {}), "init_components", problems)
    if not all(isinstance(name, str) for name in taken.values()) or (taken and not start):
        problems.append("init_components: should give components' names in the run that `init_from` names.")
    return {
        "data": section_of(DataSettings, tree.get("data", {}), "data", problems),
        "vocabulary": section_of(VocabularySettings, tree.get("vocabulary", {}), "vocabulary", problems),
        "stages": stages,
        "search": section_of(SearchSettings, tree.get("search", {}), "search", problems),
        "cache": cache,
        "precision": precision,
        "ensemble": members,
        "init_from": start,
        "init_components": taken,
        "val_studies": val_studies,
    }
