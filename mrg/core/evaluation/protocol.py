"""Protocols, which prepare text for scoring. One moves a score more than the model does, so each result names it."""

import re
from collections.abc import Sequence
from functools import cache

from mrg.core.contracts.protocol import TextProtocol
from mrg.core.defaults import DEFAULTS
from mrg.core.errors import MrgError
from mrg.core.registry.discovery import Plugin, installed
from mrg.core.registry.options import make

PROTOCOL: str = DEFAULTS["protocol"]["name"]
_VERSION = re.compile(r"-v\d+$")


@cache
def _default() -> TextProtocol:
    protocol: TextProtocol = installed().find("protocol", DEFAULTS["protocol"]["plugin"]).load()()
    return protocol


def prepare(text: str) -> str:
    """Prepare a text under the default protocol, as words between single spaces."""
    return _default().report(text)


def with_version(name: str, plugin: Plugin) -> str:
    """Add the protocol's version to `name`, which is one of the plugin's spellings."""
    if not (isinstance(cls := plugin.load(), type) and issubclass(cls, TextProtocol)):
        raise MrgError(f"'{plugin.full_name}' is not a subclass of mrg.sdk.TextProtocol.")
    return name if _VERSION.search(name) else f"{name}-v{cls.version}"


def find_protocol(name: str) -> Plugin:
    """Find the plugin called `name`, else the one that has this name without its version, and has that version."""
    registry = installed()
    exact = any(name in (plugin.name, plugin.full_name) for plugin in registry.of_kind("protocol"))
    plugin = registry.find("protocol", bare := name if exact else _VERSION.sub("", name))
    if name not in (bare, full := with_version(bare, plugin)):
        raise MrgError(f"No protocol is called '{name}'. {plugin.distribution} {plugin.version} has '{full}'.")
    return plugin


def versioned(name: object) -> str:
    """Return the full name of a protocol, with its version. One that cannot be made is an error."""
    plugin = find_protocol(str(name))
    make("protocol", plugin.full_name)
    return with_version(installed().spellings(plugin)[0], plugin)


def make_protocol(name: str, train: Sequence[str]) -> TextProtocol:
    """Make a protocol by name, and fit it on `train`, the training reports."""
    protocol: TextProtocol = make("protocol", find_protocol(name).full_name)
    protocol.fit(train)
    return protocol
