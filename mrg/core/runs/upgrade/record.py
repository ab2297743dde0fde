"""Upgrading `run.json`. It needs no torch."""

from collections.abc import Mapping
from typing import Any

FORMAT = 4
RULES = {"reading": 2, "guards": 2}
"""The versions of the rules by which a build reads its data, and guards its drafts. Scores depend on both."""
STORED_FORMAT = "stored_format"
"""The key of an upgraded record that gives the format of the folder."""


def upgraded_record(record: Mapping[str, Any]) -> dict[str, Any]:
    """Return a record of any format with the keys of the present one."""
    if (stored := record["format"]) == FORMAT:
        return dict(record)
    trials = [{"search": trial["search"], "score": trial["merit"]} for trial in record.get("tuning", ())]
    rules = RULES if stored >= 3 else dict.fromkeys(RULES, 1)
    return {
        "inputs": ["indication"],
        **record,
        "format": FORMAT,
        STORED_FORMAT: stored,
        "rules": rules,
        "tuning": trials,
    }
