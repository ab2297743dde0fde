"""Write the pages of this folder from the code: `python docs/reference/generate.py`."""

import ast
import inspect
import json
import re
import textwrap
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import click
from pydantic_core import to_jsonable_python

import mrg
import mrg.sdk
from mrg.cli import main
from mrg.cli.recipe_schema import Schema, recipe_schema
from mrg.core.registry.discovery import KINDS, Registry
from mrg.core.registry.events import EVENTS, Specification
from mrg.core.registry.options import options_of
from mrg.core.registry.signatures import split_docstring

FOLDER = Path(__file__).parent
COMMAND = "python docs/reference/generate.py"
_BOUNDS = {"minimum": "≥", "exclusiveMinimum": ">", "maximum": "≤", "exclusiveMaximum": "<"}


def _table(headers: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [" | ".join(" ".join(cell.split()).replace("|", "\\|") for cell in row) for row in (headers, *rows)]
    return "\n".join([f"| {lines[0]} |", "|---" * len(headers) + "|", *(f"| {line} |" for line in lines[1:])])


def _value(value: object) -> str:
    plain = to_jsonable_python(value)
    return f"`{plain if plain and isinstance(plain, str) else json.dumps(plain, ensure_ascii=False)}`"


def _built_in() -> Registry:
    registry = Registry()
    registry.add("mrg-toolkit", "", Path(mrg.__file__).parent)
    return registry


def _refuse(problem: str) -> None:
    raise mrg.MrgError(problem)


def plugins() -> Iterator[str]:
    """Yield the paragraphs of the page of built-in plugins, with their options."""
    yield "# Built-in plugins"
    yield "These are the plugins that a recipe can name. `mrg plugins show NAME` describes any installed plugin."
    for kind in KINDS:
        yield f"## {kind.capitalize()}s"
        for plugin in _built_in().of_kind(kind):
            options = options_of(cls := plugin.load())
            text, meanings = split_docstring(cls, options)
            yield f"### `{plugin.name}`"
            yield text if cls.__doc__ else plugin.summary
            facts = {"Slots": [f"`{slot}` (`{name}`)" for slot, name in (getattr(cls, "reads", None) or {}).items()]}
            facts |= {key.capitalize(): list(map(_value, getattr(cls, key, ()))) for key in ("gives", "losses")}
            if any(facts.values()):
                yield " ".join(f"{key}: {', '.join(items)}." for key, items in facts.items() if items)
            rows = [
                [f"`{name}`", f"`{o.type}`", "required" if o.required else _value(o.default), meanings.get(name, "")]
                for name, o in options.items()
            ]
            if rows:
                yield _table(["Option", "Type", "Default", "Meaning"], rows)


def _type(rule: Schema, path: str, definitions: dict[str, Schema], sections: dict[str, Schema]) -> str:
    """Describe a schema rule in words, and add the sections within it to `sections`, under their paths."""

    def inner(rule: Schema, step: str = "") -> str:
        return _type(rule, path + step, definitions, sections)

    if "$ref" in rule:
        name = rule["$ref"].rpartition("/")[2]
        return f"{name} plugin" if name in KINDS else inner(definitions[name])
    if "anyOf" in rule:
        return " or ".join(inner(choice) for choice in rule["anyOf"] if choice != {"type": "null"})
    if "allOf" in rule:
        return inner(rule["allOf"][0])
    if "enum" in rule or "const" in rule:
        return ", ".join(map(_value, rule.get("enum") or [rule["const"]]))
    if "properties" in rule:
        sections[path] = rule
        return "section"
    if isinstance(items := rule.get("items"), list):
        return f"[{', '.join(map(inner, items))}]"
    if items:
        return f"list of {inner(items, '[]')}"
    if isinstance(values := rule.get("additionalProperties"), dict):
        return f"name: {inner(values, '.NAME')}"
    bounds = " and ".join(f"{sign} {rule[key]:g}" for key, sign in _BOUNDS.items() if key in rule)
    return f"{rule.get('type', 'anything').replace('object', 'mapping')} {bounds}".strip()


def _section(section: Schema, path: str, definitions: dict[str, Schema]) -> Iterator[str]:
    below: dict[str, Schema] = {}
    rows = [
        [
            f"`{key}`",
            _type(rule, f"{path}.{key}".removeprefix("."), definitions, below),
            "" if rule.get("default") is None else _value(rule["default"]),
            rule.get("description", ""),
        ]
        for key, rule in section["properties"].items()
    ]
    yield _table(["Key", "Type", "Default", "Meaning"], rows)
    for name, rule in below.items():
        yield f"## `{name}`"
        yield from _section(rule, name, definitions)


def recipe_keys() -> Iterator[str]:
    """Yield the paragraphs of the page of recipe keys, from the JSON Schema."""
    yield "# Recipe keys"
    yield "[Writing a recipe](../recipes.md) explains these, and [Built-in plugins](plugins.md) has plugins' options."
    schema = recipe_schema(_built_in(), _refuse)
    yield from _section(schema, "", schema["definitions"])


def _option(option: click.Option, context: click.Context) -> list[str]:
    words = " / ".join(filter(None, map(", ".join, (option.opts, option.secondary_opts))))
    usage = words if option.is_flag else f"{words} {option.make_metavar(context)}"
    text = option.help or ""
    notes = [text, "Required." * option.required, "Repeatable." * (option.multiple and "Repeatable" not in text)]
    if not option.is_flag and "Default" not in text and isinstance(option.default, str | int | float):
        notes.append(f"Default: {_value(option.default)}.")
    return [f"`{usage}`", " ".join(notes)]


def _command(command: click.Command, name: str, parent: click.Context | None) -> Iterator[str]:
    # Not `get_help`, which wraps its text to the terminal.
    context = click.Context(command, parent, name)
    yield f"## `{' '.join([context.command_path, *command.collect_usage_pieces(context)])}`"
    for paragraph in inspect.cleandoc(command.help or "").partition("\f")[0].split("\n\n"):
        yield f"```text{paragraph[1:]}\n```" if paragraph.startswith("\b") else paragraph
    options = [option for option in command.params if isinstance(option, click.Option) and not option.hidden]
    if rows := [_option(option, context) for option in options if parent is None or option.name != "debug"]:
        yield _table(["Option", "Meaning"], rows)
    for word, below in getattr(command, "commands", {}).items():
        if not below.hidden:
            yield from _command(below, word, context)


def commands() -> Iterator[str]:
    """Yield the paragraphs of the page of commands, with their options."""
    yield "# Commands"
    yield "Every command takes `--help` and `--debug`."
    yield from _command(main, "mrg", None)


def _quoted(text: str) -> str:
    text = inspect.cleandoc(text)
    return f'"""{text}\n"""' if "\n" in text else f'"""{text}"""'


def _stub(node: ast.stmt) -> Iterator[str]:
    """Yield a definition's lines, without its code and its private members. Annotations are as in the source."""
    if isinstance(node, ast.FunctionDef | ast.ClassDef):
        yield from (f"@{ast.unparse(decorator)}" for decorator in node.decorator_list)
    match node:
        case ast.FunctionDef(name=name, args=arguments, returns=ast.expr() as returns):
            text = ast.get_docstring(node)
            yield f"def {name}({ast.unparse(arguments)}) -> {ast.unparse(returns)}:{'' if text else ' ...'}"
            if text:
                yield textwrap.indent(_quoted(text), "    ")
        case ast.ClassDef(name=name, bases=bases, body=body):
            yield f"class {name}({', '.join(map(ast.unparse, bases))}):".replace("()", "")
            shown = True
            for member in body:
                if not isinstance(member, ast.Expr):  # A docstring goes with the attribute before it.
                    shown = not (getattr(member, "name", None) or ast.unparse(member)).startswith("_")
                if shown:
                    yield from (textwrap.indent(line, "    ") for line in _stub(member))
        case ast.Expr(value=ast.Constant(value=str(text))):
            yield _quoted(text)
        case _:
            yield ast.unparse(node)


def _code(things: Iterable[Any]) -> str:
    lines = (line for thing in things for line in _stub(ast.parse(textwrap.dedent(inspect.getsource(thing))).body[0]))
    return "\n".join(["```text", *lines, "```"])


def _definition(name: str, thing: Any, known: set[Any]) -> str:
    if name == "listens":
        events = _code(getattr(Specification, event) for event in EVENTS)
        events = events.replace("self, ", "").replace("@_event", "@listens")
        return f"Marks a function as a [hook](../plugins.md#hooks) for the event of its name.\n\n{events}"
    if inspect.isfunction(inspect.unwrap(thing)):
        return _code([thing])
    if not inspect.isclass(thing):
        return f"`{name} = {re.sub(r'(?:[a-z_]+[.])+(?=[A-Z])', '', repr(thing))}`"
    # A private base class is shown once, because its members are public.
    bases = [base for base in thing.__mro__[1:] if base.__module__.startswith("mrg.") and base not in known]
    known.update(bases)
    return _code([thing, *bases])


def sdk() -> Iterator[str]:
    """Yield the paragraphs of the page of public names, as stubs with their docstrings."""
    yield "# Public names"
    yield "`mrg` is for programs, and `mrg.sdk` for [plugins](../plugins.md). Every other module is private."
    for module in (mrg, mrg.sdk):
        yield f"## `{module.__name__}`"
        things = {name: getattr(module, name) for name in module.__all__}
        known = set(filter(inspect.isclass, things.values()))
        for name, thing in things.items():
            yield f"### `{name}`"
            yield _definition(name, thing, known)


def pages() -> dict[Path, str]:
    """Return the text of each reference page, by its path."""
    note = f"<!-- Written by `{COMMAND}`. Change the code, not this page. -->"
    writers = {"plugins.md": plugins, "recipe-keys.md": recipe_keys, "commands.md": commands, "sdk.md": sdk}
    return {FOLDER / name: "\n\n".join(filter(None, [note, *write()])) + "\n" for name, write in writers.items()}


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text, encoding="utf-8", newline="\n")
