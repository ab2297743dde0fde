"""Messages as a caller from Python reads them: a setting is called by its argument."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from mrg.core.errors import MrgError
from mrg.core.messages import Setting, worded

_ARGUMENTS = {"prediction-column": "columns", "set": "overrides", "metric": "metrics", "sweep": "sweeps"}
"""Settings whose argument is not named as their flag is."""
_DATA_KEYS = {
    "column": "columns",
    "encoding": "encoding",
    "layout": "layout",
    "layout-option": "options",
    "skip-bad": "skip_bad",
    "target": "target",
}
"""Settings that are keys of the argument `settings`."""


def as_argument(setting: Setting) -> str:
    """Word a setting as the argument of `mrg.score`, `mrg.compare` or `mrg.bench` that does its job."""
    value = dict(setting.value) if isinstance(setting.value, Mapping) else setting.value
    if setting.name == "whole-reports":
        return "settings={'split_reports': False}"
    if key := _DATA_KEYS.get(setting.name):
        return f"`settings[{key!r}]`" if value is None else f"settings={ {key: value} }"
    name = _ARGUMENTS.get(setting.name, setting.name.replace("-", "_"))
    if name.startswith("no_"):
        return f"{name.removeprefix('no_')}=False"
    return f"`{name}`" if value is None else f"{name}={value!r}"


@contextmanager
def errors_for_python() -> Iterator[None]:
    """Word the errors of a block, or of a decorated function, with arguments in place of flags."""
    try:
        yield
    except MrgError as error:
        error.args = (worded(error.message, as_argument),)
        raise
