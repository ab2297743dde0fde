"""Gathering what an export needs from a draft and its input."""

from bisect import bisect
from collections.abc import Iterator, Sequence
from itertools import accumulate
from pathlib import Path
from typing import cast

from mrg.core import limits
from mrg.core.contracts.guard import COPIED
from mrg.core.contracts.study import image_names
from mrg.core.data.identifiers import Redactor, redacted
from mrg.core.data.study_files import image_files
from mrg.core.errors import MrgError
from mrg.core.io.images import decode_stored
from mrg.core.prediction.draft import Draft
from mrg.core.prediction.finding_warnings import in_words
from mrg.core.segmenter import split_sentences
from mrg.export.document import Edited, ExportedBox, ExportPayload, Section, report_text
from mrg.export.sources import Source, read_source
from mrg.inference.one_study import StudyInput


def _exported_boxes(draft: Draft, files: Sequence[Path], sources: Sequence[Source]) -> Iterator[ExportedBox]:
    """Yield each finding's box with its sentence, and with its place in the file's own grid of pixels."""
    names, sentences = list(map(image_names(files).get, files)), split_sentences(draft.report)
    ends = list(accumulate(map(len, sentences)))
    for finding in draft.findings:
        if (box := finding.box) and finding.span:
            source, pixels = names.index(box.image), None
            if sources[source].dicom is not None:
                decoded = decode_stored(files[source], frame=box.frame and box.frame - 1)
                pixels = decoded.turn.as_stored((box.left, box.top, box.right, box.bottom), decoded.image.size)
            sentence = sentences[bisect(ends, finding.span[0])]
            yield ExportedBox(finding=in_words(finding), sentence=sentence, box=box, source=source, pixels=pixels)


def export_payload(study: StudyInput, draft: Draft, unread: str | None) -> ExportPayload:
    """Gather what exports need. `unread` is the warning about inputs that the model has no place for, if any."""
    files = image_files(study.images)
    sources = [read_source(path) for path in files]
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
        images=sources,
        priors=[read_source(path) for paths, _ in study.priors for path in image_files(paths)],
        boxes=list(_exported_boxes(draft, files, sources)),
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
