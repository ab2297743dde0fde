"""A finished run, ready to draft."""

import json
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any

import torch

from mrg.core.contracts.components import TextDecoder
from mrg.core.contracts.study import Study
from mrg.core.data.images import read_image
from mrg.core.data.views import view_name
from mrg.core.errors import MrgError, together
from mrg.core.model.cases import Case, make_cases
from mrg.core.model.drafting import Draft
from mrg.core.registry.events import Events
from mrg.core.runs.folder import RunFolder
from mrg.core.runs.many import Selection, select, settings_for
from mrg.core.runs.opening import Opened, open_model

File = str | PathLike[str]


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
            read_image(path, least_side=64)  # Only to name a bad file before the model is loaded.
        recipe = self._opened.model.recipe
        cases = make_cases([now, *earlier], recipe)
        if recipe.reads_images and not cases[0].digests:
            raise MrgError(f"This run reads the views {', '.join(recipe.data.views)}, and the study has none of them.")
        (result,) = self._opened.draft(Selection(cases[:1], cases, False, []), self._events)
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
        """Draft every study of a manifest or data set, or one split. `settings` are keys of a recipe's `data`.

        Studies with errors, such as a bad image, are raised after the others' drafts, unless `skip_bad` is set.
        """
        path, recipe = Path(data), self._opened.model.recipe
        reading = settings_for(self._folder, recipe, path, settings or {})
        return self._draft_all(select(self._folder, recipe, path, split, reading, self._events), reading.skip_bad)

    def _draft_all(self, selection: Selection, skip_bad: bool) -> Iterator[Draft]:
        yield from self._opened.draft(selection, self._events)
        if selection.failed and not skip_bad:
            raise together("These studies have errors, and were not drafted", selection.failed)
