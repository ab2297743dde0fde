"""De-identifiers with one deliberate fault each."""

from mrg.sdk import Identifier
from tests.testing.conformance import sound
from tests.testing.conformance.faulty.enrolment import fails


@fails("shapes", "within the text")
class CountsBytes(sound.Deidentifier):
    def find(self, texts, known, words):
        return [[Identifier(0, len(text.encode()), "name")] for text in texts]


@fails("finds", "finds nothing")
class Blind(sound.Deidentifier):
    def find(self, texts, known, words):
        return [[] for _ in texts]


@fails("finds", "identify nobody")
class TakesAll(sound.Deidentifier):
    def find(self, texts, known, words):
        return [[Identifier(0, len(text), "name")] for text in texts]


@fails("repeatable", "second time")
class Remembers(sound.Deidentifier):
    called = False

    def find(self, texts, known, words):
        kind, self.called = "name" if self.called else "id", True
        return [[Identifier(0, 1, kind)] for _ in texts]


@fails("empty", "without words.*IndexError")
class NeedsAWord(sound.Deidentifier):
    def find(self, texts, known, words):
        return [[Identifier(0, len(text.split()[0]), "name")] for text in texts]
