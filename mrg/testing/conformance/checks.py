"""What the checks of every kind share: making the plugin, and the ways in which a check can end."""

import inspect
import sysconfig
import traceback
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar
from unittest import SkipTest

from mrg.core.errors import together
from mrg.core.registry.discovery import Plugin
from mrg.core.registry.options import check_options, options_of


class Fault(AssertionError):
    """The plugin breaks its contract. The message says how, and the likely cause."""


class Incomplete(AssertionError):
    """The check applies, but needs something that only the user can give. It is no skip, which CI takes as a pass."""


def require(condition: object, message: str) -> None:
    """Raise a `Fault` unless the condition holds."""
    if not condition:
        raise Fault(message)


def raised(error: Exception) -> str:
    """Describe an error and where it arose: the innermost frame outside torch and the standard library."""
    frames = traceback.extract_tb(error.__traceback__)
    standard = Path(sysconfig.get_path("stdlib"))
    outside = [
        f for f in frames if "torch" not in (path := Path(f.filename)).parts and standard not in path.parents[:2]
    ]
    place = (outside or frames)[-1]
    return f"raised {type(error).__name__}: {str(error).rstrip('.')} ({Path(place.filename).name} line {place.lineno})"


@contextmanager
def trying(occasion: str, advice: str) -> Iterator[None]:
    """Explain an error of the plugin by what it was given."""
    try:
        yield
    except (Fault, Incomplete, SkipTest):
        raise
    except Exception as error:
        raise Fault(f"{occasion}, it {raised(error)}. {advice}") from error


class Checks:
    """The base class of each kind's checks, with one method for each check."""

    contracts: ClassVar[tuple[type, ...]]
    wired: ClassVar[bool] = False
    """Whether `reads` is among its options, as in a recipe, to choose the memories that it is given."""

    def __init__(self, plugin: Plugin, options: Mapping[str, Any], data: Path | None) -> None:
        self.plugin, self.data = plugin, data
        self._given = plugin.trial | dict(options)
        self.reads = self._given.pop("reads", None) if self.wired else None

    def perform(self, name: str) -> None:
        """Run the check of this name, such as `batch-mates`."""
        getattr(self, name.replace("-", "_"))()

    @cached_property
    def cls(self) -> Any:
        """The plugin's class, which must be a concrete subclass of its kind's base class."""
        cls = self.plugin.load()
        names = " or ".join(f"mrg.sdk.{contract.__name__}" for contract in self.contracts)
        require(
            isinstance(cls, type) and issubclass(cls, self.contracts),
            f"{self.plugin.target} is not a subclass of {names}. Check its kind and its target in registry.yaml.",
        )
        if inspect.isabstract(cls):
            raise Fault(f"{self.plugin.target} does not implement {', '.join(sorted(cls.__abstractmethods__))}.")
        return cls

    @cached_property
    def options(self) -> dict[str, Any]:
        """The options that the plugin is made with: its `trial`, overridden by the user's."""
        known = options_of(self.cls)
        lacking = [name for name, option in known.items() if option.required and self._given.get(name) is None]
        problems: list[str] = []
        values = check_options(self.cls, self._given, self.plugin.name, problems)
        if len(problems) > len(lacking):
            raise together(f"The {self.plugin.kind} cannot take these options", problems)
        if lacking:
            flags = " ".join(f"--set {name}=VALUE" for name in lacking)
            raise Incomplete(f"It cannot be made without {' and '.join(map(repr, lacking))}. Give {flags}.")
        return values

    def contract(self) -> None:
        """Check that the plugin imports, subclasses its kind's base class, and accepts the given options."""
        _ = self.options
