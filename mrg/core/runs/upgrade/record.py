"""Upgrading `run.json` and the saved recipe. It needs no torch."""

from collections.abc import Mapping
from typing import Any

from mrg.core.recipes.upgrade import upgraded

FORMAT = 5
RULES = {"reading": 2, "guards": 3}
"""The versions of the rules by which a build reads its data, and guards its drafts. Scores depend on both."""
STORED_FORMAT = "stored_format"
"""The key of an upgraded record that gives the format of the folder."""
UNFITTED = "unfitted"
"""The key of an upgraded record that names the rerankers without a file of their own."""


def with_scores(value: Any) -> Any:
    """Call each validation `merit` a `score`, in a record or in a checkpoint's stages."""
    if isinstance(value, dict):
        return {"score" if key == "merit" else key: with_scores(inner) for key, inner in value.items()}
    return list(map(with_scores, value)) if isinstance(value, list) else value


def upgraded_record(record: Mapping[str, Any]) -> dict[str, Any]:
    """Return a record of any format with the keys of the present one."""
    if (stored := record["format"]) == FORMAT:
        return dict(record)
    renamed = {key: with_scores(record[key]) for key in ("stages", "other_members", "tuning") if key in record}
    renamed |= {UNFITTED: ["mbr"]} if stored < 4 else {}
    if mined := record.get("findings"):
        at_chance = mined["unknowable"] and [f"wording: {phrase}" for phrase in mined["unknowable"]]
        renamed["findings"] = {"topics": [], "wording": mined["topics"], "rare": [], "unknowable": at_chance}
    rules = dict.fromkeys(RULES, 2 if stored >= 3 else 1)
    return {"inputs": ["indication"], **record, **renamed, "format": FORMAT, STORED_FORMAT: stored, "rules": rules}


def upgraded_recipe(tree: dict[str, Any]) -> dict[str, Any]:
    """Return a run's saved recipe with its keys in their present places, and with those that it was built without."""
    if isinstance(tree.get("data"), dict):
        # It learnt its reports whole, and its DICOM slices unturned.
        tree = tree | {"data": {"split_reports": False, "orientation": "stored", **tree["data"]}}
    if isinstance(tree.get("search"), dict):
        tree = tree | {"search": {"repeats": True, **tree["search"]}}  # It was tuned and calibrated with them.
    return upgraded(tree)
