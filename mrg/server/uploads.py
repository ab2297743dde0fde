"""From a request's fields to files that the core can read, and that are gone before the answer is sent."""

import itertools
import os
import re
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from fastapi import UploadFile

from mrg.core import limits
from mrg.core.contracts.reading import Reading
from mrg.core.data.study_files import image_files
from mrg.core.data.views import view_name
from mrg.core.errors import MrgError
from mrg.core.files import PrivatePath
from mrg.core.io.dicom_attributes import is_dicom
from mrg.core.io.nifti_pixels import VOLUMES
from mrg.core.io.text import decode
from mrg.inference.one_study import StudyInput, parse_columns
from mrg.pacs.reports import report_of_files
from mrg.patients.identity import read_identity
from mrg.patients.mismatch import against_prior
from mrg.server.settings import MOST_IMAGES, MOST_PRIORS

_UNFIT = re.compile(r'[\0-\x1f\x7f<>:"|?*]' if os.name == "nt" else r"[\0-\x1f\x7f]")
_NAME_BYTES = 200
_VIEW_CHARACTERS = 64


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """Make a temporary folder for uploads. Messages name a file in it as the user did, without the folder."""
    try:
        with TemporaryDirectory(prefix="mrg-upload-") as folder:
            try:
                yield PrivatePath(folder)
            finally:
                VOLUMES.forget(Path(folder))
    finally:
        view_name.cache_clear()  # A view's name is free text.


def _name(upload: UploadFile) -> str:
    """Return the last part of the client's name for a file, as far as a file system can hold that."""
    name = _UNFIT.sub("_", re.split(r"[/\\]", upload.filename or "")[-1])
    name = name.encode()[:_NAME_BYTES].decode(errors="ignore")
    return name if name.strip(". ") else "unnamed"


def save(upload: UploadFile, folder: Path) -> Path:
    """Write an upload under `folder`, with the client's name for it, and return its path."""
    # Pictures in one folder are one series. A file goes to a further folder if its name is taken.
    places = (folder / str(number) / _name(upload) for number in itertools.count())
    path = next(place for place in places if not place.exists())
    path.parent.mkdir(exist_ok=True)
    with path.open("wb") as file:
        shutil.copyfileobj(upload.file, file)
    return path


def _text(value: str | UploadFile, what: str) -> str:
    too_long = MrgError(f"{what} is longer than {limits.REPORT_CHARACTERS:,} characters.")
    if not isinstance(value, str):
        if (value.size or 0) > 4 * (limits.REPORT_CHARACTERS + 1):
            raise too_long
        value = decode(value.file.read(), Path(_name(value)), Reading())
    text = value.replace("\r\n", "\n").replace("\r", "\n")  # Browsers send a text area's lines with CR LF.
    if len(text) > limits.REPORT_CHARACTERS:
        raise too_long
    return text


def _report(report: str | UploadFile, prior: Sequence[Path], study: Sequence[Path], folder: Path) -> str | UploadFile:
    """Read a prior's report if it is a DICOM file, which must agree with the prior's `own` images and the `study`."""
    if isinstance(report, str):
        return report
    start = report.file.read(132)
    report.file.seek(0)
    if not is_dicom(start):
        return report
    path = save(report, folder)
    text = report_of_files([path], image_files(prior))
    # The prior's images may name nobody. No consent lifts this refusal, as the draft would carry no mark of it.
    headers = [(file.name, read_identity(file)) for file in image_files(study)]
    if mismatch := next(against_prior(headers, [(path.name, read_identity(path))]), None):
        raise MrgError(f"{mismatch} Check the files.")
    return text


@dataclass(frozen=True)
class Upload:
    """The fields of a request for a draft."""

    images: Sequence[UploadFile]
    views: Sequence[str]
    indication: str
    prior_images: Sequence[UploadFile]
    prior_reports: Sequence[str | UploadFile]
    columns: Sequence[str] = ()
    allow_mismatch: bool = False
    most_images: int = MOST_IMAGES
    prior_counts: Sequence[int] = ()
    """How many of `prior_images` belong to each prior. Without it, each is a prior."""

    @property
    def _counts(self) -> Sequence[int]:
        return self.prior_counts or [1] * len(self.prior_images)

    def __post_init__(self) -> None:
        if (counted := sum(self._counts)) != len(self.prior_images):
            raise MrgError(f"prior_counts add up to {counted}, but there are {len(self.prior_images)} prior_images.")
        images, priors, reports = max([len(self.images), *self._counts]), len(self._counts), len(self.prior_reports)
        if images > self.most_images or priors > MOST_PRIORS:
            raise MrgError(
                f"Send at most {self.most_images} images and {MOST_PRIORS} priors: got {images} and {priors}."
            )
        if priors != reports:
            raise MrgError(f"Each prior needs an image and a report: got {priors} and {reports}.")
        if any(len(view) > _VIEW_CHARACTERS for view in self.views):
            raise MrgError(f"A view's name is longer than {_VIEW_CHARACTERS} characters.")

    def saved(self, folder: Path) -> StudyInput:
        """Write the files under `folder`, and return the study that they and the texts make."""
        indication = _text(self.indication, "The indication")
        paths = (save(upload, folder) for upload in (*self.images, *self.prior_images))
        images, *earlier = (tuple(itertools.islice(paths, count)) for count in (len(self.images), *self._counts))
        priors = [
            (files, _text(_report(report, files, images, folder), f"The report of prior-{number}"))
            for number, (files, report) in enumerate(zip(earlier, self.prior_reports, strict=True), 1)
        ]
        columns = parse_columns([_text(pair, "A text column") for pair in self.columns])
        return StudyInput(images, self.views, indication, priors, columns=columns, allow_mismatch=self.allow_mismatch)
