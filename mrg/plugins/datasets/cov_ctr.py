"""COV-CTR: chest CT slices from papers on COVID-19, with reports in Chinese and English."""

import re
from pathlib import Path
from typing import Literal

from mrg.plugins.datasets.records import BadRecord, BadRecords, beside, is_or_holds, label_state, relative_path, rows
from mrg.sdk import Archive, Data, Dataset, Download, Excluded, Problem, State, Study

_FILE = "reports_ZH_EN.csv"
_IMAGE_SUFFIXES = (".png", ".jpg", ".jpeg")


def source_of(image_name: str) -> str:
    """Name the paper or figure that a slice was cut from. Its slices may show one patient, so they share a split."""
    stem = Path(image_name).stem
    # `<paper>-p<page>-<object>%<panel>`, or the Lancet's `PII<number>_<figure>%<panel>`.
    if paper := re.match(r".+(?=-p\d+-\d)|PII\w+?(?=[_%]|$)", stem):
        return paper[0]
    # `14%2.jpg` is a panel of `14.jpg`, while `14.png` is from another collection.
    return re.sub(r"%\d+$", "", stem) + Path(image_name).suffix


class CovCtr(Dataset):
    """COV-CTR from its unpacked archive: reports_ZH_EN.csv among the images.

    The patient is the source paper or figure, taken from the file name. The label `covid` is the COVID column.

    language: `en` gives findings only; `zh` gives findings and impression.
    duplicates: six images have two records that differ. `first` keeps the first of each; `drop` keeps neither.
    """

    writes_drafts = False
    download = Download(
        terms="COV-CTR (Li, Wang, Chang and Liang, arXiv:2006.03744), https://github.com/mlii0117/COV-CTR\n"
        "No licence is stated; the authors ask that you cite their paper. The images are from COVID-CT (UCSD), and "
        "their copyright stays with the papers that they were taken from.",
        archives=(
            Archive(
                "https://github.com/mlii0117/COV-CTR/raw/master/Datasets/COV-CTR%20with%20English%20reports.zip",
                holds={_FILE: 1, "*.[pj][np]*g": 746},
            ),
        ),
    )

    def __init__(self, *, language: Literal["en", "zh"] = "en", duplicates: Literal["first", "drop"] = "first") -> None:
        self._chinese, self._duplicates = language == "zh", duplicates

    @classmethod
    def recognises(cls, path: Path) -> bool:
        return is_or_holds(path, _FILE)

    def read(self, path: Path) -> Data:
        file = path if path.is_file() else beside(path, _FILE)
        records: dict[str, list[Study]] = {}
        bad_records = BadRecords()
        texts = ("findings", "impression") if self._chinese else ("reports_en",)
        for origin, row in rows(file, self.reading, "image_id", "covid", *texts):
            with bad_records.noting(relative_path(row["image_id"]), origin):
                study = self._study(row, file.parent, origin)
                records.setdefault(study.id, []).append(study)
        data = Data([], label_names=("covid",))
        for key, (first, *others) in records.items():
            differ = any(_content(other) != _content(first) for other in others)
            if differ and self._duplicates == "drop":
                data.excluded += [Excluded(key, "the image has records that differ")] * (1 + len(others))
                continue
            data.studies.append(first)
            data.excluded += [Excluded(key, "a second record of the same image")] * len(others)
            if differ:
                message = f"{others[0].origin} describes the same image differently. The first record is kept."
                data.problems.append(Problem(message, key, first.origin, error=False))
        images = sorted(entry.name for entry in file.parent.iterdir() if entry.suffix.lower() in _IMAGE_SUFFIXES)
        data.excluded += [Excluded(name, "the image has no record") for name in images if name not in records]
        return bad_records.applied_to(data)

    def _study(self, row: dict[str, str], folder: Path, origin: str) -> Study:
        name = relative_path(row["image_id"])
        if not name.lower().endswith(_IMAGE_SUFFIXES):
            raise BadRecord(f"image_id is '{name}', but should name a PNG or JPEG file.")
        covid = label_state(row["covid"])
        return Study(
            id=name,
            patient=source_of(name),
            images=(folder / name,),
            findings=row["findings" if self._chinese else "reports_en"].strip(),
            impression=row["impression"].strip() if self._chinese else "",
            labels={} if covid is State.UNMENTIONED else {"covid": covid},
            origin=origin,
        )


def _content(study: Study) -> tuple[object, ...]:
    return study.findings, study.impression, study.labels
