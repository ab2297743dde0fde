"""Fusions with one deliberate fault each."""

from dataclasses import replace

import torch

from mrg.sdk import Memory
from tests.testing.conformance import sound
from tests.testing.conformance.faulty.enrolment import fails


@fails("shapes", "lacks its declared loss 'spare'")
class DeclaresASpareLoss(sound.Fusion):
    losses = ("states", "spare")


@fails("repeatable", "changes its input 'text' in place")
class WritesIntoItsInput(sound.Fusion):
    def forward(self, memories, labels=None):
        memories["text"].values.clamp_(min=0)
        return super().forward(memories, labels)


@fails("labels", "keeps the labels")
class RemembersLabels(sound.Fusion):
    last = None

    def hint(self, labels):
        self.last = self.last if labels is None else labels
        return super().hint(self.last)


@fails("labels", r"only in train mode.*self\.training")
class HeedsLabelsOnlyInTraining(sound.Fusion):
    def hint(self, labels):
        return super().hint(labels if self.training else None)


@fails("labels", r"In train mode without labels.*self\.training")
class ExpectsLabelsInTraining(sound.Fusion):
    def hint(self, labels):
        return labels[:, :1].float() if self.training else super().hint(labels)


@fails("labels", "Set `needs_topics`")
class NeedsTopicsUnawares(sound.Fusion):
    needs_topics = False


@fails("shown", "axes .'head',.*can place")
class ShowsAnUnknownAxis(sound.Fusion):
    def to_show(self, text):
        return {"heads": Memory.full(torch.ones(len(text.mask), 2, 1), ("head",))}


@fails("shown", "2 places along 'topic', where there are 5")
class ShowsTooFewTopics(sound.Fusion):
    def to_show(self, text):
        return {"states": Memory.full(torch.ones(len(text.mask), 2, 1), ("topic",))}


@fails("losses", "'states' has no gradient")
class DetachesItsLoss(sound.Fusion):
    def forward(self, memories, labels=None):
        fused = super().forward(memories, labels)
        return replace(fused, losses={name: loss.detach() for name, loss in fused.losses.items()})


@fails("leaks", "in train mode, its drafts depend on which row.*keeps the labels.*store nothing")
class BuffersTrainingLabels(sound.Fusion):
    def __init__(self, setup):
        super().__init__(setup)
        self.register_buffer("last", torch.zeros(64, 1))

    def keeps(self):
        return self.training

    def forward(self, memories, labels=None):
        if labels is not None and self.keeps():
            self.last[: len(labels)] = labels[:, :1]
        return super().forward(memories, self.last[: len(memories["text"].mask)].expand(-1, 5).long())


@fails("leaks", "in eval mode, it drafts differently.*keeps the labels.*store nothing")
class BuffersValidationLabels(BuffersTrainingLabels):
    def keeps(self):
        return not self.training


@fails("leaks", r"in eval mode changes 'seen'.*validation.*if self\.training")
class CountsValidationLabels(sound.Fusion):
    def __init__(self, setup):
        super().__init__(setup)
        self.register_buffer("seen", torch.zeros(()))

    def hint(self, labels):
        self.seen += 0 if labels is None else labels.sum()
        return super().hint(labels)


@fails("leaks", r"in eval mode changes the result of the next.*if self\.training")
class QueuesValidationReports(sound.Matching):
    def queues(self):
        return True


@fails("padding", "values in padding.*'loss match' differs")
class MatchesPadding(sound.Matching):
    def pooled(self, memory):
        return memory.values.mean(1)
