"""Drafting again with one input taken from another patient, to show what a model depends on."""

import random
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import torch

from mrg.core.data.check import usable
from mrg.core.data.loading import load_data
from mrg.core.data.samples import Sample, make_samples
from mrg.core.errors import MrgError
from mrg.core.generation.generator import draft
from mrg.core.recipes.recipe import Recipe
from mrg.core.registry.events import Events
from mrg.core.runs.folder import RunFolder
from mrg.core.runs.predictor import open_model


def can_swap(recipe: Recipe, swap: str) -> bool:
    return recipe.reads("images") and bool(recipe.stages) if swap == "images" else recipe.retriever is not None


def swapped(samples: Sequence[Sample], swap: str) -> list[Sample]:
    """The cases with the `images` or the `priors` of a donor, and all else kept. They must be of several patients."""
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
    """For each of `swaps`, the drafts of the studies `ids`. Priors are retrieved first, from the true images."""
    opened = open_model(folder, folder.read_record(), device)
    model = opened.model
    recipe, images = model.recipe, model.recipe.reads_images
    found, named = load_data(data, recipe.data, images=images), set(ids)
    patients = {study.patient for study in found.studies if study.id in named}
    found.studies = [study for study in found.studies if study.patient in patients]
    studies = usable(found, recipe.data, Events(), images=images).studies
    samples = {sample.study.id: sample for sample in make_samples(studies, recipe)}
    if lacking := sorted(named - samples.keys()):
        raise MrgError(f"{folder.path} cannot draft '{lacking[0]}' again: {data} has no usable image of it.")
    wanted = [samples[id] for id in ids]
    if opened.retriever:
        opened.library(list(samples.values())).give_priors(opened.retriever, wanted, model.search.neighbours)
    drafts = {}
    for swap in swaps:
        with events.task(f"Drafting with other {swap}", len(wanted)) as advance:
            drafts[swap] = [each.report for each in draft(model, swapped(wanted, swap), advance=advance)]
    return drafts
