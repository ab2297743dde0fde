"""Guards with one deliberate fault each."""

from mrg.sdk import Guarded
from tests.testing.conformance import sound
from tests.testing.conformance.faulty.enrolment import fails


@fails("shapes", "must return a Guarded")
class GivesOnlyText(sound.Guard):
    def check(self, text, context):
        return text


@fails("findings", "only findings")
class ErasesFindings(sound.Guard):
    def check(self, text, context):
        return Guarded(text.replace("effusion", "___"), {})


@fails("repeatable", "drafts before")
class Remembers(sound.Guard):
    last = ""

    def check(self, text, context):
        last, self.last = self.last, text
        return Guarded(text, {"previous": last})


@fails("empty", "without words.*IndexError")
class NeedsAWord(sound.Guard):
    def check(self, text, context):
        return Guarded(text, {"first": text.split()[0]})
