"""Input ablation: drafting again with one input taken from another patient, to show what a model depends on."""

import random
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import torch

from mrg.core.batching.samples import Sample, make_samples
from mrg.core.data.check import accept, check_data
from mrg.core.data.loading import load_data
from mrg.core.errors import MrgError
from mrg.core.modeling.retrieval import RetrievalIndex
from mrg.core.prediction.predictor import Predictor
from mrg.core.recipes.recipe import Recipe
from mrg.core.registry.events import Events
from mrg.core.runs.folder import RunFolder
from mrg.core.runs.loading import open_run


def can_swap(recipe: Recipe, swap: str) -> bool:
    """Tell whether the recipe has the input `images` or `priors` to swap."""
    learnt = bool(recipe.stages) or recipe.wiring.prompt is not None
    return recipe.reads("images") and learnt if swap == "images" else recipe.retriever is not None


def swapped(samples: Sequence[Sample], swap: str) -> list[Sample]:
    """Return the samples with the `images` or the `priors` of another patient among them, and all else kept."""
    generator, changed = random.Random(0), []
    for sample in samples:
        # A later study of the same patient would have this one, with its report, among its priors.
        while (donor := generator.choice(samples)).study.patient == sample.study.patient:
            pass
        if swap == "images":
            changed.append(replace(sample, images=donor.images))
        else:
            # Under the donor's name, the donor's history is still marked as the patient's own.
            changed.append(
                replace(donor, study=replace(sample.study, patient=donor.study.patient), images=sample.images)
            )
    return changed


def draft_swapped(
    folder: RunFolder, data: Path, ids: Sequence[str], swaps: Sequence[str], device: torch.device, events: Events
) -> dict[str, list[str]]:
    """Draft, for each of `swaps`, the studies `ids`. Priors are retrieved first, from the true images."""
    predictor = Predictor(open_run(folder), device)
    recipe, named = predictor.recipe, set(ids)
    found = load_data(data, recipe.data, images=recipe.reads_images, texts=recipe.text_columns)
    patients = {study.patient for study in found.studies if study.id in named}
    found.studies = [study for study in found.studies if study.patient in patients]
    checked = check_data(found, Events(), images=recipe.reads_images, settings=recipe.data)
    history = make_samples(accept(checked, recipe.data, Events()).studies, checked.images)
    by_id = {sample.study.id: sample for sample in history}
    if lacking := sorted(named - by_id.keys()):
        raise MrgError(f"{folder.path} cannot draft '{lacking[0]}' again: {data} has no usable image of it.")
    wanted = predictor.with_inputs([by_id[id] for id in ids], RetrievalIndex(history, predictor.bank))
    drafts: dict[str, list[str]] = {swap: [] for swap in swaps}
    for swap in swaps:
        with events.task(f"Drafting with other {swap}", len(wanted)) as advance:
            for batch in predictor.generator.generate(swapped(wanted, swap)):
                drafts[swap] += [generated.report for generated in batch]
                advance(len(batch))
    return drafts
