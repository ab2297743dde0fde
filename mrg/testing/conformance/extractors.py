"""The checks of an extractor."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, ClassVar, get_args

import numpy as np

from mrg.core.contracts.extractor import Change, Extractor, Finding, FindingState, Side
from mrg.core.contracts.study import Study
from mrg.core.data.settings import DataSettings
from mrg.core.registry.events import Events
from mrg.scoring.report_data import load_reports
from mrg.testing.conformance.checks import Checks, Incomplete, require, trying
from mrg.testing.conformance.reports import SAMPLE

Results = dict[str, Any]
"""What each method gives, by its name, with a row for each report."""

_CHOICES = {"state": get_args(FindingState), "side": (*get_args(Side), None), "change": (*get_args(Change), None)}
_MOST_REPORTS = 20
_BULLET = "\n  •  "
"""Stripping a text, squeezing its spaces and counting its bytes each miscount this."""


def _is_text(value: object) -> bool:
    return isinstance(value, str) and bool(value.strip())


def _listed(values: Any, method: str) -> list[Any]:
    require(isinstance(values, list | tuple), f"`{method}` gives a {type(values).__name__} where a list is wanted.")
    return list(values)


def _check_finding(finding: Any) -> None:
    require(isinstance(finding, Finding), f"`extract` gives {finding!r:.80}, which is not an mrg.sdk.Finding.")
    require(_is_text(finding.name), f"A finding's `name` is {finding.name!r}. It must be a text.")
    for field, choices in _CHOICES.items():
        value, valid = getattr(finding, field), ", ".join(map(repr, choices))
        require(value in choices, f"A finding's `{field}` is {value!r}. It must be one of {valid}.")
    for field in ("place", "size"):
        value = getattr(finding, field)
        require(value is None or _is_text(value), f"A finding's `{field}` is {value!r}. It must be a text, or None.")
    require(
        isinstance(finding.attributes, tuple) and all(map(_is_text, finding.attributes)),
        f"A finding's `attributes` are {finding.attributes!r}. They must be a tuple of texts.",
    )
    require(finding.change != "resolved" or not finding.stated, "A finding that has resolved must be absent.")


def _words_at(span: Any, report: str, method: str) -> str:
    whole = isinstance(span, tuple) and len(span) == 2 and all(type(end) is int for end in span)
    require(
        whole and 0 <= span[0] < span[1] <= len(report),
        f"`{method}` gives the span {span!r} in a report of {len(report)} characters. A span must be a tuple of two "
        "ints, the start and the end of a piece of that report.",
    )
    return str(report[slice(*span)]).lstrip(_BULLET)


def _require_same(found: Results, expected: Results, fault: str, advice: str) -> None:
    for method, rows in expected.items():
        same = np.allclose(found[method], rows, atol=1e-4) if isinstance(rows, np.ndarray) else found[method] == rows
        require(same, f"`{method}` {fault}. {advice}")


class ExtractorChecks(Checks):
    """Fits an extractor on no studies, as a run does, and has it read the kit's chest reports or the user's."""

    contracts: ClassVar[tuple[type, ...]] = (Extractor,)

    def _fitted(self) -> Any:
        extractor = self.cls(**self.options)
        extractor.begin_job(SAMPLE)
        with trying("Fitted on no studies", "A run drafts without its training data, so learn nothing in `fit`."):
            extractor.fit([])
        return extractor

    @cached_property
    def _extractor(self) -> Any:
        return self._fitted()

    @cached_property
    def _sample(self) -> Sequence[Study]:
        """The studies to read. Checks on reports in which it finds nothing could not fail."""
        studies: Sequence[Study] = SAMPLE
        if self.data:
            studies = load_reports(self.data, DataSettings(), Events(checks_only=True)).studies[:_MOST_REPORTS]
        if not any(self._results(self._extractor, studies)["extract"]):
            where = self.data or "the kit's English chest reports"
            raise Incomplete(f"It reads no finding in {where}. Give --data, a table of reports that it can read.")
        return studies

    def _results(self, extractor: Any, studies: Sequence[Study]) -> Results:
        """Call each method that reads reports, and check the form of what it gives."""
        reports = [study.report for study in studies]
        rows = [_listed(row, "extract") for row in _listed(extractor.extract(reports), "extract")]
        require(
            len(rows) == len(reports), f"`extract` gives {len(rows)} lists for {len(reports)} reports. Give one each."
        )
        for row in rows:
            for finding in row:
                _check_finding(finding)
        for warning in _listed(extractor.warnings_for(reports), "warnings_for"):
            require(_is_text(warning), f"`warnings_for` gives {warning!r}, which is not a text.")
            quoted = any(report[:30] in warning for report in reports if len(report) >= 30)
            require(not quoted, "`warnings_for` quotes a report. A run records its warnings, and may be shared.")
        return {"extract": rows, "unread": [_listed(extractor.unread(report), "unread") for report in reports]}

    def _spanned_words(self, study: Study) -> Results:
        """Return the words at each span of one report."""
        results = self._results(self._extractor, [study])
        spans = {
            "extract": [finding.span for row in results.get("extract", ()) for finding in row if finding.span],
            "unread": [span for row in results.get("unread", ()) for span in row],
        }
        return {method: [_words_at(span, study.report, method) for span in each] for method, each in spans.items()}

    def shapes(self) -> None:
        """Check that it gives well-formed results for each report."""
        self._results(self._extractor, self._sample)

    def spans(self) -> None:
        """Check that spans lie in the report as it was given, and stay on their words when those move."""
        for study in self._sample:
            _require_same(
                self._spanned_words(replace(study, report=_BULLET + study.report)),
                self._spanned_words(study),
                "marks other words once a report begins with a bullet",
                "Count the characters of the report as it was given: not its bytes, and not those of a cleaned copy.",
            )

    def repeatable(self) -> None:
        """Check that a second call, and a second fit, give the same results."""
        first, other = self._results(self._extractor, self._sample), self._fitted()
        advice = "A loaded run fits it again, and must read the same. Draw no random numbers; sort any set."
        for again in (self._extractor, other):
            _require_same(self._results(again, self._sample), first, "gives another result the second time", advice)

    def batch_mates(self) -> None:
        """Check that a report's results depend neither on the other reports of its call, nor on their order."""
        together = self._results(self._extractor, self._sample)
        occasions = [(slice(row, row + 1), "when it is alone") for row in range(len(self._sample))]
        for rows, occasion in (*occasions, (slice(None, None, -1), "in another order")):
            _require_same(
                self._results(self._extractor, self._sample[rows]),
                {method: values[rows] for method, values in together.items()},
                f"gives a report another result {occasion}",
                "Learn from other reports only in `fit`, mask any padding, and keep the rows in the order given.",
            )

    def empty(self) -> None:
        """Check that it accepts an empty report, and no reports."""
        extractor, sample = self._extractor, self._sample
        with trying("Given an empty report", "A model may write nothing, and its draft is read all the same."):
            self._results(extractor, [replace(sample[0], report="", labels={}), sample[-1]])
        with trying("Given no reports", "Give a result without rows."):
            self._results(extractor, [])
