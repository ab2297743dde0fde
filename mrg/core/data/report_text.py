"""Splitting one report into its sections with a splitter plugin, and joining sections into a target."""

from collections.abc import Iterable, Mapping
from functools import cache
from typing import Any

from mrg.core import limits
from mrg.core.contracts.splitter import ADDENDUM, IN_TARGET, LEFT_OUT, SECTIONS, Splitter
from mrg.core.data.markup import plain_text
from mrg.core.defaults import DEFAULTS
from mrg.core.errors import MrgError
from mrg.core.registry.discovery import Plugin, installed
from mrg.core.segmenter import STOPS


@cache
def _instance(plugin: Plugin) -> Splitter:
    if not (isinstance(cls := plugin.load(), type) and issubclass(cls, Splitter)):
        raise MrgError(f"'{plugin.full_name}' is not a subclass of mrg.sdk.Splitter.")
    return cls()


def split_report(report: str, splitter: bool | str = True, *, body: bool = False) -> dict[str, str]:
    """Return a whole report's texts by section, or nothing if it stays whole. It may be in any markup.

    Args:
        splitter: a `data.split_reports`. Any value but a plugin's name stands for the default splitter.
        body: whether the text is known to begin with findings.
    """
    name = splitter if isinstance(splitter, str) else DEFAULTS["splitter"]
    plugin = _instance(installed().find("splitter", name))
    text = plain_text(report).replace("\r\n", "\n").replace("\r", "\n")
    if len(text) > 2 * limits.REPORT_CHARACTERS:
        return {}  # No split would bring it below the limit, so it is refused the sooner.
    sections = plugin.split_body(text) if body else plugin.split(text)
    if sections and not (joined(sections) and sections.keys() <= {*IN_TARGET, *LEFT_OUT}):
        raise MrgError(
            f"The splitter '{name}' gave the sections {', '.join(sections)}. It must give text for one of "
            f"{', '.join(IN_TARGET)}, and may add {', '.join(LEFT_OUT)}."
        )
    return sections


def run_together(texts: Iterable[str | None]) -> str:
    """Join texts with a space or, after one without a full stop, a line break, so that no "No" reaches the next."""
    whole = ""
    for text in filter(None, texts):
        whole += (" " if whole.endswith(STOPS) else "\n") * bool(whole) + text
    return whole


def joined(sections: Mapping[Any, str]) -> str:
    """Join findings, impression and any addendum into a report."""
    return run_together(sections.get(name) for name in IN_TARGET)


def target_of(sections: Mapping[Any, str], target: str) -> str:
    """Return the section that `data.target` names, with any addendum. Without such a section, return them all."""
    if target in SECTIONS and sections.get(target):
        return run_together([sections[target], sections.get(ADDENDUM)])
    return joined(sections)


def target_text(report: str, target: str, splitter: bool | str = True) -> str:
    """Reduce a whole report, in any markup, to what a model with this `data.target` is given in training.

    `splitter` is the recipe's `data.split_reports`. If it is false, only the markup is removed.
    """
    text = plain_text(report)
    if not (splitter and (kept := target_of(split_report(text, splitter), target))):
        return text
    # Rarely, a label that stayed in a report reads as a heading there.
    while (reduced := joined(split_report(kept, splitter))) and len(reduced) < len(kept):
        kept = reduced
    return kept
