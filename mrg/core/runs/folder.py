"""The files of a run, and who may write them."""

import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from mrg.core.errors import MrgError
from mrg.core.files import cannot_write, make_private_folder, write_json
from mrg.core.runs.shared import SHARED
from mrg.core.runs.upgrade.record import FORMAT, upgraded_record

UNTESTED = "untested"
"""The key of `run.json` that marks a run whose test studies have not been drafted."""
_LOCK = ".lock"
_RECORD_KEYS = ("finished", "seed", "data", "topics", "max_tokens", "plugins")


class RunFolder:
    """Names the files of a run, and keeps a build from destroying anything."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.record = path / "run.json"
        self.recipe = path / "recipe.yaml"
        self.weights = path / "weights.safetensors"
        self.vocabulary = path / "vocabulary.json"
        self.components = path / "components"
        self.bank = path / "bank"
        self.fitted = path / "fitted"
        self.splits = path / "splits.jsonl"
        self.predictions = path / "predictions.jsonl"
        self.validation = path / "validation.jsonl"
        self.metrics = path / "metrics.json"
        self.report = path / "report.html"
        self.ood_detector = path / "familiarity.safetensors"
        self.reports = path / "training-reports.json"
        self.wording = path / "wording.safetensors"
        self.sections = path / "sections.safetensors"
        self.log = path / "log.jsonl"
        self.checkpoint = path / "checkpoint.safetensors"
        self.resume_cache = path / "prepared.safetensors"

    @staticmethod
    def of_member(file: Path, number: int) -> Path:
        """Return one of several files of a kind, such as the weights of an ensemble's members, counted from 0."""
        return file.with_stem(f"{file.stem}-{number + 1}") if number else file

    def fine_tuning(self, encoder: str) -> Path:
        """Return the checkpoint of an encoder's fine-tuning."""
        return self.checkpoint.with_stem(f"{self.checkpoint.stem}-of-{encoder}")

    def checkpoints(self) -> list[Path]:
        """List the checkpoints that there are: each member's, and each fine-tuned encoder's."""
        patterns = (f"{self.checkpoint.stem}{rest}.safetensors" for rest in ("", "-[0-9]*", "-of-*"))
        return [path for pattern in patterns for path in self.path.glob(pattern)]

    def state_of(self, name: str) -> Path:
        """Return the file of what the retriever, or the reranker of this name, has learnt."""
        return self.fitted / f"{name}.safetensors"

    def read_record(self) -> dict[str, Any]:
        """Read `run.json`, upgraded to the present format."""
        if not self.record.is_file():
            raise MrgError(f"{self.path} is not a run: it has no run.json. `mrg build --out` makes one.")
        try:
            record = json.loads(self.record.read_bytes())
            if record["format"] > FORMAT:
                raise MrgError(f"{self.path} has format {record['format']}, and this mrg reads {FORMAT}. Upgrade mrg.")
            if missing := [key for key in _RECORD_KEYS if key not in record]:
                raise KeyError(missing[0])
            return upgraded_record(record)
        except (ValueError, KeyError, TypeError) as error:
            raise MrgError(f"{self.record} is damaged ({error!r}). Restore it, or build the run again.") from error

    def finished_record(self) -> dict[str, Any]:
        """Read `run.json`, and refuse a run that is not finished."""
        if not (record := self.read_record())["finished"]:
            raise MrgError(f"The run {self.path} is not finished. Repeat its `mrg build` command with --resume.")
        return record

    def has_drafts(self, tested: bool) -> bool:
        """Tell whether the run is finished, and has been `tested` or else has drafted the validation split."""
        if not (self.record.exists() and (record := self.read_record())["finished"]):
            return False
        return UNTESTED not in record if tested else self.validation.exists()

    def read_splits(self) -> Iterator[dict[str, Any]]:
        """Yield the rows of `splits.jsonl`."""
        with self.splits.open("rb") as file:
            yield from map(json.loads, file)

    def is_shared(self) -> bool:
        """Tell whether `mrg share` wrote it, so that it has no studies, splits or drafts."""
        return self._holds_a_run() and SHARED in json.loads(self.record.read_bytes())

    def _holds_a_run(self) -> bool:
        """Tell whether `run.json` is ours: other tools write one too."""
        try:
            return {"format", "finished", "plugins"} <= json.loads(self.record.read_bytes()).keys()
        except (OSError, ValueError, AttributeError):
            return False

    def check_free(self, may_hold_a_run: bool) -> None:
        """Refuse a folder in which building would destroy something."""
        if self.path.exists() and not self.path.is_dir():
            raise MrgError(f"{self.path} is a file. Give --out a folder.")
        if self.is_shared():
            raise MrgError(
                f"{self.path} holds a shared run, which cannot be resumed or replaced. Choose another --out. "
                "To train on from its weights, set init_from."
            )
        if self._holds_a_run():
            if not may_hold_a_run:
                raise MrgError(
                    f"{self.path} already holds a run. Choose another --out, continue it with --resume, "
                    "or replace it with --overwrite."
                )
        elif self.path.exists() and any(not entry.name.startswith(".") for entry in self.path.iterdir()):
            raise MrgError(f"{self.path} holds files that are not a run. Give --out a new or empty folder.")

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Keep other builds out of the folder. A finished run that is read-only needs no lock."""
        make_private_folder(self.path)
        lock = FileLock(self.path / _LOCK, timeout=0)
        try:
            lock.acquire()
        except Timeout as error:
            raise MrgError(f"Another build is writing {self.path}. Wait for it, or choose another --out.") from error
        except OSError as error:
            if not (self._holds_a_run() and self.read_record()["finished"]):
                raise cannot_write(self.path, error) from error
        try:
            # Of a build that was killed while writing.
            for leftover in self.path.rglob(".*.partial") if lock.is_locked else ():
                leftover.unlink()
            yield
        finally:
            lock.release()

    def clear(self) -> None:
        """Delete a run's own files and nothing else. The record goes last, so that the rest is never orphaned."""
        if self.record.exists():
            write_json(self.record, json.loads(self.record.read_bytes()) | {"finished": False})
        for folder in (self.components, self.fitted, self.bank):
            if folder.exists():
                shutil.rmtree(folder)
        files = (
            self.weights,
            *self.checkpoints(),
            self.predictions,
            self.validation,
            self.metrics,
            self.splits,
            self.log,
            self.vocabulary,
        )
        numbered = (self.weights, self.wording)
        members = [path for file in numbered for path in self.path.glob(f"{file.stem}-[0-9]*.safetensors")]
        for file in (
            self.resume_cache,
            self.wording,
            self.sections,
            *files,
            *members,
            self.reports,
            self.report,
            self.ood_detector,
            self.recipe,
            self.record,
        ):
            file.unlink(missing_ok=True)
