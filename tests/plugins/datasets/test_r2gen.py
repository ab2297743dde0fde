import json

import pytest

from mrg.plugins.datasets import r2gen_cohorts
from mrg.plugins.datasets.r2gen import R2Gen
from mrg.sdk import MrgError

ENTRY = {"id": "007", "report": "Clear lungs.", "image_path": ["a/0.png"]}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    "entry", [ENTRY, {"uid": "007", "finding": "Clear lungs.\n", "image_path": "a\\0.png", "labels": [1, 0]}]
)
def test_variants_give_the_same_study(write, tmp_path, entry, encoding):
    write("images/a/0.png", "picture")
    file = write("annotation.json", json.dumps({"train": [], "validate": [entry]}), encoding)
    assert R2Gen.recognises(tmp_path) and R2Gen.recognises(file)
    [study] = R2Gen().read(tmp_path).studies
    assert (study.id, study.patient, study.findings, study.split) == ("007", "007", "Clear lungs.", "val")
    assert study.images == (tmp_path / "images/a/0.png",)


def test_the_mimic_form_by_entry_and_by_study(write):
    entries = [{**ENTRY, "id": name, "image_path": [name], "study_id": 51, "subject_id": 10.0} for name in "ab"]
    file = write("annotation.json", json.dumps({"test": entries}))
    assert [(study.id, study.patient) for study in R2Gen().read(file).studies] == [("a", "10"), ("b", "10")]
    [study] = R2Gen(per="study").read(file).studies
    assert (study.id, [image.name for image in study.images]) == ("51", ["a", "b"])


def test_entries_under_another_key_are_counted(write, reasons):
    data = R2Gen().read(write("annotation.json", json.dumps({"train": [ENTRY], "extra": [ENTRY, ENTRY]})))
    assert reasons(data) == {"not under train, val or test": 2}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"train": [{"id": 1', "is not valid JSON"),
        ("[" * 100_000, "is not valid JSON"),
        ("[]", "must hold one JSON object"),
        ('{"train": [], "train": []}', "'train' twice"),
        ('{"train": {}}', "must be a list"),
    ],
    ids=lambda value: value[:20],
)
def test_bad_files_are_named_with_the_cause(write, text, message):
    with pytest.raises(MrgError, match=rf"annotation\.json.*{message}"):
        R2Gen().read(write("annotation.json", text))


@pytest.mark.parametrize(
    ("entry", "per", "study", "cause"),
    [
        ("a", "entry", "annotation.json train entry 3", "must be a JSON object"),
        ({"id": "a"}, "entry", "a", "'image_path': Field required"),
        ({"id": None, "image_path": "a"}, "entry", "annotation.json train entry 3", "'id'"),
        ({"id": "a", "study_id": 1}, "study", "1", "'image_path': Field required"),
        ({**ENTRY, "study_id": 1, "report": "Other."}, "study", "1", "shares a study_id"),
    ],
)
def test_a_bad_entry_is_an_error_of_its_study(write, fault, entry, per, study, cause):
    good = [{**ENTRY, "id": number, "study_id": number} for number in (1, 2)]
    said = fault(R2Gen(per=per).read(write("annotation.json", json.dumps({"train": [*good, entry]}))))
    assert said.startswith(f"{study} | annotation.json train entry 3: ") and cause in said


def test_the_cohort_is_told_by_ids_and_sizes(write, monkeypatch):
    entries = [{**ENTRY, "id": n, "study_id": 1, "image_path": f"p10/p10000001/s50000001/{n}.jpg"} for n in "ab"]
    file = write("annotation.json", json.dumps({"test": entries}))
    assert R2Gen().read(file).cohort == "MIMIC-CXR, an annotation.json of 0/0/2 entries"
    monkeypatch.setattr(r2gen_cohorts, "MIMIC_SIZES", (0, 0, 2))
    published = "MIMIC-CXR, R2Gen's cohort, with the texts of annotation.json"
    assert (R2Gen().read(file).cohort, R2Gen(per="study").read(file).cohort) == (
        published,
        f"{published}, joined by study",
    )
    splits = {"train": 2069, "val": 296, "test": 590}
    for prefix, name in ("CXR", "Open-I, R2Gen's cohort"), ("other", ""):
        entries = {
            split: [{**ENTRY, "id": f"{prefix}{split}{n}"} for n in range(size)] for split, size in splits.items()
        }
        assert R2Gen().read(write("annotation.json", json.dumps(entries))).cohort == name


def test_a_gap_that_r_wrote_is_no_report_and_no_patient(write):
    file = write("annotation.json", json.dumps({"test": [ENTRY | {"report": "NA", "subject_id": "NA"}]}))
    assert [(study.patient, study.findings) for study in R2Gen().read(file).studies] == [("007", "")]
