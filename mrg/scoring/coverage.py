"""Quality against coverage: the scores of the most confident drafts, as ever more of the others are withheld."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from mrg.scoring.finding_rows import WRONG
from mrg.scoring.scorer import Scorer

_SHARES = (1.0, 0.75, 0.5, 0.25)


def by_confidence(scorer: Scorer, reports: Sequence[str], confidences: Sequence[float]) -> list[dict[str, Any]]:
    """Score the drafts that each of a few levels of confidence keeps. Drafts of equal confidence stay together.

    `wrong_findings` is the number of errors in an average draft's findings. It is None if they cannot be counted.
    """
    rows, ranked = scorer.statistics(reports), np.sort(confidences)[::-1]
    levels = dict.fromkeys(float(ranked[max(0, round(share * len(ranked)) - 1)]) for share in _SHARES)
    kept = []
    for level in levels:
        confident = rows[np.array(confidences) >= level]
        scores = {key: value for key, value in scorer.reduce(confident).items() if not np.isnan(value)}
        wrong = [scores[key] for key in WRONG if key in scores]
        kept.append(
            {
                "min_confidence": level,
                "share": len(confident) / len(rows),
                "scores": {key: scores[key] for key in scorer.headlines if key in scores},
                "wrong_findings": sum(wrong) if wrong else None,
            }
        )
    return kept
