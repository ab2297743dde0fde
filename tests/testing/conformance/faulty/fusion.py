"""Fusions with one deliberate fault each."""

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
