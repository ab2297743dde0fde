import sys

import pytest

from mrg import MrgError
from mrg.core.registry.discovery import installed
from mrg.core.registry.events import Events
from mrg.core.registry.options import make

METRIC = """
from mrg.sdk import Metric, listens

heard = []

class Length(Metric):
    def __init__(self, *, unit: int = 1) -> None:
        self.unit = unit
    def statistics(self, reports, references): ...

@listens
def message(text):
    heard.append(text)
"""


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Lays out a distribution as pip would."""

    def install(name, manifest, code=METRIC):
        (tmp_path / name).mkdir()
        (tmp_path / name / "__init__.py").write_text(code)
        (tmp_path / name / "registry.yaml").write_text(manifest)
        (tmp_path / f"{name}-1.2.dist-info").mkdir()
        (tmp_path / f"{name}-1.2.dist-info" / "entry_points.txt").write_text(f"[mrg.plugins]\n{name} = {name}\n")
        monkeypatch.syspath_prepend(tmp_path)
        monkeypatch.delitem(sys.modules, name, raising=False)
        installed.cache_clear()

    yield install
    installed.cache_clear()


def manifest(package, name="length", api=1):
    return f"api: {api}\nplugins: {{metric: {{{name}: {{target: '{package}:Length', summary: Counts.}}}}}}\n"


def test_a_third_party_is_listed_without_being_imported_and_loads_on_use(install):
    install("acme", manifest("acme") + "hooks: [acme]")
    assert installed().find("metric", "length").version == "1.2"
    assert "acme" not in sys.modules
    assert make("metric", "length", {"unit": 3}).unit == 3
    Events().say("hello")
    assert sys.modules["acme"].heard == ["hello"]


def test_a_shared_name_is_an_error_until_the_distribution_is_named(install):
    install("acme", manifest("acme", "bleu"))
    with pytest.raises(MrgError, match="'acme:bleu' or 'mrg-toolkit:bleu'"):
        make("metric", "bleu")
    assert make("metric", "acme:bleu").unit == 1


def test_broken_distributions_are_named_and_stop_nothing_else(install):
    install("garbled", "plugins: [")
    install("future", manifest("future", api=99))
    install("crashing", manifest("crashing"), code="raise RuntimeError('no luck')")
    problems = " ".join(installed().problems)
    assert "garbled" in problems and "plugin API 99" in problems
    with pytest.raises(MrgError, match="'length' of crashing cannot be loaded: no luck"):
        make("metric", "length")
    assert "bleu-4" in make("metric", "bleu").scores
