"""A finished run, ready to draft."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any

import torch

from mrg.core.contracts.components import TextDecoder
from mrg.core.contracts.study import Study
from mrg.core.data.check import usable
from mrg.core.data.images import read_image
from mrg.core.data.loading import load_data
from mrg.core.data.settings import DataSettings
from mrg.core.data.views import view_name
from mrg.core.errors import MrgError
from mrg.core.model.cases import Case, make_cases
from mrg.core.model.drafting import Draft, draft
from mrg.core.model.retrieval import Library
from mrg.core.recipes.loading import read_section
from mrg.core.registry.events import Events
from mrg.core.runs.folder import RunFolder
from mrg.core.runs.opening import Opened, open_model

File = str | PathLike[str]

_CHUNK = 256


def _paths(images: File | Sequence[File]) -> tuple[Path, ...]:
    return (Path(images),) if isinstance(images, str | PathLike) else tuple(map(Path, images))


class Run:
    """Get one from `mrg.build` or `mrg.load`."""

    def __init__(self, path: Path, device: torch.device, events: Events) -> None:
        self.path = path
        self._folder, self._device, self._events = RunFolder(path), device, events
        self._record = self._folder.read_record()
        if not self._record["finished"]:
            raise MrgError(f"The run {path} is not finished. Repeat its `mrg build` command with --resume.")

    @property
    def metrics(self) -> dict[str, Any] | None:
        """The content of `metrics.json`, or None if the data had no test split."""
        return json.loads(self._folder.metrics.read_bytes()) if self._folder.metrics.exists() else None

    @cached_property
    def _opened(self) -> Opened:
        return open_model(self._folder, self._record, self._device)

    def generate(
        self,
        images: File | Sequence[File],
        *,
        views: Sequence[str] = (),
        indication: str = "",
        priors: Sequence[tuple[File | Sequence[File], str]] = (),
    ) -> Draft:
        """Draft one study. `priors` are the patient's earlier images and report texts, latest first."""
        paths = _paths(images)
        if not paths or (views and len(views) != len(paths)):
            raise MrgError(f"Give one or more images, and a view for each or none: got {len(paths)} and {len(views)}.")
        patient = "\0"  # No patient of the bank has this id.
        now = Study(paths[0].stem, patient, paths, tuple(map(view_name, views)), indication=indication, time=0.0)
        earlier = [
            Study(f"prior-{age}", patient, _paths(files), report=report, time=-float(age))
            for age, (files, report) in enumerate(priors, 1)
        ]
        for study in earlier:
            if not study.report.strip():
                raise MrgError(f"The report of {study.id} is empty.")
        for path in (path for study in (now, *earlier) for path in study.images):
            read_image(path)
        recipe = self._opened.model.recipe
        cases = make_cases([now, *earlier], recipe)
        if recipe.reads_images and not cases[0].digests:
            raise MrgError(f"This run reads the views {', '.join(recipe.data.views)}, and the study has none of them.")
        (result,) = self._draft(cases[:1], cases, synthetic=False)
        self._warn_of_unread(cases[0], cases[1:])
        return result

    def _warn_of_unread(self, case: Case, earlier: Sequence[Case]) -> None:
        model = self._opened.model
        read = {picture.path for picture in case.pictures if picture}
        unread = [f"the image {path}" for path in case.study.images if path not in read]
        unread += [prior.study.id for prior in earlier if prior not in case.priors]
        if case.study.indication and not model.recipe.reads("indication"):
            unread += [] if isinstance(model.parts["decoder"], TextDecoder) else ["the indication"]
        if unread:
            self._events.warn(f"This run's recipe has no place for {', '.join(unread)}: the draft was made without.")

    def generate_many(
        self, data: File, *, split: str | None = None, settings: Mapping[str, Any] | None = None
    ) -> Iterator[Draft]:
        """Draft every study of a manifest or data set, or one split. `settings` are keys of a recipe's `data`."""
        path, recipe = Path(data), self._opened.model.recipe
        reading = self._settings_for(path, settings or {})
        images = recipe.reads_images
        found = load_data(path, reading, reports=False, images=images)
        if split and found.split_seed is not None:
            # The data has no split of its own, and a new one would not be the one that this run was trained on.
            with self._folder.splits.open("rb") as file:
                saved = {row["study_id"]: row["split"] for row in map(json.loads, file)}
            if not any(study.id in saved for study in found.studies):
                raise MrgError(f"{path} has no splits, and its studies are not this run's. Leave out --split.")
            found.studies = [replace(study, split=saved.get(study.id)) for study in found.studies]

        def wanted(study: Study) -> bool:
            return split is None or (study.split == split and (study.scored or split == "train"))

        patients = {study.patient for study in found.studies if wanted(study)}
        if not patients:
            raise MrgError(f"{path} has no study{f' in the split {split!r}' if split else ''} to draft.")
        found.studies = [study for study in found.studies if study.patient in patients]
        cases = make_cases(usable(found, reading, self._events, reports=False, images=images).studies, recipe)
        return self._draft([case for case in cases if wanted(case.study)], cases, found.synthetic)

    def _settings_for(self, path: Path, given: Mapping[str, Any]) -> DataSettings:
        """How the training data was laid out says nothing about other data. The target and views carry over."""
        saved = self._opened.model.recipe.data.model_dump()
        if given.get("views", saved["views"]) != saved["views"]:
            raise MrgError("The views are part of the trained model, and cannot be changed for drafting.")
        if str(path.resolve()) != self._record["data"]["path"]:
            saved = {key: saved[key] for key in ("target", "views", "split_seed")}
        return read_section(DataSettings, saved | dict(given), "data")

    def _draft(self, wanted: Sequence[Case], cases: Sequence[Case], synthetic: bool) -> Iterator[Draft]:
        model, retriever, bank = self._opened.model, self._opened.retriever, self._opened.bank
        library = Library(cases, [], None, None)
        if bank and (finder := model.recipe.wiring.finder):
            library = Library(cases, bank.cases, model.sources[finder], bank.embeddings.to(self._device))
        with self._events.task("Drafting", len(wanted)) as advance:
            # In chunks, so that features computed for retrieval are still in memory for drafting.
            for begin in range(0, len(wanted), _CHUNK):
                chunk = wanted[begin : begin + _CHUNK]
                if retriever:
                    library.give_priors(retriever, chunk)
                for each in draft(model, chunk, synthetic or self._record["data"]["synthetic"]):
                    advance(1)
                    yield each
