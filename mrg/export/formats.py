"""The forms of export."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from mrg.export.fhir import diagnostic_report
from mrg.export.handover import SOFTWARE, Document, Handover, document
from mrg.export.sr import structured_report

FormName = Literal["text", "json", "fhir", "sr"]


@dataclass(frozen=True)
class Form:
    suffix: str
    media_type: str
    write: Callable[[Document], bytes]


def _encoded(value: object) -> bytes:
    return (json.dumps(value, indent=2, ensure_ascii=False) + "\n").encode()


def _fields(document: Document) -> dict[str, object]:
    return {
        "status": "preliminary",
        "machine_draft": True,
        "edited": document.edited,
        "synthetic": document.handover.synthetic,
        "truncated": document.handover.truncated,
        "notices": document.notices,
        "study_id": document.study_id,
        "indication": document.indication,
        "report": document.report,
        "created": document.created.isoformat(),
        "software": f"{SOFTWARE} {document.version}",
    }


FORMS: dict[FormName, Form] = {
    "text": Form(".txt", "text/plain; charset=utf-8", lambda document: document.text.encode()),
    "json": Form(".json", "application/json", lambda document: _encoded(_fields(document))),
    "fhir": Form(".fhir.json", "application/fhir+json", lambda document: _encoded(diagnostic_report(document))),
    "sr": Form(".dcm", "application/dicom", structured_report),
}


def export(handover: Handover, form: FormName, report: str | None = None) -> bytes:
    """`report` is the user's version of the draft."""
    return FORMS[form].write(document(handover, report))
