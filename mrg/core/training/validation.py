"""Validating a model during training: the score that picks its checkpoint, and its classifiers' thresholds."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from mrg.core.batching.loader import Key, StepLoader, StudyDataset
from mrg.core.batching.samples import Sample
from mrg.core.contracts.metric import Metric, complete_statistics
from mrg.core.contracts.reranker import FINDINGS_F1
from mrg.core.distributed import SINGLE_PROCESS, DistributedContext
from mrg.core.errors import MrgError
from mrg.core.evaluation.controls import shuffles
from mrg.core.evaluation.protocol import prepare
from mrg.core.evaluation.topics import is_present, mean_auc, micro_f1
from mrg.core.findings.topics import FindingTopics
from mrg.core.generation.generator import Generator
from mrg.core.generation.utility import Utility
from mrg.core.modeling.ensemble import Ensemble
from mrg.core.recipes.recipe import AUC, INTERPRET_REPORTS
from mrg.core.recipes.settings import SearchSettings, Stage
from mrg.core.registry.events import Events
from mrg.core.training.losses import StageLosses


@dataclass(frozen=True)
class Validator:
    """Judges one model on the validation studies."""

    dataset: StudyDataset
    metrics: Sequence[Metric]
    utility: Utility
    findings: FindingTopics
    findings_weight: float
    """That of the findings' macro-F1 beside a stage's `monitor`."""
    events: Events
    distributed: DistributedContext = SINGLE_PROCESS
    search: SearchSettings | None = None
    """How it drafts, if not as the model's recipe says."""

    def _batches(self, size: int) -> list[Sequence[Sample]]:
        return [self.dataset.samples[begin : begin + size] for begin in range(0, len(self.dataset), size)]

    def validate(self, ensemble: Ensemble, stage: Stage) -> tuple[float, dict[str, float]]:
        """Return a score, for which higher is better, and the figures to show.

        A stage that runs the decoder is scored on generated text, and any other on its losses, unless it monitors the
        checklist's AUC.
        """
        if stage.monitor == AUC and not any(AUC in metric.scores for metric in self.metrics):
            results = {AUC: self._mean_auc(ensemble)}
            return results[AUC], results
        if "decoder" not in ensemble.model.recipe.running(stage.losses):
            results = self._on_losses(ensemble, stage)
            return -results["loss"], results
        metric = next(metric for metric in self.metrics if stage.monitor in metric.scores)
        self.calibrate(ensemble)  # The decoder may read what a classifier decides.
        results = self._on_drafts(ensemble, metric, stage.monitor)
        score = results[stage.monitor] * (1 if metric.scores[stage.monitor].higher_is_better else -1)
        return score + self.findings_weight * results.get(FINDINGS_F1, 0.0), results

    def _on_drafts(self, ensemble: Ensemble, metric: Metric, key: str) -> dict[str, float]:
        generator = Generator(ensemble, (self.search or ensemble.model.recipe.search).for_validation())

        def draft(samples: Sequence[Sample]) -> Iterator[str]:
            with self.events.task("Validating", len(samples)) as advance:
                for batch in generator.generate(samples):
                    advance(len(batch))
                    yield from (generated.report for generated in batch)

        reports = self.distributed.map(draft, self.dataset.samples)
        references = [sample.study.report for sample in self.dataset.samples]
        others: dict[str, float] = {"distinct": len(set(map(prepare, reports)))}
        if self.findings_weight:
            others[FINDINGS_F1] = self.findings.macro_f1(reports, references)
        if not metric.raw:
            reports, references = list(map(prepare, reports)), list(map(prepare, references))

        def score(rounds: Sequence[Sequence[str]]) -> float:
            rows = [complete_statistics(metric, each, references) for each in rounds]
            return metric.reduce(np.concatenate(rows))[key]

        # One process scores, as a metric may hold a model.
        own, shuffled = self.distributed.run_on_main(lambda: (score([reports]), score(shuffles(reports, 3))))
        return {key: own, "shuffled": shuffled, **others}

    def _mean_auc(self, ensemble: Ensemble) -> float:
        recipe = ensemble.model.recipe
        fusions = [name for name in recipe.wiring.drafting if name != "decoder"]
        with ensemble.inference():
            checklists = self.distributed.map(
                lambda batches: map(Tensor.cpu, self._checklists(ensemble, fusions, batches)),
                self._batches(recipe.search.batch_size),
            )
        if not checklists:
            raise MrgError(f"A stage monitors '{AUC}', but no fusion gives a checklist.")
        scores = torch.cat(checklists).double().numpy()
        if np.isnan(mean := mean_auc(scores, is_present(self.dataset.labels))):
            raise MrgError(f"A stage monitors '{AUC}', but no topic is both present and absent in validation studies.")
        return mean

    def _on_losses(self, ensemble: Ensemble, stage: Stage) -> dict[str, float]:
        size, losses = stage.micro_batch_size or stage.batch_size, StageLosses(ensemble, stage, self.utility)
        boxed = ensemble.model.recipe.learns_boxes_alone(stage) and self.dataset.with_boxes()
        dataset = boxed or self.dataset
        loader = StepLoader(dataset, losses.collator(), ensemble.device)

        def totals(steps: Sequence[list[Key]]) -> Iterator[float]:
            for (batch,) in loader.load(steps):
                found = losses(batch)
                yield sum(stage.losses[name] * loss.item() for name, loss in found.items()) * len(batch.targets.tokens)

        def reading(samples: Sequence[Sample]) -> NDArray[np.bool_]:
            return (ensemble.interpret([sample.study.report for sample in samples]) > 0.5).cpu().numpy()

        with ensemble.inference():
            results = {"loss": sum(self.distributed.map(totals, dataset.in_order(size))) / len(dataset)}
            if INTERPRET_REPORTS in stage.losses:
                read = np.concatenate(self.distributed.map(partial(map, reading), self._batches(size)))
                results["interpreter-f1"] = micro_f1(read, is_present(self.dataset.labels))
        return results

    def calibrate(self, ensemble: Ensemble) -> None:
        """Show each fusion that gives a checklist its checklists, and the truth."""
        model, present = ensemble.model, torch.from_numpy(is_present(self.dataset.labels)).to(ensemble.device)
        for name in model.recipe.wiring.order if model.topics else ():
            if name in model.recipe.wiring.drafting:
                with ensemble.inference():
                    if checklists := list(
                        self._checklists(ensemble, [name], self._batches(model.recipe.search.batch_size))
                    ):
                        model.parts[name].calibrate(torch.cat(checklists).float(), present)

    def _checklists(
        self, ensemble: Ensemble, fusions: Sequence[str], batches: Sequence[Sequence[Sample]]
    ) -> Iterator[Tensor]:
        """Yield each batch's checklist, or nothing if these fusions give none."""
        for samples in batches:
            if (checklist := ensemble.forward(samples, fusions)[0].checklist) is None:
                return
            yield checklist
