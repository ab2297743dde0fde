"""Controls: a system's own drafts, each given to another study, and the sign test of a lead over one."""

import random
from collections.abc import Sequence

SHUFFLES = 10


def shuffles(reports: Sequence[str], count: int = SHUFFLES) -> list[list[str]]:
    """Shuffle the reports `count` times, so that no study keeps its own. One shuffle alone would be too noisy."""
    generator, orders = random.Random(0), []
    for _ in range(count):
        ring = generator.sample(range(len(reports)), len(reports))
        giver = dict(zip(ring, ring[1:] + ring[:1], strict=True))
        orders.append([reports[giver[study]] for study in range(len(reports))])
    return orders


def sign_test(wins: int, losses: int) -> float:
    """Return the one-sided p-value of so many wins among the pairs that differ."""
    from scipy.stats import binom  # It is slow to import.

    return float(binom.sf(wins - 1, wins + losses, 0.5))
