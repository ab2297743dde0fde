"""Explaining a finished draft in a pass of its own, which therefore cannot change it."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import date
from typing import Any

import torch

from mrg.core.batching.samples import GIVEN, Sample
from mrg.core.contracts.extractor import Finding
from mrg.core.contracts.study import image_names
from mrg.core.data.check_messages import unread_images
from mrg.core.modeling.ensemble import Ensemble
from mrg.core.prediction.draft import Draft
from mrg.core.prediction.predictor import Prediction, Predictor
from mrg.core.segmenter import sentence_numbers
from mrg.explain.explanation import Explanation
from mrg.explain.finding_changes import finding_changes
from mrg.explain.images import image_url
from mrg.explain.internals import read_internals
from mrg.explain.sentences import omitted_findings, rated_sentences
from mrg.explain.shown import Layout, rounded
from mrg.explain.slices import MOST_SHOWN, is_volume
from mrg.explain.words import changes, words_by_sentence
from mrg.inference.one_study import predicting

UNSURE = 0.4
"""A word of a lower probability is marked."""


def _priors(sample: Sample, read: Mapping[str, Sequence[Finding]]) -> Iterator[dict[str, Any]]:
    for prior, score in zip(sample.priors, sample.scores, strict=True):
        study, own = prior.study, sample.owns(prior)
        # A prior that was given without a date has a time only for its order.
        dated = own and (isinstance(study.time, date) or not study.patient.startswith(GIVEN))
        yield {
            "study_id": study.id,
            "source": "history" if own else "similar",
            "time": str(study.time) if dated else None,
            "similarity": None if score is None else round(score, 5),
            "report": study.report,
            "findings": [
                {"name": finding.name, "span": finding.span and list(finding.span)}
                for finding in (read[study.report] if own else ())
            ],
        }


def _topics(ensemble: Ensemble, draft: Draft) -> list[dict[str, Any]]:
    model = ensemble.model
    stated = rounded(ensemble.interpret([draft.report])[0]) if model.recipe.interpreter else [None] * len(model.topics)
    return [
        {
            "name": name,
            "probability": draft.checklist.get(name),
            "interpreter": probability,
            "disagrees": name in (draft.disagreements or ()),
        }
        for name, probability in zip(model.topics, stated, strict=True)
    ]


def _images(ensemble: Ensemble, layout: Layout, shown: Sequence[dict[str, Any]]) -> Iterator[dict[str, Any]]:
    """Draw each image as the encoder under its first heat map saw it, or else as any that reads it.

    A prompted decoder reads the study's images itself, so without an encoder they are drawn from their files.
    """
    model, sample = layout.model, layout.sample
    prompted = "images" in (model.recipe.wiring.prompt or ())
    for prior, each in [(None, sample), *enumerate(sample.priors)]:
        mapped = next((entry["name"] for entry in shown if entry["about"] == "image" and entry["prior"] == prior), "")
        encoders = layout.encoders(mapped, "images" if prior is None else "prior.images")
        if prior is None:
            encoders += model.recipe.image_encoders
        provider = ensemble.collator.providers[encoders[0]] if encoders else None
        for view, image in enumerate(each.images if provider or (prompted and prior is None) else ()):
            if image and layout.shows(prior, view) and (url := image_url(provider, image)):
                is_numbered = is_volume(each) or len(each.images) > MOST_SHOWN
                named = {"caption": f"Image {view + 1} of the {len(each.images)} read"} if is_numbered else {}
                yield {"prior": prior, "view": view, "url": url, "colour": image.colour, **named}


def _boxed_images(sample: Sample, draft: Draft) -> Iterator[dict[str, Any]]:
    """Draw each image that has a box whole and in its true shape, since the box's edges are fractions of that."""
    boxed = {(box.image, box.frame) for finding in draft.findings if (box := finding.box)}
    names = image_names(sample.study.images) if boxed else {}
    for image in sample.images_read if boxed else ():
        name, frame = image.path and names[image.path], None if image.frame is None else image.frame + 1
        if (name, frame) in boxed:
            yield {"prior": None, "boxed": {"image": name, "frame": frame}, "url": image_url(None, image)}


def _box_check(learnt: Mapping[str, Any], name: str) -> dict[str, int]:
    """Count a finding's boxes and hits in validation and test together. Either alone has few, and can mislead."""
    splits = [learnt["validation"]["findings"], *filter(None, [learnt.get("test")])]
    return {key: sum(counts[name][key] for counts in splits) for key in ("cases", "hits")}


def _warnings(ensemble: Ensemble, prediction: Prediction) -> list[dict[str, str]]:
    sample, draft, _, unread = prediction
    warnings = list(draft.warnings.items())
    if draft.truncated:
        warnings.append(("truncated", "The length limit cut this draft short."))
    if not unread and draft.unread_images and sample.images:
        total = draft.unread_images + len(sample.images_read)
        unread = unread_images(draft.unread_images, total, ensemble.model.recipe.data)
    if unread:
        warnings.append(("unread", unread))
    return [{"kind": kind, "text": text} for kind, text in warnings]


def _tested(tested: Mapping[str, Any], draft: Draft) -> dict[str, Any]:
    """Return the part of a run's test that bears on this draft."""
    names = {finding.name for finding in (*draft.findings, *draft.omitted)}
    return {**tested, "findings": {name: counts for name, counts in tested["findings"].items() if name in names}}


@torch.no_grad()
def explain(predictor: Predictor, prediction: Prediction, tested: Mapping[str, Any] | None = None) -> Explanation:
    """Gather what a finished draft rests on. `tested` stands in for that key of `run.json`, which a build adds last."""
    ensemble, (sample, draft, distance, _) = predictor.ensemble, prediction
    words, probabilities, shown, layout = read_internals(predictor, sample, draft.report)
    if draft.withheld:  # The classifier's findings would be the draft in other words.
        shown = [entry for entry in shown if entry["about"] != "topics" and entry["per"] != "topic"]
    sentences, own = rated_sentences(draft), sample.own_reports()
    for sentence, numbers in zip(sentences, words_by_sentence(words, [s["text"] for s in sentences]), strict=True):
        sentence["words"] = numbers
    read = dict(zip(own, predictor.findings.extract(own), strict=True))
    compares, tested = bool(own) and not draft.withheld, tested or predictor.record.get("tested")
    facts = {
        "identity": sample.identity and sample.identity.as_json(),
        "sentences": sentences,
        "omitted": omitted_findings(draft),
        "tested": tested and _tested(tested, draft),
        "box_checks": {f.name: _box_check(predictor.record["boxes"], f.name) for f in draft.findings if f.box},
        "words": [
            {"text": word, "sentence": number, "probability": p, "unsure": p is not None and p < UNSURE}
            for word, number, p in zip(words, sentence_numbers(words), probabilities, strict=True)
        ],
        "indication": sample.study.indication,
        "reads_indication": "indication" in predictor.record["inputs"],
        "priors": list(_priors(sample, read)),
        "changes": changes(own[0], draft.report) if compares else None,
        "finding_changes": finding_changes(read[own[0]], draft.findings) if compares and draft.report else None,
        "topics": [] if draft.withheld else _topics(ensemble, draft),
        "shown": shown,
        **({"volume": True} if is_volume(sample) else {}),
        "distance": None if distance is None else round(distance, 3),
        "warnings": _warnings(ensemble, prediction),
    }
    return Explanation(draft, facts, [*_images(ensemble, layout, shown), *_boxed_images(sample, draft)])


def explain_batch(predictor: Predictor, batch: Sequence[Sequence[Sample]]) -> list[Explanation]:
    """Draft and explain a batch of results of `StudyInput.samples`."""
    with predicting(predictor, batch) as predictions:
        return [explain(predictor, each) for each in predictions]
