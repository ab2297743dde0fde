"""Opening a finished run: its files are verified, read and upgraded."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from mrg.core.errors import MrgError
from mrg.core.runs.checksums import verify_checksums
from mrg.core.runs.download import locate_run
from mrg.core.runs.folder import RunFolder
from mrg.core.runs.stored_run import StoredRun, reading
from mrg.core.runs.upgrade.fitted_state import upgraded_run

_BATCH, _LONG_REPORT = 32, 2000


def open_run(folder: RunFolder, record: Mapping[str, Any] | None = None) -> StoredRun:
    """Open a run of any format. It must be finished, unless its `record` is given."""
    record = record or folder.finished_record()
    if record["finished"] and record.get("overfit"):
        raise MrgError(
            f"{folder.path} has learnt {record['overfit']} patients' reports by heart, and would give them to others. "
            "It serves only to show that the recipe can learn. Build the recipe without --overfit."
        )
    verify_checksums(folder, record)
    with reading(folder):
        return upgraded_run(StoredRun.read(folder, record))


def load_interpreter(run: Path) -> tuple[tuple[str, ...], Callable[[Sequence[str]], NDArray[np.float64]]]:
    """Return a run's topics, and a function that gives the probability that reports state them, [reports, topics]."""
    stored = open_run(RunFolder(locate_run(run.expanduser())))
    if not stored.recipe.interpreter:
        raise MrgError(f"The run {run} has no interpreter. Give a run whose recipe trains one.")
    with reading(stored.folder):
        interpret = stored.load_ensemble(torch.device("cpu")).interpret

    def read(reports: Sequence[str]) -> NDArray[np.float64]:
        batches = []
        for begin in range(0, len(reports), _BATCH):
            batch = reports[begin : begin + _BATCH]
            # One long report would pad all the others to its length.
            alone = max(map(len, batch)) > _LONG_REPORT
            batches += [interpret([report]) for report in batch] if alone else [interpret(batch)]
        return torch.cat([torch.empty(0, len(stored.topics)), *batches]).double().numpy()

    return stored.topics, read
