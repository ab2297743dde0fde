"""The checks of a retriever, through the core's own retrieval index."""

import zlib
from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from typing import Any
from unittest import SkipTest

import torch
from PIL.Image import Image
from torch import Tensor

from mrg.core.batching.features import FeatureProvider
from mrg.core.batching.samples import ImageRef, Sample
from mrg.core.contracts.components import ImageEncoder
from mrg.core.contracts.memory import Memory
from mrg.core.contracts.retriever import Exam, FittedRetriever, Hit, Retriever, VotingRetriever
from mrg.core.errors import MrgError
from mrg.core.modeling.retrieval import Bank, RetrievalIndex, embed
from mrg.testing.conformance.checks import Checks, Fault, Incomplete, require, trying
from mrg.testing.conformance.components import need_a_gpu, seeded
from mrg.testing.conformance.fitted import OPENED, STATE_ADVICE, fitted
from mrg.testing.conformance.reports import TRAIN

# Patient, split, day and image. Images with one letter look alike, so the nearest are those that are forbidden.
_VISITS = (
    *(("a", "train", day, f"a{day}") for day in range(1, 6)),
    ("b", "train", 1, "b1"),
    ("b", "train", 1, "b2"),  # An equal time is not earlier.
    ("b", "train", None, "b3"),
    *((patient, "train", 2, f"{patient}1") for patient in "cdef"),
    ("g", "test", 1, "c2"),
    ("g", "test", 2, "d2"),
    ("h", "test", 3, "e1"),  # A training image, filed again under another patient.
)
_ADVICE = "Take hits only from `candidates.history(exam)`, or from the bank where `candidates.eligible` is true."


class _Unchanged(ImageEncoder):
    """Passes the made-up images on as their own features."""

    def prepare(self, image: Image) -> Tensor:
        raise NotImplementedError

    def forward(self, pixels: Tensor) -> Memory:
        return Memory.full(pixels, ("patch",))


def _features(digest: str) -> Tensor:
    seeds = (zlib.crc32(text.encode()) for text in (digest[0], digest))
    look, own = (torch.randn(1, 16, generator=torch.Generator().manual_seed(seed)) for seed in seeds)
    return 1 + look + 0.3 * own


def _samples() -> list[Sample]:
    samples = []
    for number, ((patient, split, day, image), text) in enumerate(zip(_VISITS, TRAIN, strict=False)):
        time = date(2020, 1, day) if day else None
        study = replace(text, id=f"{patient}-{number}", patient=patient, time=time, split=split)
        samples.append(Sample(study, (ImageRef(image),)))
    return samples


def _bank(samples: Sequence[Sample], device: str, maxima: bool) -> Bank:
    encoder = _Unchanged()
    provider = FeatureProvider(encoder, lambda pixels, _: encoder(pixels), torch.device(device), banked=_features)
    train = [sample for sample in samples if sample.study.split == "train"]
    embeddings = embed(provider, train, maxima).to(device)
    return Bank(train, embeddings, embeddings[:, :3] > embeddings[:, :3].mean(), provider, maxima)


class RetrieverChecks(Checks):
    """Checks that a retriever gives only eligible priors, whatever the batch, and survives saving."""

    contracts = (Retriever,)

    def perform(self, name: str) -> None:
        with seeded(0):
            super().perform(name)

    def _make(self, device: str = "cpu", samples: Sequence[Sample] = (), fresh: bool = True) -> Any:
        retriever = self.cls(**self.options)
        if isinstance(retriever, FittedRetriever):
            require(retriever.uses_bank, "It is fitted on the bank, so it must not turn `uses_bank` off.")
            bank = _bank(samples or _samples(), device, self.cls.embeds_maxima).for_fitting()
            retriever = fitted(retriever, bank, self.cls(**self.options) if fresh else retriever, device)
        k = getattr(retriever, "k", None)
        require(isinstance(k, int) and k > 0, f"Its `k` is {k!r}. Set it to the most hits that an exam can get.")
        return retriever

    def _index(self, samples: Sequence[Sample], device: str = "cpu") -> RetrievalIndex:
        return RetrievalIndex(samples, _bank(samples, device, self.cls.embeds_maxima) if self.cls.uses_bank else None)

    def _found(self, retriever: Any, samples: Sequence[Sample], index: RetrievalIndex) -> dict[str, list[str]]:
        found = retriever.retrieve([sample.exam for sample in samples], index)
        require(
            isinstance(found, list) and len(found) == len(samples) and all(isinstance(hits, list) for hits in found),
            f"`retrieve` must give a list of hits for each of the {len(samples)} exams, even for one that has none.",
        )
        for hit in (hit for hits in found for hit in hits):
            require(
                isinstance(hit, Hit) and isinstance(hit.exam, Exam) and isinstance(hit.score, int | float | None),
                f"It gives {hit!r:.200}. Each must be a Hit with an Exam, and a plain float or None as its score.",
            )
        return {sample.study.id: [hit.exam.id for hit in hits] for sample, hits in zip(samples, found, strict=True)}

    def _all(self, retriever: Any, device: str = "cpu") -> dict[str, list[str]]:
        samples = _samples()
        return self._found(retriever, samples, self._index(samples, device))

    def _with_priors(self, samples: Sequence[Sample], occasion: str = "") -> list[Sample]:
        retriever, index = self._make(samples=samples), self._index(samples)
        self._found(retriever, samples, index)
        try:
            return index.with_priors(retriever, samples, neighbours=int(isinstance(retriever, VotingRetriever)))
        except MrgError as error:
            raise Fault(f"{occasion}{error} {_ADVICE}") from error

    def shapes(self) -> None:
        self._all(self._make())

    def eligible(self) -> None:
        if not any(sample.priors for sample in self._with_priors(_samples())):
            raise Incomplete("It found no prior for any study, so there was no hit to check. Try other options.")

    def empty(self) -> None:
        with trying("With nothing to choose from", "Give fewer than `k` hits, or none, when few are eligible."):
            self._with_priors(_samples()[:1], "No study was eligible. ")

    def repeatable(self) -> None:
        retriever = self._make()
        first = self._all(retriever)
        advice = "A run must find the same priors when it is opened again. Draw no random numbers, and keep no state."
        for again in (retriever, self._make()):
            _require_same(self._all(again), first, "the second time", advice)

    def batch_mates(self) -> None:
        retriever, samples = self._make(), _samples()
        index = self._index(samples)
        alone = {sample.study.id: self._found(retriever, [sample], index)[sample.study.id] for sample in samples}
        advice = "Its hits must not depend on the other exams: look for a mean or a ranking across them."
        _require_same(alone, self._found(retriever, samples, index), "when it is alone", advice)

    def saving(self) -> None:
        if not issubclass(self.cls, FittedRetriever):
            raise SkipTest("It is not fitted, so it has no state to save.")
        expected = self._all(self._make(fresh=False))
        with trying(OPENED, STATE_ADVICE):
            _require_same(self._all(self._make()), expected, "when its run is opened", STATE_ADVICE)

    def cuda(self) -> None:
        if not self.cls.uses_bank:
            raise SkipTest("It uses no bank, and so no tensors.")
        need_a_gpu()
        advice = "Make new tensors on the device of `candidates.embed_bank()`."
        with trying("On a GPU", advice):
            _require_same(self._all(self._make("cuda"), "cuda"), self._all(self._make()), "on a GPU", advice)


def _require_same(found: dict[str, list[str]], expected: dict[str, list[str]], when: str, advice: str) -> None:
    for exam, hits in expected.items():
        require(found[exam] == hits, f"The exam '{exam}' gets {hits}, but {found[exam]} {when}. {advice}")
