"""The retrieval index: it gives samples their priors, and holds every retriever to the rule of eligibility."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import dataclass, replace
from datetime import date, datetime
from functools import cached_property

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from mrg.core.batching.features import FeatureProvider
from mrg.core.batching.samples import Sample
from mrg.core.contracts.retriever import Exam, Hit, Retriever, TrainingBank, VotingRetriever
from mrg.core.contracts.study import Study, Time, is_earlier
from mrg.core.data.view_names import View
from mrg.core.errors import MrgError

BLOCK = 256
"""The studies that are embedded, or set against the bank, at once."""
_SPLIT_ORDER = {"train": 0, "val": 1}


def _pooled(features: Tensor, maxima: bool) -> Tensor:
    return torch.cat([features.mean(0), features.amax(0)]) if maxima else features.mean(0)


def embed(provider: FeatureProvider, samples: Sequence[Sample], maxima: bool = False) -> Tensor:
    """Average each sample's features over its patches and then its views, with `maxima` beside the means."""
    rows = []
    for begin in range(0, len(samples), BLOCK):
        views = [list(sample.items("images").values()) for sample in samples[begin : begin + BLOCK]]
        features = iter(provider.features([image for images in views for image in images]))
        rows += [
            _pooled(torch.stack([_pooled(next(features).float(), maxima) for _ in images]), maxima) for images in views
        ]
    return torch.stack(rows)


def _moment(time: Time | None) -> tuple[float, str]:
    if isinstance(time, date):
        return time.toordinal(), time.time().isoformat() if isinstance(time, datetime) else ""
    return time or 0.0, ""


def shows_other_side(prior: Study, study: Study) -> bool:
    """Tell whether every image of one study is of the left side, and every image of the other is of the right."""
    theirs, ours = ({View.parse(view).side for view in each.views} for each in (prior, study))
    return len(theirs) == len(ours) == 1 and theirs | ours == {"left", "right"}


def is_history(prior: Sample, sample: Sample) -> bool:
    """Tell whether `prior` is the patient's earlier study, with a report, not more held out or of the other side."""
    before, now = prior.study, sample.study
    return (
        before.patient == now.patient
        and is_earlier(before.time, now.time)
        and bool(before.report.strip())
        and _SPLIT_ORDER.get(before.split or "", 2) <= _SPLIT_ORDER.get(now.split or "", 2)
        and not shows_other_side(before, now)
    )


@dataclass(frozen=True, eq=False)
class Bank:
    """The training studies among which similar cases are found."""

    samples: Sequence[Sample]
    embeddings: Tensor
    topics: Tensor | None
    provider: FeatureProvider
    """That of the encoder which gave the embeddings."""
    maxima: bool = False
    """Whether the embeddings hold maxima beside means."""

    @cached_property
    def exams(self) -> tuple[Exam, ...]:
        return tuple(sample.exam for sample in self.samples)

    @cached_property
    def by_exam(self) -> dict[Exam, Sample]:
        return dict(zip(self.exams, self.samples, strict=True))

    @cached_property
    def _rows(self) -> dict[tuple[str, str], list[int]]:
        rows = defaultdict(list)
        for row, sample in enumerate(self.samples):
            for key in self._keys(sample):
                rows[key].append(row)
        return rows

    @staticmethod
    def _keys(sample: Sample) -> list[tuple[str, str]]:
        return [("patient", sample.study.patient), *(("image", digest) for digest in sample.digests)]

    def for_fitting(self) -> TrainingBank:
        """Return what a fitted retriever learns from. The tensors are copies, which it may change."""
        topics = torch.zeros(len(self.samples), 0) if self.topics is None else self.topics
        return TrainingBank(
            exams=self.exams,
            embeddings=self.embeddings.clone(),
            reports=[sample.study.report for sample in self.samples],
            topics=topics.to(self.embeddings, copy=True),
        )

    def barred(self, sample: Sample) -> list[int]:
        """Return the rows of the sample's own patient, and those that share an image with it."""
        return [row for key in self._keys(sample) for row in self._rows.get(key, ())]


class RetrievalIndex:
    """The candidates that a retriever is shown: `history` for patients' own studies, and `bank` for similar cases."""

    def __init__(self, history: Sequence[Sample], bank: Bank | None = None) -> None:
        self._bank = bank
        self.bank: Sequence[Exam] = bank.exams if bank else ()
        self._banked = bank.by_exam if bank else {}
        self._own = {sample.exam: sample for sample in history}
        self._visits: dict[str, list[Sample]] = defaultdict(list)
        for sample in history:
            self._visits[sample.study.patient].append(sample)

    def _sample(self, exam: Exam) -> Sample:
        return self._own.get(exam) or self._banked[exam]

    def _required_bank(self) -> Bank:
        if self._bank is None:
            raise MrgError("The retriever asked for the bank without setting `uses_bank`.")
        return self._bank

    def history(self, exam: Exam) -> Sequence[Exam]:
        sample = self._sample(exam)
        earlier = [visit.exam for visit in self._visits.get(exam.patient, ()) if is_history(visit, sample)]
        return sorted(earlier, key=lambda each: (_moment(each.time), each.id), reverse=True)

    def eligible(self, exams: Sequence[Exam]) -> Tensor:
        bank = self._required_bank()
        allowed = torch.ones(len(exams), len(self.bank), dtype=torch.bool)
        for row, exam in zip(allowed.numpy(), exams, strict=True):
            row[bank.barred(self._sample(exam))] = False
        return allowed.to(bank.embeddings.device)

    def embed(self, exams: Sequence[Exam]) -> Tensor:
        bank = self._required_bank()
        return embed(bank.provider, [self._sample(exam) for exam in exams], bank.maxima).to(bank.embeddings.device)

    def embed_bank(self) -> Tensor:
        return self._required_bank().embeddings

    def bank_topics(self) -> Tensor:
        bank = self._required_bank()
        if bank.topics is None or not bank.topics.shape[1]:
            raise MrgError("The retriever needs topics. Name one or more 'labelers'.")
        return bank.topics.to(bank.embeddings)

    def _checked(self, hit: Hit, sample: Sample, digests: set[str]) -> Sample:
        if (prior := self._own.get(hit.exam)) and is_history(prior, sample):
            return prior
        if (prior := self._banked.get(hit.exam)) and not sample.owns(prior) and digests.isdisjoint(prior.digests):
            return prior
        raise MrgError(
            f"The retriever gave '{hit.exam.id}' as a prior of '{sample.study.id}'. A prior must be the same patient's "
            "strictly earlier study, or another patient's training study with other images."
        )

    def _found(self, retriever: Retriever, samples: Sequence[Sample]) -> Iterator[dict[Sample, float | None]]:
        for begin in range(0, len(samples), BLOCK):
            block = samples[begin : begin + BLOCK]
            for sample, hits in zip(block, retriever.retrieve([each.exam for each in block], self), strict=True):
                digests = sample.digests
                scores = {self._checked(hit, sample, digests): hit.score for hit in hits}
                if len(scores) < len(hits) or len(hits) > retriever.k:
                    raise MrgError(f"The retriever gave '{sample.study.id}' a prior twice, or more than {retriever.k}.")
                yield scores

    def _votes(self, retriever: VotingRetriever, samples: Sequence[Sample]) -> Iterator[NDArray[np.float64] | None]:
        """Yield each sample's votes, scaled to sum to one, or None if nobody votes for it."""
        for begin in range(0, len(samples), BLOCK):
            exams = [each.exam for each in samples[begin : begin + BLOCK]]
            votes, eligible = retriever.votes(exams, self), self.eligible(exams)[:, list(retriever.voters)]
            if votes.shape != eligible.shape or not votes.isfinite().all() or votes[~eligible].any():
                raise MrgError(
                    "The retriever must give a finite vote for each exam and voter, and 0 for a voter that is the "
                    "exam's own patient or shares an image with it."
                )
            yield from (own / own.sum() if own.sum() > 0 else None for own in votes.double().cpu().numpy())

    def with_priors(self, retriever: Retriever | None, samples: Sequence[Sample], neighbours: int = 0) -> list[Sample]:
        """Return samples of the history with their priors, and with that many `neighbours` for the search."""
        if retriever is None:
            return list(samples)
        found = zip(samples, self._found(retriever, samples), strict=True)
        results = [replace(sample, priors=tuple(hits), scores=tuple(hits.values())) for sample, hits in found]
        if not neighbours:
            return results
        if isinstance(retriever, VotingRetriever):
            votes = self._votes(retriever, samples)
            results = [replace(sample, votes=own) for sample, own in zip(results, votes, strict=True)]
        wider = copy(retriever)
        wider.k = neighbours + max((len(self.history(sample.exam)) for sample in samples), default=0)
        return [
            replace(sample, neighbours=tuple(hit for hit in hits.items() if not sample.owns(hit[0]))[:neighbours])
            for sample, hits in zip(results, self._found(wider, samples), strict=True)
        ]
