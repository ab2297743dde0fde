"""Each finding's F1 with its interval, beside the controls."""

from collections.abc import Mapping

from mrg.scoring.intervals import Estimate
from mrg.scoring.significance import paired_tests

Numbers = dict[str, float | None]


def finding_intervals(
    system: Estimate, shuffled: Estimate | None, constant: Mapping[str, Numbers]
) -> dict[str, Numbers]:
    """Return for each finding its F1's interval, the controls' F1s, and its paired lead over the shuffled drafts.

    system, shuffled: estimates of each finding's F1.
    constant: the constant report's counts for each finding. What a control lacks is None.
    """
    leads, shuffled_f1s = (paired_tests(system, shuffled), shuffled.scores) if shuffled else ({}, {})
    return {
        name: {
            "f1_low": score["low"],
            "f1_high": score["high"],
            "f1_constant": constant.get(name, {}).get("f1"),
            "f1_shuffled": shuffled_f1s.get(name, {}).get("value"),
            **{f"lead_{key}": leads.get(name, {}).get(key) for key in ("low", "high", "p")},
        }
        for name, score in system.scores.items()
    }
