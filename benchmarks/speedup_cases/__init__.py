"""The cases of speedup.py. Each module of this package lists its own in `CASES`, by name.

A case runs once on release 1 and once on the working tree, so it imports from `mrg` inside its function.
"""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple


@dataclass(frozen=True)
class Side:
    """One of the two trees. Its process, and those that it starts, import `mrg` from that tree."""

    is_release_1: bool
    folder: Path
    """Empty, and this side's own. It is the working directory, and holds the side's `MRG_CACHE`."""
    shared: Path
    """A folder that both sides see. Release 1 takes the first turn, so it can leave a run there."""


class Turn(NamedTuple):
    figure: float
    output: Any = None
    """What was computed, in JSON's types. The two sides' outputs must be equal, turn by turn."""


@dataclass(frozen=True)
class Case:
    """A measurement and its target. The median of a side's turns counts."""

    measure: Callable[[Side], Iterator[Turn]]
    """A generator that sets up, and then yields one measurement each time that it is resumed."""
    unit: str
    speedup: float | None = None
    """The target for how many times better the working tree is than release 1."""
    limit: float | None = None
    """The target for the working tree's own figure: the most, or the least if `higher_is_better`."""
    higher_is_better: bool = False
    turns: int = 3


def timed(job: Callable[[], Any], per: float = 1) -> Turn:
    """The seconds that `job` takes, divided by `per`, and what it returns."""
    began = time.perf_counter()
    output = job()
    return Turn((time.perf_counter() - began) / per, output)


def run_mrg(*arguments: object) -> str:
    """Run an `mrg` command of this side's tree in a new process, and return what it prints."""
    done = subprocess.run([sys.executable, "-m", "mrg", *map(str, arguments)], capture_output=True, encoding="utf-8")
    if done.returncode:
        raise SystemExit(f"mrg {arguments[0]} failed:\n{done.stderr}")
    return done.stdout


def real_data(name: str) -> Path:
    """A file or folder of the real data sets that the tests use."""
    path = Path(os.environ.get("MRG_TEST_DATA", ""), name)
    if not path.exists():
        raise SystemExit(f"This case needs real data. Set MRG_TEST_DATA to the folder that holds {name}.")
    return path
