"""Protocols, which prepare text for scoring. One moves a score more than the model does, so each result names it."""

import hashlib
import json
import re
from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any

from pydantic_core import to_jsonable_python

from mrg.core.contracts.protocol import TextProtocol
from mrg.core.defaults import DEFAULTS
from mrg.core.errors import MrgError, together
from mrg.core.io.yaml import parse
from mrg.core.registry.discovery import Plugin, installed
from mrg.core.registry.options import check_options, options_of

ProtocolSpec = str | Mapping[str, Any]
"""A name, or a mapping of `use` and options."""

PROTOCOL: str = DEFAULTS["protocol"]["name"]
_DIGEST_LENGTH = 8
DIGEST = re.compile(rf"\+[0-9a-f]{{{_DIGEST_LENGTH}}}$")
"""The end of the full name of a protocol that was given options."""
_VERSION = re.compile(r"-v\d+$")


@cache
def _default() -> TextProtocol:
    protocol: TextProtocol = installed().find("protocol", DEFAULTS["protocol"]["plugin"]).load()()
    return protocol


def prepare(text: str) -> str:
    """Prepare a text under the default protocol, as words between single spaces."""
    return _default().report(text)


def name_of(spec: ProtocolSpec) -> str:
    """Return a protocol's name, as the spec gives it."""
    if not isinstance(name := spec.get("use") if isinstance(spec, Mapping) else spec, str):
        raise MrgError(f"Give a protocol as NAME or as '{{use: NAME, OPTION: VALUE}}', not as {spec!r}.")
    return name


def has_options(spec: ProtocolSpec) -> bool:
    """Tell whether a spec from `versioned` has options. They may name files, which a stored run must do without."""
    return isinstance(spec, Mapping)


def with_version(name: str, plugin: Plugin) -> str:
    """Add the protocol's version to `name`, which is one of the plugin's spellings."""
    if not (isinstance(cls := plugin.load(), type) and issubclass(cls, TextProtocol)):
        raise MrgError(f"'{plugin.full_name}' is not a subclass of mrg.sdk.TextProtocol.")
    return name if _VERSION.search(name) else f"{name}-v{cls.version}"


def find_protocol(spec: ProtocolSpec) -> Plugin:
    """Find the plugin of the spec's name, else the one that has this name without its version, and has that version."""
    registry, name = installed(), DIGEST.sub("", name_of(spec))
    exact = any(name in (plugin.name, plugin.full_name) for plugin in registry.of_kind("protocol"))
    plugin = registry.find("protocol", bare := name if exact else _VERSION.sub("", name))
    if name not in (bare, full := with_version(bare, plugin)):
        raise MrgError(f"No protocol is called '{name}'. {plugin.distribution} {plugin.version} has '{full}'.")
    return plugin


def variant_digest(protocol: TextProtocol, options: Mapping[str, Any]) -> str:
    """Hash the `variant` that a protocol has with these options."""
    variant = protocol.variant(options)
    try:
        return hashlib.sha256(json.dumps(variant, sort_keys=True).encode()).hexdigest()[:_DIGEST_LENGTH]
    except TypeError as error:
        raise MrgError(
            f"The `variant` of the protocol {type(protocol).__name__} is not JSON data ({error}). Override that "
            "method, and return a file's content in place of its path."
        ) from error


def _make(spec: ProtocolSpec) -> tuple[TextProtocol, ProtocolSpec]:
    """Make a protocol, and return it with its full spec. A digest in the name must be that of the options."""
    plugin, problems = find_protocol(spec), list[str]()
    cls, name = plugin.load(), with_version(installed().spellings(plugin)[0], plugin)
    supplied = {key: value for key, value in spec.items() if key != "use"} if isinstance(spec, Mapping) else {}
    values = check_options(cls, supplied, plugin.name, problems)
    if problems:
        raise together(f"The protocol '{plugin.name}' cannot take these options", problems)
    protocol = cls(**values)
    changed = {
        key: values[key] for key, option in options_of(cls).items() if option.required or values[key] != option.default
    }
    if changed:
        name += f"+{variant_digest(protocol, changed)}"
    if (pinned := DIGEST.search(name_of(spec))) and not name.endswith(pinned[0]):
        raise MrgError(
            f"The protocol '{name_of(spec)}' is asked for, but its options now make it '{name}': one of them, or a "
            f"file that it names, has changed. Restore it, or remove '{pinned[0]}' from the name to score under that."
        )
    return protocol, {"use": name, **to_jsonable_python(changed)} if changed else name


def versioned(spec: ProtocolSpec) -> ProtocolSpec:
    """Check a spec or its YAML text, and give it the protocol's full name: with its version, and any options' digest.

    The result is that name alone, unless an option differs from its default.
    """
    return _make(parse(spec, f"The protocol {spec!r}") if isinstance(spec, str) else spec)[1]


def make_protocol(spec: ProtocolSpec, train: Sequence[str]) -> TextProtocol:
    """Make a protocol, and fit it on `train`, the training reports."""
    protocol, _ = _make(spec)
    protocol.fit(train)
    return protocol
