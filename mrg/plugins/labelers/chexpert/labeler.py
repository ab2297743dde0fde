"""The labeler `chexpert`: the lexicon's findings, under the names of CheXpert's 14 labels."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mrg.plugins.extractors.lexicon import LexiconExtractor
from mrg.plugins.extractors.lexicon.lexicon import organ_of
from mrg.plugins.extractors.lexicon.mentions import INTERVAL_CHANGE
from mrg.plugins.extractors.lexicon.own_terms import OwnTerms
from mrg.sdk import Finding, Labeler, Span, State, package_yaml

_NO_FINDING, _DEVICES = "No Finding", "Support Devices"
_STATES = {"absent": State.NEGATIVE, "uncertain": State.UNCERTAIN, "present": State.POSITIVE}
"""A later one outranks an earlier."""


def _fits(finding: Finding, row: Mapping[str, Any]) -> bool:
    organ = finding.place and organ_of(finding.place)
    return (
        finding.name in row["findings"]
        and ("at" not in row or organ in row["at"])
        and ("with" not in row or any(attribute in finding.attributes for attribute in row["with"]))
    )


class ChexpertLabeler(Labeler):
    """The 14 CheXpert labels of chest X-ray reports, from the findings that the extractor `lexicon` reads.

    This is not Stanford's labeler, so its labels, and scores made from them, differ from published ones. Among a
    report's findings of one label, positive outranks uncertain, which outranks negative. No Finding is positive when a
    report could be read, and states or suspects no disease, whether or not that disease has a label.

    terms: your own terms for the extractor: a mapping, or the path of a YAML file that holds one.
    """

    rules_version = f"3.{LexiconExtractor.rules_version}"

    def __init__(self, *, terms: OwnTerms = None) -> None:
        self._extractor = LexiconExtractor(terms=terms)
        self._labels = package_yaml(__package__, "labels.yaml")
        self.topics = tuple(self._labels["topics"])

    def _label_of(self, finding: Finding) -> str | None:
        return next((row["label"] for row in self._labels["rows"] if _fits(finding, row)), None)

    def _is_disease(self, finding: Finding) -> bool:
        return finding.stated and finding.name not in self._labels["no disease"] and self._label_of(finding) != _DEVICES

    def _renamed(self, findings: Sequence[Finding]) -> Iterator[Finding]:
        labels = [self._label_of(finding) for finding in findings]
        denied = {label for label, finding in zip(labels, findings, strict=True) if not finding.stated}
        for label, finding in zip(labels, findings, strict=True):
            if label:
                yield replace(finding, name=label)
            elif finding.name == INTERVAL_CHANGE and finding.change == "unchanged":
                doubted = self._labels["uncertain if unchanged"].get(finding.place)
                if doubted and doubted not in denied:
                    yield replace(finding, name=doubted, state="uncertain")

    def extract(self, reports: Sequence[str]) -> list[list[Finding]]:
        return [list(self._renamed(findings)) for findings in self._extractor.extract(reports)]

    def _label(self, report: str) -> list[State]:
        (findings,) = self._extractor.extract([report])
        labelled = list(self._renamed(findings))
        states = {f.name: state for name, state in _STATES.items() for f in labelled if f.state == name}
        was_read = bool(findings) or (any(map(str.isalpha, report)) and not self.unread(report))
        is_abnormal = any(finding.stated and finding.name != _DEVICES for finding in labelled)
        if was_read and not is_abnormal and not any(map(self._is_disease, findings)):
            states[_NO_FINDING] = State.POSITIVE
        return [states.get(topic, State.UNMENTIONED) for topic in self.topics]

    def label(self, reports: Sequence[str]) -> NDArray[np.int8]:
        rows = [self._label(report) for report in reports]
        return np.array(rows, dtype=np.int8).reshape(len(reports), len(self.topics))

    def unread(self, report: str) -> Sequence[Span]:
        return self._extractor.unread(report)

    def warnings_for(self, reports: Sequence[str]) -> Sequence[str]:
        return self._extractor.warnings_for(reports)
