"""The export formats, and writing them to files."""

import json
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Literal

from mrg.core.data.study_files import image_files
from mrg.core.errors import MrgError
from mrg.core.files import replacing
from mrg.export.document import SOFTWARE, Document, Edited, ExportPayload, document
from mrg.export.fhir import diagnostic_report
from mrg.export.sources import filed_with, read_source, refuse_mismatch
from mrg.export.sr import structured_report, study_images

FormatName = Literal["text", "json", "fhir", "sr"]


@dataclass(frozen=True)
class Format:
    """An export format: the ending of its files, its media type and its encoder."""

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
        "synthetic": document.payload.synthetic,
        "truncated": document.payload.truncated,
        **({"withheld": True} if document.payload.withheld else {}),
        **({} if document.payload.confidence is None else {"confidence": document.payload.confidence}),
        "notices": document.notices,
        "warnings": document.warnings,
        "identity": document.payload.identity.as_json(),
        "study_id": document.study_id,
        "indication": document.indication,
        "report": document.report,
        **({"sections": document.sections} if document.sections else {}),
        **({"boxes": boxes} if (boxes := [{"finding": b.finding, **asdict(b.box)} for b in document.boxes]) else {}),
        **({"original_draft": document.original} if document.original else {}),
        "created": document.created.isoformat(),
        "software": f"{SOFTWARE} {document.version}",
    }


FORMATS: dict[FormatName, Format] = {
    "text": Format(".txt", "text/plain; charset=utf-8", lambda document: document.text.encode()),
    "json": Format(".json", "application/json", lambda document: _encoded(_fields(document))),
    "fhir": Format(".fhir.json", "application/fhir+json", lambda document: _encoded(diagnostic_report(document))),
    "sr": Format(".dcm", "application/dicom", structured_report),
}


def export(payload: ExportPayload, name: FormatName, report: Edited = None) -> bytes:
    """Encode a draft, or the user's edited `report`, in the format `name`."""
    return FORMATS[name].write(document(payload, report))


def format_of(path: Path) -> FormatName:
    """Choose the format by the ending of a file's name."""
    fitting = [name for name, form in FORMATS.items() if path.name.lower().endswith(form.suffix)]
    if not fitting:
        suffixes = ", ".join(form.suffix for form in FORMATS.values())
        raise MrgError(f"Cannot export to {path}: the name must end in one of {suffixes}.")
    return max(fitting, key=lambda name: len(FORMATS[name].suffix))


def check_exports(
    targets: Sequence[Path], images: Sequence[Path], earlier: Sequence[Path], allow_mismatch: bool
) -> None:
    """Refuse formats that cannot be made of a study's `images` and its priors', as loading a model takes long."""
    formats = set(map(format_of, targets))
    images, earlier = image_files(images), [file for prior in earlier for file in image_files([prior])]
    if formats & {"sr", "fhir"}:
        sources = [read_source(path) for path in images]
        if not allow_mismatch:
            refuse_mismatch(sources, [read_source(path) for path in earlier])
        (study_images if "sr" in formats else filed_with)(sources)


def write_exports(payload: ExportPayload, targets: Sequence[Path]) -> None:
    """Write a draft to each of `targets`. If one format is refused, every file stays as it was."""
    for target, content in [(target, export(payload, format_of(target))) for target in targets]:
        with replacing(target) as scratch:
            scratch.write_bytes(content)
