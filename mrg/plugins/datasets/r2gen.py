"""R2Gen's annotation.json, the form in which many data sets are passed around."""

import re
from dataclasses import replace
from pathlib import Path
from typing import Literal

from pydantic import AliasChoices, Field

from mrg.plugins.datasets import r2gen_cohorts
from mrg.plugins.datasets.json_files import Entry, Id, Text, Texts, head, image_root, parse_entry, read_object
from mrg.plugins.datasets.records import BadRecord, BadRecords, record_split, relative_path
from mrg.sdk import Data, Dataset, Excluded, MrgError, Problem, Study

_FILE = "annotation.json"
_SPLIT_KEY = re.compile(r'"(train|val|test)[a-z]*"\s*:\s*\[\s*[{\]]', re.IGNORECASE)
_MIMIC_IMAGE = re.compile(r"p\d{8}/s\d{8}/[^/]+$")


class _Ids(Entry):
    id: Id = Field("", validation_alias=AliasChoices("id", "uid"))
    study_id: Id = ""


class _Entry(Entry):
    id: Id = Field(validation_alias=AliasChoices("id", "uid"), min_length=1)
    image_path: Texts
    findings: Text = Field("", validation_alias=AliasChoices("report", "finding", "findings"))
    impression: Text = ""
    indication: Text = ""
    patient: Id = Field("", validation_alias=AliasChoices("subject_id", "patient_id"))
    study_id: Id = ""


class R2Gen(Dataset):
    """Any data set as annotation.json, with lists under `train`, `val` and `test`, beside images/.

    An entry has `id` (or `uid`), `image_path` (a list or one path) and `report` (or `finding`), which is read as
    the findings. `subject_id` names the patient. Ids stay as they are. The form has no views or dates.

    per: `entry` makes a study of each entry, as published results do. The MIMIC form has an entry for each
      image; `study` joins those that share a `study_id`, under that id.
    images: the folder that image paths start from, absolute or relative to the JSON file.
    """

    writes_drafts = False

    def __init__(self, *, per: Literal["entry", "study"] = "entry", images: Path | None = None) -> None:
        self._per, self._images = per, images

    @classmethod
    def recognises(cls, path: Path) -> bool:
        return bool(_SPLIT_KEY.search(head(_file(path))))

    def read(self, path: Path) -> Data:
        file = _file(path)
        root = image_root(file, self._images)
        data, bad_records = Data([]), BadRecords()
        for name, entries in read_object(file, self.reading).items():
            try:
                split = record_split(name)
            except BadRecord:
                split = None
            if split is None:
                data.problems.append(Problem(f"'{name}' is no split; it was not read.", None, file.name, error=False))
                lost = range(1, len(entries) + 1) if isinstance(entries, list) else ()
                data.excluded += [Excluded(f"{name} entry {n}", "not under train, val or test") for n in lost]
            elif isinstance(entries, list):
                for number, entry in enumerate(entries, 1):
                    origin = f"{file.name} {name} entry {number}"
                    try:
                        data.studies.append(self._study(entry, split, root, origin))
                    except BadRecord as error:
                        bad_records.add(self._id_of_bad(entry), origin, error)
            else:
                raise MrgError(f"{file}: '{name}' must be a list of entries.")
        data.cohort = _cohort(data.studies)
        if self._per == "study":
            data.studies = _joined(data.studies, bad_records)
            data.cohort = data.cohort and f"{data.cohort}, joined by study"
        return bad_records.applied_to(data)

    def _id_of_bad(self, record: object) -> str:
        """Return a bad entry's study id, or "" if the id itself is bad."""
        try:
            ids = parse_entry(_Ids, record)
        except BadRecord:
            return ""
        return ids.study_id if self._per == "study" else ids.id

    def _study(self, record: object, split: str, root: Path, origin: str) -> Study:
        entry = parse_entry(_Entry, record)
        key = entry.study_id if self._per == "study" else entry.id
        if not key:
            raise BadRecord("It has no study_id, which the option 'per: study' needs.")
        return Study(
            id=key,
            patient=entry.patient or entry.study_id or key,
            images=tuple(root / relative_path(image) for image in entry.image_path if image),
            findings=entry.findings,
            impression=entry.impression,
            indication=entry.indication,
            split=split,
            origin=origin,
        )


def _file(path: Path) -> Path:
    return path / _FILE if path.is_dir() else path


def _cohort(entries: list[Study]) -> str:
    """Name the cohort, if the entries are MIMIC-CXR's or are R2Gen's selection of Open-I."""
    sizes = r2gen_cohorts.split_sizes(entries)
    if sizes == r2gen_cohorts.OPEN_I_SIZES and all(entry.id.startswith("CXR") for entry in entries):
        return r2gen_cohorts.OPEN_I
    if not any(_MIMIC_IMAGE.search(image.as_posix()) for entry in entries for image in entry.images):
        return ""
    # Some copies have R2Gen's images with other texts, such as the impression too.
    if sizes == r2gen_cohorts.MIMIC_SIZES:
        return f"{r2gen_cohorts.MIMIC}, with the texts of {_FILE}"
    return f"MIMIC-CXR, an {_FILE} of {r2gen_cohorts.shown_sizes(sizes)} entries"


def _joined(entries: list[Study], bad_records: BadRecords) -> list[Study]:
    studies: dict[str, Study] = {}
    for entry in entries:
        first = studies.setdefault(entry.id, entry)
        if (first.patient, first.findings, first.split) != (entry.patient, entry.findings, entry.split):
            fault = BadRecord(f"It shares a study_id with {first.origin}, but not its patient, text and split.")
            bad_records.add(entry.id, entry.origin, fault)
        studies[entry.id] = replace(first, images=tuple(dict.fromkeys(first.images + entry.images)))
    return list(studies.values())
