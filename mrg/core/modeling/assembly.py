"""Making a recipe's components, each told the shapes of what it will read."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from mrg.core.contracts.components import Setup, TokenDecoder
from mrg.core.contracts.memory import Shape
from mrg.core.errors import MrgError, together
from mrg.core.recipes.recipe import Recipe
from mrg.core.recipes.wiring import INPUT_AXES, OWN


def assemble(
    recipe: Recipe, setup: Setup, saved: Mapping[str, Path], made: Mapping[str, Any]
) -> tuple[dict[str, Any], dict[str, Shape]]:
    """The components by name, and the shape of every memory.

    Those in `saved` have a folder of a run, whose weights they will get. Those in `made` exist already.
    """
    components: dict[str, Any] = {}
    shapes = {OWN: Shape(1, ("prior",))}
    trained = {name for stage in recipe.stages.values() for name in recipe.trained(stage)}
    problems = []
    for name, part in recipe.components.items():
        reads = recipe.wiring.reads.get(name, {})
        if any(memory not in shapes for memory in reads.values()):
            continue  # What it reads has failed, and is reported.
        own = replace(setup, inputs={slot: shapes[m] for slot, m in reads.items()})
        if name in saved:
            own = replace(own, saved=saved[name], pretrained=False)
        if name == "interpreter" and isinstance(components.get("decoder"), TokenDecoder):
            own = replace(own, vocabulary=components["decoder"].vocabulary)
        if part.cls.needs_topics and not setup.topics:
            problems.append(f"{part.where}: it needs topics, and the labelers found none in the training studies.")
            continue
        try:
            component = components[name] = made[name] if name in made else part.make(own)
        except MrgError as error:
            problems.append(str(error))
            continue
        if part.cls.needs_training and name not in {*trained, *saved} and list(component.parameters()):
            problems.append(f"{part.where}: no stage trains it, so its weights would stay random. Do not freeze it.")
        if name in recipe.encoders:
            for result in part.reads:
                shapes[f"{name}.{result}"] = replace(component.output, axes=INPUT_AXES[result] + component.output.axes)
            if part.frozen:
                component.requires_grad_(False)
        elif name in recipe.fusions:
            shapes |= {f"{name}.{result}": component.outputs[result] for result in recipe.wiring.gives[name]}
    if problems:
        raise together("The model cannot be assembled", problems)
    return components, shapes
