"""Rejection notes: the Key Object Selection documents by which an image or a report is withdrawn (IHE IOCM)."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from mrg.core.data.identity import attribute_text
from mrg.core.errors import MrgError
from mrg.core.io.images import is_dicom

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
_INSTANCE_UID = 0x00080018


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


def _class_and_instance(path: Path) -> tuple[str, str]:
    """Read a DICOM file's first two UIDs alone. Any other file has blanks, and its own reader names any fault."""
    try:
        with path.open("rb") as file:
            if not is_dicom(file.read(132)):
                return "", ""
            from pydicom.filereader import read_partial  # It is slow to import.

            file.seek(0)
            header = read_partial(file, lambda tag, *_: tag > _INSTANCE_UID, defer_size=1024, force=True)
            return attribute_text(header.get("SOPClassUID")), attribute_text(header.get("SOPInstanceUID"))
    except Exception:  # pydicom raises nearly anything on a damaged file.
        return "", ""


def withdrawn_files(files: Sequence[Path]) -> dict[Path, str]:
    """Return the rejection notes among `files`, and the files that they reject, each with the reason to omit it."""
    uids = {path: _class_and_instance(path) for path in files}
    notes: dict[Path, str] = {}
    rejected: dict[str, str] = {}
    for path in (path for path, (sop_class, _) in uids.items() if sop_class == KEY_OBJECT_CLASS):
        import pydicom

        try:
            rejects = rejected_by(pydicom.dcmread(path, force=True))
        except Exception as error:  # pydicom raises nearly anything on a damaged file.
            raise MrgError(
                f"{path} is a damaged key object note, which may reject an image. Export it again."
            ) from error
        rejected |= rejects
        notes |= {path: REJECTION_NOTE} if rejects else {}
    return {path: rejected[uid] for path, (_, uid) in uids.items() if uid in rejected} | notes
