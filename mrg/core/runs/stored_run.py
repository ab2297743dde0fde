"""What a run holds, read from its folder: no training data, and no code."""

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

import torch
from safetensors import SafetensorError

from mrg.core.batching.samples import Sample
from mrg.core.contracts.components import Setup
from mrg.core.contracts.guard import Guard
from mrg.core.contracts.wording import Wording
from mrg.core.data.identifiers import Redactor, redacted_studies
from mrg.core.errors import MrgError
from mrg.core.findings.topics import FindingTopics
from mrg.core.io.tensors import load_weights
from mrg.core.modeling.ensemble import Ensemble
from mrg.core.modeling.model import Model, make_members
from mrg.core.modeling.precision import drafting_precision
from mrg.core.modeling.tokenizer import FittedTokenizer
from mrg.core.modeling.wording_index import TrainingWording, WordingIndex
from mrg.core.recipes.recipe import Recipe
from mrg.core.runs.bank import BankFolder
from mrg.core.runs.folder import RunFolder
from mrg.core.runs.plugin_state import read_state
from mrg.core.runs.saved_recipe import saved_recipe
from mrg.core.runs.shared import SHARED
from mrg.core.runs.upgrade.record import UNFITTED


@contextmanager
def reading(folder: RunFolder) -> Iterator[None]:
    """Turn what a run's damaged files raise into an error that names the run."""
    try:
        yield
    except torch.OutOfMemoryError as error:
        raise MrgError(f"The run {folder.path} does not fit in the GPU's memory. Use --device cpu.") from error
    except (OSError, SafetensorError, RuntimeError, ValueError, KeyError, TypeError) as error:
        raise MrgError(f"The run {folder.path} is incomplete or damaged: {error}") from error


def tuned_settings(record: Mapping[str, Any]) -> Mapping[str, Any]:
    """Return the values that `search.tune` chose, by key."""
    return trials[0]["search"] if (trials := record.get("tuning")) else {}


def located_in(record: Mapping[str, Any]) -> tuple[str, ...]:
    """Return the findings that a run's locator knows."""
    return tuple(record.get("boxes", {}).get("findings", ()))


def saved_members(
    folder: RunFolder, record: Mapping[str, Any], recipe: Recipe, vocabulary: FittedTokenizer, topics: tuple[str, ...]
) -> list[Model]:
    """Make a run's models, in the shapes that its weights have. Those are still to be loaded."""
    priors = recipe.retriever.make().k if recipe.retriever else 0
    setup = Setup(vocabulary, topics=topics, priors=priors, pretrained=False, located=located_in(record))
    return make_members(recipe, setup, {name: folder.components / name for name in recipe.components})


def redacted(sample: Sample, chosen: Sequence[Sample], redactor: Redactor) -> Sample:
    """Take identifiers out of the `chosen` among a sample and its priors."""
    studies = [each.study for each in chosen]
    # Its own report, if the data has one, must not sway what the model reads.
    unseen = replace(sample.study, report="", findings="", impression="")
    if not (found := redactor.find_in([unseen if study is sample.study else study for study in studies])):
        return sample
    changed = dict(zip(chosen, redacted_studies(studies, found), strict=True))
    priors = tuple(replace(prior, study=changed[prior]) if prior in changed else prior for prior in sample.priors)
    return replace(sample, study=changed.get(sample, sample.study), priors=priors)


def _as_in_training(sample: Sample, redactor: Redactor) -> Sample:
    """Redact a study's texts and history. The bank's were redacted when it was made."""
    return redacted(sample, [sample, *filter(sample.owns, sample.priors)], redactor)


@dataclass(frozen=True)
class StoredRun:
    """A run in the present format. `open_run` gives one, whichever format the folder has."""

    folder: RunFolder
    record: Mapping[str, Any]
    recipe: Recipe
    vocabulary: FittedTokenizer
    topics: tuple[str, ...]
    wording: TrainingWording
    """What guards set drafts against."""
    lent_wording: Wording
    """What rerankers are told of the training reports."""
    states: Mapping[str, Mapping[str, Any]]
    """What each reranker learnt, on the CPU."""
    prepare_sample: Callable[[Sample, Redactor], Sample] = _as_in_training
    """Gives a sample's texts the form that the model was trained on."""
    further_guards: Sequence[Guard] = ()

    @classmethod
    def read(cls, folder: RunFolder, record: Mapping[str, Any]) -> "StoredRun":
        """Read the small files of the run whose `run.json` is `record`."""
        recipe, saved = saved_recipe(folder), record.get("wording", {"indexes": 0, "complete": True})
        indexes = [WordingIndex.load(folder.of_member(folder.wording, number)) for number in range(saved["indexes"])]
        wording = TrainingWording(indexes, saved["complete"])
        fitted = [name for name in recipe.rerankers if name not in record.get(UNFITTED, ())]
        fitted = fitted if recipe.decoder and SHARED not in record else []
        states = {name: read_state(folder.state_of(name), torch.device("cpu")) for name in fitted}
        vocabulary = FittedTokenizer.load(folder.vocabulary)
        return cls(folder, record, recipe, vocabulary, tuple(record["topics"]), wording, wording.own(), states)

    def training_reports(self) -> list[str]:
        """Read the sample of training reports that the run keeps for its rerankers' metrics, if they use any."""
        keeps_them = self.recipe.scores_needed and SHARED not in self.record
        return json.loads(self.folder.reports.read_bytes()) if keeps_them else []

    def load_findings(self) -> FindingTopics:
        """Make the run's extractor, with the topics by which its drafts are chosen and rated."""
        findings = FindingTopics(extractor=self.recipe.extractor.as_tree())
        if fitted := self.record.get("findings"):
            findings.restore(fitted["topics"], fitted["wording"], fitted["rare"])
        return findings

    def load_ensemble(self, device: torch.device, store: bool = False) -> Ensemble:
        """Make the models, and any base model that they refer to. With `store`, features are cached on disk."""
        folder, recipe = self.folder, self.recipe
        members = saved_members(folder, self.record, recipe, self.vocabulary, self.topics)
        for number, member in enumerate(members):
            load_weights(member, folder.of_member(folder.weights, number))
        blanked, limit = () if "indication" in self.record["inputs"] else ("indication",), self.record["max_tokens"]
        precision, bank = drafting_precision(recipe, self.record, device), BankFolder(folder.bank)
        images = self.record["data"]["image_counts"]["read"] if store else 0
        return Ensemble.on_device(
            members, device, limit, blanked, precision=precision, store=store, images=images, bank=bank
        )
