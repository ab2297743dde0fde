"""Metrics with one deliberate fault each."""

from typing import ClassVar

from mrg.sdk import Scale, Sums
from tests.testing.conformance import sound
from tests.testing.conformance.faulty.enrolment import fails


@fails("shapes", r"shape \(6,\).*\[studies, columns\]")
class GivesAVector(sound.Metric):
    def statistics(self, reports, references):
        return super().statistics(reports, references)[:, 0]


@fails("shapes", "outside its Scale")
class GivesPercentages(sound.Metric):
    def overlap(self, given, wanted):
        return 100 * super().overlap(given, wanted)


@fails("shapes", "`sums` gives other scores than `reduce`")
class SumsItsSquares(sound.Metric):
    def sums(self, statistics):
        return Sums.of_means(self.scores, statistics**2)


@fails("identity", "no better than.*higher_is_better")
class PointsTheWrongWay(sound.Metric):
    scores: ClassVar = {"overlap": Scale(higher_is_better=False)}


@fails("repeatable", "`reduce` gives other scores.*keep nothing")
class ReducesItsLastTexts(sound.Metric):
    def statistics(self, reports, references):
        self.last = super().statistics(reports, references)
        return self.last

    def reduce(self, statistics):
        return super().reduce(self.last)


@fails("order", "put the rows back in order")
class SortsItsTexts(sound.Metric):
    def statistics(self, reports, references):
        return super().statistics(*zip(*sorted(zip(reports, references, strict=True)), strict=True))


@fails("empty", "Given some empty drafts.*ZeroDivisionError")
class DividesByTheLength(sound.Metric):
    def overlap(self, given, wanted):
        return len(given & wanted) / len(given)


@fails("empty", "writing nothing would pay")
class RewardsSilence(sound.Metric):
    def overlap(self, given, wanted):
        return super().overlap(given, wanted) if given else 1.0
