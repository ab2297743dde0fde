"""An experiment: all that a build checks and fits before it writes or trains anything."""

import hashlib
import json
import random
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from mrg.core.batching.loader import StudyDataset
from mrg.core.batching.samples import COLUMN, INPUT_AXES, Sample, make_samples
from mrg.core.batching.text_limit import CutTexts, cut_warning
from mrg.core.building.resume_cache import Prepared
from mrg.core.building.warm_start import WarmStart
from mrg.core.contracts.components import Setup, TextDecoder, TokenDecoder
from mrg.core.contracts.metric import Metric
from mrg.core.contracts.study import Study
from mrg.core.data.check import accept, check_data
from mrg.core.data.identifiers import Found, Redactor, count_by_kind, describe_counts, redacted_studies
from mrg.core.data.layouts import MANIFEST
from mrg.core.data.loading import load_data
from mrg.core.data.messages import made_grey, unread_images
from mrg.core.distributed import SINGLE_PROCESS, DistributedContext
from mrg.core.errors import MrgError
from mrg.core.evaluation.protocol import find_protocol
from mrg.core.evaluation.scorer import Scorer
from mrg.core.evaluation.sections import section_scores
from mrg.core.generation.copy_guard import CopyGuard
from mrg.core.generation.findings import Findings
from mrg.core.generation.generator import Generator
from mrg.core.generation.utility import sample_reports
from mrg.core.generation.wording import WordingIndex
from mrg.core.labelling import Topics
from mrg.core.modeling.model import make_ensemble
from mrg.core.modeling.tokenizer import FittedTokenizer, length_limit
from mrg.core.recipes.recipe import Recipe
from mrg.core.registry.discovery import installed
from mrg.core.registry.events import Events
from mrg.core.registry.options import built_on
from mrg.core.runs.draft_checks import grey_encoders, mines_topics
from mrg.core.runs.folder import RunFolder
from mrg.core.runs.predictor import make_generator
from mrg.core.text import BLANK, collapse_spaces

_BLOCK = 1024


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
    """The usable studies of a data set as samples, by split. Of validation and test, only those that are scored."""

    def __init__(
        self, recipe: Recipe, path: Path, events: Events, distributed: DistributedContext = SINGLE_PROCESS
    ) -> None:
        reports, images = recipe.needs_reports, recipe.reads_images
        with events.task("Reading the data", 1):
            found = load_data(path, recipe.data, reports=reports, images=images, texts=recipe.text_columns)
        checked = check_data(
            found, events, reports=reports, images=images, splits=True, settings=recipe.data, distributed=distributed
        )
        self._columns = recipe.text_columns
        self.data = accept(checked, recipe.data, events)
        self.samples = make_samples(self.data.studies, checked.images)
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
        other, studies = copy(self), redacted_studies(self.data.studies, found)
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
            fingerprint.update(encode([facts, [image and image.key for image in sample.images], study.labels]).encode())
        return fingerprint.hexdigest()


class Experiment:
    """A recipe's untrained models, with their data. Whatever is fitted here is fitted on the training split.

    resumed: the folder of an unfinished build, from which the tokenizer and the prepared data are taken.
    """

    def __init__(
        self,
        recipe: Recipe,
        path: Path,
        seed: int,
        events: Events,
        *,
        pretrained: bool = True,
        resumed: RunFolder | None = None,
        distributed: DistributedContext = SINGLE_PROCESS,
    ) -> None:
        self.recipe, self.path, self._events, self._distributed = recipe, path, events, distributed
        self.seed = seed
        self.retriever = recipe.retriever.make() if recipe.retriever else None
        if recipe.reranker:
            recipe.reranker.make()  # One that refuses its options does so before training.
        self.metrics = [part.make() for part in recipe.metrics]
        self._labelers = [(part.use, part.make()) for part in recipe.labelers]
        raw = self._raw = Splits(recipe, path, events, distributed)
        reader = [] if raw.data.layout == MANIFEST else [installed().find("dataset", raw.data.layout)]
        reader += [installed().find("splitter", name)] if isinstance(name := recipe.data.split_reports, str) else []
        made = [*built_on(*self.metrics, *(labeler for _, labeler in self._labelers)), *reader]
        self.plugins = [*(part.plugin for part in recipe.parts if part.plugin), find_protocol(recipe.protocol), *made]
        """The recipe's own, those that they build on, and the reader of the data."""

        self.key = hashlib.sha256(json.dumps([raw.fingerprint, recipe.essence()]).encode()).hexdigest()
        self.prepared = Prepared.load(resumed.prepared, self.key) if resumed else None
        self.identifiers = (
            self.prepared.identifiers if self.prepared else distributed.run_on_main(self._find_identifiers)
        )
        self.splits = raw.redacted(self.identifiers)
        """Nothing is fitted on, and nothing stored of, any other texts than these."""
        self.train, self.val, self.test = self.splits.train, self._val_sample(), self.splits.test
        self._identifier_counts = count_by_kind(raw.data.studies, self.identifiers)
        if self.identifiers:
            events.warn(
                f"The texts hold likely identifiers: {describe_counts(self._identifier_counts)}. Signatures are "
                f"removed and the rest become {BLANK}, except in the references that drafts are scored against."
            )
        start = self._start = WarmStart(Path(recipe.init_from), recipe) if recipe.init_from else None
        self.topics = self.prepared.topics if self.prepared else self._guarded_topics()
        self.reads_indications = recipe.init_from is not None or any(each.study.indication for each in self.train)
        if recipe.reads("indication") and not self.reads_indications:
            events.warn("The recipe reads indications, but no training study has one, so the run will ignore them.")

        self.vocabulary = distributed.run_on_main(lambda: self._tokenizer(resumed))
        if start:
            self.vocabulary = start.vocabulary.extended(self.vocabulary)
        torch.manual_seed(seed)
        priors = self.retriever.k if self.retriever else 0
        setup = Setup(self.vocabulary, topics=self.topics, priors=priors, pretrained=pretrained)
        self.members = make_ensemble(recipe, setup, start.saved if start else None)
        self.model = self.members[0]
        self._made_grey = self._report_images()
        self._cut_texts = CutTexts(self.model.parts, recipe.readers).count(self.splits.samples)
        if self._cut_texts:
            events.warn(
                cut_warning(", ".join(f"{name} in {n:,} of the studies" for name, n in self._cut_texts.items()))
            )
        if start:
            start.adopt(self.members, [sample.study for sample in (*self.splits.val, *self.test)], events)

        self.tokens = self.prepared.tokens if self.prepared else self._tokenised([*self.train, *self.val])
        """The whole report of each training study, and then of each validation study, closed by `end`."""
        lengths = [len(ids) - 1 for ids in self.tokens[: len(self.train)]]
        self.max_tokens = self._length_limit(lengths)
        self.truncated = sum(length > self.max_tokens for length in lengths) if recipe.stages and recipe.decoder else 0
        if self.truncated:
            events.warn(
                f"{self.truncated} of {len(lengths)} training reports are longer than {self.max_tokens} tokens, and "
                "are cut for training. search.max_tokens sets the limit."
            )

    def _report_images(self) -> int:
        """Warn of images that go unread or lose their colour, and return the count of the latter."""
        counts, encoders = self.splits.image_counts, grey_encoders(self.model)
        if counts["unread"] and self.recipe.reads_images:
            self._events.warn(unread_images(counts["unread"], counts["read"] + counts["unread"], self.recipe.data))
        if counts["colour"] and encoders:
            self._events.warn(made_grey(counts["colour"], counts["read"], encoders))
        return counts["colour"] if encoders else 0

    def _find_identifiers(self) -> Found:
        with self._events.task("Finding identifiers", 1):
            return Redactor([part.make() for part in self.recipe.deidentifiers]).find_in(self._raw.data.studies)

    def redacted_report(self, report: str) -> str:
        """Return a training report, which the scorer has in composed form, without its identifiers."""
        pairs = zip(self._raw.train, self.train, strict=True)
        raw, redacted = next(pair for pair in pairs if unicodedata.normalize("NFC", pair[0].study.report) == report)
        return report if redacted is raw else redacted.study.report

    def _val_sample(self) -> list[Sample]:
        """Draw the studies that validate. Runs with different seeds share them."""
        val, most = self.splits.val, self.recipe.val_studies
        if len(val) <= most:
            return val
        self._events.say(f"Validating on a fixed sample of {most:,} of the {len(val):,} studies; see val_studies.")
        return [val[index] for index in sorted(random.Random(0).sample(range(len(val)), most))]

    @cached_property
    def _fitted_labelers(self) -> Topics:
        with self._events.task("Fitting the labelers", 1):
            return Topics(self._labelers, [sample.study for sample in self.train])

    @cached_property
    def guard(self) -> CopyGuard:
        """The copy guard. Its first index is of this run's own training reports, unless they are all empty."""
        studies = [sample.study for sample in self.train]
        own = [WordingIndex.fit(studies)] if self.recipe.decoder or any(each.report for each in studies) else []
        inherited = self._start.guard if self._start else CopyGuard([])
        return CopyGuard([*own, *inherited.indexes], inherited.complete)

    def _guarded_topics(self) -> tuple[str, ...]:
        names = self._fitted_labelers.names
        return self.guard.topics(names) if mines_topics(self.recipe) else names

    def _tokenizer(self, resumed: RunFolder | None) -> FittedTokenizer:
        if resumed and resumed.vocabulary.exists():
            return FittedTokenizer.load(resumed.vocabulary)
        texts = [sample.study.report for sample in self.train]
        if self.recipe.reads("indication"):
            texts += [sample.study.indication for sample in self.train]
        texts += [each.study.columns.get(name, "") for name in self.recipe.text_columns for each in self.train]
        with self._events.task("Fitting the tokenizer", 1):
            return FittedTokenizer.fit(texts, self.recipe.vocabulary)

    def _tokenised(self, samples: Sequence[Sample]) -> list[NDArray[np.int32]]:
        vocabulary = self.model.vocabulary

        def tokenise(block: Sequence[Sample]) -> Iterator[NDArray[np.int32]]:
            return (np.array([*vocabulary.encode(each.study.report), vocabulary.end], np.int32) for each in block)

        return self._distributed.map_blocks("Tokenising", tokenise, samples, _BLOCK, self._events)

    def _length_limit(self, lengths: Sequence[int]) -> int:
        limit = length_limit(lengths) if self.recipe.search.max_tokens == "auto" else self.recipe.search.max_tokens
        decoder = self.model.parts.get("decoder")
        return min(limit, decoder.max_tokens or limit) if isinstance(decoder, TokenDecoder) else limit

    @cached_property
    def labels(self) -> NDArray[np.int8]:
        """The topics' states in the training, the validation and then the test studies."""
        if self.prepared:
            return self.prepared.labels
        studies = [sample.study for sample in (*self.train, *self.val, *self.test)]
        label = self._fitted_labelers.label
        blocks = self._distributed.map_blocks("Labelling", lambda block: [label(block)], studies, _BLOCK, self._events)
        return np.concatenate(blocks)

    def datasets(self, train: Sequence[Sample], val: Sequence[Sample]) -> tuple[StudyDataset, StudyDataset]:
        """Join the training and the validation samples, which may have got their priors, with their targets."""
        limit, count = self.max_tokens, len(self.train)
        # A cut report gets no end, or the decoder would learn to stop in mid-sentence.
        tokens = [ids if len(ids) <= limit + 1 else ids[:limit] for ids in self.tokens]
        return (
            StudyDataset(train, tokens[:count], self.labels[:count]),
            StudyDataset(val, tokens[count:], self.labels[count : len(tokens)]),
        )

    def generator(self, device: torch.device, store: bool = True) -> Generator:
        """Move the models to `device`, and return their generator. With `store`, features outlive the process."""
        reports = sample_reports([sample.study.report for sample in self.train])
        search, blanked = self.recipe.search, () if self.reads_indications else ("indication",)
        return make_generator(self.members, device, search, self.max_tokens, reports, blanked, store=store)

    @cached_property
    def findings(self) -> Findings | None:
        """The findings mined from the training reports. None for a recipe that writes none."""
        if not self.recipe.decoder:
            return None
        return Findings.fit([sample.study for sample in self.train])

    def _scored_by(self) -> list[Metric]:
        """Return the recipe's metrics, and one of the mined findings unless some metric counts findings already."""
        counted = any(metric.counts_findings for metric in self.metrics)
        return (
            [*self.metrics, self.findings.metric()]
            if self.findings and self.findings.topics and not counted
            else self.metrics
        )

    def scorer(self) -> Scorer:
        """Make the test split's scorer. It fits the metrics, which may fetch weights, so a dry run makes none."""
        raw = self._raw
        train, val, test, fit_on = (
            [each.study for each in split] for split in (raw.train, raw.val, raw.test, self.train)
        )
        protocol, target = self.recipe.protocol, self.recipe.data.target
        with self._events.task("Loading the metrics", 1):
            return Scorer(
                self._scored_by(),
                protocol,
                test,
                train=train,
                val=val,
                target=target,
                split_reports=self.recipe.data.split_reports,
                fit_on=fit_on,
            )

    def section_scores(self, drafts: Sequence[dict[str, str]]) -> dict[str, dict[str, Any]]:
        """Score the sections of the test split's drafts apart, each with metrics of its own."""
        raw, recipe = self._raw, self.recipe
        train, val, test, fit_on = (
            [each.study for each in split] for split in (raw.train, raw.val, raw.test, self.train)
        )
        return section_scores(
            [part.make for part in recipe.metrics], recipe.protocol, drafts, test, train=train, val=val, fit_on=fit_on
        )

    def inputs(self) -> list[str]:
        """List what the drafts can depend on: through an encoder, through retrieval, or as a prior's text."""
        recipe = self.recipe
        other = {
            "images": recipe.wiring.finder is not None,
            "prior.report": recipe.retriever is not None and recipe.decoder_is(TextDecoder),
        }
        read = [name for name in INPUT_AXES if recipe.reads(name) or other.get(name)]
        read += [COLUMN + name for name in recipe.text_columns]
        return [name for name in read if name != "indication" or self.reads_indications]

    def data_record(self) -> dict[str, Any]:
        """Describe the data, as `run.json` does."""
        splits = self.splits
        return {
            "path": str(self.path.resolve()),
            "fingerprint": splits.fingerprint,
            "synthetic": splits.data.synthetic,
            "splits": {"train": len(splits.train), "val": len(splits.val), "test": len(splits.test)},
            "validated": len(self.val),
            "excluded": dict(Counter(each.reason for each in splits.data.excluded)),
            "truncated": self.truncated,
            "cut_texts": self._cut_texts,
            "image_counts": splits.image_counts | {"made_grey": self._made_grey},
            "identifiers": self._identifier_counts,
        }

    def describe(self) -> dict[str, Any]:
        """Describe the assembled model, for a dry run."""
        components = []
        for name, part in self.recipe.components.items():
            parameters = list(self.model.parts[name].parameters())
            components.append(
                {
                    "name": name,
                    "use": part.use,
                    "reads": list(self.recipe.wiring.reads.get(name, {}).values()) or part.reads or [],
                    "gives": {
                        key: str(shape) for key, shape in self.model.shapes.items() if key.startswith(f"{name}.")
                    },
                    "parameters": sum(p.numel() for p in parameters),
                    "trainable": sum(p.numel() for p in parameters if p.requires_grad),
                }
            )
        return {
            "components": components,
            "vocabulary": self.model.vocabulary.size,
            "max_tokens": self.max_tokens,
            "topics": self.topics,
            "data": self.data_record(),
            "recipe": self.recipe.as_tree(),
        }
