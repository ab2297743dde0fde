"""The warnings of a scoring: a control that was not beaten, collapsed drafts, or a labeler that finds nothing."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from mrg.core.contracts.metric import Scale
from mrg.core.evaluation.intervals import Score
from mrg.core.evaluation.significance import LEVEL, paired_test
from mrg.core.labelling import OTHER_LABELER, means_normal
from mrg.core.text import counted

Findings = dict[str, dict[str, dict[str, float | None]]]
"""For each way of labelling, for each finding, named numbers."""
Leads = Mapping[str, Mapping[str, Mapping[str, float]]]
"""For each control, for each score, the paired test of the system minus the control."""

_FEW_PATIENTS = 30
_COLLAPSE = 5
"""A system has collapsed when the references have at least this many times its number of distinct reports."""
ABOUT_CONTROLS = ("The system is clearly worse than", "The system does not clearly beat")
"""How the warnings of `of_leads` begin."""
CONTROLS = {
    "constant": ("one constant report", "A system that looks at nothing could score as well."),
    "shuffled": ("its own drafts shuffled among the studies", "That does not show that a draft fits its own study."),
}


@dataclass(frozen=True)
class Measured:
    """Scores with their intervals, and their values in each bootstrap resample."""

    scores: dict[str, Score]
    samples: dict[str, NDArray[np.float64]]


def against_controls(system: Measured, controls: Mapping[str, Measured], sizes: Sequence[int]) -> Leads:
    """Test the system's scores minus each control's. `sizes` are the patients' numbers of studies."""
    return {
        name: {
            key: paired_test(
                score["value"] - control.scores[key]["value"], system.samples[key] - control.samples[key], sizes
            )
            for key, score in system.scores.items()
            if key in control.scores
        }
        for name, control in controls.items()
    }


def outcome(difference: Mapping[str, float], higher_is_better: bool) -> Literal["better", "worse", "unclear"]:
    """Judge a paired difference by its p-value: the corrected one, if it has that."""
    if not difference.get("p_holm", difference["p"]) < LEVEL:
        return "unclear"
    return "better" if (difference["value"] > 0) == higher_is_better else "worse"


def of_leads(scores: Mapping[str, Score], leads: Leads, higher_is_better: Mapping[str, bool]) -> Iterator[str]:
    """Warn of each control that the system does not clearly beat, on the scores that `higher_is_better` names."""
    for name, lead in leads.items():
        rival, meaning = CONTROLS[name]
        for kind, opening in zip(("worse", "unclear"), ABOUT_CONTROLS, strict=True):
            lost = [
                f"{key} ({scores[key]['value']:.3f} against {scores[key]['value'] - lead[key]['value']:z.3f})"
                for key, higher in higher_is_better.items()
                if key in lead and outcome(lead[key], higher) == kind
            ]
            if lost:
                yield f"{opening} {rival} on {', '.join(lost)}. {meaning}"


def of_controls(scores: Mapping[str, Score], leads: Leads, headlines: Mapping[str, Scale]) -> Iterator[str]:
    """Warn of each control that the system does not clearly beat on a main score, or that is unavailable."""
    yield from of_leads(scores, leads, {key: scale.higher_is_better for key, scale in headlines.items()})
    if "constant" not in leads:
        yield "The constant report is unavailable: there is no training split to choose it from."
    if "shuffled" not in leads:
        yield "The shuffled control is unavailable: it needs two or more studies."


def of_near_duplicates(removed: int, whole: Leads, rest: Leads, headlines: Mapping[str, Scale]) -> str:
    """Warn of near-duplicates of training images, and name each lead over a control that is lost without them."""
    said = f"Scored studies with a near-duplicate of a training image, which can flatter a system: {removed}."
    for name, lead in rest.items():
        lost = [
            key
            for key, scale in headlines.items()
            if key in lead.keys() & whole[name].keys()
            and outcome(whole[name][key], scale.higher_is_better) == "better"
            and outcome(lead[key], scale.higher_is_better) != "better"
        ]
        if lost:
            said += f" Without them, it no longer clearly beats {CONTROLS[name][0]} on {', '.join(lost)}."
    return said


def of_unavailable(reasons: Mapping[str, str]) -> Iterator[str]:
    """Say why scores are unavailable, once for each reason."""
    for reason in dict.fromkeys(reasons.values()):
        yield f"Unavailable: {', '.join(key for key in reasons if reasons[key] == reason)}. {reason}"


def of_findings(findings: Findings) -> Iterator[str]:
    """Warn of a labeler that finds nothing in the references: it agrees with any draft that it cannot read either."""
    for name, topics in findings.items():
        counts = [numbers for topic, numbers in topics.items() if not means_normal(topic)]
        if counts and all(numbers.get("tp") == numbers.get("fn") == 0 for numbers in counts):
            yield f"The scores of {name} say nothing: its labeler sees no finding in any reference. {OTHER_LABELER}"


def of_reports(reports: Sequence[str], references: Sequence[str], patients: Sequence[str]) -> Iterator[str]:
    """Warn of drafts that have collapsed to a few or are empty, and of too few patients."""
    counts, expected = Counter(reports), len(set(references))
    if len(counts) * _COLLAPSE <= expected:
        yield (
            f"The system has collapsed to {counted(len(counts), 'distinct report')} for {len(reports)} "
            f"studies, whose references have {expected}. The commonest makes up "
            f"{max(counts.values()) / len(reports):.0%} of its drafts."
        )
    if empty := sum(not any(map(str.isalnum, report)) for report in reports):
        yield f"{empty} of {len(reports)} drafts have no words. They are scored as they are."
    if (count := len(set(patients))) < _FEW_PATIENTS:
        yield f"With only {counted(count, 'patient')}, the intervals are narrower than they should be."
