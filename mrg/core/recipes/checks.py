"""Faults that only show when a recipe's sections are read together."""

from collections.abc import Iterator

from mrg.core.contracts.components import TokenDecoder
from mrg.core.errors import MrgError, suggest
from mrg.core.recipes.recipe import INTERPRET_DRAFTS, INTERPRET_REPORTS, WORDS, Recipe
from mrg.core.recipes.settings import Stage
from mrg.core.recipes.wiring import owner


def reference_problems(recipe: Recipe) -> Iterator[str]:
    """Names of losses, components and scores that do not exist."""
    writes = recipe.decoder.is_a(TokenDecoder)
    losses = [WORDS] if writes else []
    losses += [f"{name}.{loss}" for name, part in recipe.fusions.items() if part.cls for loss in part.cls.losses]
    if recipe.interpreter:
        losses += [INTERPRET_REPORTS, INTERPRET_DRAFTS] if writes else [INTERPRET_REPORTS]
    unknown = {name for name, part in recipe.components.items() if part.cls is None}
    try:
        scores = [key for part in recipe.metrics for key in part.make().scores]
    except (MrgError, TypeError):
        scores = None  # A metric is faulty, which is reported where it is read or made.
    for name, stage in recipe.stages.items():
        for loss in stage.losses:
            if loss not in losses and owner(loss) not in unknown:
                yield f"stages.{name}.losses: no loss is called '{loss}'. {suggest(loss, losses)}"
        for component in stage.frozen:
            if component not in recipe.components:
                hint = suggest(component, recipe.components)
                yield f"stages.{name}.frozen: no component is called '{component}'. {hint}"
        if scores is not None and "decoder" in recipe.running(stage.losses) and stage.monitor not in scores:
            yield f"stages.{name}.monitor: no metric gives '{stage.monitor}'. {suggest(stage.monitor, scores)}"
    if not recipe.labelers:
        for part in recipe.components.values():
            if part.cls and part.cls.needs_topics:
                yield f"{part.where}: '{part.use}' needs topics. Name one or more 'labelers'."


def _stage_problems(recipe: Recipe, name: str, stage: Stage, trained: set[str]) -> Iterator[str]:
    if not recipe.trained(stage):
        yield f"stages.{name}: everything that its losses depend on is frozen, so it would train nothing."
    if INTERPRET_DRAFTS in stage.losses and "interpreter" not in trained:
        yield f"stages.{name}.losses: '{INTERPRET_DRAFTS}' needs an interpreter trained on '{INTERPRET_REPORTS}' first."
    if INTERPRET_DRAFTS in stage.losses and "interpreter" not in stage.frozen:
        yield f"stages.{name}.frozen: add 'interpreter', or it would learn to approve whatever the decoder writes."


def idle_problems(recipe: Recipe) -> Iterator[str]:
    """Parts that would never be used, or be used untrained. Only meaningful for a recipe with no other fault."""
    trained: set[str] = set()
    used = recipe.running(["decoder"]) | {recipe.wiring.finder, "interpreter"}
    for name, stage in recipe.stages.items():
        yield from _stage_problems(recipe, name, stage, trained)
        trained |= recipe.trained(stage)
        used |= recipe.running(stage.losses)
    for name, part in recipe.components.items():
        if name not in used:
            yield f"{part.where}: nothing reads it. Wire it in with 'reads', or remove it with null."
    scored = {owner(loss) for stage in recipe.stages.values() for loss in stage.losses}
    for name, part in recipe.fusions.items():
        if part.cls.needs_topics and part.cls.losses and name not in scored:
            yield f"stages: none teaches '{name}' its topics. Add the loss '{name}.{part.cls.losses[0]}'."
    if recipe.decoder.is_a(TokenDecoder):
        if "decoder" not in trained:
            yield f"stages: none trains the decoder. Add one, such as write: {{losses: {{{WORDS}: 1}}}}."
        if recipe.retriever and not (recipe.reads("prior.images") or recipe.reads("prior.report")):
            yield "retriever: no encoder reads 'prior.images' or 'prior.report'. Read one, or remove it with null."
    if recipe.interpreter and "interpreter" not in trained:
        yield f"stages: none trains the interpreter. Add one with the loss '{INTERPRET_REPORTS}'."
