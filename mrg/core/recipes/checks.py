"""Faults that only show when a recipe's sections are read together."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import product

from pydantic import TypeAdapter, ValidationError

from mrg.core.contracts.components import PromptedDecoder, TextDecoder, TokenDecoder
from mrg.core.contracts.reranker import FINDINGS_F1, Reranker
from mrg.core.contracts.retriever import FittedRetriever
from mrg.core.defaults import DEFAULTS
from mrg.core.errors import MrgError, suggest
from mrg.core.recipes.optimization import optimization_problems
from mrg.core.recipes.parts import Part
from mrg.core.recipes.recipe import AUC, INTERPRET_DRAFTS, INTERPRET_REPORTS, REWARD, WORDS, Recipe
from mrg.core.recipes.settings import SearchSettings, Stage
from mrg.core.recipes.wiring import owner
from mrg.core.registry.options import explain, options_of

_NOT_TUNED = ("max_tokens", "repeats", "tune", "batch_size")


def _unknown_scores(where: str, named: Iterable[str], scores: list[str] | None) -> Iterator[str]:
    for key in named:
        if scores is not None and key not in scores:
            yield f"{where}: no metric gives '{key}'. {suggest(key, scores)}"


def tuning_scores(objective: Mapping[str, float]) -> dict[str, float]:
    """Return the metrics' scores among those that rerankers try to raise, or else the default monitor."""
    return {key: weight for key, weight in objective.items() if key != FINDINGS_F1} or {DEFAULTS["monitor"]: 1.0}


def _data_problems(recipe: Recipe) -> Iterator[str]:
    if recipe.data.max_images and recipe.data.views != "all":
        yield "data.max_images: it samples all of a study's images, not named views. Set data.views to all."
    if recipe.wiring.locator and recipe.data.orientation == "stored":
        yield "data.orientation: boxes lie on slices as they are viewed. Set it to patient."


def _tuning_problems(recipe: Recipe) -> Iterator[str]:
    of_search = [key for key in SearchSettings.model_fields if key not in _NOT_TUNED]
    parts = [part for part in recipe.rerankers.values() if part.cls]
    for key, values in recipe.search.tune.items():
        owners = [part for part in parts if key in part.cls.tunable]
        if key not in of_search and not owners:
            hint = suggest(key, [*of_search, *(name for part in parts for name in part.cls.tunable)])
            yield f"search.tune: '{key}' cannot be tuned. {hint}"
        adapters = [options_of(part.cls)[key].adapter for part in owners]
        adapters += [TypeAdapter(SearchSettings.model_fields[key].rebuild_annotation())] if key in of_search else []
        for adapter, value in product(adapters, values):
            try:
                adapter.validate_python(value, strict=True)
            except ValidationError as error:
                yield f"search.tune.{key}: {explain(error, value)}"


def _reranker_problems(recipe: Recipe, part: Part, scores: list[str] | None) -> Iterator[str]:
    """Check a reranker under each of the values that tuning will give it."""
    search, retriever = recipe.search, recipe.retriever
    tuned = [{key: value} for key, values in search.tune.items() if key in part.cls.tunable for value in values]
    try:
        variants: list[Reranker] = [replace(part, options=part.options | change).make() for change in ({}, *tuned)]
    except MrgError as error:
        yield error.message
        return
    except (TypeError, KeyError):
        return  # An option is faulty, which is reported where it is read.
    reranker, is_first = variants[0], part is next(iter(recipe.rerankers.values()))
    yield from _unknown_scores(part.where, reranker.scores_needed, scores)
    if search.tune and (reranker.tuning_objective or is_first):
        yield from _unknown_scores("search.tune", tuning_scores(reranker.tuning_objective), scores)
    active = any(variant.chooses or variant.fuses for variant in variants)
    if reranker.wants_similar and not (retriever and (retriever.cls is None or retriever.cls.uses_bank)):
        yield f"{part.where}: it needs a retriever of similar cases."
    if reranker.wants_similar and not active:
        yield f"{part.where}: it has neighbours, but its options neither choose by them nor borrow from them."
    beams, samples = (search.tune.get(key, [getattr(search, key)]) for key in ("beams", "samples"))
    has_one_hypothesis = 1 in samples or (0 in samples and 1 in beams)
    if active and (not recipe.decoder or recipe.decoder_is(TextDecoder)):
        yield f"{part.where}: it needs a decoder that searches. Remove it, or its options, with null."
    # One with an objective of its own may propose texts or serve tuning alone, and the first also rates the draft.
    elif reranker.chooses and not (reranker.tuning_objective or is_first) and has_one_hypothesis:
        yield f"{part.where}: it needs hypotheses to choose among. Set search.samples, or else search.beams, above 1."


def _search_problems(recipe: Recipe, scores: list[str] | None) -> Iterator[str]:
    search, retriever = recipe.search, recipe.retriever
    yield from _tuning_problems(recipe)
    for part in recipe.rerankers.values():
        yield from _reranker_problems(recipe, part, scores) if part.cls else ()
    if not recipe.decoder and (search.samples or search.tune):
        yield "search: the recipe has no decoder, so it takes no samples or tuning."
    if recipe.decoder and recipe.decoder_is(TextDecoder) and (recipe.ensemble > 1 or search.samples or search.tune):
        yield f"decoder: '{recipe.decoder.use}' does not search, so it takes no ensemble, samples or tuning."
    if retriever and retriever.is_a(FittedRetriever) and not retriever.cls.uses_bank:
        yield f"retriever: '{retriever.use}' is fitted on the bank, so it must not turn `uses_bank` off."


def reference_problems(recipe: Recipe) -> Iterator[str]:
    """Yield the names of losses, components and scores that do not exist, and settings that do not go together."""
    writes = recipe.decoder_is(TokenDecoder)
    losses = [WORDS, REWARD, *(f"decoder.{name}" for name in recipe.components["decoder"].cls.losses)] if writes else []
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
        for key, components in (("frozen", stage.frozen), ("lr_factors", stage.lr_factors)):
            for component in components:
                if component not in recipe.components:
                    hint = suggest(component, recipe.components)
                    yield f"stages.{name}.{key}: no component is called '{component}'. {hint}"
        if stage.monitor == AUC and AUC not in (scores or ()):
            if not any(
                recipe.fusions[fusion].cls.needs_topics for fusion in recipe.wiring.drafting if fusion != "decoder"
            ):
                yield f"stages.{name}.monitor: '{AUC}' needs a fusion that classifies topics."
        elif "decoder" in recipe.running(stage.losses):
            yield from _unknown_scores(f"stages.{name}.monitor", [stage.monitor], scores)
        yield from optimization_problems(stage, f"stages.{name}")
        yield from _unknown_scores(f"stages.{name}.reward", stage.reward, scores)
        if (REWARD in stage.losses) != bool(stage.reward):
            yield f"stages.{name}: the loss '{REWARD}' and the key 'reward', such as {{bleu-4: 1}}, need each other."
    yield from _data_problems(recipe)
    yield from _search_problems(recipe, scores)
    if not recipe.labelers:
        for part in recipe.components.values():
            if part.cls and part.cls.needs_topics:
                yield f"{part.where}: '{part.use}' needs topics. Name one or more 'labelers'."


def _stage_problems(recipe: Recipe, name: str, stage: Stage, trained: set[str]) -> Iterator[str]:
    if not recipe.trained(stage):
        yield f"stages.{name}: everything that its losses depend on is frozen, so it would train nothing."
    if stage.augment == "fresh" and recipe.trained(stage).isdisjoint(recipe.image_encoders):
        yield f"stages.{name}.augment: 'fresh' is for an image encoder that trains. For a frozen one, give a number."
    if INTERPRET_DRAFTS in stage.losses and "interpreter" not in trained:
        yield f"stages.{name}.losses: '{INTERPRET_DRAFTS}' needs an interpreter trained on '{INTERPRET_REPORTS}' first."
    if INTERPRET_DRAFTS in stage.losses and "interpreter" not in stage.frozen:
        yield f"stages.{name}.frozen: add 'interpreter', or it would learn to approve whatever the decoder writes."


def idle_problems(recipe: Recipe) -> Iterator[str]:
    """Yield the parts that would never be used, or be used untrained. The recipe must have no other fault."""
    trained: set[str] = set()
    used = recipe.running(["decoder"]) | {recipe.wiring.retrieval_encoder, "interpreter", *recipe.wiring.planners}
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
    if not recipe.decoder and recipe.interpreter:
        yield "interpreter: it reads drafts, and the recipe has no decoder. Add one, or remove it with null."
    if not recipe.decoder_is(TextDecoder):
        # Whether a prompted decoder can do without training shows only when it is made.
        if recipe.decoder and "decoder" not in trained and not recipe.decoder_is(PromptedDecoder):
            yield f"stages: none trains the decoder. Add one, such as write: {{losses: {{{WORDS}: 1}}}}."
        if recipe.retriever and not (recipe.reads("prior.images") or recipe.reads("prior.report") or recipe.neighbours):
            yield "retriever: no encoder reads 'prior.images' or 'prior.report'. Read one, or remove it with null."
    if recipe.interpreter and "interpreter" not in trained:
        yield f"stages: none trains the interpreter. Add one with the loss '{INTERPRET_REPORTS}'."
