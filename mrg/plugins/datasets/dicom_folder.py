"""A folder of DICOM files, as a PACS or a patient's disc exports it."""

import os
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from mrg.plugins.datasets.cov_ctr import CovCtr
from mrg.plugins.datasets.covid_cxr import CovidCxr
from mrg.plugins.datasets.dicom_tags import Tags, read_tags
from mrg.plugins.datasets.mimic_cxr import MimicCxr
from mrg.plugins.datasets.open_i import OpenI
from mrg.plugins.datasets.open_i_kaggle import OpenIKaggle
from mrg.plugins.datasets.r2gen import R2Gen
from mrg.sdk import Data, Dataset, Excluded, MrgError, Problem, Study, read_table

# These know the reports too, so a folder of theirs is theirs even if its images are DICOM.
_OTHER_LAYOUTS = (OpenI, OpenIKaggle, R2Gen, MimicCxr, CovCtr, CovidCxr)
_FILES_SAMPLED = 1000


class DicomFolder(Dataset):
    """DICOM files at any depth and under any names, made into studies by their own tags, for drafting.

    The study is StudyInstanceUID, the patient PatientID, the time StudyDate and StudyTime, and the view ViewPosition
    or ViewCodeSequence. The indication joins the patient history, the reasons for the study and the admitting
    diagnosis. There are no reports. Files that are not DICOM images are counted as excluded.
    """

    @classmethod
    def recognises(cls, path: Path) -> bool:
        if not path.is_dir() or any(layout.recognises(path) for layout in _OTHER_LAYOUTS):
            return False
        sample = (file for file in islice(_files(path), _FILES_SAMPLED) if os.access(file, os.R_OK))
        return any(map(_is_dicom, sample)) and not any(map(_is_manifest, path.iterdir()))

    def read(self, path: Path) -> Data:
        if not path.is_dir():
            raise MrgError(f"{path} is not a folder. This layout is a folder of DICOM files.")
        data = Data([])
        copies: dict[tuple[str, str | Path], list[Tags]] = defaultdict(list)
        for file in _files(path, data.problems):
            name = file.relative_to(path).as_posix()
            try:
                tags = read_tags(file) if _is_dicom(file) else None
            except Exception as error:  # A damaged header makes pydicom raise nearly any built-in error.
                data.excluded.append(Excluded(name, "unreadable file"))
                data.problems.append(Problem(f"The DICOM header cannot be read: {error}", name, name))
                continue
            if tags is None:
                data.excluded.append(Excluded(name, "not a DICOM file"))
            elif not tags.is_image:
                data.excluded.append(Excluded(name, "a DICOM file without an image"))
            elif not tags.study:
                data.excluded.append(Excluded(name, "a DICOM image without a StudyInstanceUID"))
            else:
                copies[tags.study, tags.instance or file].append(tags)
        studies: dict[str, list[Tags]] = defaultdict(list)
        for same in copies.values():
            # A copy that was cut short still has a sound header.
            kept, *others = sorted(same, key=lambda tags: -tags.file.stat().st_size)
            studies[kept.study].append(kept)
            names = (tags.file.relative_to(path).as_posix() for tags in others)
            data.excluded += [Excluded(name, "a second copy of a DICOM image") for name in names]
        for images in studies.values():
            _add_study(data, sorted(images, key=lambda tags: tags.order), path)
        return data


def _files(folder: Path, problems: list[Problem] | None = None) -> Iterator[Path]:
    def cannot_list(error: OSError) -> None:
        if problems is not None:
            problems.append(Problem(f"The folder cannot be listed: {error.strerror}.", origin=str(error.filename)))

    for parent, folders, files in os.walk(folder, onerror=cannot_list):
        folders.sort()
        yield from (Path(parent, name) for name in sorted(files))


def _is_dicom(file: Path) -> bool:
    if not file.is_file():
        return False
    with file.open("rb") as content:
        return content.read(132)[128:] == b"DICM"


def _is_manifest(file: Path) -> bool:
    if not file.name.lower().removesuffix(".gz").endswith((".csv", ".tsv", ".jsonl", ".xlsx")):
        return False
    try:
        return {"study_id", "images"} <= set(read_table(file, expect=("study_id", "images")).columns)
    except MrgError:
        return False  # It is then counted among the files that are not DICOM.


def _add_study(data: Data, images: list[Tags], root: Path) -> None:
    key, origin = images[0].study, images[0].file.relative_to(root).as_posix()
    patients = sorted({tags.patient for tags in images if tags.patient})
    if len(patients) > 1:
        data.excluded.append(Excluded(key, "its images name different patients"))
        data.problems.append(
            Problem(f"The study's images name different patients: {', '.join(patients)}.", key, origin)
        )
        return
    if processed := [tags for tags in images if not tags.raw]:
        raw = (tags.file.relative_to(root).as_posix() for tags in images if tags.raw)
        data.excluded += [Excluded(name, "the unprocessed twin of a DICOM image") for name in raw]
        images = processed
    dated = next((tags for tags in images if tags.day), images[0])
    try:
        time = dated.time()
    except ValueError:
        time = None
        message = f"StudyDate '{dated.day}' and StudyTime '{dated.clock}' are no date and time, so the study has none."
        data.problems.append(Problem(message, key, origin, error=False))
    study = Study(
        id=key,
        patient=patients[0] if patients else key,
        images=tuple(tags.file for tags in images),
        views=tuple(tags.view for tags in images) if any(tags.view for tags in images) else (),
        indication=" ".join(dict.fromkeys(text for tags in images for text in tags.indications)),
        time=time,
        origin=origin,
    )
    data.studies.append(study)
