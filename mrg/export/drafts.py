"""Gathering what an export needs from a draft and its input."""

from mrg.core.data.selection import image_files
from mrg.core.generation.draft import Draft
from mrg.core.runs.study_input import StudyInput
from mrg.export.document import Handover
from mrg.export.sources import read_source


def hand_over(given: StudyInput, draft: Draft, unread: str | None) -> Handover:
    """`unread` is the warning about inputs for which the model has no place, if there is one."""
    return Handover(
        study_id=draft.study_id,
        draft=draft.report,
        indication=given.indication,
        truncated=draft.truncated,
        synthetic=draft.synthetic,
        copied="copied" in draft.warnings,
        unfamiliar="unfamiliar" in draft.warnings,
        borrowed="borrowed" in draft.warnings,
        warnings=draft.warnings | ({"unread": unread} if unread else {}),
        images=[read_source(path) for path in image_files(given.images)],
        priors=[read_source(path) for paths, _ in given.priors for path in image_files(paths)],
    )
