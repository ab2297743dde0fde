import csv
import json
import re

import pytest

from mrg.comparison.comparing import holm
from tests.support import write_rows


def by_name(results):
    return {system["name"]: system for system in results["systems"]}


def test_scores_and_controls_are_those_of_mrg_score(compared, mrg):
    words = ["score", compared.files["lazy"], "--data", compared.data, "--metric", "bleu", "--json"]
    alone = json.loads(mrg(*words).stdout)
    lazy = by_name(compared.results)["lazy"]
    assert lazy["scores"]["bleu-4"] == pytest.approx(alone["scores"]["bleu-4"])
    for control in ("constant", "shuffled"):
        assert lazy["controls"][control]["bleu-4"] == pytest.approx(alone["controls"][control]["bleu-4"])
    assert compared.results["fingerprint"] == alone["fingerprint"]


def test_holm_steps_down_and_keeps_the_order():
    assert holm([0.04, 0.01, 0.03, 0.005, 0.6]) == pytest.approx([0.09, 0.04, 0.09, 0.025, 0.6])
    assert holm([0.7, 0.6]) == [1, 1]


def test_systems_are_ranked_and_every_pair_is_corrected(compared):
    results = compared.results
    assert list(by_name(results)) == ["oracle", "lazy", compared.name]
    family = [each for each in results["differences"] if (each["subset"], each["score"]) == ("all", "bleu-4")]
    assert [each["p_holm"] for each in family] == holm([each["p"] for each in family]) and len(family) == 3
    assert family[0]["value"] == pytest.approx(1 - by_name(results)["lazy"]["scores"]["bleu-4"]["value"])
    assert "oracle is clearly ahead of lazy" in compared.printed
    assert "lazy: The system has collapsed" in compared.printed and "oracle: The system" not in compared.printed


def test_a_report_for_normal_studies_loses_on_the_abnormal_ones(compared):
    abnormal, lazy = compared.results["abnormal"], by_name(compared.results)["lazy"]
    assert abnormal["studies"] == 16 and "any finding" in abnormal["definition"]
    assert lazy["abnormal"]["bleu-1"]["value"] < lazy["scores"]["bleu-1"]["low"]


def test_abnormal_studies_can_be_chosen_by_a_finding_in_any_case(compared, compare, tmp_path):
    words = compared.files["lazy"], "--data", compared.data, "--out", tmp_path, "--metric", "bleu", "--json"
    abnormal = json.loads(compare(*words, "--abnormal", "Cardiomegaly").stdout)["abnormal"]
    assert abnormal["studies"] == compared.files["oracle"].read_text().count("heart is enlarged")


def test_errors_are_counted_by_kind_and_by_finding_whatever_the_metrics(compared):
    lazy, cases = by_name(compared.results)["lazy"], compared.files["oracle"].read_text().count("rib fracture")
    assert lazy["scores"]["errors/missed"]["value"] == 1 and lazy["findings"]["errors"]["fracture"]["fn"] == cases
    assert re.search(r"\nlazy +1.00 \(1.00\) +0.00 \(0.00\)", compared.printed)
    assert "Errors by finding: the worst 3 of 4" in compared.printed
    assert f"| fracture | {cases} | oracle | 0 | 0 | 0 | 0 | 0 | 1.00" in (compared.out / "results.md").read_text()


def test_a_count_by_finding_is_the_mean_over_seeds(compared, compare, tmp_path):
    seeds = [f"both={compared.files[name]}" for name in ("oracle", "lazy")]
    assert compare(*seeds, "--data", compared.data, "--out", tmp_path, "--metric", "bleu").exit_code == 0
    cases = compared.files["oracle"].read_text().count("rib fracture")
    assert f"| fracture | {cases} | both | {cases / 2:g} | 0 |" in (tmp_path / "results.md").read_text()


def test_every_output_says_synthetic(compared):
    files = [path for path in compared.out.rglob("*") if path.is_file()]
    assert len(files) == 9 and "SYNTHETIC" in compared.printed
    for path in files:
        assert re.search(r'SYNTHETIC|"synthetic": true|,synthetic\n.*,True\n', path.read_text("utf-8")), path


def test_only_the_page_and_the_sheet_hold_studies(compared):
    holders = {p.suffix for p in compared.out.rglob("*.*") if re.search(r"s14\b|Film 14", p.read_text("utf-8"))}
    assert holders == {".html", ".csv"} and not re.search(r"s14\b|Film", (compared.out / "results.csv").read_text())


def test_a_name_stays_text(compared):
    with (compared.out / "results.csv").open(newline="") as file:
        assert f"'{compared.name}" in {row["system"] for row in csv.DictReader(file)}
    assert r"&lt;script&gt;document.title='ran' &lt;!-- a\|b\_c 50% &amp; {{7\*7}}" in (
        (compared.out / "results.md").read_text()
    )
    assert r"a\textbar{}b\_c 50\% \& \{\{7{*}7\}\} &" in (compared.out / "results.tex").read_text()


def test_missing_studies_and_missing_data_are_refused(compared, compare, tmp_path):
    short = tmp_path / "short.csv"
    short.write_text("\n".join(compared.files["lazy"].read_text().splitlines()[:-1]))
    result = compare(compared.files["oracle"], short, "--data", compared.data, "--out", tmp_path, "--shared-studies")
    assert result.exit_code == 1 and "1 missing: 's45'" in result.stderr
    assert "Give --data" in compare(short, "--out", tmp_path).stderr
    assert [path.name for path in tmp_path.iterdir()] == ["short.csv"]


def test_a_file_of_somebody_else_is_not_replaced(compared, compare, tmp_path):
    (tmp_path / "results.csv").write_text("mine")
    result = compare(compared.files["lazy"], "--data", compared.data, "--out", tmp_path)
    assert "--overwrite" in result.stderr and (tmp_path / "results.csv").read_text() == "mine"
    assert "--overwrite" in compare("absent.csv", "--data", compared.data, "--out", compared.out).stderr
    result = compare(tmp_path / "results.csv", "--data", compared.data, "--out", tmp_path, "--overwrite")
    assert "is an input" in result.stderr and (tmp_path / "results.csv").read_text() == "mine"


@pytest.mark.parametrize(
    ("option", "value", "hint"), [("--rank-by", "bleu4", "'bleu-4'"), ("--abnormal", "Edemaa", "'edema'")]
)
def test_a_misspelt_option_gets_a_hint(compared, compare, tmp_path, option, value, hint):
    result = compare(compared.files["lazy"], "--data", compared.data, "--out", tmp_path, option, value)
    assert result.exit_code == 1 and hint in result.stderr


@pytest.fixture
def chinese(tmp_path):
    """The arguments that compare one table of drafts, for the studies of these splits."""
    splits = ["train", "train", "val", "val", "test", "test"]

    def arguments(*drafted, report="左侧胸腔积液"):
        rows = [{"study_id": str(n), "split": split, "report": f"{report}{n}。"} for n, split in enumerate(splits)]
        drafts = write_rows(tmp_path / "drafts.csv", [row for row in rows if row["split"] in drafted])
        return [drafts, "--data", write_rows(tmp_path / "studies.csv", rows), "--out", tmp_path / "out"]

    return arguments


def test_the_split_and_its_training_studies_are_in_the_outputs(compared, compare, chinese, tmp_path):
    assert compared.results["split"] == "test" and "training studies" not in str(compared.results["warnings"])
    assert "2 of 6 are training studies" in compare(*chinese("train", "val", "test"), "--metric", "bleu").stdout
    for name in ("results.json", "results.md", "results.tex", "index.html"):
        assert "2 of 6 are training studies" in (tmp_path / "out" / name).read_text("utf-8"), name
    with (tmp_path / "out/results.csv").open(newline="") as file:
        assert {row["split"] for row in csv.DictReader(file)} == {"all"}


def test_references_that_the_labeler_cannot_read_give_warnings(compare, chinese):
    tables = chinese("test", report="Плевральный выпот слева")
    printed = compare(*tables, "--metric", "clinical", "--labeler", "chexpert").stdout
    assert "No study counts as abnormal. The labeler 'chexpert' finds no mention" in printed
    assert "sees no finding in any reference" in printed


def test_no_option_is_recommended_that_compare_lacks(compare, chinese):
    message = compare(*chinese("val")).stderr
    assert "match the split 'val'" in message and "--split" not in message


def test_a_training_patient_s_name_in_a_draft_is_in_no_file(compare, tmp_path):
    rows = [
        {"study_id": f"s{n}", "split": "test" if n else "train", "patient_name": name, "report": f"Film {n} is clear."}
        for n, name in enumerate(["Tunde Okonkwo", "Mara Velt", "Ivo Brandl"])
    ]
    drafts = write_rows(
        tmp_path / "drafts.csv", [{"study_id": id, "report": "Okonkwo has edema."} for id in ("s1", "s2")]
    )
    assert compare(drafts, "--data", write_rows(tmp_path / "data.csv", rows), "--out", tmp_path / "out").exit_code == 0
    written = "".join(file.read_text("utf-8") for file in (tmp_path / "out").rglob("*") if file.is_file())
    assert "has edema" in written and "okonkwo" not in written.lower()
