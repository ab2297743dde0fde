"""Studies whose reports are whole. Every name and number is invented."""

import json
import re
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner

import mrg
from mrg.cli import main
from mrg.core.data.loading import load_data
from mrg.core.data.report_text import target_text
from mrg.core.data.settings import DataSettings
from mrg.core.runs.folder import RunFolder
from mrg.core.runs.saved_recipe import saved_recipe
from tests.support import predictions, write_rows

RIS = Path(__file__).parent / "ris.csv"
COLUMNS = {"study_id": "Accession Number", "report": "Report Text"}


@pytest.mark.parametrize(
    ("target", "expected"),
    [("auto", "Clear. Normal."), ("both", "Clear. Normal."), ("findings", "Clear."), ("impression", "Normal.")],
)
@pytest.mark.parametrize(
    "row",
    [
        {"report": "FINDINGS: Clear.\nIMPRESSION: Normal.\nADDENDUM: Nodule.\nSigned by Ann Lee"},
        {"report": "FINDINGS: Clear.\nIMPRESSION: Normal.", "addendum": "<p>Addendum: Nodule.</p>"},
        {"report": "Clear. Normal.", "findings": "Clear.", "impression": "Normal.", "addendum": "Nodule."},
    ],
)
def test_an_addendum_is_in_every_target_once_and_in_no_input(tmp_path, row, target, expected):
    source, imported = write_rows(tmp_path / "m.csv", [{"study_id": "a", **row}]), tmp_path / "imported.csv"
    CliRunner().invoke(main, ["data", "import", str(source), "--out", str(imported)])
    for path in (source, imported):
        (study,) = load_data(path, DataSettings(target=target), images=False).studies
        assert (study.report, study.columns) == (f"{expected} Nodule.", {})
    with pytest.raises(mrg.MrgError, match="holds the target"):
        load_data(imported, DataSettings(), images=False, texts=["addendum"])


def test_the_check_measures_the_sections_and_shows_a_split_without_identifiers(tmp_path):
    report = "MRN: 7654321\nHISTORY: {}\nFINDINGS: Clear.\nIMPRESSION: Normal.\nRadiologist: Oyelaran"
    histories = {"ACC-1": "Cough.", "ACC-2": "Mr. Abbott has a fever."}
    rows = [{"study_id": name, "report": report.format(history)} for name, history in histories.items()]
    arguments = ["data", "check", str(write_rows(tmp_path / "m.csv", rows)), "--no-images"]
    output = CliRunner().invoke(main, arguments).stdout
    assert "m.csv row 3" in output and "___ has a fever." in output
    assert not re.search("Abbott|Oyelaran|7654321|ACC-", output)
    result = json.loads(CliRunner().invoke(main, [*arguments, "--json", "--show-split", "ACC-1"]).stdout)
    assert result["split_example"]["sections"]["indication"] == "Cough."
    assert result["sections"]["indication"] == {"reports": 2, "characters": 29, "share": 29 / 85, "in_report": False}
    assert "No study 'ACC-3'" in CliRunner().invoke(main, [*arguments, "--show-split", "ACC-3"]).stderr


def test_a_manifests_reports_are_split_and_counted():
    data = load_data(RIS, DataSettings(columns=COLUMNS), images=False)
    first, count = data.studies[0], len(data.studies)
    assert first.findings == "Patchy bilateral opacities in the lower lobes. No pleural effusion."
    assert first.report == f"{first.findings} {first.impression}" and first.indication == "Mr. Abbott, cough and fever."
    assert not any("Signed" in study.report or "cough" in study.report for study in data.studies)
    assert f"Not in it: indication ({count}), comparison ({count}), signature ({count})" in data.problems[0].message
    only = load_data(RIS, DataSettings(columns=COLUMNS, target="findings"), images=False).studies[0]
    whole = load_data(RIS, DataSettings(columns=COLUMNS, split_reports=False), images=False).studies[0]
    assert only.report == first.findings == target_text(whole.report, "findings")
    assert whole.report.startswith("INDICATION") and target_text(whole.report, "auto") == first.report


def test_a_studys_own_columns_and_a_report_without_headings_stay(tmp_path):
    headed, blank = "HISTORY: Cough.\nFINDINGS: Clear.", {"findings": "", "indication": ""}
    rows = [
        {"study_id": "own", "report": headed, **blank, "findings": "Clear."},
        {"study_id": "told", "report": headed, **blank, "indication": "Fever."},
        {"study_id": "plain", "report": "Clear.", **blank},
    ]
    data = load_data(write_rows(tmp_path / "m.csv", rows), DataSettings(), images=False)
    assert [(each.report, each.indication) for each in data.studies] == [
        (headed, ""),
        ("Clear.", "Fever."),
        ("Clear.", ""),
    ]
    assert "Split 1 report at the headings, and left 1 whole" in data.problems[0].message


@pytest.mark.parametrize(("flags", "split"), [([], True), (["--whole-reports"], False)])
def test_an_import_keeps_the_comparison_as_a_column(tmp_path, flags, split):
    columns = [word for pair in COLUMNS.items() for word in ("--column", "=".join(pair))]
    CliRunner().invoke(main, ["data", "import", str(RIS), "--out", str(tmp_path / "m.jsonl"), *columns, *flags])
    row = json.loads((tmp_path / "m.jsonl").read_text().splitlines()[0])
    assert (row.get("comparison"), "Signed" in row["report"]) == (("None.", False) if split else (None, True))


def test_a_run_from_before_the_splitting_reads_its_reports_whole(tmp_path):
    folder = RunFolder(Path(shutil.copytree(Path(__file__).parents[2] / "formats" / "1" / "run", tmp_path / "run")))
    assert not saved_recipe(folder).data.split_reports


def test_a_run_on_whole_reports_drafts_and_scores_sections_and_nothing_else(tmp_path):
    run = mrg.build("baselines/constant", RIS, tmp_path / "run", overrides={"data.columns": COLUMNS}, quiet=True)
    for draft in [*predictions(run), *(each.as_json() for each in mrg.load(run.path).generate_many(RIS))]:
        assert draft["report"] == " ".join(draft["sections"].values()) and all(draft["sections"].values())
        assert not re.search(r"\d|cough|Signed|FINDINGS|Dr\. [A-Z]", draft["report"])
    assert [(each["target"], each["empty"]) for each in run.metrics["sections"].values()] == [
        ("findings", 0),
        ("impression", 0),
    ]
    assert "Impression alone" in (run.path / "report.html").read_text(encoding="utf-8")
