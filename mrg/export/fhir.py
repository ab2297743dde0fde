"""A FHIR R4 DiagnosticReport. It refers to the patient and the study by identifier, as it knows no server's ids."""

import base64
from html import escape
from typing import Any

from mrg.export.document import SOFTWARE, Document
from mrg.export.sources import Source, filed_with

_TERMS = "http://terminology.hl7.org/CodeSystem/"
_LOINC = "http://loinc.org"
_SECTION_CODES = {
    "findings": ("59776-5", "Procedure findings Narrative"),
    "impression": ("19005-8", "Radiology Imaging study [Impression] (narrative)"),
}


def _coding(system: str, code: str, display: str) -> dict[str, str]:
    return {"system": system, "code": code, "display": display}


def _filled(**fields: Any) -> dict[str, Any]:
    """Drop the empty fields, as FHIR allows no empty string, list or object."""
    return {name: value for name, value in fields.items() if value}


def _subject(source: Source) -> dict[str, Any]:
    issuer = _filled(display=source["IssuerOfPatientID"])
    identifier = source["PatientID"] and _filled(value=source["PatientID"], assigner=issuer)
    return _filled(identifier=identifier, display=source.identity.as_json()["patient_name"])


def _order(accession: str) -> dict[str, Any]:
    kind = {"coding": [_coding(_TERMS + "v2-0203", "ACSN", "Accession ID")]}
    return {"type": "ServiceRequest", "identifier": {"type": kind, "value": accession}}


def _observations(document: Document, subject: dict[str, Any]) -> list[dict[str, Any]]:
    """Make an Observation of each section that has a text."""
    return [
        _filled(
            resourceType="Observation",
            id=name,
            status="preliminary",
            code={"coding": [_coding(_LOINC, *_SECTION_CODES[name])], "text": name.capitalize()},
            subject=subject,
            valueString=text,
        )
        for name, text in document.sections.items()
        if text
    ]


def diagnostic_report(document: Document) -> dict[str, Any]:
    """Make the preliminary DiagnosticReport of a document, as JSON data."""
    payload = document.payload
    images, identity = filed_with(payload.images), payload.identity
    labels = [_coding(_TERMS + "v3-ObservationValue", "AIAST", "Artificial Intelligence asserted")]
    if payload.synthetic:
        labels.append(_coding(_TERMS + "v3-ActReason", "HTEST", "test health data"))
    paragraphs = "".join(f"<p>{escape(line)}</p>" for line in document.text.splitlines() if line)
    studies = dict.fromkeys(filter(None, (image["StudyInstanceUID"] for image in images)))
    subject = _subject(images[0]) if images else {}
    observations = _observations(document, subject)
    return _filled(
        resourceType="DiagnosticReport",
        meta={"security": labels},
        text={"status": "additional", "div": f'<div xmlns="http://www.w3.org/1999/xhtml">{paragraphs}</div>'},
        contained=observations,
        basedOn=identity.accession and [_order(identity.accession)],
        status="preliminary",
        category=[{"coding": [_coding(_TERMS + "v2-0074", "RAD", "Radiology")]}],
        code={"coding": [_coding(_LOINC, "18748-4", "Diagnostic imaging study")]},
        subject=subject,
        effectiveDateTime=identity.study_date,
        issued=document.created.isoformat(),
        imagingStudy=[{"identifier": {"system": "urn:dicom:uid", "value": f"urn:oid:{uid}"}} for uid in studies],
        result=[{"reference": f"#{observation['id']}"} for observation in observations],
        # Many systems show this field alone, so the marks are in it too.
        conclusion="\n".join([*document.notices, "", document.sections.get("impression") or document.report]),
        presentedForm=[
            {
                "contentType": "text/plain; charset=utf-8",
                "data": base64.b64encode(document.text.encode()).decode(),
                "title": f"Machine draft by {SOFTWARE} {document.version}",
            }
        ],
    )
