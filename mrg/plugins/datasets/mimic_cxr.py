"""MIMIC-CXR-JPG, with the reports of the separate MIMIC-CXR release, and R2Gen's and DeltaNet's cohorts."""

import zipfile
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import Literal

from mrg.plugins.datasets import r2gen_cohorts
from mrg.plugins.datasets.mimic_official import official_findings
from mrg.plugins.datasets.mimic_sections import Sections, parse_sections
from mrg.plugins.datasets.mimic_tables import FINDINGS, find_table, read_labels, read_splits, read_visits
from mrg.plugins.datasets.records import BadRecords
from mrg.sdk import Data, Dataset, Excluded, MrgError, Problem, Study, read_text

Section = Literal["findings", "impression", "both"]
PRIORS = {"multi-visit": 3, "latest-two": 1}
_MAX_REPORT_BYTES = 10**6
_Lookup = Callable[[str], str | None]


class MimicCxr(Dataset):
    """MIMIC-CXR-JPG 2.x: its tables and files/, with the official split, times, views and labels.

    The indication is the clinical history, reason for examination and indication, joined. An addendum joins the target.

    reports: the folder that holds the reports' files/, or mimic-cxr-reports.zip; absolute or relative to the data.
      By default they are looked for among the images, in mimic-cxr-reports/ and in that zip file.
    last_paragraph: take the closing paragraphs as the findings of a report that has neither findings nor impression,
      and follow the data set's authors in their exceptions for 54 studies.
    labels: which of the release's label tables to read.
    cohort: `r2gen` makes a study of each image whose report has findings by the official section rules, without
      impression or addendum. `multi-visit` keeps the latest four studies of each patient who has as many, and
      `latest-two` the latest two (DeltaNet's cohorts). Only the latest is scored; the others train and serve as
      history.
    cohort_needs: the section that a study must have, besides a frontal image, to count in DeltaNet's cohorts. Match
      it to the recipe's target.
    """

    writes_drafts = False

    def __init__(
        self,
        *,
        reports: Path | None = None,
        labels: Literal["chexpert", "negbio", "none"] = "chexpert",
        cohort: Literal["all", "r2gen", "multi-visit", "latest-two"] = "all",
        cohort_needs: Section = "findings",
        last_paragraph: bool = False,
    ) -> None:
        if cohort == "r2gen" and (last_paragraph or cohort_needs != "findings"):
            option = "last_paragraph" if last_paragraph else "cohort_needs"
            raise MrgError(f"The cohort 'r2gen' has the official findings only. Leave the option '{option}' out.")
        self._last_paragraph = last_paragraph
        self._reports, self._labels, self._cohort, self._cohort_needs = reports, labels, cohort, cohort_needs

    @classmethod
    def recognises(cls, path: Path) -> bool:
        return path.is_dir() and find_table(path, "metadata") is not None

    def read(self, path: Path) -> Data:
        bad_records = BadRecords()
        visits = read_visits(_table(path, "metadata"), self.reading, bad_records)
        splits = read_splits(_table(path, "split"), self.reading, bad_records)
        data, labels = Data([]), {}
        if self._labels != "none":
            table = _table(path, self._labels, " To do without, set data.options.labels to none.")
            labels = read_labels(table, self.reading, bad_records)
            data.label_names = FINDINGS
            if unlabelled := len(visits.keys() - labels.keys()):
                message = f"The {self._labels} table lacks {unlabelled:,} of the studies, so they have no labels."
                data.problems.append(Problem(message, origin=str(path), error=False))
        stems = {key: f"files/p{visit.patient[:2]}/p{visit.patient}/s{key}" for key, visit in visits.items()}
        with self._open_reports(path) as report_of:
            texts = {key: self._sections(key, report_of(f"{stem}.txt")) for key, stem in stems.items()}
        if not any(texts.values()):
            message = (
                "No reports were found. They are in the separate MIMIC-CXR release: put mimic-cxr-reports.zip in "
                "this folder, or name their place in data.options.reports."
            )
            if self._cohort == "r2gen":
                raise MrgError(f"The cohort 'r2gen' is chosen by the reports. {message}")
            # Drafting needs no reports, so the studies stay.
            data.problems.append(Problem(message, origin=str(path), error=False))
            texts = dict.fromkeys(texts, Sections())
        for key, visit in visits.items():
            sections = texts[key]
            if sections is None or key not in splits:
                data.excluded.append(Excluded(key, "no report file" if sections is None else "not in the split table"))
                continue
            study = Study(
                id=key,
                patient=visit.patient,
                images=tuple(path / f"{stems[key]}/{image}.jpg" for image in visit.views),
                views=tuple(visit.views.values()) if any(visit.views.values()) else (),
                findings=sections.findings,
                impression=sections.impression,
                indication=sections.history,
                time=visit.time,
                split=splits[key],
                labels=labels.get(key, {}),
                origin=visit.origin,
                columns={"addendum": sections.addendum} if sections.addendum else {},
            )
            data.studies.append(study)
        data.excluded += [Excluded(key, "not in the metadata table") for key in splits if key not in visits]
        data = bad_records.applied_to(data)
        if self._cohort == "r2gen":
            return _named_as_r2gen(_by_image(data), path)
        name = "all studies"
        if self._cohort != "all":
            data = keep_cohort(data, PRIORS[self._cohort], self._cohort_needs)
            name = f"{self._cohort} patients with {self._cohort_needs.replace('both', 'findings and impression')}"
        return replace(
            data, cohort=f"MIMIC-CXR, {name}, mrg's sections" + " and last paragraphs" * self._last_paragraph
        )

    def _sections(self, study: str, report: str | None) -> Sections | None:
        if report is None:
            return None
        sections = parse_sections(report, study, last_paragraph=self._last_paragraph)
        if self._cohort != "r2gen":
            return sections
        findings = official_findings(report, study)
        # The official rules can take a history for findings. As an input it would then be the answer.
        shares_text = sections.history in findings or findings in sections.history
        return Sections(findings, history="" if shares_text else sections.history)

    @contextmanager
    def _open_reports(self, root: Path) -> Iterator[_Lookup]:
        if self._reports is None:
            places = (root / "mimic-cxr-reports", root / "mimic-cxr-reports.zip")
            place = next((place for place in places if place.exists()), root)
        elif not (place := root / self._reports.expanduser()).exists():
            raise MrgError(f"The option 'reports' names {place}, which does not exist.")
        if place.is_dir():
            yield lambda name: read_text(file, self.reading) if (file := place / name).is_file() else None
            return
        try:
            # Read in place, so that no copy of restricted text is left in a cache.
            with zipfile.ZipFile(place) as archive:
                yield lambda name: _zipped(archive, name)
        except (zipfile.BadZipFile, zlib.error, UnicodeDecodeError) as error:
            raise MrgError(f"{place} is not a sound zip file of reports: {error}. Download it again.") from error


def _table(root: Path, kind: str, remedy: str = "") -> Path:
    if file := find_table(root, kind):
        return file
    raise MrgError(f"{root} lacks mimic-cxr-2.0.0-{kind}.csv.gz, which is part of MIMIC-CXR-JPG.{remedy}")


def _zipped(archive: zipfile.ZipFile, name: str) -> str | None:
    try:
        entry = archive.getinfo(name)
    except KeyError:
        return None
    if entry.file_size > _MAX_REPORT_BYTES:
        raise MrgError(f"{archive.filename}: {name} is larger than the limit of {_MAX_REPORT_BYTES:,} bytes.")
    return archive.read(entry).decode()


def _by_image(data: Data) -> Data:
    """Make a study of each image that has findings, under its dicom_id as in R2Gen's annotation.json.

    A study's images keep its patient and its one time, so that none of them can be retrieved as another's prior.
    """
    studies, excluded = [], list(data.excluded)
    for study in data.studies:
        for number, image in enumerate(study.images):
            if study.findings:
                views = tuple(filter(None, study.views[number : number + 1]))
                studies.append(replace(study, id=image.stem, images=(image,), views=views, verbatim=True))
            else:
                excluded.append(Excluded(image.stem, "cohort: an image without official findings"))
    return replace(data, studies=studies, excluded=excluded)


def _named_as_r2gen(data: Data, path: Path) -> Data:
    """Give the data the published cohort's name if it has that cohort's sizes. Otherwise warn."""
    if (sizes := r2gen_cohorts.split_sizes(data.studies)) == r2gen_cohorts.MIMIC_SIZES:
        return replace(data, cohort=r2gen_cohorts.MIMIC)
    found, published = map(r2gen_cohorts.shown_sizes, (sizes, r2gen_cohorts.MIMIC_SIZES))
    message = (
        f"R2Gen's rules give {found} training, validation and test images here, but its published cohort has "
        f"{published}. Do not compare the scores with published ones."
    )
    warning = Problem(message, origin=str(path), error=False)
    return replace(data, cohort=f"MIMIC-CXR, R2Gen's rules, {found} images", problems=[warning, *data.problems])


def keep_cohort(data: Data, priors: int, needs: Section) -> Data:
    """Keep each patient's latest study, and the `priors` before it, which may train but are not scored.

    These are DeltaNet's cohorts (Wu et al. 2022, sections 4.2 and 4.4).
    """
    excluded = list(data.excluded)
    visits: dict[str, list[Study]] = defaultdict(list)
    for study in data.studies:
        # Judged before counting, or a patient could lose the target or a prior afterwards.
        if fault := _why_not_in_cohort(study, needs):
            excluded.append(Excluded(study.id, fault))
        else:
            visits[study.patient].append(study)
    studies = []
    for patient_studies in visits.values():
        *before, latest = sorted(patient_studies, key=lambda study: (study.time, study.id))
        history = [study for study in before if study.time != latest.time][-priors:]
        if len(history) < priors:
            reason = f"cohort: the patient has fewer than {priors + 1} visits"
            excluded += [Excluded(study.id, reason) for study in patient_studies]
            continue
        studies += [*(replace(study, scored=False) for study in history), latest]
        kept = {study.id for study in history}
        reason = f"cohort: not among the patient's latest {priors + 1} visits"
        excluded += [Excluded(study.id, reason) for study in before if study.id not in kept]
    return replace(data, studies=studies, excluded=excluded)


def _why_not_in_cohort(study: Study, needs: Section) -> str | None:
    if "frontal" not in study.views:
        return "cohort: no frontal image"
    if not isinstance(study.time, datetime):
        return "cohort: no date and time"
    for section in ("findings", "impression"):
        if needs in (section, "both") and not getattr(study, section):
            return f"cohort: no {section}"
    return None
