"""Fetching a study, and its patient's earlier studies of the same kind with their reports."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from datetime import date, datetime
from pathlib import Path
from typing import Any, NamedTuple

from pydicom import Dataset, uid

from mrg.core import limits
from mrg.core.contracts.study import Study, is_earlier
from mrg.core.data.identity import UNDECODED, Identity, attribute_text, identity_of, is_placeholder
from mrg.core.data.messages import what_was_excluded
from mrg.core.data.views import view_rank, views_of
from mrg.core.errors import MrgError
from mrg.core.io.cells import shown
from mrg.core.recipes.recipe import Recipe
from mrg.core.registry.events import Events
from mrg.core.registry.options import make
from mrg.core.runs.study_input import StudyInput
from mrg.core.text import counted
from mrg.pacs.client import Archive, Match, TooLargeError, checked_uid
from mrg.pacs.reports import REPORT_CLASSES, is_machine_draft, is_verified, narrative

_NO_IMAGES = ("SR", "PR", "KO", "DOC", "SEG", "REG", "RTSTRUCT", "RTPLAN", "ECG", "AU")
_SAME = {"DX": "CR", "RG": "CR", "THORAX": "CHEST", "LUNG": "CHEST"}
"""Modalities and body parts that are one kind."""
_CHEST = re.compile(r"\b(?:CHEST|THORAX|CXR)\b|胸[部片]")
_ACCESSION = re.compile(r"[^*?\\\0-\x1f]{1,64}")
_UNSEARCHABLE = "Some archives cannot search for , & or +, or for letters outside their own character set."


class _Unusable(Exception):
    """Says why a study cannot be drafted, or serve as a prior."""


class _Kind(NamedTuple):
    modality: str
    body_part: str
    description: str

    @classmethod
    def of(cls, image: Dataset) -> "_Kind":
        texts = (attribute_text(image.get(key)).upper() for key in ("Modality", "BodyPartExamined", "StudyDescription"))
        modality, body_part, description = (_SAME.get(text, text) for text in texts)
        return cls(modality, body_part or ("CHEST" if _CHEST.search(description) else ""), description)

    def matches(self, other: "_Kind") -> bool:
        """Compare the modalities, and the body parts. A description stands in for a body part that is blank."""
        if self.modality != other.modality:
            return False
        if self.body_part and other.body_part:
            return self.body_part == other.body_part
        named = self.body_part in other.description.split() or other.body_part in self.description.split()
        return named or self.description == other.description


def _day(study: Study) -> str | None:
    return study.time.isoformat()[:10] if isinstance(study.time, date) else None


@dataclass(frozen=True)
class Fetched:
    """A study and its priors, latest first, as files. `notes` say what was passed over."""

    study: Study
    priors: list[Study]
    notes: list[str]
    to_view: Study | None = None
    """The latest earlier study of the kind, if it is not among the priors: a radiologist compares with it anyway."""

    def as_input(self, indication: str = "") -> StudyInput:
        """Return what the predictor takes. An `indication` replaces the header's."""
        study, priors = self.study, [(prior.images, prior.report) for prior in self.priors]
        name = study.columns["accession"] or study.id
        return StudyInput(study.images, study.views, indication or study.indication, priors, name)

    def summary(self) -> str:
        priors = ", ".join(f"{each.columns['accession'] or each.id} of {_day(each)}" for each in self.priors)
        return f"Fetched {counted(len(self.study.images), 'image')} and {counted(len(self.priors), 'prior')}" + (
            f": {priors}." if priors else "."
        )

    def as_json(self, more: Callable[[Path], dict[str, str]] = lambda _: {}) -> dict[str, Any]:
        """Describe what was fetched. `more` gives further fields for each image."""

        def facts(study: Study) -> dict[str, Any]:
            pairs = zip(study.images, views_of(study), strict=True)
            images = [{"name": path.name, "view": view, **more(path)} for path, view in pairs]
            return {
                "study_uid": study.id,
                "accession": study.columns["accession"],
                "date": _day(study),
                "images": images,
            }

        priors = [facts(prior) | {"report": prior.report} for prior in self.priors]
        found = {"indication": self.study.indication, "priors": priors, "notes": self.notes}
        return facts(self.study) | found | ({"to_view": facts(self.to_view)} if self.to_view else {})


def _is_searchable(text: str) -> bool:
    return text.isascii() and not re.search(r"[,&+]", text)


def find_study(archive: Archive, accession: str | None, study_uid: str | None) -> Match:
    """Find the one study that has this accession number or this UID."""
    if (accession is None) == (study_uid is None):
        raise MrgError("Give either an accession number or a study UID.")
    if study_uid is not None:
        what, found = f"the UID {study_uid}", archive.studies("StudyInstanceUID", checked_uid(study_uid.strip()))
    elif _ACCESSION.fullmatch(number := str(accession).strip()):
        what, found = f"the accession number {shown(number)}", archive.studies("AccessionNumber", number)
    else:
        raise MrgError(f"{shown(number)} is not an accession number: give one whole, without * or ?.")
    if not found:
        advice = "" if _is_searchable(accession or "") else f" {_UNSEARCHABLE} Give the study's UID."
        raise MrgError(f"The PACS has no study with {what}.{advice}")
    if len(found) > 1:
        listed = ", ".join(f"{each['StudyInstanceUID']} ({each['StudyDate'] or 'undated'})" for each in found[:5])
        raise MrgError(f"The PACS has {len(found)} studies with {what}. Give the UID of one: {listed}.")
    return found[0]


def _time(study: Match) -> date | None:
    day, clock = re.sub(r"\D", "", study["StudyDate"]), study["StudyTime"].replace(":", "").partition(".")[0]
    try:
        return datetime.fromisoformat(f"{day}T{clock}") if clock else date.fromisoformat(day)
    except ValueError:
        return None


def _images(instances: Sequence[Match]) -> list[Match]:
    """Select the images. Secondary captures, such as scanned reports and other tools' overlays, come last in line."""
    names = [(each, uid.UID(each["SOPClassUID"]).name) for each in instances if each["Modality"] not in _NO_IMAGES]
    images = [(each, name) for each, name in names if "Image Storage" in name or name == each["SOPClassUID"]]
    return [each for each, name in images if "Secondary Capture" not in name] or [each for each, _ in images]


@dataclass
class _Fetcher:
    archive: Archive
    folder: Path
    target: str
    most_images: int
    events: Events
    notes: list[str] = field(default_factory=list)

    def download(self, study: Match, images: Sequence[Match], first: Dataset) -> Study:
        """Save a study's images, of which `first` is here already, and read them as a DICOM folder is read."""
        if len(images) > self.most_images:
            raise _Unusable(f"more than the limit of {self.most_images:,} images")
        folder = self.folder / str(len(list(self.folder.iterdir())))
        folder.mkdir()
        stem = re.sub(r"[^A-Za-z0-9]+", "-", study["AccessionNumber"])[:40].strip("-") or f"study-{folder.name}"
        for number, image in enumerate(self.events.track(f"Fetching {stem}", images)):
            file = self.archive.retrieve(study["StudyInstanceUID"], image) if number else first
            file.save_as(folder / f"{stem}-{number + 1}.dcm")
        data = make("dataset", "mrg-toolkit:dicom").read(folder)
        if not data.studies or any(problem.error for problem in data.problems):
            raise _Unusable(data.excluded[-1].reason)
        if data.excluded:
            self.notes.append(f"Of the files of {stem}: {what_was_excluded(data)}")
        read: Study = data.studies[0]
        pairs = sorted(zip(read.images, views_of(read), strict=True), key=lambda pair: view_rank(pair[1]))
        paths, views = zip(*pairs, strict=True)
        return replace(read, images=paths, views=views if read.views else ())

    def report(self, study: Match, instances: Sequence[Match], patient: Identity) -> str:
        """Return the text of a study's latest verified report, or else of its latest by a person."""
        listed = (each for each in instances if each["SOPClassUID"] in REPORT_CLASSES)
        files = [self.archive.retrieve(study["StudyInstanceUID"], each) for each in listed]
        if any(patient.patient_difference(identity_of(file), one_visit=False) for file in files):
            raise _Unusable("another patient's under the same id")
        human = [file for file in files if not is_machine_draft(file)]
        human.sort(
            key=lambda file: (is_verified(file), *(str(file.get(key)) for key in ("ContentDate", "ContentTime")))
        )
        text = next(filter(None, (narrative(file, self.target) for file in reversed(human))), "")
        if not text:
            raise _Unusable("only a machine's draft as its report" if files and not human else "no report as an SR")
        if UNDECODED in text or len(text) > limits.REPORT_CHARACTERS:
            raise _Unusable("a report that is overlong, or not in its declared character set")
        return text

    def earlier_study(self, study: Match, patient: Identity, kind: _Kind, with_report: bool) -> Study:
        """Download an earlier study, unless it is of another kind or patient, or lacks the report that is wanted."""
        instances = self.archive.instances(study["StudyInstanceUID"])
        alike = [x for x in _images(instances) if _SAME.get(x["Modality"], x["Modality"]) in ("", kind.modality)]
        if not alike:
            raise _Unusable("another kind of examination")
        report = self.report(study, instances, patient) if with_report else ""
        first = self.archive.retrieve(study["StudyInstanceUID"], alike[0])
        if patient.patient_difference(identity_of(first), one_visit=False):
            raise _Unusable("another patient's under the same id")
        if not kind.matches(_Kind.of(first)):
            raise _Unusable("another kind of examination")
        return replace(self.download(study, alike, first), report=report)

    def history(self, study: Match, patient: Identity) -> list[Match]:
        """List the patient's earlier studies, latest first."""
        now = _time(study)
        if is_placeholder(patient.patient_id) or now is None:
            self.notes.append(f"No priors were sought, as the study has no {'patient id' if now else 'date'}.")
            return []
        found = self.archive.studies("PatientID", patient.patient_id)
        earlier = [each for each in found if is_earlier(_time(each), now)]
        if undated := sum(_time(each) is None for each in found):
            self.notes.append(f"Passed over {counted(undated, 'other study', 'other studies')}: no date.")
        if not found:
            cause = "" if _is_searchable(patient.patient_id) else f" {_UNSEARCHABLE}"
            self.notes.append(f"The PACS finds not even this study by its patient id, so priors may be missed.{cause}")
        elif not earlier:
            self.notes.append("The PACS has no earlier study of this patient.")
        return sorted(earlier, key=lambda each: str(_time(each)), reverse=True)

    def priors(self, history: Sequence[Match], first: Dataset, count: int) -> list[Study]:
        """Download the first `count` studies of `history` that can serve as priors, and note why others could not."""
        priors: list[Study] = []
        passed = Counter[str]()
        for number, each in enumerate(history):
            if len(priors) == count:
                break
            try:
                priors.append(self.earlier_study(each, identity_of(first), _Kind.of(first), with_report=True))
            except _Unusable as reason:
                passed[str(reason)] += 1
            except TooLargeError:
                passed["past the size limit for one fetch"] += len(history) - number
                break
        self.notes += [f"Passed over {counted(n, 'other study', 'other studies')}: {why}." for why, n in passed.items()]
        return priors

    def to_view(self, history: Sequence[Match], first: Dataset, priors: Sequence[Study]) -> Study | None:
        """Download the latest study of the kind, with or without a report, unless it is the first of `priors`."""
        for each in history:
            if priors and each["StudyInstanceUID"] == priors[0].id:
                break
            try:
                return self.earlier_study(each, identity_of(first), _Kind.of(first), with_report=False)
            except _Unusable:
                continue
            except TooLargeError:
                self.notes.append("The latest earlier study may not be shown: it is past the size limit for one fetch.")
                break
        return None


def fetch(
    archive: Archive,
    study: Match,
    recipe: Recipe,
    folder: Path,
    events: Events,
    *,
    most_images: int = limits.IMAGES,
    most_priors: int | None = None,
    for_viewer: bool = False,
) -> Fetched:
    """Download a study, and as many priors as the recipe reads, into an empty folder. `for_viewer` adds `to_view`."""
    instances = archive.instances(study["StudyInstanceUID"])
    if not (images := _images(instances)):
        raise MrgError("The PACS has this study, but none of its images. They may not have arrived yet.")
    fetcher = _Fetcher(archive, folder, recipe.data.target, most_images, events)
    if captures := sum("Secondary Capture" in uid.UID(x["SOPClassUID"]).name for x in instances if x not in images):
        fetcher.notes.append(f"Passed over {counted(captures, 'secondary capture')}.")
    first = archive.retrieve(study["StudyInstanceUID"], images[0])
    try:
        current = fetcher.download(study, images, first)
    except _Unusable as reason:
        raise MrgError(f"The PACS's study cannot be drafted: {reason}.") from None
    count = recipe.retriever.make().k if recipe.retriever else 0
    history = fetcher.history(study, identity_of(first)) if count or for_viewer else []
    priors = fetcher.priors(history, first, min(count, most_priors or count))
    return Fetched(current, priors, fetcher.notes, fetcher.to_view(history, first, priors) if for_viewer else None)
