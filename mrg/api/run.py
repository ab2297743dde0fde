"""A finished run, ready to draft."""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any

import torch

from mrg.core.errors import together
from mrg.core.generation.generator import undrafted
from mrg.core.prediction.draft import Draft
from mrg.core.prediction.predictor import Prediction, Predictor
from mrg.core.registry.events import Events
from mrg.core.runs.folder import RunFolder
from mrg.core.runs.loading import open_run
from mrg.core.runs.saved_recipe import require_search_metrics
from mrg.explain.explaining import explain
from mrg.explain.explanation import Explanation
from mrg.inference.many_studies import SelectedStudies, select, settings_for
from mrg.inference.one_study import StudyInput, predicting

File = str | PathLike[str]
Priors = Sequence[tuple[File | Sequence[File], str]]


def _paths(images: File | Sequence[File]) -> tuple[Path, ...]:
    return (Path(images),) if isinstance(images, str | PathLike) else tuple(map(Path, images))


def _study_input(
    images: File | Sequence[File],
    views: Sequence[str],
    indication: str,
    priors: Priors,
    columns: Mapping[str, str] | None,
    allow_mismatch: bool,
) -> StudyInput:
    earlier = [(_paths(files), report) for files, report in priors]
    return StudyInput(_paths(images), views, indication, earlier, columns=columns or {}, allow_mismatch=allow_mismatch)


class Run:
    """A finished run, ready to draft. Get one from `mrg.build` or `mrg.load`."""

    def __init__(self, path: Path, device: torch.device, events: Events, min_confidence: float = 0.0) -> None:
        self.path, self._min_confidence = path, min_confidence
        self._folder, self._device, self._events = RunFolder(path), device, events
        self._record = self._folder.finished_record()

    @property
    def metrics(self) -> dict[str, Any] | None:
        """The content of `metrics.json`, or None if the data had no test split or the run is a shared one."""
        return json.loads(self._folder.metrics.read_bytes()) if self._folder.metrics.exists() else None

    @cached_property
    def _predictor(self) -> Predictor:
        predictor = Predictor(open_run(self._folder, self._record), self._device, self._min_confidence)
        require_search_metrics(predictor.recipe, self._record["plugins"])
        return predictor

    @contextmanager
    def _predicting(self, given: StudyInput) -> Iterator[Prediction]:
        with predicting(self._predictor, [given.samples(self._predictor.recipe)]) as (prediction,):
            if prediction.unread:
                self._events.warn(prediction.unread)
            yield prediction

    def generate(
        self,
        images: File | Sequence[File],
        *,
        views: Sequence[str] = (),
        indication: str = "",
        priors: Priors = (),
        columns: Mapping[str, str] | None = None,
        allow_mismatch: bool = False,
        hide_similar: bool = True,
    ) -> Draft:
        """Draft one study. `priors` are the patient's earlier images and report texts, latest first.

        `columns` gives the text columns that the recipe reads, by name. Files of different patients or studies, and a
        study as its own prior, are refused; with `allow_mismatch` they are drafted, with the warning `mismatch`.
        With `hide_similar=False`, the draft's `priors` also name the similar cases, which are other patients'.
        """
        with self._predicting(_study_input(images, views, indication, priors, columns, allow_mismatch)) as prediction:
            return prediction.shown(hide_similar)

    def explain(
        self,
        images: File | Sequence[File],
        *,
        views: Sequence[str] = (),
        indication: str = "",
        priors: Priors = (),
        columns: Mapping[str, str] | None = None,
        allow_mismatch: bool = False,
    ) -> Explanation:
        """Draft as `generate` does, and add where the model looked, its priors, its checklist and warnings."""
        with self._predicting(_study_input(images, views, indication, priors, columns, allow_mismatch)) as prediction:
            return explain(self._predictor, prediction)

    def generate_many(
        self,
        data: File,
        *,
        split: str | None = None,
        settings: Mapping[str, Any] | None = None,
        allow_mismatch: bool = False,
        hide_similar: bool = True,
    ) -> Iterator[Draft]:
        """Draft every study of a manifest or data set, or one split. `settings` are keys of a recipe's `data`.

        Studies with errors, such as a bad image or a mismatch that is not allowed, are raised after the others'
        drafts, unless `skip_bad` is set. `hide_similar` is as in `generate`.
        """
        path, recipe = Path(data), self._predictor.recipe
        reading = settings_for(self._folder, recipe, path, settings or {})
        selection = select(self._folder, recipe, path, split, reading, self._events, allow_mismatch)
        return self._draft_all(selection, reading.skip_bad, hide_similar)

    def _draft_all(self, selection: SelectedStudies, skip_bad: bool, hide_similar: bool) -> Iterator[Draft]:
        yield from selection.drafts(self._predictor, self._events, hide_similar)
        failures = [f"{study}: {reason}" for study, reason in selection.failures.items()]
        if (selection.failed or failures) and not skip_bad:
            raise together("These studies have errors, and were not drafted", [*selection.failed, *failures])
        if failures:
            self._events.warn(str(undrafted(selection.failures)))
