"""Choosing a draft among a study's hypotheses: the likeliest, that of minimum Bayes risk, or a reranker's."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
import torch

from mrg.core.contracts.reranker import NBest, Reranker
from mrg.core.data.samples import Sample
from mrg.core.errors import MrgError
from mrg.core.generation.utility import Utility
from mrg.core.recipes.settings import SearchSettings
from mrg.core.text import collapse_spaces


def private_reports(sample: Sample) -> set[str]:
    """Return the neighbours' reports that just one patient among them has, with white space collapsed."""
    pairs = {(collapse_spaces(other.study.report), other.study.patient) for other, _ in sample.neighbours}
    return {text for text, patients in Counter(text for text, _ in pairs).items() if patients == 1}


def neighbour_reports(sample: Sample, temperature: float) -> list[tuple[str, float]]:
    """Return the neighbours' reports, with weights that sum to one. Hits without scores weigh alike."""
    weights = (torch.tensor([score or 0.0 for _, score in sample.neighbours]) / temperature).softmax(0).tolist()
    return [(other.study.report, weight) for (other, _), weight in zip(sample.neighbours, weights, strict=True)]


def shortlist(
    texts: Sequence[str], sample: Sample, search: SearchSettings, utility: Utility
) -> tuple[tuple[str, ...], tuple[float, ...] | None]:
    """Return the distinct `texts` that may become the draft, and with `search.consensus` their expected utilities.

    `texts` are the hypotheses from the likeliest down. They and the neighbours' reports are the pseudo-references.
    """
    # Borrowing can spell out another patient's whole report, which is taken only if there is nothing else.
    private = private_reports(sample) if search.borrow else set()
    allowed = tuple(text for text in dict.fromkeys(texts) if collapse_spaces(text) not in private) or (texts[0],)
    if not search.consensus:
        return allowed, None
    share = search.neighbour_share if sample.neighbours else 0.0
    weighed = [(text, (1 - share) * count / len(texts)) for text, count in Counter(texts).items()]
    weighed += [(text, share * weight) for text, weight in neighbour_reports(sample, search.neighbour_temperature)]
    references, weights = zip(*(pair for pair in weighed if pair[1]), strict=True)
    return allowed, tuple(utility.expected(search.consensus, list(allowed), references, weights).tolist())


def _best_first(texts: Sequence[str], scores: Sequence[float]) -> list[str]:
    return [texts[place] for place in np.argsort(np.negative(scores), kind="stable")]


def rank(texts: Sequence[str], sample: Sample, search: SearchSettings, utility: Utility) -> list[str]:
    """Order the shortlist by likelihood, or with `search.consensus` by expected utility."""
    allowed, utilities = shortlist(texts, sample, search, utility)
    return _best_first(allowed, utilities) if utilities else list(allowed)


def rerank(reranker: Reranker, study: NBest) -> list[str]:
    """Order the hypotheses by the reranker's scores."""
    given, count = reranker.score(study), len(study.hypotheses)
    try:
        scores = np.array([float(score) for score in given])
    except (TypeError, ValueError):
        scores = np.empty(0)
    if len(scores) != count or np.isnan(scores).any():
        raise MrgError(f"The reranker must give a number, and no NaN, for each of {count} hypotheses: {given!r:.200}.")
    return _best_first(study.hypotheses, scores.tolist())
