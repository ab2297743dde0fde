"""Measuring, on test studies, whether a run's heat maps point to anything.

Reports say which side a finding is on, so that is the test: does its map peak in that half of the first image, where
the patient's right is on the left? The control is the map of the same words on another study's images. It keeps what a
map owes to the word "left", or to the usual place of a finding.
"""

import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

import numpy as np

from mrg.core.batching.samples import Sample
from mrg.core.contracts.extractor import Finding
from mrg.core.findings.comparison import compare_findings, sides_of
from mrg.core.prediction.draft import Draft
from mrg.core.prediction.predictor import Prediction, Predictor
from mrg.explain.internals import read_internals
from mrg.explain.sentences import rated_sentences
from mrg.explain.words import words_by_sentence

_STUDIES = 32
_SIGNIFICANCE = 0.01


def _one_sided(draft: Draft, reference: Sequence[Finding]) -> dict[str, str]:
    """Return the reported side of each finding that both texts state, and that the reference has on one side."""
    shared = (each for each in compare_findings(draft.findings, reference) if each.drafted)
    return {each.name: min(sides) for each in shared if len(sides := sides_of(each.reference)) == 1}


def _peak_sides(predictor: Predictor, sample: Sample, draft: Draft) -> Iterator[tuple[tuple[str, str], str | None]]:
    """Yield the patient's side on which each map peaks, by its name and the finding, as the page would draw it."""
    internals, sentences = read_internals(predictor, sample, draft.report), rated_sentences(draft)
    words = words_by_sentence(internals.words, [sentence["text"] for sentence in sentences])
    topics = {topic.casefold(): [number] for number, topic in enumerate(predictor.ensemble.model.topics)}
    maps = [each for each in internals.shown if each["about"] == "image" and each["prior"] is None and not each["view"]]
    for sentence, numbers in reversed(list(zip(sentences, words, strict=True))):  # A finding's first sentence prevails.
        for name in (finding["name"] for finding in sentence["findings"] if finding["state"] != "absent"):
            for entry in maps:
                if rows := {"word": numbers, "topic": topics.get(name), None: [0]}[entry["per"]]:
                    heat = np.abs(np.array(entry["values"])[rows].mean(0))
                    offset = 2 * (int(heat.argmax()) % entry["side"]) + 1 - entry["side"]
                    side = "left" if offset > 0 else "right"
                    yield (entry["name"], name), side if offset and heat.any() else None


def judged(trials: Sequence[tuple[bool, bool]]) -> dict[str, Any]:
    """Count the hits of a map and of its control, given in pairs, and compare them by a one-sided sign test."""
    from scipy.stats import binom

    wins, losses = trials.count((True, False)), trials.count((False, True))
    hits, control = map(sum, zip(*trials, strict=True))
    significant = binom.sf(wins - 1, wins + losses, 0.5) < _SIGNIFICANCE
    return {"cases": len(trials), "hits": hits, "control": control, "above_chance": bool(significant)}


def check_maps(
    predictor: Predictor, predictions: Sequence[Prediction], references: Sequence[Sequence[Finding]]
) -> dict[str, dict[str, Any]]:
    """Test each kind of map on a fixed sample of the studies. A kind that had no trial is left out."""
    pairs = random.Random(0).sample(list(zip(predictions, references, strict=True)), len(predictions))
    cases = list(islice(((each, sides) for each, true in pairs if (sides := _one_sided(each.draft, true))), _STUDIES))
    trials = defaultdict(list)
    for number, (prediction, sides) in enumerate(cases if len(cases) > 1 else ()):
        own = dict(_peak_sides(predictor, prediction.sample, prediction.draft))
        control = dict(_peak_sides(predictor, cases[number - 1][0].sample, prediction.draft)) if own else {}
        for (kind, name), side in own.items():
            if name in sides and (kind, name) in control:
                trials[kind].append((side == sides[name], control[kind, name] == sides[name]))
    return {kind: judged(each) for kind, each in trials.items()}
