"""Choosing and checking the studies of a data set that a run is to draft."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from mrg.core.contracts.study import Study
from mrg.core.data.check import check_data
from mrg.core.data.loading import load_data
from mrg.core.data.messages import describe, refusal, warn_briefly, what_was_excluded
from mrg.core.data.samples import Sample, make_samples
from mrg.core.data.settings import DataSettings
from mrg.core.errors import MrgError
from mrg.core.recipes.loading import read_section
from mrg.core.recipes.recipe import Recipe
from mrg.core.registry.events import Events
from mrg.core.runs.folder import RunFolder


@dataclass
class Selection:
    wanted: list[Sample]
    samples: list[Sample]
    """The wanted ones, and their patients' other studies."""
    synthetic: bool
    failed: list[str]
    """The ids of wanted studies that have errors, such as a bad image."""


def settings_for(folder: RunFolder, recipe: Recipe, path: Path, given: Mapping[str, Any]) -> DataSettings:
    """How the training data was laid out says nothing about other data. The target and views carry over."""
    saved = recipe.data.model_dump()
    if given.get("views", saved["views"]) != saved["views"]:
        raise MrgError("The views are part of the trained model, and cannot be changed for drafting.")
    if str(path.resolve()) != folder.read_record()["data"]["path"]:
        saved = {key: saved[key] for key in ("target", "views", "split_seed")}
    return read_section(DataSettings, saved | dict(given), "data")


def _with_saved_splits(studies: list[Study], folder: RunFolder, path: Path) -> list[Study]:
    with folder.splits.open("rb") as file:
        saved = {row["study_id"]: row["split"] for row in map(json.loads, file)}
    if not any(study.id in saved for study in studies):
        raise MrgError(f"{path} has no splits, and its studies are not this run's. Leave out --split.")
    return [replace(study, split=saved.get(study.id)) for study in studies]


def select(
    folder: RunFolder, recipe: Recipe, path: Path, split: str | None, settings: DataSettings, events: Events
) -> Selection:
    """A study with an error is named in a warning and passed over. A fault of the whole data is raised."""
    found = load_data(path, settings, reports=False, images=recipe.reads_images)
    if split and found.split_seed is not None:
        # The data has no split of its own, and a new one would not be the one that this run was trained on.
        found.studies = _with_saved_splits(found.studies, folder, path)
    wanted = {s.id for s in found.studies if split is None or (s.split == split and (s.scored or split == "train"))}
    if not wanted:
        raise MrgError(f"{path} has no study{f' in the split {split!r}' if split else ''} to draft.")
    if found.excluded:
        events.warn(what_was_excluded(found))
    patients = {study.patient for study in found.studies if study.id in wanted}
    found.studies = [study for study in found.studies if study.patient in patients]

    checked = check_data(found, events, reports=False, images=recipe.reads_images)
    rest = checked.skipping()
    if rest.errors:
        raise refusal(rest.errors)
    for error in checked.errors:
        events.warn(f"{describe(error)} The study is passed over.")
    warn_briefly([problem for problem in checked.problems if not problem.error], events)
    samples = make_samples(rest.data.studies, recipe)
    failed = sorted(wanted - {sample.study.id for sample in samples})
    return Selection([sample for sample in samples if sample.study.id in wanted], samples, found.synthetic, failed)
