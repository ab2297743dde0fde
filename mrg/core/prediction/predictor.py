"""The predictor, which stands behind every draft: retrieve, generate, guard, rate."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, replace
from functools import partial
from itertools import compress
from math import inf
from typing import Any, NamedTuple

import torch
from torch import Tensor

from mrg.core.batching.samples import Sample
from mrg.core.contracts.jobs import ExtractionError, Failure, JobAware
from mrg.core.contracts.reranker import RatedFinding
from mrg.core.contracts.retriever import FittedRetriever, Retriever
from mrg.core.contracts.study import Study
from mrg.core.data.identifiers import Redactor
from mrg.core.device import check_precision, memory_advice
from mrg.core.errors import MrgError
from mrg.core.findings.box_names import finding_names
from mrg.core.generation.generator import Generated, Generator, generate_with_each, undrafted
from mrg.core.generation.reranking import contradictions_in, make_reranker, reranker_context, without_repeats
from mrg.core.generation.utility import Utility
from mrg.core.modeling.retrieval import BLOCK, RetrievalIndex
from mrg.core.modeling.sections import ImpressionBoundary
from mrg.core.prediction.draft import Draft
from mrg.core.prediction.draft_checks import DraftChecker
from mrg.core.prediction.finding_warnings import finding_warnings, plan_warning
from mrg.core.prediction.locating import Locating
from mrg.core.registry.events import Events
from mrg.core.runs.bank import BankFolder
from mrg.core.runs.plugin_state import read_state
from mrg.core.runs.stored_run import StoredRun, reading, tuned_settings
from mrg.core.training.tuning import LEAST_STUDIES


class Prediction(NamedTuple):
    """A draft, with what it was made from."""

    sample: Sample
    """With the priors from which the draft was made."""
    draft: Draft
    distance: float | None
    """The out-of-distribution score of its images. None without images, or in a run that has no detector."""
    unread: str | None = None
    """For a study given as files, a warning that names the inputs for which the model has no place."""

    def shown(self, hide_similar: bool) -> Draft:
        """Return the draft, which names the similar cases that the model was given only if they are not hidden."""
        return self.draft if hide_similar else replace(self.draft, priors=[p.study.id for p in self.sample.priors])


class Predictor:
    """Drafts with a stored run.

    min_confidence: a draft below it is withheld.
    store: cache features on disk, as a build does. Otherwise drafting leaves no trace there.
    """

    def __init__(self, run: StoredRun, device: torch.device, min_confidence: float = 0.0, store: bool = False) -> None:
        self.folder, self.recipe, self.synthetic = run.folder, run.recipe, run.record["data"]["synthetic"]
        folder, recipe, self.record = run.folder, run.recipe, run.record
        if device.type == "cuda":
            check_precision(recipe.precision, device, f"Use --device cpu, or set precision to fp32 in {folder.recipe}.")
        with reading(folder):
            self.ensemble = run.load_ensemble(device, store)
            self.retriever: Retriever | None = recipe.retriever.make() if recipe.retriever else None
            if isinstance(self.retriever, FittedRetriever):
                self.retriever.load_state(read_state(folder.state_of("retriever"), device))
            self.bank = None
            if self.retriever and (encoder := recipe.wiring.retrieval_encoder):
                provider = self.ensemble.collator.providers[encoder]
                self.bank = BankFolder(folder.bank).read(provider, device, self.retriever.embeds_maxima)
            self.findings = run.load_findings()
            self.splitter = ImpressionBoundary.load(folder.sections) if run.record.get("sections") else None
            self._contradictions = partial(contradictions_in, extractor=self.findings, boundary=self.splitter)
            self.generator = self._tuned_generator(run)
            self.redactor = Redactor([part.make() for part in recipe.deidentifiers], run.vocabulary.words())
            self.locating = Locating(self.ensemble, boxes) if (boxes := run.record.get("boxes")) else None
            self._checker = DraftChecker(run, self.ensemble, self.redactor, self.findings)
        self._rater = rater if (rater := self.generator.rater) and rater.calibrated else None
        self._prepare_sample, self._min_confidence = run.prepare_sample, min_confidence
        if min_confidence and not self._rater:
            raise MrgError(
                f"The run {folder.path} gives no confidence, so it cannot withhold drafts by one. Build it again, on "
                f"data with {LEAST_STUDIES} or more validation studies, or leave out the least confidence."
            )

    def _tuned_generator(self, run: StoredRun) -> Generator:
        recipe, device, rerankers = run.recipe, self.ensemble.device, []
        utility = Utility(recipe.metrics, run.training_reports())
        context = reranker_context(self.ensemble, self.findings, run.lent_wording, utility, self.retriever, self.bank)
        for name, part in recipe.rerankers.items():
            state = {key: v.to(device) if isinstance(v, Tensor) else v for key, v in run.states.get(name, {}).items()}
            rerankers.append(make_reranker(part, context, state))
        tidied = partial(without_repeats, extractor=self.findings, boundary=self.splitter)
        generator = Generator(self.ensemble, recipe.search, rerankers, self._contradictions, tidied)
        return generator.with_settings(tuned_settings(run.record))

    def with_inputs(self, samples: Sequence[Sample], index: RetrievalIndex) -> list[Sample]:
        """Return the samples as the model reads them: with their priors, and with their texts as in training."""
        retrieved = index.with_priors(self.retriever, samples, self.recipe.neighbours)
        return [self._prepare_sample(sample, self.redactor) for sample in retrieved]

    def predict(
        self,
        samples: Sequence[Sample],
        history: Sequence[Sample],
        events: Events,
        task: str = "Drafting",
        synthetic: bool = False,
        failed: dict[str, str] | None = None,
    ) -> Iterator[Prediction]:
        """Draft `samples`, which are among `history`: all the studies that may serve as a patient's priors.

        failed: gets the reason, by id, for each study that a plugin fails on. Without it, such a study is an error.
        """
        index = RetrievalIndex(history, self.bank)
        advice = "Lower search.batch_size in the run's recipe.yaml, or use --device cpu."
        with memory_advice(advice), events.task(task, len(samples)) as advance:
            self.ensemble.expect(len({image for sample in samples for image in sample.images_read}))
            # In blocks, so that features computed for retrieval are still in memory for drafting.
            for begin in range(0, len(samples), block := self._block_size(samples)):
                with_inputs = self.with_inputs(samples[begin : begin + block], index)
                for (batch,) in generate_with_each([self.generator], with_inputs):
                    advance(len(batch))
                    for generated, disagreements in zip(batch, self._disagreements(batch), strict=True):
                        result = self._outcome(generated, disagreements, synthetic or self.synthetic)
                        if isinstance(result, Prediction):
                            yield result
                        elif failed is None:
                            raise undrafted({generated.sample.study.id: result.reason})
                        else:
                            failed[generated.sample.study.id] = result.reason

    def begin_job(self, studies: Sequence[Study]) -> None:
        """Tell the decoder and the extractor of a job over a data set, in which they may cache on disk."""
        for plugin in (self.ensemble.model.parts.get("decoder"), self.findings):
            if isinstance(plugin, JobAware):
                plugin.begin_job(studies)

    def _outcome(self, generated: Generated, disagreements: list[str] | None, synthetic: bool) -> Prediction | Failure:
        try:
            return generated.failure or self._finished(generated, disagreements, synthetic)
        except ExtractionError as error:
            return Failure(str(error))

    def _block_size(self, samples: Sequence[Sample]) -> int:
        """Return how many studies' features fit in memory, with those of their priors."""
        held = min((provider.most_images_held() for provider in self.ensemble.collator.providers.values()), default=inf)
        priors = self.retriever.k if self.retriever and self.recipe.reads("prior.images") else 0
        images = (1 + priors) * max([1, *(len(sample.images) for sample in samples)])
        return int(min(BLOCK, max(1, held / images)))

    def _disagreements(self, batch: Sequence[Generated]) -> Sequence[list[str] | None]:
        """List for each report the topics on which the interpreter and the checklist differ, if there are both."""
        if not (self.recipe.interpreter and batch[0].positive):
            return [None] * len(batch)
        with self.ensemble.inference():
            stated = self.ensemble.interpret([generated.report for generated in batch]).cpu() > 0.5
        differs = stated != torch.tensor([generated.positive for generated in batch])
        return [list(compress(self.ensemble.model.topics, row)) for row in differs.tolist()]

    def _listed(self, generated: Generated) -> list[RatedFinding]:
        """Return the checklist's positive topics as findings. In a run that writes no report, they get the boxes."""
        names = finding_names(compress(self.ensemble.model.topics, generated.positive), self.findings)
        return [RatedFinding(name=name) for name in dict.fromkeys(names.values())]

    def _finished(self, generated: Generated, disagreements: list[str] | None, synthetic: bool) -> Prediction:
        """Guard and rate a chosen report, and withhold it if its confidence is too low."""
        sample = generated.sample
        about_input, distance = self._checker.check_input(sample)
        report, about_text = self._checker.check_text(sample, generated.report)
        rating = self._rater.rate(self._rater.evidence(generated.n_best, report)) if self._rater else None
        content: dict[str, Any]
        if rating and rating.confidence < self._min_confidence:
            why = f"The draft is withheld: its confidence, {rating.confidence:.2g}, is below {self._min_confidence:g}."
            report, content, about_text = "", {"withheld": True}, {"low-confidence": why}
        else:
            read = self.findings.extract([report])[0]
            findings = rating.findings if rating else [RatedFinding(**asdict(finding)) for finding in read]
            if self.locating and self.record["boxes"]["shown"]:
                findings = self.locating.with_boxes(
                    sample, findings if self.recipe.decoder else self._listed(generated)
                )
            sentences = rating.sentences if rating else []
            about_text |= finding_warnings(findings, sentences, self._contradictions(report))
            if plan := generated.n_best.plan:
                stated = self.findings.stated([report])[0].tolist()
                about_text |= plan_warning(plan, dict(zip(self.findings.topics, stated, strict=True)))
            content = {
                "truncated": generated.truncated,
                "checklist": {topic: round(p, 5) for topic, p in generated.n_best.checklist.items()},
                "plan": [topic for topic, planned in plan.items() if planned] if plan else None,
                "disagreements": disagreements,
                "sentences": sentences,
                "findings": findings,
                "omitted": rating.omitted if rating else [],
            }
        draft = Draft(
            study_id=sample.study.id,
            report=report,
            priors=[prior.study.id for prior in sample.priors if sample.owns(prior)],
            synthetic=synthetic,
            warnings=about_input | about_text,
            unread_images=sample.unread_images,
            sections=self.splitter.split(report) if self.splitter else {},
            confidence=rating.confidence if rating else None,
            **content,
        )
        return Prediction(sample, draft, distance)
