import csv
from collections import defaultdict

import pytest

from mrg.plugins.datasets.cov_ctr import CovCtr, source_of
from mrg.sdk import MrgError, State

RECORDS = """image_id,findings,terminologies,COVID,impression,reports_En
paper-p1-2%0.png,示例所见一,术语,1,示例印象,"First text.
"
9.jpg,示例所见二,,0,,Second text.
9.jpg,示例所见三,,0,,Another text.
"""


@pytest.fixture
def folder(write, tmp_path):
    write("reports_ZH_EN.csv", RECORDS, "utf-8-sig")
    for name in ("paper-p1-2%0.png", "9.jpg", "lone.png"):
        write(name, "picture")
    return tmp_path


def test_english_keeps_the_first_of_two_records(folder, reasons):
    data = CovCtr().read(folder)
    assert [(study.id, study.patient, study.findings, study.labels) for study in data.studies] == [
        ("paper-p1-2%0.png", "paper", "First text.", {"covid": State.POSITIVE}),
        ("9.jpg", "9.jpg", "Second text.", {"covid": State.NEGATIVE}),
    ]
    assert reasons(data) == {"a second record of the same image": 1, "the image has no record": 1}
    assert [(problem.study, problem.error) for problem in data.problems] == [("9.jpg", False)]


def test_chinese_without_the_conflicting_records(folder, reasons):
    data = CovCtr(language="zh", duplicates="drop").read(folder)
    assert [(study.findings, study.impression) for study in data.studies] == [("示例所见一", "示例印象")]
    assert reasons(data)["the image has records that differ"] == 2


def test_a_missing_column_is_refused(write):
    with pytest.raises(MrgError, match="reports_en"):
        CovCtr().read(write("reports_ZH_EN.csv", RECORDS.replace("_En", "")))


def test_a_bad_label_is_an_error_of_its_study(folder, write, fault):
    data = CovCtr().read(write("reports_ZH_EN.csv", RECORDS.replace(",1,", ",maybe,")))
    assert fault(data).startswith("paper-p1-2%0.png | reports_ZH_EN.csv row 2: 'maybe' is not a label")


@pytest.mark.parametrize(
    ("name", "source"),
    [
        ("2099.01.02.123-p6-52%10.png", "2099.01.02.123"),
        ("abc-21-e24-p5-31_2.png", "abc-21-e24"),
        ("PIIS0123_1%0.png", "PIIS0123"),
        ("PIIS0123%4.png", "PIIS0123"),
        ("914%2.jpg", "914.jpg"),
        ("914.png", "914.png"),
    ],
)
def test_sources(name, source):
    assert source_of(name) == source


def test_real_file_names_never_part_a_source(real_data):
    found = defaultdict(set)
    with (real_data / "cov-ctr/studies.csv").open(encoding="utf-8") as file:
        for row in csv.DictReader(file):
            # The sample's images were converted to JPEG, with .jpg added to their names.
            found[row["patient_id"]].add(source_of(row["images"].removeprefix("images/").replace(".png.jpg", ".png")))
    assert {len(sources) for sources in found.values()} == {1}
