import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from click.testing import CliRunner

import mrg
from mrg.cli import main
from mrg.core.recipes.loading import load_recipe
from mrg.core.training.checkpoint import Checkpoint
from tests.jobs.inline import InlineScheduler, run_inline
from tests.support import TINY_DELTANET, WITHOUT_PLAN, read_rows, write_rows

DECODING = {"search.beams": [1, 3], "search.min_tokens": [1, 30]}


@pytest.fixture
def sealed(phantom, tmp_path):
    """The phantom, without the images and reports of its test studies."""
    rows = [
        row | {"images": "|".join(str(phantom.parent / name) for name in row["images"].split("|"))}
        for row in read_rows(phantom)
    ]
    spoilt = {"images": "gone.png", "views": "frontal", "report": ""}
    return write_rows(tmp_path / "sealed.csv", [row | spoilt if row["split"] == "test" else row for row in rows])


@pytest.fixture
def tune(sealed, tmp_path):
    def tune(space, **options):
        options = {"overrides": TINY_DELTANET, "device": "cpu", "quiet": True} | options
        return mrg.tune(WITHOUT_PLAN, sealed, tmp_path / "out", space, **options)

    return tune


def test_decoding_is_searched_with_one_training_and_without_the_test_split(tune, phantom, tmp_path, monkeypatch):
    run_inline(monkeypatch)
    result, best = tune(DECODING, score="rouge-l"), tmp_path / "out/best.yaml"
    assert [trial["trained"] for trial in result["trials"]] == [True, False, False, False]
    assert result["trials"][0]["overrides"] == {"search.beams": 3, "search.min_tokens": 1}
    assert result["best"]["score"] == max(scores := {trial["score"] for trial in result["trials"]}) > min(scores)
    assert (
        load_recipe(best).as_tree() == load_recipe(WITHOUT_PLAN, TINY_DELTANET | result["best"]["overrides"]).as_tree()
    )
    assert "extends: " in best.read_text() and "search.min_tokens" in (tmp_path / "out/index.html").read_text("utf-8")
    assert not any((tmp_path / "out/runs").iterdir())

    with pytest.raises(mrg.MrgError, match="differs in its space"):
        tune({"search.beams": [1, 2]}, score="rouge-l")
    best.write_text("# Mine.")
    with pytest.raises(mrg.MrgError, match="has been edited"):
        tune(DECODING, score="rouge-l")


def test_a_trial_scores_what_a_build_of_its_recipe_does(tune, deltanet_run, monkeypatch):
    run_inline(monkeypatch)
    (trial,) = tune(DECODING, trials=1, score="errors/total")["trials"]
    assert trial["score"] == mrg.evaluate(deltanet_run, split="val", quiet=True)["scores"]["errors/total"]["value"]


def test_a_score_does_not_depend_on_which_trial_did_the_training(sealed, tmp_path, monkeypatch):
    run_inline(monkeypatch)
    (tmp_path / "narrow.yaml").write_text("decoder: {width: 16}")
    monkeypatch.chdir(tmp_path)
    options = {"overrides": TINY_DELTANET | {"sizes": "narrow.yaml"}, "device": "cpu", "quiet": True}
    second = mrg.tune(WITHOUT_PLAN, sealed, "a", {"search.no_repeat": [1, 9]}, **options)["trials"][1]
    (alone,) = mrg.tune(WITHOUT_PLAN, sealed, "b", {"search.no_repeat": [9]}, **options)["trials"]
    assert second["score"] == alone["score"] > 0 and load_recipe("b/best.yaml").search.no_repeat == 9
    first, other = ((next(Path(out, "trained").glob("*/checkpoint.safetensors"))) for out in "ab")
    assert Checkpoint.load(first).records() == Checkpoint.load(other).records()


def test_a_poor_curve_is_pruned_and_a_failed_trial_stops_nothing(tune, tmp_path, monkeypatch):
    run_inline(monkeypatch)
    stage = {key: value for key, value in TINY_DELTANET["stages.write"].items() if key != "lr"}
    rates = [0.02, 0.021, 1e30, 0.019, 1e-9]
    result = tune({"stages.write.lr": rates}, overrides=TINY_DELTANET | {"stages.write": stage})
    assert [trial["state"] for trial in result["trials"]] == ["complete", "complete", "failed", "complete", "pruned"]
    assert result["trials"][4]["curve"] and "finite" in result["trials"][2]["error"]
    again = tune({"stages.write.lr": rates}, overrides=TINY_DELTANET | {"stages.write": stage})
    assert [trial["overrides"] for trial in again["trials"][5:]] == [{"stages.write.lr": 1e30}]
    assert "finite" in repr(result) and "finite" in (tmp_path / "out/index.html").read_text("utf-8")


def test_an_interrupted_search_goes_on_with_the_same_trial_and_then_new_ones(tune, monkeypatch):
    jobs, space = run_inline(monkeypatch), {"search.length_penalty": {"low": 0, "high": 3}, "search.beams": [2, 3]}
    tune(space, trials=2, sampler="random")
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(InlineScheduler, "submit", lambda *_: (_ for _ in ()).throw(KeyboardInterrupt))
        tune(space, trials=6)
    result = tune(space, trials=6)
    assert jobs == list("012345") and len({json.dumps(trial["overrides"]) for trial in result["trials"]}) == 6
    assert sum(result["importances"].values()) == pytest.approx(1) and result["importances"].keys() == space.keys()


def test_two_workers_share_one_study(tune):
    with ThreadPoolExecutor() as pool:
        first, second = pool.map(lambda _: tune({"search.beams": [1, 2]}), range(2))
    assert first["trials"] == second["trials"]
    assert sorted((trial["state"], trial["trained"]) for trial in first["trials"]) == [
        ("complete", False),
        ("complete", True),
    ]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--space", "{search.beems: [1, 2]}"], "beams"),
        (["--space", "absent.yaml"], "is no file"),
        (["--space", "{search.beams: [1, 2]}", "--score", "blue-4"], "bleu-4"),
        (["--space", "{search.beams: [1, 2]}", "--set", "search.beams=3"], "both set and searched"),
    ],
)
def test_bad_input_is_refused_before_anything_is_written(words, message, sealed, tmp_path):
    result = CliRunner().invoke(
        main, ["tune", "deltanet", "--data", str(sealed), "--out", str(tmp_path / "out"), *words]
    )
    assert result.exit_code == 1 and message in result.stderr and not (tmp_path / "out").exists()
