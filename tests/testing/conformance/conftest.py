import sys
from types import SimpleNamespace

import pytest

from mrg.core.registry.discovery import Plugin, installed


@pytest.fixture
def register(monkeypatch):
    """Installs a class as the plugin 'tried', for the length of a test."""

    def register(kind, cls, **trial):
        monkeypatch.setitem(sys.modules, f"tried_{kind}", SimpleNamespace(Tried=cls))
        plugin = Plugin(kind, "tried", f"tried_{kind}:Tried", "", "somebody", "1.0", trial)
        monkeypatch.setattr(installed(), "plugins", [*installed().plugins, plugin])

    return register


@pytest.fixture
def sample(tmp_path):
    """In the layout of the sound data set."""
    for name in "ab":
        (tmp_path / f"{name}.report").write_text("The lungs are clear.")
    return tmp_path
