"""What a system must beat for its score to mean anything: one constant report, and its own outputs shuffled."""

import random
from collections.abc import Sequence

from mrg.core.defaults import DEFAULTS
from mrg.core.evaluation.protocol import DEFAULT, Protocol
from mrg.core.registry.options import make

_CANDIDATES, _REFERENCES = 1000, 200
SHUFFLES = 10


def _sample(texts: Sequence[str], most: int) -> list[str]:
    return random.Random(0).sample(list(texts), most) if len(texts) > most else list(texts)


def constant_report(train: Sequence[str], val: Sequence[str], protocol: Protocol = DEFAULT) -> str:
    """The training report that scores best for all validation studies. On large data, both are sampled."""
    metric, key = make("metric", DEFAULTS["constant"]["metric"]), DEFAULTS["constant"]["score"]
    references = [protocol.reference(text) for text in _sample(val, _REFERENCES)]

    def score(report: str) -> float:
        reports = [protocol.report(report)] * len(references)
        return float(metric.reduce(metric.statistics(reports, references))[key])

    return max(dict.fromkeys(_sample(train, _CANDIDATES)), key=score)


def shuffles(reports: Sequence[str], count: int = SHUFFLES) -> list[list[str]]:
    """Orders in which no study keeps its own report. Several, because one shuffle is as noisy as the gap it shows."""
    generator, orders = random.Random(0), []
    for _ in range(count):
        ring = generator.sample(range(len(reports)), len(reports))
        giver = dict(zip(ring, ring[1:] + ring[:1], strict=True))
        orders.append([reports[giver[study]] for study in range(len(reports))])
    return orders
