"""The tests marked `radeval` run the real package on tiny random models, where its environment has been set up."""

import csv
import json
import os
import subprocess
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pytest

import mrg
from mrg.plugins.metrics.radeval import environment
from mrg.sdk import MrgError, make_plugin

REFERENCES = ["The heart is large. No effusion.", "Left pleural effusion is seen.", "The lungs are clear. No mass."]
REPORTS = ["The heart is normal. No effusion.", "The lungs are clear. No mass.", "The lungs are clear. No mass."]


def fitted(name):
    metric = make_plugin("metric", name)
    metric.fit([])
    return metric


def test_scores_get_intervals_and_controls_and_each_pair_is_scored_once(fake_radeval):
    result = mrg.score(["a b", "c", "", "c"], ["a b", "c d", "e", "c d"], metrics="green", train=["a"], quiet=True)
    score = result["scores"]["green"]
    assert score["low"] < score["value"] == (1 + 0.5 + 0 + 0.5) / 4 < score["high"]
    assert result["controls"]["constant"]["green"]["value"] == 0.5 / 4 and result["controls"]["shuffled"]
    assert result["rules"]["radeval"] == environment.VERSION
    pairs = (fake_radeval / "pairs").read_text().splitlines()
    assert len(pairs) == len(set(pairs)) > 2


def test_cut_and_foreign_texts_are_counted():
    foreign, cut = make_plugin("metric", "green").warnings_for(["word " * 301, "未见异常"], ["a", "b"])
    assert "1 of the texts are in another script" in foreign and "300 words" in cut


@pytest.mark.parametrize(
    ("report", "message"),
    [("raise", "OSError: no weights"), ("die", "RadEval stopped.*last words"), ("none", "a value for every study")],
)
def test_a_failure_is_named_and_the_next_call_works(fake_radeval, report, message):
    metric = fitted("green")
    with pytest.raises(MrgError, match=message):
        metric.statistics([report], ["a"])
    assert metric.statistics(["a"], ["a"]).tolist() == [[1]]


def test_another_version_is_refused(fake_radeval, monkeypatch):
    monkeypatch.setattr(environment, "VERSION", "9")
    with pytest.raises(MrgError, match="mrg needs 9"):
        fitted("green").statistics(["a"], ["a"])


@pytest.mark.parametrize(("visible", "expected"), [(None, "1"), ("4,7", "7")])
def test_the_models_load_when_needed_on_the_gpu_of_their_rank(fake_radeval, monkeypatch, visible, expected):
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    for name, value in {"RANK": "3", "LOCAL_RANK": "1", "CUDA_VISIBLE_DEVICES": visible}.items():
        if value:
            monkeypatch.setenv(name, value)
    metric = make_plugin("metric", {"use": "green", "device": "cuda"})
    metric.fit([])
    assert not (fake_radeval / "starts").exists()
    metric.statistics(["a"], ["a"])
    assert (fake_radeval / "starts").read_text() == f"{expected} None\n"


def test_without_the_environment_the_command_is_named(tmp_path, monkeypatch):
    monkeypatch.setenv("MRG_RADEVAL", str(tmp_path))
    with pytest.raises(MrgError, match=r"Run `python -m mrg\.plugins\.metrics\.radeval`"):
        fitted("radgraph")
    (tmp_path / "notes.txt").touch()
    with pytest.raises(MrgError, match="holds other files"):
        environment.set_up([])


@pytest.fixture(scope="module")
def real(tmp_path_factory, real_data):
    """RadEval's own results, with the stand-ins for its weights in place."""
    if not environment.interpreter().exists():
        pytest.skip("needs `python -m mrg.plugins.metrics.radeval`")
    with (real_data / "scored/moerad/report_scores.csv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    parts = {name: [float(row[name]) for row in rows] for name in ("bertscore", "semb_score", "bleu_score")}
    parts["radgraph"] = [float(row["radgraph_combined"]) for row in rows]
    published = [float(row["RadCliQ-v1"]) for row in rows]
    folder = tmp_path_factory.mktemp("radeval")
    path = folder / "scores.json"
    path.write_text(json.dumps({"reports": REPORTS, "references": REFERENCES, "parts": parts, "published": published}))
    caches = {"HF_HOME": str(folder), "HF_HUB_CACHE": str(folder / "hub"), "XDG_CACHE_HOME": str(folder)}
    with patch.dict(os.environ, caches, HF_HUB_OFFLINE="1"):
        script = Path(__file__).with_name("radeval_stand_ins.py")
        subprocess.run([environment.interpreter(), "-I", script, path], check=True, cwd=folder)
        yield json.loads(path.read_text())


@pytest.mark.radeval
@pytest.mark.parametrize(
    ("name", "theirs"),
    [
        ("radgraph", {0: "radgraph_simple", 1: "radgraph_partial", 2: "radgraph_complete"}),
        ("radcliq", {0: "radgraph_radcliq", 2: "semb", 4: "radcliq_v1"}),
        ("chexbert-similarity", {0: "semb"}),
        ("ratescore", {0: "ratescore"}),
        ("green", {0: "green"}),
    ],
)
def test_each_study_gets_radevals_own_value(real, name, theirs):
    metric = fitted(name)
    # Texts without a sentence come first, since they would shift the others in RadEval's own call.
    awkward = metric.statistics(["", ".", *REPORTS[::-1]], [*REFERENCES[:2], *REFERENCES[::-1]])
    rows = metric.statistics(REPORTS, REFERENCES)
    for column, key in theirs.items():
        assert any(real[key]) and rows[:, column] == pytest.approx(real[key], abs=1e-4)
    low, high = np.array([(scale.low, scale.high) for scale in metric.scores.values()]).T
    assert ((low - 1e-6 <= awkward) & (awkward <= high + 1e-6)).all()


@pytest.mark.radeval
def test_radcliqs_regression_gives_moerads_published_values(real):
    assert real["regression"] == pytest.approx(real["published"], abs=1e-6)
