import csv
import json
import subprocess
import sys

import pytest
from click.testing import CliRunner

from mrg.cli import main

MANIFEST = """study_id,split,report,label:urgent
007,train,Patchy consolidation. No pneumothorax.,1
2,train,Patchy consolidation. Possible edema.,0
3,train,Both lungs look clear.,
4,val,Hiatal hernia.,
5,test,Hiatal hernia. Severe edema.,-1
"""


@pytest.fixture
def manifest(tmp_path):
    path = tmp_path / "studies.csv"
    path.write_text(MANIFEST, encoding="utf-8")
    return path


def label(manifest, *options):
    return CliRunner().invoke(main, ["label", str(manifest), "--out", str(manifest.with_name("out.csv")), *options])


def written(manifest):
    with manifest.with_name("out.csv").open(encoding="utf-8", newline="") as file:
        header, *rows = csv.reader(file)
    return dict(zip(header, map(list, zip(*rows, strict=True)), strict=True))


def test_the_default_is_the_fourteen_findings(manifest):
    result = label(manifest)
    assert result.exit_code == 0, result.output
    assert "5 studies" in result.stdout
    columns = written(manifest)
    assert len(columns) == 15
    assert columns["study_id"] == ["007", "2", "3", "4", "5"]
    assert columns["label:Edema"] == ["", "-1", "", "", "1"]
    assert columns["label:Pneumothorax"] == ["0", "", "", "", ""]


def test_labelers_combine_and_are_fitted_on_the_training_split(manifest):
    result = label(manifest, "--labeler", "columns", "--labeler", "phrases", "--set", "count=5", "--json")
    assert written(manifest) == {
        "study_id": ["007", "2", "3", "4", "5"],
        "label:urgent": ["1", "0", "", "", "-1"],
        "label:patchy consolidation": ["1", "1", "", "", ""],
    }
    summary = json.loads(result.stdout)
    assert summary["studies"] == 5
    assert summary["topics"]["urgent"] == {"positive": 1, "negative": 1, "uncertain": 1, "unmentioned": 2}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--labeler", "phrase"], "Did you mean 'phrases'?"),
        (["--set", "count=5"], "not an option of the labeler chexpert"),
        (["--set", "count"], "KEY=VALUE"),
    ],
)
def test_a_mistake_is_explained_and_nothing_is_written(manifest, options, message):
    result = label(manifest, *options)
    assert result.exit_code == 1
    assert message in result.stderr
    assert not manifest.with_name("out.csv").exists()


def test_the_data_is_never_overwritten(manifest):
    result = CliRunner().invoke(main, ["label", str(manifest), "--out", str(manifest)])
    assert "would replace the data" in result.stderr
    assert manifest.read_text(encoding="utf-8") == MANIFEST


def test_torch_is_not_imported(manifest):
    code = "import sys; from mrg.cli import main; main(standalone_mode=False); sys.exit('torch' in sys.modules)"
    options = ["--labeler", "chexpert", "--labeler", "phrases", "--out", manifest.with_name("out.csv")]
    result = subprocess.run([sys.executable, "-c", code, "label", manifest, *options], capture_output=True)
    assert result.returncode == 0, result.stderr


def test_the_manifest_of_a_folder_is_not_overwritten(manifest):
    result = CliRunner().invoke(main, ["label", str(manifest.parent), "--out", str(manifest)])
    assert "--overwrite" in result.stderr
    assert manifest.read_text(encoding="utf-8") == MANIFEST


@pytest.mark.parametrize("other", ["study_id,label:a,note\n1,1,mine\n", "study_id,label:a\n1,1\n", ""])
def test_no_file_is_replaced_unasked(manifest, other):
    manifest.with_name("out.csv").write_text(other)
    assert label(manifest).exit_code == 1 and manifest.with_name("out.csv").read_text() == other
    assert label(manifest, "--labeler", "columns", "--overwrite").exit_code == 0
    assert list(written(manifest)) == ["study_id", "label:urgent"]


@pytest.mark.parametrize("report", ["甲状腺未见异常。", "A torn meniscus."])
def test_a_labeler_that_finds_no_mention_says_so(manifest, report):
    assert "no mention" not in label(manifest).stderr
    manifest.write_text(f"study_id,split,report,label:a\n1,train,{report},1\n", encoding="utf-8")
    result = label(manifest, "--labeler", "columns", "--labeler", "chexpert", "--json", "--overwrite")
    (warning,) = json.loads(result.stdout)["warnings"]
    assert "'chexpert' finds no mention" in warning and "no mention" in result.stderr


@pytest.mark.parametrize(
    ("name", "text", "options"),
    [
        (
            "r.csv",
            'Report Impression\n""\nSmall left effusion.\nClear lungs.\n',
            ["--column", "report=Report Impression"],
        ),
        ("r.csv", "subject_id,report\n7,\n7,Small left effusion.\n8,Clear lungs.\n", []),
        ("r.txt", "\nSmall left effusion.\nClear lungs.\n", []),
    ],
)
def test_reports_without_ids_get_the_numbers_of_their_rows(tmp_path, name, text, options):
    (tmp_path / name).write_text(text)
    words = ["label", str(tmp_path / name), "--out", str(tmp_path / "labels.csv"), "--skip-bad", *options]
    result = CliRunner().invoke(main, words)
    assert result.exit_code == 0, result.output
    rows = list(csv.DictReader((tmp_path / "labels.csv").read_text("utf-8-sig").splitlines()))
    assert [row["study_id"] for row in rows] == ["2", "3"] and rows[0]["label:Pleural Effusion"] == "1"


def test_an_extractor_gives_a_column_for_each_finding_of_any_split(manifest):
    manifest.write_text("study_id,split,report\na,train,No pneumothorax.\nb,test,Possible left pleural effusion.\n")
    assert label(manifest, "--labeler", "lexicon").exit_code == 0
    columns = {"study_id": ["a", "b"], "label:pleural effusion": ["", "-1"], "label:pneumothorax": ["0", ""]}
    assert written(manifest) == columns


@pytest.mark.parametrize("labeler", ["lexicon", "chexpert"])
def test_a_report_in_another_language_gets_no_label_and_a_message(manifest, labeler):
    manifest.write_text("study_id,report\na,Cardiomegaly.\nb,Kein Pneumothorax.\n")
    assert "language" in label(manifest, "--labeler", labeler).stderr
    assert {cells[1] for cells in written(manifest).values()} == {"b", ""}
