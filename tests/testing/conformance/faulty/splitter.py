"""Splitters with one deliberate fault each."""

from tests.testing.conformance import sound
from tests.testing.conformance.faulty.enrolment import fails


@fails("shapes", "dict of texts, by findings, impression")
class NamesItsOwnSections(sound.Splitter):
    def split(self, report):
        return {"hallazgos": report}


@fails("keeps-findings", "drops findings")
class KeepsTheLastLine(sound.Splitter):
    def split(self, report):
        return {"impression": report.rpartition("\n")[2]}


@fails("repeatable", "second time")
class Remembers(sound.Splitter):
    seen = ""

    def split(self, report):
        self.seen += report
        return {"findings": self.seen}


@fails("empty", "without words.*IndexError")
class NeedsAWord(sound.Splitter):
    def split(self, report):
        return super().split(report) if report.split()[0] else {}
