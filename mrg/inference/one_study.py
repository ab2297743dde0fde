"""One study that is given as files and texts, rather than found in a data set."""

import uuid
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from itertools import chain, pairwise
from pathlib import Path

import numpy as np

from mrg.core import limits
from mrg.core.batching.samples import GIVEN, Sample, make_sample
from mrg.core.contracts.components import TextDecoder
from mrg.core.contracts.study import Study, Time
from mrg.core.data.dicom_header import header_date
from mrg.core.data.image_inspection import StudyImages, examine_given
from mrg.core.data.markup import plain_text
from mrg.core.data.report_text import target_text
from mrg.core.data.study_files import passed_over_message, with_images_found
from mrg.core.errors import MrgError, suggest
from mrg.core.io.images import read_image
from mrg.core.io.table_header import column_name
from mrg.core.modeling.ensemble import Ensemble
from mrg.core.modeling.retrieval import shows_other_side
from mrg.core.prediction.predictor import Prediction, Predictor
from mrg.core.recipes.recipe import Recipe
from mrg.core.registry.events import Events
from mrg.core.text import counted
from mrg.patients.identity import Identity, principal, read_identity
from mrg.patients.mismatch import among, refuse_or_mark, repeated_pictures, thumbnail

_IMAGES_NAMED = 4


def parse_columns(pairs: Sequence[str]) -> dict[str, str]:
    """Read text columns that are given as NAME=TEXT."""
    columns = {column_name(name): text for name, found, text in (pair.partition("=") for pair in pairs) if found}
    if len(columns) < len(pairs):
        raise MrgError("Give each text column once, as NAME=TEXT.")
    return columns


def _stem(path: Path) -> str:
    """Return a file's name without its ending, of which `.nii.gz` is one."""
    return Path(path.stem).stem if path.name.lower().endswith(".nii.gz") else path.stem


def _thumbnails(examined: Iterable[StudyImages]) -> Iterator[tuple[str, np.ndarray]]:
    for frame in (frame for images in examined for frame, found in images.inspected.items() if found.pixels):
        yield frame.named(), thumbnail(read_image(frame.path, least_side=256, frame=frame.number, window=frame.window))


@dataclass(frozen=True)
class StudyInput:
    """The files and texts of one study, and of its priors, as a user gives them."""

    images: tuple[Path, ...]
    views: Sequence[str] = ()
    indication: str = ""
    priors: Sequence[tuple[tuple[Path, ...], str]] = ()
    """The patient's earlier images and reports, latest first."""
    name: str = ""
    columns: Mapping[str, str] = field(default_factory=dict)
    allow_mismatch: bool = False
    """Whether files of different patients or studies are drafted with a warning, rather than refused."""

    def __post_init__(self) -> None:
        limits.refuse_overlong(self.indication, [report for _, report in self.priors], self.columns)
        if (count := len(self.images) + sum(len(files) for files, _ in self.priors)) > limits.IMAGES:
            raise MrgError(f"The study and its priors have {count:,} images; the limit is {limits.IMAGES:,}.")

    def _times(self, studies: Sequence[Study]) -> Sequence[Time]:
        """Return the DICOM files' dates if each study has one of its own, else numbers that keep the given order."""
        dates = [day for study in studies if self.priors and study.images and (day := header_date(study.images[0]))]
        if any(first < second for first, second in pairwise(dates)):
            raise MrgError(
                f"The study and its priors are dated {', '.join(map(str, dates))}. "
                "A prior must be earlier than the study, and the latest must come first."
            )
        return dates if len(set(dates)) == len(studies) else [-float(age) for age in range(len(studies))]

    def _identify(self, studies: Sequence[Study], examined: Sequence[StudyImages]) -> tuple[Identity, dict[str, str]]:
        """Return whose study it is, and the warning for files that do not belong together, if those are allowed."""
        headers, *priors = ([(path.name, read_identity(path)) for path in study.images] for study in studies)
        repeated = repeated_pictures(_thumbnails(examined[:1]), _thumbnails(examined[1:])) if priors else ()
        marks = refuse_or_mark(chain(among(headers, priors), repeated), self.allow_mismatch)
        return principal(identity for _, identity in headers), marks

    def _studies(self) -> list[Study]:
        """Return the study, and then its priors, as a patient of their own. No file is opened."""
        if not self.images or (self.views and len(self.views) != len(self.images)):
            raise MrgError(
                f"Give one or more images, and a view for each or none: got {len(self.images)} and {len(self.views)}."
            )
        patient, name = GIVEN + uuid.uuid4().hex, self.name or _stem(self.images[0])
        studies = [
            Study(name, patient, self.images, tuple(self.views), indication=self.indication, columns=self.columns)
        ]
        for files, report in self.priors:
            if not report.strip():
                raise MrgError(f"The report of prior-{len(studies)} is empty.")
            studies.append(Study(f"prior-{len(studies)}", patient, files, report=report))
        return studies

    def samples(self, recipe: Recipe) -> list[Sample]:
        """Read the study, and then its priors, as the recipe reads images. A bad file is named here.

        It may run in any thread.
        """
        if unknown := [name for name in self.columns if name not in recipe.text_columns]:
            raise MrgError(f"This run reads no text column '{unknown[0]}'. {suggest(unknown[0], recipe.text_columns)}")
        given = self._studies()
        target, splitter = recipe.data.target, recipe.data.split_reports
        given = [
            replace(study, report=target_text(study.report, target, splitter), indication=plain_text(study.indication))
            for study in given
        ]
        listed = [with_images_found(study, folders=recipe.data.max_images is not None) for study in given]
        studies = [study for study, _ in listed]
        examined = examine_given(studies, recipe.data)
        identity, warnings = self._identify(studies, examined)
        drafted, *priors = [
            make_sample(replace(study, time=time), images if recipe.reads_images else None)
            for study, time, images in zip(studies, self._times(studies), examined, strict=True)
        ]
        if recipe.reads_images and not drafted.digests:
            raise MrgError(f"This run reads the views {', '.join(recipe.data.views)}, and the study has none of them.")
        read = [image.path for image in drafted.images_read if image.path in self.images]
        if read and read[0] and not self.name and self.images[0] not in read:  # An unread image must not name it.
            drafted = replace(drafted, study=replace(drafted.study, id=_stem(read[0])))
        if recipe.reads("prior.images") and (of_prior := next((p.warnings for p in priors if p.warnings), None)):
            warnings |= {kind: f"In a prior: {text}" for kind, text in of_prior.items()}
        if passed_over := sum((reasons for _, reasons in listed), Counter[str]()):
            warnings["other-files"] = passed_over_message(passed_over)
        return [replace(drafted, identity=identity, warnings={**warnings, **drafted.warnings}), *priors]


def _unread_images(sample: Sample, sampled: bool) -> list[str]:
    """Name a study's unread images or, where they are many or were passed over in sampling, count them."""
    if sample.unread_images > (0 if sampled else _IMAGES_NAMED):
        total = counted(sample.unread_images + len(sample.images_read), "image")
        return [f"{sample.unread_images:,} of the {total} of {sample.study.id}"]
    read = {image.path for image in sample.images_read}
    return [f"the image {path.name}" for path in sample.study.images if path not in read]


def unread_inputs(ensemble: Ensemble, sample: Sample, earlier: Sequence[Sample]) -> str | None:
    """Return a warning that names what the recipe had no place for, of a drafted study and its `earlier` ones."""
    recipe = ensemble.model.recipe
    given = {prior.study.id for prior in sample.priors if sample.owns(prior)}
    seen = [sample, *(prior for prior in earlier if prior.study.id in given and recipe.reads("prior.images"))]
    left = [name for each in seen for name in _unread_images(each, recipe.data.max_images is not None)]
    unused = (prior.study for prior in earlier if prior.study.id not in given)
    left += [prior.id + " (of the other side)" * shows_other_side(prior, sample.study) for prior in unused]
    reads_indication = recipe.reads("indication") and "indication" not in ensemble.collator.blanked
    reads_every_text = recipe.decoder_is(TextDecoder) and recipe.wiring.prompt is None
    if sample.study.indication and not (reads_indication or reads_every_text):
        left.append("the indication")
    return f"This run has no place for {', '.join(left)}: the draft was made without." if left else None


@contextmanager
def predicting(predictor: Predictor, batch: Sequence[Sequence[Sample]]) -> Iterator[list[Prediction]]:
    """Draft a batch of results of `StudyInput.samples`. After the block, no cache holds anything of those studies."""
    every = [sample for samples in batch for sample in samples]
    try:
        predictions = list(predictor.predict([samples[0] for samples in batch], every, Events()))
        every += [read for each in predictions for read in (each.sample, *filter(each.sample.owns, each.sample.priors))]
        yield [
            each._replace(unread=unread_inputs(predictor.ensemble, each.sample, samples[1:]))
            for each, samples in zip(predictions, batch, strict=True)
        ]
    finally:
        items = [item for sample in every for item in sample.own_items()]
        for provider in predictor.ensemble.collator.providers.values():
            provider.forget(items)
