"""Retrievers with one deliberate fault each."""

import torch

from mrg.sdk import Hit
from tests.testing.conformance import sound
from tests.testing.conformance.faulty.enrolment import fails


@fails("shapes", "list of hits for each")
class GivesOneFlatList(sound.Retriever):
    def retrieve(self, exams, candidates):
        return [hit for hits in super().retrieve(exams, candidates) for hit in hits]


@fails("eligible", "gave 'a-.' as a prior of 'a-0'.*candidates.eligible")
class FindsTheSamePatient(sound.Retriever):
    def scores(self, exams, candidates):
        return -torch.cdist(candidates.embed(exams), candidates.embed_bank())


@fails("eligible", "gave 'e-10' as a prior of 'h-14'.*other images")
class FindsACopyOfTheImage(FindsTheSamePatient):
    def scores(self, exams, candidates):
        same = torch.tensor([[exam.patient == other.patient for other in candidates.bank] for exam in exams])
        return super().scores(exams, candidates).masked_fill(same, -torch.inf)


@fails("repeatable", "second time.*random")
class Samples(sound.Retriever):
    def scores(self, exams, candidates):
        scores = super().scores(exams, candidates)
        return scores + torch.randn_like(scores)


@fails("batch-mates", "when it is alone.*other exams")
class CentresOnTheBatch(sound.Retriever):
    def scores(self, exams, candidates):
        scores = super().scores(exams, candidates)
        return scores - scores.clamp(min=0).mean(0)


@fails("empty", "No study was eligible")
class AlwaysFillsK(sound.Retriever):
    def retrieve(self, exams, candidates):
        return [[Hit(candidates.bank[row])] for row in self.scores(exams, candidates).argmax(1).tolist()]


@fails("saving", "nothing but the state.*load_state")
class KeepsWhatItLearntToItself(sound.FittedRetriever):
    def fit(self, bank):
        self.bonus = super().fit(bank)["bonus"]
        return {}

    def load_state(self, state):
        pass


@fails("saving", "'bonus' in the state.*no tensor and no JSON")
class ReturnsAnArray(sound.FittedRetriever):
    def fit(self, bank):
        return {"bonus": super().fit(bank)["bonus"].numpy()}


@fails("cuda", "On a GPU.*embed_bank")
class AddsACpuTensor(sound.Retriever):
    def scores(self, exams, candidates):
        return super().scores(exams, candidates) + torch.zeros(len(candidates.bank))
