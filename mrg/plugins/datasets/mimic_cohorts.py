"""DeltaNet's two cohorts of MIMIC-CXR patients with a history (Wu et al. 2022, sections 4.2 and 4.4)."""

from collections import defaultdict
from dataclasses import replace
from datetime import datetime
from typing import Literal

from mrg.sdk import Data, Excluded, Study

Section = Literal["findings", "impression", "both"]
PRIORS = {"multi-visit": 3, "latest-two": 1}


def keep_cohort(data: Data, priors: int, needs: Section) -> Data:
    """Each patient's latest study, and the `priors` before it, which may train but are not scored."""
    excluded = list(data.excluded)
    visits: dict[str, list[Study]] = defaultdict(list)
    for study in data.studies:
        # Judged before counting, or a patient could lose the target or a prior afterwards.
        if fault := _fault(study, needs):
            excluded.append(Excluded(study.id, fault))
        else:
            visits[study.patient].append(study)
    studies = []
    for own in visits.values():
        *before, latest = sorted(own, key=lambda study: (study.time, study.id))
        history = [study for study in before if study.time != latest.time][-priors:]
        if len(history) < priors:
            excluded += [Excluded(study.id, f"cohort: the patient has fewer than {priors + 1} visits") for study in own]
            continue
        studies += [*(replace(study, scored=False) for study in history), latest]
        kept = {study.id for study in history}
        reason = f"cohort: not among the patient's latest {priors + 1} visits"
        excluded += [Excluded(study.id, reason) for study in before if study.id not in kept]
    return replace(data, studies=studies, excluded=excluded)


def _fault(study: Study, needs: Section) -> str | None:
    if "frontal" not in study.views:
        return "cohort: no frontal image"
    if not isinstance(study.time, datetime):
        return "cohort: no date and time"
    for section in ("findings", "impression"):
        if needs in (section, "both") and not getattr(study, section):
            return f"cohort: no {section}"
    return None
