"""The built-in checks, each of which yields the problems of one kind. `check.check_data` runs them."""

import hashlib
import re
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from datetime import date
from difflib import get_close_matches
from itertools import groupby
from statistics import mode
from typing import TypeVar

from mrg.core import limits
from mrg.core.contracts.dataset import Data, Problem
from mrg.core.contracts.study import Study
from mrg.core.data.dicom_header import header_patient
from mrg.core.data.image_inspection import StudyImages
from mrg.core.data.inspection_cache import cached_result
from mrg.core.data.near_duplicates import find_near_duplicates, probes_of, repeats_a_study
from mrg.core.io.cells import SPLITS, is_missing, shown
from mrg.core.messages import setting
from mrg.core.registry.events import Events

K = TypeVar("K", bound=Hashable)

LEAKED_IMAGE = "identical image in two splits"
LEAKED_PATIENT = "DICOM patient in two splits"
NEAR_DUPLICATE = "near-duplicate of a training image"
# What is left of characters that an encoding lacked, and of UTF-8 that was read as a one-byte encoding.
_GARBLED = re.compile(r"[\ufffd\x80-\x84\x86-\x9f]|\?\?\?|Ã[\xa1-\xbf]|â€|Â[°±µ]")
_MOST_VISITS = 50
_LETTER_OR_DIGIT = re.compile(r"[^\W_]")
_SPREADSHEET_ERRORS = {"#NAME?", "#REF!", "#VALUE!", "#DIV/0!", "#NUM!", "#NULL!", "#ERROR!"}


def _problem(kind: str, study: Study, message: str, error: bool = True) -> Problem:
    return Problem(message, study.id, study.origin, error, kind)


def _column(name: str) -> str:
    return setting("column", {name: "NAME"})


def _named(study: Study) -> str:
    return f"{shown(study.id)} ({study.origin})" if study.origin else shown(study.id)


def _groups(pairs: Iterable[tuple[K, Study]]) -> Iterator[tuple[K, list[Study]]]:
    """Yield each key that several studies share, with those studies."""
    first: dict[K, Study] = {}
    groups: dict[K, list[Study]] = {}  # Most keys are unique, and need no list.
    for key, study in pairs:
        if key in groups:
            if groups[key][-1] is not study:
                groups[key].append(study)
        elif first.setdefault(key, study) is not study:
            groups[key] = [first[key], study]
    return ((key, groups[key]) for key in first if key in groups)


def _most_held_out(group: Sequence[Study]) -> Study:
    """Pick the study that stays when a leak is skipped, so that skipping never changes the test set."""
    return max(group, key=lambda study: SPLITS.index(study.split) if study.split in SPLITS else -1)


def check_studies(data: Data, *, reports: bool, images: bool, splits: bool) -> Iterator[Problem]:
    """Run the checks that open no file. The keywords say what the job needs."""
    yield from check_ids(data.studies)
    yield from check_texts(data.studies, reports, in_cohort=bool(data.cohort))
    yield from check_times(data.studies)
    if images:
        yield from check_views(data.studies)
    if splits:  # A split that could not be read has been reported already.
        faulty = {problem.study for problem in data.problems if problem.error}
        yield from check_splits([study for study in data.studies if study.split or study.id not in faulty])


def check_ids(studies: Sequence[Study]) -> Iterator[Problem]:
    """Find repeated study ids."""
    for _, (first, *others) in _groups((study.id, study) for study in studies):
        yield from (_problem("repeated id", study, f"The id of {_named(first)} is used again.") for study in others)


def check_views(studies: Sequence[Study]) -> Iterator[Problem]:
    """Find names that are kept as views of their own, but look like a slip for `frontal` or `lateral`."""
    first = {view: study for study in reversed(studies) for view in study.views}
    for view in sorted(first.keys() - {"frontal", "lateral"}):
        if meant := get_close_matches(view, ["frontal", "lateral"], n=1, cutoff=0.8):
            message = f"The view {shown(view)} is read as a view of its own. Is it meant to be {meant[0]}?"
            yield _problem("misspelt view", first[view], message, error=False)


def check_times(studies: Sequence[Study]) -> Iterator[Problem]:
    """Find patients whose times mix dates and numbers."""
    for patient, group in _groups((study.patient, study) for study in studies if study.time is not None):
        dated = [study for study in group if isinstance(study.time, date)]
        for study in group if dated else ():
            if not isinstance(study.time, date):
                message = f"The time is a number, but the patient {shown(patient)} has a date in {_named(dated[0])}."
                yield _problem(
                    "dates mixed with numbers", study, f"{message} Use one kind, so that they can be ordered."
                )


def check_texts(studies: Sequence[Study], reports: bool, *, in_cohort: bool = False) -> Iterator[Problem]:
    """Find overlong and garbled texts and, if `reports` are needed, empty reports.

    With `in_cohort`, a report such as `___` is only a warning: without it, the studies would be another cohort.
    """
    if reports and not any(study.report for study in studies):
        yield Problem("No study has a report. If a manifest calls that column NAME, pass " + _column("report") + ".")
        return
    for study in studies:
        if reports and study.report in _SPREADSHEET_ERRORS:
            message = f"The report is {study.report}: a spreadsheet took the text for a formula. Enter it as text."
            yield _problem("empty report", study, message)
        elif reports and (is_missing(study.report) or not _LETTER_OR_DIGIT.search(study.report)):
            only = f": it is only {shown(study.report)}" if study.report.strip() else ""
            yield _problem("empty report", study, f"The report is empty{only}.", error=not (only and in_cohort))
        for name, text in (("report", study.report), ("indication", study.indication), *study.columns.items()):
            if len(text) > limits.REPORT_CHARACTERS:
                message = f"The {name} has {len(text):,} characters; the limit is {limits.REPORT_CHARACTERS:,}."
                yield _problem(f"overlong {name}", study, message)
        yield from check_garbling(study)


def check_garbling(study: Study) -> Iterator[Problem]:
    """Find texts that show the marks of a wrong encoding."""
    report = ("report", study.report or study.findings + study.impression)
    for name, text in (report, ("indication", study.indication), *study.columns.items()):
        if ("???" in text or not text.isascii()) and _GARBLED.search(text):
            message = f"The {name} has garbled characters, as after saving in the wrong encoding."
            yield _problem("garbled text", study, message, error=False)


def check_splits(studies: Sequence[Study]) -> Iterator[Problem]:
    """Find studies without a split, and patients in two splits."""
    counts = Counter(study.split for study in studies)
    if not counts.keys() & SPLITS:
        return
    for study in studies:
        if study.split not in SPLITS:
            yield _problem("no split", study, "The study has no split, though others have. Give train, val or test.")
    for patient, group in _groups((study.patient, study) for study in studies if study.split):
        kept = _most_held_out(group)
        for study in group:
            if study.split != kept.split:
                message = (
                    f"The patient {shown(patient)} is in {study.split} here, and in {kept.split} in {_named(kept)}."
                )
                yield _problem("patient in two splits", study, f"{message} Keep each patient in one split.")


def check_header_patients(studies: Sequence[Study]) -> Iterator[Problem]:
    """Find people in two splits by their DICOM headers, for data that names no patients.

    An id on very many studies, or on most, is a placeholder.
    """
    for _, group in _groups(
        (patient, study) for study in studies if study.split and (patient := header_patient(study))
    ):
        kept = _most_held_out(group)
        for study in group if len(group) <= min(_MOST_VISITS, len(studies) / 2) else ():
            if study.split != kept.split:
                message = f"This study is in {study.split}, and has the DICOM PatientID of {_named(kept)}"
                yield _problem(LEAKED_PATIENT, study, f"{message} in {kept.split}. Give the manifest a patient_id.")


def check_images(studies: Sequence[Study], examined: Sequence[StudyImages], training: bool) -> Iterator[Problem]:
    """Find unreadable and blank images, unusable display tags, and mixed patients, which drafting judges itself."""
    if not any(study.images for study in studies):
        yield Problem("No study has an image. If a manifest calls that column NAME, pass " + _column("images") + ".")
        return
    for study, images in zip(studies, examined, strict=True):
        if not study.images:
            yield _problem("no image", study, "The study names no image.")
        for message in images.errors:
            yield _problem("missing or unreadable image", study, message)
        if images.mismatch:
            yield _problem("mixed patients", study, images.mismatch, error=training)
        if doubt := next((inspection.doubt for inspection in images.read if inspection.doubt), None):
            yield _problem("not diagnostic", study, doubt, error=False)
        if images.localizers:
            yield _problem("localizer frames", study, images.localizers, error=False)
        if images.sides:
            remedy = "State each image's side, and name the sides in data.views, as in `left cc`."
            yield _problem("side", study, f"{images.sides} {remedy}", error=False)
        for frame, inspection in images.inspected.items():
            if inspection.warning:
                yield _problem("unusable display tag", study, f"{frame.named()}: {inspection.warning}", error=False)
        blanks = [frame for frame, inspection in images.inspected.items() if inspection.pixels is None]
        if blanks and not images.errors:
            message = f"{len(blanks)} of the study's sampled images are blank, such as {blanks[0].named()}."
            yield _problem("blank slice", study, message, error=False)


def check_duplicate_images(
    studies: Sequence[Study], examined: Sequence[StudyImages], splits_matter: bool
) -> Iterator[Problem]:
    """Find studies that share an image. Across splits that inflates scores; within one it may be a filing slip."""
    inspected = {id(study): images.inspected for study, images in zip(studies, examined, strict=True)}
    pairs = (
        (inspection.pixels, study)
        for study in studies
        for inspection in inspected[id(study)].values()
        if inspection.pixels
    )
    told: set[tuple[int, int]] = set()  # A copied volume is one problem, not one for each slice.
    for pixels, group in _groups(pairs):
        kept = _most_held_out(group)
        for study in group:
            if (id(study), id(kept)) in told:
                continue
            told.add((id(study), id(kept)))
            name = next(
                frame.named() for frame, inspection in inspected[id(study)].items() if inspection.pixels == pixels
            )
            message = f"The image {name} is identical to one of the study {_named(kept)}"
            if splits_matter and study.split and study.split != kept.split:
                yield _problem(LEAKED_IMAGE, study, f"{message}, but is in {study.split} and that is in {kept.split}.")
            elif study is not kept:
                yield _problem("repeated image", study, f"{message}.", error=False)


def check_near_duplicates(
    studies: Sequence[Study], examined: Mapping[str, StudyImages], events: Events
) -> Iterator[Problem]:
    """Warn once of each validation or test study with an image that nearly repeats a training image."""
    images = {s.id: [(s, *each) for each in examined[s.id].inspected.items() if each[1].pixels] for s in studies}
    tested = [images[study.id] for study in studies if study.split in ("val", "test")]
    held_out = [image for own in tested for image in probes_of(own)]
    identical = {inspection.pixels for own in tested for _, _, inspection in own}  # Those are errors.
    train = [each for s in studies if s.split == "train" for each in images[s.id] if each[2].pixels not in identical]
    if not (held_out and train):
        return
    sought, known = ([inspection.signature for _, _, inspection in side] for side in (held_out, train))
    key = hashlib.sha256(f"{NEAR_DUPLICATE} {len(sought)}".encode())
    for signature in (*sought, *known):
        key.update(signature.encode())
    pairs = cached_result(key.digest(), lambda: find_near_duplicates(sought, known, events), events)
    for study_id, own in groupby(pairs, lambda pair: held_out[pair[0]][0].id):
        matches = [(held_out[ours], train[theirs]) for ours, theirs in own]
        others = [other.id for _, (other, _, _) in matches]
        if not repeats_a_study(len(images[study_id]), others):
            continue
        (study, frame, _), (other, match, _) = matches[others.index(mode(others))]
        message = (
            f"The {study.split} image {frame.named()} looks like a near-duplicate of {match.named()}, of the training "
            f"study {_named(other)}. If they are of one patient, give them one patient_id and one split."
        )
        yield _problem(NEAR_DUPLICATE, study, message, error=False)
