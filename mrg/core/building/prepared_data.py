"""A build's data, with all that is fitted on its texts. Whatever is fitted here is fitted on the training split."""

import hashlib
import json
import random
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from mrg.core.batching.samples import Sample
from mrg.core.building.box_learning import located_findings
from mrg.core.building.resume_cache import ResumeCache
from mrg.core.building.splits import Splits
from mrg.core.building.warm_start import WarmStart
from mrg.core.data.identifiers import Found, Redactor, count_by_kind, describe_counts
from mrg.core.distributed import SINGLE_PROCESS, DistributedContext
from mrg.core.errors import MrgError
from mrg.core.findings.topics import FindingTopics
from mrg.core.generation.guarding import guarded_topics
from mrg.core.generation.utility import Utility, sample_reports
from mrg.core.labelling import Topics
from mrg.core.modeling.sections import ImpressionBoundary, has_sections
from mrg.core.modeling.tokenizer import FittedTokenizer
from mrg.core.modeling.wording_index import TrainingWording, WordingIndex
from mrg.core.recipes.recipe import Recipe
from mrg.core.registry.events import Events
from mrg.core.runs.folder import RunFolder
from mrg.core.text import BLANK

BLOCK = 1024
"""The studies that one process labels or tokenises at a time."""


def _fixed_sample(samples: Sequence[Sample], count: int) -> list[Sample]:
    """Draw so many samples, in their order. Runs with different seeds share them."""
    return [samples[index] for index in sorted(random.Random(0).sample(range(len(samples)), count))]


class PreparedData:
    """The checked and redacted studies of a recipe, with their topics and vocabulary. It knows no model.

    resumed: the folder of an unfinished build, from which finished work is taken.
    overfit: train, validate and test on so many training studies. Topics and vocabulary are still fitted on all.
    test: whether the test split is read at all.
    """

    def __init__(
        self,
        recipe: Recipe,
        path: Path,
        events: Events,
        *,
        resumed: RunFolder | None = None,
        overfit: int | None = None,
        test: bool = True,
        distributed: DistributedContext = SINGLE_PROCESS,
    ) -> None:
        self.recipe, self.path, self.overfit = recipe, path, overfit
        self._events, self._distributed = events, distributed
        self.metrics = [part.make() for part in recipe.metrics]
        self.labelers = [(part.use, part.make()) for part in recipe.labelers]
        self.raw = Splits(recipe, path, events, distributed, test)
        """The data's own texts, which only serve as references."""
        self.key = hashlib.sha256(
            json.dumps([self.raw.fingerprint, recipe.fingerprint(), overfit]).encode()
        ).hexdigest()
        self.cache = ResumeCache.load(resumed.resume_cache, self.key) if resumed else None
        self.identifiers = self.cache.identifiers if self.cache else distributed.run_on_main(self._find_identifiers)
        self.identifier_counts = count_by_kind(self.raw.data.studies, self.identifiers)
        if self.identifiers:
            events.warn(
                f"The texts hold likely identifiers: {describe_counts(self.identifier_counts)}. Signatures are "
                f"removed and the rest become {BLANK}, except in the references that drafts are scored against."
            )
        self.splits = self.raw.redacted(self.identifiers)
        """Nothing is fitted on, and nothing stored of, any other texts than these."""
        self.corpus = [sample.study for sample in self.splits.train]
        """The studies on whose texts everything here is fitted."""
        self.train, self.val, self.test, self.history = self._chosen_samples()
        self.start = WarmStart(Path(recipe.init_from), recipe) if recipe.init_from else None
        self.topics = (
            self.cache.topics if self.cache else guarded_topics(self._topics.names, recipe, lambda: self.wording)
        )
        self.located = located_findings(self.splits.train, events) if recipe.wiring.locator else ()
        self.reads_indications = bool(self.start) or any(study.indication for study in self.corpus)
        if recipe.reads("indication") and not self.reads_indications:
            events.warn("The recipe reads indications, but no training study has one, so the run will ignore them.")
        self.vocabulary = distributed.run_on_main(lambda: self._tokenizer(resumed))
        if self.start:
            self.vocabulary = self.start.run.vocabulary.extended(self.vocabulary)

    def _find_identifiers(self) -> Found:
        with self._events.task("Finding identifiers", 1):
            return Redactor([part.make() for part in self.recipe.deidentifiers]).find_in(self.raw.data.studies)

    def _chosen_samples(self) -> tuple[list[Sample], list[Sample], list[Sample], list[Sample]]:
        """Return the samples that train, validate and test, and those that may serve as a patient's priors."""
        splits, most = self.splits, self.recipe.val_studies
        if self.overfit:
            if self.overfit > len(splits.train):
                raise MrgError(
                    f"There are {len(splits.train):,} training studies, too few to overfit {self.overfit:,}."
                )
            chosen = _fixed_sample(splits.train, self.overfit)
            patients = {sample.study.patient for sample in chosen}
            return chosen, chosen, chosen, [sample for sample in splits.train if sample.study.patient in patients]
        if len(splits.val) > most:
            self._events.say(
                f"Validating on a fixed sample of {most:,} of the {len(splits.val):,} studies; see val_studies."
            )
        return splits.train, _fixed_sample(splits.val, min(most, len(splits.val))), splits.test, splits.samples

    def _tokenizer(self, resumed: RunFolder | None) -> FittedTokenizer:
        if resumed and resumed.vocabulary.exists():
            return FittedTokenizer.load(resumed.vocabulary)
        texts = [study.report for study in self.corpus]
        if self.recipe.reads("indication"):
            texts += [study.indication for study in self.corpus]
        texts += [study.columns.get(name, "") for name in self.recipe.text_columns for study in self.corpus]
        with self._events.task("Fitting the tokenizer", 1):
            return FittedTokenizer.fit(texts, self.recipe.vocabulary)

    @cached_property
    def _topics(self) -> Topics:
        with self._events.task("Fitting the labelers", 1):
            return Topics(self.labelers, self.corpus)

    @cached_property
    def labels(self) -> NDArray[np.int8]:
        """The topics' states in the training, the validation and then the test studies."""
        if self.cache:
            return self.cache.labels
        studies, label = [sample.study for sample in (*self.train, *self.val, *self.test)], self._topics.label
        blocks = self._distributed.map_blocks("Labelling", lambda block: [label(block)], studies, BLOCK, self._events)
        return np.concatenate(blocks)

    @cached_property
    def wording(self) -> TrainingWording:
        """That of the training reports, unless they are all empty, and of any run that this one begins from."""
        has_reports = self.recipe.decoder or any(study.report for study in self.corpus)
        own = [WordingIndex.fit(self.corpus)] if has_reports else []
        inherited = self.start.run.wording if self.start else TrainingWording()
        return TrainingWording([*own, *inherited.indexes], inherited.has_all)

    @cached_property
    def findings(self) -> FindingTopics:
        """The recipe's extractor, with the topics of the training reports. A recipe that writes no report has none."""
        findings = FindingTopics(extractor=self.recipe.extractor.as_tree())
        if self.recipe.decoder:
            with self._events.task("Reading the findings", 1):
                findings.begin_job(self.corpus)
                findings.fit(self.corpus)
            self._warn_of_unread(findings)
        return findings

    def _warn_of_unread(self, findings: FindingTopics) -> None:
        for warning in findings.warnings_for([study.report for study in self.corpus]):
            self._events.warn(warning)
        if findings.coverage and findings.coverage.misses_much:
            stand_in = " Mined phrases stand in, and are called wording." if findings.wording else ""
            self._events.warn(f"{findings.coverage}{stand_in} To teach it, see the recipe key extractor.")

    @cached_property
    def boundary(self) -> ImpressionBoundary | None:
        """What finds a draft's impression, if the model learns to write one after the findings."""
        writes_sections = self.recipe.decoder and has_sections([sample.study for sample in self.raw.train])
        return self._distributed.run_on_main(lambda: ImpressionBoundary.fit(self.corpus)) if writes_sections else None

    @cached_property
    def utility(self) -> Utility:
        """The recipe's metrics, as rewards and rerankers use them."""
        return Utility(self.recipe.metrics, sample_reports([study.report for study in self.corpus]))
