"""The constant control: the one training report that scores best when it is given to every study."""

import random
from collections.abc import Sequence

import numpy as np

from mrg.core.contracts.protocol import TextProtocol
from mrg.core.defaults import DEFAULTS
from mrg.core.registry.options import make

_CANDIDATES, _REFERENCES = 5000, 500
"""The best constant is often a report that occurs once, so a sample that misses it makes the control too easy."""


def _sample(texts: Sequence[str], most: int) -> list[str]:
    return random.Random(0).sample(list(texts), most) if len(texts) > most else list(texts)


def constant_report(train: Sequence[str], val: Sequence[str], protocol: TextProtocol) -> str:
    """Choose the training report that scores best for all validation studies. On large data, both are sampled."""
    metric, key = make("metric", DEFAULTS["constant"]["metric"]), DEFAULTS["constant"]["score"]
    references = [protocol.reference(text) for text in _sample(val, _REFERENCES)]
    candidates = list(dict.fromkeys(_sample(train, _CANDIDATES)))
    prepared, shares = list(map(protocol.report, candidates)), np.ones(len(references)) / len(references)
    # BLEU's smoothing counts for more in an expectation than in a corpus, so the expected score is an upper bound.
    # It is nearly always tight, and only the best few candidates need scoring exactly.
    bounds = metric.expected(key, prepared, references, shares) * (1 + 1e-6)
    scores = np.full(len(candidates), -np.inf)
    for index in np.argsort(-bounds):
        if bounds[index] < scores.max():
            break
        scores[index] = metric.reduce(metric.statistics([prepared[index]] * len(references), references))[key]
    return candidates[scores.argmax()]
