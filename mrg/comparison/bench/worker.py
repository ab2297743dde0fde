"""The process of one build. It reads its request from standard input, and ends when that is closed."""

import json
import os
import sys
import threading
import traceback
from functools import partial
from pathlib import Path

from mrg.core.building.build import build_run
from mrg.core.device import choose_device
from mrg.core.errors import MrgError
from mrg.core.io.yaml import parse
from mrg.core.recipes.loading import check_recipe
from mrg.core.registry.events import Events
from mrg.core.runs.folder import RunFolder
from mrg.explain.report import write_report
from mrg.progress import Display
from mrg.scoring.final_scores import FinalScorer


def _end_with_parent() -> None:
    """Exit when the parent closes standard input. A build that outlived a killed bench would keep its folder locked."""
    os.read(sys.stdin.fileno(), 1)
    os._exit(1)


def main() -> int:
    """Build the requested run, and return the exit status. An error is printed as one line of JSON."""
    request = json.loads(sys.stdin.readline())
    threading.Thread(target=_end_with_parent, daemon=True).start()
    try:
        build_run(
            check_recipe(parse(request["recipe"], request["name"]), request["name"]),
            Path(request["data"]),
            RunFolder(Path(request["out"])),
            events := Events(Display()),
            FinalScorer,
            partial(write_report, events=events),
            seed=request["seed"],
            device=choose_device(request["device"]),
            resume=not request["overwrite"],
            overwrite=request["overwrite"],
        )
    except KeyboardInterrupt:
        return 1
    except Exception as error:
        if request["debug"]:
            traceback.print_exc()
        message = str(error)
        if not isinstance(error, MrgError | OSError):
            message = f"Unexpected {type(error).__name__}: {error}. Run again with --debug to see where."
        print(f"\n{request['error_prefix']}{json.dumps(message)}")
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
