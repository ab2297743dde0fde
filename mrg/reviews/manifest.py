"""The review log as data to train on."""

from datetime import date

from mrg.core.contracts.dataset import Data, Excluded
from mrg.core.contracts.study import Study
from mrg.core.data.identity import Identity
from mrg.core.data.views import view_name
from mrg.inference.mismatch import MISMATCH
from mrg.reviews.log import Input, Log, Reviewed, study_names


def _day(identity: Identity) -> date | None:
    return date.fromisoformat(identity.study_date) if identity.study_date else None


def _study(each: Reviewed, given: Input) -> Study:
    review, views = each.review, tuple(map(view_name, given.views))
    return Study(
        each.id,
        each.patient,
        tuple(each.folder / name for name in given.files),
        views if any(views) else (),
        report=review.report,
        findings=review.sections.get("findings", ""),
        impression=review.sections.get("impression", ""),
        indication=review.handover.indication,
        time=_day(review.handover.identity),
        columns=given.columns,
    )


def training_data(log: Log) -> Data:
    """Return the reviewed studies with their exported texts, and their priors as unscored history."""
    data, usable = Data([]), []
    for each in log.studies:
        if MISMATCH in each.review.handover.warnings:
            data.excluded.append(Excluded(each.id, "drafted from mismatched files"))
        elif each.input is None or not all((each.folder / name).is_file() for name in each.input.files):
            data.excluded.append(Excluded(each.id, "its images are not in the log"))
        else:
            usable.append((each, each.input))
            data.studies.append(_study(each, each.input))
            data.synthetic |= each.review.handover.synthetic
    listed = {study.id for study in data.studies}
    for each, given in usable:
        for prior in given.priors:
            (name,), day = study_names([prior.source]), _day(prior.source.identity)
            if name in listed:
                continue
            listed.add(name)
            if day and _day(each.review.handover.identity):
                files = tuple(each.folder / file for file in prior.files)
                data.studies.append(Study(name, each.patient, files, report=prior.report, time=day, scored=False))
            else:
                data.excluded.append(Excluded(name, "a prior that no dates put in order"))
    return data
