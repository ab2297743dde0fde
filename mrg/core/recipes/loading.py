"""Reading a recipe, with all of its faults reported together."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import fields
from difflib import get_close_matches
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, TypeAdapter, ValidationError

from mrg.core.data.settings import DataSettings
from mrg.core.defaults import DEFAULTS
from mrg.core.device import PRECISIONS
from mrg.core.errors import MrgError, suggest, together
from mrg.core.evaluation.protocol import PROTOCOL, versioned
from mrg.core.recipes.catalog import locate
from mrg.core.recipes.checks import idle_problems, reference_problems
from mrg.core.recipes.layers import Tree, override, read_layers
from mrg.core.recipes.parts import Part, read_part
from mrg.core.recipes.recipe import Recipe
from mrg.core.recipes.settings import SearchSettings, Stage, VocabularySettings
from mrg.core.recipes.wiring import Wiring
from mrg.core.registry.discovery import Kind
from mrg.core.registry.options import explain

Section = TypeVar("Section", bound=BaseModel)

_KEYS = ["extends", "sizes", *(field.name for field in fields(Recipe) if field.name != "wiring")]
_RESERVED = ("decoder", "interpreter", "retriever", "images", "indication", "prior")


def _mapping(value: object, where: str, problems: list[str]) -> Tree:
    if isinstance(value, dict):
        return value
    problems.append(f"{where}: should hold keys and values, not {value!r}.")
    return {}


def _entries(tree: Tree, key: str, problems: list[str]) -> Iterator[tuple[str, object, str]]:
    """Yield a group's names and values, each with a hint in case it is incomplete because its name is misspelt."""
    group = _mapping(tree.get(key, {}), key, problems)
    for name, given in group.items():
        others = [other for other, value in group.items() if other != name and value is not None]
        if given is None:
            problems.append(f"{key}.{name}: there is none of that name to remove. {suggest(name, others)}")
        else:
            hint = f" If it is not meant to be new, the recipe's other {key} are: {', '.join(others)}." * bool(others)
            yield name, given, next((f" Did you mean '{near}'?" for near in get_close_matches(name, others)), hint)


def _section(model: type[Section], given: object, where: str, problems: list[str], hint: str = "") -> Section:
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


def read_section(model: type[Section], given: object, where: str) -> Section:
    problems: list[str] = []
    section = _section(model, given, where, problems)
    if problems:
        raise together("These settings will not do", problems)
    return section


def _named(kind: Kind, tree: Tree, taken: list[str], problems: list[str]) -> dict[str, Part]:
    parts, key = {}, f"{kind}s"
    for name, given, hint in _entries(tree, key, problems):
        if not re.fullmatch(r"[A-Za-z][\w-]{0,63}", name, re.ASCII):
            problems.append(f"{key}.{name}: a name is a letter followed by letters, digits, - or _.")
        elif name in taken:
            problems.append(f"{key}.{name}: that name is taken. Choose another.")
        else:
            parts[name] = read_part(kind, given, f"{key}.{name}", problems, hint)
    return parts


def _listed(kind: Kind, given: object, problems: list[str]) -> list[Part]:
    items = given if isinstance(given, list) else [given]
    return [read_part(kind, item, f"{kind}s[{number}]", problems) for number, item in enumerate(items)]


def _protocol(given: object, problems: list[str]) -> str:
    try:
        return versioned(given)
    except MrgError as error:
        problems.append(f"protocol: {error}")
        return PROTOCOL


def _count(tree: Tree, key: str, default: int, problems: list[str]) -> int:
    if type(value := tree.get(key, default)) is int and value > 0:
        return value
    problems.append(f"{key}: should be a whole number of at least 1, not {value!r}.")
    return default


def check_recipe(tree: Tree, source: str) -> Recipe:
    problems = [f"{key}: unknown key. {suggest(key, _KEYS)}" for key in tree if key not in _KEYS]
    tree = {key: value for key, value in tree.items() if value is not None}
    encoders = _named("encoder", tree, [*_RESERVED], problems)
    fusions = _named("fusion", tree, [*_RESERVED, *encoders], problems)
    classifies = any(part.cls is None or part.cls.needs_topics for part in fusions.values())
    decoder = (
        read_part("decoder", tree.get("decoder"), "decoder", problems) if "decoder" in tree or not classifies else None
    )
    optional: tuple[Kind, ...] = ("retriever", "interpreter", "reranker")
    retriever, interpreter, reranker = (
        read_part(key, tree[key], key, problems) if key in tree else None for key in optional
    )
    stages = {
        name: _section(Stage, given, f"stages.{name}", problems, hint)
        for name, given, hint in _entries(tree, "stages", problems)
    }
    if not isinstance(cache := tree.get("cache", True), bool):
        problems.append(f"cache: should be true or false, not {cache!r}.")
    if (precision := tree.get("precision", "fp32")) not in list(PRECISIONS):
        problems.append(f"precision: {precision!r} is unknown. {suggest(precision, PRECISIONS)}")
    members, val_studies = _count(tree, "ensemble", 1, problems), _count(tree, "val_studies", 2000, problems)
    if not isinstance(start := tree.get("init_from"), str | None):
        problems.append(f"init_from: should be the folder of a run, not {start!r}.")
    taken = _mapping(tree.get("init_components", {}), "init_components", problems)
    if not all(isinstance(name, str) for name in taken.values()) or (taken and not start):
        problems.append("init_components: should give components' names in the run that `init_from` names.")
    recipe = Recipe(
        data=_section(DataSettings, tree.get("data", {}), "data", problems),
        vocabulary=_section(VocabularySettings, tree.get("vocabulary", {}), "vocabulary", problems),
        deidentifiers=_listed("deidentifier", tree.get("deidentifiers", DEFAULTS["deidentifiers"]), problems),
        labelers=_listed("labeler", tree.get("labelers", []), problems),
        retriever=retriever,
        encoders=encoders,
        fusions=fusions,
        decoder=decoder,
        interpreter=interpreter,
        stages=stages,
        search=_section(SearchSettings, tree.get("search", {}), "search", problems),
        reranker=reranker,
        metrics=_listed("metric", tree.get("metrics", DEFAULTS["metrics"]), problems),
        protocol=_protocol(tree.get("protocol", PROTOCOL), problems),
        cache=cache,
        precision=precision,
        ensemble=members,
        init_from=start,
        init_components=taken,
        val_studies=val_studies,
        wiring=Wiring(encoders, fusions, decoder, retriever, problems),
    )
    problems += reference_problems(recipe)
    if problems := problems or list(idle_problems(recipe)):
        raise together(f"The recipe {source} cannot be built", problems)
    return recipe


def load_recipe(name: str | Path, overrides: Mapping[str, Any] | None = None) -> Recipe:
    """Load the recipe in the file `name`, else the shipped one of that name."""
    return check_recipe(override(read_layers(locate(str(name))), overrides or {}), str(name))
