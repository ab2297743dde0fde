"""`mrg findings`, and its twin in Python."""

import json
import subprocess
import sys

import pytest
from click.testing import CliRunner

import mrg
from mrg.cli import main
from tests.support import read_jsonl

EFFUSION, HEART, QUERY = "Small left pleural effusion.", "Cardiomegaly.", "Known pneumonia."
GERMAN = "Kein Pneumothorax. Das Herz ist nicht vergrößert und die Lunge ist frei."


@pytest.fixture
def run(tmp_path):
    def run(table, *options, name="reports.csv"):
        (tmp_path / name).write_text(table, encoding="utf-8")
        words = ["findings", tmp_path / name, "--out", tmp_path / "out.jsonl", *options]
        result = CliRunner().invoke(main, list(map(str, words)))
        result.lines = read_jsonl(tmp_path / "out.jsonl") if result.exit_code == 0 else None
        return result

    return run


def stated(result):
    assert result.exit_code == 0, result.stderr
    return {line["study_id"]: [f["name"] for f in line["findings"] if f["state"] != "absent"] for line in result.lines}


def test_a_line_has_each_finding_with_its_words(run):
    result = run(f"study_id,report\n007,<p>😀 {EFFUSION}</p><p>No pneumothorax.</p>\n")
    [line] = result.lines
    assert line["study_id"] == "007" and line["warnings"] == []
    assert [(f["name"], f["state"], f["side"], f["size"]) for f in line["findings"]] == [
        ("pleural effusion", "present", "left", "small"),
        ("pneumothorax", "absent", None, None),
    ]
    for finding in line["findings"]:
        assert finding["name"] in finding["text"] == line["report"][slice(*finding["span"])]
    assert result.stdout.splitlines()[1].split() == ["pleural", "effusion", "1", "0", "0"]
    assert "Wrote the findings of 1 study to" in result.stdout


@pytest.mark.parametrize(
    "table",
    [
        f"study_id,indication,findings,impression\na,{QUERY},{EFFUSION},{HEART}\n",
        f"study_id,report\na,INDICATION: {QUERY} FINDINGS: {EFFUSION} IMPRESSION: {HEART}\n",
        f"study_id,report,impression\na,{EFFUSION},{HEART}\n",
        f"study_id,report,findings,impression\na,{QUERY} {EFFUSION} {HEART},{EFFUSION},{HEART}\n",
    ],
)
def test_findings_and_impression_are_read_and_the_indication_is_not(run, table):
    assert stated(run(table)) == {"a": ["pleural effusion", "cardiomegaly"]}
    assert stated(run(table, "--target", "impression", "--overwrite")) == {"a": ["cardiomegaly"]}


def test_every_study_is_kept_and_one_that_was_not_read_says_so(run):
    result = run(f"study_id,findings,impression\na,,{HEART}\nb,,\nc,{GERMAN},\nd,No pneumothorax.,\n")
    assert stated(result) == {"a": ["cardiomegaly"], "b": [], "c": [], "d": []}
    assert [(bool(line["findings"]), bool(line["warnings"])) for line in result.lines[1:]] == [
        (False, True),
        (False, True),
        (True, False),
    ]
    assert "no text to read in 1 study" in result.stderr and "language" in result.stderr


@pytest.mark.parametrize(
    "options",
    [
        ["--extractor", "{use: terms, topics: {wet: [effusion]}}"],
        ["--extractor=terms", "--set=topics={wet: [effusion]}"],
    ],
)
def test_a_labeler_is_an_extractor_of_names(run, options):
    assert stated(run(f"report\n{EFFUSION}\n", *options)) == {"1": ["wet"]}


def test_the_reports_of_kaggle_s_open_i_are_a_table_by_themselves(run):
    table = f"uid,image,indication,findings,impression\n17,Xray,{QUERY},,{HEART}\n"
    assert stated(run(table, "--column", "study_id=uid", name="indiana_reports.csv")) == {"17": ["cardiomegaly"]}
    assert "To use 'uid'" in run(table, "--overwrite", name="indiana_reports.csv").stderr


@pytest.mark.parametrize(
    ("table", "options", "message"),
    [
        (f"study_id,befund\na,{HEART}\n", [], "--column report=NAME"),
        (f"study_id,report\na,{HEART}\n", ["--target", "impression"], "--column impression=NAME"),
        (f"study_id,report\na,{HEART}\na,{EFFUSION}\n", [], "row 3"),
        (f"report\n{HEART}\n", ["--extractor", "lexikon"], "Did you mean 'lexicon'"),
        (f"report\n{HEART}\n", ["--extractor", "{terms: x}"], "use: NAME"),
        (f"report\n{HEART}\n", ["--extractor", "phrases"], "takes its topics from data"),
        (f"report\n{HEART}\n", ["--out", "findings.csv"], "ending .jsonl"),
    ],
)
def test_bad_input_is_explained_and_nothing_is_written(run, tmp_path, table, options, message):
    result = run(table, *options)
    assert result.exit_code == 1 and message in result.stderr and not (tmp_path / "out.jsonl").exists()


def test_neither_an_earlier_file_nor_the_data_is_replaced(run, tmp_path):
    row = json.dumps({"report": HEART})
    assert "would replace the data" in run(row, "--overwrite", name="out.jsonl").stderr
    assert "--overwrite" in run(f"report\n{HEART}\n").stderr and (tmp_path / "out.jsonl").read_text() == row


def test_python_gives_the_lines_of_the_command(run, tmp_path):
    lines = run(f"report\n{EFFUSION}\n{HEART}\n").lines
    for data in ([EFFUSION, HEART], tmp_path / "reports.csv"):
        assert [study.as_json() for study in mrg.findings(data, quiet=True)] == lines
    [empty, study] = mrg.findings({"a": "", "b": HEART}, quiet=True)
    assert (empty.findings, study.study_id, type(study.findings[0])) == ([], "b", mrg.Finding)
    with pytest.raises(mrg.MrgError, match=r"settings=\{'columns': \{'report': 'NAME'\}\}"):
        mrg.findings([{"befund": HEART}], quiet=True)


def test_it_needs_no_torch(tmp_path):
    (table := tmp_path / "reports.csv").write_text(f"report\n{HEART}\n")
    code = "import sys; sys.modules['torch'] = None; import mrg, mrg.cli; mrg.findings(['Clear.']); mrg.cli.main()"
    done = subprocess.run([sys.executable, "-c", code, "findings", table, "--out", tmp_path / "out.jsonl"])
    assert done.returncode == 0 and read_jsonl(tmp_path / "out.jsonl")[0]["findings"]
