"""Text protocols with one deliberate fault each."""

from pathlib import Path

from tests.testing.conformance import sound
from tests.testing.conformance.faulty.enrolment import fails


@fails("contract", "content in place of its path")
class IsNamedByAPath(sound.Protocol):
    def __init__(self, *, words: Path = Path("words.txt")):
        self.words = words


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
