"""The checks of a reranker."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
import torch

from mrg.core.contracts.components import Texts
from mrg.core.contracts.memory import Memory
from mrg.core.contracts.reranker import NBest, Reference, Reranker, RerankerContext, SimilarCases
from mrg.core.defaults import DEFAULTS
from mrg.core.evaluation.protocol import prepare
from mrg.core.findings.topics import FindingTopics
from mrg.core.generation.reranking import reranked
from mrg.core.generation.utility import Utility
from mrg.core.modeling.tokenizer import FittedTokenizer
from mrg.core.modeling.wording_index import TrainingWording, WordingIndex
from mrg.core.recipes.parts import read_part
from mrg.core.recipes.settings import VocabularySettings
from mrg.testing.conformance.checks import Checks, require, trying
from mrg.testing.conformance.components import need_a_gpu
from mrg.testing.conformance.fitted import OPENED, STATE_ADVICE, fitted
from mrg.testing.conformance.reports import TOPICS, TRAIN

_COUNT, _WIDTH = 4, 16


def _memory(axes: tuple[str, ...], values: torch.Tensor, padding: int, device: str) -> Memory:
    """Make one study's memory, with `padding` masked places on its first axis."""
    values = torch.cat([values, torch.full((padding, *values.shape[1:]), 1e3)])
    return Memory(values[None].to(device), (values[None, ..., 0] < 1e3).to(device), axes)


def _study(number: int, device: str = "cpu", padding: int = 0) -> NBest:
    """Make the n-best list of a training study. Its images and its checklist show its findings."""
    study, generator = TRAIN[number], torch.Generator().manual_seed(number)
    present = torch.tensor([float(study.labels[topic] == 1) for topic in TOPICS])
    patches = torch.randn(1, 4, _WIDTH, generator=generator)
    patches[..., : len(TOPICS)] += 3 * present
    return NBest(
        hypotheses=tuple(TRAIN[(number + 7 * step - 14) % len(TRAIN)].report for step in range(_COUNT)),
        scores=tuple((-torch.rand(_COUNT, generator=generator).cumsum(0)).tolist()),
        utilities=tuple(torch.rand(_COUNT, generator=generator).tolist()),
        checklist=dict(zip(TOPICS, (0.2 + 0.6 * present).tolist(), strict=True)),
        texts=Texts(study.indication, (TRAIN[number - 1].report,)),
        similar=SimilarCases(tuple(other.report for other in TRAIN[number - 3 : number - 1]), (0.9, 0.8))
        if number > 2
        else SimilarCases(),
        memories={
            "image.images": _memory(("view", "patch"), patches, padding, device),
            "text.indication": _memory(("token",), torch.randn(3, _WIDTH, generator=generator), padding, device),
        },
    )


def _picked(study: NBest, places: Sequence[int]) -> NBest:
    assert study.utilities is not None
    return replace(
        study,
        hypotheses=tuple(study.hypotheses[place] for place in places),
        scores=tuple(study.scores[place] for place in places),
        utilities=tuple(study.utilities[place] for place in places),
        cache={},
    )


def _scores(reranker: Any, study: NBest) -> list[float]:
    with torch.no_grad():
        return [float(score) for score in reranker.score(study)]


def _require_same(found: Sequence[float], expected: Sequence[float], when: str, advice: str) -> None:
    require(
        len(found) == len(expected) and np.allclose(found, expected, rtol=1e-3, atol=1e-4),
        f"A study's scores are {np.round(expected, 4).tolist()}, but {np.round(found, 4).tolist()} {when}. {advice}",
    )


def _context(device: str) -> RerankerContext:
    """Make what a run on the sample reports would lend, with the default metrics."""
    reports = [study.report for study in TRAIN]
    utility = Utility([read_part("metric", name, name, []) for name in DEFAULTS["metrics"]], reports)
    findings = FindingTopics()
    findings.fit(TRAIN)
    return RerankerContext(
        vocabulary=FittedTokenizer.fit(reports, VocabularySettings()),
        device=torch.device(device),
        findings=findings,
        wording=TrainingWording([WordingIndex.fit(TRAIN)]),
        prepare=prepare,
        expected_scores=utility.expected,
        reports=reports,
    )


class RerankerChecks(Checks):
    """Checks that a reranker's scores are repeatable, follow their hypotheses, and survive saving."""

    contracts = (Reranker,)

    def _make(self, device: str = "cpu", fresh: bool = True) -> Any:
        train = (
            (_study(n, device), Reference(report=each.report, topics={t: each.labels[t] == 1 for t in TOPICS}))
            for n, each in enumerate(TRAIN)
        )
        learner, user = self.cls(**self.options), self.cls(**self.options)
        learner.run_context = user.run_context = _context(device)
        return fitted(learner, train, user if fresh else learner, device)

    @cached_property
    def _reranker(self) -> Any:
        return self._make()

    def shapes(self) -> None:
        for places in (range(_COUNT), [0, 1]):
            reranked(_picked(_study(5), places), [self._reranker])

    def repeatable(self) -> None:
        reranker = self._make()
        first = _scores(reranker, _study(5))
        _scores(reranker, _study(26))
        advice = "One study's draft must not depend on another's. Draw no random numbers, and keep nothing in `score`."
        for again in (reranker, self._make()):
            _require_same(_scores(again, _study(5)), first, "the second time", advice)

    def order(self) -> None:
        tied, order = replace(_study(5), scores=(-1.0,) * _COUNT), [2, 0, 3, 1]
        first = _scores(self._reranker, tied)
        _require_same(
            _scores(self._reranker, _picked(tied, order)),
            [first[place] for place in order],
            "when equally likely hypotheses come in another order",
            "Score i must be about hypothesis i: if they are sorted or batched, put the scores back in order.",
        )

    def padding(self) -> None:
        _require_same(
            _scores(self._reranker, _study(5, padding=2)),
            _scores(self._reranker, _study(5)),
            "when its memories are padded",
            "Padding depends on the other studies of a batch. Use each memory's mask, as `Memory.pool` does.",
        )

    def empty(self) -> None:
        reranker, study = self._reranker, _study(5)
        occasions = {
            "one hypothesis": _picked(study, [0]),
            "a blank hypothesis": replace(study, hypotheses=("", *study.hypotheses[1:])),
            "no indication and no prior": replace(study, texts=Texts("", ())),
        }
        for occasion, each in occasions.items():
            with trying(f"Given {occasion}", "Look for a division by a length or a spread of zero."):
                reranked(each, [reranker])

    def saving(self) -> None:
        expected = _scores(self._make(fresh=False), _study(5))
        with trying(OPENED, STATE_ADVICE):
            _require_same(_scores(self._make(), _study(5)), expected, "when its run is opened", STATE_ADVICE)

    def cuda(self) -> None:
        need_a_gpu()
        expected, advice = _scores(self._reranker, _study(5)), "Make new tensors on the device of the memories."
        with trying("On a GPU", advice):
            _require_same(_scores(self._make("cuda"), _study(5, "cuda")), expected, "on a GPU", advice)
