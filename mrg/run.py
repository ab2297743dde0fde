"""A finished run, ready to draft."""

import json
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any

import torch

from mrg.core.data.samples import Sample
from mrg.core.errors import together
from mrg.core.generation.generator import Draft
from mrg.core.registry.events import Events
from mrg.core.runs.batch_inference import Selection, select, settings_for
from mrg.core.runs.folder import RunFolder
from mrg.core.runs.predictor import Predictor, open_model
from mrg.core.runs.requirements import require_search_metrics
from mrg.core.runs.study_input import StudyInput, unread
from mrg.explain.explanation import Explanation

File = str | PathLike[str]
Priors = Sequence[tuple[File | Sequence[File], str]]


def _paths(images: File | Sequence[File]) -> tuple[Path, ...]:
    return (Path(images),) if isinstance(images, str | PathLike) else tuple(map(Path, images))


class Run:
    """Get one from `mrg.build` or `mrg.load`."""

    def __init__(self, path: Path, device: torch.device, events: Events) -> None:
        self.path = path
        self._folder, self._device, self._events = RunFolder(path), device, events
        self._record = self._folder.finished_record()

    @property
    def metrics(self) -> dict[str, Any] | None:
        """The content of `metrics.json`, or None if the data had no test split."""
        return json.loads(self._folder.metrics.read_bytes()) if self._folder.metrics.exists() else None

    @cached_property
    def _predictor(self) -> Predictor:
        opened = open_model(self._folder, self._record, self._device)
        require_search_metrics(opened.model.recipe, self._record["plugins"])
        return opened

    def generate(
        self,
        images: File | Sequence[File],
        *,
        views: Sequence[str] = (),
        indication: str = "",
        priors: Priors = (),
    ) -> Draft:
        """Draft one study. `priors` are the patient's earlier images and report texts, latest first."""
        samples = self._cases(images, views, indication, priors)
        with self._predictor.drafting_given([samples]) as (warned,):
            self._warn_of_unread(samples)
            return warned.draft

    def explain(
        self,
        images: File | Sequence[File],
        *,
        views: Sequence[str] = (),
        indication: str = "",
        priors: Priors = (),
    ) -> Explanation:
        """The draft that `generate` gives, with where the model looked, its priors, its checklist and warnings."""
        samples = self._cases(images, views, indication, priors)
        (explanation,) = self._predictor.explain_given([samples])
        self._warn_of_unread(samples)
        return explanation

    def _cases(
        self, images: File | Sequence[File], views: Sequence[str], indication: str, priors: Priors
    ) -> list[Sample]:
        given = StudyInput(_paths(images), views, indication, [(_paths(files), report) for files, report in priors])
        return self._predictor.samples_of(given)

    def _warn_of_unread(self, samples: Sequence[Sample]) -> None:
        if warning := unread(self._predictor.model, samples):
            self._events.warn(warning)

    def generate_many(
        self, data: File, *, split: str | None = None, settings: Mapping[str, Any] | None = None
    ) -> Iterator[Draft]:
        """Draft every study of a manifest or data set, or one split. `settings` are keys of a recipe's `data`.

        Studies with errors, such as a bad image, are raised after the others' drafts, unless `skip_bad` is set.
        """
        path, recipe = Path(data), self._predictor.model.recipe
        reading = settings_for(self._folder, recipe, path, settings or {})
        return self._draft_all(select(self._folder, recipe, path, split, reading, self._events), reading.skip_bad)

    def _draft_all(self, selection: Selection, skip_bad: bool) -> Iterator[Draft]:
        yield from self._predictor.draft(selection, self._events)
        if selection.failed and not skip_bad:
            raise together("These studies have errors, and were not drafted", selection.failed)
