"""Gathering what an export needs from a draft and its input."""

from typing import cast

from mrg.core import limits
from mrg.core.contracts.guard import COPIED
from mrg.core.data.identifiers import Redactor, redacted
from mrg.core.data.study_files import image_files
from mrg.core.errors import MrgError
from mrg.core.prediction.draft import Draft
from mrg.export.document import Edited, ExportPayload, Section, report_text
from mrg.export.sources import read_source
from mrg.inference.one_study import StudyInput


def export_payload(study: StudyInput, draft: Draft, unread: str | None) -> ExportPayload:
    """Gather what exports need. `unread` is the warning about inputs that the model has no place for, if any."""
    return ExportPayload(
        study_id=draft.study_id,
        draft=draft.report,
        sections=cast(dict[Section, str], draft.sections),
        indication=study.indication,
        truncated=draft.truncated,
        synthetic=draft.synthetic,
        copied=COPIED in draft.warnings,
        unfamiliar="unfamiliar" in draft.warnings,
        borrowed="borrowed" in draft.warnings,
        confidence=draft.confidence,
        withheld=draft.withheld,
        warnings=draft.warnings | ({"unread": unread} if unread else {}),
        images=[read_source(path) for path in image_files(study.images)],
        priors=[read_source(path) for paths, _ in study.priors for path in image_files(paths)],
    )


def without_identifiers(payload: ExportPayload, report: Edited, redactor: Redactor) -> ExportPayload:
    """Blank any identifier that the machine wrote, since a client supplies the payload and exports keep its draft.

    One that is still in the user's `report` is refused. A user may add any other.
    """
    draft, text = payload.draft[: limits.REPORT_CHARACTERS], report_text(payload, report)
    identifiers = redactor.find([draft]).get(0, [])
    for identifier in identifiers:
        if draft[identifier.start : identifier.end] in text:
            raise MrgError(
                f"The machine's draft has what may be another patient's {identifier.kind}. Take it out to export."
            )
    return (
        payload.model_copy(update={"draft": redacted(draft, identifiers), "sections": {}}) if identifiers else payload
    )
