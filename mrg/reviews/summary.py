"""How much reviewers changed the drafts, in all and by the drafts' confidence."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import Levenshtein

from mrg.core.findings.comparison import Outcome
from mrg.core.segmenter import split_tokens
from mrg.reviews.edits import Spec, finding_edits
from mrg.reviews.log import Log, Reviewed
from mrg.scoring.intervals import with_intervals

MEASURES = ("unchanged", "edit_distance", "findings_added", "findings_removed", "findings_corrected")
"""Each is a mean over studies."""
_BANDS = 4
_EDITS = {
    "missed": "added",
    "invented": "removed",
    "wrong-side": "side",
    "wrong-size": "size",
    "wrong-change": "change",
}
"""What a reviewer did, for each error of a draft."""


def edit_distance(draft: str, report: str) -> float:
    """Return the Levenshtein distance in words, marks and Chinese characters, as a share of the longer text."""
    return Levenshtein.normalized_distance(*([word.strip() for word in split_tokens(text)] for text in (draft, report)))


def _means(rows: NDArray[np.float64], studies: Sequence[Reviewed]) -> dict[str, Any]:
    def reduce(drawn: NDArray[np.float64]) -> dict[str, float]:
        return dict(zip(MEASURES, drawn.mean(0).tolist(), strict=True))

    return {"studies": len(rows), **with_intervals(reduce, rows, [study.patient for study in studies])}


def _by_confidence(rows: NDArray[np.float64], studies: Sequence[Reviewed]) -> list[dict[str, Any]]:
    """Measure each quarter of the studies that have a confidence, lowest first. Equal confidences stay together."""
    confidence = np.array([study.review.handover.confidence for study in studies], float)
    if not (known := np.flatnonzero(~np.isnan(confidence))).size:
        return []
    values = confidence[known]
    band = np.searchsorted(np.sort(values), values) * _BANDS // len(values)
    return [
        {"lowest": confidence[members].min().item(), "highest": confidence[members].max().item()}
        | _means(rows[members], [studies[n] for n in members])
        for members in (known[band == number] for number in np.unique(band))
    ]


def _measures(study: Reviewed, outcomes: Sequence[Outcome]) -> list[float]:
    """Return one study's values of `MEASURES`. A finding counts once, however many of its details were corrected."""
    review, edited = study.review, [outcome.errors for outcome in outcomes if outcome.errors]
    added, removed = edited.count(("missed",)), edited.count(("invented",))
    distance = edit_distance(review.handover.draft, review.report)
    return [not review.edited, distance, added, removed, len(edited) - added - removed]


def _by_finding(outcomes: Iterable[Outcome]) -> dict[str, dict[str, int]]:
    """Count the drafts that have each finding, and the edits of each kind. The most edited finding comes first."""
    counts = defaultdict[str, Counter[str]](Counter)
    for outcome in outcomes:
        counts[outcome.name].update(["drafted"] * bool(outcome.drafted) + [_EDITS[error] for error in outcome.errors])
    ranked = sorted(counts, key=lambda name: (counts[name]["drafted"] - counts[name].total(), name))
    return {name: {key: counts[name][key] for key in ("drafted", *_EDITS.values())} for name in ranked}


def _compare(studies: Sequence[Reviewed], extractors: Sequence[Spec]) -> dict[str, Any]:
    outcomes, warnings = finding_edits(studies, extractors)
    rows = np.array(list(map(_measures, studies, outcomes)), float)
    return _means(rows, studies) | {
        "by_confidence": _by_confidence(rows, studies),
        "findings": _by_finding(chain.from_iterable(outcomes)),
        "warnings": warnings,
    }


def summarise(log: Log, extractors: Sequence[Spec]) -> dict[str, Any]:
    """Compare each draft with its exported text. A withheld draft has no text, and is only counted."""
    studies = [study for study in log.studies if not study.review.handover.withheld]
    summary: dict[str, Any] = {"studies": 0, "by_confidence": [], "findings": {}, "warnings": []}
    if studies:
        summary = _compare(studies, extractors)
    runs = Counter(study.input.run for study in log.studies if study.input)
    if len(runs) > 1:
        summary["warnings"].append(f"The log mixes the drafts of {len(runs)} runs. Give each run a log of its own.")
    return summary | {
        "extractors": [spec["use"] for spec in extractors],
        "without_confidence": len(studies) - sum(band["studies"] for band in summary["by_confidence"]),
        "withheld": len(log.studies) - len(studies),
        "superseded": log.superseded,
        "never_exported": log.never_exported,
        "runs": dict(runs),
        "synthetic": any(study.review.handover.synthetic for study in log.studies),
    }
