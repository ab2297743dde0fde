"""How much reviewers changed the drafts, in all and by the drafts' confidence."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import Levenshtein

from mrg.core.contracts.labeler import Labeler, means_normal
from mrg.core.contracts.study import Study
from mrg.core.evaluation.topics import is_present
from mrg.core.labelling import Topics
from mrg.core.segmenter import split_tokens
from mrg.reviews.log import Log, Reviewed
from mrg.scoring.intervals import with_intervals

MEASURES = ("unchanged", "edit_distance", "findings_added", "findings_removed")
"""Each is a mean over studies."""
_BANDS = 4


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


def _compare(studies: Sequence[Reviewed], labelers: Sequence[tuple[str, Labeler]]) -> dict[str, Any]:
    drafts = [Study(study.id, study.patient, report=study.review.handover.draft) for study in studies]
    finals = [Study(study.id, study.patient, report=study.review.report) for study in studies]
    topics = Topics(labelers, finals)
    states = topics.label([*drafts, *finals])
    findings = [n for n, name in enumerate(topics.names) if not means_normal(name)]
    before, after = np.split(is_present(states)[:, findings], 2)
    added, removed = after & ~before, before & ~after
    texts = [(draft.report, final.report) for draft, final in zip(drafts, finals, strict=True)]
    unchanged = [not study.review.edited for study in studies]
    rows = np.column_stack([unchanged, [edit_distance(*pair) for pair in texts], added.sum(1), removed.sum(1)])
    counts = {"drafted": before.sum(0), "added": added.sum(0), "removed": removed.sum(0)}
    return _means(rows, studies) | {
        "by_confidence": _by_confidence(rows, studies),
        "findings": {
            topics.names[topic]: {key: int(column[n]) for key, column in counts.items()}
            for n, topic in enumerate(findings)
        },
        "warnings": topics.warnings(states),
    }


def summarise(log: Log, labelers: Sequence[tuple[str, Labeler]]) -> dict[str, Any]:
    """Compare each draft with its exported text. A withheld draft has no text, and is only counted."""
    studies = [study for study in log.studies if not study.review.handover.withheld]
    summary: dict[str, Any] = {"studies": 0, "by_confidence": [], "findings": {}, "warnings": []}
    if studies:
        summary = _compare(studies, labelers)
    runs = Counter(study.input.run for study in log.studies if study.input)
    if len(runs) > 1:
        summary["warnings"].append(f"The log mixes the drafts of {len(runs)} runs. Give each run a log of its own.")
    return summary | {
        "without_confidence": len(studies) - sum(band["studies"] for band in summary["by_confidence"]),
        "withheld": len(log.studies) - len(studies),
        "superseded": log.superseded,
        "never_exported": log.never_exported,
        "runs": dict(runs),
        "synthetic": any(study.review.handover.synthetic for study in log.studies),
    }
