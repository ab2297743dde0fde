import json
from dataclasses import dataclass, fields
from pathlib import Path

import pytest
from click.testing import CliRunner
from jsonschema import Draft7Validator
from pydantic import BaseModel, ConfigDict, PositiveInt

from mrg import MrgError
from mrg.cli import main
from mrg.cli.recipe_schema import recipe_schema
from mrg.core.io.yaml import dump, parse
from mrg.core.recipes import loading
from mrg.core.recipes.catalog import locate, shipped
from mrg.core.recipes.layers import merge, read_layers
from mrg.core.recipes.recipe import Recipe
from mrg.core.registry.discovery import installed
from mrg.core.registry.signatures import split_docstring
from mrg.core.runs.folder import RunFolder
from mrg.core.runs.saved_recipe import read_tree

SAVED = Path(__file__).parents[1] / "formats" / "1" / "run" / "recipe.yaml"


@pytest.fixture(scope="module")
def schema():
    return recipe_schema(installed(), pytest.fail)


def faults(schema, text):
    return [error.message for error in Draft7Validator(schema).iter_errors(parse(text, "test"))]


def load(text):
    """What the product itself makes of a change to a recipe."""
    return loading.check_recipe(merge(read_layers(locate("deltanet")), parse(text, "test")), "test")


def test_it_is_a_schema_that_describes_every_key(schema):
    Draft7Validator.check_schema(schema)
    assert set(schema["properties"]) == {"extends", "sizes", *(field.name for field in fields(Recipe))} - {"wiring"}
    assert set(schema["properties"]) >= set(load("{}").as_tree())
    assert [key for key, rule in schema["properties"].items() if not rule.get("description")] == []
    assert "better checkpoint" in schema["definitions"]["core.Stage"]["properties"]["patience"]["description"]


def test_an_option_is_described_by_its_line_in_the_docstring():
    class Plugin:
        """Counts.

        Note: not an option.
        low, high: the bounds,
            both included.
        unit: what is counted.
        """

    bounds = "the bounds, both included."
    assert split_docstring(Plugin, ["low", "high", "unit"]) == (
        "Counts.\n\nNote: not an option.",
        {"low": bounds, "high": bounds, "unit": "what is counted."},
    )


def test_shipped_and_saved_recipes_are_valid(schema):
    texts = {str(path): path.read_text() for path in (r.path for r in (*shipped(), *shipped(sizes=True)))}
    texts["of format 1"] = dump(read_tree(RunFolder(SAVED.parent)))
    texts["as a run saves it now"] = dump(loading.load_recipe("three-module").as_tree())
    assert len(texts) > 30
    assert {name: found for name, text in texts.items() if (found := faults(schema, text))} == {}


@pytest.mark.parametrize(
    "text",
    [
        "decoder: {width: 64, heads: null}",
        "decoder: transformer",
        "decoder: {use: 'mrg-toolkit:transformer', layers: 2, reads: delta.current}",
        "interpreter: null\nsearch: null\nvocabulary: {size: null}",
        "stages: {write: {lr: 5e-4, losses: {}}}",
        "stages: {write: null, again: {losses: {decoder.words: 1}}}",
        "fusions: {delta: {reads: {current: images}}}",
        "metrics: bleu\nprotocol: r2gen",
        "metrics: [bleu, {use: cider}]",
        "protocol: {use: r2gen-v1}",
        "data: {layout: manifest, views: all}",
    ],
)
def test_a_partial_recipe_that_loads_is_valid(schema, text):
    assert load(text).decoder.cls
    assert faults(schema, f"extends: deltanet\n{text}") == []


def test_a_protocol_with_options_is_valid_as_written_and_as_saved(schema, tmp_path):
    pytest.importorskip("jieba")
    (tmp_path / "words.txt").write_text("_SIZE_")
    text = dump({"protocol": {"use": "li2024", "dictionary": str(tmp_path / "words.txt")}})
    assert faults(schema, text) == faults(schema, dump(load(text).as_tree())) == []


def test_null_removes_a_loss_or_a_component(schema):
    assert faults(schema, "stages: {write: {losses: {disease.states: null}}}\nencoders: {history: null}") == []


@pytest.mark.parametrize(
    "text",
    [
        "decoders: {width: 64}",
        "decoder: lstn",
        "decoder: {use: lstn}",
        "decoder: {use: bilstm}",
        "decoder: {widht: 64}",
        "decoder: {width: wide}",
        "decoder: {use: lstm, memory: cross}",
        "decoder: {use: transformer, memory: crossed}",
        "decoder: {frozen: true}",
        "encoders: {image: {frozen: yes}}",
        "encoders: {image: {use: torchvision, reads: [indication]}}",
        "fusions: {delta: {use: delta, reads: {curent: images}}}",
        "stages: {write: {epoch: 3}}",
        "stages: {write: {lr: -1}}",
        "search: {beams: 0}",
        "metrics: [bleu, blue]",
        "metrics: [bleu, {}]",
        "precision: fp8",
        "protocol: standard",
        "protocol: {use: r2gen, dictionary: words.txt}",
        "cache: 1",
    ],
)
def test_a_slip_that_does_not_load_is_invalid(schema, text):
    with pytest.raises(MrgError):
        load(text)
    assert faults(schema, f"extends: deltanet\n{text}")


def test_a_layout_brings_its_options(schema):
    assert not faults(schema, "data: {layout: cov-ctr, options: {language: zh}}")
    assert faults(schema, "data: {layout: cov-ctr, options: {langauge: zh}}")
    assert faults(schema, "data: {layout: covctr}")


class Inner(BaseModel):
    model_config = ConfigDict(extra="forbid")
    count: PositiveInt


class Outer(BaseModel):
    inner: Inner | None = None


@dataclass
class Grown(Recipe):
    outer: Outer


def test_a_new_nested_section_is_derived(monkeypatch):
    monkeypatch.setattr("mrg.cli.recipe_schema.Recipe", Grown)
    schema = recipe_schema(installed(), pytest.fail)
    assert not any(faults(schema, f"outer: {{inner: {text}}}") for text in ("{count: 2}", "{count: null}", "{}"))
    assert all(faults(schema, f"outer: {{inner: {text}}}") for text in ("{count: 0}", "{cuont: 2}"))


THEIRS = """
from collections.abc import Callable
from enum import Enum

print("Welcome to acme")
Unit = Enum("Unit", {"WORD": "word"})

class Length:
    def __init__(self, *, unit: Unit = Unit.WORD, span: tuple[int, str] = (0, "end")): ...

class Odd:
    def __init__(self, *, count: Callable = len): ...
"""


def test_the_command_takes_in_third_parties_and_leaves_out_the_broken(install, tmp_path):
    targets = {"length": "Length", "bleu": "Length", "gone": "Gone", "odd": "Odd"}
    entries = {name: {"target": f"acme:{target}", "summary": "Counts."} for name, target in targets.items()}
    install("acme", dump({"api": 1, "plugins": {"metric": entries}}), THEIRS)
    printed = CliRunner().invoke(main, ["schema"])
    assert "'gone' of acme cannot be loaded" in printed.stderr and "'odd' of acme has an option" in printed.stderr
    schema = json.loads(printed.stdout)
    assert not faults(schema, "metrics: [{use: length, unit: word, span: [1, a]}, 'acme:bleu', 'mrg-toolkit:bleu']")
    for slip in ("gone", "odd", "bleu", "{use: length, unit: line}", "{use: length, span: [a, 1]}"):
        assert faults(schema, f"metrics: [{slip}]")
    CliRunner().invoke(main, ["schema", "--out", str(tmp_path / "new" / "schema.json")])
    assert json.loads((tmp_path / "new" / "schema.json").read_bytes()) == schema
