"""The review log: a folder that only its owner can read, with a subfolder for each draft.

    held/KEY/       A draft that is not exported yet: its images, and `input.json`.
    reviewed/KEY/   The same once it is exported, with `review.json`.
    expired/KEY     An empty file, which counts a draft that was never exported.

KEY is a hash of the draft's export payload, by which an export finds the images again.
"""

import codecs
import hashlib
import re
import shutil
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path
from typing import Any, Literal, TypeVar

from pydantic import AwareDatetime, BaseModel, ValidationError

from mrg.core.contracts.study import Study
from mrg.core.data.study_files import image_files, with_images_found
from mrg.core.errors import MrgError
from mrg.core.files import PrivatePath, make_private_folder, replacing, write_text
from mrg.core.io.text import read_bytes
from mrg.export.document import Document, ExportPayload
from mrg.export.sources import Source, read_source
from mrg.inference.one_study import StudyInput
from mrg.patients.grouping import patient_keys

HOLD_SECONDS = 24 * 3600
_HELD, _REVIEWED, _EXPIRED = "held", "reviewed", "expired"
_INPUT, _REVIEW = "input.json", "review.json"

Record = TypeVar("Record", bound=BaseModel)


class Prior(BaseModel):
    """A prior that a draft was given: its copied images, the header of the first, and its report."""

    files: list[str]
    source: Source
    report: str


class Input(BaseModel):
    """What the server knew when it drafted. Files are named relative to the record's folder."""

    run: str
    extractor: dict[str, Any] | None = None
    """The run's, as `use` and its options, so that the log can be summarised without the run."""
    files: list[str]
    views: list[str]
    columns: dict[str, str]
    priors: list[Prior]


class Review(BaseModel):
    """A draft, and the text that was last exported for it."""

    format: Literal[1] = 1
    time: AwareDatetime
    handover: ExportPayload
    report: str
    sections: dict[str, str] = {}
    edited: bool


def _key(payload: ExportPayload) -> str:
    return hashlib.sha256(ascii(payload.model_dump()).encode()).hexdigest()[:32]


def _copied(paths: Sequence[Path], folder: Path, stem: str) -> list[str]:
    """Copy images under numbers, as their own names may hold a patient's, or what a manifest cannot."""
    names = []
    for number, path in enumerate(image_files(paths), 1):
        suffix = ending[0] if (ending := re.search(r"(?<=.)\.(nii\.gz|[A-Za-z]{3,4})\Z", path.name)) else ""
        names.append(f"{stem}-{number}{suffix}")
        with replacing(folder / names[-1]) as scratch:
            shutil.copyfile(path, scratch)
    return names


class ReviewLog:
    """Writes the log for one run. Any thread may call it."""

    def __init__(self, folder: Path, run: str, extractor: Mapping[str, Any]) -> None:
        self._folder, self._run, self._extractor, self._lock = folder, run, dict(extractor), threading.Lock()
        with self._writing():
            for path in (folder, folder / _HELD, folder / _REVIEWED, folder / _EXPIRED):
                make_private_folder(path)
            self._expire()
        self._folder = PrivatePath(folder)  # Any later failure is told to a client.

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            with self._lock:
                yield
        except OSError as error:
            raise MrgError(f"Cannot write the review log {self._folder}: {error.strerror or error}.") from error

    def _expire(self) -> None:
        for held in (self._folder / _HELD).iterdir():
            if held.is_dir() and held.stat().st_mtime < time.time() - HOLD_SECONDS:
                (self._folder / _EXPIRED / held.name).touch(0o600)
                shutil.rmtree(held)

    def hold(self, payload: ExportPayload, study_input: StudyInput) -> None:
        """Keep a draft's input until it is exported, or `HOLD_SECONDS` have passed."""
        folder = self._folder / _HELD / _key(payload)
        with self._writing():
            self._expire()
            if (self._folder / _REVIEWED / folder.name / _INPUT).exists():
                return
            make_private_folder(folder)
            study, _ = with_images_found(Study("", "", study_input.images, tuple(study_input.views)), folders=True)
            files = _copied(study.images, folder, "image")
            earlier = [
                Prior(files=_copied(paths, folder, f"prior{n}"), source=read_source(image_files(paths)[0]), report=text)
                for n, (paths, text) in enumerate(study_input.priors, 1)
            ]
            held = Input(
                run=self._run,
                extractor=self._extractor,
                files=files,
                views=list(study.views) if any(study_input.views) else [],
                columns=dict(study_input.columns),
                priors=earlier,
            )
            write_text(folder / _INPUT, held.model_dump_json(indent=2))

    def record(self, exported: Document) -> None:
        """Log an exported text. A draft that has expired, or is another server's, is logged without its input."""
        payload, now = exported.payload, datetime.now().astimezone()
        review = Review(
            time=now, handover=payload, report=exported.report, sections=exported.sections, edited=exported.edited
        )
        held, folder = (self._folder / state / _key(payload) for state in (_HELD, _REVIEWED))
        with self._writing():
            make_private_folder(folder)
            if held.is_dir():
                for file in held.iterdir():
                    file.replace(folder / file.name)
                held.rmdir()
            write_text(folder / _REVIEW, review.model_dump_json(indent=2))


def study_names(sources: Sequence[Source]) -> list[str]:
    """Return what identifies these images' study: its UID, or else their digests."""
    return list(dict.fromkeys(source["StudyInstanceUID"] or source.digest for source in sources))


@dataclass(frozen=True)
class Reviewed:
    """One study of the log."""

    folder: Path
    review: Review
    input: Input | None
    patient: str = ""
    """The patient's id as the DICOM import writes it. A study that names nobody is its own patient."""

    @property
    def id(self) -> str:
        """The study's UID, or else the digest of its first image."""
        return study_names(self.review.handover.images)[0]


@dataclass(frozen=True)
class Log:
    """The contents of a review log."""

    studies: list[Reviewed]
    """The latest review of each study, oldest first."""
    superseded: int
    """The count of reviews of a study that was drafted and exported again."""
    never_exported: int

    @property
    def extractor(self) -> dict[str, Any] | None:
        """The extractor of the run that drafted last, if the log names any."""
        named = (study.input.extractor for study in reversed(self.studies) if study.input)
        return next(filter(None, named), None)


def _read(path: Path, kind: type[Record]) -> Record:
    try:
        return kind.model_validate_json(read_bytes(path).removeprefix(codecs.BOM_UTF8))  # An editor may add it.
    except ValidationError as error:
        fault = error.errors()[0]  # Its own text would quote the report.
        cause = ": ".join(filter(None, [".".join(map(str, fault["loc"])), fault["msg"]]))
        raise MrgError(f"{path} is damaged, or of a newer mrg ({cause}). Restore it, or delete its folder.") from None


def read_log(folder: Path) -> Log:
    """Read a review log, keeping the latest review of each study."""
    if not (folder / _REVIEWED).is_dir():
        raise MrgError(f"{folder} is not a review log. `mrg serve RUN --review-log FOLDER` writes one.")
    places = sorted(entry for entry in (folder / _REVIEWED).iterdir() if (entry / _REVIEW).exists())
    reviews = [
        Reviewed(
            entry, _read(entry / _REVIEW, Review), _read(entry / _INPUT, Input) if (entry / _INPUT).exists() else None
        )
        for entry in places
    ]
    latest, seen = [], set[str]()
    for entry in sorted(reviews, key=lambda entry: entry.review.time, reverse=True):
        names = study_names(entry.review.handover.images)
        if seen.isdisjoint(names):
            latest.append(entry)
            seen.update(names)
    patients = patient_keys([entry.review.handover.identity for entry in latest])
    latest = [replace(entry, patient=patient or entry.id) for entry, patient in zip(latest, patients, strict=True)]
    drafted = {entry.name for state in (_HELD, _EXPIRED) for entry in (folder / state).glob("[0-9a-f]*")}
    return Log(latest[::-1], len(reviews) - len(latest), len(drafted - {entry.name for entry in places}))
