"""Programs written against release 2 (df00af4) keep working. `pin.py` wrote the folder `2` from it: never edit it."""

import dataclasses
import json
import re
import shutil
from functools import reduce
from pathlib import Path

import pytest

import mrg
import mrg.sdk
from mrg.core.recipes.loading import load_recipe
from tests.releases import pin
from tests.testing.scaffold.packages import check_build, check_own_tests, install_test_and_build

FOLDER = Path(__file__).parent / "2"
PINNED = json.loads((FOLDER / "interface.json").read_text(encoding="utf-8"))
KINDS = sorted(package.name for package in (FOLDER / "plugins").iterdir())
CHANGED = {f"mrg.{name}(hide_similar) default": "True" for name in ("build", "Explanation.as_json", "Explanation.html")}
CHANGED["metric errors(labeler) default"] = "null"
"""What was changed on purpose, with its present value. `CHANGELOG.md` has the upgrade step."""
OF_MBR = "borrow|consensus|findings|neighbour\\w*|overlap|reuse|word_cost"
MOVED = {
    r"\.merit$": ".score",
    r"fitted/findings": "fitted/mbr",
    r"recipe\.reranker$": "recipe.rerankers",
    rf": \.recipe\.search\.({OF_MBR})": r": .recipe.rerankers.mbr.\1",
    r": \.recipe\.search\.copy_guard": ": .recipe.guards.copies.blank",
}
"""What has another name in the output, likewise on purpose."""
REMOVED = re.compile(r"\.mined/u-pos|\.rules\.mrg-toolkit:phrases")
"""The scores of mined phrases, which were taken for findings."""
UPGRADED = re.compile(rf"recipe\.search\.({OF_MBR}|copy_guard) default")
"""The keys that the schema no longer offers, and that a recipe may still have."""


def breaks(section):
    pinned = {}
    for key, then in PINNED[section].items():
        if not (REMOVED.search(key) or UPGRADED.fullmatch(key) or UPGRADED.fullmatch(f"{key} default")):
            pinned[reduce(lambda key, move: re.sub(*move, key), MOVED.items(), key)] = CHANGED.get(key, then)
    return pin.breaks(pinned, dict(pin.SECTIONS[section]()))


def test_the_keys_that_moved_are_still_read_and_have_their_defaults():
    defaults = {
        found[1]: json.loads(then) for key, then in PINNED["recipe_keys"].items() if (found := UPGRADED.match(key))
    }
    assert len(defaults) == 10
    assert (
        load_recipe("deltanet", {"search": defaults, "reranker": None}).as_tree() == load_recipe("deltanet").as_tree()
    )


@pytest.mark.parametrize("section", PINNED)
def test_the_public_interface_is_kept(section):
    assert PINNED[section]
    assert breaks(section) == []


def test_a_removed_name_is_noticed(monkeypatch):
    monkeypatch.setattr(mrg.sdk, "__all__", [name for name in mrg.sdk.__all__ if name != "auc"])
    assert "mrg.sdk.auc is gone" in breaks("names")


def test_a_removed_flag_is_noticed(monkeypatch):
    build = pin.MAIN.commands["build"]
    monkeypatch.setattr(build, "params", [p for p in build.params if "--resume" not in p.opts])
    assert breaks("commands") == ["mrg build --resume is gone"]


@pytest.mark.parametrize(
    ("load", "expected"),
    [
        (lambda run, *, device="auto", min_confidence=0.0, quiet=False, new=None: None, []),
        (
            lambda run, *, device="cpu", min_confidence=0.0, quiet=False: None,
            ["mrg.load(device) default was 'auto', and is 'cpu'"],
        ),
        (
            lambda run, *, new, device="auto", min_confidence=0.0, quiet=False: None,
            ["mrg.load requires was ['run'], and is ['run', 'new']"],
        ),
    ],
)
def test_a_signature_may_only_gain_optional_parameters(monkeypatch, load, expected):
    monkeypatch.setitem(vars(mrg), "load", load)
    assert breaks("names") == expected


def test_a_field_put_before_others_is_noticed(monkeypatch):
    hit = dataclasses.make_dataclass("Hit", ["exam", ("rank", int, 0), ("score", float, None)])
    monkeypatch.setitem(vars(mrg.sdk), "Hit", hit)
    assert "mrg.sdk.Hit position 1 was score, and is rank" in breaks("names")


def test_a_new_abstract_method_is_noticed(monkeypatch):
    monkeypatch.setattr(mrg.sdk.Labeler, "__abstractmethods__", frozenset({"label", "fit"}))
    assert breaks("names") == ["mrg.sdk.Labeler abstract methods was ['label'], and is ['fit', 'label']"]


@pytest.fixture(scope="module")
def packages(tmp_path_factory, phantom):
    folder = shutil.copytree(FOLDER / "plugins", tmp_path_factory.mktemp("release-2") / "plugins")
    install_test_and_build(folder, {kind: f"pinned-{kind}.yaml" for kind in KINDS}, phantom)
    return folder


@pytest.mark.parametrize("kind", KINDS)
def test_a_scaffolded_plugin_passes_its_tests_and_builds_untouched(packages, kind):
    check_own_tests(packages, kind)
    check_build(packages, kind, f"pinned-{kind}", f"mrg-pinned-{kind}")
