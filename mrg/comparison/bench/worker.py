"""The process of one build. It reads its orders from standard input, and ends when that is closed."""

import json
import os
import sys
import threading
import traceback
from pathlib import Path

from mrg.core.device import choose_device
from mrg.core.display import Display
from mrg.core.errors import MrgError
from mrg.core.io.yaml import parse
from mrg.core.recipes.loading import check_recipe
from mrg.core.registry.events import Events
from mrg.core.runs.build import build_run
from mrg.core.runs.folder import RunFolder


def _end_with_parent() -> None:
    """A build that outlived a killed bench would keep its folder locked against the next one."""
    os.read(sys.stdin.fileno(), 1)
    os._exit(1)


def main() -> int:
    orders = json.loads(sys.stdin.readline())
    threading.Thread(target=_end_with_parent, daemon=True).start()
    try:
        build_run(
            check_recipe(parse(orders["recipe"], orders["name"]), orders["name"]),
            Path(orders["data"]),
            RunFolder(Path(orders["out"])),
            Events(Display()),
            seed=orders["seed"],
            device=choose_device(orders["device"]),
            resume=not orders["overwrite"],
            overwrite=orders["overwrite"],
        )
    except KeyboardInterrupt:
        return 1
    except Exception as error:
        if orders["debug"]:
            traceback.print_exc()
        message = str(error)
        if not isinstance(error, MrgError | OSError):
            message = f"Unexpected {type(error).__name__}: {error}. Run again with --debug to see where."
        print(f"\n{orders['mark']}{json.dumps(message)}")
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
