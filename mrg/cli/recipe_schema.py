"""A JSON Schema of recipes, for editors. It knows keys and types; wiring is checked when a recipe is loaded."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, get_args, get_origin, get_type_hints

from pydantic import PydanticUserError, TypeAdapter
from pydantic.json_schema import GenerateJsonSchema
from pydantic_core import to_jsonable_python

from mrg.core.contracts.components import ImageEncoder
from mrg.core.data.layouts import MANIFEST
from mrg.core.defaults import DEFAULTS
from mrg.core.errors import MrgError
from mrg.core.evaluation.protocol import DIGEST, PROTOCOL, with_version
from mrg.core.recipes.parts import FEATURE_PRECISIONS, Part, is_core_key
from mrg.core.recipes.recipe import Recipe
from mrg.core.recipes.sections import PRECISIONS
from mrg.core.recipes.settings import FineTuning
from mrg.core.recipes.wiring import IMAGE_INPUTS, TEXT_INPUTS
from mrg.core.registry.discovery import KINDS, Kind, Plugin, Registry
from mrg.core.registry.options import options_of
from mrg.core.registry.signatures import attribute_docstrings, split_docstring

Schema = dict[str, Any]

_NULL = {"type": "null"}
_NOTES = ("description", "default")


def or_null(schema: Schema) -> Schema:
    """Allow `null`, which removes a key. The description and default stay outside, where editors look for them."""
    notes = {key: schema[key] for key in _NOTES if key in schema}
    rule = {key: value for key, value in schema.items() if key not in notes}
    choices = rule["anyOf"] if list(rule) == ["anyOf"] else [rule]
    return notes | {"anyOf": [*(choice for choice in choices if choice != _NULL), _NULL]}


class _Partial(GenerateJsonSchema):
    """Generates schemas in which no key is required, since an extended recipe may supply it."""

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False

    def model_schema(self, schema: Any) -> Schema:
        result, notes = super().model_schema(schema), attribute_docstrings(schema["cls"])
        result.pop("required", None)
        for name, rule in result.get("properties", {}).items():
            result["properties"][name] = or_null(({"description": notes[name]} if name in notes else {}) | rule)
        return result

    def dict_schema(self, schema: Any) -> Schema:
        result = super().dict_schema(schema)
        result.pop("minProperties", None)
        if isinstance(values := result.get("additionalProperties"), dict):
            result["additionalProperties"] = or_null(values)
        return result

    def tuple_schema(self, schema: Any) -> Schema:
        """Write a tuple's schema with the keywords of draft 7."""
        result = super().tuple_schema(schema)
        if "prefixItems" in result:
            result["additionalItems"] = result.pop("items", False)
            result["items"] = result.pop("prefixItems")
        return result


def value_schema(adapter: TypeAdapter[Any], definitions: dict[str, Schema], owner: str) -> Schema:
    """Make the JSON Schema of a type.

    What it refers to is added to `definitions`, under names that begin with `owner`.
    """
    schema = adapter.json_schema(ref_template=f"#/definitions/{owner}.{{model}}", schema_generator=_Partial)
    definitions |= {f"{owner}.{name}": definition for name, definition in schema.pop("$defs", {}).items()}
    return schema


_TEXT = {"type": "string"}
_GRID = {"description": "Average its patches down to grid × grid.", "type": "integer", "minimum": 1}


@dataclass(frozen=True)
class PluginSchema:
    """An importable plugin's names and the schemas of its keys."""

    names: list[str]
    summary: str
    keys: dict[str, Schema]


def closed(keys: dict[str, Schema]) -> Schema:
    """Make the rule of a mapping that has no keys but these."""
    return {"properties": keys, "additionalProperties": False}


def one_or_list(item: Schema) -> Schema:
    """Allow one item, or a list of them."""
    return {"anyOf": [item, {"type": "array", "items": item}]}


def _wiring(kind: Kind, cls: Any, definitions: dict[str, Schema]) -> dict[str, Schema]:
    """The keys that the core takes for itself from among a plugin's options."""
    if kind == "encoder":
        texts = {"anyOf": [{"enum": list(TEXT_INPUTS)}, {"pattern": r"^column\.", **_TEXT}]}
        inputs = {"enum": list(IMAGE_INPUTS)} if issubclass(cls, ImageEncoder) else texts
        tuning: Schema = {"anyOf": [{"type": "boolean"}, value_schema(TypeAdapter(FineTuning), definitions, "core")]}
        tuning["description"] = "Train its last blocks on the findings, before any stage."
        return {
            "reads": {"description": "The inputs that it encodes.", **one_or_list(inputs)},
            "frozen": {"description": "Keep its weights, and cache its outputs.", "default": False, "type": "boolean"},
            "feature_precision": {"description": "That of a frozen encoder's outputs.", "enum": [*FEATURE_PRECISIONS]},
        } | {key: rule for key, rule in (("grid", _GRID), ("finetune", tuning)) if is_core_key(key, cls)}
    if kind == "fusion" and (slots := getattr(cls, "reads", None)) is not None:
        keys = {slot: or_null({"default": memory, **_TEXT}) for slot, memory in slots.items()}
        return {"reads": {"description": "The memory in each slot.", "type": "object", **closed(keys)}}
    if kind in ("fusion", "decoder"):
        return {"reads": {"description": "The memories that it reads.", **one_or_list(_TEXT)}}
    if kind == "retriever":
        return {"reads": {"description": "The frozen image encoder whose features it compares.", **_TEXT}}
    return {}


def _keys(plugin: Plugin, definitions: dict[str, Schema]) -> dict[str, Schema]:
    cls, keys = plugin.load(), {}
    who = f"The {plugin.kind} '{plugin.name}' of {plugin.distribution}"
    if not isinstance(cls, type):
        raise MrgError(f"{who} is not a class.")
    options = options_of(cls)
    _, meanings = split_docstring(cls, options)
    for name, option in options.items():
        meaning = meanings.get(name, f"an option of {plugin.name} ({option.type}).")
        notes: Schema = {"description": f"{name}: {meaning}{' Required.' * option.required}"}
        if not option.required:
            notes["default"] = to_jsonable_python(option.default, fallback=str)
        try:
            keys[name] = notes | value_schema(option.adapter, definitions, f"{plugin.kind}.{plugin.full_name}")
        except PydanticUserError as error:
            raise MrgError(f"{who} has an option that YAML cannot express: {name} ({option.type}).") from error
    return {name: or_null(key) for name, key in (keys | _wiring(plugin.kind, cls, definitions)).items()}


def plugin_schemas(
    registry: Registry, kind: Kind, definitions: dict[str, Schema], warn: Callable[[str], None]
) -> Iterator[PluginSchema]:
    """Yield the schema of each plugin of a kind. One that cannot be imported is left out, with a warning."""
    for plugin in registry.of_kind(kind):
        try:
            yield PluginSchema(registry.spellings(plugin), plugin.summary, _keys(plugin, definitions))
        except MrgError as error:
            warn(f"{error} It is left out of the schema.")


def names(schemas: Iterable[PluginSchema]) -> list[Schema]:
    """List the plugins' names as choices, each with its summary."""
    return [{"enum": entry.names, "description": entry.summary} for entry in schemas]


def when(key: str, entry: PluginSchema, then: Schema) -> Schema:
    """Apply the rule `then` where `key` names this plugin."""
    return {"if": {"required": [key], "properties": {key: {"enum": entry.names}}}, "then": then}


def part_schema(schemas: list[PluginSchema]) -> Schema:
    """Make the schema of a plugin in a recipe. Without `use`, which may be inherited, any plugin's keys fit."""
    if not schemas:
        return {"not": {}}
    use = {"description": "The plugin. `mrg plugins show NAME` lists its options.", "anyOf": names(schemas)}
    meanings: dict[str, list[Schema]] = {}
    for entry in schemas:
        for name, key in entry.keys.items():
            meanings.setdefault(name, []).append(key)
    inherited = closed({name: keys[0] if len(keys) == 1 else {"anyOf": keys} for name, keys in meanings.items()})
    cases = [when("use", entry, closed({"use": {}} | entry.keys)) for entry in schemas]
    # Conditions rather than alternatives, so that an editor marks the faulty key and not the whole mapping.
    return {
        "type": ["string", "object"],
        "if": _TEXT,
        "then": use,
        "else": {"properties": {"use": use}, "allOf": [*cases, {"if": {"required": ["use"]}, "else": inherited}]},
    }


_DESCRIPTIONS = {
    "extends": "The recipe that this one changes: a file beside it, else a shipped recipe.",
    "sizes": "A partial recipe, laid over the components and stages that this one inherits.",
    "data": "How the data is read.",
    "vocabulary": "The vocabulary that is fitted on the training reports.",
    "labelers": "The plugins that give the topics.",
    "retriever": "The plugin that chooses each study's priors.",
    "encoders": "Plugins that turn inputs into memories, under names of your choice.",
    "fusions": "Plugins that turn memories into memories, under names of your choice.",
    "decoder": "The plugin that writes the report.",
    "interpreter": "The plugin that reads a report and classifies its topics.",
    "stages": "Named stages of training, in order.",
    "search": "How hypotheses are found: beams or samples.",
    "metrics": "The plugins that score drafts.",
    "protocol": "How text is prepared for the metrics.",
    "cache": "Whether frozen encoders' outputs are kept.",
    "precision": "The number format of the computation. auto is bf16 on a CPU that has it, and otherwise fp32.",
}
"""For the keys that have no docstring in `Recipe`."""

_BEYOND_TYPES: dict[str, Schema] = {
    "deidentifiers": {"default": DEFAULTS["deidentifiers"]},
    "metrics": {"default": DEFAULTS["metrics"]},
    "protocol": {"default": PROTOCOL},
    "precision": {"enum": list(PRECISIONS)},
}


def _parts(key: str, annotation: Any) -> Schema:
    """Make the schema of a key such as `decoder` or `encoders`, which holds plugins of that kind."""
    part = {"$ref": f"#/definitions/{key.removesuffix('s')}"}
    if get_origin(annotation) is dict:
        return {"type": "object", "additionalProperties": or_null(part)}
    if get_origin(annotation) is list:
        # A list replaces the inherited one, so its items inherit no `use`.
        return {"anyOf": [part, {"type": "array", "items": {"allOf": [part, {"required": ["use"]}]}}]}
    return part


def _layouts(datasets: list[PluginSchema]) -> list[Schema]:
    """Make the rules that tie `data.options` to the dataset plugin that `data.layout` names."""
    layouts = [{"const": MANIFEST, "description": "A table of studies."}, *names(datasets)]
    cases = [when("layout", entry, {"properties": {"options": closed(entry.keys)}}) for entry in datasets]
    return [{"properties": {"layout": or_null({"anyOf": layouts})}}, *cases]


def _protocol_names(registry: Registry, entry: PluginSchema) -> Iterator[str]:
    """Yield the shortest name of a protocol, without and with its version."""
    yield (name := entry.names[0])
    with suppress(MrgError):  # The recipe's check says what is wrong with the class.
        yield from {with_version(name, registry.find("protocol", name))} - {name}


def _protocol(registry: Registry, protocols: list[PluginSchema], definitions: dict[str, Schema]) -> Schema:
    """Make the schema of the key `protocol`, and add that of its mappings to `definitions`."""
    entries = [replace(entry, names=list(_protocol_names(registry, entry))) for entry in protocols]
    # As a run's recipe has it. No list can hold the names that end in a digest.
    pinned = {"type": "object", "required": ["use"], "properties": {"use": {"pattern": DIGEST.pattern, **_TEXT}}}
    definitions["protocol"] = {"if": pinned, "else": part_schema(entries)}
    return {
        "anyOf": [{"enum": [name for entry in entries for name in entry.names]}, {"$ref": "#/definitions/protocol"}]
    }


def recipe_schema(registry: Registry, warn: Callable[[str], None]) -> Schema:
    """Make the JSON Schema of recipes, partial ones included. A broken plugin is left out, with a warning."""
    definitions: dict[str, Schema] = {}
    schemas = {kind: list(plugin_schemas(registry, kind, definitions, warn)) for kind in KINDS}
    schemas["extractor"] += schemas["labeler"]  # Every labeler is one.
    datasets, protocols = schemas.pop("dataset"), schemas.pop("protocol")
    definitions |= {kind: part_schema(each) for kind, each in schemas.items()}

    annotations = {"extends": str, "sizes": str} | get_type_hints(Recipe, include_extras=True)
    del annotations["wiring"]  # Worked out from the rest.
    descriptions, keys = _DESCRIPTIONS | attribute_docstrings(Recipe), {}
    for key, annotation in annotations.items():
        if key == "protocol":
            rule = _protocol(registry, protocols, definitions)
        elif Part in (annotation, *get_args(annotation)):
            rule = _parts(key, annotation)
        else:
            rule = value_schema(TypeAdapter(annotation), definitions, "core")
        described = {"description": descriptions[key]} if key in descriptions else {}
        keys[key] = or_null(rule | described | _BEYOND_TYPES.get(key, {}))
    keys["data"]["allOf"] = _layouts(datasets)
    return {
        "$schema": "http://json-schema.org/draft-07/schema#",  # The draft that editors know best.
        "title": "An mrg recipe",
        "type": "object",
        **closed(keys),
        "definitions": definitions,
    }
