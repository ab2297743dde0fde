"""One study that is given as files and texts, rather than found in a data set."""

import uuid
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain, pairwise
from pathlib import Path

import numpy as np

from mrg.core import limits
from mrg.core.contracts.components import TextDecoder
from mrg.core.contracts.study import Study, Time
from mrg.core.data.dicom_header import header_date, header_views
from mrg.core.data.identity import Identity, principal, read_identity
from mrg.core.data.mismatch import among, refuse_or_mark, repeated_pictures, thumbnail
from mrg.core.data.samples import GIVEN, Sample
from mrg.core.errors import MrgError
from mrg.core.generation.generator import Generator
from mrg.core.io.header import column_name
from mrg.core.io.images import read_image


def parse_columns(pairs: Sequence[str]) -> dict[str, str]:
    """Read text columns that are given as NAME=TEXT."""
    columns = {column_name(name): text for name, found, text in (pair.partition("=") for pair in pairs) if found}
    if len(columns) < len(pairs):
        raise MrgError("Give each text column once, as NAME=TEXT.")
    return columns


def _thumbnails(files: Iterable[Path]) -> Iterator[tuple[str, np.ndarray]]:
    return ((path.name, thumbnail(read_image(path, least_side=256))) for path in files)


@dataclass(frozen=True)
class StudyInput:
    images: tuple[Path, ...]
    views: Sequence[str] = ()
    indication: str = ""
    priors: Sequence[tuple[tuple[Path, ...], str]] = ()
    """The patient's earlier images and reports, latest first."""
    name: str = ""
    columns: Mapping[str, str] = field(default_factory=dict)
    allow_mismatch: bool = False
    """Whether files of different patients or studies are drafted with a warning, rather than refused."""

    def _times(self) -> Sequence[Time]:
        """Return the DICOM files' dates if each study has one of its own, else numbers that keep the given order."""
        studies = [self.images, *(files for files, _ in self.priors)]
        dates = [day for files in studies if self.priors and files and (day := header_date(files[0]))]
        if any(first < second for first, second in pairwise(dates)):
            raise MrgError(
                f"The study and its priors are dated {', '.join(map(str, dates))}. "
                "A prior must be earlier than the study, and the latest must come first."
            )
        return dates if len(set(dates)) == len(studies) else [-float(age) for age in range(len(studies))]

    def identify(self) -> tuple[Identity, dict[str, str]]:
        """Return whose study it is, and the warning for files that do not belong together, if those are allowed."""
        studies = [self.images, *(files for files, _ in self.priors)]
        headers, *priors = ([(path.name, read_identity(path)) for path in files] for files in studies)
        repeated = repeated_pictures(_thumbnails(self.images), _thumbnails(chain(*studies[1:]))) if priors else ()
        marks = refuse_or_mark(chain(among(headers, priors), repeated), self.allow_mismatch)
        return principal(identity for _, identity in headers), marks

    def studies(self) -> list[Study]:
        """Return the study, and then its priors, as a patient of their own. A bad file is named here."""
        if not self.images or (self.views and len(self.views) != len(self.images)):
            raise MrgError(
                f"Give one or more images, and a view for each or none: got {len(self.images)} and {len(self.views)}."
            )
        for column, text in self.columns.items():
            if len(text) > limits.REPORT_CHARACTERS:
                raise MrgError(f"The {column} has {len(text):,} characters; the limit is {limits.REPORT_CHARACTERS:,}.")
        for path in (*self.images, *(path for files, _ in self.priors for path in files)):
            read_image(path, least_side=64)
        patient, (now, *before) = GIVEN + uuid.uuid4().hex, self._times()
        name, views = self.name or self.images[0].stem, header_views(self.images, self.views)
        studies = [Study(name, patient, self.images, views, indication=self.indication, time=now, columns=self.columns)]
        for (files, report), time in zip(self.priors, before, strict=True):
            if not report.strip():
                raise MrgError(f"The report of prior-{len(studies)} is empty.")
            studies.append(
                Study(f"prior-{len(studies)}", patient, files, header_views(files), report=report, time=time)
            )
        return studies


def unread_inputs(generator: Generator, sample: Sample, earlier: Sequence[Sample]) -> str | None:
    """Return a warning that names what the recipe had no place for, of a drafted study and its `earlier` ones."""
    recipe = generator.model.recipe
    seen = [sample, *(prior for prior in earlier if prior in sample.priors and recipe.reads("prior.images"))]
    read = {image.path for each in seen for image in each.images if image}
    left = [f"the image {path.name}" for each in seen for path in each.study.images if path not in read]
    left += [prior.study.id for prior in earlier if prior not in sample.priors]
    reads_indication = recipe.reads("indication") and "indication" not in generator.collator.blanked
    if sample.study.indication and not reads_indication and not recipe.decoder_is(TextDecoder):
        left.append("the indication")
    return f"This run has no place for {', '.join(left)}: the draft was made without." if left else None
