"""A folder of DICOM files, as a PACS or a patient's disc exports it."""

import os
import re
import warnings
from collections import defaultdict
from collections.abc import Iterator, Mapping, MutableSequence
from dataclasses import dataclass, replace
from datetime import date, datetime
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

from mrg.plugins.datasets.cov_ctr import CovCtr
from mrg.plugins.datasets.covid_cxr import CovidCxr
from mrg.plugins.datasets.mimic_cxr import MimicCxr
from mrg.plugins.datasets.open_i import OpenI
from mrg.plugins.datasets.open_i_kaggle import OpenIKaggle
from mrg.plugins.datasets.r2gen import R2Gen
from mrg.sdk import (
    Content,
    Data,
    Dataset,
    Description,
    Excluded,
    Identity,
    MrgError,
    Problem,
    Reading,
    Study,
    describe_file,
    identity_of,
    is_dicom_file,
    patient_keys,
    read_table,
    reasons_to_pass_over,
    rejected_by,
    study_patient,
    view_order,
)

if TYPE_CHECKING:  # Every layout is loaded to recognise a path, so pydicom is imported where it is used.
    import pydicom

_OTHER_LAYOUTS = (OpenI, OpenIKaggle, R2Gen, MimicCxr, CovCtr, CovidCxr)
"""These know the reports too, so a folder of theirs is theirs even if its images are DICOM."""
_FILES_SAMPLED = 1000
_SHARED_ID = (
    "Another study has this patient id with another name, birth date or sex, and is taken for another patient's. "
    "If they are one patient, give them one patient_id in a manifest, lest they fall into different splits."
)
_INDICATION_TAGS = (
    "AdditionalPatientHistory",
    "ReasonForStudy",
    "ReasonForTheRequestedProcedure",
    "AdmittingDiagnosesDescription",
)


@dataclass(frozen=True, slots=True)
class Tags:
    """What the header of one DICOM file says about its study."""

    file: Path
    description: Description
    instance: str
    study: str
    identity: Identity
    accession: str
    day: str
    clock: str
    indications: tuple[str, ...]
    order: tuple[int, int]
    rejects: Mapping[str, str]
    """If the file is a rejection note, its reason by the UID of each instance that it rejects."""

    def time(self) -> datetime | date | None:
        """Parse the study's date and time. Raises ValueError if the tags are malformed."""
        from pydicom.valuerep import DA, TM

        # Old equipment writes 2021.03.04 and 08:05:56.
        day, clock = DA(self.day.replace(".", "").replace("-", "")), TM(self.clock.replace(":", ""))
        if day is None:
            return None
        return date(day.year, day.month, day.day) if clock is None else datetime.combine(day, clock)


def read_tags(file: Path) -> Tags:
    """Read the header of a DICOM file, with or without a preamble."""
    import pydicom

    with warnings.catch_warnings():
        # pydicom warns of every value that bends the standard. Those that matter here are checked by their users.
        warnings.filterwarnings("ignore", "Invalid value for VR|The value length")
        header = pydicom.dcmread(file, force=True, stop_before_pixels=True)
        holders = [header, *(header.get("RequestAttributesSequence") or ())]
        return Tags(
            file=file,
            description=describe_file(header),
            instance=_text(header, "SOPInstanceUID"),
            study=_text(header, "StudyInstanceUID"),
            identity=identity_of(header),
            accession=_text(header, "AccessionNumber"),
            day=_text(header, "StudyDate"),
            clock=_text(header, "StudyTime"),
            indications=tuple(text for tag in _INDICATION_TAGS for holder in holders if (text := _text(holder, tag))),
            order=(_number(header, "SeriesNumber"), _number(header, "InstanceNumber")),
            rejects=rejected_by(header),
        )


def _text(holder: "pydicom.Dataset", keyword: str) -> str:
    value = holder.get(keyword)
    values = value if isinstance(value, MutableSequence) else [value]
    # pydicom leaves in the escape sequence of ISO 2022 IR 58.
    return " ".join(word for part in values if part is not None for word in str(part).replace("\x1b$)A", "").split())


def _number(holder: "pydicom.Dataset", keyword: str) -> int:
    text = _text(holder, keyword)
    return int(text) if text.isdecimal() else 0


class DicomFolder(Dataset):
    """DICOM files at any depth and under any names, made into studies by their own tags, for drafting.

    The study is StudyInstanceUID, the patient PatientID, the time StudyDate and StudyTime, and the view ViewPosition
    or ViewCodeSequence. The indication joins the patient history, the reasons for the study and the admitting
    diagnosis. There are no reports: `mrg data join` adds them by the column `accession`, which is AccessionNumber.
    Files that are not DICOM images, rejected images, scouts and pages of text are counted as excluded.
    """

    writes_drafts = False

    @classmethod
    def recognises(cls, path: Path) -> bool:
        if not path.is_dir() or any(layout.recognises(path) for layout in _OTHER_LAYOUTS):
            return False
        sample = (file for file in islice(_files(path), _FILES_SAMPLED) if os.access(file, os.R_OK))
        return any(map(is_dicom_file, sample)) and not any(map(_is_manifest, path.iterdir()))

    def read(self, path: Path) -> Data:
        if not path.is_dir():
            raise MrgError(f"{path} is not a folder. This layout is a folder of DICOM files.")
        data = Data([])
        studies = [pair for images in _images_by_study(data, path) if (pair := _study(data, images, path))]
        patients = patient_keys([identity for _, identity in studies])
        for (study, _), key in zip(studies, patients, strict=True):
            data.studies.append(replace(study, patient=key or study.id))
            if re.search(r"#\d+/", key):
                data.problems.append(Problem(_SHARED_ID, study.id, study.origin, error=False))
        return data


def _images_by_study(data: Data, root: Path) -> list[list[Tags]]:
    """Return each study's images in order, and record every other file in `data`."""
    copies: dict[tuple[str, str | Path], list[Tags]] = defaultdict(list)
    rejected: dict[str, str] = {}
    for file in _files(root, data.problems):
        name = file.relative_to(root).as_posix()
        try:
            tags = read_tags(file) if is_dicom_file(file) else None
        except Exception as error:  # A damaged header makes pydicom raise nearly any built-in error.
            data.excluded.append(Excluded(name, "unreadable file"))
            data.problems.append(Problem(f"The DICOM header cannot be read: {error}", name, name))
            continue
        if tags is None:
            data.excluded.append(Excluded(name, "not a DICOM file"))
        elif tags.description.content is Content.NO_IMAGE:
            rejected |= tags.rejects
            data.excluded.append(Excluded(name, "a rejection note" if tags.rejects else Content.NO_IMAGE.value))
        elif not tags.study:
            data.excluded.append(Excluded(name, "a DICOM image without a StudyInstanceUID"))
        else:
            copies[tags.study, tags.instance or file].append(tags)
    studies: dict[str, list[Tags]] = defaultdict(list)
    for same in copies.values():
        # A copy that was cut short still has a sound header.
        left = sorted(same, key=lambda tags: -tags.file.stat().st_size)
        if not (withdrawn := rejected.get(left[0].instance)):
            studies[left[0].study].append(left.pop(0))
        names = (tags.file.relative_to(root).as_posix() for tags in left)
        data.excluded += [Excluded(name, withdrawn or "a second copy of a DICOM image") for name in names]
    return [
        sorted(images, key=lambda tags: (view_order(tags.description.view), tags.order)) for images in studies.values()
    ]


def _files(folder: Path, problems: list[Problem] | None = None) -> Iterator[Path]:
    def cannot_list(error: OSError) -> None:
        if problems is not None:
            problems.append(Problem(f"The folder cannot be listed: {error.strerror}.", origin=str(error.filename)))

    for parent, folders, files in os.walk(folder, onerror=cannot_list):
        folders.sort()
        yield from (Path(parent, name) for name in sorted(files))


def _is_manifest(file: Path) -> bool:
    if not file.name.lower().removesuffix(".gz").endswith((".csv", ".tsv", ".jsonl", ".xlsx", ".parquet", ".pq")):
        return False
    try:
        return {"study_id", "images"} <= set(read_table(file, expect=("study_id", "images"), reading=Reading()).columns)
    except MrgError:
        return False  # It is then counted among the files that are not DICOM.


def _study(data: Data, images: list[Tags], root: Path) -> tuple[Study, Identity] | None:
    """Make a study of its images, and say whose it is. What is left out or wrong is recorded in `data`."""
    reasons = list(zip(images, reasons_to_pass_over([tags.description for tags in images]), strict=True))
    data.excluded += [Excluded(tags.file.relative_to(root).as_posix(), reason) for tags, reason in reasons if reason]
    if not (images := [tags for tags, reason in reasons if not reason]):
        return None
    key, origin = images[0].study, images[0].file.relative_to(root).as_posix()
    try:
        identity = study_patient(tags.identity for tags in images)
    except MrgError as error:
        data.excluded.append(Excluded(key, "its images name different patients"))
        data.problems.append(Problem(str(error), key, origin))
        return None
    dated = next((tags for tags in images if tags.day), images[0])
    try:
        time = dated.time()
    except ValueError:
        time = None
        message = f"StudyDate '{dated.day}' and StudyTime '{dated.clock}' are no date and time, so the study has none."
        data.problems.append(Problem(message, key, origin, error=False))
    views = tuple(tags.description.view for tags in images)
    study = Study(
        id=key,
        patient=key,
        images=tuple(tags.file for tags in images),
        views=views if any(views) else (),
        indication=" ".join(dict.fromkeys(text for tags in images for text in tags.indications)),
        time=time,
        origin=origin,
        columns={"accession": "|".join(dict.fromkeys(tags.accession for tags in images if tags.accession))},
    )
    return study, identity
