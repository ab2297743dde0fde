"""Batch inference: choosing and checking the studies of a data set, and writing each draft as soon as it is made."""

import json
import os
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from mrg.core.batching.samples import Sample, make_samples
from mrg.core.contracts.study import Study
from mrg.core.data.check import check_data
from mrg.core.data.check_messages import describe, refusal, unread_images, warn_briefly, what_was_excluded
from mrg.core.data.image_inspection import StudyImages
from mrg.core.data.layouts import drafts_writer
from mrg.core.data.loading import load_data
from mrg.core.data.settings import IMAGE_KEYS, DataSettings
from mrg.core.errors import MrgError
from mrg.core.files import cannot_write, open_private, refuse_existing, replacing, write_json, writing_in
from mrg.core.generation.generator import undrafted
from mrg.core.prediction.draft import Draft
from mrg.core.prediction.predictor import Predictor
from mrg.core.recipes.loading import read_section
from mrg.core.recipes.recipe import Recipe
from mrg.core.registry.events import Events
from mrg.core.runs.folder import RunFolder
from mrg.core.text import counted
from mrg.inference.screening import screen
from mrg.scoring.sources import is_same_file


@dataclass
class SelectedStudies:
    """The studies of a data set that are to be drafted."""

    wanted: list[Sample]
    history: list[Sample]
    """The wanted ones, and their patients' other studies."""
    synthetic: bool
    failed: list[str]
    """The ids of wanted studies that have errors, such as a bad image."""
    excluded: list[str]
    """The ids of the studies that reading the data left out."""
    images: Mapping[str, StudyImages]
    """What the check found in each study's images, by id."""
    failures: dict[str, str] = field(default_factory=dict)
    """The reason, by id, for each study that `drafts` has passed over because a plugin failed on it."""

    def drafts(self, predictor: Predictor, events: Events, hide_similar: bool = True) -> Iterator[Draft]:
        """Draft the wanted studies, in order."""
        predictions = predictor.predict(
            self.wanted, self.history, events, synthetic=self.synthetic, failed=self.failures
        )
        return (each.shown(hide_similar) for each in predictions)


def settings_for(folder: RunFolder, recipe: Recipe, path: Path, given: Mapping[str, Any]) -> DataSettings:
    """Return the settings for reading `path`. To other data than the run's, only the target and images' carry over."""
    saved = recipe.data.model_dump()
    for key in IMAGE_KEYS:
        if given.get(key, saved[key]) != saved[key]:
            raise MrgError(f"data.{key} is part of the trained model, and cannot be changed for drafting.")
    if str(path.resolve()) != folder.read_record()["data"]["path"]:
        saved = {key: saved[key] for key in ("target", "split_reports", "split_seed", *IMAGE_KEYS)}
    return read_section(DataSettings, saved | dict(given), "data")


def _with_saved_splits(studies: list[Study], folder: RunFolder, path: Path) -> list[Study]:
    if folder.is_shared():
        raise MrgError(f"{path} has no splits, and a shared run has no study ids to give it any. Leave out --split.")
    saved = {row["study_id"]: row["split"] for row in folder.read_splits()}
    if not any(study.id in saved for study in studies):
        raise MrgError(f"{path} has no splits, and its studies are not this run's. Leave out --split.")
    return [replace(study, split=saved.get(study.id)) for study in studies]


def select(
    folder: RunFolder,
    recipe: Recipe,
    path: Path,
    split: str | None,
    settings: DataSettings,
    events: Events,
    allow_mismatch: bool = False,
    any_view: bool = False,
    boxes: bool = False,
) -> SelectedStudies:
    """Read and check the studies to draft.

    A study with an error is named in a warning and passed over. A fault of the whole data is raised.
    """
    found = load_data(
        path,
        settings,
        reports=False,
        images=recipe.reads_images,
        texts=recipe.text_columns,
        any_view=any_view,
        boxes=boxes,
    )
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

    checked = check_data(found, events, reports=False, images=recipe.reads_images, settings=settings)
    rest = checked.skipping()
    if rest.errors:
        raise refusal(rest.errors)
    for error in checked.errors:
        events.warn(f"{describe(error)} The study is passed over.")
    warn_briefly([problem for problem in checked.problems if not problem.error], events)
    samples = make_samples(rest.data.studies, checked.images)
    samples, mismatched = screen(
        samples, checked.images, events, reads_priors=recipe.retriever is not None, allow=allow_mismatch
    )
    for error in mismatched:
        events.warn(f"{describe(error)} The study '{error.study}' is passed over.")
    failed = sorted(wanted - {sample.study.id for sample in samples})
    drafted = [sample for sample in samples if sample.study.id in wanted]
    if recipe.reads_images and (unread := sum(sample.unread_images for sample in drafted)):
        events.warn(unread_images(unread, unread + sum(len(sample.images_read) for sample in drafted), settings))
    return SelectedStudies(
        drafted, samples, found.synthetic, failed, [each.id for each in found.excluded], checked.images
    )


def check_output(out: Path, data: Path, run: Path, resume: bool, overwrite: bool) -> Path:
    """Refuse an output that would destroy something, and return the file to which each draft goes as it is made.

    That is `out` itself, unless it is to be replaced or to have the layout's own form.
    """
    if out.suffix not in (".jsonl", ".json") or out.is_dir():
        raise MrgError(f"Drafts are written as JSON Lines: name the output FILE.jsonl, not {out}.")
    if is_same_file(out, data):
        raise MrgError(f"{out} is the data itself. Choose another --out.")
    if out.exists() and out.resolve().is_relative_to(run.resolve()):
        raise MrgError(f"{out} is a file of the run. Choose another --out.")
    staged = out.with_name(f"{out.name}.unfinished.jsonl")
    if out.suffix == ".jsonl" and not staged.exists() and (resume or not os.path.lexists(out)):
        refuse_existing([] if resume else [_note_of(out)], overwrite)
        return out
    refuse_existing([out], overwrite)
    if staged.exists() and not (resume or overwrite):
        raise MrgError(f"{staged} holds unfinished drafts. Continue with --resume, or replace it with --overwrite.")
    return staged


def _note_of(path: Path) -> Path:
    return path.with_name(f"{path.name}.unfinished")


class _Stream:
    """A JSON Lines file of drafts. While it is incomplete, a note beside it says which job it belongs to."""

    def __init__(self, path: Path, job: dict[str, Any], resume: bool) -> None:
        self.path, self._job = path, job
        self.note = _note_of(path)
        self.rows: list[dict[str, Any]] = []
        self._kept, self._open_line = 0, False
        if resume and path.exists():
            self._read()

    def _read(self) -> None:
        content = self.path.read_bytes()
        # A killed process may have left half a line. In any other file, that line is the user's.
        self._kept = content.rfind(b"\n") + 1 if self.note.exists() else len(content)
        self._open_line = not content[: self._kept].endswith(b"\n") and self._kept > 0
        try:
            if self.note.exists() and json.loads(self.note.read_bytes()) != self._job:
                raise MrgError(f"{self.path} was begun with another run, data or split. Choose another --out.")
            self.rows = [json.loads(line) for line in content[: self._kept].splitlines()]
            if not all({"study_id", "report", "truncated"} <= row.keys() for row in self.rows):
                raise ValueError("a line is not a draft")
        except (ValueError, AttributeError) as error:
            raise MrgError(f"{self.path} cannot be resumed: {error}. Choose another --out.") from error

    def extend(self, drafts: Iterable[Draft]) -> None:
        self._append(b"\n" if self._open_line else b"")
        write_json(self.note, self._job)
        for draft in drafts:
            self._append(json.dumps(row := draft.as_json(), ensure_ascii=False).encode() + b"\n")
            self.rows.append(row)

    def move(self, path: Path) -> None:
        """Let the file, with its note, take the place of `path`."""
        with writing_in(path.parent):
            self.path = self.path.replace(path)
            self.note = self.note.replace(_note_of(path))

    def _append(self, line: bytes) -> None:
        """Write `line` after the lines that are kept. One that a full disk cuts short is taken off again."""
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with open(self.path, "ab", opener=open_private) as file:
                file.truncate(self._kept)
                file.write(line)
        except OSError as error:
            with suppress(OSError):
                os.truncate(self.path, self._kept)
            kept = f"It holds {counted(len(self.rows), 'draft')}." if self.rows else ""
            raise cannot_write(self.path, error, kept) from error
        self._kept += len(line)


def write_drafts(
    run: Predictor,
    data: Path,
    out: Path,
    split: str | None,
    given: Mapping[str, Any],
    resume: bool,
    events: Events,
    allow_mismatch: bool = False,
    overwrite: bool = False,
    hide_similar: bool = True,
) -> dict[str, Any]:
    """Write the drafts as JSON Lines, or for a `.json` name in the layout's own form. Returns a summary."""
    streamed = check_output(out, data, run.folder.path, resume, overwrite)
    settings = settings_for(run.folder, run.recipe, data, given)
    dataset = drafts_writer(data, settings) if out.suffix == ".json" else None
    job = {"run": str(run.folder.path.resolve()), "data": str(data.resolve()), "split": split}
    stream = _Stream(streamed, job, resume)
    selection = select(
        run.folder, run.recipe, data, split, settings, events, allow_mismatch, any_view=dataset is not None
    )

    done = {row["study_id"] for row in stream.rows}
    rest = replace(selection, wanted=[each for each in selection.wanted if each.study.id not in done])
    stream.extend(rest.drafts(run, events, hide_similar))
    if rest.failures:
        events.warn(str(undrafted(rest.failures)))
    if dataset and rest.failures:  # Its form has no place for a failure, and an empty draft would be scored.
        raise MrgError(f"{out} needs every draft. The others are in {stream.path}: continue with --resume.")
    if dataset:
        drafts = {row["study_id"]: row["report"] for row in stream.rows}
        if settings.skip_bad and (bad := {*selection.failed, *selection.excluded} - drafts.keys()):
            events.warn(f"{out} gets an empty draft for {counted(len(bad), 'skipped study', 'skipped studies')}.")
            drafts |= dict.fromkeys(bad, "")
        try:
            with replacing(out) as scratch:
                dataset.write_drafts(data, drafts, scratch)
        except MrgError as error:
            raise MrgError(
                error.message + f" The {len(stream.rows)} drafts that were made are in {stream.path}."
            ) from error
        stream.path.unlink()
    elif stream.path != out:
        stream.move(out)
    failed = [study for study in selection.failed if study not in done] + list(rest.failures)
    if settings.skip_bad or not failed or dataset:
        stream.note.unlink()
    return {
        "out": str(out),
        "drafts": len(stream.rows),
        "truncated": sum(row["truncated"] for row in stream.rows),
        "unread_images": sum(row.get("unread_images", 0) for row in stream.rows),
        "warnings": dict(Counter(kind for row in stream.rows for kind in row.get("warnings", ()))),
        "failed": failed,
        **({"failures": rest.failures} if rest.failures else {}),
        "complete": settings.skip_bad or not failed,
        "synthetic": any(row.get("synthetic") for row in stream.rows),
    }
