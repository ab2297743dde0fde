"""Text protocols with one deliberate fault each."""

from tests.testing.conformance import sound
from tests.testing.conformance.faulty.enrolment import fails


@fails("contract", "It has options")
class HasAnOption(sound.Protocol):
    def __init__(self, *, lower: bool = True):
        self.lower = lower


@fails("contract", "`version` is '1.0'")
class HasATextForAVersion(sound.Protocol):
    version = "1.0"


@fails("shapes", "single spaces")
class KeepsLineBreaks(sound.Protocol):
    def report(self, text):
        return text.lower()


@fails("shapes", "`reference` turns all reports into ''")
class LeavesNothing(sound.Protocol):
    def reference(self, text):
        return ""


@fails("repeatable", "second time.*`fit` alone")
class NumbersWordsAsTheyCome(sound.Protocol):
    def fit(self, train):
        self.numbers = {}

    def report(self, text):
        return " ".join(self.numbers.setdefault(word, str(len(self.numbers))) for word in text.split())


@fails("empty", "without words.*IndexError")
class LooksAtTheLastCharacter(sound.Protocol):
    def report(self, text):
        return super().report(text if text[-1] == "." else f"{text}.")
