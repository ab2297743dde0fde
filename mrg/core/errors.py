"""The one error that users are meant to read."""

from collections.abc import Iterable, Sequence
from difflib import get_close_matches


class MrgError(Exception):
    """A failure whose message names the cause and the remedy. The command line shows it without a traceback.

    `finding` is the message as the review page shows it. Give it where the message names a flag, a command, a
    variable or a recipe's key, none of which a radiologist can use.
    """

    def __init__(self, message: str = "", finding: str = "") -> None:
        super().__init__(message)
        self.finding = finding or message


def together(heading: str, problems: Sequence[str], most: int = 50) -> MrgError:
    """One error that lists many problems, so that they can all be fixed in one go."""
    lines = [f"  - {problem}" for problem in problems[:most]]
    if len(problems) > most:
        lines.append(f"  ... and {len(problems) - most} more")
    return MrgError("\n".join([f"{heading}:", *lines]))


def suggest(name: object, valid: Iterable[str]) -> str:
    """A sentence with the valid name nearest to `name`, or with all valid names when none is near."""
    names = list(dict.fromkeys(valid))
    if near := get_close_matches(str(name).lower(), names, n=1):
        return f"Did you mean '{near[0]}'?"
    return f"Valid: {', '.join(names)}." if names else "There is none to choose from."


def install_extra(name: str) -> str:
    """How to add one of mrg's extras. It names no distribution, as mrg is on no package index."""
    return f"Repeat your install command with the extra '{name}'. In a clone: pip install \".[{name}]\""
