"""Writing the drafts of a whole data set to a file, each as soon as it is made."""

import json
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from mrg.core.contracts.dataset import Dataset
from mrg.core.data.layouts import MANIFEST, read_layout
from mrg.core.data.settings import DataSettings
from mrg.core.errors import MrgError
from mrg.core.files import write_json
from mrg.core.generation.generator import Draft
from mrg.core.registry.events import Events
from mrg.core.registry.options import make
from mrg.core.runs.batch_inference import select, settings_for
from mrg.core.runs.predictor import Predictor


def _own_form(data: Path, settings: DataSettings) -> Dataset:
    layout = read_layout(data, settings).layout
    dataset = None if layout == MANIFEST else make("dataset", layout, settings.options)
    if dataset is None or type(dataset).write_drafts is Dataset.write_drafts:
        raise MrgError(f"The layout '{layout}' has no .json form for drafts. Name the output FILE.jsonl.")
    return dataset


def _check_output(out: Path, data: Path, run: Path) -> None:
    if out.suffix not in (".jsonl", ".json") or out.is_dir():
        raise MrgError(f"Drafts are written as JSON Lines: name the output FILE.jsonl, not {out}.")
    if out.exists() and data.exists() and out.samefile(data):
        raise MrgError(f"{out} is the data itself. Choose another --out.")
    if out.exists() and out.resolve().is_relative_to(run.resolve()):
        raise MrgError(f"{out} is a file of the run. Choose another --out.")


class _Stream:
    """A JSON Lines file of drafts. While it is incomplete, a note beside it says which job it belongs to."""

    def __init__(self, path: Path, job: dict[str, Any], resume: bool) -> None:
        self.path, self._job = path, job
        self.note = path.with_name(f"{path.name}.unfinished")
        self.rows: list[dict[str, Any]] = []
        self._kept = 0
        if resume and path.exists():
            self._read()

    def _read(self) -> None:
        content = self.path.read_bytes()
        self._kept = content.rfind(b"\n") + 1  # A killed process may have left half a line.
        try:
            if self.note.exists() and json.loads(self.note.read_bytes()) != self._job:
                raise MrgError(f"{self.path} was begun with another run, data or split. Choose another --out.")
            self.rows = [json.loads(line) for line in content[: self._kept].splitlines()]
            if not all({"study_id", "report", "truncated"} <= row.keys() for row in self.rows):
                raise ValueError("a line is not a draft")
        except (ValueError, AttributeError) as error:
            raise MrgError(f"{self.path} cannot be resumed: {error}. Choose another --out.") from error

    def extend(self, drafts: Iterable[Draft]) -> None:
        with self.path.open("ab") as file:
            file.truncate(self._kept)
            write_json(self.note, self._job)
            for draft in drafts:
                self.rows.append(draft.as_json())
                file.write(json.dumps(self.rows[-1], ensure_ascii=False).encode() + b"\n")
                file.flush()


def write_drafts(
    run: Predictor, data: Path, out: Path, split: str | None, given: Mapping[str, Any], resume: bool, events: Events
) -> dict[str, Any]:
    """JSON Lines, or for a `.json` name the layout's own form. Returns a summary."""
    _check_output(out, data, run.folder.path)
    settings = settings_for(run.folder, run.model.recipe, data, given)
    dataset = _own_form(data, settings) if out.suffix == ".json" else None
    job = {"run": str(run.folder.path.resolve()), "data": str(data.resolve()), "split": split}
    stream = _Stream(out.with_name(f"{out.name}.jsonl") if dataset else out, job, resume)
    selection = select(run.folder, run.model.recipe, data, split, settings, events)

    done = {row["study_id"] for row in stream.rows}
    out.parent.mkdir(parents=True, exist_ok=True)
    rest = replace(selection, wanted=[case for case in selection.wanted if case.study.id not in done])
    stream.extend(run.draft(rest, events))
    if dataset:
        try:
            dataset.write_drafts(data, {row["study_id"]: row["report"] for row in stream.rows}, out)
        except MrgError as error:
            raise MrgError(f"{error} The {len(stream.rows)} drafts that were made are in {stream.path}.") from error
        stream.path.unlink()
    failed = [study for study in selection.failed if study not in done]
    if settings.skip_bad or not failed or dataset:
        stream.note.unlink()
    return {
        "out": str(out),
        "drafts": len(stream.rows),
        "truncated": sum(row["truncated"] for row in stream.rows),
        "warnings": dict(Counter(kind for row in stream.rows for kind in row.get("warnings", ()))),
        "failed": failed,
        "complete": settings.skip_bad or not failed,
        "synthetic": any(row.get("synthetic") for row in stream.rows),
    }
