"""Finding, setting up and calling RadEval's environment.

Only the user's own variable can move it. No metric has an option for that, so no recipe or run can name a program.
"""

import json
import os
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import platformdirs

from mrg.plugins.metrics.line_server import LineServer
from mrg.sdk import MrgError

VERSION = "2.2.1"
"""The release whose source `worker.py` was written against."""

_VARIABLE = "MRG_RADEVAL"
_SET_UP = "`python -m mrg.plugins.metrics.radeval`"


def folder() -> Path:
    """Return the folder of RadEval's virtual environment."""
    return Path(os.environ.get(_VARIABLE) or platformdirs.user_data_path("mrg") / f"radeval-{VERSION}").expanduser()


def interpreter() -> Path:
    """Return the path of that environment's Python."""
    return folder().absolute() / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def set_up(pip_options: Sequence[str]) -> Path:
    """Make the environment unless it exists, and install RadEval in it."""
    if not interpreter().exists():
        if folder().exists() and (folder().is_file() or any(folder().iterdir())):
            raise MrgError(f"{folder()} holds other files. Set {_VARIABLE} to a new folder or a virtual environment.")
        _run([sys.executable, "-m", "venv", str(folder())])
    # RadEval imports loguru without requiring it.
    _run([str(interpreter()), "-I", "-m", "pip", "install", f"radeval=={VERSION}", "loguru", *pip_options])
    return folder()


def _run(command: Sequence[str]) -> None:
    if subprocess.run(command, check=False).returncode:
        raise MrgError(f"RadEval's environment is not ready, since this failed: {' '.join(command)}")


def require_environment(metric: str) -> None:
    """Refuse a metric if RadEval's environment has not been set up."""
    if not interpreter().exists():
        raise MrgError(f"The metric '{metric}' needs RadEval, which is not in {folder()}. Run {_SET_UP}.")


class Worker:
    """A process in RadEval's environment that holds one metric's models."""

    def __init__(self, metric: str, device: str) -> None:
        require_environment(metric)
        self._metric = metric
        # -I keeps the current folder and PYTHONPATH from adding to the environment.
        command = [str(interpreter()), "-I", str(Path(__file__).with_name("worker.py"))]
        self._server = LineServer(command, "RadEval", "It may have run out of memory.", timeout=None)
        self._ask(
            {"metric": metric, "device": device, "version": VERSION},
            f"be loaded in {folder()}. {_SET_UP} installs RadEval there, and the weights come from huggingface.co",
        )

    @property
    def alive(self) -> bool:
        return self._server.close.alive

    def score(self, reports: Sequence[str], references: Sequence[str]) -> list[list[float | None]]:
        """Return a row of scores for each pair of a report and its reference."""
        return self._ask({"reports": list(reports), "references": list(references)}, "score these reports")["rows"]

    def _ask(self, request: dict[str, Any], action: str) -> dict[str, Any]:
        answer = json.loads(self._server.ask([json.dumps(request)])[0])
        if "error" in answer:
            self._server.close()
            raise MrgError(f"The metric '{self._metric}' could not {action}. The cause: {answer['error']}")
        return answer
