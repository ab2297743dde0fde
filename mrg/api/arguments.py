"""Rewording messages for callers from Python. The engine's messages name flags; these name arguments."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from mrg.core.errors import MrgError

_PAIR = r"[^\s=]+=\S+?(?=[.,]?(?:\s|$))"
_MAPPINGS = {
    "--prediction-column": "columns={}",
    "--column": "settings={{'columns': {}}}",
    "--layout-option": "settings={{'options': {}}}",
    "--set": "overrides={}",
}
_SWITCHES = {
    "--skip-bad": "settings={'skip_bad': True}",
    "--shared-studies": "shared_studies=True",
    "--overwrite": "overwrite=True",
    "--no-baselines": "baselines=False",
}
_NAMES = {
    "--prediction-column": "columns",
    "--column": "settings['columns']",
    "--layout": "settings['layout']",
    "--layout-option": "settings['options']",
    "--target": "settings['target']",
    "--set": "overrides",
    "--metric": "metrics",
    "--sweep": "sweeps",
} | {
    f"--{name}": name.replace("-", "_")
    for name in (
        *("data", "out", "split", "protocol", "train", "scores", "lower-is-better", "rank-by", "abnormal", "labeler"),
        *("swap", "rate", "device", "seeds", "folds", "jobs"),
    )
}
# A whole command in backticks, and a user's quoted text, stay as they are.
_FLAG = re.compile(
    rf"`[^`\n]*`|(?<!\w)'[^'\n]*'|(?<![\w-])(?P<flag>--[a-z][a-z-]*)"
    rf"(?: (?P<value>(?:test|val|train|all|auto|cpu)\b)| (?P<pairs>{_PAIR}(?: (?P=flag) {_PAIR})*))?"
)


def _argument(match: re.Match[str]) -> str:
    flag, value, pairs = match["flag"], match["value"], match["pairs"]
    if flag in _MAPPINGS and pairs:
        return _MAPPINGS[flag].format(dict(pair.split("=", 1) for pair in pairs.split(f" {flag} ")))
    if flag in _SWITCHES:
        return match[0].replace(flag, _SWITCHES[flag])
    if flag in _NAMES:
        return f"{_NAMES[flag]}={value!r}" if value else match[0].replace(flag, f"`{_NAMES[flag]}`")
    return match[0]


def as_arguments(text: str) -> str:
    """Replace each flag in a message by the argument that does its job."""
    return _FLAG.sub(_argument, text)


@contextmanager
def naming_arguments() -> Iterator[None]:
    try:
        yield
    except MrgError as error:
        error.args = (as_arguments(str(error)),)
        raise
