"""Finding the installed plugins from their manifests, without running any of their code."""

import importlib.util
import pkgutil
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

import entrypoints

from mrg.core.errors import MrgError, suggest
from mrg.core.registry.manifest import API_VERSION, FILE, KINDS, Kind, read_manifest
from mrg.core.registry.signatures import options_of

__all__ = ["API_VERSION", "FAULTS", "KINDS", "Kind", "Plugin", "Registry", "cause", "either", "installed"]

FAULTS = (Exception, SystemExit)
"""What others' code may raise without ending the process. A script turned into a plugin often calls `sys.exit`."""


def cause(error: BaseException) -> str:
    """Describe a plugin's exception with its type, as its text alone can be as bare as `1` or `'key'`."""
    text = str(error) if isinstance(error, MrgError) else f"{type(error).__name__}: {error}".removesuffix(": ")
    return text if text.endswith((".", "?")) else f"{text}."


def either(names: Sequence[str]) -> str:
    """Quote names and join them with "or"."""
    return " or ".join(f"'{name}'" for name in sorted(names))


@dataclass(frozen=True)
class Plugin:
    """An installed plugin, as its distribution's manifest declares it."""

    kind: Kind
    name: str
    target: str
    summary: str
    distribution: str
    version: str
    trial: dict[str, Any] = field(default_factory=dict, compare=False)
    """The options with which the conformance kit makes it."""

    @property
    def full_name(self) -> str:
        """`distribution:name`, which tells it from a namesake."""
        return f"{self.distribution}:{self.name}"

    def load(self) -> Any:
        """Import the plugin's class."""
        try:
            cls = pkgutil.resolve_name(self.target)
            options_of(cls)  # Here, an annotation that cannot be read is still named with its distribution.
        except FAULTS as error:
            what = f"The {self.kind} '{self.name}' of {self.distribution}"
            raise MrgError(f"{what} cannot be loaded: {cause(error)}") from error
        return cls


@dataclass
class Registry:
    """The plugins, recipe folders and hooks of the installed distributions."""

    plugins: list[Plugin] = field(default_factory=list)
    hooks: dict[str, str] = field(default_factory=dict)
    """Each hook module, and its distribution."""
    recipe_folders: dict[str, Path] = field(default_factory=dict)
    versions: dict[str, str] = field(default_factory=dict)
    """The version of every distribution with an entry point, even one that was skipped."""
    faults: dict[str, list[str]] = field(default_factory=dict)
    """Why some distributions, or parts of them, were passed over."""

    @property
    def problems(self) -> list[str]:
        """Every reason for which something was passed over."""
        return [fault for faults in self.faults.values() for fault in faults]

    def of_kind(self, kind: Kind | None) -> list[Plugin]:
        """List the plugins of one kind, or with None all of them."""
        return [plugin for plugin in self.plugins if kind in (None, plugin.kind)]

    def serving_as(self, kind: Kind | None) -> list[Plugin]:
        """List the plugins that may be named where one of this kind is wanted."""
        return [plugin for plugin in self.plugins if kind in (None, plugin.kind, _broadest(plugin.kind))]

    def matching(self, kind: Kind | None, name: str) -> list[Plugin]:
        """List the plugins called `name` or `distribution:name`. It is an error if there is none."""
        named = [plugin for plugin in self.plugins if plugin.name in name and name in (plugin.name, plugin.full_name)]
        if named := [plugin for plugin in named if kind in (None, plugin.kind, _broadest(plugin.kind))]:
            return named
        known = self.serving_as(kind)
        hint = suggest(name, (plugin.full_name if ":" in name else plugin.name for plugin in known))
        raise MrgError(" ".join([f"No {kind or 'plugin'} is called '{name}'.", hint, *self.problems]))

    def find(self, kind: Kind, name: str) -> Plugin:
        """Return the one plugin of this kind and name. It is an error if there are several."""
        named = self.matching(kind, name)
        if len(named) > 1:
            raise MrgError(_clash(named))
        return named[0]

    def spellings(self, plugin: Plugin) -> list[str]:
        """List the names by which a recipe can ask for a plugin, shortest first."""
        shared = len(self.matching(_broadest(plugin.kind), plugin.name)) > 1
        return [plugin.full_name] if shared else [plugin.name, plugin.full_name]

    def clashes(self) -> list[str]:
        """Describe each name that several plugins of one kind have."""
        namesakes = defaultdict(list)
        for plugin in self.plugins:
            namesakes[_broadest(plugin.kind), plugin.name].append(plugin)
        return [_clash(plugins) for plugins in namesakes.values() if len(plugins) > 1]

    @contextmanager
    def including(self, plugins: Sequence[Plugin]) -> Iterator[None]:
        """Register more plugins for the duration of a block."""
        self.plugins += plugins
        try:
            yield
        finally:
            for plugin in plugins:
                self.plugins.remove(plugin)

    def pass_over(self, distribution: str, what: str, why: str) -> None:
        """Record why a distribution's plugins or recipes cannot be used."""
        self.faults.setdefault(distribution, []).append(f"The {what} of {distribution} were passed over: {why}")

    def add(self, distribution: str, version: str, folder: Path) -> None:
        """Register the contents of `folder/registry.yaml`."""
        manifest = read_manifest(folder)
        for kind, entries in manifest.plugins.items():
            for name, entry in entries.items():
                self.plugins.append(Plugin(kind, name, entry.target, entry.summary, distribution, version, entry.trial))
        self.hooks |= dict.fromkeys(manifest.hooks, distribution)
        if manifest.recipes is None:
            return
        if (recipes := folder / manifest.recipes).is_dir():
            self.recipe_folders[distribution] = recipes
        else:
            self.pass_over(distribution, "recipes", f"{FILE} names the folder {recipes}, which does not exist.")


def _broadest(kind: Kind) -> Kind:
    """Return the kind among which a plugin's name must be unique. Every labeler is an extractor."""
    return "extractor" if kind == "labeler" else kind


def _clash(plugins: Sequence[Plugin]) -> str:
    choices = either([plugin.full_name for plugin in plugins])
    return f"Several distributions offer the {plugins[0].kind} '{plugins[0].name}'. Say {choices}."


def _package_folder(package: str) -> Path:
    # `find_spec` imports the parents of a dotted name, so only the top package is looked up.
    top, *below = package.split(".")
    spec = importlib.util.find_spec(top)
    # A namespace package has a folder for each distribution that shares it.
    folders = [Path(place, *below) for place in (spec and spec.submodule_search_locations) or ()]
    if not (folders := [folder for folder in folders if folder.is_dir()]):
        raise MrgError(f"its entry point names '{package}', which is not an installed package.")
    return next((folder for folder in folders if (folder / FILE).is_file()), folders[0])


@cache
def installed() -> Registry:
    """Return the registry of this environment, which is read once."""
    registry = Registry()
    packages: dict[str, str] = {}
    for point in entrypoints.get_group_all("mrg.plugins"):
        name, package = point.distro.name.replace("_", "-"), point.module_name
        if name in packages:
            if package != packages[name]:
                why = f"a distribution has one entry point, so '{packages[name]}' is read and '{package}' is not."
                registry.pass_over(name, "further plugins", why)
            continue
        packages[name], registry.versions[name] = package, point.distro.version or ""
        try:
            registry.add(name, registry.versions[name], _package_folder(package))
        except Exception as error:
            registry.pass_over(name, "plugins", cause(error))
    return registry
