"""Reading the findings of every study in a data set, as `mrg findings` does."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from mrg.core.contracts.dataset import Problem
from mrg.core.contracts.extractor import Extractor, Finding, FindingState, Span
from mrg.core.contracts.jobs import Failure, name_failures
from mrg.core.contracts.study import Study
from mrg.core.data.check import accept, check_data
from mrg.core.data.report_text import run_together
from mrg.core.data.settings import DataSettings
from mrg.core.errors import MrgError
from mrg.core.findings.coverage import Coverage, coverage_of
from mrg.core.findings.reading import try_read_findings
from mrg.core.io.cells import is_missing
from mrg.core.messages import setting
from mrg.core.registry.events import Events
from mrg.core.text import counted
from mrg.scoring.report_data import load_every_study
from mrg.scoring.sources import Source

_BLOCK = 256
_STATES: tuple[FindingState, ...] = ("present", "uncertain", "absent")
"""Each outranks those after it."""


@dataclass(frozen=True)
class StudyFindings:
    """The findings of one study's report."""

    study_id: str
    findings: list[Finding]
    report: str
    """The text that was read, which the spans index: without markup, headings or the indication."""
    unread: list[Span]
    """The clauses that may state a finding, and that the extractor could not read."""
    warnings: list[str]
    """Why its findings may be lacking, as for a report that is empty or in another language."""

    def as_json(self) -> dict[str, Any]:
        """Return its line of `mrg findings`, in which each span comes with its `text`."""
        return {
            "study_id": self.study_id,
            "findings": [
                finding.as_json() | {"text": finding.span and self.report[slice(*finding.span)]}
                for finding in self.findings
            ],
            "report": self.report,
            "unread": [{"span": list(span), "text": self.report[slice(*span)]} for span in self.unread],
            "warnings": self.warnings,
        }


def _text(study: Study, settings: DataSettings) -> str:
    """Return the section that the settings ask for or, by default, both the findings and the impression."""
    if settings.target in ("findings", "impression"):
        return str(getattr(study, settings.target))
    if settings.target == "both" or "report" in settings.columns:
        return study.report
    sections = [study.findings, study.impression]
    if study.report == study.findings or all(text and text in study.report for text in sections):
        return run_together(sections)
    return run_together([study.report, *(text for text in sections if text not in study.report)])


def _load(source: Source, settings: DataSettings, events: Events) -> list[Study]:
    """Read and check the studies, each with the text to read as its report. One without any is kept."""
    data = load_every_study(source, settings, events)
    texts = ("" if is_missing(text := _text(study, settings)) else text for study in data.studies)
    data = replace(data, studies=[replace(study, report=text) for study, text in zip(data.studies, texts, strict=True)])
    if data.studies and not any(study.report for study in data.studies):
        part = settings.target if settings.target in ("findings", "impression") else "report"
        lack = f"No study has text for its {part}. If the table calls that column NAME, pass "
        data.problems.append(Problem(lack + setting("column", {part: "NAME"}) + "."))
    return accept(check_data(data, events, reports=False, images=False), settings, events, reports=False).studies


class Extraction:
    """An extractor's pass through a data set. Iterate it once; the counts and the coverage are then complete."""

    def __init__(self, source: Source, extractor: Extractor, settings: DataSettings, events: Events) -> None:
        self.studies, self._extractor, self._events = _load(source, settings, events), extractor, events
        self._counts = defaultdict[str, Counter[FindingState]](Counter)
        self._unread: list[Sequence[Span]] = []
        self.failures: dict[str, str] = {}
        """The reason, by id, for each study that the extractor failed on. It is not yielded."""
        reports = [study.report for study in self.studies if study.report]
        self._doubts = list(extractor.warnings_for(reports))
        self.warnings = list(self._doubts)
        if empty := len(self.studies) - len(reports):
            self.warnings.append(f"There is no text to read in {counted(empty, 'study', 'studies')}.")

    def __iter__(self) -> Iterator[StudyFindings]:
        self._extractor.begin_job(self.studies)
        with self._events.task("Reading the findings", len(self.studies)) as advance:
            for begin in range(0, len(self.studies), _BLOCK):
                block = self.studies[begin : begin + _BLOCK]
                read = try_read_findings(self._extractor, [study.report for study in block])
                for study, findings in zip(block, read, strict=True):
                    if isinstance(findings, Failure):
                        self.failures[study.id] = findings.reason
                    else:
                        yield self._result(study, findings)
                advance(len(block))

    def _result(self, study: Study, findings: Sequence[Finding]) -> StudyFindings:
        strongest_last = sorted(findings, key=lambda finding: -_STATES.index(finding.state))
        for name, state in {finding.name: finding.state for finding in strongest_last}.items():
            self._counts[name][state] += 1
        self._unread.append(unread := list(self._extractor.unread(study.report)))
        if not study.report:
            warnings = ["There is no text to read."]
        else:
            warnings = list(self._extractor.warnings_for([study.report])) if self._doubts else []
        return StudyFindings(study.id, list(findings), study.report, unread, warnings)

    def counts(self) -> dict[str, dict[str, int]]:
        """Count the studies in each state, for each finding. The one that is stated most comes first."""
        ranked = sorted(self._counts.items(), key=lambda item: (item[1]["absent"] - item[1].total(), item[0]))
        return {name: {state: counts[state] for state in _STATES} for name, counts in ranked}

    def coverage(self) -> Coverage:
        """Measure what the extractor left unread."""
        return coverage_of([study for study in self.studies if study.id not in self.failures], self._unread)

    def raise_failures(self) -> None:
        """Raise an error that names the studies which the extractor failed on, if there are any."""
        if failed := self.failures:
            total = counted(len(self.studies), "study", "studies")
            raise MrgError(f"The extractor failed on {len(failed):,} of {total}. {name_failures(failed)}")
