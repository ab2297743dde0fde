"""A new package of each kind, installed and used. All eight share each process, as importing torch is slow."""

import json
import os
import subprocess
import sys
from xml.etree import ElementTree

import pytest

from mrg.core.registry.discovery import KINDS
from mrg.testing.scaffold import Names, choose_names, write_package
from tests.support import read_jsonl

# Awkward on purpose: a leading digit, keywords of Python and of YAML, a module, and the name of a base class.
NAMES = dict(zip(KINDS, ["3d-cnn", "class", "token", "no", "My_Nearest", "json", "007", "null"], strict=True))
BRIEFLY = {"stages.write": {"epochs": 1, "min_epochs": 0}, "search.max_tokens": 6}
OVERRIDES = {"encoder": BRIEFLY, "fusion": BRIEFLY, "decoder": BRIEFLY, "interpreter": {"stages.interpret.epochs": 1}}

_TEST_THEN_BUILD = """
import json, sys
import pytest, mrg

roots, builds = json.loads(sys.argv[1])
pytest.main([*roots, "--junitxml=tests.xml", "-p", "no:cacheprovider"])
for build in builds:
    mrg.build(**build, device="cpu", quiet=True)
"""


def python(*arguments, **options):
    done = subprocess.run([sys.executable, *arguments], capture_output=True, text=True, timeout=600, **options)
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.fixture(scope="module")
def folder(tmp_path_factory, phantom):
    """It holds each kind's package, the report of their tests, and a run of each one's recipe."""
    folder, builds = tmp_path_factory.mktemp("packages"), []
    for kind, name in NAMES.items():
        names = choose_names(kind, name)
        write_package(names, folder / kind)
        data = f"{kind}/sample" if kind == "dataset" else str(phantom)
        builds.append({"recipe": names.recipe, "data": data, "out": f"runs/{kind}", "overrides": OVERRIDES.get(kind)})
    roots = [f"./{kind}" for kind in KINDS]
    offline = ["--no-deps", "--no-build-isolation", "--no-index", "--disable-pip-version-check"]
    python("-m", "pip", "install", *offline, "--target", "site", *roots, cwd=folder)
    env = os.environ | {"PYTHONPATH": str(folder / "site"), "HF_HUB_OFFLINE": "1"}
    python("-c", _TEST_THEN_BUILD, json.dumps([roots, builds]), cwd=folder, env=env)
    return folder


@pytest.mark.parametrize("kind", KINDS)
def test_its_own_tests_pass_untouched(folder, kind):
    module = next((folder / kind / "tests").glob("test_*.py")).stem
    cases = list(ElementTree.parse(folder / "tests.xml").iter("testcase"))
    own = [case for case in cases if module in (case.get("classname") or case.get("name")).split(".")]
    assert [fault.text for case in own for fault in case if fault.tag in ("failure", "error")] == []
    assert any(case.get("name").startswith("test_conforms") and case.find("skipped") is None for case in own)


@pytest.mark.parametrize("kind", KINDS)
def test_its_recipe_builds_and_uses_it(folder, kind):
    run = folder / "runs" / kind
    record, name = json.loads((run / "run.json").read_text()), NAMES[kind]
    assert read_jsonl(run / "predictions.jsonl") and record["data"]["synthetic"]
    if kind == "dataset":
        assert sum(record["data"]["splits"].values()) == len(list(folder.glob("dataset/sample/patients/*/*")))
    elif kind == "labeler":
        findings = json.loads((run / "metrics.json").read_text())["findings"]
        assert "effusion" in findings[f"{name}/u-pos"]
    assert f"{Names(kind, name).distribution}:{name}" in record["plugins"]
