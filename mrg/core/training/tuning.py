"""Tuning the search and the rerankers on the validation studies, and calibrating the drafts' confidence there."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import product
from typing import Any, NamedTuple

from mrg.core.batching.samples import Sample
from mrg.core.contracts.jobs import Failure, name_failures
from mrg.core.contracts.reranker import FINDINGS_F1
from mrg.core.distributed import DistributedContext
from mrg.core.findings.topics import FindingTopics
from mrg.core.generation.generator import Generator, generate_with_each
from mrg.core.generation.utility import Utility
from mrg.core.recipes.checks import tuning_scores
from mrg.core.registry.events import Events

LEAST_STUDIES = 30
"""Fewer validation studies calibrate nothing."""


class Tuned(NamedTuple):
    """What was chosen on the validation studies."""

    trials: list[dict[str, Any]]
    """Each combination of `search.tune` with its score, the best first."""
    calibration: dict[str, Any]
    """More state for the reranker that rates drafts. Empty if it was not calibrated."""


def tune(
    generator: Generator,
    samples: Sequence[Sample],
    utility: Utility,
    findings: FindingTopics,
    events: Events,
    distributed: DistributedContext,
) -> Tuned:
    """Draft the samples under each combination of `search.tune`, and calibrate confidence on the best one's drafts."""
    grid = generator.search.tune
    calibrates = generator.rater and findings.topics and len(samples) >= LEAST_STUDIES
    if generator.rater and not calibrates:
        needed = f"{LEAST_STUDIES} validation studies" if findings.topics else "findings that tell reports apart"
        events.say(f"Drafts will have no confidence: it takes {needed}.")
    if not (grid or calibrates):
        return Tuned([], {})
    choices = [dict(zip(grid, values, strict=True)) for values in product(*grid.values())]
    generators = list(map(generator.with_settings, choices))
    raters = [each.rater if calibrates else None for each in generators]

    def drafted(part: Sequence[Sample]) -> Iterator[list[tuple[str, Any]] | Failure]:
        with events.task("Tuning the search" if grid else "Calibrating confidence", len(part)) as advance:
            for batches in generate_with_each(generators, part):
                advance(len(batches[0]))
                for drafts in zip(*batches, strict=True):
                    pairs = zip(drafts, raters, strict=True)
                    yield next((draft.failure for draft in drafts if draft.failure), None) or [
                        (draft.report, rater and rater.evidence(draft.n_best, draft.report)) for draft, rater in pairs
                    ]

    by_study = dict(zip(samples, distributed.map(drafted, samples), strict=True))
    rows = {sample: row for sample, row in by_study.items() if not isinstance(row, Failure)}
    if failed := {sample.study.id: row.reason for sample, row in by_study.items() if isinstance(row, Failure)}:
        events.warn(f"Validation studies that got no draft, and are left out: {len(failed):,}. {name_failures(failed)}")
        if len(rows) < LEAST_STUDIES:
            events.say(f"Nothing is tuned, and drafts will have no confidence: it takes {LEAST_STUDIES} drafts.")
            return Tuned([], {})
    references = [sample.study.report for sample in rows]
    by_choice, best = list(zip(*rows.values(), strict=True)), 0
    objective = sum((Counter(reranker.tuning_objective) for reranker in generator.rerankers), Counter[str]())

    def score(reports: Sequence[str]) -> float:
        f1 = findings.macro_f1(reports, references) if objective[FINDINGS_F1] else 0.0
        return utility.score(tuning_scores(objective), reports, references) + objective[FINDINGS_F1] * f1

    trials = []
    if grid:
        scores = [score([report for report, _ in drafts]) for drafts in by_choice]
        order = sorted(range(len(scores)), key=lambda number: -scores[number])
        best, trials = order[0], [{"search": choices[number], "score": scores[number]} for number in order]
        events.say(f"Chosen on validation: {', '.join(f'{key} {value}' for key, value in choices[best].items())}.")
    rater, evidence = raters[best], [evidence for _, evidence in by_choice[best]]
    return Tuned(trials, distributed.run_on_main(lambda: rater.calibrate(evidence, references)) if rater else {})
