"""Install, test and build scaffolded packages. All share one process, as importing torch is slow."""

import json
import os
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import mrg
from tests.support import read_jsonl

BRIEFLY = {"stages.write": {"epochs": 1, "min_epochs": 0}, "search.max_tokens": 6}
OVERRIDES = {
    "reranker": BRIEFLY,
    "encoder": BRIEFLY,
    "fusion": BRIEFLY,
    "decoder": BRIEFLY,
    "interpreter": {"stages.interpret.epochs": 1},
}

_TEST_THEN_BUILD = """
import gc, json, sys
import pytest, mrg

gc.set_threshold(20_000)
roots, builds = json.loads(sys.argv[1])
pytest.main([*roots, "--junitxml=tests.xml", "-p", "no:cacheprovider"])
for build in builds:
    gc.freeze()  # Spares the build's collection a pass over the imports.
    mrg.build(**build, device="cpu", quiet=True)
"""


def python(*arguments, **options):
    done = subprocess.run([sys.executable, *arguments], capture_output=True, text=True, timeout=600, **options)
    assert done.returncode == 0, done.stdout + done.stderr


def install_test_and_build(folder, recipes, phantom):
    """Install `folder/KIND` for each kind in `recipes`, then write `tests.xml` and `runs/KIND` in `folder`."""
    builds = []
    for kind, recipe in recipes.items():
        data = f"{kind}/sample" if kind == "dataset" else str(phantom)
        builds.append({"recipe": recipe, "data": data, "out": f"runs/{kind}", "overrides": OVERRIDES.get(kind)})
    roots = [f"./{kind}" for kind in recipes]
    offline = ["--no-deps", "--no-build-isolation", "--no-index", "--disable-pip-version-check"]
    python("-m", "pip", "install", *offline, "--target", "site", *roots, cwd=folder)
    path = os.pathsep.join([str(folder / "site"), str(Path(mrg.__file__).parents[1])])
    env = os.environ | {"PYTHONPATH": path, "HF_HUB_OFFLINE": "1"}
    python("-c", _TEST_THEN_BUILD, json.dumps([roots, builds]), cwd=folder, env=env)


def check_own_tests(folder, kind):
    module = next((folder / kind / "tests").glob("test_*.py")).stem
    cases = list(ElementTree.parse(folder / "tests.xml").iter("testcase"))
    own = [case for case in cases if module in (case.get("classname") or case.get("name")).split(".")]
    assert [fault.text for case in own for fault in case if fault.tag in ("failure", "error")] == []
    assert any(case.get("name").startswith("test_conforms") and case.find("skipped") is None for case in own)


def check_build(folder, kind, name, distribution):
    run = folder / "runs" / kind
    record = json.loads((run / "run.json").read_text())
    assert read_jsonl(run / "predictions.jsonl") and record["data"]["synthetic"]
    if kind == "dataset":
        assert sum(record["data"]["splits"].values()) == len(list(folder.glob("dataset/sample/patients/*/*")))
    elif kind == "labeler":
        findings = json.loads((run / "metrics.json").read_text())["findings"]
        assert "effusion" in findings[f"{name}/u-pos"]
    assert f"{distribution}:{name}" in record["plugins"]
