"""Storing a draft in the PACS as an unverified SR, once."""

from io import BytesIO
from typing import Any

import pydicom

from mrg.core.data.identity import Identity, identity_of
from mrg.core.data.mismatch import MISMATCH
from mrg.core.errors import MrgError
from mrg.export.document import Edited, Handover, document
from mrg.export.sr import structured_report, study_images
from mrg.pacs.client import Archive
from mrg.pacs.fetching import find_study


def store_draft(archive: Archive, handover: Handover, report: Edited = None) -> dict[str, Any]:
    """Store a draft, or the user's edited `report`, beside its images. `stored` is false if it was there already.

    The SR's UIDs follow from its content, so a retry adds nothing, even after a lost answer or from another process.
    """
    if MISMATCH in handover.warnings:
        raise MrgError("This draft was made from mismatched files, so it is not stored in a patient's record.")
    file = pydicom.dcmread(BytesIO(structured_report(document(handover, report), repeatable=True)))
    images = study_images(handover.images)
    # A handover comes from a client, and must neither found a study nor file a report under another patient.
    study = find_study(archive, None, images[0]["StudyInstanceUID"])
    held = {each["SOPInstanceUID"]: each for each in archive.instances(study["StudyInstanceUID"])}
    complete, patient = all(image["SOPInstanceUID"] in held for image in images), Identity.of(study)
    if complete and not (handover.identity.patient_id + handover.identity.issuer).isascii():
        # A search's answer lacks the letters that the archive's own character set does, but its files keep them.
        patient = identity_of(archive.retrieve(study["StudyInstanceUID"], held[images[0]["SOPInstanceUID"]]))
    if (differs := handover.identity.patient_difference(patient, one_visit=True)) or not complete:
        cause = f"has another {differs}" if differs else "lacks some of the draft's images"
        raise MrgError(f"The PACS's study {cause}, so the draft is not stored. Fetch the study again.")
    if new := file.SOPInstanceUID not in held:
        archive.store(file)
    return {"stored": new, "sop_instance_uid": str(file.SOPInstanceUID), "study_uid": study["StudyInstanceUID"]}
