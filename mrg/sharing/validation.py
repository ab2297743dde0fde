"""What sharing changed on validation studies, and how often the shared model repeats a training report."""

import random
from collections import Counter
from collections.abc import Sequence
from difflib import SequenceMatcher
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mrg.core.batching.samples import Sample
from mrg.core.building.splits import Splits
from mrg.core.contracts.study import Study
from mrg.core.defaults import DEFAULTS
from mrg.core.evaluation.protocol import PROTOCOL, has_options, prepare
from mrg.core.evaluation.topics import mean_auc
from mrg.core.prediction.draft import Draft
from mrg.core.prediction.predictor import Predictor
from mrg.core.recipes.recipe import Recipe
from mrg.core.registry.events import Events
from mrg.scoring.intervals import Estimate, bootstrap
from mrg.scoring.scorer import Scorer

MEAN_AUC = "mean AUC"
REPEATED = 0.8
"""A draft repeats a report if it has this share of the report's words in one unbroken run."""
_MOST_PROBED = 200


def _sampled(samples: Sequence[Sample], most: int) -> list[Sample]:
    return [samples[index] for index in sorted(random.Random(0).sample(range(len(samples)), min(most, len(samples))))]


def repeats(draft: str, report: str) -> bool:
    """Tell whether a draft has most of a report's words in one unbroken run."""
    ours, theirs = prepare(draft).split(), prepare(report).split()
    shared = SequenceMatcher(None, ours, theirs, autojunk=False).find_longest_match().size
    return bool(theirs) and shared >= REPEATED * len(theirs)


def _changes(original: Estimate, shared: Estimate) -> dict[str, Any]:
    """Return each score of both runs, and its change, with intervals from the same resamples of patients."""
    return {
        key: {"original": original.scores[key], "shared": shared.scores[key], "change": change}
        for key, change in shared.minus(original).scores.items()
    }


class Validation:
    """Drafts and scores the run's validation studies. The test split is never drafted."""

    def __init__(self, recipe: Recipe, splits: Splits, fit_on: Sequence[Study], events: Events) -> None:
        """`splits` has the data's own texts, and `fit_on` its training studies without identifiers."""
        self._splits, self._events = splits, events
        self.samples = _sampled(splits.val, recipe.val_studies)
        self.studies = [sample.study for sample in self.samples]
        self._scorer = None
        if recipe.decoder:
            # Without `val`, the constant report is chosen on the training split, and not on these references.
            metrics, train = [part.make() for part in recipe.metrics], [sample.study for sample in splits.train]
            self._scorer = Scorer(
                metrics,
                PROTOCOL if has_options(recipe.protocol) else recipe.protocol,  # Its files may be gone.
                self.studies,
                train=train,
                target=recipe.data.target,
                split_reports=recipe.data.split_reports,
                fit_on=fit_on,
            )

    def drafts(self, predictor: Predictor, task: str, samples: Sequence[Sample] | None = None) -> list[Draft]:
        """Draft `samples`, by default the validation studies."""
        samples = self.samples if samples is None else samples
        return [prediction.draft for prediction in predictor.predict(samples, self._splits.samples, self._events, task)]

    def best(self, candidates: Sequence[Sequence[Draft]]) -> int:
        """Return the index of the best drafts by the default monitor, else by the first metric's main score."""
        scorer = self._scorer
        if scorer is None or len(candidates) == 1 or not scorer.scales:
            return 0
        keys: list[str] = [DEFAULTS["monitor"], *scorer.headlines, *scorer.scales]
        key = next(key for key in keys if key in scorer.scales)
        scores = [scorer.reduce(scorer.statistics([draft.report for draft in drafts]))[key] for drafts in candidates]
        return int(np.argmax(scores) if scorer.scales[key].higher_is_better else np.argmin(scores))

    def compare(self, before: Sequence[Draft], after: Sequence[Draft], present: NDArray[np.bool_]) -> dict[str, Any]:
        """Score the original's and the shared model's drafts, and the latter's controls."""
        result: dict[str, Any] = {"studies": len(self.studies), "scores": {}, "controls": {}, "warnings": []}
        if scorer := self._scorer:
            old, new = ([draft.report for draft in drafts] for drafts in (before, after))
            original = scorer.estimate([scorer.statistics(old)])
            shared = scorer.measure([new], [scorer.statistics(new)], self._events, "Scoring the controls")
            result |= {
                "scores": _changes(original, shared.standing.system),
                "controls": shared.standing.as_json()["controls"],
                "warnings": list(map(str, shared.verdicts)),
                "protocol": scorer.identity["protocol"],
            }
        if after[0].checklist:
            result["scores"] |= _changes(self._auc(before, present), self._auc(after, present))
        return result

    def _auc(self, drafts: Sequence[Draft], present: NDArray[np.bool_]) -> Estimate:
        rows = np.stack([np.array([list(draft.checklist.values()) for draft in drafts]), present], axis=-1)
        patients = [study.patient for study in self.studies]
        return bootstrap(lambda drawn: {MEAN_AUC: mean_auc(drawn[..., 0], drawn[..., 1] > 0)}, [rows], patients)

    def memorisation(self, predictor: Predictor, validated: Sequence[Draft]) -> dict[str, dict[str, int]]:
        """Count the drafts that repeat their own study's report, among studies whose report no other patient has.

        The model never saw the validation studies, so their count is what can be had without memorising.
        """
        known = [sample.study for sample in (*self._splits.train, *self._splits.val)]
        patients = Counter(text for text, _ in {(prepare(study.report), study.patient) for study in known})

        def is_unique(sample: Sample) -> bool:
            return patients[prepare(sample.study.report)] == 1

        def count(samples: Sequence[Sample], drafts: Sequence[Draft]) -> dict[str, int]:
            pairs = [(draft, sample) for draft, sample in zip(drafts, samples, strict=True) if is_unique(sample)]
            return {"studies": len(pairs), "repeated": sum(repeats(a.report, b.study.report) for a, b in pairs)}

        probed = _sampled(list(filter(is_unique, self._splits.train)), _MOST_PROBED)
        drafts = self.drafts(predictor, "Looking for memorised reports", probed)
        return {"train": count(probed, drafts), "val": count(self.samples, validated)}
