"""Storing a draft in the PACS as an unverified SR, which replaces the draft that was stored before it."""

from io import BytesIO
from typing import Any

import pydicom
from pydicom import Dataset, uid

from mrg.core.errors import MrgError
from mrg.export.document import EDITED, SOFTWARE, WRITTEN, Edited, ExportPayload, document
from mrg.export.sr import repeatable_uid, structured_report, study_images
from mrg.pacs.client import GONE, Archive
from mrg.pacs.reports import is_verified, predecessors
from mrg.pacs.session import PacsError
from mrg.pacs.studies import HeldStudy, find_study, listed_identity
from mrg.patients.identity import identity_of
from mrg.patients.mismatch import MISMATCH, PLAIN_WORDS


def _refusal(cause: str, on_page: str = "") -> MrgError:
    sentence = "The PACS's study {}, so the draft is not stored. Fetch the study again."
    return MrgError(sentence.format(cause), sentence.format(on_page or cause))


def _require_own_study(held: HeldStudy, payload: ExportPayload) -> None:
    """Refuse a draft that does not belong to the study as the archive holds it."""
    listed = {instance["SOPInstanceUID"]: instance for instance in held.instances}
    cited = [image["SOPInstanceUID"] for image in study_images(payload.images)]
    if not all(instance in listed for instance in cited):
        raise _refusal("lacks some of the draft's images")
    if reason := next((held.rejected[instance] for instance in cited if instance in held.rejected), None):
        raise _refusal(f"has had one of the draft's images {reason}")
    ours = payload.identity
    # A search's answer lacks the letters that the archive's own character set does, but its files keep them.
    is_ascii = (ours.patient_id + ours.issuer + ours.name).isascii()
    theirs = listed_identity(held.match) if is_ascii else identity_of(held.file(listed[cited[0]]))
    if keyword := ours.patient_difference(theirs, one_visit=False):
        raise _refusal(f"has another {keyword}", f"has another {PLAIN_WORDS[keyword]}")


def _latest_drafts(held: HeldStudy) -> list[Dataset]:
    """Return mrg's unverified SRs in a study that no other replaces: one, unless they were stored side by side."""
    drafts = []
    for instance in held.instances:
        if (instance["SOPClassUID"] or instance["Modality"]) in (uid.EnhancedSRStorage, "SR"):
            try:
                file = held.file(instance)
            except PacsError as error:
                if error.status in GONE:
                    continue
                raise
            if file.get("ManufacturerModelName") == SOFTWARE and not is_verified(file):
                drafts.append(file)
    replaced = set[str]().union(*map(predecessors, drafts))
    return [draft for draft in drafts if draft.SOPInstanceUID not in replaced]


def _is_users(draft: Dataset) -> bool:
    """Tell by its marks whether one of mrg's SRs holds a text that a user edited or wrote."""
    return any(str(item.get("TextValue")).startswith((EDITED, WRITTEN)) for item in draft.get("ContentSequence", ()))


def store_draft(
    archive: Archive, payload: ExportPayload, report: Edited = None, *, reviewed: bool = True
) -> dict[str, Any]:
    """Store a draft, or the user's edited `report`, beside its images. `stored` is false if it is the latest already.

    The SR's UIDs follow from its content and its predecessors, so a retry adds nothing, even after a lost answer or
    from another process, while a return to an earlier text is a new SR. A draft that nobody has `reviewed` does not
    replace a user's text.
    """
    if MISMATCH in payload.warnings:
        raise MrgError("This draft was made from mismatched files, so it is not stored in a patient's record.")
    content = document(payload, report)
    # A payload comes from a client, and must neither found a study nor file a report under another patient.
    held = HeldStudy(archive, find_study(archive, None, study_images(payload.images)[0]["StudyInstanceUID"]))
    _require_own_study(held, payload)
    latest = _latest_drafts(held)
    if not reviewed and any(map(_is_users, latest)):
        raise MrgError(
            "The study's latest draft in the PACS was edited by a user, so the machine's text is not stored over it. "
            "To replace it, store from the review page."
        )
    if len(latest) == 1:
        last = str(latest[0].SOPInstanceUID)
        if last == repeatable_uid(content, predecessors(latest[0])) and last not in held.rejected:
            return {"stored": False, "sop_instance_uid": last, "study_uid": held.uid}
    file = pydicom.dcmread(BytesIO(structured_report(content, repeatable=True, predecessors=latest)))
    archive.store(file)
    return {"stored": True, "sop_instance_uid": str(file.SOPInstanceUID), "study_uid": held.uid}
