"""Choosing a draft among a study's hypotheses: the likeliest, that of minimum Bayes risk, or a reranker's."""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property

import numpy as np
import torch

from mrg.core.batching.samples import Sample
from mrg.core.contracts.reranker import NBest, Reranker
from mrg.core.errors import MrgError
from mrg.core.generation.expectation import Expectation, Floats, TextMatrix, mixed
from mrg.core.generation.findings import Findings
from mrg.core.generation.utility import Utility
from mrg.core.generation.voters import Voters
from mrg.core.generation.wording import SHARED_BY, WordingIndex
from mrg.core.recipes.settings import SearchSettings

Shortlist = tuple[tuple[str, ...], tuple[float, ...] | None]
"""The distinct texts that may become the draft, and their expected utilities if the search has a utility."""


def neighbour_reports(sample: Sample, temperature: float) -> list[tuple[str, float]]:
    """Return the neighbours' reports, with weights that sum to one. Hits without scores weigh alike."""
    weights = (torch.tensor([score or 0.0 for _, score in sample.neighbours]) / temperature).softmax(0).tolist()
    return [(other.study.report, weight) for (other, _), weight in zip(sample.neighbours, weights, strict=True)]


def _highest(values: Floats, count: int) -> list[int]:
    return np.argsort(-values, kind="stable")[:count].tolist()


class Consensus:
    """One study's pseudo-references: its `hypotheses`, from the likeliest down, and its neighbours' reports.

    With `voters`, the retriever's votes stand for the neighbours. A run of format 1 has no `findings`, and needs none.
    """

    def __init__(
        self,
        hypotheses: Sequence[str],
        sample: Sample,
        utility: Utility,
        findings: Findings | None,
        voters: Voters | None,
        wording: WordingIndex | None,
    ) -> None:
        self._hypotheses, self._counts, self._sample = hypotheses, Counter(hypotheses), sample
        self._utility, self._findings, self._wording = utility, findings, wording
        self._voters = None if sample.votes is None else voters
        self._expectations: dict[tuple[float, float], Expectation] = {}

    @property
    def _required_findings(self) -> Findings:
        if self._findings is None:
            raise MrgError("search.overlap and search.findings need mined findings, and this run has none.")
        return self._findings

    def _matrix(self, texts: Sequence[str]) -> TextMatrix:
        return TextMatrix(texts, self._required_findings.stated(texts))

    @cached_property
    def _own(self) -> TextMatrix:
        return self._matrix(list(self._counts))

    @cached_property
    def _votes(self) -> Floats:
        assert self._voters and self._sample.votes is not None
        return self._voters.weights(self._sample.votes)

    def _weighing(self, search: SearchSettings) -> tuple[float, float]:
        """Return all that decides the pseudo-references' weights: the neighbours' share, and their temperature."""
        consulted = search.chooses and (self._voters or self._sample.neighbours)
        return search.neighbour_share if consulted else 0.0, search.neighbour_temperature

    def _neighbours(self, temperature: float) -> list[tuple[str, float]]:
        if self._voters:
            return list(zip(self._voters.reports.texts, self._votes.tolist(), strict=True))
        return neighbour_reports(self._sample, temperature)

    def expectation(self, search: SearchSettings) -> Expectation:
        """Average the pseudo-references' n-grams and findings."""
        if (key := self._weighing(search)) not in self._expectations:
            (share, temperature), counts = key, np.array(list(self._counts.values()))
            parts = [(self._own.expectation(counts / counts.sum()), 1 - share)]
            if share and self._voters:
                parts.append((self._voters.reports.expectation(self._votes), share))
            elif share:
                texts, weights = zip(*self._neighbours(temperature), strict=True)
                parts.append((self._matrix(texts).expectation(np.array(weights)), share))
            self._expectations[key] = mixed(parts)
        return self._expectations[key]

    def _linear_utilities(self, texts: TextMatrix, search: SearchSettings) -> Floats:
        """Score texts by the terms that are sums over words and findings, and so add up over a corpus.

        The first is a linear form of BLEU. A sentence's own BLEU would choose the expected length, which
        no report has where the choice is between a short normal one and a long abnormal one.
        """
        expected, findings = self.expectation(search), self._required_findings
        overlap = (texts.matches(expected) - search.word_cost * texts.lengths) / findings.mean_length
        return search.overlap * overlap + search.findings * (texts.stated @ findings.gains(expected.findings))

    def _candidates(self, search: SearchSettings) -> dict[str, float]:
        """Return the texts that may become the draft, each with its linear utility."""
        linear = bool(search.overlap or search.findings)
        values = self._linear_utilities(self._own, search).tolist() if linear else [0.0] * len(self._counts)
        allowed = dict(zip(self._counts, values, strict=True))
        if search.reuse and self._voters and self._weighing(search)[0]:
            reusable = self._voters.reusable
            scores = self._linear_utilities(reusable, search) if linear else np.zeros(len(reusable.texts))
            # Scores such as CIDEr favour a report that may be right word for word, which the linear terms do not see.
            likeliest = _highest(self._voters.reusable_weights(self._votes), search.reuse)
            for row in likeliest + (_highest(scores, search.reuse) if linear else []):
                allowed.setdefault(reusable.texts[row], float(scores[row]))
            if whole := self._for_rare_findings(list(allowed), search):
                values = self._linear_utilities(self._matrix(whole), search).tolist() if linear else [0.0] * len(whole)
                allowed.update(zip(whole, values, strict=True))
        return allowed

    def _for_rare_findings(self, candidates: Sequence[str], search: SearchSettings) -> list[str]:
        """Return the likeliest training report with each likely finding that too few patients had to share its wording.

        Without it, such a finding could not be drafted, however plainly the image showed it. A common finding gets
        none, or a near copy of a training image would draw that patient's whole report.
        """
        assert self._voters
        findings, reports = self._required_findings, self._voters.reports
        likely = np.flatnonzero((self.expectation(search).findings > 0.5) & reports.stated.any(0))
        rare = [n for n in likely if self._wording and self._wording.patients_with(findings.topics[n]) < SHARED_BY]
        unstated = [n for n in rare if not findings.stated(candidates)[:, n].any()]
        rows = (int(np.where(reports.stated[:, n], self._votes, -np.inf).argmax()) for n in unstated)
        return list(dict.fromkeys(reports.texts[row] for row in rows))

    def _expected_scores(self, texts: Sequence[str], search: SearchSettings) -> dict[str, float]:
        if not search.consensus:
            return dict.fromkeys(texts, 0.0)
        share, temperature = self._weighing(search)
        weighed = [(text, (1 - share) * count / len(self._hypotheses)) for text, count in self._counts.items()]
        weighed += [(text, share * weight) for text, weight in self._neighbours(temperature)] if share else []
        references, weights = zip(*(pair for pair in weighed if pair[1]), strict=True)
        scores = self._utility.expected(search.consensus, texts, references, weights)
        return dict(zip(texts, scores.tolist(), strict=True))

    def shortlists(self, searches: Sequence[SearchSettings]) -> list[Shortlist]:
        """Return each search's shortlist. Searches that weigh alike score their texts in one pass."""
        candidates = list(map(self._candidates, searches))
        wanted: dict[tuple[float, float], tuple[SearchSettings, dict[str, float]]] = {}
        for search, own in zip(searches, candidates, strict=True):
            wanted.setdefault(self._weighing(search), (search, {}))[1].update(own)
        scores = {key: self._expected_scores(list(texts), search) for key, (search, texts) in wanted.items()}
        return [
            (
                tuple(own),
                tuple(own[text] + scores[self._weighing(search)][text] for text in own) if search.chooses else None,
            )
            for search, own in zip(searches, candidates, strict=True)
        ]


def rank(shortlist: Shortlist) -> list[str]:
    """Order a shortlist by expected utility, if it has any. Otherwise it stays in order of likelihood."""
    texts, utilities = shortlist
    return [texts[place] for place in _highest(np.array(utilities), len(texts))] if utilities else list(texts)


def rerank(reranker: Reranker, study: NBest) -> list[str]:
    """Order the hypotheses by the reranker's scores."""
    given, count = reranker.score(study), len(study.hypotheses)
    try:
        scores = np.array([float(score) for score in given])
    except (TypeError, ValueError):
        scores = np.empty(0)
    if len(scores) != count or np.isnan(scores).any():
        raise MrgError(f"The reranker must give a number, and no NaN, for each of {count} hypotheses: {given!r:.200}.")
    return rank((study.hypotheses, tuple(scores.tolist())))
