"""The findings that reviewers added to drafts, removed from them, or corrected."""

from collections.abc import Mapping, Sequence
from typing import Any

from mrg.core.contracts.extractor import Extractor
from mrg.core.contracts.labeler import Labeler
from mrg.core.contracts.study import Study
from mrg.core.findings.comparison import Outcome, compare_findings
from mrg.core.findings.coverage import coverage_of
from mrg.core.findings.reading import read_findings
from mrg.core.registry.options import make_plugin
from mrg.reviews.log import Reviewed

Spec = Mapping[str, Any]
"""An extractor's `use` and its options."""
_IDENTIFYING = ("PatientName", "PatientID", "AccessionNumber", "ReferringPhysicianName")


def _signed(study: Reviewed) -> Study:
    known = (image[key] for image in study.review.handover.images for key in _IDENTIFYING if image[key])
    return Study(study.id, study.patient, report=study.review.report, identifiers=tuple(dict.fromkeys(known)))


def finding_edits(studies: Sequence[Reviewed], extractors: Sequence[Spec]) -> tuple[list[list[Outcome]], list[str]]:
    """Compare each draft's findings with those of its signed text. Also return warnings of edits that may go unseen.

    A name that an earlier extractor has given becomes `EXTRACTOR.NAME`.
    """
    signed = list(map(_signed, studies))
    drafts, reports = [study.review.handover.draft for study in studies], [study.report for study in signed]
    outcomes: list[list[Outcome]] = [[] for _ in studies]
    warnings: list[str] = []
    for spec in extractors:
        extractor: Extractor = make_plugin("extractor", spec)
        extractor.begin_job(signed)
        extractor.fit(signed if isinstance(extractor, Labeler) else [])  # A labeler may learn its topics.
        before, after = read_findings(extractor, drafts), read_findings(extractor, reports)
        taken = {outcome.name for row in outcomes for outcome in row}
        for row, compared in zip(outcomes, map(compare_findings, before, after), strict=True):
            row += [o._replace(name=f"{spec['use']}.{o.name}") if o.name in taken else o for o in compared]
        warnings += extractor.warnings_for(reports)
        if not any([*before, *after]):
            warnings.append(f"The extractor '{spec['use']}' finds no mention of a finding in any report.")
        elif (coverage := coverage_of(signed, map(extractor.unread, reports))).misses_much:
            warnings.append(f"{coverage} Edits to those clauses are not counted as findings.")
    return outcomes, warnings
