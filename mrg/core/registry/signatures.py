"""Reading options from a constructor's keyword-only parameters, and their meanings from docstrings."""

import ast
import importlib.util
import inspect
import re
import textwrap
from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import Any, get_type_hints

from pydantic import TypeAdapter


@dataclass(frozen=True)
class Option:
    """One keyword-only parameter of a plugin's constructor, with the adapter that validates its values."""

    name: str
    type: str
    required: bool
    default: Any
    adapter: TypeAdapter[Any]


def options_of(plugin_class: Any) -> dict[str, Option]:
    """Read the options of a class, or of a function, by name."""
    return dict(_options(plugin_class if inspect.isfunction(plugin_class) else plugin_class.__init__))


@cache
def _options(constructor: Callable[..., Any]) -> dict[str, Option]:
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


def annotations_in_source(target: str, method: str | None = None) -> dict[str, str] | None:
    """Read the annotated attributes of the class `module:Name`, or a method's keyword-only parameters, as written.

    The module is not imported. Returns None where only that could tell, as for an inherited or decorated method.
    """
    module, _, name = target.partition(":")
    try:
        spec = importlib.util.find_spec(module)
        body = ast.parse(Path(spec.origin).read_bytes()).body if spec and spec.origin else []
        (cls,) = (node for node in body if isinstance(node, ast.ClassDef) and node.name == name)
        if method is None:
            return {ast.unparse(n.target): ast.unparse(n.annotation) for n in cls.body if isinstance(n, ast.AnnAssign)}
        (function,) = (node for node in cls.body if isinstance(node, ast.FunctionDef) and node.name == method)
    except (Exception, SystemExit):  # Finding a module imports its package. Loading the plugin will name the cause.
        return None
    if cls.decorator_list or function.decorator_list:
        return None
    return {arg.arg: ast.unparse(arg.annotation) if arg.annotation else "" for arg in function.args.kwonlyargs}


def attribute_docstrings(cls: type) -> dict[str, str]:
    """Read the string after each annotated attribute of one of the core's classes, which Python does not keep."""
    docstrings = {}
    for base in reversed(cls.__mro__):
        if not base.__module__.startswith("mrg."):
            continue
        (definition,) = ast.parse(textwrap.dedent(inspect.getsource(base))).body
        assert isinstance(definition, ast.ClassDef)
        for pair in pairwise(definition.body):
            match pair:
                case ast.AnnAssign(target=ast.Name(id=name)), ast.Expr(value=ast.Constant(value=str(text))):
                    docstrings[name] = inspect.cleandoc(text)
    return docstrings


def split_docstring(cls: type, options: Collection[str]) -> tuple[str, dict[str, str]]:
    """Split a plugin's docstring into its prose, and the meanings in its lines of the form `option: meaning`."""
    text = inspect.getdoc(cls) or ""
    meanings: dict[str, str] = {}
    for line in re.finditer(r"^(\w+(?:, \w+)*): (.+(?:\n +.+)*)\n?", text, re.MULTILINE):
        if all(name in options for name in line[1].split(", ")):
            meanings |= dict.fromkeys(line[1].split(", "), " ".join(line[2].split()))
            text = text.replace(line[0], "")
    return text.strip(), meanings
