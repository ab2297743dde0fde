"""Choosing a study's priors in the archive: the same patient's earlier studies of its kind, with their reports."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from mrg.core.contracts.study import Study, is_earlier
from mrg.core.data.report_text import target_of
from mrg.core.data.study_files import passed_over_message
from mrg.core.registry.events import Events
from mrg.core.text import counted
from mrg.pacs.client import GONE, Archive, IncompleteError, Match
from mrg.pacs.kinds import Kind, modality_family
from mrg.pacs.reports import NoReportError, report_among
from mrg.pacs.session import BUSY, PacsError, TooLargeError
from mrg.pacs.studies import (
    UNSEARCHABLE,
    Downloaded,
    HeldStudy,
    UnusableError,
    is_searchable,
    listed_identity,
    study_time,
)
from mrg.patients.grouping import patient_keys
from mrg.patients.identity import Identity, identity_of

_OTHER_KIND, _OTHER_SIDE = "another kind of examination", "the other side of the body"
_OTHER_PATIENT = "another patient's under the same id"
_BUSY_STUDIES = 2
"""Once the archive has stayed busy for this many studies, it is asked for no further one."""


class _GivenUpError(Exception):
    """Says why no further study can be fetched."""


def _passed_over(count: int, reason: str) -> str:
    return f"Passed over {counted(count, 'other study', 'other studies')}: {reason}."


@dataclass
class PriorSearch:
    """The search for the priors of the `current` study. `notes` say what was passed over."""

    archive: Archive
    match: Match
    current: Downloaded
    folder: Path
    target: str
    most_images: int
    events: Events
    notes: list[str] = field(default_factory=list)
    _strangers: set[str] = field(default_factory=set)
    _patients: list[Identity] = field(default_factory=list)
    """What the priors so far say of the patient, as they must agree with each other too."""
    _held: dict[str, HeldStudy] = field(default_factory=dict)
    _failed: dict[str, str] = field(default_factory=dict)
    """The reason for each study that the archive did not send, so that it is not asked for twice."""
    _noted: set[str] = field(default_factory=set)
    """The reasons for passing over a study that `notes` give."""
    _busy: int = 0

    def _obstacle(self) -> str | None:
        """Say why no priors can be sought, if that is so."""
        patient, listed = self.current.patient, listed_identity(self.match)
        if not patient.has_id or study_time(self.match) is None:
            return f"the study has no {'date' if patient.has_id else 'patient id'}"
        # An archive that moves a study to the right patient may leave its files as they were.
        if patient.patient_id.isascii() and patient.patient_difference(listed, one_visit=False) == "PatientID":
            return "the PACS files the study under another patient id than its images have"
        return None

    def history(self) -> list[Match]:
        """List the earlier studies under the patient's id, latest first."""
        if obstacle := self._obstacle():
            self.notes.append(f"No priors were sought, as {obstacle}.")
            return []
        patient, now = self.current.patient, study_time(self.match)
        try:
            studies = self.archive.studies("PatientID", patient.patient_id)
        except IncompleteError as error:
            studies = error.found
            self.notes.append(
                f"The PACS lists only {len(studies):,} of the patient's studies, so priors may be missed."
            )
        others = [other for other in studies if other["StudyInstanceUID"] != self.match["StudyInstanceUID"]]
        listed = listed_identity(self.match)
        listed = replace(listed, issuer=listed.issuer or patient.issuer, birth_date=patient.birth_date)
        identities = [
            replace(other, patient_id=patient.patient_id) for other in (listed, *map(listed_identity, others))
        ]
        patient_key, *keys = patient_keys(identities)
        self._strangers = {
            other["StudyInstanceUID"] for other, key in zip(others, keys, strict=True) if key != patient_key
        }
        earlier = [other for other in others if is_earlier(study_time(other), now)]
        unordered = [t for t in map(study_time, others) if not (is_earlier(t, now) or is_earlier(now, t))]
        reasons = Counter("the same day, and no earlier time" if time else "no date" for time in unordered)
        self.notes += [_passed_over(count, reason) for reason, count in reasons.items()]
        if not studies:
            cause = "" if is_searchable(patient.patient_id) else f" {UNSEARCHABLE}"
            self.notes.append(f"The PACS finds not even this study by its patient id, so priors may be missed.{cause}")
        elif not earlier:
            self.notes.append("The PACS has no earlier study of this patient.")
        return sorted(earlier, key=lambda other: (str(study_time(other)), other["StudyInstanceUID"]), reverse=True)

    def _refuse_stranger(self, held: HeldStudy, identity: Identity) -> None:
        if any(
            known.patient_difference(identity, one_visit=False) for known in (self.current.patient, *self._patients)
        ):
            self._strangers.add(held.uid)
            raise UnusableError(_OTHER_PATIENT)

    def _unfit(self, kind: Kind, report: str) -> str | None:
        """Say why an earlier image cannot be compared with any of the current study's."""
        current = set(self.current.kinds.values())
        if any(kind.serves_for(other, report) for other in current):
            return None
        return _OTHER_SIDE if any(map(kind.same_part, current)) else _OTHER_KIND

    def _report(self, held: HeldStudy) -> tuple[str, Counter[str]]:
        """Return the text of a study's report, and count its other SRs by reason."""
        listed, rejected = held.reports()
        files = list(map(held.file, listed))
        for file in files:
            self._refuse_stranger(held, identity_of(file))
        try:
            report = report_among(files)
        except NoReportError as error:
            raise UnusableError(f"its report was {min(rejected)}" if rejected else str(error)) from None
        return target_of(report.sections, self.target), report.passed_over + rejected

    def _download(self, match: Match, with_report: bool) -> Study:
        """Download the images of an earlier study that are of the current study's kind."""
        if (key := match["StudyInstanceUID"]) not in self._held:
            self._held[key] = HeldStudy(self.archive, match)
        images, passed_over = (held := self._held[key]).images()
        if not images:
            raise UnusableError(f"its images were {min(passed_over)}" if passed_over else "no images")
        modalities = {"", *(kind.modality for kind in self.current.kinds.values())}
        alike = [image for image in images if modality_family(image["Modality"]) in modalities]
        if not alike:
            raise UnusableError(_OTHER_KIND)
        report, other_reports = self._report(held) if with_report else ("", Counter[str]())
        passed_over += other_reports + Counter({_OTHER_KIND: len(images) - len(alike)})
        wanted, reasons = [], set()
        for sample, group in held.samples(alike):
            self._refuse_stranger(held, identity_of(sample))
            reasons.add(reason := self._unfit(Kind.of(sample), report))
            # A sample of another kind is read too, lest a scout pass for the study's only image.
            wanted += [image for image in group if not reason or image["SOPInstanceUID"] == sample.SOPInstanceUID]
            passed_over += Counter({reason: len(group) - 1} if reason else {})
        if None not in reasons:
            raise UnusableError(_OTHER_SIDE if _OTHER_SIDE in reasons else _OTHER_KIND)
        earlier = held.download(wanted, self.folder, self.most_images, self.events)
        self._refuse_stranger(held, earlier.patient)
        study, unfit = earlier.study, {path: self._unfit(kind, report) for path, kind in earlier.kinds.items()}
        if not (kept := [place for place, path in enumerate(study.images) if not unfit[path]]):
            raise UnusableError(_OTHER_KIND)
        self._patients.append(earlier.patient)
        name = study.columns["accession"] or study.id
        if passed_over := passed_over + earlier.passed_over + Counter(filter(None, unfit.values())):
            self.notes.append(f"Of the earlier study {name}: {passed_over_message(passed_over)}")
        views = tuple(study.views[place] for place in kept) if study.views else ()
        return replace(study, images=tuple(study.images[place] for place in kept), views=views, report=report)

    def _earlier_study(self, match: Match, with_report: bool) -> Study:
        """Download an earlier study. Raises UnusableError if it cannot serve, or if the archive does not send it."""
        if (key := match["StudyInstanceUID"]) in self._strangers:
            raise UnusableError(_OTHER_PATIENT)
        if key not in self._failed:
            if self._busy >= _BUSY_STUDIES:
                raise _GivenUpError("not asked for, as the PACS is busy")
            try:
                return self._download(match, with_report)
            except TooLargeError:
                raise _GivenUpError("past the size limit for one fetch") from None
            except IncompleteError:
                self._failed[key] = "the PACS lists only some of its files"
            except PacsError as error:
                if error.status in (None, 401):  # Nothing else would be sent either.
                    raise
                self._busy += error.status in BUSY
                cause = "no longer has" if error.status in GONE else "did not send"
                cause = "stayed too busy to send" if error.status in BUSY else cause
                self._failed[key] = f"the PACS {cause} its files (status {error.status})"
        raise UnusableError(self._failed[key])

    def priors(self, history: Sequence[Match], count: int) -> list[Study]:
        """Download the first `count` studies of `history` that can serve as priors, and note why others could not."""
        priors: list[Study] = []
        passed = Counter[str]()
        for number, study in enumerate(history):
            if len(priors) == count:
                break
            try:
                priors.append(self._earlier_study(study, with_report=True))
            except UnusableError as reason:
                passed[str(reason)] += 1
            except _GivenUpError as reason:
                passed[str(reason)] += len(history) - number
                break
        self.notes += [_passed_over(number, reason) for reason, number in passed.items()]
        self._noted.update(passed)
        return priors

    def to_view(self, history: Sequence[Match], priors: Sequence[Study]) -> Study | None:
        """Download the latest study of the kind, with or without a report, unless it is the first of `priors`."""
        for study in history:
            if priors and study["StudyInstanceUID"] == priors[0].id:
                break
            try:
                return self._earlier_study(study, with_report=False)
            except UnusableError as reason:
                if study["StudyInstanceUID"] in self._failed and str(reason) not in self._noted:
                    self._noted.add(str(reason))
                    self.notes.append(_passed_over(1, str(reason)))
            except _GivenUpError as reason:
                self.notes.append(f"The latest earlier study may not be shown: it is {reason}.")
                break
        return None
