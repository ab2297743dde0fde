"""`mrg score` as a whole command, with its default metrics, intervals and controls, in CPU time."""

import csv
import json
import os
import random
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from itertools import product
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

import torch

from speed_cases.common import Result, compared

_SENTENCES = [
    " ".join(words) + "."
    for words in product(
        ["There is a", "We see a", "Again a", "No", "Possible"],
        ["small", "large", "moderate", "subtle"],
        ["nodule", "effusion", "pneumothorax", "opacity", "fracture", "consolidation"],
        ["on the left", "on the right", "at the base", "in the upper lobe"],
    )
]
_TRAIN, _VAL = 350, 50


class _Finished(NamedTuple):
    output: Any
    seconds: float
    peak_memory_mb: float


def _write_studies(folder: Path, studies: int) -> tuple[str, str]:
    """Invent references of five sentences, and drafts that have half of theirs, cut anywhere, and two other ones."""
    generator, splits = random.Random(0), ["test"] * studies + ["train"] * _TRAIN + ["val"] * _VAL
    reports = [" ".join(generator.sample(_SENTENCES, 5)) for _ in splits]
    halves = (report[: len(report) // 2].strip() for report in reports[:studies])
    drafts = [[f"s{n}", " ".join([half, *generator.choices(_SENTENCES, k=2)])] for n, half in enumerate(halves)]
    references = [[f"s{n}", f"p{n // 2}", split, reports[n]] for n, split in enumerate(splits)]
    paths = folder / f"drafts-{studies}.csv", folder / f"references-{studies}.csv"
    tables = [["study_id", "report"], *drafts], [["study_id", "patient_id", "split", "report"], *references]
    for path, rows in zip(paths, tables, strict=True):
        with path.open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows(rows)
    return str(paths[0]), str(paths[1])


def _run(arguments: Sequence[str], folder: Path) -> _Finished:
    """Run Python on one thread. Its bytecode is kept in `folder`, as that of an installed package is kept."""
    changes = {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": str(folder / "bytecode"), "OMP_NUM_THREADS": "1"}
    with tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as errors:
        process = subprocess.Popen([sys.executable, *arguments], stdout=out, stderr=errors, env=os.environ | changes)
        _, process.returncode, usage = os.wait4(process.pid, 0)
        out.seek(0)
        errors.seek(0)
        assert not process.returncode, errors.read().decode()
        megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
        return _Finished(json.load(out), usage.ru_utime + usage.ru_stime, megabytes)


def _ours(files: tuple[str, str], folder: Path) -> _Finished:
    finished = _run(["-m", "mrg", "score", files[0], "--data", files[1], "--json"], folder)
    assert all(finished.output["controls"].values()), "A control is missing."
    assert "errors/total" in finished.output["scores"], "The findings were not read."
    return finished


def _pair(files: tuple[str, str], folder: Path) -> tuple[float, float]:
    """Time mrg and then pycocoevalcap, and check that they give the same scores."""
    ours, plain = _ours(files, folder), _run([str(Path(__file__).with_name("plain_scoring.py")), *files], folder)
    for key, value in plain.output.items():
        assert abs(ours.output["scores"][key]["value"] - value) < 1e-9, f"The score {key} differs."
    return ours.seconds, plain.seconds


def _against_pycocoevalcap(studies: int, rounds: int) -> Result:
    with tempfile.TemporaryDirectory() as name:
        _pair(_write_studies(folder := Path(name), 10), folder)  # It compiles the bytecode.
        files = _write_studies(folder, studies)
        pairs = sorted((_pair(files, folder) for _ in range(rounds)), key=lambda pair: pair[0] / pair[1])
    seconds, baseline = pairs[rounds // 2]
    return compared(studies / seconds, studies / baseline, "studies/s", {"seconds": seconds})


def score_600(device: torch.device) -> Result:
    """Time 600 studies against pycocoevalcap's three scores alone. Both sides include their start-up."""
    return _against_pycocoevalcap(600, rounds=7)


def score_6000(device: torch.device) -> Result:
    """Time 6,000 studies against pycocoevalcap's three scores alone."""
    return _against_pycocoevalcap(6000, rounds=3)


def score_growth(device: torch.device) -> Result:
    """Time 60,000 studies against 6,000. Eleven times as long is a ratio of 0.91."""
    with tempfile.TemporaryDirectory() as name:
        _pair(_write_studies(folder := Path(name), 10), folder)
        few, many = _write_studies(folder, 6000), _write_studies(folder, 60_000)
        before, large, after = (_ours(files, folder) for files in (few, many, few))
    gauges = {"seconds": large.seconds, "peak_memory_mb": large.peak_memory_mb}
    return compared(60_000 / large.seconds, 6000 / median([before.seconds, after.seconds]), "studies/s", gauges)
