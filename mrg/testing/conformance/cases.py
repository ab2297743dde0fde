"""The checks of each kind of plugin as cases that any test runner can call, and running them all."""

import pkgutil
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from os import PathLike
from pathlib import Path
from typing import Any, Literal
from unittest import SkipTest

from mrg.core.errors import MrgError, suggest
from mrg.core.registry.discovery import KINDS, Kind, Plugin, installed
from mrg.testing.conformance.checks import Checks, Fault, Incomplete, raised

_COMPONENT = "shapes repeatable batch-mates padding gradients saving"
_EXTRACTOR = "shapes spans repeatable batch-mates empty"
# Named here, so that listing imports neither torch nor the plugin. Each name is a method of the kind's `Checks`.
_CHECKS: dict[Kind, tuple[str, str]] = {
    "encoder": ("encoders:EncoderChecks", f"{_COMPONENT} cuda"),
    "fusion": ("fusions:FusionChecks", f"{_COMPONENT} empty labels losses leaks shown cuda"),
    "decoder": ("decoders:decoder_checks", f"{_COMPONENT} empty causal stepping selecting losses leaks shown cuda"),
    "interpreter": ("interpreters:InterpreterChecks", f"{_COMPONENT} probabilities cuda"),
    "retriever": ("retrievers:RetrieverChecks", "shapes eligible repeatable batch-mates empty saving cuda"),
    "reranker": ("rerankers:RerankerChecks", "shapes repeatable order padding empty saving cuda"),
    "guard": ("guards:GuardChecks", "shapes findings repeatable empty"),
    "protocol": ("protocols:ProtocolChecks", "shapes repeatable empty"),
    "metric": ("metrics:MetricChecks", "shapes identity repeatable order empty"),
    "extractor": ("extractors:ExtractorChecks", _EXTRACTOR),
    "labeler": ("labelers:LabelerChecks", _EXTRACTOR),
    "deidentifier": ("deidentifiers:DeidentifierChecks", "shapes finds repeatable empty"),
    "splitter": ("splitters:SplitterChecks", "shapes keeps-findings repeatable empty"),
    "dataset": ("datasets:DatasetChecks", "foreign recognises studies repeatable"),
}


@dataclass(frozen=True)
class Case:
    """One check of one plugin, which raises if it fails."""

    name: str
    checks: Callable[[], Checks]

    def __str__(self) -> str:
        return self.name

    def __call__(self) -> None:
        try:
            self.checks().perform(self.name)
        except Incomplete as lack:
            lack.add_note("In a test, give conformance_cases `options` for --set, and `data` for --data.")
            raise
        except (Fault, SkipTest):
            raise
        except MrgError as error:
            raise Fault(str(error)) from error
        except Exception as error:
            raise Fault(f"It {raised(error)}.") from error


def conformance_cases(
    kind: Kind, name: str, options: Mapping[str, Any] | None = None, *, data: str | PathLike[str] | None = None
) -> list[Callable[[], None]]:
    """List the checks of an installed plugin. The `str` of each is its name.

    A case raises AssertionError for a fault or for something that it lacks, and unittest.SkipTest if it does not apply.
    `options` are laid over the manifest's `trial` options. `data` is a sample in a dataset plugin's layout, or
    a table of reports for an extractor that cannot read the kit's, which are English and of the chest.
    """
    if kind not in KINDS:
        raise MrgError(f"'{kind}' is not a kind of plugin. {suggest(kind, KINDS)}")
    target, names = _CHECKS[kind]
    given, sample = dict(options or {}), None if data is None else Path(data).expanduser().absolute()

    @cache  # The cases share what is slow to start, such as a metric's model.
    def checks() -> Checks:
        return pkgutil.resolve_name(f"{__package__}.{target}")(installed().find(kind, name), given, sample)

    return [Case(each, checks) for each in ("contract", *names.split())]


Result = Literal["passed", "failed", "skipped", "incomplete"]


@dataclass(frozen=True)
class Outcome:
    """The result of one check, with its reason."""

    check: str
    result: Result
    message: str = ""


def outcomes(plugin: Plugin, options: Mapping[str, Any], data: Path | None, debug: bool = False) -> Iterator[Outcome]:
    """Run a plugin's cases, and yield each outcome. With `debug`, the first fault is raised, for its traceback."""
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
    """Sum up a plugin's outcomes. A plugin has passed only if every check that applies to it was run."""
    results = {outcome.result for outcome in found}
    return "failed" if "failed" in results else "incomplete" if "incomplete" in results else "passed"
