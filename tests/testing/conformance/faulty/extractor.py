"""Extractors with one deliberate fault each."""

from dataclasses import replace
from itertools import count

from tests.testing.conformance import sound
from tests.testing.conformance.faulty.enrolment import fails

for _field, _value, _says in [
    ("name", "", "`name` is ''"),
    ("state", "positive", "`state` is 'positive'. It must be one of 'present', 'absent', 'uncertain'"),
    ("side", "both", "`side` is 'both'"),
    ("change", "stable", "`change` is 'stable'"),
    ("change", "resolved", "has resolved must be absent"),
    ("size", 1.5, "`size` is 1.5"),
    ("attributes", "mild", "must be a tuple of texts"),
]:

    @fails("shapes", _says)
    class GivesAWrongValue(sound.Extractor):
        wrong = ((_field, _value),)

        def findings_of(self, report):
            return [replace(finding, **dict(self.wrong)) for finding in super().findings_of(report)]


@fails("shapes", "not an mrg.sdk.Finding")
class GivesDicts(sound.Extractor):
    def findings_of(self, report):
        return [finding.as_json() for finding in super().findings_of(report)]


@fails("shapes", "gives a generator where a list is wanted")
class Yields(sound.Extractor):
    def findings_of(self, report):
        yield from super().findings_of(report)


@fails("shapes", r"gives \d lists for 6 reports")
class PassesOverNormalReports(sound.Extractor):
    def extract(self, reports):
        return list(filter(None, super().extract(reports)))


@fails("shapes", "Fitted on no studies.*ZeroDivisionError")
class LearnsFromTheTrainingSplit(sound.Extractor):
    def fit(self, train):
        self.usual_length = sum(len(study.report) for study in train) / len(train)


@fails("shapes", "quotes a report", sound.Extractor, sound.Labeler)
class QuotesAReport:
    def warnings_for(self, reports):
        return [f"Cannot read '{report[:40]}'." for report in reports]


@fails("spans", "`extract` marks other words")
class ReadsACleanedCopy(sound.Extractor):
    def findings_of(self, report):
        return super().findings_of(" ".join(report.split()))


@fails("spans", r"`unread` gives the span \(0, \d+\) in a report of", sound.Extractor, sound.Labeler)
class CountsBytes:
    def unread(self, report):
        return [(0, len(report.encode()))]


@fails("repeatable", "the second time")
class NumbersItsFindings(sound.Extractor):
    numbers = count()

    def findings_of(self, report):
        return [replace(finding, place=f"site {next(self.numbers)}") for finding in super().findings_of(report)]


@fails("batch-mates", "when it is alone")
class DropsWhatIsRareInTheCall(sound.Extractor):
    def extract(self, reports):
        return [[f for f in row if " ".join(reports).count(f.name) > 1] for row in super().extract(reports)]


@fails("batch-mates", "in another order")
class SharesWithTheReportBefore(sound.Extractor):
    def extract(self, reports):
        rows = super().extract(reports)
        return [[*row, *rows[0]] if number else row for number, row in enumerate(rows)]


@fails("empty", "Given an empty report.*IndexError")
class NeedsAWord(sound.Extractor):
    def findings_of(self, report):
        return super().findings_of(report) if report[0].isalpha() else []


@fails("empty", "Given no reports.*ValueError")
class PadsToTheLongest(sound.Extractor):
    def extract(self, reports):
        longest = max(map(len, reports))
        return super().extract([report.ljust(longest) for report in reports])
