import csv
import json
import os
import subprocess
import sys

import pytest

from mrg.core.data.loading import load_data
from mrg.core.data.settings import DataSettings
from mrg.core.evaluation.protocol import make_protocol, versioned
from mrg.scoring.predictions import read_predictions
from mrg.sdk import MrgError


def test_r2gen_deletes_punctuation_and_list_numbers_and_sets_full_stops_apart():
    report = make_protocol("r2gen", ["any"]).report
    assert report("1. Left-sided 1.5 cm, A/B. 2. Clear.. . (Stable)") == "left-sided 15 cm ab . clear . . stable ."
    assert report("no <unk> . clear .") == "no <unk> . clear ."


def test_r2gen_hides_rare_words_and_cuts_in_references_only():
    protocol = make_protocol("r2gen", ["Lungs clear.", "Lungs clear.", "Lungs."])
    assert (protocol.reference("Lungs clear."), protocol.report("Lungs clear.")) == ("lungs <unk> .", "lungs clear .")
    assert [len(prepare("lungs " * 80).split()) for prepare in (protocol.reference, protocol.report)] == [59, 81]
    with pytest.raises(MrgError, match="'train' split"):
        make_protocol("r2gen", [])


def test_r2gen_prepares_all_published_pairs(real_data):
    studies = load_data(real_data / "open-i" / "r2gen", DataSettings(), images=False).studies
    drafts = read_predictions(real_data / "scored" / "cvt2distilgpt2-predictions.csv")
    protocol = make_protocol("r2gen", [study.report for study in studies if study.split == "train"])
    ours = {s.id: (protocol.reference(s.report), protocol.report(drafts[s.id])) for s in studies if s.split == "test"}
    with (real_data / "scored" / "cvt2distilgpt2-pairs.csv").open(encoding="utf-8") as file:
        assert ours == {row["id"]: (row["reference"], row["prediction"]) for row in csv.DictReader(file)}
    assert len(ours) == 590


def test_as_is_changes_only_white_space():
    protocol = make_protocol("as-is", [])
    assert protocol.report(" A  Nodule;\n1.5 cm. ") == "A Nodule; 1.5 cm."


def test_jieba_cuts_words_keeps_punctuation_and_leaves_no_trace(tmp_path):
    pytest.importorskip("jieba")
    text = "肝脏形态饱满， CDFI：\n未见异常。"
    code = f"from mrg.core.evaluation.protocol import *; print(make_protocol('jieba', []).report({text!r}))"
    env = os.environ | {"TMPDIR": str(tmp_path), "PYTHONUTF8": "1"}
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, encoding="utf-8", env=env)
    assert (done.stdout, done.stderr) == ("肝脏 形态 饱满 ， CDFI ： 未见异常 。\n", "") and not list(
        tmp_path.iterdir()
    )


def test_a_missing_jieba_is_named_with_its_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "jieba", None)
    with pytest.raises(MrgError, match="the extra 'jieba'"):
        versioned("jieba")


def test_a_recipe_names_its_protocol_and_a_run_records_its_cost(build):
    run = build({"protocol": "r2gen", "metrics": ["bleu"]}, recipe="baselines/last-report", tiny={})
    record = json.loads((run.path / "run.json").read_bytes())
    assert run.metrics["protocol"] == "r2gen-v1" and "protocol: r2gen-v1" in (run.path / "recipe.yaml").read_text()
    assert (record["inputs"], record["parameters"]) == (["prior.report"], {"total": 0, "trainable": 0})
    assert record["peak_memory_mb"] > 10
    with pytest.raises(MrgError, match="protocol: No protocol is called 'r2gen-v9'"):
        build({"protocol": "r2gen-v9"})
