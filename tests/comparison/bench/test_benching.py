"""Starting a process takes seconds, so runs that need only exist are built in this one."""

import csv
import json

import pytest
from click.testing import CliRunner

import mrg
from mrg.cli import main
from mrg.scoring import intervals
from tests.jobs.inline import InlineScheduler, run_inline
from tests.support import TINY_DELTANET, WITHOUT_PLAN, predictions, read_jsonl, read_rows, write_rows


@pytest.fixture
def data(phantom, tmp_path):
    """Without images or history, so that the constant report is the one baseline."""
    keys = ("study_id", "patient_id", "split", "report")
    return write_rows(tmp_path / "texts.csv", [{key: row[key] for key in keys} for row in read_rows(phantom)])


@pytest.fixture
def bench(data, tmp_path):
    def bench(*words):
        common = ["--data", data, "--out", tmp_path / "out", "--metric", "bleu", "--device", "cpu", "--json"]
        return CliRunner().invoke(main, list(map(str, ["bench", *words, *common])))

    return bench


@pytest.fixture
def built(build, data, tmp_path):
    return build(recipe="baselines/constant", tiny={}, data=data, out=tmp_path / "out/runs/baselines-constant/seed-0")


@pytest.fixture
def crashing(monkeypatch):
    run_inline(monkeypatch)
    monkeypatch.setattr(InlineScheduler, "submit", lambda self, job: None)


def test_it_resumes_one_run_and_survives_the_failure_of_another(bench, built, tmp_path):
    record = built.path / "run.json"
    record.write_text(json.dumps(json.loads(record.read_bytes()) | {"finished": False}))
    (built.path / "predictions.jsonl").unlink()
    result = bench("baselines/nearest", "--jobs", 2)
    assert result.exit_code == 1 and "baselines/nearest, seed 0" in result.stderr.partition("Error:")[2]
    results = json.loads(result.stdout)
    (system,), (failed,) = results["systems"], results["failed"]
    assert system["name"] == "baselines/constant" and system["cost"]["peak_memory_mb"] > 0
    assert failed["name"] == "baselines/nearest" and "image" in failed["error"]
    for name in ("results.md", "results.tex", "results.csv", "index.html"):
        assert "baselines/nearest" in (tmp_path / "out" / name).read_text("utf-8")


def test_a_finished_run_is_reused_without_its_weights_and_a_crash_is_reported(bench, built, crashing):
    (built.path / "weights.safetensors").unlink()
    assert bench("baselines/constant").exit_code == 0
    result = bench("baselines/constant", "--seeds", 2)
    (failed,) = json.loads(result.stdout)["failed"]
    assert result.exit_code == 1 and failed["seed"] == 1 and "without a result" in failed["error"]


def test_a_probe_that_was_not_asked_for_may_fail(bench, built, crashing):
    result = bench("baselines/constant", "baselines/p*")
    results = json.loads(result.stdout)
    assert result.exit_code == 0 and not results["failed"]
    assert any("baselines/probe is missing" in text and "without a result" in text for text in results["warnings"])
    named = bench("baselines/constant", "baselines/probe")
    assert named.exit_code == 1 and "lack these builds" in named.stderr


def test_a_run_of_another_recipe_or_other_data_is_not_reused(bench, built, data, crashing):
    assert "built with another recipe" in bench("baselines/constant", "--set", "search.beams=7").stderr
    data.write_text(data.read_text().replace("heart", "hart"))
    assert "built with other data" in bench("baselines/constant").stderr
    assert "Every build failed" in bench("baselines/constant", "--overwrite").stderr


def test_only_its_own_untouched_results_are_replaced_unasked(bench, built, crashing, tmp_path):
    table = tmp_path / "out" / "results.md"
    assert bench("baselines/constant", "--seeds", 2).exit_code == 1
    for other in (["--seeds", 1], ["--seeds", 2, "--protocol", "as-is"]):
        assert "--overwrite" in bench("baselines/constant", *other).stderr
    assert "lack these builds" in bench("baselines/constant", "--seeds", 2).stderr
    table.write_text("Mine.")
    refused = bench("baselines/constant", "--seeds", 2).stderr
    assert "--overwrite" in refused and "to build" not in refused and table.read_text() == "Mine."
    assert bench("baselines/constant", "--overwrite").exit_code == 0 and "Ranking" in table.read_text("utf-8")


@pytest.mark.parametrize("fault", [["absent"], ["--rank-by", "cider"], ["--abnormal", "absent"]])
def test_nothing_is_built_until_all_is_checked(bench, fault, tmp_path):
    result = bench("baselines/constant", *fault)
    assert result.exit_code == 1 and fault[-1] in result.stderr and not (tmp_path / "out").exists()


def test_folds_hold_each_patient_out_once_and_are_pooled(build, data, tmp_path, crashing, monkeypatch):
    monkeypatch.setattr(intervals, "RESAMPLES", 50)
    rows, out, runs = list(csv.DictReader(data.read_text("utf-8").splitlines())), tmp_path / "out", []
    patients = {row["study_id"]: row["patient_id"] for row in rows if row["split"] != "test"}
    options = {"folds": 3, "baselines": False, "metrics": "bleu", "quiet": True}
    for number in (1, 2, 3):
        if number == 3:
            with pytest.raises(mrg.MrgError, match=r"(?s)No recipe has all its folds.*seed 0, fold 3"):
                mrg.bench("baselines/constant", data, out, **options)
        changes = {"data.fold": {"number": number, "of": 3}}
        folder = out / f"runs/baselines-constant/seed-0-fold-{number}"
        runs.append(build(changes, recipe="baselines/constant", tiny={}, data=data, out=folder))
        splits = {row["study_id"]: row["split"] for row in read_jsonl(folder / "splits.jsonl")}
        assert splits.keys() == patients.keys() and set(splits.values()) == {"train", "val", "test"}
        assert len({(patients[study], split) for study, split in splits.items()}) == len(set(patients.values()))
    drafts = [(row["study_id"], row["report"]) for run in runs for row in predictions(run)]
    assert sorted(id for id, _ in drafts) == sorted(patients)

    result = mrg.bench("baselines/constant", rows, out, **options)
    (system,) = result["systems"]
    assert (result["folds"], result["studies"], system["seeds"]) == (3, len(patients), [0])
    pooled = mrg.score(
        dict(drafts), [row | {"split": "test"} for row in rows if row["study_id"] in patients], quiet=True
    )
    assert system["scores"]["bleu-4"] == pooled["scores"]["bleu-4"] == system["controls"]["constant"]["bleu-4"]
    again = mrg.compare({"folds": out / "runs", "mute": dict.fromkeys(patients, "")}, metrics="bleu", quiet=True)
    assert again["systems"][0]["scores"] == system["scores"] and again["differences"][0]["p"] < 0.01
    assert "pooled over 3 folds" in repr(again)


def test_a_sweep_tests_only_the_variant_that_is_best_on_validation(phantom, tmp_path, monkeypatch):
    jobs, out = run_inline(monkeypatch), tmp_path / "out"
    options = {"overrides": TINY_DELTANET, "baselines": False, "metrics": "bleu", "quiet": True, "device": "cpu"}
    result = mrg.bench(WITHOUT_PLAN, phantom, out, sweeps={"search.max_tokens": [2, 40]}, **options)
    short, long = (out / f"runs/without-plan-{limit}/seed-0" for limit in (2, 40))
    (choice,), (system,) = result["selection"], result["systems"]
    assert choice["chosen"] == system["name"] == "without-plan search.max_tokens=40"
    on_validation = mrg.evaluate(long, split="val", quiet=True)
    assert choice["variants"][0]["value"] == on_validation["scores"]["bleu-4"]["value"] > choice["variants"][1]["value"]
    assert not (short / "predictions.jsonl").exists() and not (short / "metrics.json").exists()
    assert sum(row["event"] == "stage_start" for row in read_jsonl(long / "log.jsonl")) == 1
    assert "Chosen on validation" in (out / "results.md").read_text("utf-8")

    alone = mrg.build(WITHOUT_PLAN, phantom, tmp_path / "alone", overrides=TINY_DELTANET | {"search.max_tokens": 40})
    assert read_jsonl(long / "predictions.jsonl") == predictions(alone)
    assert mrg.bench(WITHOUT_PLAN, phantom, out, sweeps={"search.max_tokens": [2, 40]}, **options) == result
    assert len(jobs) == 3 and len(mrg.compare(out / "runs", metrics="bleu", quiet=True)["systems"]) == 1
    with pytest.raises(mrg.MrgError, match="was not tested"):
        mrg.score(short)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--by", "scaner"], "no column 'scaner'"),
        (["--table", "blue-4"], "bleu-4"),
        (["--partition", "gpu"], "an option of --slurm"),
        (["--slurm", "--time", "soon"], "such as 90m"),
        (["--slurm", "--memory", "32"], "with its unit"),
    ],
)
def test_bad_input_is_refused_before_any_job(bench, words, message, tmp_path):
    result = bench("baselines/constant", *words)
    assert result.exit_code and message in result.stderr and not (tmp_path / "out").exists()
