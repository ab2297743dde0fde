"""Imports run one way: the core knows no plugin, and a built-in plugin uses only what a third party can."""

import ast
from pathlib import Path

import pytest

import mrg
import mrg.sdk

PACKAGE = Path(mrg.__file__).parent


@pytest.mark.parametrize(("folder", "allowed"), [("core", ("mrg.core",)), ("plugins", ("mrg.sdk", "mrg.plugins"))])
def test_a_layer_imports_only_what_it_may(folder, allowed):
    imported = set()
    for path in (PACKAGE / folder).rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import | ast.ImportFrom):
                start = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
                imported |= {start + alias.name for alias in node.names}
    ours = {name for name in imported if name.startswith("mrg.")}
    assert ours and not {name for name in ours if not name.startswith(allowed)}


@pytest.mark.parametrize("module", [mrg, mrg.sdk])
def test_every_public_name_loads(module):
    assert [name for name in module.__all__ if not hasattr(module, name)] == []
