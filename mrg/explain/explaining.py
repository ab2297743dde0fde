"""Explaining a finished draft in a pass of its own, which therefore cannot change it."""

from collections.abc import Iterator, Sequence
from datetime import date
from typing import Any

import torch
from torch import Tensor

from mrg.core.batching.samples import GIVEN, Sample
from mrg.core.contracts.components import TokenDecoder
from mrg.core.contracts.memory import Memory
from mrg.core.data.check_messages import unread_images
from mrg.core.modeling.ensemble import Ensemble
from mrg.core.modeling.model import ModelOutput
from mrg.core.prediction.draft import Draft
from mrg.core.prediction.predictor import Prediction, Predictor
from mrg.core.segmenter import sentence_numbers, split_tokens
from mrg.explain.evidence import CAPTION, evidence
from mrg.explain.explanation import Explanation
from mrg.explain.images import image_url
from mrg.explain.shown import Layout, rounded
from mrg.explain.words import align, changes
from mrg.inference.one_study import predicting

UNSURE = 0.4
"""A word of a lower probability is marked."""


def _read_again(
    ensemble: Ensemble, output: ModelOutput, report: str
) -> tuple[list[str], Tensor, list[Any], dict[str, Memory]]:
    """Return the draft's words, the tokens and the probability of each, and what the decoder shows of them."""
    model = ensemble.model
    decoder, vocabulary = model.parts.get("decoder"), model.vocabulary
    ids = vocabulary.encode(report) if isinstance(decoder, TokenDecoder) else []
    if decoder is None or not ids:
        words = split_tokens(report)
        return words, torch.zeros(len(words), 0), [None] * len(words), {}
    words, parts = align(ids, vocabulary.decode)
    tokens = torch.tensor([[vocabulary.start, *ids]], device=ensemble.device)
    memories, full_names = model.read_by("decoder", output), model.recipe.wiring.reads["decoder"]
    scores = decoder(memories, tokens[:, :-1]).float().log_softmax(-1).gather(-1, tokens[:, 1:, None]).flatten().cpu()
    shown = {full_names.get(key, f"decoder.{key}"): m for key, m in decoder.show(memories, tokens[:, :-1]).items()}
    return words, parts, rounded((parts @ scores).exp()), shown


def _priors(sample: Sample) -> Iterator[dict[str, Any]]:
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
            if image and (url := image_url(provider, image)):
                yield {"prior": prior, "view": view, "url": url, "colour": image.colour}


@torch.no_grad()
def explain(predictor: Predictor, prediction: Prediction) -> Explanation:
    """Run the model again on a finished draft, and gather what its components show."""
    ensemble, (sample, draft, distance, unread) = predictor.ensemble, prediction
    model = ensemble.model
    output = ensemble.forward([sample])[0]
    words, parts, probabilities, attended = _read_again(ensemble, output, draft.report)
    layout = Layout(model, sample, parts)
    shown = [
        entry for name, memory in (*attended.items(), *output.shown.items()) for entry in layout.entries(name, memory)
    ]
    if (found := evidence(predictor, sample)) is not None:
        shown += [entry | {"caption": CAPTION} for entry in layout.entries("retriever.evidence", found)]
    if len(ensemble.members) > 1:  # One member's states could contradict the checklist, which is the mean of all.
        shown = [entry for entry in shown if entry["about"] != "topics" or entry["per"]]

    if draft.withheld:  # The classifier's findings would be the draft in other words.
        shown = [entry for entry in shown if entry["about"] != "topics" and entry["per"] != "topic"]

    warnings = list(draft.warnings.items())
    if draft.truncated:
        warnings.append(("truncated", "The length limit cut this draft short."))
    if not unread and draft.unread_images and sample.images:
        total = draft.unread_images + len(sample.images_read)
        unread = unread_images(draft.unread_images, total, model.recipe.data)
    if unread:
        warnings.append(("unread", unread))
    latest = next(filter(sample.owns, sample.priors), None)
    facts = {
        "identity": sample.identity and sample.identity.as_json(),
        "words": [
            {"text": word, "sentence": number, "probability": p, "unsure": p is not None and p < UNSURE}
            for word, number, p in zip(words, sentence_numbers(words), probabilities, strict=True)
        ],
        "indication": sample.study.indication,
        "priors": list(_priors(sample)),
        "changes": changes(latest.study.report, draft.report) if latest and not draft.withheld else None,
        "topics": [] if draft.withheld else _topics(ensemble, draft),
        "shown": shown,
        "distance": None if distance is None else round(distance, 3),
        "warnings": [{"kind": kind, "text": text} for kind, text in warnings],
    }
    return Explanation(draft, facts, list(_images(ensemble, layout, shown)))


def explain_batch(predictor: Predictor, batch: Sequence[Sequence[Sample]]) -> list[Explanation]:
    """Draft and explain a batch of results of `StudyInput.samples`."""
    with predicting(predictor, batch) as predictions:
        return [explain(predictor, each) for each in predictions]
