"""The review log as data to train on."""

from datetime import date

from mrg.core.contracts.dataset import Data, Excluded
from mrg.core.contracts.study import Study
from mrg.core.data.views import view_name
from mrg.patients.identity import Identity
from mrg.patients.mismatch import MISMATCH
from mrg.reviews.log import Input, Log, Reviewed, study_names


def _day(identity: Identity) -> date | None:
    return date.fromisoformat(identity.study_date) if identity.study_date else None


def _study(reviewed: Reviewed, held: Input) -> Study:
    review, views = reviewed.review, tuple(map(view_name, held.views))
    return Study(
        reviewed.id,
        reviewed.patient,
        tuple(reviewed.folder / name for name in held.files),
        views if any(views) else (),
        report=review.report,
        findings=review.sections.get("findings", ""),
        impression=review.sections.get("impression", ""),
        indication=review.handover.indication,
        time=_day(review.handover.identity),
        columns=held.columns,
    )


def training_data(log: Log) -> Data:
    """Return the reviewed studies with their exported texts, and their priors as unscored history."""
    data, usable = Data([]), []
    for reviewed in log.studies:
        if MISMATCH in reviewed.review.handover.warnings:
            data.excluded.append(Excluded(reviewed.id, "drafted from mismatched files"))
        elif reviewed.input is None or not all((reviewed.folder / name).is_file() for name in reviewed.input.files):
            data.excluded.append(Excluded(reviewed.id, "its images are not in the log"))
        else:
            usable.append((reviewed, reviewed.input))
            data.studies.append(_study(reviewed, reviewed.input))
            data.synthetic |= reviewed.review.handover.synthetic
    listed = {study.id for study in data.studies}
    for reviewed, held in usable:
        for prior in held.priors:
            (name,), day = study_names([prior.source]), _day(prior.source.identity)
            if name in listed:
                continue
            listed.add(name)
            if day and _day(reviewed.review.handover.identity):
                files = tuple(reviewed.folder / file for file in prior.files)
                data.studies.append(Study(name, reviewed.patient, files, report=prior.report, time=day, scored=False))
            else:
                data.excluded.append(Excluded(name, "a prior that no dates put in order"))
    return data
