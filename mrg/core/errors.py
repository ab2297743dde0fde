"""The one error that users are meant to read."""

from collections.abc import Iterable, Sequence
from difflib import get_close_matches

from mrg.core.messages import Message


class MrgError(Exception):
    """A failure whose message names the cause and the remedy. The command line shows it without a traceback.

    `on_page` is what the review page shows instead. Give it where the message names a flag, a command, a variable
    or a recipe's key, none of which a radiologist can use.
    """

    def __init__(self, message: str = "", on_page: str = "") -> None:
        super().__init__(message)
        self.message = Message(message)
        self.on_page = on_page or message


def together(heading: str, problems: Sequence[str], most: int = 50) -> MrgError:
    """Make one error that lists many problems, so that they can all be fixed in one go."""
    lines = ["  - " + Message(problem).indented("  ") for problem in problems[:most]]
    if len(problems) > most:
        lines.append(Message(f"  ... and {len(problems) - most} more"))
    return MrgError(Message("\n").join([heading + ":", *lines]))


def suggest(name: object, valid: Iterable[str]) -> str:
    """Return a sentence with the valid name nearest to `name`, or with all valid names when none is near."""
    names = list(dict.fromkeys(valid))
    if near := get_close_matches(str(name).lower(), names, n=1):
        return f"Did you mean '{near[0]}'?"
    return f"Valid: {', '.join(names)}." if names else "There is none to choose from."


def install_extra(name: str) -> str:
    """Say how to add one of mrg's extras. It names no distribution, as mrg is on no package index."""
    return f"Repeat your install command with the extra '{name}'. In a clone: pip install \".[{name}]\""
