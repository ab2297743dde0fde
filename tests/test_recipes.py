"""The built-in recipes, and every pairing of the built-in plugins."""

import itertools
import json
import socket

import pytest
from click.testing import CliRunner

import mrg
from mrg.cli import main
from mrg.core.io.yaml import dump
from mrg.core.recipes.catalog import shipped
from mrg.core.recipes.loading import load_recipe
from mrg.core.registry.discovery import installed
from mrg.core.registry.options import options_of
from mrg.sdk import TokenDecoder
from tests.support import IMAGE, TINY_THREE_MODULE, predictions, read_rows, write_rows

NAMES = [recipe.name for recipe in shipped() if recipe.distribution == "mrg-toolkit"]
TINY = {"width": 8, "heads": 2, "layers": 1, "feed_forward": 8}


def no_network(*_args, **_options):
    pytest.fail("the network was used")


@pytest.mark.parametrize("name", NAMES)
def test_every_shipped_recipe_assembles_without_weights(name, phantom, tiny_hub, monkeypatch, tmp_path):
    monkeypatch.setattr(socket.socket, "connect", no_network)
    monkeypatch.chdir(tmp_path)
    # A hub model's configuration would be downloaded, so small local models stand in.
    local = {"hub-image": tiny_hub["resnet"], "hub-lm": tiny_hub["gpt2"], "hub-vlm": tiny_hub["smolvlm"]}
    changes = [f"--set={p.where}.name={local[p.use]}" for p in load_recipe(name).parts if p.use in local]
    for part in load_recipe(name).parts:
        if part.use == "hub-image" and part.options["drop_blocks"]:
            changes += [f"--set={part.where}.drop_blocks=0", f"--set={part.where}.size=96"]
    result = CliRunner().invoke(
        main, ["build", "--recipe", name, "--data", str(phantom), "--dry-run", "--json", *changes]
    )
    assert result.exit_code == 0, result.output
    assert {"decoder", "classifier"} & {part["name"] for part in json.loads(result.stdout)["components"]}
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("name", [name for name in NAMES if name.startswith("paper/")])
def test_one_override_gives_a_paper_recipe_the_default_sizes_and_keeps_its_architecture(name):
    family = "deltanet" if "deltanet" in name else "three-module"
    paper, resized, default = load_recipe(name), load_recipe(name, {"sizes": family}), load_recipe(family)
    assert resized.encoders["image"].options == default.encoders["image"].options
    assert resized.encoders["image"].finetune == default.encoders["image"].finetune
    assert resized.decoder.options | {"feed": None} == default.decoder.options | {"feed": None}
    assert all(part.options.get("width", 0) <= default.decoder.options["width"] for part in resized.parts)
    assert resized.wiring.reads == paper.wiring.reads and resized.data == paper.data
    assert [stage.losses for stage in resized.stages.values()] == [stage.losses for stage in paper.stages.values()]


@pytest.mark.parametrize(
    ("default", "paper"), [("deltanet", "paper/deltanet-3c"), ("three-module", "paper/three-module-mv-t-i")]
)
def test_the_sizes_train_as_the_default_recipes_do(default, paper):
    resized, default = load_recipe(paper, {"sizes": default}), load_recipe(default)
    assert resized.vocabulary == default.vocabulary
    ours = {"losses", "drop_views"}
    assert {name: stage.model_dump(exclude=ours) for name, stage in resized.stages.items()} == {
        name: stage.model_dump(exclude=ours) for name, stage in default.stages.items()
    }
    assert not any(stage.drop_views for stage in resized.stages.values())


@pytest.mark.parametrize("name", [name for name in NAMES if name.startswith("paper/")])
def test_a_paper_recipe_has_no_plan_and_no_fine_tuning_of_ours(name):
    recipe = load_recipe(name)
    assert not any(part.use == "plan" or part.finetune for part in recipe.parts)
    assert recipe.vocabulary.kind != "phrases" and not recipe.rerankers["mbr"].make().chooses


@pytest.mark.parametrize("name", ["deltanet", "three-module", "recommended"])
def test_a_main_recipe_reads_every_image_and_the_indication(name):
    recipe = load_recipe(name)
    assert recipe.data.views == "all" and recipe.reads("indication")


def tiny(plugin, **given):
    options = options_of(plugin.load())
    return {"use": plugin.name} | {key: value for key, value in (TINY | given).items() if key in options}


def built_in(kind):
    return [plugin for plugin in installed().of_kind(kind) if plugin.distribution == "mrg-toolkit"]


# The first two go together, and the third gives a decoder nothing.
FUSIONS = [each for each in built_in("fusion") if each.name not in ("classifier", "plan", "boxes")]
# A vision-language model reads no fusion.
DECODERS = [each for each in built_in("decoder") if issubclass(each.load(), TokenDecoder) and each.name != "hub-vlm"]
INTERPRETERS = [None, *built_in("interpreter")]
# The interpreters take turns, so that every two plugins meet without a build of every three.
PAIRINGS = [
    (fusion, decoder, INTERPRETERS[(row + column) % len(INTERPRETERS)])
    for (row, fusion), (column, decoder) in itertools.product(enumerate(FUSIONS), enumerate(DECODERS))
]


def test_every_two_plugins_meet_in_a_pairing():
    for triple in itertools.product(FUSIONS, DECODERS, INTERPRETERS):
        for one, other in itertools.combinations(triple, 2):
            assert any(one in pairing and other in pairing for pairing in PAIRINGS)


@pytest.mark.parametrize(("fusion", "decoder", "interpreter"), PAIRINGS, ids=lambda p: p.name if p else "none")
def test_every_pairing_trains_and_drafts(fusion, decoder, interpreter, build, tiny_hub, tmp_path, phantom):
    cls = fusion.load()
    inputs = set(cls.reads.values()) if cls.reads else {"images", "prior.images"}
    losses = {"decoder.words": 1} | {f"fusion.{loss}": 1 for loss in cls.losses}
    image = IMAGE if fusion.name == "blocks" else IMAGE | {"drop_blocks": 1}
    recipe = {
        "labelers": ["columns"],
        "encoders": {"image": image | {"reads": sorted(inputs & {"images", "prior.images"})}},
        "fusions": {
            "fusion": tiny(fusion, weights="none", first=2, last=2) | ({} if cls.reads else {"reads": sorted(inputs)})
        },
        "decoder": tiny(decoder, name=tiny_hub["gpt2"])
        | {"reads": [f"fusion.{g}" for g in cls.gives or sorted(inputs)]},
        "stages": {"write": {"losses": losses, "epochs": 1}},
        "search": {"max_tokens": 6},
        "metrics": ["bleu"],
    }
    if texts := sorted(inputs & {"indication", "prior.report"}):
        recipe["encoders"]["text"] = {"use": "bilstm", "width": 6, "reads": texts}
    if "prior.images" in inputs:
        recipe["retriever"] = "history"
    if interpreter:
        recipe["interpreter"] = tiny(interpreter)
        recipe["stages"]["read"] = {"losses": {"interpreter.reports": 1}, "epochs": 1}
        recipe["stages"]["both"] = {
            "losses": losses | {"interpreter.drafts": 1},
            "frozen": ["interpreter"],
            "epochs": 1,
        }
    (tmp_path / "pairing.yaml").write_text(dump(recipe))
    run = build(recipe=tmp_path / "pairing.yaml", tiny={})
    reloaded = [draft.report for draft in mrg.load(run.path, device="cpu").generate_many(phantom, split="test")]
    assert reloaded and reloaded == [row["report"] for row in predictions(run)]


def test_the_three_module_recipe_runs_with_one_view_no_indication_and_no_labels(build, phantom, tmp_path):
    rows = [
        {key: row[key] for key in ("study_id", "patient_id", "report")} | {"images": row["images"].split("|")[0]}
        for row in read_rows(phantom)
    ]
    run = build(recipe="three-module", tiny=TINY_THREE_MODULE, data=write_rows(tmp_path / "bare.csv", rows))
    assert all(row["report"] and row["checklist"] for row in predictions(run))


@pytest.mark.parametrize(
    ("changes", "penalty", "tuned"),
    [
        ({}, 1, ["length_penalty"]),
        ({"search.length_penalty": 2}, 2, []),
        ({"search.beams": 1}, 1, []),
        ({"search.tune.beams": [2, 4]}, 1, ["beams"]),
        ({"metrics": ["cider"], "stages.write.monitor": "cider"}, 1, []),
    ],
)
def test_an_automatic_length_penalty_is_tuned_only_where_it_can_be(changes, penalty, tuned):
    search = load_recipe("deltanet", changes).search
    assert (search.length_penalty, list(search.tune)) == (penalty, tuned)


def test_a_key_that_is_given_a_value_is_no_longer_tuned(tmp_path):
    (tmp_path / "mine.yaml").write_text("extends: recommended.yaml\nsearch: {temperature: 0.3}")
    recipe = load_recipe(tmp_path / "mine.yaml", {"rerankers.mbr.word_cost": 0.25})
    assert list(recipe.search.tune) == ["neighbour_share"] and recipe.search.temperature == 0.3
