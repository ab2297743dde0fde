"""Running all the cases of a plugin, and summing them up."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal
from unittest import SkipTest

from mrg.core.registry.discovery import Plugin
from mrg.testing.conformance.cases import conformance_cases
from mrg.testing.conformance.checks import Fault, Incomplete

Result = Literal["passed", "failed", "skipped", "incomplete"]


@dataclass(frozen=True)
class Outcome:
    check: str
    result: Result
    message: str = ""


def outcomes(plugin: Plugin, options: Mapping[str, Any], data: Path | None, debug: bool = False) -> Iterator[Outcome]:
    """With `debug`, the first fault is raised, for its traceback."""
    for case in conformance_cases(plugin.kind, plugin.full_name, options, data=data):
        try:
            case()
        except SkipTest as reason:
            yield Outcome(str(case), "skipped", str(reason))
        except Incomplete as lack:
            yield Outcome(str(case), "incomplete", str(lack))
        except Fault as fault:
            if debug:
                raise
            yield Outcome(str(case), "failed", str(fault))
        else:
            yield Outcome(str(case), "passed")


def verdict(found: Sequence[Outcome]) -> Result:
    """A plugin has passed only if every check that applies to it was run."""
    results = {outcome.result for outcome in found}
    return "failed" if "failed" in results else "incomplete" if "incomplete" in results else "passed"
