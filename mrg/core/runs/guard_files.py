"""The copy guard's files: the index of a run's own wording, and those of the runs that it began from."""

import json
from collections.abc import Mapping
from typing import Any

from mrg.core.contracts.study import Study
from mrg.core.generation.copy_guard import CopyGuard
from mrg.core.generation.wording import WordingIndex
from mrg.core.recipes.recipe import Recipe
from mrg.core.runs.bank import BankFolder
from mrg.core.runs.folder import RunFolder
from mrg.core.runs.shared import SHARED

_KEY = "wording"


def save_guard(guard: CopyGuard, folder: RunFolder) -> None:
    for number, index in enumerate(guard.indexes):
        index.save(folder.of_member(folder.wording, number))


def guard_record(guard: CopyGuard) -> dict[str, Any]:
    """Describe the guard's files, as `run.json` does."""
    return {_KEY: {"indexes": len(guard.indexes), "complete": guard.complete}}


def _kept_reports(folder: RunFolder) -> list[Study]:
    """Return the training reports that a run of format 1 keeps, in its bank or for its consensus."""
    if studies := BankFolder(folder.bank).studies():
        return studies
    reports = json.loads(folder.reports.read_bytes()) if folder.reports.exists() else []
    return [Study(str(number), str(number), report=report) for number, report in enumerate(reports)]


def load_guard(folder: RunFolder, record: Mapping[str, Any], recipe: Recipe) -> CopyGuard:
    """Open a finished run's guard. That of a shared run is empty, as its vocabulary has no rare word."""
    if SHARED in record:
        return CopyGuard([])
    if record["format"] == 1:
        studies = _kept_reports(folder)
        return CopyGuard([WordingIndex.fit(studies)] if studies else [], bool(studies) and not recipe.init_from)
    # Format 2 has an index only with a decoder, and none of what it inherited.
    saved = record.get(_KEY) or {"indexes": int(bool(recipe.decoder)), "complete": not recipe.init_from}
    indexes = [WordingIndex.load(folder.of_member(folder.wording, number)) for number in range(saved["indexes"])]
    return CopyGuard(indexes, saved["complete"])
