"""Choosing one draft among a study's hypotheses: the likeliest, or the one of minimum Bayes risk."""

from collections import Counter
from collections.abc import Sequence

import torch

from mrg.core.data.samples import Sample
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


def choose(texts: Sequence[str], sample: Sample, search: SearchSettings, utility: Utility) -> str:
    """Choose among `texts`, the hypotheses from the likeliest down.

    With `search.consensus` it is the one of greatest expected utility. Its pseudo-references are all the hypotheses,
    and the neighbours' reports.
    """
    # Borrowing can spell out another patient's whole report, which is taken only if there is nothing else.
    private = private_reports(sample) if search.borrow else set()
    allowed = [text for text in dict.fromkeys(texts) if collapse_spaces(text) not in private] or texts[:1]
    if not search.consensus:
        return allowed[0]
    share = search.neighbour_share if sample.neighbours else 0.0
    weighed = [(text, (1 - share) * count / len(texts)) for text, count in Counter(texts).items()]
    weighed += [(text, share * weight) for text, weight in neighbour_reports(sample, search.neighbour_temperature)]
    references, weights = zip(*(pair for pair in weighed if pair[1]), strict=True)
    return allowed[int(utility.expected(search.consensus, allowed, references, weights).argmax())]
