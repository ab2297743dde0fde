import json
import subprocess
import sys
from pathlib import Path

import pytest
import torch
from click.testing import CliRunner

from mrg.cli import main
from tests.support import TINY_DELTANET, WITHOUT_PLAN, as_flags, predictions, read_jsonl, read_rows, write_rows


def run(*words):
    return CliRunner().invoke(main, list(map(str, words)))


def build(data, out, *more):
    return run("build", "--recipe", WITHOUT_PLAN, "--data", data, "--out", out, *as_flags(TINY_DELTANET), *more)


def test_build_prints_scores_and_a_draft_and_says_they_are_synthetic(phantom, tmp_path):
    result = build(phantom, tmp_path / "run")
    assert result.exit_code == 0, result.output
    assert "bleu-4" in result.stdout and "SYNTHETIC" in result.stdout
    ending = result.stdout[result.stdout.rindex("\n\n", 0, result.stdout.index("It finds")) :].strip().splitlines()
    assert len(ending) <= 24 and max(len(line) for line in ending if str(tmp_path) not in line) <= 100
    assert all(words in "\n".join(ending) for words in ("errors/total", "Missed", "The draft for", "report.html"))
    assert "epoch" in result.stderr and "epoch" not in result.stdout
    again = json.loads(build(phantom, tmp_path / "run", "--resume", "--json").stdout)
    assert again["scores"] == json.loads((tmp_path / "run" / "metrics.json").read_text())["scores"]


def test_bad_studies_are_all_named_before_anything_is_written(phantom, tmp_path):
    rows = read_rows(phantom)
    (tmp_path / "corrupt.png").write_bytes(b"\x89PNG\r\n\x1a\n and no more")
    rows[0]["report"] = " "
    for row, name in zip(rows[1:], ("absent.png", "corrupt.png"), strict=False):
        row["images"], row["views"] = name, "frontal"
    result = build(write_rows(tmp_path / "bad.csv", rows), tmp_path / "run")
    assert result.exit_code == 1 and not (tmp_path / "run").exists()
    assert all(word in result.stderr for word in ("row 2", "empty", "absent.png", "corrupt.png", "--skip-bad"))
    assert build(tmp_path / "bad.csv", tmp_path / "run", "--skip-bad").exit_code == 0
    assert sum(json.loads((tmp_path / "run" / "run.json").read_text())["data"]["excluded"].values()) == 3


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--recipe", "deltnet.yaml"], "Did you mean 'deltanet.yaml'?"),
        (["--set", "decoder.widht=3"], "Did you mean 'width'?"),
        (["--set", "decoder.heads=5"], "decoder: The width, 32, must be a multiple"),
        (["--set", "decoder"], "KEY=VALUE"),
        (["--set", "encoders.image.weights=absent.pth"], "no weights file 'absent.pth'"),
        (["--device", "cuda"], "CUDA is not available"),
    ],
)
def test_a_build_that_cannot_work_says_why_and_writes_nothing(phantom, tmp_path, monkeypatch, flags, message):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    result = build(phantom, tmp_path / "run", *flags)
    assert (result.exit_code, result.stdout) == (1, "")
    assert message in result.stderr and "Traceback" not in result.stderr
    assert not (tmp_path / "run").exists()


def test_debug_lets_the_traceback_through():
    assert "MrgError" in repr(run("build", "--recipe", "nothing", "--debug").exception)


def test_generate_one_study_prints_only_the_draft(deltanet_run, phantom, tmp_path):
    first, second = (row["images"].split("|")[0] for row in read_rows(phantom)[:2])
    (tmp_path / "prior.txt").write_text("The heart is enlarged.", encoding="utf-16")
    words = ("generate", deltanet_run.path, second, "--prior", first, tmp_path / "prior.txt")
    result, as_json = run(*words), json.loads(run(*words, "--json").stdout)
    assert result.stdout == deltanet_run.generate(second, priors=[(first, "The heart is enlarged.")]).report + "\n"
    assert "SYNTHETIC" in result.stderr and as_json["synthetic"] and as_json["priors"][0] == "prior-1"


def test_generate_many_repeats_the_builds_predictions(deltanet_run, phantom, tmp_path):
    result = run("generate", deltanet_run.path, "--data", phantom, "--split", "test", "--out", tmp_path / "d.jsonl")
    assert result.exit_code == 0, result.output
    assert read_jsonl(tmp_path / "d.jsonl") == predictions(deltanet_run)
    clobber = run("generate", deltanet_run.path, "--data", phantom, "--out", deltanet_run.path / "predictions.jsonl")
    assert "is a file of the run" in clobber.stderr


def test_generate_many_names_a_bad_image_goes_on_and_resumes(deltanet_run, phantom, tmp_path):
    rows = [{"study_id": row["study_id"], "images": row["images"].split("|")[0]} for row in read_rows(phantom)[:6]]
    good = write_rows(tmp_path / "good.csv", rows)
    run("generate", deltanet_run.path, "--data", good, "--out", tmp_path / "whole.jsonl")
    (tmp_path / "x.png").write_text("not an image")
    data, out = write_rows(tmp_path / "d.csv", [rows[0] | {"images": "x.png"}, *rows[1:]]), tmp_path / "d.jsonl"
    words = ("generate", deltanet_run.path, "--data", data, "--out", out)
    result = run(*words)
    assert result.exit_code == 1 and "x.png" in result.stderr and len(read_jsonl(out)) == 5
    assert "another run, data or split" in run(*words[:3], good, *words[4:], "--resume").stderr

    kept = b"".join(out.read_bytes().splitlines(keepends=True)[:2]).replace(b'"priors"', b'"kept": 1, "priors"')
    out.write_bytes(kept + b'{"study_id": "half a li')
    (tmp_path / "x.png").write_bytes(Path(rows[0]["images"]).read_bytes())
    assert run(*words, "--resume").exit_code == 0 and not list(tmp_path.glob("*.unfinished"))
    drafts = [
        sorted((row["study_id"], row["report"]) for row in read_jsonl(p)) for p in (out, tmp_path / "whole.jsonl")
    ]
    assert drafts[0] == drafts[1] and out.read_bytes().startswith(kept)


def test_cache_shows_and_clears_features_and_nothing_else(phantom, tmp_path, monkeypatch):
    monkeypatch.setenv("MRG_CACHE", str(tmp_path))
    assert "Caching" in build(phantom, tmp_path / "run").stderr
    (entry,) = json.loads(run("cache", "--json").stdout)
    assert entry["items"] == len(read_rows(phantom))
    assert "Deleted" in run("cache", "clear").stdout
    assert json.loads(run("cache", "--json").stdout) == [] and (tmp_path / "run" / "run.json").exists()


def test_generate_answers_rexrank_in_its_own_form(deltanet_run, phantom, tmp_path):
    frontal, lateral = read_rows(phantom)[0]["images"].split("|")
    studies = {"s1": {"image_path": [frontal], "frontal_lateral": ["PA"], "section_findings": "Secret."}}

    def answer(*more):
        (tmp_path / "in.json").write_text(json.dumps(studies))
        return run("generate", deltanet_run.path, "--data", tmp_path / "in.json", "--out", tmp_path / "out.json", *more)

    (mine := tmp_path / "out.json.jsonl").write_text("Mine.")
    assert answer().exit_code == 0 and mine.read_text() == "Mine." and "--overwrite" in answer().stderr
    expected = studies["s1"] | {"model_prediction": deltanet_run.generate(frontal).report}
    assert json.loads((tmp_path / "out.json").read_text()) == {"s1": expected}
    studies["s2"] = {"image_path": [lateral], "frontal_lateral": ["LATERAL"]}
    assert "Drafted from another view: 1 study" in answer("--overwrite").stderr
    assert json.loads((tmp_path / "out.json").read_text())["s2"]["model_prediction"]


def test_plugins_show_reads_the_signature():
    shown = json.loads(run("plugins", "show", "lstm", "--json").stdout)
    assert {"name": "heads", "type": "int", "required": False, "default": 8} in shown["options"]
    assert "Did you mean 'delta'?" in run("plugins", "show", "detla").stderr


def test_every_listed_plugin_can_be_shown():
    for plugin in json.loads(run("plugins", "--json").stdout):
        shown = run("plugins", "show", plugin["name"], "--kind", plugin["kind"])
        assert shown.exit_code == 0 and f"{plugin['name']}: {plugin['kind']}" in shown.stdout


@pytest.mark.parametrize("words", [["--help"], ["build", "--help"], ["plugins"], ["recipes", "--json"]], ids=" ".join)
def test_help_and_listings_import_neither_torch_nor_a_plugin(words):
    command = [sys.executable, "-X", "importtime", "-m", "mrg", *words]
    imported = [
        line.split("|")[-1].strip()
        for line in subprocess.run(command, capture_output=True, text=True, check=True).stderr.splitlines()
    ]
    assert "mrg.cli" in imported
    assert not [name for name in imported if name == "torch" or name.startswith("mrg.plugins")]
