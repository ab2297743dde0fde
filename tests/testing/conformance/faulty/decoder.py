"""Decoders with one deliberate fault each."""

from dataclasses import replace

import torch

from tests.testing.conformance import sound
from tests.testing.conformance.faulty.enrolment import fails


@fails("gradients", "ignores them")
class IgnoresItsMemories(sound.Decoder):
    def context(self, memories):
        return 0


@fails("causal", "later tokens.*causal mask")
class LooksAhead(sound.Decoder):
    def along(self, words):
        return words + words.mean(1, keepdim=True)


@fails("stepping", "At token 2, `step` gives other logits.*state must carry")
class ForgetsItsState(sound.CachingDecoder):
    def step(self, state, tokens):
        return super().step(state, tokens)[0], state


@fails("selecting", "reordered the beams.*Reorder every part")
class KeepsItsBeamsInPlace(sound.CachingDecoder):
    def select(self, state, parents, studies):
        return super().select(state, torch.arange(parents.shape[1]).expand_as(parents), studies)


@fails("selecting", "dropped studies.*Keep the rows `studies`")
class DropsTheLastStudies(sound.CachingDecoder):
    def select(self, state, parents, studies):
        return super().select(state, parents, None if studies is None else torch.arange(len(studies)))


@fails("shown", "first must be 'word'")
class ShowsNoWordAxis(sound.Decoder):
    def show(self, memories, tokens):
        return {"text": memories["prior.report"]}


@fails("empty", "Given an empty memory.*IndexError.*decoder.py.*first visit")
class ExpectsAPrior(sound.Writer):
    def write(self, memories, texts):
        return [each.prior_reports[0] for each in texts]


@fails("saving", "Saved and opened again.*'report' differs.*`save`")
class ForgetsWhatItFitted(sound.Writer):
    report = ""

    def fit(self, corpus):
        self.report = corpus.constant()

    def write(self, memories, texts):
        return [self.report] * len(texts)


@fails("losses", "`compute_losses` lacks its declared loss 'spare'")
class DeclaresASpareLoss(sound.CountingDecoder):
    losses = ("length", "spare")


@fails("losses", "padding in the targets changes a loss.*targets.mask")
class CountsPadding(sound.CountingDecoder):
    def lengths(self, targets):
        return targets.tokens.shape[1]


@fails("losses", "Without labels.*needs_topics")
class NeedsTopicsUnawares(sound.CountingDecoder):
    def lengths(self, targets):
        return targets.labels.sum(1)


@fails("leaks", "in eval mode, it drafts differently.*keeps the targets.*store nothing")
class KeepsTargets(sound.CountingDecoder):
    last = None

    def keep(self, targets):
        self.last = targets.tokens

    def context(self, memories):
        context = super().context(memories)
        return context if self.last is None else context + self.words(self.last).mean(1, keepdim=True)


@fails("leaks", "in train mode, its drafts depend on which row.*keeps the targets.*store nothing")
class KeepsTrainingTargets(KeepsTargets):
    def keep(self, targets):
        self.last = targets.tokens if self.training else self.last


@fails("leaks", "drafts differently: 'logits of `step`' differs.*keeps the targets")
class StepsWithKeptTargets(sound.CountingDecoder):
    last = None

    def keep(self, targets):
        self.last = targets.tokens

    def start(self, memories, beams):
        context, total = super().start(memories, beams)
        return context, total if self.last is None else total + self.words(self.last).mean(1, keepdim=True)


@fails("shapes", r"'colours' as \[positions\] or \[positions, width\].*Flatten")
class PreparesWholeImages(sound.Prompted):
    def prepare_prompt(self, images, texts):
        return super().prepare_prompt(images, texts) | {"colours": torch.zeros(len(images), 3, 8, 8)}


@fails("padding", "amount of padding changes the result")
class ReadsThePromptsPadding(sound.Prompted):
    def mix(self, values, mask):
        return values.mean(1) if mask.shape[1] > 2 else super().mix(values, mask)


@fails("empty", "In `prepare_prompt`.*IndexError.*may be blank")
class ExpectsAnIndication(sound.Prompted):
    def prepare_prompt(self, images, texts):
        return super().prepare_prompt(images, replace(texts, indication=texts.indication.split()[0]))
