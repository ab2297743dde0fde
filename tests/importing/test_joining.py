import csv
import json

import pytest
from click.testing import CliRunner

from mrg.cli import main
from mrg.core.data.layouts import read_layout
from mrg.core.data.loading import load_data
from mrg.core.data.settings import DataSettings
from tests.export.files import write_dicom
from tests.support import write_rows

REPORT = "HISTORY: Cough.\nFINDINGS: Clear.\nIMPRESSION: Normal.\nSigned by Ann Lee"


@pytest.fixture
def join(tmp_path):
    def join(accessions, rows, *flags):
        (tmp_path / "dicom").mkdir(exist_ok=True)
        for n, number in enumerate(accessions):
            write_dicom(tmp_path / "dicom" / str(n), AccessionNumber=number, StudyInstanceUID=f"2.25.{n}")
        table = write_rows(tmp_path / "ris.csv", rows)
        arguments = [tmp_path / "dicom", table, "--out", tmp_path / "studies.csv", *flags]
        return CliRunner().invoke(main, ["data", "join", *map(str, arguments)])

    return join


def test_each_side_is_accounted_for_and_no_doubtful_pair_is_joined(join, tmp_path):
    table = [("a1", "P-1", REPORT), ("a1", "P-1", REPORT), ("77", "", "Padded."), ("X", "P-1", "No study.")]
    table += [("TWICE", "P-1", "Shared."), ("B", "P-1", "First."), ("B", "P-1", "Second."), ("C", "P-2", "Other.")]
    table += [("", "P-1", "No number."), ("1.2E+15", "P-1", "Rounded."), ("E", "P-1", "")]
    rows = [dict(zip(("Accession No.", "MRN", "Report Text"), row, strict=True)) for row in table]
    accessions = ["A1", "0077", "Y", "TWICE", "TWICE", "B", "C", None, "E"]
    result = join(accessions, rows, "--json", "--unmatched", tmp_path / "left.csv")
    both = dict.fromkeys(
        [
            "its rows in the table disagree, or have an error",
            "the table and the images name different patients",
            "the report is empty",
        ],
        1,
    )
    several = "several studies have its accession number"
    assert json.loads(result.stdout)["left_out"] == {
        "studies": both | {several: 2, "no report has its accession number": 1, "no accession number": 1},
        "reports": both | {several: 1, "no study has its accession number": 1, "no usable accession number": 2},
        "files": {},
    }
    assert "Matched 1 accession number whose leading zeros" in result.stderr
    first, second = read_layout(tmp_path / "studies.csv", DataSettings(), texts=["accession"]).studies
    assert (first.id, first.patient, first.report, first.indication) == ("2.25.0", "P-1", "Clear. Normal.", "Cough.")
    assert (second.columns["accession"], second.report, second.images[0].is_file()) == ("0077", "Padded.", True)
    with (tmp_path / "left.csv").open(encoding="utf-8-sig") as file:
        left = list(csv.DictReader(file))
    assert len(left) == 14 and [row["side"] for row in left if row["name"] in "XY"] == ["studies", "reports"]


def test_a_number_without_zeros_joins_neither_of_two_full_forms(join):
    result = join(["07", "007", "A"], [{"accession": "7", "report": "Whose?"}, {"accession": "A", "report": "Clear."}])
    assert "Wrote 1 study" in result.stdout and "no report has its accession number  2" in result.stdout


def test_sections_in_columns_of_their_own(join, tmp_path):
    join(["A1"], [{"检查号": "A1", "影像表现": "清晰。", "诊断意见": "正常。", "label:nodule": "0"}])
    (study,) = read_layout(tmp_path / "studies.csv", DataSettings()).studies
    assert (study.findings, study.impression, dict(study.labels)) == ("清晰。", "正常。", {"nodule": 0})


@pytest.mark.parametrize(
    ("row", "flags", "message"),
    [
        ({"Nummer": "A1", "report": "x"}, [], "--column accession=NAME"),
        ({"Nummer": "A1", "Inhalt": "x"}, ["--column", "accession=Nummer"], "--column report=NAME"),
        ({"Nummer": "A1", "Befund": "x"}, ["--column", "accession=Nummer", "--column", "report=Befund"], "Wrote 1"),
        ({"acc": "A1", "Accession No": "A1", "report": "x"}, [], "several columns that may be the accession"),
        ({"accession": "H-A1", "report": "x"}, [], "numbers like 'A1', and the table like 'H-A1'"),
    ],
)
def test_columns_can_be_named_and_a_failure_says_how(join, row, flags, message):
    assert message in join(["A1"], [row], *flags).output


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ([{"Description": "XR CHEST 2 VIEWS", "Impression": "Mass."}], "Mass."),
        ([{"Description": "CT CHEST PULMONARY EMBOLISM", "Impression": "Mass."}], "Mass."),
        ([{"Description": "Babygram", "Result": "Final", "Conclusion": "Mass."}], "Mass."),
        ([{"Report": "Chest X-ray", "Impression": "Mass."}], "Mass."),
        ([{"Description": "XR CHEST 2 VIEWS", "Diagnosis": "Pneumonia", "Report Text": REPORT}], "Clear. Normal."),
        ([{"Description": "A mass in the chest.", "Impression": "As above."}], "A mass in the chest. As above."),
        ([{"Findings": "<p>Clear.</p>", "Impression": "Mass.", "Recommendation": "Biopsy."}], "Clear. Mass. Biopsy."),
        ([{"Narrative": "HISTORY: Cough.\nFINDINGS: Clear.", "Impression": "Mass."}], "Clear. Mass."),
        ([{"Report Text": "No Mass.", "Impression": "Mass."}], "No Mass. Mass."),
        ([{"Report Text": REPORT, "Impression": "Normal."}], "Clear. Normal."),
        ([{"Report Text": "Clear.", "Addendum": "Mass."}], "Clear. Mass."),
        ([{"Report Text": "Clear.", "Addendum": "N"}], "Clear."),
        (
            [{"Text": "Clear.", "Addendum 1": "Mass.", "AddendumText2": "New.", "Addendum By": "Lee"}],
            "Clear. Mass. New.",
        ),
        ([{"Report Text": "ADDENDUM: Mass.\nSigned by Bo Ray"}, {"Report Text": REPORT}], "Clear. Normal. Mass."),
        ([{"Report Text": REPORT}, {"Report Text": f"{REPORT}\nAddendum: Mass."}], "Clear. Normal. Mass."),
        ([{"Text": "Mass.", "Status": "Addendum"}, {"Text": REPORT, "Status": "Final"}], "Clear. Normal. Mass."),
        ([{"Text": "Clear.", "Addendum": "Mass."}, {"Text": "", "Addendum": "New."}], "Clear. Mass.\nNew."),
    ],
)
def test_the_target_is_all_of_a_report_and_never_the_examinations_name(join, tmp_path, rows, expected):
    join(["A1"], [{"Accession": "A1", **row} for row in rows])
    (study,) = load_data(tmp_path / "studies.csv", DataSettings(), images=False).studies
    assert study.report == expected


def test_a_table_of_examinations_names_is_refused(join):
    result = join(["A1"], [{"Accession": "A1", "Description": "XR CHEST 2 VIEWS"}])
    assert "'description' is not read" in result.stderr and "has no column for the report" in result.stderr


def test_no_file_is_replaced_unasked_and_never_the_table(join, tmp_path):
    rows = [{"accession": "A1", "report": "Clear."}]
    assert "Nothing was left out" in join(["A1"], rows).output and "exists" in join(["A1"], rows).output
    assert "different files" in join(["A1"], rows, "--overwrite", "--unmatched", tmp_path / "ris.csv").output


def test_the_tables_encoding_can_be_named(join, tmp_path):
    result = join(["A"], [{"accession": "A", "report": "実"}], "--encoding", "cp1251")
    assert result.exit_code == 0
    assert read_layout(tmp_path / "studies.csv", DataSettings()).studies[0].report == "実".encode().decode("cp1251")
