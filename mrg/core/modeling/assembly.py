"""Making a recipe's components, each told the shapes of what it will read."""

from collections.abc import Mapping
from dataclasses import replace
from math import isqrt
from pathlib import Path
from typing import Any

from mrg.core.batching.samples import input_axes
from mrg.core.contracts.components import PromptedDecoder, Setup, TokenDecoder
from mrg.core.contracts.memory import Shape
from mrg.core.errors import MrgError, together
from mrg.core.recipes.parts import Part
from mrg.core.recipes.recipe import WORDS, Recipe
from mrg.core.recipes.wiring import CORE_SHAPES, owner


def encoder_shape(part: Part, encoder: Any) -> Shape:
    """Return the shape of one item's features, after any pooling to the recipe's `grid`."""
    shape: Shape = encoder.output
    if part.grid is None:
        return shape
    side = isqrt(shape.positions or 0)
    if side**2 != shape.positions or side < part.grid:
        raise MrgError(
            f"{part.where}.grid: a grid of {part.grid} needs a square of at least {part.grid**2} patches, and the "
            f"encoder gives {shape.positions or 'a varying number'}."
        )
    return replace(shape, positions=part.grid**2)


def assemble(
    recipe: Recipe, setup: Setup, saved: Mapping[str, Path], made: Mapping[str, Any]
) -> tuple[dict[str, Any], dict[str, Shape]]:
    """Return the components by name, and the shape of every memory.

    Those in `saved` have a folder of a run, whose weights they will get. Those in `made` exist already.
    """
    components: dict[str, Any] = {}
    shapes = dict(CORE_SHAPES)
    checklists = recipe.wiring.needs(recipe.components) & {*recipe.wiring.checklists}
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
        if part.cls.needs_topics and not setup.topics and not (recipe.decoder and part.cls.bears_no_topics):
            problems.append(f"{part.where}: it needs topics, and the labelers found none in the training studies.")
            continue
        try:
            component = components[name] = made[name] if name in made else part.make(own)
            if name in recipe.encoders:
                shape = encoder_shape(part, component)
                shapes |= {
                    f"{name}.{read}": replace(shape, axes=(*(input_axes(read) or ()), *shape.axes))
                    for read in part.reads
                }
        except MrgError as error:
            problems.append(str(error))
            continue
        if name not in {*trained, *saved}:
            if part.cls.needs_training and list(component.parameters()):
                problems.append(
                    f"{part.where}: no stage trains it, so its weights would stay random. Do not freeze it."
                )
            elif part.is_a(PromptedDecoder) and any(each.requires_grad for each in component.parameters()):
                problems.append(f"stages: none trains the decoder. Add one, such as write: {{losses: {{{WORDS}: 1}}}}.")
        if part.frozen:
            component.requires_grad_(False)
        if name in recipe.fusions:
            shapes |= {f"{name}.{result}": component.outputs[result] for result in recipe.wiring.gives[name]}
            shapes |= {each: Shape(1, ("topic",), len(setup.topics)) for each in checklists if owner(each) == name}
    if problems:
        raise together("The model cannot be assembled", problems)
    return components, shapes
