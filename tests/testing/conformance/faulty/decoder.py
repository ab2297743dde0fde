"""Decoders with one deliberate fault each."""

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
