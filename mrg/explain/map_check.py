"""Measuring, on test studies, whether a run's heat maps point to anything.

Reports say which side a finding is on, so that is the test: does its map peak in that half of the first image, or
of a volume, where the patient's right is on the left? The control is the map of the same words on the images of another
study with that finding. It keeps what a map owes to the word "left", or to the finding's usual place or look.
"""

import random
from collections import defaultdict
from collections.abc import Sequence
from itertools import compress, islice
from typing import Any

import numpy as np

from mrg.core.batching.samples import Sample
from mrg.core.contracts.extractor import Finding
from mrg.core.evaluation.controls import sign_test
from mrg.core.findings.comparison import compare_findings, sides_of
from mrg.core.prediction.draft import Draft
from mrg.core.prediction.predictor import Prediction, Predictor
from mrg.explain.internals import read_internals
from mrg.explain.sentences import rated_sentences
from mrg.explain.slices import is_volume
from mrg.explain.words import words_by_sentence

_STUDIES = 32
_SIGNIFICANCE = 0.01


def _one_sided(draft: Draft, reference: Sequence[Finding]) -> tuple[str, str] | None:
    """Return the name and side of the first finding that both texts state, and that the reference has on one side.

    A study gives one trial, as its findings' maps are not independent.
    """
    shared = (each for each in compare_findings(draft.findings, reference) if each.drafted)
    return next(((each.name, min(sides)) for each in shared if len(sides := sides_of(each.reference)) == 1), None)


def _peak_sides(predictor: Predictor, sample: Sample, draft: Draft, name: str) -> dict[str, str | None]:
    """Return each map's name, and the patient's side on which it peaks for a finding, as the page would draw it."""
    internals, sentences = read_internals(predictor, sample, draft.report), rated_sentences(draft)
    words = words_by_sentence(internals.words, [sentence["text"] for sentence in sentences])
    states = (any(f["name"] == name and f["state"] != "absent" for f in each["findings"]) for each in sentences)
    topics = [n for n, topic in enumerate(predictor.ensemble.model.topics) if topic.casefold() == name.casefold()]
    rows = {"word": next(compress(words, states), []), "topic": topics, None: [0]}
    volume, peaks = is_volume(sample), []
    for entry in internals.shown:
        if (
            entry["about"] == "image"
            and entry["prior"] is None
            and (volume or not entry["view"])
            and rows[entry["per"]]
        ):
            heat = np.abs(np.array(entry["values"])[rows[entry["per"]]].mean(0))
            offset = 2 * (int(heat.argmax()) % entry["side"]) + 1 - entry["side"]
            side = "left" if offset > 0 else "right"
            peaks.append((heat.max(), entry["name"], side if offset and heat.any() else None))
    # Of a map's slices, the one with the highest peak comes last, and counts.
    return {kind: side for _, kind, side in (sorted(peaks, key=lambda peak: peak[0]) if volume else peaks)}


def judged(trials: Sequence[tuple[bool, bool]]) -> dict[str, Any]:
    """Count the hits of a map and of its control, given in pairs, and compare them by a one-sided sign test."""
    wins, losses = trials.count((True, False)), trials.count((False, True))
    hits, control = map(sum, zip(*trials, strict=True))
    return {
        "cases": len(trials),
        "hits": hits,
        "control": control,
        "above_chance": sign_test(wins, losses) < _SIGNIFICANCE,
    }


def check_maps(
    predictor: Predictor, predictions: Sequence[Prediction], references: Sequence[Sequence[Finding]]
) -> dict[str, dict[str, Any]]:
    """Test each kind of map on a fixed sample of the studies. A kind that had no trial is left out."""
    pairs = random.Random(0).sample(list(zip(predictions, references, strict=True)), len(predictions))
    sided = ((prediction, found) for prediction, true in pairs if (found := _one_sided(prediction.draft, true)))
    by_finding, trials = defaultdict(list), defaultdict(list)
    for prediction, (name, side) in islice(sided, _STUDIES):
        by_finding[name].append((prediction, side))
    for name, cases in by_finding.items():
        for number, (prediction, side) in enumerate(cases if len(cases) > 1 else ()):
            own = _peak_sides(predictor, prediction.sample, prediction.draft, name)
            other = cases[number - 1][0].sample
            for kind, control in _peak_sides(predictor, other, prediction.draft, name).items() if own else ():
                if kind in own:
                    trials[kind].append((own[kind] == side, control == side))
    return {kind: judged(each) for kind, each in trials.items()}
