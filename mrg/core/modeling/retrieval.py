"""Giving each case its priors, and holding every retriever to the rule of eligibility."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from copy import copy
from datetime import date, datetime

import torch
from torch import Tensor

from mrg.core.contracts.retriever import Exam, Hit, Retriever
from mrg.core.contracts.study import Time, is_earlier
from mrg.core.data.features import Source
from mrg.core.data.samples import Sample
from mrg.core.errors import MrgError

_BLOCK = 256
_SPLIT_ORDER = {"train": 0, "val": 1}


def embed(source: Source, samples: Sequence[Sample]) -> Tensor:
    """Each case's features, averaged over its views and patches: [cases, width]."""
    means = []
    for begin in range(0, len(samples), _BLOCK):
        views = [list(sample.items("images").values()) for sample in samples[begin : begin + _BLOCK]]
        features = iter(source.features([image for images in views for image in images]))
        means += [torch.stack([next(features).mean(0) for _ in images]).mean(0) for images in views]
    return torch.stack(means)


def _moment(time: Time | None) -> tuple[float, str]:
    if isinstance(time, date):
        return time.toordinal(), time.time().isoformat() if isinstance(time, datetime) else ""
    return time or 0.0, ""


def is_history(prior: Sample, sample: Sample) -> bool:
    """The same patient, strictly earlier, with a report, and never from a split that is held out from this one."""
    before, now = prior.study, sample.study
    return (
        before.patient == now.patient
        and is_earlier(before.time, now.time)
        and bool(before.report.strip())
        and _SPLIT_ORDER.get(before.split or "", 2) <= _SPLIT_ORDER.get(now.split or "", 2)
    )


class RetrievalIndex:
    """The candidates that a retriever is shown: `samples` as history, and `bank` as similar cases."""

    def __init__(
        self,
        samples: Sequence[Sample],
        bank: Sequence[Sample],
        source: Source | None,
        embeddings: Tensor | None,
        topics: Tensor | None = None,
    ) -> None:
        self.bank: Sequence[Exam] = tuple(sample.exam for sample in bank)
        self._source, self._embeddings, self._topics = source, embeddings, topics
        self._banked = {sample.exam: sample for sample in bank}
        self._rows_of_patient: dict[str, list[int]] = defaultdict(list)
        self._rows_of_image: dict[str, list[int]] = defaultdict(list)
        for row, sample in enumerate(bank):
            self._rows_of_patient[sample.study.patient].append(row)
            for digest in sample.digests:
                self._rows_of_image[digest].append(row)
        self._index_history(samples)

    def _index_history(self, samples: Sequence[Sample]) -> None:
        self._own = {sample.exam: sample for sample in samples}
        self._visits: dict[str, list[Sample]] = defaultdict(list)
        for sample in sorted(samples, key=lambda sample: (_moment(sample.study.time), sample.study.id), reverse=True):
            self._visits[sample.study.patient].append(sample)

    def with_history(self, samples: Sequence[Sample]) -> "RetrievalIndex":
        """Another with `samples` as history. It shares the indexes of the bank, so their size costs it nothing."""
        other = copy(self)
        other._index_history(samples)
        return other

    def _case(self, exam: Exam) -> Sample:
        return self._own.get(exam) or self._banked[exam]

    def history(self, exam: Exam) -> Sequence[Exam]:
        sample = self._case(exam)
        return [visit.exam for visit in self._visits[exam.patient] if is_history(visit, sample)]

    def eligible(self, exams: Sequence[Exam]) -> Tensor:
        allowed = torch.ones(len(exams), len(self.bank), dtype=torch.bool)
        for row, exam in zip(allowed.numpy(), exams, strict=True):
            row[self._rows_of_patient.get(exam.patient, [])] = False
            for digest in self._case(exam).digests:
                row[self._rows_of_image.get(digest, [])] = False
        return allowed.to(self.embed_bank().device)

    def embed(self, exams: Sequence[Exam]) -> Tensor:
        device = self.embed_bank().device
        assert self._source is not None
        return embed(self._source, [self._case(exam) for exam in exams]).to(device)

    def embed_bank(self) -> Tensor:
        if self._embeddings is None:
            raise MrgError("The retriever asked for the bank without setting `uses_bank`.")
        return self._embeddings

    def bank_topics(self) -> Tensor:
        if self._topics is None or not self._topics.shape[1]:
            raise MrgError("The retriever needs topics. Name one or more 'labelers'.")
        return self._topics.to(self.embed_bank())

    def _checked(self, hit: Hit, sample: Sample) -> Sample:
        if (prior := self._own.get(hit.exam)) and is_history(prior, sample):
            return prior
        if (prior := self._banked.get(hit.exam)) and not sample.owns(prior) and not prior.digests & sample.digests:
            return prior
        raise MrgError(
            f"The retriever gave '{hit.exam.id}' as a prior of '{sample.study.id}'. A prior must be the same patient's "
            "strictly earlier study, or another patient's training study with other images."
        )

    def _found(
        self, retriever: Retriever, samples: Sequence[Sample]
    ) -> Iterator[tuple[Sample, dict[Sample, float | None]]]:
        for begin in range(0, len(samples), _BLOCK):
            block = samples[begin : begin + _BLOCK]
            for sample, hits in zip(block, retriever.retrieve([sample.exam for sample in block], self), strict=True):
                scores = {self._checked(hit, sample): hit.score for hit in hits}
                if len(scores) < len(hits) or len(hits) > retriever.k:
                    raise MrgError(f"The retriever gave '{sample.study.id}' a prior twice, or more than {retriever.k}.")
                yield sample, scores

    def give_priors(self, retriever: Retriever, samples: Sequence[Sample], neighbours: int = 0) -> None:
        """`neighbours` is how many similar cases to find for the search, by asking the retriever for more hits."""
        for sample, scores in self._found(retriever, samples):
            sample.priors, sample.scores = tuple(scores), scores
        if neighbours:
            wider = copy(retriever)
            wider.k = neighbours + max((len(self.history(sample.exam)) for sample in samples), default=0)
            for sample, scores in self._found(wider, samples):
                others = [(other, score) for other, score in scores.items() if not sample.owns(other)]
                sample.neighbours = dict(others[:neighbours])
