"""The extractors and labelers that a command names, with the options that `--set` gives them."""

from collections.abc import Mapping, Sequence
from typing import Any

from mrg.core.errors import MrgError, suggest
from mrg.core.registry.discovery import installed
from mrg.core.registry.options import options_of

Choice = str | Mapping[str, Any]
"""An extractor's name, or a mapping of `use` and its options."""


def extractor_specs(choices: Sequence[Choice], settings: Mapping[str, Any]) -> list[dict[str, Any]]:
    """Return each choice as a mapping. A key of `settings` is `NAME.OPTION`, or `OPTION` for each one that has it."""
    specs: dict[str, dict[str, Any]] = {}
    for choice in choices:
        spec = dict(choice) if isinstance(choice, Mapping) else {"use": choice}
        if not isinstance(name := spec.get("use"), str):
            raise MrgError(f"Give an extractor as NAME or as '{{use: NAME, OPTION: VALUE}}', not as {choice!r}.")
        name = installed().spellings(installed().find("extractor", name))[0]  # The shortest, for messages.
        specs[name] = spec | {"use": name}
    plugins = {name: installed().find("extractor", name) for name in specs}
    offered = {name: options_of(plugin.load()) for name, plugin in plugins.items()}
    # A key that names its plugin is applied last, so that it wins.
    for key in sorted(settings, key=lambda key: "." in key):
        owner, _, option = key.rpartition(".")
        takers = [name for name in offered if option in offered[name] and owner in ("", name)]
        if not takers:
            valid = [f"{name}.{known}" if owner else known for name in offered for known in offered[name]]
            named = " or ".join(f"the {plugin.kind} {name}" for name, plugin in plugins.items())
            raise MrgError(f"'{key}' is not an option of {named}. {suggest(key, valid)}")
        for name in takers:
            specs[name][option] = settings[key]
    return list(specs.values())
