"""One study in the archive: finding it, what it holds once rejection notes are heeded, and downloading its images."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date, datetime
from pathlib import Path

from pydicom import Dataset, uid

from mrg.core.contracts.study import Study
from mrg.core.data.description import Content, describe_file
from mrg.core.data.rejections import KEY_OBJECT_CLASS, rejected_by
from mrg.core.errors import MrgError
from mrg.core.io.cells import shown
from mrg.core.registry.events import Events
from mrg.core.registry.options import make
from mrg.pacs.client import Archive, Match, checked_uid
from mrg.pacs.kinds import Kind
from mrg.pacs.reports import REPORT_CLASSES
from mrg.pacs.session import PacsError, TooLargeError
from mrg.patients.grouping import study_patient
from mrg.patients.identity import Identity, identity_of

UNSEARCHABLE = "Some archives cannot search for , & or +, or for letters outside their own character set."
_NO_IMAGES = ("SR", "PR", "KO", "DOC", "SEG", "REG", "RTSTRUCT", "RTPLAN", "ECG", "AU")
_ACCESSION = re.compile(r"[^*?\\\0-\x1f]{1,64}")
_FILMS = 8
"""A series of up to this many images may be films of several body parts or sides."""


class UnusableError(Exception):
    """Says why a study cannot be drafted, or serve as a prior."""


def is_searchable(text: str) -> bool:
    """Tell whether every archive can search for a text."""
    return text.isascii() and not re.search(r"[,&+]", text)


def find_study(archive: Archive, accession: str | None, study_uid: str | None) -> Match:
    """Find the one study that has this accession number or this UID."""
    if (accession is None) == (study_uid is None):
        raise MrgError("Give either an accession number or a study UID.")
    if study_uid is not None:
        what, studies = f"the UID {study_uid}", archive.studies("StudyInstanceUID", checked_uid(study_uid.strip()))
    elif _ACCESSION.fullmatch(number := str(accession).strip()):
        what, studies = f"the accession number {shown(number)}", archive.studies("AccessionNumber", number)
    else:
        raise MrgError(f"{shown(number)} is not an accession number: give one whole, without * or ?.")
    if not studies:
        advice = "" if is_searchable(accession or "") else f" {UNSEARCHABLE} Give the study's UID."
        raise MrgError(f"The PACS has no study with {what}.{advice}")
    if len(studies) > 1:
        listed = ", ".join(f"{study['StudyInstanceUID']} ({study['StudyDate'] or 'undated'})" for study in studies[:5])
        raise MrgError(f"The PACS has {len(studies)} studies with {what}. Give the UID of one: {listed}.")
    return studies[0]


def study_time(study: Match) -> date | None:
    """Return a study's date and time, its date alone, or None."""
    day, clock = re.sub(r"\D", "", study["StudyDate"]), study["StudyTime"].replace(":", "").partition(".")[0]
    try:
        return datetime.fromisoformat(f"{day}T{clock}") if clock else date.fromisoformat(day)
    except ValueError:
        return None


def listed_identity(study: Match) -> Identity:
    """Return whose study a search says it is. A text that is not ASCII is left out, as an archive may mangle it."""
    return Identity.of({key: text for key, text in study.items() if text.isascii() and "?" not in text})


def _is_image(instance: Match) -> bool:
    name = uid.UID(instance["SOPClassUID"]).name
    return instance["Modality"] not in _NO_IMAGES and ("Image Storage" in name or name == instance["SOPClassUID"])


def _is_capture(instance: Match) -> bool:
    return "Secondary Capture" in uid.UID(instance["SOPClassUID"]).name


def _is(instance: Match, classes: Sequence[str], modality: str) -> bool:
    """Judge an instance by its class or, where the search gives none, by its modality."""
    return instance["SOPClassUID"] in classes if instance["SOPClassUID"] else instance["Modality"] == modality


@dataclass(frozen=True)
class Downloaded:
    """A study's images as files, in the order in which they are read."""

    study: Study
    patient: Identity
    kinds: dict[Path, Kind]
    passed_over: Counter[str]
    """The study's other images, by reason."""


class HeldStudy:
    """The instances of one study in the archive."""

    def __init__(self, archive: Archive, match: Match) -> None:
        self._archive, self.match, self.uid = archive, match, match["StudyInstanceUID"]
        self._files: dict[str, Dataset] = {}
        self.instances = archive.instances(self.uid)
        self.rejected: dict[str, str] = {}
        """The reason for each instance that a rejection note rejects, by UID."""
        for instance in self.instances:
            if _is(instance, [KEY_OBJECT_CLASS], "KO"):
                self.rejected |= rejected_by(self.file(instance))

    def file(self, instance: Match) -> Dataset:
        """Download an instance, once."""
        if (key := instance["SOPInstanceUID"]) not in self._files:
            self._files[key] = self._archive.retrieve(self.uid, instance)
        return self._files[key]

    def _standing(self, fits: Callable[[Match], bool]) -> tuple[list[Match], Counter[str]]:
        """Return the fitting instances that are not rejected, and count the others by reason."""
        reasons = [
            (instance, self.rejected.get(instance["SOPInstanceUID"])) for instance in self.instances if fits(instance)
        ]
        return [instance for instance, why in reasons if not why], Counter(why for _, why in reasons if why)

    def images(self) -> tuple[list[Match], Counter[str]]:
        """Return the images that stand, and count the rejected ones by reason."""
        return self._standing(_is_image)

    def reports(self) -> tuple[list[Match], Counter[str]]:
        """Return the SRs that stand and may be reports, and count the rejected ones by reason."""
        return self._standing(lambda instance: _is(instance, REPORT_CLASSES, "SR"))

    def samples(self, images: Sequence[Match]) -> list[tuple[Dataset, list[Match]]]:
        """Download one image of each long series and all of a short one, each with the images that it stands for."""
        series: dict[str, list[Match]] = defaultdict(list)
        for image in images:
            series[image["SeriesInstanceUID"]].append(image)
        groups = [
            group
            for members in series.values()
            for group in ([members] if members[_FILMS:] else [[x] for x in members])
        ]
        return [(self.file(group[len(group) // 2]), group) for group in groups]

    def _files_of(self, images: Sequence[Match], most: int, events: Events, name: str) -> Iterator[Dataset]:
        """Download acquired images, and then secondary captures: all if they are the study's pictures, else a few."""
        captures = [instance for instance in images if _is_capture(instance)]
        acquired = [instance for instance in images if not _is_capture(instance)]
        has_pictures = False
        for needed in filter(None, (acquired, captures)):
            if has_pictures:
                with suppress(PacsError, TooLargeError):
                    yield from map(self.file, captures[: min(most - len(acquired), _FILMS)])
                return
            if len(needed) > most:
                raise UnusableError(f"more than the limit of {most:,} images")
            for image in events.track(f"Fetching {name}", needed):
                yield (file := self.file(image))
                has_pictures |= describe_file(file).content in (Content.IMAGE, Content.UNPROCESSED)
                del self._files[image["SOPInstanceUID"]]  # It is on the disk by now.

    def download(self, images: Sequence[Match], root: Path, most: int, events: Events) -> Downloaded:
        """Save images in a new folder under `root`, and read them as a DICOM folder is read."""
        folder = root / str(len(list(root.iterdir())))
        folder.mkdir()
        stem = re.sub(r"[^A-Za-z0-9]+", "-", self.match["AccessionNumber"])[:40].strip("-") or f"study-{folder.name}"
        headers: dict[Path, tuple[Identity, Kind]] = {}
        for number, file in enumerate(self._files_of(images, most, events, stem), 1):
            file.save_as(path := folder / f"{stem}-{number}.dcm")
            headers[path] = identity_of(file), Kind.of(file)
        passed_over = Counter({Content.CAPTURE.value: len(images) - len(headers)})
        data = make("dataset", "mrg-toolkit:dicom").read(folder)
        if not data.studies or any(problem.error for problem in data.problems):
            raise UnusableError(data.excluded[-1].reason)
        # The layout makes plain paths. Those under `root` must keep its type, which may be `PrivatePath`.
        study: Study = replace(data.studies[0], images=tuple(folder / path.name for path in data.studies[0].images))
        patient = study_patient(headers[path][0] for path in study.images)
        return Downloaded(
            study,
            # An archive often knows the issuer, and sometimes more, where the files do not state it.
            patient.completed_by(listed_identity(self.match)),
            {path: headers[path][1] for path in study.images},
            passed_over + Counter(excluded.reason for excluded in data.excluded),
        )
