"""A plugin's options, read from its constructor's keyword-only parameters."""

import inspect
import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, get_type_hints

from pydantic import TypeAdapter, ValidationError

from mrg.core.errors import suggest, together
from mrg.core.registry.discovery import Kind, installed


@dataclass(frozen=True)
class Option:
    name: str
    type: str
    required: bool
    default: Any
    adapter: TypeAdapter[Any]


def options_of(plugin_class: Any) -> dict[str, Option]:
    constructor = plugin_class.__init__
    parameters = [p for p in inspect.signature(constructor).parameters.values() if p.kind is p.KEYWORD_ONLY]
    if not parameters:
        return {}
    plain, constrained = get_type_hints(constructor), get_type_hints(constructor, include_extras=True)
    return {
        p.name: Option(
            name=p.name,
            type=re.sub(r"\b(?:[a-z_]+\.)+(?=[A-Z])", "", inspect.formatannotation(plain.get(p.name, Any))),
            required=p.default is p.empty,
            default=None if p.default is p.empty else p.default,
            adapter=TypeAdapter(constrained.get(p.name, Any)),
        )
        for p in parameters
    }


def explain(error: ValidationError, value: object) -> str:
    """Pydantic's complaints about one value, as a sentence."""
    wishes = dict.fromkeys(fault["msg"].removeprefix("Input should be ") for fault in error.errors())
    shown = json.dumps(value, ensure_ascii=False, default=str)[:80]
    if all(fault["msg"].startswith("Input should be ") for fault in error.errors()):
        return f"should be {' or '.join(wishes)}, not {shown}."
    return f"{shown} will not do: {'; '.join(wishes)}."


def check_options(plugin_class: Any, given: Mapping[str, Any], where: str, problems: list[str]) -> dict[str, Any]:
    """The options with every default filled in. What is wrong with them is added to `problems`."""
    options = options_of(plugin_class)
    problems += [f"{where}.{name}: unknown option. {suggest(name, options)}" for name in given if name not in options]
    values = {}
    for name, option in options.items():
        if given.get(name) is not None:
            try:
                # Strict, so that `true` is no number; through JSON, so that a list can be a tuple and a text a path.
                values[name] = option.adapter.validate_json(json.dumps(given[name], default=str), strict=True)
            except ValidationError as error:
                problems.append(f"{where}.{name}: {explain(error, given[name])}")
        elif option.required:
            problems.append(f"{where}.{name}: this option is required ({option.type}).")
        else:
            values[name] = option.default
    return values


def make(kind: Kind, name: str, options: Mapping[str, Any] | None = None) -> Any:
    """An instance of a plugin that takes no `Setup`: a retriever, metric, labeler or dataset."""
    plugin_class = installed().find(kind, name).load()
    problems: list[str] = []
    values = check_options(plugin_class, options or {}, name, problems)
    if problems:
        raise together(f"The {kind} '{name}' cannot take these options", problems)
    return plugin_class(**values)
