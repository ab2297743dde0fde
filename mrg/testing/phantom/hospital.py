"""The phantom as a hospital would export it: DICOM films and reports, and a table of whole reports by accession."""

from collections.abc import Mapping, Sequence
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image
from pydicom import Dataset, uid

from mrg.core.io.tables import write_table

Row = Mapping[str, Any]
_NAMES = {"cardiomegaly": "cardiomegaly", "fracture": "compression fracture", "hernia": "hiatal hernia"}
_VIEWS = {"frontal": "PA", "lateral": "LL"}
_SIGNER = "Radiologist^Synthetic"


def _impression(truth: Row) -> str:
    lesions = [f"{truth['sides'][kind]} {kind}" for kind in truth["sizes"]]
    findings = [*lesions, *(name for topic, name in _NAMES.items() if topic in truth["facts"])]
    return " ".join(f"{finding.capitalize()}." for finding in findings) or "No acute disease."


def _dataset(**attributes: Any) -> Dataset:
    dataset = Dataset()
    for keyword, value in attributes.items():
        setattr(dataset, keyword, value)
    return dataset


def _instance(row: Row, accession: str, seed: int, series: int, **attributes: Any) -> Dataset:
    def made_up(*parts: object) -> str:
        return uid.generate_uid(entropy_srcs=[f"mrg phantom {seed} {row['study_id']} {parts}"])

    return _dataset(
        PatientName=f"Phantom^{row['patient_id'].capitalize()}",
        PatientID=row["patient_id"],
        AccessionNumber=accession,
        StudyDate=row["time"].replace("-", ""),
        StudyTime="120000",
        StudyDescription="SYNTHETIC CHEST",
        StudyInstanceUID=made_up(),
        SeriesInstanceUID=made_up(series),
        SOPInstanceUID=made_up(series, 1),
        SeriesNumber=series,
        InstanceNumber=1,
        **attributes,
    )


def _named(code: str, meaning: str, **attributes: Any) -> dict[str, Any]:
    scheme = "LN" if "-" in code else "DCM"
    name = _dataset(CodeValue=code, CodingSchemeDesignator=scheme, CodeMeaning=meaning)
    return {"ConceptNameCodeSequence": [name], **attributes}


def _container(code: str, meaning: str, items: Sequence[Row]) -> dict[str, Any]:
    children = [_dataset(RelationshipType="CONTAINS", **item) for item in items]
    return _named(code, meaning, ValueType="CONTAINER", ContinuityOfContent="SEPARATE", ContentSequence=children)


def _signed_report(row: Row, impression: str) -> dict[str, Any]:
    """Return the attributes of a Basic Text SR, as a reporting system would send it to the archive."""
    sections = [
        _container("59776-5", "Findings", [_named("121071", "Finding", ValueType="TEXT", TextValue=row["report"])]),
        _container("19005-8", "Impressions", [_named("121073", "Impression", ValueType="TEXT", TextValue=impression)]),
    ]
    day = row["time"].replace("-", "")
    signer = _dataset(VerifyingObserverName=_SIGNER, VerifyingOrganization="Phantom", VerificationDateTime=day)
    return _container("18748-4", "Diagnostic Imaging Report", sections) | {
        "SOPClassUID": uid.BasicTextSRStorage,
        "Modality": "SR",
        "CompletionFlag": "COMPLETE",
        "VerificationFlag": "VERIFIED",
        "VerifyingObserverSequence": [signer],
        "ContentDate": day,
        "ContentTime": "130000",
    }


def write_hospital_exports(folder: Path, visits: Sequence[tuple[Row, Row]], seed: int) -> None:
    """Write `dicom/` and `reports.csv` from each visit's row of the manifest and its truth.

    One visit has not been reported yet: it has films, but no SR and no row in the table. It is the last of the first
    patient who came three times or more, so that it has priors, and the same number in a phantom of any size.
    """
    by_patient = [list(history) for _, history in groupby((row for row, _ in visits), itemgetter("patient_id"))]
    unreported = max(by_patient, key=lambda history: min(len(history), 3))[-1]
    (folder / "dicom").mkdir()
    table = []
    for number, (row, truth) in enumerate(visits, 1):
        accession, impression, files = f"SYN{number:05}", _impression(truth), {}
        for series, (image, view) in enumerate(zip(row["images"].split("|"), row["views"].split("|"), strict=True), 1):
            files[view] = film = _instance(row, accession, seed, series, Modality="CR", ViewPosition=_VIEWS[view])
            film.SOPClassUID, film.BodyPartExamined = uid.ComputedRadiographyImageStorage, "CHEST"
            film.AdditionalPatientHistory = row["indication"]
            with Image.open(folder / image) as picture:
                film.set_pixel_data(np.asarray(picture), "MONOCHROME2", 8, generate_instance_uid=False)
        if row is not unreported:
            files["report"] = _instance(row, accession, seed, len(files) + 1, **_signed_report(row, impression))
            report = (
                f"INDICATION: {row['indication']}\nTECHNIQUE: PA and lateral chest.\nFINDINGS: {row['report']}\n"
                f"IMPRESSION: {impression}\nElectronically signed by Synthetic Radiologist, MD"
            )
            table.append([accession, report, "1"])
        for name, file in files.items():
            file.ensure_file_meta()
            file.file_meta.TransferSyntaxUID = uid.ExplicitVRLittleEndian
            file.save_as(folder / "dicom" / f"{accession}-{name}.dcm", enforce_file_format=True)
    write_table(folder / "reports.csv", ["Accession Number", "Report Text", "synthetic"], table)
