"""The three tables of MIMIC-CXR-JPG: metadata, split and labels."""

from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from functools import cache
from pathlib import Path

from mrg.plugins.datasets.records import BadRecord, BadRecords, coded_view, label_state, number_id, record_split, rows
from mrg.sdk import Reading, State, normalise_cell

FINDINGS = (
    "No Finding",
    "Enlarged Cardiomediastinum",
    "Cardiomegaly",
    "Lung Lesion",
    "Lung Opacity",
    "Edema",
    "Consolidation",
    "Pneumonia",
    "Atelectasis",
    "Pneumothorax",
    "Pleural Effusion",
    "Pleural Other",
    "Fracture",
    "Support Devices",
)
_VIEW_CODE = "viewcodesequence_codemeaning"


@dataclass(slots=True)
class Visit:
    """One study, as the metadata table gives it."""

    patient: str
    time: datetime | date | None
    origin: str
    views: dict[str, str] = field(default_factory=dict)
    """By dicom_id."""


def find_table(root: Path, kind: str) -> Path | None:
    """Find the release's table of that kind, gzipped or not, or converted to Parquet."""
    endings = ("csv.gz", "csv", "CSV", "parquet")
    files = (file for suffix in endings for file in sorted(root.glob(f"mimic-cxr-*-{kind}.{suffix}")))
    return next((file for file in files if file.is_file()), None)


def read_visits(file: Path, reading: Reading, bad_records: BadRecords) -> dict[str, Visit]:
    """Read the metadata table, which has a row for each image, into visits by study id."""
    visits: dict[str, Visit] = {}
    view_of = cache(coded_view)
    columns = ("dicom_id", "subject_id", "study_id", "viewposition", "studydate", "studytime")
    for origin, row in rows(file, reading, *columns, optional=[_VIEW_CODE]):
        with bad_records.noting(normalise_cell(row["study_id"]), origin):
            key, patient = number_id(row, "study_id"), number_id(row, "subject_id")
            if not (image := row["dicom_id"].strip()):
                raise BadRecord("It has no dicom_id.")
            if key not in visits:
                visits[key] = Visit(patient, _time(row["studydate"], row["studytime"]), origin)
            elif visits[key].patient != patient:
                raise BadRecord(f"Study {key} belongs to another patient in {visits[key].origin}.")
            visits[key].views[image] = view_of(row["viewposition"]) or view_of(row.get(_VIEW_CODE, ""))
    return visits


def _time(day: str, clock: str) -> datetime | date | None:
    """Parse StudyDate and StudyTime. The time is HHMMSS.fff stored as a number: 08:05:56 is 80556, 00:00:03 is 3."""
    if not normalise_cell(day):
        return None
    try:
        if not normalise_cell(clock):
            return date.fromisoformat(normalise_cell(day))
        hours, rest = divmod(float(normalise_cell(clock).replace(",", ".")), 10000)
        minutes, seconds = divmod(rest, 100)
        if not (0 <= hours < 24 and minutes < 60 and seconds < 61):
            raise ValueError(clock)
        return datetime.fromisoformat(normalise_cell(day)) + timedelta(hours=hours, minutes=minutes, seconds=seconds)
    except (ValueError, OverflowError) as error:
        raise BadRecord(
            f"StudyDate '{day}' and StudyTime '{clock}' should look like 21800506 and 80556.875."
        ) from error


def read_splits(file: Path, reading: Reading, bad_records: BadRecords) -> dict[str, str]:
    """Read each study's split."""
    splits: dict[str, str] = {}
    for origin, row in rows(file, reading, "study_id", "split"):
        with bad_records.noting(normalise_cell(row["study_id"]), origin):
            key, split = number_id(row, "study_id"), record_split(row["split"])
            if split is None:
                raise BadRecord("It has no split.")
            if splits.setdefault(key, split) != split:
                raise BadRecord(f"Study {key} is in {split} here, and in {splits[key]} in an earlier row.")
    return splits


def read_labels(file: Path, reading: Reading, bad_records: BadRecords) -> dict[str, dict[str, State]]:
    """Read each study's labels, without the unmentioned ones."""
    columns = {name.lower().replace(" ", "_"): name for name in FINDINGS}
    labels: dict[str, dict[str, State]] = {}
    for origin, row in rows(file, reading, "study_id", *columns):
        with bad_records.noting(normalise_cell(row["study_id"]), origin):
            labels[number_id(row, "study_id")] = {
                name: state
                for key, name in columns.items()
                if row[key] and (state := label_state(row[key])) is not State.UNMENTIONED
            }
    return labels
