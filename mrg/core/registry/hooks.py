"""Loading the installed hooks, so that a faulty one is named with its distribution and stops nothing else."""

import inspect
import pkgutil
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import wraps
from types import SimpleNamespace
from typing import Any

from mrg.core.contracts.dataset import Problem
from mrg.core.errors import MrgError, suggest
from mrg.core.messages import setting
from mrg.core.registry.discovery import FAULTS, cause, installed

CHECK = "check_data"
_MARK = "mrg_impl"
"""The attribute in which pluggy's marker leaves its options."""


def _mismatch(event: str, function: Callable[..., Any], events: Mapping[str, Sequence[str]]) -> str | None:
    """Say why a function does not match its event's signature. Pluggy ignores most such mismatches."""
    if event not in events:
        return f"no event is called '{event}'. {suggest(event, events)}"
    generates = inspect.isgeneratorfunction(function) and event != CHECK
    if generates or inspect.iscoroutinefunction(function):
        return "it must be a plain function, without 'async' or 'yield'."
    for name, parameter in inspect.signature(function).parameters.items():
        if name not in events[event]:
            return f"the event has no parameter '{name}'. {suggest(name, events[event])}"
        if parameter.default is not parameter.empty or parameter.kind is parameter.KEYWORD_ONLY:
            return f"'{name}' must be a plain parameter, without a default or a '*' before it."
    return None


def _checking(function: Callable[..., Any], who: str) -> Callable[..., Any]:
    """Wrap a data check so that its failure stops the job: unchecked data is not known to be sound."""

    @wraps(function)
    def check(*facts: object) -> list[Problem]:
        try:
            problems = list(function(*facts) or ())
            if strays := [problem for problem in problems if not isinstance(problem, Problem)]:
                raise MrgError(f"it gave a {type(strays[0]).__name__} where a Problem belongs")
        except FAULTS as error:
            raise MrgError(f"{who}: {cause(error).removesuffix('.')}") from error
        return problems

    return check


def _listening(function: Callable[..., Any], event: str, who: str, warn: Callable[[str], None]) -> Callable[..., Any]:
    warned = False

    @wraps(function)
    def listen(*facts: object) -> None:
        nonlocal warned
        try:
            function(*facts)
        except FAULTS as error:
            if event == "build_start" and isinstance(error, MrgError):  # A refusal, before any work can be lost.
                remedy = "Then continue with " + setting("resume", True) + "."
                raise MrgError(f"{who} stopped the build: {cause(error)} " + remedy) from error
            if not warned:
                warned = True  # Before the warning, which this same hook may hear and fail on.
                warn(f"The hook '{event}' in {who} failed, and further failures will not be shown: {cause(error)}")

    return listen


def installed_hooks(
    events: Mapping[str, Sequence[str]], warn: Callable[[str], None]
) -> Iterator[tuple[str, SimpleNamespace]]:
    """Yield each installed hook's event, and a listener with that hook alone. `events` has their parameters."""
    for target, distribution in installed().hooks.items():
        who = f"{target} of {distribution}"
        try:
            holder = pkgutil.resolve_name(target)
            # A class is instantiated for each job, so that it can keep that job's state.
            routines = inspect.getmembers(holder() if inspect.isclass(holder) else holder, inspect.isroutine)
        except FAULTS as error:
            warn(f"The hooks in {who} cannot be loaded, and will not run: {cause(error)}")
            continue
        if not (marked := [(name, function) for name, function in routines if hasattr(function, _MARK)]):
            warn(f"There are no hooks in {who}. Mark each with @mrg.sdk.listens.")
        for name, function in marked:
            event = getattr(function, _MARK)["specname"] or name
            if mismatch := _mismatch(event, function, events):
                warn(f"The hook '{name}' in {who} will not run: {mismatch}")
            else:
                guarded = _checking(function, who) if event == CHECK else _listening(function, event, who, warn)
                yield event, SimpleNamespace(**{name: guarded})
