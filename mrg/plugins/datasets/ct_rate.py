"""CT-RATE: chest CT volumes without contrast, with reports translated into English (Hamamci et al., 2024)."""

import re
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path

from mrg.plugins.datasets.records import BadRecord, BadRecords, label_state, relative_path, rows
from mrg.sdk import (
    Data,
    Dataset,
    Excluded,
    MrgError,
    Problem,
    State,
    Study,
    counted,
    normalise_cell,
    read_text,
)

_REPORTS = "radiology_text_reports"
_TABLE_PREFIX = {"train": "train", "valid": "validation"}
"""For each part, how its tables of reports and metadata are named. Its other files bear the part's own name."""
_KEY = "volumename"
_VOLUME = re.compile(r"((train|valid)_([0-9]+)_[a-z]+)_([0-9]+)(?:\.nii(?:\.gz)?)?")
_LABELS = (
    *("medical_material", "arterial_wall_calcification", "cardiomegaly", "pericardial_effusion"),
    *("coronary_artery_wall_calcification", "hiatal_hernia", "lymphadenopathy", "emphysema", "atelectasis"),
    *("lung_nodule", "lung_opacity", "pulmonary_fibrotic_sequela", "pleural_effusion", "mosaic_attenuation_pattern"),
    *("peribronchial_thickening", "consolidation", "bronchiectasis", "interlobular_septal_thickening"),
)
_HEADERS_COMPARED = 16
_UNCORRECTED = (
    "CT-RATE's first release lacks the spacing, the orientation and the rescale to Hounsfield units in its headers, so "
    "its pictures would be wrong. Download the corrected volumes, in train_fixed and valid_fixed."
)

_Row = tuple[str, dict[str, str]]
"""A row of a table, after its origin."""


@dataclass(frozen=True, order=True)
class _Volume:
    """One reconstruction of one scan, as in `valid_53_a_1`."""

    scan: str
    part: str
    patient_number: int
    number: int

    @classmethod
    def named(cls, text: str) -> "_Volume":
        if not (match := _VOLUME.fullmatch(relative_path(text).rpartition("/")[2].lower())):
            raise BadRecord(f"'{text}' does not name a volume as train_1_a_1.nii.gz does.")
        return cls(match[1], match[2], int(match[3]), int(match[4]))

    @property
    def patient(self) -> str:
        """The patients of each part are numbered from 1."""
        return self.scan.rpartition("_")[0]

    def file(self, folder: Path) -> Path | None:
        """Find it in the folder of its part, packed as it is published, or unpacked."""
        stem = folder / self.patient / self.scan / f"{self.scan}_{self.number}"
        return next(filter(Path.is_file, (stem.with_suffix(".nii.gz"), stem.with_suffix(".nii"))), None)


@dataclass
class _Tables:
    """What the tables of one part say of each volume."""

    reports: dict[_Volume, _Row]
    metadata: dict[_Volume, _Row] = field(default_factory=dict)
    labels: dict[_Volume, _Row] = field(default_factory=dict)
    no_chest: set[_Volume] = field(default_factory=set)

    def fault(self, volume: _Volume) -> str:
        """Say why a reconstruction cannot be used, or return ""."""
        if volume in self.no_chest:
            return "not a scan of the chest"
        if volume in self.metadata and normalise_cell(self.metadata[volume][1]["zspacing"]).lower() in ("", "nan"):
            return "no slice spacing"
        return ""


class CtRate(Dataset):
    """CT-RATE as Hugging Face has it: the folder `dataset`, or the one that holds it. Part of it will do.

    A study is one scan. Of its reconstructions, the lowest-numbered one in train_fixed or valid_fixed is read, unless
    it is in a no_chest list or has no slice spacing. The uncorrected folders train and valid are never read.
    The published validation set is the test split. The labels are those that CT-RATE's text classifier predicted.

    val_every: a training patient whose number is a multiple of this validates.
    """

    writes_drafts = False

    def __init__(self, *, val_every: int = 20) -> None:
        if val_every < 2:
            raise MrgError(f"val_every must be 2 or more, not {val_every}.")
        self._val_every = val_every

    @classmethod
    def recognises(cls, path: Path) -> bool:
        return any(_reports_table(_root(path), part).is_file() for part in _TABLE_PREFIX)

    def read(self, path: Path) -> Data:
        root, data, bad_records = _root(path), Data([]), BadRecords()
        parts = [
            part for part in _TABLE_PREFIX if _reports_table(root, part).is_file() or (root / f"{part}_fixed").is_dir()
        ]
        uncorrected = 0
        for part in parts or _TABLE_PREFIX:
            tables, scans = self._tables(root, part, bad_records), defaultdict(list)
            data.label_names = _LABELS if tables.labels else ()
            for volume in sorted(tables.reports):
                scans[volume.scan].append(volume)
            read: dict[Path, _Volume] = {}
            for scan, volumes in scans.items():
                if not (usable := [volume for volume in volumes if not tables.fault(volume)]):
                    data.excluded.append(Excluded(scan, tables.fault(volumes[0])))
                    continue
                found = ((volume, file) for volume in usable if (file := volume.file(root / f"{part}_fixed")))
                volume, file = next(found, (usable[0], None))
                read |= {file: volume} if file else {}
                uncorrected += not file and any(volume.file(root / part) for volume in usable)
                with bad_records.noting(scan, tables.reports[volume][0]):
                    data.studies.append(self._study(volume, file, tables))
            _refuse_uncorrected(read, tables)
        data.problems += _download_problems(data.studies, uncorrected)
        return bad_records.applied_to(data)

    def _tables(self, root: Path, part: str, bad_records: BadRecords) -> _Tables:
        """Read a part's tables. Without its volumes, the reports are enough."""

        def by_volume(file: Path, *columns: str, optional: tuple[str, ...] = ()) -> dict[_Volume, _Row]:
            found: dict[_Volume, _Row] = {}
            for origin, row in rows(file, self.reading, _KEY, *columns, optional=optional):
                with bad_records.noting("", origin):
                    if (volume := _Volume.named(row[_KEY])).part != part:
                        raise BadRecord(f"{row[_KEY]} is of the part '{volume.part}', but this table is of '{part}'.")
                    row = {column: row.get(column, "") for column in (*columns, *optional)}
                    if found.setdefault(volume, (origin, row))[1] != row:
                        message = f"{found[volume][0]} describes the same volume differently."
                        bad_records.add(volume.scan, origin, BadRecord(message))
            if not found:
                raise MrgError(f"{file} has no row that names a volume. Download it again.")
            return found

        texts = ("clinicalinformation_en", "technique_en")
        tables = _Tables(by_volume(_reports_table(root, part), "findings_en", "impressions_en", optional=texts))
        has_volumes = (root / f"{part}_fixed").is_dir()
        if (file := root / "metadata" / f"{_TABLE_PREFIX[part]}_metadata.csv").is_file() or has_volumes:
            tables.metadata = by_volume(file, "xyspacing", "zspacing", "studydate")
        if (folder := root / "multi_abnormality_labels").is_dir():
            tables.labels = by_volume(folder / f"{part}_predicted_labels.csv", *_LABELS)
        if (file := root / "metadata" / f"no_chest_{part}.txt").is_file():
            for number, line in enumerate(read_text(file, self.reading).splitlines(), 1):
                with bad_records.noting("", f"{file.name} line {number}"):
                    tables.no_chest.update([_Volume.named(line)] if line.strip() else [])
        elif has_volumes:
            raise MrgError(f"{file} is missing. Download it: it lists the volumes that show the head, not the chest.")
        return tables

    def _study(self, volume: _Volume, file: Path | None, tables: _Tables) -> Study:
        origin, row = tables.reports[volume]
        for name, table in (("metadata", tables.metadata), ("labels", tables.labels)):
            if table and volume not in table:
                raise BadRecord(f"The table of {name} has no row for this volume. Download that table again.")
        texts = {column: _given(cell) for column, cell in row.items()}
        states = {name: label_state(cell) for name, cell in tables.labels.get(volume, ("", {}))[1].items()}
        validates = volume.patient_number % self._val_every == 0
        return Study(
            id=volume.scan,
            patient=volume.patient,
            images=(file,) if file else (),
            findings=texts["findings_en"],
            impression=texts["impressions_en"],
            indication=texts["clinicalinformation_en"],
            time=_study_date(*tables.metadata[volume]) if volume in tables.metadata else None,
            split="test" if volume.part == "valid" else "val" if validates else "train",
            labels={name: state for name, state in states.items() if state is not State.UNMENTIONED},
            origin=origin,
            columns={"technique": texts["technique_en"]},
        )


def _root(path: Path) -> Path:
    return path / "dataset" if (path / "dataset" / _REPORTS).is_dir() else path


def _reports_table(root: Path, part: str) -> Path:
    return root / _REPORTS / f"{_TABLE_PREFIX[part]}_reports.csv"


def _given(cell: str) -> str:
    """Return a section's text, or "" for the words that stand for a missing one."""
    return "" if cell.strip().rstrip(". ").lower() == "not given" else cell.strip()


def _study_date(origin: str, row: dict[str, str]) -> date | None:
    try:
        return date.fromisoformat(text) if (text := normalise_cell(row["studydate"])) else None
    except ValueError as error:
        raise BadRecord(f"StudyDate is '{row['studydate']}' in {origin}, but should be as in 20210427.") from error


def _refuse_uncorrected(files: dict[Path, _Volume], tables: _Tables) -> None:
    """Look into a few headers for volumes of the first release that were put in a corrected folder."""
    import nibabel  # It is slow to import.

    for file in list(files)[:: max(1, len(files) // _HEADERS_COMPARED)]:
        origin, row = tables.metadata.get(files[file], ("", {"xyspacing": ""}))
        stated, spacing = re.search(r"[0-9]+(\.[0-9]+)?", row["xyspacing"]), ()
        with suppress(Exception):  # The data check names a damaged file.
            spacing = nibabel.load(file).header.get_zooms()[:3]  # type: ignore[attr-defined]
        if stated and float(stated[0]) != 1 and spacing == (1, 1, 1):
            raise MrgError(f"{file} has voxels of 1 mm, but {origin} gives {row['xyspacing']}. {_UNCORRECTED}")


def _download_problems(studies: list[Study], uncorrected: int) -> list[Problem]:
    """Account for the scans without a volume. They are left out of any job that reads images."""
    lacking, problems = sum(not study.images for study in studies), []
    if uncorrected:
        message = f"Found only in the folders train and valid: {counted(uncorrected, 'scan')}. {_UNCORRECTED}"
        problems.append(Problem(message, error=lacking == len(studies)))
    if lacking > uncorrected:
        message = f"Not downloaded: the volumes of {lacking - uncorrected:,} of the {counted(len(studies), 'scan')}."
        problems.append(Problem(message, error=False))
    return problems
