"""Imports run one way, so that the core knows no plugin; and all that is public has a docstring."""

import ast
from collections import defaultdict
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

import mrg
import mrg.sdk

PACKAGE = Path(mrg.__file__).parent


def imports(path):
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import | ast.ImportFrom):
            start = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            yield from (start + alias.name for alias in node.names)


@pytest.mark.parametrize(("folder", "allowed"), [("core", ("mrg.core",)), ("plugins", ("mrg.sdk", "mrg.plugins"))])
def test_a_layer_imports_only_what_it_may(folder, allowed):
    imported = {name for path in (PACKAGE / folder).rglob("*.py") for name in imports(path)}
    ours = {name for name in imported if name.startswith("mrg.")}
    assert ours and not {name for name in ours if not name.startswith(allowed)}


@pytest.mark.parametrize("module", [mrg, mrg.sdk])
def test_every_public_name_loads(module):
    assert [name for name in module.__all__ if not hasattr(module, name)] == []


def test_the_parts_of_the_core_form_no_cycle():
    graph = defaultdict(set)
    for path in (PACKAGE / "core").rglob("*.py"):
        part = path.relative_to(PACKAGE / "core").parts[0].removesuffix(".py")
        graph[part] |= {name.split(".")[2] for name in imports(path) if name.startswith("mrg.core.")} - {part}
    assert "contracts" in graph["modeling"]
    TopologicalSorter(graph).prepare()  # It raises an error that names the cycle.


def test_every_public_class_and_function_has_a_docstring():
    definitions = (
        (f"{path.relative_to(PACKAGE)}: {node.name}", ast.get_docstring(node))
        for path in PACKAGE.rglob("*.py")
        for node in ast.parse(path.read_bytes()).body
        if isinstance(node, ast.ClassDef | ast.FunctionDef | ast.AsyncFunctionDef) and not node.name.startswith("_")
    )
    assert [name for name, docstring in definitions if not docstring] == []
