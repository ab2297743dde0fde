"""Protocols, which prepare text for scoring. One moves a score more than the model does, so each result names it."""

import re
import unicodedata
from collections.abc import Sequence

from mrg.core.contracts.protocol import TextProtocol
from mrg.core.errors import MrgError
from mrg.core.registry.discovery import Plugin, installed
from mrg.core.registry.options import make

PROTOCOL = "default-v1"

_VERSION = re.compile(r"-v\d+$")
_HAN = re.compile("[\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U000323af]")
_NOT_A_WORD = re.compile(r"[^\w\s]|_")


def _blank_unless_accent(match: re.Match[str]) -> str:
    # `\w` leaves out combining marks, which are the vowels of many scripts.
    return match[0] if unicodedata.category(match[0]).startswith("M") else " "


def prepare(text: str) -> str:
    """Prepare a text under the default protocol: lower case, spaces for punctuation, and Chinese by character."""
    text = _NOT_A_WORD.sub(_blank_unless_accent, unicodedata.normalize("NFC", text).lower())
    return " ".join(_HAN.sub(r" \g<0> ", text).split())


class Default(TextProtocol):
    """Lower case, spaces for punctuation, and Chinese by character. Checkpoints are always chosen under it."""

    def report(self, text: str) -> str:
        return prepare(text)


DEFAULT = Default()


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
