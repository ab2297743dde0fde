"""A run meets other plugins than those that built it."""

import json
import shutil
from pathlib import Path

import pytest

import mrg
from mrg.core.io.yaml import dump, parse
from mrg.core.registry.discovery import installed
from mrg.core.runs.folder import RunFolder
from mrg.core.runs.saved_recipe import saved_recipe

SAVED = Path(__file__).parents[2] / "formats" / "1" / "run"
LSTM = "from mrg.plugins.decoders.lstm import LstmDecoder as Plugin"


def offering(kind, name, package="acme"):
    return f"api: 1\nplugins: {{{kind}: {{{name}: {{target: '{package}:Plugin', summary: Ours.}}}}}}"


@pytest.fixture(scope="module")
def draft(phantom):
    image = min(phantom.parent.rglob("*.png"))
    return lambda run: mrg.load(run, device="cpu", quiet=True).generate(image).report


@pytest.fixture(scope="module")
def usual(draft):
    """The draft with only the built-in plugins installed."""
    return draft(SAVED)


@pytest.fixture
def built_with(tmp_path):
    """A copy of a saved run, as if acme's plugins had stood in the place of some built-in ones."""

    def built_with(**theirs):
        folder = RunFolder(shutil.copytree(SAVED, tmp_path / "run"))
        record, text = folder.read_record(), dump(parse(folder.recipe.read_text(), "recipe"))
        for ours, name in theirs.items():
            del record["plugins"][f"mrg-toolkit:{ours}"]
            record["plugins"][f"acme:{name}"] = "1.2"
            text = text.replace(f"use: {ours}", f"use: {name}")
        folder.record.write_text(json.dumps(record))
        folder.recipe.write_text(text)
        return folder.path

    return built_with


def test_a_run_keeps_its_plugin_when_another_distribution_takes_the_name(install, draft, usual):
    install("acme", offering("decoder", "lstm"), "raise RuntimeError")
    assert usual and draft(SAVED) == usual


def test_a_missing_plugin_says_what_to_install_and_a_namesake_will_not_do(install, built_with, draft, usual):
    run, uninstall = built_with(lstm="writer"), install("acme", offering("decoder", "writer"), LSTM)
    assert draft(run) == usual
    uninstall()
    install("other", offering("decoder", "writer", "other"), LSTM)
    with pytest.raises(mrg.MrgError, match=r"decoder 'writer' of acme is not installed. Run `pip install acme==1.2`"):
        draft(run)


@pytest.mark.parametrize(
    ("manifest", "code", "complaint"),
    [
        ("api: 1", "", "Version 2.0 does not offer it"),
        ("api: 7", "", "plugin API 7"),
        (offering("decoder", "writer"), "import acmes_helper", "No module named 'acmes_helper'"),
        (offering("decoder", "writer"), "from mrg.sdk import TokenDecoder as Plugin", "decoder.width: unknown option"),
    ],
)
def test_a_plugin_that_has_changed_is_named_with_both_versions(install, built_with, draft, manifest, code, complaint):
    install("acme", manifest, code, version="2.0")
    with pytest.raises(mrg.MrgError, match=f"(?s){complaint}.*built with acme 1.2, and 2.0 is installed"):
        draft(built_with(lstm="writer"))


def test_a_run_drafts_without_its_monitored_metric_and_its_only_labeler(built_with, draft, usual):
    run, plugins = built_with(bleu="overlap", columns="tags"), list(installed().plugins)
    assert draft(run) == usual
    recipe = saved_recipe(RunFolder(run))
    assert recipe.as_tree()["labelers"] == [{"use": "tags", "names": None}]
    with pytest.raises(mrg.MrgError, match=r"metrics\[0\]: its plugin is missing"):
        recipe.metrics[0].make()
    assert installed().plugins == plugins


TAGS = "from mrg.plugins.labelers.chexpert import ChexpertLabeler as Plugin"


def test_a_search_that_needs_a_nested_labeler_says_what_to_install(install, build, draft):
    uninstall = install("acme", offering("labeler", "tags"), TAGS)
    search = {"beams": 2, "max_tokens": 4, "consensus": {"tags/u-pos/macro-f1-14": 1}}
    metrics = ["bleu", {"use": "clinical", "labeler": "tags"}]
    run = build({"metrics": metrics, "search": search, "stages.write.epochs": 1}).path
    assert RunFolder(run).read_record()["plugins"]["acme:tags"] == "1.2"
    draft(run)
    uninstall()
    advice = r"(?s)'tags/u-pos/macro-f1-14'.*'tags' of acme is not installed. Run `pip install acme==1.2`"
    with pytest.raises(mrg.MrgError, match=advice):
        draft(run)
    install("other", offering("labeler", "tags", "other"), TAGS)
    with pytest.raises(mrg.MrgError, match=advice):
        draft(run)
    install("acme", offering("labeler", "tags"), TAGS)
    with pytest.raises(mrg.MrgError, match="Say 'acme:tags' or 'other:tags'"):
        draft(run)


def test_a_search_that_needs_a_missing_metric_says_what_to_install(built_with, draft):
    folder = RunFolder(built_with(bleu="overlap"))
    tree = parse(folder.recipe.read_text(), "recipe")
    tree["search"]["consensus"] = {"bleu-4": 1}
    folder.recipe.write_text(dump(tree))
    folder.reports.write_text("[]")
    with pytest.raises(mrg.MrgError, match=r"'overlap' of acme is not installed. Run `pip install acme==1.2`"):
        draft(folder.path)
