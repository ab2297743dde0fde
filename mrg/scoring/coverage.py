"""Quality against coverage: the scores of the most confident drafts, as ever more of the others are withheld."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from mrg.scoring.intervals import Rows
from mrg.scoring.scorer import Scorer

_SHARES = (1.0, 0.75, 0.5, 0.25)


def _wrong_findings(scorer: Scorer, rows: Rows) -> float | None:
    """Count the findings missed or invented in an average draft, by the first metric that counts both."""
    for findings in scorer.findings(rows).values():
        if findings and all({"fp", "fn"} <= counts.keys() for counts in findings.values()):
            return sum((counts["fp"] or 0) + (counts["fn"] or 0) for counts in findings.values()) / len(rows)
    return None


def by_confidence(scorer: Scorer, reports: Sequence[str], confidences: Sequence[float]) -> list[dict[str, Any]]:
    """Score the drafts that each of a few levels of confidence keeps. Drafts of equal confidence stay together."""
    rows, ranked = scorer.statistics(reports), np.sort(confidences)[::-1]
    levels = dict.fromkeys(float(ranked[max(0, round(share * len(ranked)) - 1)]) for share in _SHARES)
    kept = []
    for level in levels:
        confident = rows[np.array(confidences) >= level]
        scores = scorer.reduce(confident)
        kept.append(
            {
                "min_confidence": level,
                "share": len(confident) / len(rows),
                "scores": {key: scores[key] for key in scorer.headlines if not np.isnan(scores[key])},
                "wrong_findings": _wrong_findings(scorer, confident),
            }
        )
    return kept
