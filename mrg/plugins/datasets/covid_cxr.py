"""The COVID-19 image data collection (Cohen et al.), with its follow-up series."""

import filecmp
import re
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

from mrg.plugins.datasets.records import BadRecord, BadRecords, beside, relative_path, rows
from mrg.sdk import Archive, Data, Dataset, Download, Excluded, State, Study, normalise_cell, view_name

_FILE = "metadata.csv"
_COLUMNS = ("patientid", "offset", "finding", "view", "modality", "filename", "clinical_notes")
_UNKNOWN = ("", "?", "todo", "unknown")


class CovidCxr(Dataset):
    """The COVID-19 image data collection: metadata.csv beside images/.

    The report is the clinical note, and the time is `offset`, in days. A patient's images with the same offset and
    note make one study, named after the first. The label `covid` is from `finding`. CT rows, rows without a note,
    images that are absent and second copies of an image are excluded.
    """

    writes_drafts = False
    download = Download(
        terms="The COVID-19 image data collection (Cohen et al.), https://github.com/ieee8023/covid-chestxray-dataset"
        "\nEach image has its own licence, given in metadata.csv: CC BY-NC-SA, CC BY-NC-ND, CC BY, Apache 2.0 or "
        "none stated. Many allow no commercial use. Cite the collection.",
        archives=(
            Archive(
                "https://github.com/ieee8023/covid-chestxray-dataset/archive/refs/heads/master.zip",
                # The collection grows, so no count is known to be right.
                holds={_FILE: 1, "images/*": 1},
            ),
        ),
    )

    @classmethod
    def recognises(cls, path: Path) -> bool:
        file = path / _FILE if path.is_dir() else path
        if file.name != _FILE or not file.is_file():
            return False
        # The name is too common to go by. Dropping NULs lets these ASCII words show in UTF-16 too.
        with file.open("rb") as content:
            start = content.read(8192).replace(b"\0", b"").lower()
        return all(word in start for word in (b"patientid", b"offset", b"clinical"))

    def read(self, path: Path) -> Data:
        file = path if path.is_file() else beside(path, _FILE)
        images = file.parent / "images"
        # A copy without any images is for work on the text, so there a missing image excludes nothing.
        has_images = images.is_dir() and any(images.iterdir())
        data, bad_records = Data([], label_names=("covid",)), BadRecords()
        by_size: dict[int, list[Path]] = defaultdict(list)
        studies: dict[tuple[object, ...], Study] = {}
        for origin, row in rows(file, self.reading, *_COLUMNS):
            name = relative_path(row["filename"])
            if not name:
                data.excluded.append(Excluded(origin, "the row names no image"))
            elif row["modality"].strip().lower() == "ct":
                data.excluded.append(Excluded(name, "CT, not an X-ray"))
            elif not row["clinical_notes"].strip():
                data.excluded.append(Excluded(name, "no clinical notes"))
            elif has_images and not (images / name).is_file():
                data.excluded.append(Excluded(name, "the image is absent"))
            elif has_images and _is_copy(images / name, by_size):
                data.excluded.append(Excluded(name, "a copy of an earlier row's image"))
            else:
                with bad_records.noting(name, origin):
                    study = _study(row, name, images, origin)
                    key = (study.patient, study.time, " ".join(study.report.split()))
                    if first := studies.get(key):
                        study = replace(first, images=first.images + study.images, views=first.views + study.views)
                    studies[key] = study
        data.studies = [study if any(study.views) else replace(study, views=()) for study in studies.values()]
        return bad_records.applied_to(data)


def _is_copy(image: Path, by_size: dict[int, list[Path]]) -> bool:
    """Tell whether a file repeats one in `by_size`, and else add it. One picture is filed under two patients."""
    alike = by_size[image.stat().st_size]
    if any(filecmp.cmp(image, other, shallow=False) for other in alike):
        return True
    alike.append(image)
    return False


def _study(row: dict[str, str], name: str, images: Path, origin: str) -> Study:
    finding, view = normalise_cell(row["finding"]).lower(), normalise_cell(row["view"]).lower().rstrip(".")
    covid = State.POSITIVE if "covid" in finding else State.NEGATIVE
    return Study(
        id=name,
        patient=normalise_cell(row["patientid"]) or name,
        images=(images / name,),
        views=("" if view in _UNKNOWN else view_name(view),),
        report=row["clinical_notes"].strip(),
        time=_days(row["offset"]),
        labels={} if finding in _UNKNOWN else {"covid": covid},
        origin=origin,
    )


def _days(offset: str) -> float | None:
    if normalise_cell(offset).lower() in _UNKNOWN:
        return None
    if not re.fullmatch(r"[-+]?\d+([.,]\d\d?)?", normalise_cell(offset)):
        raise BadRecord(f"The offset '{offset}' is not a number of days. Write it like 5 or -2.5, or blank.")
    return float(normalise_cell(offset).replace(",", "."))
