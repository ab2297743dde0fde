"""Checking the options that a recipe or a command gives to a plugin."""

import json
from collections.abc import Mapping
from typing import Any, Literal

from pydantic import ValidationError

from mrg.core.errors import MrgError, suggest, together
from mrg.core.registry.discovery import Kind, Plugin, installed
from mrg.core.registry.signatures import Option, options_of, split_docstring

__all__ = ["Option", "built_on", "check_options", "explain", "make", "options_of"]

_ORIGIN = "_mrg_plugin"
"""The attribute of an instance from `make` that holds its `Plugin`."""


def explain(error: ValidationError, value: object) -> str:
    """Word pydantic's complaints about one value as a sentence."""
    wishes = dict.fromkeys(fault["msg"].removeprefix("Input should be ") for fault in error.errors())
    shown = json.dumps(value, ensure_ascii=False, default=str)[:80]
    if all(fault["msg"].startswith("Input should be ") for fault in error.errors()):
        return f"should be {' or '.join(wishes)}, not {shown}."
    reasons = "; ".join(wish.removeprefix("Value error, ") for wish in wishes)
    return f"{shown} will not do: {reasons}{'' if reasons.endswith('?') else '.'}"


def check_options(plugin_class: Any, supplied: Mapping[str, Any], where: str, problems: list[str]) -> dict[str, Any]:
    """Validate options, and return them with every default filled in. What is wrong is added to `problems`."""
    options = options_of(plugin_class)
    problems += [
        f"{where}.{name}: unknown option. {suggest(name, options)}" for name in supplied if name not in options
    ]
    values = {}
    for name, option in options.items():
        if supplied.get(name) is not None:
            try:
                # Strict, so that `true` is no number; through JSON, so that a list can be a tuple and a text a path.
                values[name] = option.adapter.validate_json(json.dumps(supplied[name], default=str), strict=True)
            except ValidationError as error:
                problems.append(f"{where}.{name}: {explain(error, supplied[name])}")
        elif option.required:
            meaning = split_docstring(plugin_class, options)[1].get(name)
            ending = f": {meaning}" if meaning else "."
            problems.append(f"{where}.{name}: this option is required ({option.type}){ending}")
        else:
            values[name] = option.default
    return values


def make(kind: Kind, name: str, options: Mapping[str, Any] | None = None) -> Any:
    """Instantiate an installed plugin that takes no `Setup`, such as a metric."""
    plugin = installed().find(kind, name)
    plugin_class = plugin.load()
    problems: list[str] = []
    values = check_options(plugin_class, options or {}, name, problems)
    if problems:
        raise together(f"The {kind} '{name}' cannot take these options", problems)
    instance = plugin_class(**values)
    vars(instance)[_ORIGIN] = plugin
    return instance


def built_on(*instances: object) -> list[Plugin]:
    """List the plugins that these instances build on, for a run to record and pin.

    They are those made by `make` that an instance keeps as an attribute, or in a list, tuple or dict that is one, as
    torch finds a module's children; and in turn those that they build on.
    """
    waiting, children = list(instances), {}
    while waiting:
        for value in vars(waiting.pop(0)).values():
            kept = value.values() if isinstance(value, dict) else value if isinstance(value, list | tuple) else [value]
            for child in kept:
                if id(child) not in children and (plugin := getattr(child, "__dict__", {}).get(_ORIGIN)):
                    children[id(child)] = plugin
                    waiting.append(child)
    return list(children.values())


def make_plugin(
    kind: Literal["metric", "extractor", "labeler", "protocol", "deidentifier"], spec: str | Mapping[str, Any]
) -> Any:
    """Make an installed plugin, for another that builds on it. The caller must `fit` a metric or an extractor."""
    options = dict(spec) if isinstance(spec, Mapping) else {"use": spec}
    if not isinstance(name := options.pop("use", None), str):
        raise MrgError(f"Give a {kind} as NAME or as '{{use: NAME, OPTION: VALUE}}', not as {spec!r}.")
    return make(kind, name, options)
