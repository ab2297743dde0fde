"""The retriever `similar` against a large bank of synthetic features."""

from collections.abc import Iterator
from functools import partial
from types import SimpleNamespace
from typing import Any

from speedup_cases import Case, Side, Turn, timed

WIDTH = 2048


def similar(side: Side, *, size: int, queries: int, k: int) -> Iterator[Turn]:
    """The time of one call, after a first that is not timed. The output is the hits."""
    import torch

    from mrg.plugins.retrievers.priors import Similar
    from mrg.sdk import Exam

    torch.manual_seed(0)
    # Like pooled CNN features: positive, much alike, and with a mean and spread of their own in each column.
    mean, spread = 1 + torch.rand(WIDTH), 0.3 * torch.rand(WIDTH)
    bank = torch.empty(size, WIDTH).normal_().mul_(spread).add_(mean)
    exams = [Exam(str(n), str(n), None, "") for n in range(size + queries)]
    eligible = torch.ones(queries, size, dtype=torch.bool)
    eligible[:, ::1000] = False
    retriever = Similar(k=k, standardise=True)

    def call() -> Turn:
        features = torch.randn(queries, WIDTH) * spread + mean
        candidates: Any = SimpleNamespace(
            bank=exams[:size], embed_bank=lambda: bank, embed=lambda _: features, eligible=lambda _: eligible
        )
        seconds, found = timed(lambda: retriever.retrieve(exams[size:], candidates))
        return Turn(seconds, [[hit.exam.id for hit in hits] for hits in found])

    call()
    while True:
        yield call()


CASES = {
    "similar-one": Case(partial(similar, size=55_000, queries=1, k=3), "s a query", speedup=25, turns=5),
    "similar-block": Case(partial(similar, size=160_000, queries=256, k=3), "s for 256 queries"),
}
