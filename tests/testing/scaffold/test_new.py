"""The command: names, folders and the form of what it writes."""

import ast
import json
import subprocess
import sys
import tomllib
from importlib.metadata import version

import pytest
import yaml
from click.testing import CliRunner
from packaging.requirements import Requirement

from mrg.cli import main
from mrg.core.io.yaml import parse
from mrg.core.registry.discovery import KINDS
from mrg.testing.scaffold import Names, write_package
from mrg.testing.scaffold.naming import MAX_LENGTH
from mrg.testing.scaffold.package import render


def new(kind, name, out, *flags):
    return CliRunner().invoke(main, ["plugins", "new", "--out", str(out), *flags, "--", kind, name])


def files_in(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    ("name", "distribution", "cls"),
    [
        ("my-cnn2", "mrg-my-cnn2", "MyCnn2Encoder"),
        ("Tiny_CNN", "mrg-tiny-cnn", "TinyCNNEncoder"),
        ("mrg-tiny-encoder", "mrg-tiny-encoder", "MrgTinyEncoder"),
        ("class", "mrg-class", "ClassEncoder"),
        ("json", "mrg-json", "JsonEncoder"),
        ("image", "mrg-image", "MyImageEncoder"),
        ("lstm", "mrg-lstm", "LstmEncoder"),  # Only a decoder has this name.
        # YAML would read these as something other than text.
        ("007", "mrg-007", "My007Encoder"),
        ("1e-3", "mrg-1e-3", "My1e3Encoder"),
        ("no", "mrg-no", "NoEncoder"),
        ("null", "mrg-null", "NullEncoder"),
    ],
)
def test_a_name_means_the_same_in_every_file(tmp_path, name, distribution, cls):
    result = new("encoder", name, tmp_path, "--json")
    assert result.exit_code == 0, result.output
    facts, files = json.loads(result.stdout), files_in(tmp_path)
    assert sorted(facts["files"]) == sorted(files)
    project = tomllib.loads(files["pyproject.toml"].decode())["project"]
    (package,) = project["entry-points"]["mrg.plugins"].values()
    assert (project["name"], package) == (distribution, facts["package"]) and package.isidentifier()
    entry = yaml.safe_load(files[f"src/{package}/registry.yaml"])["plugins"]["encoder"][name]
    assert entry["target"] == f"{package}.plugin:{cls}"
    module = ast.parse(files[f"src/{package}/plugin.py"])
    assert [node.name for node in module.body if isinstance(node, ast.ClassDef)] == [cls]
    recipe = parse(files[f"src/{package}/recipes/{facts['recipe']}"].decode(), "recipe")
    assert recipe["encoders"]["image"]["use"] == name


@pytest.mark.parametrize(
    ("kind", "name", "message"),
    [
        ("decoders", "mine", "Did you mean 'decoder'?"),
        *(("metric", name, "cannot name a plugin") for name in ("", "a b", "../up", "a:b", "-a", "a--b", "é", "a\n")),
        ("metric", "a" * (MAX_LENGTH + 1), "up to 32"),
        ("decoder", "LSTM", "mrg-toolkit has the decoder 'lstm'"),
        ("fusion", "deltanet", "mrg-toolkit ships the recipe 'deltanet.yaml'"),
        ("metric", "toolkit", "The distribution mrg-toolkit is installed"),
        ("metric", "taken", "The module mrg_taken exists"),
        ("dataset", "manifest", "is mrg's own"),
    ],
)
def test_a_bad_or_taken_name_is_refused_and_nothing_is_written(tmp_path, monkeypatch, kind, name, message):
    (tmp_path / "mrg_taken.py").touch()
    monkeypatch.syspath_prepend(tmp_path)
    result = new(kind, name, tmp_path / "out")
    assert result.exit_code == 1 and message in result.stderr
    assert not (tmp_path / "out").exists()


def test_the_root_may_be_an_empty_folder_named_after_the_package(tmp_path, monkeypatch):
    (tmp_path / "mrg_mine").mkdir()
    monkeypatch.syspath_prepend(tmp_path)
    assert new("metric", "mine", tmp_path / "mrg_mine").exit_code == 0


@pytest.mark.parametrize(
    ("out", "message"), [(".", "it holds README.md"), ("README.md", "is a file"), ("README.md/below", "Cannot write")]
)
def test_nothing_is_overwritten(tmp_path, out, message):
    (tmp_path / "README.md").write_text("Mine.")
    result = new("metric", "mine", tmp_path / out)
    assert result.exit_code == 1 and message in result.stderr
    assert files_in(tmp_path) == {"README.md": b"Mine."}


def test_the_next_steps_can_be_pasted(tmp_path):
    out = tmp_path / "my plugins" / "reader"
    lines = [line.strip() for line in new("dataset", "mine", out).stdout.splitlines()]
    assert f"cd '{out}'" in lines and lines[-1] == "mrg build --recipe mine.yaml --data sample"


def test_it_depends_on_this_toolkit_and_not_on_the_other_mrg():
    project = tomllib.loads(render(Names("metric", "mine"))["pyproject.toml"].decode())["project"]
    (needed,) = map(Requirement, project["dependencies"])
    assert needed.name == "mrg-toolkit" and needed.specifier.contains(version(needed.name), prereleases=True)


@pytest.mark.parametrize("kind", KINDS)
def test_of_mrg_only_the_sdk_is_imported(kind):
    imported = set()
    for path, content in render(Names(kind, "mine")).items():
        for node in ast.walk(ast.parse(content)) if path.endswith(".py") else ():
            if isinstance(node, ast.Import | ast.ImportFrom):
                imported |= {node.module} if isinstance(node, ast.ImportFrom) else {each.name for each in node.names}
    assert {name for name in imported if name.partition(".")[0] == "mrg"} == {"mrg.sdk"}


def test_ruff_passes_the_code_with_the_shortest_and_the_longest_names(tmp_path):
    for kind in KINDS:
        for name in ("a", "3" * MAX_LENGTH):
            write_package(Names(kind, name), tmp_path / kind / name)
    for command in (["check", "--select", "E,F,W,I,B,UP,SIM,C4,PTH,RUF"], ["format", "--diff"]):
        done = subprocess.run(
            [sys.executable, "-m", "ruff", *command, "."], cwd=tmp_path, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stdout + done.stderr
