"""Recipes that users have stored, with keys that have moved."""

import pytest

from mrg.core.io.yaml import dump, parse
from mrg.core.recipes.loading import load_recipe
from mrg.sdk import MrgError

STORED = """
extends: recommended.yaml
search: {samples: 8, consensus: {bleu-4: 1}, word_cost: 0.3, reuse: null, copy_guard: false}
reranker: null
"""


def test_a_stored_recipe_is_the_same_as_its_present_form(tmp_path):
    (path := tmp_path / "stored.yaml").write_text(STORED)
    changes = {"consensus.bleu-4": 1, "word_cost": 0.3, "reuse": None}
    present = {f"rerankers.mbr.{key}": value for key, value in changes.items()}
    recipe = load_recipe(path)
    assert (
        recipe.as_tree()
        == load_recipe("recommended", present | {"search.samples": 8, "guards.copies.blank": False}).as_tree()
    )
    assert recipe.rerankers["mbr"].options["consensus"] == {"bleu-4": 1}
    assert recipe.rerankers["mbr"].options["reuse"] == 0 and list(recipe.rerankers) == ["mbr"]


@pytest.mark.parametrize(("first", "second"), [("search", "rerankers: {mbr"), ("rerankers: {mbr", "search")])
def test_the_later_layer_wins_in_either_form(tmp_path, first, second):
    for name, base, key, cost in (("a", "recommended.yaml", first, 0.1), ("b", "a.yaml", second, 0.4)):
        (tmp_path / f"{name}.yaml").write_text(f"extends: {base}\n{key}: {{word_cost: {cost}}}" + "}" * key.count("{"))
    assert load_recipe(tmp_path / "b.yaml").rerankers["mbr"].options["word_cost"] == 0.4
    assert load_recipe(tmp_path / "b.yaml", {"search.word_cost": 0.5}).rerankers["mbr"].options["word_cost"] == 0.5


def test_removing_the_search_removes_the_consensus_too():
    assert not load_recipe("recommended", {"search": None}).rerankers["mbr"].make().chooses


def test_the_two_forms_of_a_key_may_not_differ_in_one_file(tmp_path):
    (path := tmp_path / "both.yaml").write_text(
        "extends: recommended\nsearch: {reuse: 1}\nrerankers: {mbr: {reuse: 2}}"
    )
    with pytest.raises(MrgError, match=r"search\.reuse is another name for rerankers\.mbr\.reuse"):
        load_recipe(path)


@pytest.mark.parametrize("changes", [{"guards": None}, {"guards.copies": None}])
def test_null_does_not_remove_a_default_guard(changes):
    assert load_recipe("deltanet", changes).guards["copies"].options == {"blank": True}


@pytest.mark.parametrize(
    "changes",
    [
        "decoder: {reads: [delta.current]}",
        "stages: {write: null, mine: {losses: {decoder.words: 1}}}",
        "{search: {beams: 1}, retriever: {use: history, k: 1}, data: {views: [frontal]}}",
        "encoders: {image: {use: hub-image, name: facebook/dinov2-small}}",
    ],
)
def test_a_recipe_that_extended_deltanet_before_it_planned_still_loads_and_teaches_the_classifier(tmp_path, changes):
    (path := tmp_path / "stored.yaml").write_text(dump({"extends": "deltanet.yaml"} | parse(changes, "changes")))
    (stage,) = load_recipe(path).stages.values()
    assert stage.losses.keys() == {"decoder.words", "classifier.states"}


@pytest.mark.parametrize("keys", [{"patience": 3}, {"schedule": "plateau"}])
def test_a_stage_that_asks_for_each_epochs_validation_inherits_no_average(keys):
    assert load_recipe("deltanet").stages["write"].average
    assert not load_recipe("deltanet", {"stages.write": keys}).stages["write"].average
