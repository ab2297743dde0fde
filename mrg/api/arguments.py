"""The forms that the public functions' arguments may take, and turning them into those of the commands."""

import sys
from collections.abc import Mapping, Sequence
from os import PathLike
from typing import TYPE_CHECKING, Any

from mrg.api.argument_names import as_argument
from mrg.core.errors import MrgError
from mrg.core.messages import worded
from mrg.core.registry.events import Events
from mrg.progress import Display
from mrg.scoring.metric_specs import MetricSpec
from mrg.scoring.sources import Source

if TYPE_CHECKING:
    from mrg.jobs.slurm import SlurmSettings

File = str | PathLike[str]
Names = str | Sequence[str]
Metrics = MetricSpec | Sequence[MetricSpec]
Slurm = bool | Mapping[str, Any]


def events_for(quiet: bool) -> Events:
    """Make events whose messages call a setting by its argument."""
    return Events(Display(warnings_only=quiet, word_setting=as_argument))


def with_arguments(result: dict[str, Any]) -> dict[str, Any]:
    """Return a result whose warnings call a setting by its argument."""
    return result | {"warnings": [worded(text, as_argument) for text in result["warnings"]]}


def listed(value: Any) -> list[Any]:
    """Return a list of a list, of one value, or of None."""
    return list(value) if isinstance(value, list | tuple) else [] if value is None else [value]


def check_counts(**counts: tuple[object, int]) -> None:
    """Refuse an argument, given with its least value, that is no such whole number."""
    for name, (value, least) in counts.items():
        if isinstance(value, bool) or not isinstance(value, int) or value < least:
            raise MrgError(f"`{name}` must be a whole number of at least {least}, not {value!r}.")


def located(source: Source) -> Source:
    """Replace a `Run` by its folder. If its module is not loaded, there can be none."""
    run = sys.modules.get("mrg.api.run")
    return source.path if run and isinstance(source, run.Run) else source


def slurm_settings(slurm: Slurm) -> "SlurmSettings | None":
    """Return what jobs ask of Slurm, or None if they run on this machine."""
    from mrg.jobs.slurm import SlurmSettings

    if not isinstance(slurm, bool | Mapping):
        raise MrgError(f"`slurm` takes True, or a mapping such as {{'partition': 'gpu'}}, not {slurm!r}.")
    return None if slurm is False else SlurmSettings.of({} if slurm is True else slurm)
