"""Labelers with one deliberate fault each."""

from typing import ClassVar

import numpy as np

from mrg import sdk
from tests.testing.conformance import sound
from tests.testing.conformance.faulty.enrolment import fails


@fails("shapes", r"\[-1\], which is not a `State`")
class UsesTheManifestsCodes(sound.Labeler):
    def label(self, reports):
        return -(super().label(reports) == sdk.State.POSITIVE).astype(np.int8)


@fails("shapes", "declare `needs_reports = False`")
class ReadsNoReportAndDoesNotSaySo(sound.Labeler):
    def label(self, reports):
        raise sdk.MrgError("It copies labels.")

    def label_studies(self, studies):
        return np.zeros((len(studies), len(self.topics)), np.int8)


@fails("repeatable", "second `fit`.*other topics")
class AccumulatesTopics(sound.Labeler):
    seen: ClassVar = []

    def fit(self, train):
        self.seen.append(f"topic {len(self.seen)}")
        self.topics = tuple(self.seen)


@fails("batch-mates", "when it is alone.*order given")
class SortsItsReports(sound.Labeler):
    def label(self, reports):
        return super().label(sorted(reports, key=len))


@fails("empty", r"`label` gives \(1, 2\)")
class PassesOverBlanks(sound.Labeler):
    def label(self, reports):
        return super().label(list(filter(None, reports)))
