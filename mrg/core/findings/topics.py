"""An extractor's findings as a table of topics, on which models are trained, and drafts chosen and rated."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache
from math import log2
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydantic import PositiveInt

from mrg.core.contracts.extractor import Finding
from mrg.core.contracts.jobs import naming_studies
from mrg.core.contracts.labeler import LABEL_OF, Labeler
from mrg.core.contracts.study import State, Study
from mrg.core.contracts.wording import SHARED_BY
from mrg.core.defaults import DEFAULTS
from mrg.core.evaluation.topics import is_present
from mrg.core.findings.comparison import by_name, direction_of, sides_of
from mrg.core.findings.coverage import Coverage, coverage_of
from mrg.core.findings.reading import fitted_extractor, read_findings
from mrg.core.registry.options import make

WORDING = "wording"
"""Stands for a finding's name in the topics that are mined phrases."""

_MOST_REPORTS = _CACHED_TEXTS = 20_000
_COMMONEST = 0.97
"""A topic in a larger share of the reports tells none apart."""
_SAME = 0.9
"""A detail adds nothing to a topic of the same finding if the Jaccard index of their reports is above this."""


def topic_of(name: str, detail: str) -> str:
    """Return the topic of a finding that has a detail, such as "nodule: left"."""
    return f"{name}: {detail}"


def split_topic(topic: str) -> tuple[str, str | None]:
    """Return a topic's finding and its detail, if it has one."""
    name, _, detail = topic.partition(": ")
    return name, detail or None


def _topics_of(finding: Finding) -> list[str]:
    """Return the topics that a finding gives its state. A denial with details says nothing of the others.

    A lesion's details are also joined to its side, which keeps those of two lesions apart: "nodule: left, calcified".
    """
    sides, own = sorted(sides_of([finding])), [*finding.attributes, finding.size]
    if not finding.stated:
        narrowed = [detail for detail in (*sides, *own) if detail and finding.side != "bilateral"]
        return [topic_of(finding.name, detail) for detail in narrowed] or [finding.name]
    described = [*filter(None, [*own, direction_of(finding), *(finding.place or "").split(", ")])]
    of_lesions = [f"{side}, {detail}" for side in sides for detail in described]
    return [finding.name, *(topic_of(finding.name, detail) for detail in (*sides, *described, *of_lesions))]


def _most_informative(read: Iterable[Sequence[Finding]], total: int, count: int) -> list[str]:
    """Choose the topics that divide the reports most evenly, and of those the plainest."""
    reports, names = defaultdict[str, set[int]](set), dict[str, str]()
    for number, findings in enumerate(read):
        for finding in findings:
            for topic in _topics_of(finding) if finding.stated else ():
                reports[topic].add(number)
                names[topic] = finding.name

    def information(topic: str) -> float:
        share = len(reports[topic]) / total
        detail = topic.removeprefix(names[topic])
        return -sum(p * log2(p) for p in (share, 1 - share)) * (0.8 if ", " in detail else 1 if detail else 2)

    def repeats(topic: str, other: str) -> bool:
        first, second = reports[topic], reports[other]
        return topic != names[topic] == names[other] and len(first & second) > _SAME * len(first | second)

    chosen: list[str] = []
    candidates = sorted(topic for topic, having in reports.items() if 2 <= len(having) <= _COMMONEST * total)
    for topic in sorted(candidates, key=information, reverse=True):
        if len(chosen) < count and not any(repeats(topic, other) for other in chosen):
            chosen.append(topic)
    return sorted(chosen)


class FindingTopics(Labeler):
    """The findings that best tell the training reports apart, alone and with a detail: "nodule", "nodule: left".

    Where the extractor misses much of the reports, mined phrases stand in beside them, as "wording: PHRASE".

    extractor: its name, or a mapping of `use` and its options. By default, the recipe's.
    count: the most topics to take from the findings.
    changes: whether a change since the prior study can be a detail. A classifier that sees no prior cannot plan one.
    """

    def __init__(
        self, *, extractor: str | dict[str, Any] | None = None, count: PositiveInt = 64, changes: bool = True
    ) -> None:
        self.extractor, self._count, self._changes = fitted_extractor(extractor), count, changes
        self.rules_version = self.extractor.rules_version
        self.coverage: Coverage | None = None
        """That of the training reports, after `fit`."""
        self._cases: Counter[str] = Counter()
        self._read: dict[str, Sequence[Finding]] = {}
        self.restore([], [], [])

    def restore(self, topics: Sequence[str], wording: Sequence[str], rare: Sequence[str]) -> None:
        """Take up the topics of findings and the mined phrases. Too few patients have the `rare` topics to share."""
        self._columns = {topic: column for column, topic in enumerate(topics)}
        self.wording, self.rare = tuple(wording), tuple(rare)
        self.topics = (*topics, *(topic_of(WORDING, phrase) for phrase in wording))
        self._phrases = make("labeler", DEFAULTS["wording"]["labeler"], {"topics": [*wording]}) if wording else None

    def begin_job(self, studies: Sequence[Study]) -> None:
        self.extractor.begin_job(studies)

    def fit(self, train: Sequence[Study]) -> None:
        train = sorted(train, key=lambda study: study.id)
        train = random.Random(0).sample(train, min(len(train), _MOST_REPORTS))
        reports = [study.report for study in train]
        with naming_studies(train):
            read = self.extract(reports)
        described = read if self._changes else [[replace(finding, change=None) for finding in each] for each in read]
        topics, wording = _most_informative(described, len(train), self._count), []
        self._cases = Counter(name for findings in read for name in by_name(findings))
        self.coverage = coverage_of(train, map(cache(self.extractor.unread), reports))

        def shared(labeler: Labeler) -> list[str]:
            patients, stated = np.array([study.patient for study in train]), is_present(labeler.label(reports)).T
            return [t for t, rows in zip(labeler.topics, stated, strict=True) if len({*patients[rows]}) >= SHARED_BY]

        if self.coverage.misses_much or not topics:
            miner: Labeler = make("labeler", DEFAULTS["wording"]["labeler"], {"count": DEFAULTS["wording"]["count"]})
            miner.fit(train)
            wording = shared(miner)  # A topic's name is shown on pages, so it may not be one patient's words.
        self.restore(topics, wording, [])
        self.rare = tuple(sorted(set(self.topics).difference(shared(self))))

    def as_record(self) -> dict[str, Any]:
        """Return what `restore` takes, each finding's training cases, the coverage and the rules' version."""
        return {
            "topics": list(self._columns),
            "wording": list(self.wording),
            "rare": list(self.rare),
            "cases": dict(self._cases.most_common()),
            "coverage": self.coverage and self.coverage._asdict(),
            "rules": self.rules_version,
        }

    def extract(self, reports: Sequence[str]) -> Sequence[Sequence[Finding]]:
        """Return all the findings that the extractor reads, whether they have topics or not. The latest are cached."""
        if len(self._read) > _CACHED_TEXTS:
            self._read = {}
        read = self._read  # Another thread may replace it.
        new = [report for report in reports if report not in read]
        read.update(zip(new, read_findings(self.extractor, new), strict=True))
        return [read[report] for report in reports]

    def unread(self, report: str) -> Sequence[tuple[int, int]]:
        return self.extractor.unread(report)

    def conflicts(self, report: str) -> Sequence[tuple[Finding, Finding]]:
        return self.extractor.conflicts(report)

    def warnings_for(self, reports: Sequence[str]) -> Sequence[str]:
        return self.extractor.warnings_for(reports)

    def label(self, reports: Sequence[str]) -> NDArray[np.int8]:
        states, ranks = np.full((len(reports), len(self.topics)), State.UNMENTIONED, np.int8), list(LABEL_OF)
        for row, findings in zip(states, self.extract(reports) if self._columns else (), strict=False):
            for finding in sorted(findings, key=lambda finding: ranks.index(finding.state)):
                for topic in _topics_of(finding):
                    if topic in self._columns:
                        row[self._columns[topic]] = LABEL_OF[finding.state]
        if self._phrases:
            states[:, len(self._columns) :] = self._phrases.label(reports)
        return states

    def stated(self, texts: Sequence[str]) -> NDArray[np.bool_]:
        """Tell which topics the texts give as present or uncertain, [texts, topics]."""
        rows = {text: row for row, text in enumerate(dict.fromkeys(texts))}
        return is_present(self.label(list(rows)))[[rows[text] for text in texts]]

    def macro_f1(self, reports: Sequence[str], references: Sequence[str]) -> float:
        """Return the mean over the topics of the reports' F1."""
        drafted, true = self.stated(reports), self.stated(references)
        by_topic = 2 * (drafted & true).sum(0) / (drafted.sum(0) + true.sum(0)).clip(1)
        return float(by_topic.mean()) if self.topics else 0.0
