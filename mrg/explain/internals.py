"""Running the model again on a finished draft, for its words' probabilities and all that its components show."""

from typing import Any, NamedTuple

import torch
from torch import Tensor

from mrg.core.batching.samples import Sample
from mrg.core.contracts.components import TokenDecoder
from mrg.core.contracts.memory import Memory
from mrg.core.modeling.ensemble import Ensemble
from mrg.core.modeling.model import ModelOutput
from mrg.core.prediction.predictor import Predictor
from mrg.core.segmenter import split_tokens
from mrg.explain.evidence import CAPTION, evidence
from mrg.explain.shown import Layout, rounded
from mrg.explain.slices import views_shown
from mrg.explain.words import align


class Internals(NamedTuple):
    """A draft's words, the probability of each, and the entries of `Layout` for what the components show."""

    words: list[str]
    probabilities: list[float | None]
    shown: list[dict[str, Any]]
    layout: Layout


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


@torch.no_grad()
def read_internals(predictor: Predictor, sample: Sample, report: str) -> Internals:
    """Have the model read `report` as its draft of `sample`."""
    ensemble = predictor.ensemble
    output = ensemble.forward([sample])[0]
    words, parts, probabilities, attended = _read_again(ensemble, output, report)
    found = evidence(predictor, sample)
    views = views_shown(sample, [*output.shown.values(), *filter(None, [found])])
    layout = Layout(ensemble.model, sample, parts, views)
    shown = [
        entry for name, memory in (*attended.items(), *output.shown.items()) for entry in layout.entries(name, memory)
    ]
    if found is not None:
        shown += [entry | {"caption": CAPTION} for entry in layout.entries("retriever.evidence", found)]
    if len(ensemble.members) > 1:  # One member's states could contradict the checklist, which is the mean of all.
        shown = [entry for entry in shown if entry["about"] != "topics" or entry["per"]]
    return Internals(words, probabilities, shown, layout)
