"""All that is chosen on validation studies: checkpoints, classifiers' thresholds, the search and confidence."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import product
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from mrg.core.batching.loader import Key, StepLoader, StudyDataset
from mrg.core.batching.samples import Sample
from mrg.core.contracts.components import Fusion
from mrg.core.contracts.metric import Metric
from mrg.core.defaults import DEFAULTS
from mrg.core.distributed import SINGLE_PROCESS, DistributedContext
from mrg.core.errors import MrgError
from mrg.core.evaluation.controls import shuffles
from mrg.core.evaluation.protocol import prepare
from mrg.core.evaluation.topics import is_present, mean_auc, micro_f1
from mrg.core.generation.confidence import LEAST_STUDIES, Confidence
from mrg.core.generation.findings import Findings
from mrg.core.generation.generator import Generator
from mrg.core.recipes.recipe import AUC, INTERPRET_REPORTS
from mrg.core.recipes.settings import SearchSettings, Stage
from mrg.core.registry.events import Events
from mrg.core.training.losses import StageLosses

_FINDINGS = "findings-f1"


@dataclass(frozen=True)
class Validator:
    dataset: StudyDataset
    metrics: Sequence[Metric]
    events: Events
    distributed: DistributedContext = SINGLE_PROCESS
    findings: Findings | None = None

    @property
    def _references(self) -> list[str]:
        return [sample.study.report for sample in self.dataset.samples]

    def _batches(self, size: int) -> list[Sequence[Sample]]:
        return [self.dataset.samples[begin : begin + size] for begin in range(0, len(self.dataset), size)]

    def validate(self, generator: Generator, stage: Stage) -> tuple[float, dict[str, float]]:
        """Return a score, for which higher is better, and the figures to show.

        A stage that runs the decoder is scored on generated text, and any other on its losses, unless it monitors the
        checklist's AUC.
        """
        if stage.monitor == AUC and not any(AUC in metric.scores for metric in self.metrics):
            results = {AUC: self._mean_auc(generator)}
            return results[AUC], results
        if "decoder" not in generator.model.recipe.running(stage.losses):
            results = self._on_losses(generator, stage)
            return -results["loss"], results
        metric = next(metric for metric in self.metrics if stage.monitor in metric.scores)
        results = self._on_drafts(generator, metric, stage.monitor)
        score = results[stage.monitor] * (1 if metric.scores[stage.monitor].higher_is_better else -1)
        return score + generator.model.recipe.search.findings * results.get(_FINDINGS, 0.0), results

    def _on_drafts(self, generator: Generator, metric: Metric, key: str) -> dict[str, float]:
        samples = self.dataset.samples
        with self.events.task("Validating", len(self.distributed.shard(samples))) as advance:
            drafts = self.distributed.map(partial(generator.generate, advance=advance), samples)
        reports, references = [draft.report for draft in drafts], self._references
        others: dict[str, float] = {"distinct": len(set(map(prepare, reports)))}
        if self.findings and generator.model.recipe.search.findings:
            others[_FINDINGS] = self.findings.macro_f1(reports, references)
        if not metric.raw:
            reports, references = list(map(prepare, reports)), list(map(prepare, references))

        def score(rounds: Sequence[Sequence[str]]) -> float:
            return metric.reduce(np.concatenate([metric.statistics(each, references) for each in rounds]))[key]

        return {key: score([reports]), "shuffled": score(shuffles(reports, 3)), **others}

    def _mean_auc(self, generator: Generator) -> float:
        def checklists(batches: Sequence[Sequence[Sample]]) -> Iterator[NDArray[np.float64]]:
            classifiers = [name for name in generator.model.recipe.wiring.drafting if name != "decoder"]
            for samples in batches:
                if (checklist := generator.forward(samples, classifiers)[0].checklist) is None:
                    raise MrgError(f"A stage monitors '{AUC}', but no fusion gives a checklist.")
                yield checklist.double().cpu().numpy()

        with generator.inference():
            scores = np.concatenate(self.distributed.map(checklists, self._batches(generator.search.batch_size)))
        if np.isnan(mean := mean_auc(scores, is_present(self.dataset.labels))):
            raise MrgError(f"A stage monitors '{AUC}', but no topic is both present and absent in validation studies.")
        return mean

    def _on_losses(self, generator: Generator, stage: Stage) -> dict[str, float]:
        size, losses = stage.micro_batch_size or stage.batch_size, StageLosses(generator, stage)
        loader = StepLoader(self.dataset, losses.collator(), generator.device)

        def totals(steps: Sequence[list[Key]]) -> Iterator[float]:
            for (batch,) in loader.load(steps):
                found = losses(batch)
                yield sum(stage.losses[name] * loss.item() for name, loss in found.items()) * len(batch.targets.tokens)

        def reading(samples: Sequence[Sample]) -> NDArray[np.bool_]:
            return (generator.interpret([sample.study.report for sample in samples]) > 0.5).cpu().numpy()

        with generator.inference():
            results = {"loss": sum(self.distributed.map(totals, self.dataset.in_order(size))) / len(self.dataset)}
            if INTERPRET_REPORTS in stage.losses:
                read = np.concatenate(self.distributed.map(partial(map, reading), self._batches(size)))
                results["interpreter-f1"] = micro_f1(read, is_present(self.dataset.labels))
        return results

    def calibrate(self, generator: Generator) -> None:
        """Show each fusion that calibrates itself its checklists, and the truth."""
        model = generator.model
        for name in model.recipe.wiring.order:
            fusion = model.parts[name]
            if (
                name not in model.recipe.wiring.drafting
                or not model.topics
                or type(fusion).calibrate is Fusion.calibrate
            ):
                continue
            with generator.inference():
                outputs = (generator.forward(batch, [name])[0] for batch in self._batches(generator.search.batch_size))
                if checklists := [output.checklist for output in outputs if output.checklist is not None]:
                    present = torch.from_numpy(is_present(self.dataset.labels)).to(generator.device)
                    fusion.calibrate(torch.cat(checklists).float(), present)

    def _merit(self, generator: Generator, search: SearchSettings, reports: Sequence[str]) -> float:
        """Score a split's drafts by the true values of what the search tries to raise."""
        mix = dict(search.consensus)
        if search.overlap or not mix:
            mix[DEFAULTS["monitor"]] = mix.get(DEFAULTS["monitor"], 0.0) + (search.overlap or 1.0)
        findings = self.findings.macro_f1(reports, self._references) if self.findings and search.findings else 0.0
        return generator.utility.score(mix, reports, self._references) + search.findings * findings

    def tune(self, generator: Generator) -> tuple[Generator, list[dict[str, Any]]]:
        """Return the generator with the best of `search.tune` and its confidence, and the choices, the best first."""
        search, samples, findings = generator.search, self.dataset.samples, generator.findings
        calibrates = findings and findings.topics and len(samples) >= LEAST_STUDIES
        if findings and not calibrates:
            needed = f"{LEAST_STUDIES} validation studies" if findings.topics else "phrases that tell reports apart"
            self.events.say(f"Drafts will have no confidence: it takes {needed}.")
        if not (search.tune or calibrates):
            return generator, []
        choices = [dict(zip(search.tune, values, strict=True)) for values in product(*search.tune.values())]
        searches = [search.model_copy(update=choice) for choice in choices]
        task = "Tuning the search" if search.tune else "Calibrating confidence"
        with self.events.task(task, len(self.distributed.shard(samples))) as advance:
            rows = self.distributed.map(
                partial(generator.compare_searches, searches=searches, advance=advance), samples
            )
        evidence, best, trials = list(zip(*rows, strict=True)), 0, list[dict[str, Any]]()
        if search.tune:
            merits = [self._merit(generator, search, [each.report for each in own]) for own in evidence]
            order = sorted(range(len(merits)), key=lambda number: -merits[number])
            best, trials = order[0], [{"search": choices[number], "merit": merits[number]} for number in order]
            self.events.say(f"Chosen on validation: {', '.join(f'{k} {v}' for k, v in choices[best].items())}.")
        confidence = Confidence.fit(findings, evidence[best], self._references) if findings and calibrates else None
        if confidence and confidence.unknowable:
            self.events.say(f"No better than chance on validation: {', '.join(confidence.unknowable)}.")
        return replace(generator, search=searches[best], confidence=confidence), trials
