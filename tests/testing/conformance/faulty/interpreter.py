"""Interpreters with one deliberate fault each."""

from tests.testing.conformance import sound
from tests.testing.conformance.faulty.enrolment import fails


@fails("probabilities", "No usable gradient.*argmax")
class TakesTheLikeliestWord(sound.Interpreter):
    def embed(self, words):
        return self.words(words.argmax(-1) if words.is_floating_point() else words)


@fails("probabilities", "Given probabilities.*table of word embeddings")
class ReadsOnlyIds(sound.Interpreter):
    def embed(self, words):
        return self.words(words)
