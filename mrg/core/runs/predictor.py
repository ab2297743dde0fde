"""The predictor: retrieval, generation and the drafts' checks. Every way of drafting goes through it."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import torch
from torch import Tensor

from mrg.core.batching.batches import Collator
from mrg.core.batching.feature_store import FeatureStore, folder_for
from mrg.core.batching.features import FeatureProvider, prepared_probe
from mrg.core.batching.samples import Sample
from mrg.core.contracts.retriever import Retriever
from mrg.core.data.identifiers import Redactor, redacted_studies
from mrg.core.device import memory_advice
from mrg.core.errors import MrgError
from mrg.core.generation.confidence import LEAST_STUDIES, withheld_below
from mrg.core.generation.copy_guard import CopyGuard
from mrg.core.generation.draft import Draft
from mrg.core.generation.generator import Generator
from mrg.core.generation.utility import Utility
from mrg.core.modeling.model import Model
from mrg.core.modeling.retrieval import BLOCK, Bank, RetrievalIndex
from mrg.core.modeling.sections import ImpressionBoundary
from mrg.core.modeling.tokenizer import FittedTokenizer
from mrg.core.recipes.settings import SearchSettings
from mrg.core.registry.events import Events
from mrg.core.runs.draft_checks import DraftChecker
from mrg.core.runs.folder import RunFolder


def make_generator(
    members: Sequence[Model],
    device: torch.device,
    search: SearchSettings,
    max_tokens: int,
    reports: Sequence[str],
    blanked: Collection[str] = (),
    *,
    store: bool = False,
    banked: Callable[[str, str], Tensor] | None = None,
) -> Generator:
    """Move an ensemble to `device`, and give it a feature provider for each encoder.

    reports: training reports, on which the utility's metrics are fitted.
    store: keep frozen encoders' features on disk rather than in memory.
    banked: gives an encoder's prepared image from the bank.
    """
    model, providers = members[0], {}
    for name, part in model.recipe.encoders.items():
        encoder, cached, features = model.parts[name], part.frozen and model.recipe.cache, None
        if cached and store:
            assert part.plugin is not None
            options: dict[str, Any] = part.as_tree() | {"reads": None}
            identity = [part.plugin.full_name, part.plugin.version, options, device.type]
            features = FeatureStore(folder_for(encoder, prepared_probe(encoder), identity))
        pixels = partial(banked, name) if banked else None
        encode = partial(model.encode, name)
        providers[name] = FeatureProvider(encoder, encode, device, cached=cached, store=features, banked=pixels)
    for member in members:
        member.to(device)
    collator = Collator(providers, blanked, model.parts["decoder"] if model.recipe.wiring.prompt is not None else None)
    utility = Utility(model.recipe.metrics, reports)
    return Generator(members, collator, device, search, max_tokens, utility)


class Prediction(NamedTuple):
    sample: Sample
    """With the priors from which the draft was made."""
    draft: Draft
    distance: float | None
    """The out-of-distribution score of its images. None without images, or in a run that has no detector."""
    unread: str | None = None
    """For a study given as files, a warning that names the inputs for which the model has no place."""

    def shown(self, hide_similar: bool) -> Draft:
        """Return the draft, which names the similar cases that the model was given only if they are not hidden."""
        return (
            self.draft if hide_similar else replace(self.draft, priors=[each.study.id for each in self.sample.priors])
        )


class Predictor:
    def __init__(
        self,
        folder: RunFolder,
        generator: Generator,
        guard: CopyGuard,
        retriever: Retriever | None,
        bank: Bank | None,
        synthetic: bool,
        trained_redacted: bool = True,
        min_confidence: float = 0.0,
    ) -> None:
        """`trained_redacted` is false for a run of format 1, whose model and bank have met identifiers."""
        if min_confidence and not generator.confidence:
            raise MrgError(
                f"The run {folder.path} gives no confidence, so it cannot withhold drafts by one. Build it again, on "
                f"data with {LEAST_STUDIES} or more validation studies, or leave out the least confidence."
            )
        self._min_confidence = min_confidence
        self.folder, self.generator, self.retriever, self.bank = folder, generator, retriever, bank
        self.recipe, self.synthetic = generator.model.recipe, synthetic
        deidentifiers = [part.make() for part in self.recipe.deidentifiers]
        self.redactor = Redactor(deidentifiers, FittedTokenizer.load(folder.vocabulary).words())
        self._trained_redacted, self._checker = trained_redacted, DraftChecker(generator, folder, self.redactor, guard)
        self.splitter = ImpressionBoundary.load(folder.sections) if folder.read_record().get("sections") else None

    def redacted(self, sample: Sample) -> Sample:
        """Take identifiers out of the study's texts and history, as in training; for format 1, out of similar cases."""
        now = self._trained_redacted
        chosen = [*[sample] * now, *(prior for prior in sample.priors if sample.owns(prior) == now)]
        studies = [each.study for each in chosen]
        # Its own report, if the data has one, must not sway what the model reads.
        unseen = replace(sample.study, report="", findings="", impression="")
        if not (found := self.redactor.find_in([unseen if each is sample.study else each for each in studies])):
            return sample
        changed = dict(zip(chosen, redacted_studies(studies, found), strict=True))
        priors = tuple(replace(prior, study=changed[prior]) if prior in changed else prior for prior in sample.priors)
        return replace(sample, study=changed.get(sample, sample.study), priors=priors)

    def predict(
        self,
        samples: Sequence[Sample],
        history: Sequence[Sample],
        events: Events,
        task: str = "Drafting",
        synthetic: bool = False,
    ) -> Iterator[Prediction]:
        """Draft `samples`, which are among `history`: all the studies that may serve as a patient's priors."""
        generator, index = self.generator, RetrievalIndex(history, self.bank)
        advice = f"Lower search.batch_size in {self.folder.recipe}, or use --device cpu."
        with memory_advice(advice), events.task(task, len(samples)) as advance:
            # In blocks, so that features computed for retrieval are still in memory for drafting.
            for begin in range(0, len(samples), BLOCK):
                block = index.with_priors(self.retriever, samples[begin : begin + BLOCK], generator.search.neighbours)
                block = list(map(self.redacted, block))
                drafts = generator.drafts_and_expectations(block, synthetic or self.synthetic, advance)
                for sample, (written, expected) in zip(block, drafts, strict=True):
                    draft, distance = self._checker.check(sample, written)
                    if generator.confidence and expected:
                        draft = withheld_below(generator.confidence.rate(draft, expected), self._min_confidence)
                    sections = self.splitter.split(draft.report) if self.splitter else {}
                    yield Prediction(sample, replace(draft, sections=sections), distance)
