"""Reading and checking a build's data, and dividing it into its splits."""

import hashlib
import json
from collections.abc import Sequence
from copy import copy
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from mrg.core.batching.samples import make_samples
from mrg.core.contracts.study import Study
from mrg.core.data.check import accept, check_data
from mrg.core.data.identifiers import Found, redacted_studies
from mrg.core.data.loading import load_data
from mrg.core.distributed import SINGLE_PROCESS, DistributedContext
from mrg.core.errors import MrgError
from mrg.core.findings.box_names import with_boxes_named
from mrg.core.findings.reading import fitted_extractor
from mrg.core.recipes.recipe import Recipe
from mrg.core.registry.events import Events
from mrg.core.text import collapse_spaces


def _check_column(name: str, train: Sequence[Study]) -> None:
    """Refuse a text column from which nothing can be learnt, or that gives the report away."""
    filled = [(text, study.report) for study in train if (text := study.columns.get(name, "").strip())]
    if not filled:
        raise MrgError(f"The recipe reads the column '{name}', which is blank in every training study.")
    holding = sum(bool(report) and collapse_spaces(report) in collapse_spaces(text) for text, report in filled)
    if holding > len(filled) / 2:
        raise MrgError(
            f"The column '{name}' holds the study's own report in {holding:,} training studies, so the model would "
            "read its answer there. Do not make it an input."
        )


class Splits:
    """The usable studies of a data set as samples, by split. Of validation and test, only those that are scored.

    test: whether the test split is read at all.
    """

    def __init__(
        self,
        recipe: Recipe,
        path: Path,
        events: Events,
        distributed: DistributedContext = SINGLE_PROCESS,
        test: bool = True,
    ) -> None:
        reports, images, self._locates = recipe.needs_reports, recipe.reads_images, bool(recipe.wiring.locator)
        with events.task("Reading the data", 1):
            found = load_data(
                path,
                recipe.data,
                reports=reports,
                images=images,
                texts=recipe.text_columns,
                test=test,
                boxes=self._locates,
            )
        checked = check_data(
            found, events, reports=reports, images=images, splits=True, settings=recipe.data, distributed=distributed
        )
        self.layout = found.layout
        self._columns = recipe.text_columns
        self.data = accept(checked, recipe.data, events)
        studies = self.data.studies
        if self._locates:
            studies = with_boxes_named(studies, fitted_extractor(recipe.extractor.as_tree()))
        elif any(study.boxes for study in studies):
            events.say("The data has boxes. To learn them, give the recipe a fusion that finds boxes.")
        self.samples = make_samples(studies, checked.images)
        self.images = checked.images
        self.near_duplicates = checked.near_duplicates
        self.image_counts = replace(checked, data=self.data).image_counts()
        self._divide()
        for split, samples in (("train", self.train), ("val", self.val)):
            if not samples:
                raise MrgError(
                    f"{path} has no usable '{split}' study. A build needs both 'train' and 'val' studies: "
                    "give some of each, or leave out the split column to have the data split by patient."
                )
        for name in recipe.text_columns:
            _check_column(name, [sample.study for sample in self.train])

    def _divide(self) -> None:
        self.train = [sample for sample in self.samples if sample.study.split == "train"]
        self.val, self.test = (
            [sample for sample in self.samples if sample.study.split == split and sample.study.scored]
            for split in ("val", "test")
        )

    def redacted(self, found: Found) -> "Splits":
        """Return a copy whose samples are without these identifiers. Its `data` stays the data's own."""
        other, studies = copy(self), redacted_studies([each.study for each in self.samples], found)
        pairs = zip(self.samples, studies, strict=True)
        other.samples = [each if study is each.study else replace(each, study=study) for each, study in pairs]
        other._divide()
        return other

    @cached_property
    def fingerprint(self) -> str:
        """A hash of all that a build reads of the studies."""
        fingerprint, encode = hashlib.sha256(), json.JSONEncoder(sort_keys=True, default=str).encode
        for sample in self.samples:
            study = sample.study
            facts = [study.id, study.patient, study.split, study.scored, study.time, study.report, study.indication]
            facts += [study.columns[name] for name in self._columns if name in study.columns]
            facts += [f"{n} {box.finding} {box.edges}" for n, box in (sample.boxes_read() if self._locates else ())]
            fingerprint.update(encode([facts, [image and image.key for image in sample.images], study.labels]).encode())
        return fingerprint.hexdigest()
