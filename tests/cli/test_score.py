import json
import re
import subprocess
import sys

import pytest
from click.testing import CliRunner

import mrg
from mrg.cli import main
from tests.support import write_rows

SPLITS = {"1": "train", "2": "train", "3": "val", "007": "test", "5": "test"}


@pytest.fixture
def arguments(tmp_path):
    def arguments(ids, splits=True):
        rows = [
            {"study_id": id, "images": "absent.png", "report": f"A nodule of {id} mm."}
            | ({"split": split} if splits else {})
            for id, split in SPLITS.items()
        ]
        drafts = write_rows(tmp_path / "drafts.csv", [{"study_id": id, "report": f"a nodule of {id} mm"} for id in ids])
        return ["score", str(drafts), "--data", str(write_rows(tmp_path / "studies.csv", rows))]

    return arguments


def run(*words):
    return CliRunner().invoke(main, list(map(str, words)))


def test_drafts_are_matched_by_id_and_metrics_take_options(arguments):
    result = run(
        *arguments(["5", "007"]), "--metric", "rouge-l", "--metric", "{use: sacrebleu, tokenize: zh}", "--json"
    )
    scores = json.loads(result.stdout)["scores"]
    assert list(scores)[:3] == ["rouge-l", "sacrebleu-zh", "findings/micro-f1"] and scores["rouge-l"]["value"] == 1


@pytest.mark.parametrize(
    ("ids", "message"),
    [
        (["5"], "1 missing: '007'"),
        (["5", "007", "9"], "1 extra, for studies that the data does not have: '9'"),
        (["5", "007", "3"], "1 extra, for studies that are in the split 'val': '3'"),
        (["5", "007", "5"], "also in row 2"),
        (["1", "2", "3", "5"], "5 studies of the data do not match"),
        (["3"], "--split val matches"),
    ],
)
def test_ids_that_do_not_match_are_an_error(arguments, ids, message):
    result = run(*arguments(ids))
    assert (result.exit_code, result.stdout) == (1, "") and message in result.stderr


def test_data_without_a_split_is_scored_whole_and_has_no_constant_report(arguments):
    printed = run(*arguments(SPLITS, splits=False), "--metric", "rouge-l").stdout
    assert "5 studies" in printed and "1.0000 (1.0000-1.0000)  unavailable" in printed


def test_r2gen_says_that_it_leaves_meteor_out_without_java(arguments, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    result = run(*arguments(["3"]), "--split", "val", "--protocol", "r2gen")
    assert "Val split: 1 stud" in result.stdout and "'meteor' is left out" in result.stderr


def test_text_metrics_need_no_torch(arguments):
    words = [*arguments(["5", "007"]), *(f"--metric={name}" for name in ("bleu", "chrf", "clinical", "diversity"))]
    code = f"import sys; sys.modules['torch'] = None; from mrg.cli import main; main({words!r})"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=False)
    assert done.returncode == 0 and "Pleural Effusion" in done.stdout, done.stderr


def test_a_run_s_drafts_score_as_the_build_scored_them(build, phantom):
    built = build({"metrics": ["bleu"]}, recipe="baselines/last-report", tiny={})
    result = json.loads(
        run("score", built.path / "predictions.jsonl", "--data", phantom, "--metric=bleu", "--json").stdout
    )
    assert result["fingerprint"] == built.metrics["fingerprint"] and "bleu-4" in result["scores"]
    for key in ("scores", "controls", "findings"):
        assert result[key] == built.metrics[key]


def test_a_run_is_scored_by_its_own_extractor_unless_another_is_named(build):
    built = build({"metrics": ["bleu"], "extractor": "chexpert"}, recipe="baselines/last-report", tiny={})
    own, named = (
        json.loads(run("score", built.path, "--metric=errors", "--json", *flags).stdout)
        for flags in ([], ["--extractor=lexicon"])
    )
    assert own["findings"] == built.metrics["findings"] and "Cardiomegaly" in own["findings"]["errors"]
    assert "cardiomegaly" in named["findings"]["errors"]


def test_a_scoring_ends_with_the_main_scores_and_the_worst_findings(arguments):
    ending = run(*arguments(["5", "007"])).stdout.splitlines()[-12:]
    assert "finds 2 of the references' 2 findings" in " ".join(ending) and max(map(len, ending)) <= 100
    assert any(line.startswith("errors/total") for line in ending)
    assert ending[-1].split()[:7] == ["nodule", "2", "0", "0", "0", "0", "0"]


def test_a_build_scores_headed_drafts_as_it_does_references(build, tmp_path):
    sections = {"findings": "The lungs are clear.", "impression": "No acute disease."}
    report = "INDICATION: Cough {}.\nFINDINGS: {findings}\nIMPRESSION: {impression}"
    rows = [
        {"study_id": f"s{n}", "split": split, "report": report.format(split, **sections), **sections}
        for n, split in enumerate(["train", "train", "val", "test", "test"])
    ]
    built = build(
        {"metrics": ["rouge-l"]}, recipe="baselines/constant", tiny={}, data=write_rows(tmp_path / "d.csv", rows)
    )
    scored = json.loads(run("score", built.path, "--metric=rouge-l", "--json").stdout)
    assert built.metrics["scores"]["rouge-l"]["value"] == scored["scores"]["rouge-l"]["value"] == 1


def test_published_drafts_get_their_published_score_and_a_warning(real_data):
    drafts, data = real_data / "scored" / "cvt2distilgpt2-predictions.csv", real_data / "open-i" / "r2gen"
    printed = run("score", drafts, "--data", data, "--protocol", "r2gen", "--metric", "bleu").stdout
    assert re.search(r"bleu-4 +0.1752 \(", printed) and "collapsed to 4 distinct reports" in printed


@pytest.mark.parametrize(
    ("ids", "splits", "split", "warned"),
    [(SPLITS, True, "all", True), (SPLITS, False, "all", False), (["5", "007"], True, "test", False)],
)
def test_training_studies_among_those_scored_are_counted(arguments, ids, splits, split, warned):
    result = json.loads(run(*arguments(ids, splits), "--metric", "rouge-l", "--json").stdout)
    assert result["split"] == split
    said = [text for text in result["warnings"] if "training studies" in text]
    assert ["2 of 5 are training studies" in text for text in said] == [True] * warned


def test_a_given_encoding_reaches_the_drafts_and_the_scores_and_spares_unicode(tmp_path):
    files = {"data": ("report", "肺", "utf-8"), "drafts": ("report", "肺", "gbk"), "scores": ("肺", "0.5", "gbk")}
    for name, (column, cell, encoding) in files.items():
        (tmp_path / f"{name}.csv").write_text(f"study_id,{column}\ns1,{cell}\ns2,{cell}\n", encoding)
    data, drafts, scores = (tmp_path / f"{name}.csv" for name in files)
    words = ["score", drafts, "--data", data, "--scores", scores, "--metric", "rouge-l", "--json"]
    result = run(*words, "--encoding", "gbk")
    scored = json.loads(result.stdout)["scores"]
    assert {key: score["value"] for key, score in scored.items()} == {"rouge-l": 1, "imported/肺": 0.5}
    assert "drafts.csv is read as" not in result.stderr and "drafts.csv is " in run(*words).stderr


def test_a_table_too_small_to_divide_is_no_training_split(tmp_path):
    for name, end in (("references", "seen"), ("drafts", "there")):
        (tmp_path / f"{name}.csv").write_text(f"report\nThe heart is normal.\nA nodule is {end}.\n")
    result = mrg.score(tmp_path / "drafts.csv", tmp_path / "references.csv", quiet=True)
    assert result["split"] == "all" and result["controls"]["constant"] is None
