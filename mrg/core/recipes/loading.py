"""Reading a recipe, with all of its faults reported together."""

import re
from collections.abc import Mapping
from dataclasses import fields
from pathlib import Path
from typing import Any

from mrg.core.contracts.components import TokenDecoder
from mrg.core.defaults import DEFAULTS
from mrg.core.errors import MrgError, together
from mrg.core.evaluation.protocol import PROTOCOL, ProtocolSpec, versioned
from mrg.core.recipes.catalog import locate
from mrg.core.recipes.checks import idle_problems, reference_problems
from mrg.core.recipes.layers import Tree, override, read_layers, with_default_plugins
from mrg.core.recipes.parts import Part, read_part
from mrg.core.recipes.recipe import Recipe
from mrg.core.recipes.sections import Section, entries_of, read_settings, section_of, unknown_keys
from mrg.core.recipes.wiring import Wiring, owner
from mrg.core.registry.discovery import Kind

_RESERVED = ("decoder", "interpreter", "retriever", "images", "indication", "prior")


def read_section(model: type[Section], given: object, where: str) -> Section:
    """Read one section of settings on its own."""
    problems: list[str] = []
    section = section_of(model, given, where, problems)
    if problems:
        raise together("These settings will not do", problems)
    return section


def _named(kind: Kind, tree: Tree, taken: list[str], problems: list[str]) -> dict[str, Part]:
    parts, key = {}, f"{kind}s"
    for name, given, hint in entries_of(tree, key, problems):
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


def _protocol(given: Any, problems: list[str]) -> ProtocolSpec:
    try:
        return versioned(given)
    except MrgError as error:
        problems.append(f"protocol: {error}")
        return PROTOCOL


def _lend_extractor(recipe: Recipe) -> None:
    """Give the recipe's extractor to each labeler and metric that has an option for one, and leaves it unset."""
    for part in (*recipe.labelers, *recipe.metrics) if recipe.extractor.cls else ():
        unset = (name for name in ("extractor", "labeler") if part.options.get(name, "") is None)
        part.inherited = dict.fromkeys(unset, recipe.extractor.as_tree())


def _teach_classifiers(recipe: Recipe) -> None:
    """Give the classifier of a plan its loss in the first stage that runs the decoder, if no stage names one."""
    writing = [stage for stage in recipe.stages.values() if "decoder" in recipe.running(stage.losses)]
    for name in recipe.wiring.planners.values() if writing else ():
        if not any(owner(loss) == name for stage in recipe.stages.values() for loss in stage.losses):
            writing[0].losses = writing[0].losses | {f"{name}.{recipe.fusions[name].cls.losses[0]}": 1.0}


def _settle_length_penalty(recipe: Recipe) -> None:
    """Turn `auto` into 1, and into values to tune if the recipe has beams, the usual score, and tunes nothing else."""
    if (search := recipe.search).length_penalty == "auto":
        search.length_penalty = 1.0
        has_beams = recipe.decoder_is(TokenDecoder) and search.beams > 1 and not search.samples
        if has_beams and not search.tune and any(DEFAULTS["monitor"] in part.make().scores for part in recipe.metrics):
            search.tune = {"length_penalty": [1.0, 1.2, 1.4]}


def check_recipe(tree: Tree, source: str) -> Recipe:
    """Turn a whole recipe's plain data into a `Recipe`, or raise one error with all its faults."""
    problems = unknown_keys(tree, [field.name for field in fields(Recipe)])
    tree = {key: value for key, value in with_default_plugins(tree).items() if value is not None}
    encoders = _named("encoder", tree, [*_RESERVED], problems)
    fusions = _named("fusion", tree, [*_RESERVED, *encoders], problems)
    classifies = any(part.cls is None or part.cls.needs_topics for part in fusions.values())
    decoder = (
        read_part("decoder", tree.get("decoder"), "decoder", problems) if "decoder" in tree or not classifies else None
    )
    optional: tuple[Kind, ...] = ("retriever", "interpreter")
    retriever, interpreter = (read_part(key, tree[key], key, problems) if key in tree else None for key in optional)
    recipe = Recipe(
        **read_settings(tree, problems),
        deidentifiers=_listed("deidentifier", tree.get("deidentifiers", DEFAULTS["deidentifiers"]), problems),
        extractor=read_part("extractor", tree.get("extractor", DEFAULTS["extractor"]), "extractor", problems),
        labelers=_listed("labeler", tree.get("labelers", []), problems),
        retriever=retriever,
        encoders=encoders,
        fusions=fusions,
        decoder=decoder,
        interpreter=interpreter,
        rerankers=_named("reranker", tree, [*_RESERVED], problems),
        guards=_named("guard", tree, [], problems),
        metrics=_listed("metric", tree.get("metrics", DEFAULTS["metrics"]), problems),
        protocol=_protocol(tree.get("protocol", PROTOCOL), problems),
        wiring=Wiring(encoders, fusions, decoder, retriever, problems),
    )
    _lend_extractor(recipe)
    _teach_classifiers(recipe)
    problems += reference_problems(recipe)
    if problems := problems or list(idle_problems(recipe)):
        raise together(f"The recipe {source} cannot be built", problems)
    _settle_length_penalty(recipe)
    return recipe


def load_recipe(name: str | Path, overrides: Mapping[str, Any] | None = None) -> Recipe:
    """Load the recipe in the file `name`, else the shipped one of that name."""
    return check_recipe(override(read_layers(locate(str(name))), overrides or {}), str(name))
