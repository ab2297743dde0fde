"""The search that a recipe asks for, over a model and its fellows."""

from collections import Counter
from collections.abc import Sequence

import torch

from mrg.core.contracts.components import Memories, TokenDecoder
from mrg.core.data.samples import Sample
from mrg.core.errors import MrgError
from mrg.core.generation.beam_search import beam_search
from mrg.core.generation.logits import Hypothesis, LogitsProcessor
from mrg.core.generation.mixture import Mixture
from mrg.core.generation.ngram_cache import NgramCache
from mrg.core.generation.sampling import fixed_noise, sample_hypotheses
from mrg.core.modeling.model import Model
from mrg.core.text import collapse_spaces

Votes = list[tuple[str, float]]
_LENDERS = 24
"""Only the most similar cases lend their wording: each costs time at every token."""


def private_reports(sample: Sample) -> set[str]:
    """The reports that belong to just one patient among the case's neighbours, collapse_spaces."""
    pairs = {(collapse_spaces(other.study.report), other.study.patient) for other in sample.neighbours}
    return {text for text, patients in Counter(text for text, _ in pairs).items() if patients == 1}


def _neighbours(sample: Sample, temperature: float) -> Votes:
    """The similar cases' reports, with weights that sum to one. Hits without scores weigh alike."""
    weights = (torch.tensor([score or 0.0 for score in sample.neighbours.values()]) / temperature).softmax(0)
    return [(other.study.report, weight) for other, weight in zip(sample.neighbours, weights.tolist(), strict=True)]


def _hypotheses(model: Model, memories: Sequence[Memories], neighbours: Sequence[Votes]) -> list[list[Hypothesis]]:
    search, batch = model.search, len(neighbours)
    share = (1 - search.borrow) / len(memories)
    voices = [(each.parts["decoder"], own, share) for each, own in zip(model.members, memories, strict=True)]
    if search.borrow:
        voices.append(
            (NgramCache(model.vocabulary, [votes[:_LENDERS] for votes in neighbours], model.device), {}, search.borrow)
        )
    decoder: TokenDecoder = Mixture(voices) if len(voices) > 1 else voices[0][0]
    limits = LogitsProcessor(model.vocabulary, model.device, model.max_tokens, search.min_tokens, search.no_repeat)
    if search.samples:
        noise = fixed_noise(batch, search.samples, limits)
        drawing = search.model_dump(include={"temperature", "top_p", "length_penalty"})
        return sample_hypotheses(decoder, memories[0], noise, limits, **drawing)
    keep = search.beams if search.consensus else 1
    return beam_search(
        decoder, memories[0], batch, limits, beams=search.beams, length_penalty=search.length_penalty, keep=keep
    )


def _consensus(model: Model, allowed: Sequence[str], texts: Sequence[str], neighbours: Votes) -> str:
    """Minimum Bayes risk: the allowed text that scores best against all the `texts` and the similar cases' reports."""
    share = model.search.neighbour_share if neighbours else 0.0
    votes = [(text, (1 - share) * count / len(texts)) for text, count in Counter(texts).items()]
    votes += [(text, share * weight) for text, weight in neighbours]
    references, weights = zip(*(vote for vote in votes if vote[1]), strict=True)
    return allowed[int(model.judge.expected(model.search.consensus, allowed, references, weights).argmax())]


def write(model: Model, samples: Sequence[Sample], memories: Sequence[Memories]) -> list[tuple[str, bool]]:
    """Each case's draft, and whether the length limit cut it. `memories` has those of each member's decoder."""
    neighbours = [_neighbours(sample, model.search.neighbour_temperature) for sample in samples]
    drafts = []
    for sample, found, votes in zip(samples, _hypotheses(model, memories, neighbours), neighbours, strict=True):
        if not found:
            raise MrgError(
                "The search found no draft. Either search.no_repeat and search.min_tokens allow none, or the "
                "decoder's scores are not numbers, as its weights are damaged or have diverged."
            )
        found = sorted(found, key=lambda hypothesis: -hypothesis.score)
        texts = [model.vocabulary.decode(hypothesis.tokens) for hypothesis in found]
        # Borrowing can spell out another patient's whole report, which is taken only if there is nothing else.
        private = private_reports(sample) if model.search.borrow else set()
        allowed = [text for text in dict.fromkeys(texts) if collapse_spaces(text) not in private] or texts[:1]
        text = _consensus(model, allowed, texts, votes) if model.search.consensus else allowed[0]
        drafts.append((text, found[texts.index(text)].truncated))
    return drafts
