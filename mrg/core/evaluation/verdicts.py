"""The warnings of a scoring: a control that was not beaten, collapsed drafts, or a labeler that finds nothing."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from mrg.core.contracts.metric import Scale
from mrg.core.evaluation.intervals import Score
from mrg.core.labelling import OTHER_LABELER, means_normal
from mrg.core.text import counted

Findings = dict[str, dict[str, dict[str, float | None]]]
"""For each way of labelling, for each finding, named numbers."""

_FEW_PATIENTS = 30
_COLLAPSE = 5
"""A system has collapsed when the references have at least this many times its number of distinct reports."""
_CONTROLS = {
    "constant": ("one constant report", "A system that looks at nothing could score as well."),
    "shuffled": ("its own drafts shuffled among the studies", "That does not show that a draft fits its own study."),
}


@dataclass(frozen=True)
class Measured:
    """Scores with their intervals, and their values in each bootstrap resample."""

    scores: dict[str, Score]
    samples: dict[str, NDArray[np.float64]]


def _beats(system: Measured, control: Measured, key: str, scale: Scale) -> bool:
    """Whether the 95% interval of the paired difference lies wholly on the better side of zero."""
    gains = (system.samples[key] - control.samples[key]) * (1 if scale.higher_is_better else -1)
    # Pooled shuffles of one repeated report equal the system but for rounding.
    return bool(np.nanpercentile(gains, 2.5) > 1e-9)


def of_controls(system: Measured, controls: Mapping[str, Measured], headlines: Mapping[str, Scale]) -> Iterator[str]:
    """Warn of each control that the system does not clearly beat on a main score, or that is unavailable."""
    for name, control in controls.items():
        lost = [
            f"{key} ({system.scores[key]['value']:.3f} against {control.scores[key]['value']:.3f})"
            for key, scale in headlines.items()
            if key in system.scores and key in control.scores and not _beats(system, control, key, scale)
        ]
        if lost:
            rival, meaning = _CONTROLS[name]
            yield f"The system does not clearly beat {rival} on {', '.join(lost)}. {meaning}"
    if "constant" not in controls:
        yield "The constant report is unavailable: there is no training split to choose it from."
    if "shuffled" not in controls:
        yield "The shuffled control is unavailable: it needs two or more studies."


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
