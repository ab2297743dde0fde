"""Rejection notes: the Key Object Selection documents by which an image or a report is withdrawn (IHE IOCM)."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from mrg.core.errors import MrgError
from mrg.core.io.dicom_attributes import attribute_text, read_uids

if TYPE_CHECKING:
    from pydicom import Dataset

KEY_OBJECT_CLASS = "1.2.840.10008.5.1.4.1.1.88.59"
REJECTION_NOTE = "a rejection note"
_REASONS = {
    "113001": "rejected for quality reasons",
    "113037": "rejected for patient safety reasons",
    "113038": "rejected for an incorrect worklist entry",
    "113039": "rejected as its retention period has expired",
}
"""By the document's title, of PS3.16 CID 7010. Its other titles, such as Quality Issue, withdraw nothing."""


def cited_instances(item: "Dataset", *sequences: str) -> Iterator[str]:
    """Yield the UIDs of the instances that are cited at any depth in these sequences of `item`."""
    for sequence in sequences:
        for cited in item.get(sequence) or ():
            if uid := attribute_text(cited.get("ReferencedSOPInstanceUID")):
                yield uid
            yield from cited_instances(cited, "ContentSequence", "ReferencedSeriesSequence", "ReferencedSOPSequence")


def rejected_by(header: "Dataset") -> dict[str, str]:
    """Return the reason for each SOPInstanceUID that a DICOM file rejects. Empty unless it is a rejection note."""
    for title in header.get("ConceptNameCodeSequence") or ():
        reason = _REASONS.get(attribute_text(title.get("CodeValue")))
        if reason and attribute_text(title.get("CodingSchemeDesignator")).upper() in ("DCM", ""):
            cited = cited_instances(header, "ContentSequence", "CurrentRequestedProcedureEvidenceSequence")
            return dict.fromkeys(cited, reason)
    return {}


def read_rejections(path: Path) -> dict[str, str]:
    """Return what `rejected_by` does for a file of the key object class. A damaged one is an error."""
    import pydicom

    try:
        return rejected_by(pydicom.dcmread(path, force=True))
    except Exception as error:  # pydicom raises nearly anything on a damaged file.
        raise MrgError(f"{path} is a damaged key object note, which may reject an image. Export it again.") from error


def withdrawn_files(files: Sequence[Path]) -> dict[Path, str]:
    """Return the rejection notes among `files`, and the files that they reject, each with the reason to omit it."""
    uids = {path: read_uids(path) for path in files}
    notes = {path: read_rejections(path) for path, (sop_class, _) in uids.items() if sop_class == KEY_OBJECT_CLASS}
    reasons = {uid: reason for rejected in notes.values() for uid, reason in rejected.items()}
    withdrawn = {path: reasons[uid] for path, (_, uid) in uids.items() if uid in reasons}
    return withdrawn | {path: REJECTION_NOTE for path, rejected in notes.items() if rejected}
