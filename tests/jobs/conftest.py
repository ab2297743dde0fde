import os
from pathlib import Path

import pytest


@pytest.fixture(autouse=True)
def _importable_in_jobs(monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parents[2]), prepend=os.pathsep)
