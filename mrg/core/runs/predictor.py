"""Making the model of a finished run from its folder alone: no training data, no network, no code from it."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import torch
from safetensors import SafetensorError
from safetensors.torch import load_model

from mrg.core.contracts.components import Setup
from mrg.core.contracts.retriever import Retriever
from mrg.core.data.samples import Sample, make_samples
from mrg.core.device import memory_advice
from mrg.core.errors import MrgError
from mrg.core.generation.generator import Draft, draft
from mrg.core.io.text import read_utf8
from mrg.core.io.yaml import parse
from mrg.core.modeling.model import Model
from mrg.core.modeling.retrieval import RetrievalIndex
from mrg.core.modeling.tokenizer import FittedTokenizer
from mrg.core.recipes.recipe import Recipe
from mrg.core.recipes.settings import SearchSettings
from mrg.core.registry.events import Events
from mrg.core.runs.bank import Bank
from mrg.core.runs.batch_inference import Selection
from mrg.core.runs.draft_checks import CheckedDraft, DraftChecker
from mrg.core.runs.folder import RunFolder
from mrg.core.runs.ood import OodDetector
from mrg.core.runs.requirements import recipe_as_built
from mrg.core.runs.study_input import StudyInput, unread
from mrg.explain.explaining import explain
from mrg.explain.explanation import Explanation

_CHUNK = 256


@dataclass
class Predictor:
    folder: RunFolder
    model: Model
    retriever: Retriever | None
    bank: Bank | None
    warner: DraftChecker
    synthetic: bool

    @cached_property
    def _library(self) -> RetrievalIndex:
        model, bank = self.model, self.bank
        if bank and (finder := model.recipe.wiring.finder):
            return RetrievalIndex(
                [], bank.samples, model.sources[finder], bank.embeddings.to(model.device), bank.topics
            )
        return RetrievalIndex([], [], None, None)

    def library(self, samples: Sequence[Sample]) -> RetrievalIndex:
        """The run's bank, with `samples` as the patients' history."""
        return self._library.with_history(samples)

    def draft(self, selection: Selection, events: Events) -> Iterator[Draft]:
        return (each.draft for each in self._warned(selection, events))

    def _warned(self, selection: Selection, events: Events) -> Iterator[CheckedDraft]:
        wanted, library = selection.wanted, self.library(selection.samples)
        advice = f"Lower search.batch_size in {self.folder.recipe}, or use --device cpu."
        with memory_advice(advice), events.task("Drafting", len(wanted)) as advance:
            # In chunks, so that features computed for retrieval are still in memory for drafting.
            for begin in range(0, len(wanted), _CHUNK):
                chunk = wanted[begin : begin + _CHUNK]
                if self.retriever:
                    library.give_priors(self.retriever, chunk, self.model.search.neighbours)
                drafts = draft(self.model, chunk, selection.synthetic or self.synthetic, advance)
                yield from self.warner.warned(chunk, drafts)

    def samples_of(self, given: StudyInput) -> list[Sample]:
        """The study, and then its priors. It reads the files, and may run in any thread."""
        recipe = self.model.recipe
        samples = make_samples(given.studies(), recipe)
        if recipe.reads_images and not samples[0].digests:
            raise MrgError(f"This run reads the views {', '.join(recipe.data.views)}, and the study has none of them.")
        return samples

    @contextmanager
    def drafting_given(self, batch: Sequence[Sequence[Sample]]) -> Iterator[list[CheckedDraft]]:
        """The drafts of results of `samples_of`. After the block, no encoder's cache holds those studies."""
        every = [sample for samples in batch for sample in samples]
        try:
            yield list(self._warned(Selection([samples[0] for samples in batch], every, False, []), Events()))
        finally:
            items = [
                item for sample in every for item in (*sample.images, sample.study.indication, sample.study.report)
            ]
            for source in (source for member in self.model.members for source in member.sources.values()):
                source.forget(item.strip() if isinstance(item, str) else item for item in items if item)

    def explain_given(self, batch: Sequence[Sequence[Sample]]) -> list[Explanation]:
        with self.drafting_given(batch) as drafts:
            return [
                explain(self.model, samples[0], each, unread(self.model, samples))
                for samples, each in zip(batch, drafts, strict=True)
            ]


def saved_recipe(folder: RunFolder) -> Recipe:
    tree = parse(read_utf8(folder.recipe), str(folder.recipe))
    if not isinstance(tree, dict):
        raise MrgError(f"{folder.recipe} is damaged. Restore it, or build the run again.")
    return recipe_as_built(tree, folder)


def open_model(folder: RunFolder, record: dict[str, Any], device: torch.device) -> Predictor:
    recipe = saved_recipe(folder)
    retriever = recipe.retriever.make() if recipe.retriever else None
    try:
        setup = Setup(
            FittedTokenizer.load(folder.vocabulary),
            topics=tuple(record["topics"]),
            priors=retriever.k if retriever else 0,
            pretrained=False,
        )
        model = Model(recipe, setup, {name: folder.components / name for name in recipe.components})
        for number, member in enumerate(model.members):
            load_model(member, folder.of_member(folder.weights, number))
        reports = json.loads(folder.reports.read_bytes()) if recipe.search.consensus else ()
        model.settle(record["max_tokens"], reports, "indication" in record.get("inputs", ["indication"]))
        if trials := record.get("tuning"):
            model.search = SearchSettings.model_validate(recipe.search.model_dump() | trials[0]["search"])
        bank = Bank(folder.bank) if recipe.wiring.finder else None
        warner = DraftChecker(model, OodDetector.load(folder.familiarity), folder.components)
    except (OSError, SafetensorError, RuntimeError, ValueError, KeyError, TypeError) as error:
        raise MrgError(f"The run {folder.path} is incomplete or damaged: {error}") from error
    # Drafting leaves no trace of a patient's images in the cache.
    model.connect(device, disk=False, banked=bank.pixels if bank else None)
    return Predictor(folder, model, retriever, bank, warner, record["data"]["synthetic"])
