"""Rerankers with one deliberate fault each."""

import torch

from tests.testing.conformance import sound
from tests.testing.conformance.faulty.enrolment import fails


@fails("shapes", "a number, and no NaN, for each of 4 hypotheses")
class GivesTheWinner(sound.Reranker):
    def score(self, study):
        return [max(super().score(study))]


@fails("repeatable", "second time.*another's")
class AdaptsToEarlierStudies(sound.Reranker):
    def score(self, study):
        scores = super().score(study)
        self.length = (self.length + len(study.hypotheses[0])) / 2
        return scores


@fails("order", "another order.*back in order")
class Sorts(sound.Reranker):
    def score(self, study):
        return sorted(super().score(study))


@fails("padding", "padded.*mask")
class AveragesPadding(sound.Reranker):
    def score(self, study):
        return torch.tensor(super().score(study)) * study.memories["image.images"].values.mean()


@fails("empty", "Given one hypothesis.*no NaN")
class Standardises(sound.Reranker):
    def score(self, study):
        scores = torch.tensor(super().score(study))
        return (scores - scores.mean()) / scores.std(correction=0)


@fails("saving", "when its run is opened.*load_state")
class KeepsWhatItLearntToItself(sound.Reranker):
    length = 0

    def fit(self, train):
        self.length = super().fit(train)["length"]
        return {}

    def load_state(self, state):
        pass


@fails("cuda", "On a GPU.*device of the memories")
class AddsACpuTensor(sound.Reranker):
    def score(self, study):
        return torch.tensor(super().score(study)) + study.memories["image.images"].values[0, 0, 0, :1]
