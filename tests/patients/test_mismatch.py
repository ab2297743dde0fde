"""Files of different patients or studies, and a study as its own prior."""

import json
import stat

import pytest
from click.testing import CliRunner

from mrg import MrgError
from mrg.cli import main
from mrg.core.io.images import read_image
from mrg.patients.identity import read_identity
from mrg.patients.mismatch import among
from tests.export.files import TWO_PATIENTS, write_dicom
from tests.support import read_jsonl

A_BEFORE, A_NOW, B_NOW = (TWO_PATIENTS / f"{name}.dcm" for name in ("a-before", "a-now", "b-now"))
NO_ID, NO_UID = {"PatientID": ""}, {"StudyInstanceUID": None}


def generate(*words):
    return CliRunner().invoke(main, ["generate", *map(str, words)])


@pytest.fixture
def faults(tmp_path):
    def faults(images, priors=()):
        def header(changes):
            return "file", read_identity(write_dicom(tmp_path / "file.dcm", **changes))

        earlier = [[header({"StudyInstanceUID": "2.25.9"} | prior)] for prior in priors]
        return " ".join(map(str, among(list(map(header, images)), earlier)))

    return faults


@pytest.mark.filterwarnings("ignore:::pydicom")
@pytest.mark.parametrize(
    ("study", "prior", "differs"),
    [
        ({}, {"PatientID": "P-2"}, "PatientID"),
        ({}, {"PatientID": " p-1 "}, None),
        ({"PatientID": "0012"}, {"PatientID": "12"}, None),
        ({"PatientID": "0012"}, {"PatientID": "12", "PatientName": ""}, "PatientID"),
        ({"IssuerOfPatientID": "North"}, {"IssuerOfPatientID": "South"}, "IssuerOfPatientID"),
        ({"IssuerOfPatientID": "North"}, {"IssuerOfPatientID": "NORTH"}, None),
        ({"IssuerOfPatientID": "North"}, {}, None),
        ({}, {"PatientName": "Married^One"}, None),
        ({}, {"PatientBirthDate": "19500103"}, "PatientBirthDate"),
        ({}, {"PatientBirthDate": "1950.01.02"}, None),
        ({}, {"PatientBirthDate": "00000000"}, None),
        ({}, NO_ID, None),
        ({}, NO_ID | {"PatientName": "Phantom^Two"}, "PatientName"),
        ({}, NO_ID | {"PatientName": "PHANTÔM^ONE^M^^", "SpecificCharacterSet": "ISO_IR 100"}, None),
        ({}, NO_ID | {"PatientName": "Anonymous"}, None),
        (NO_ID, NO_ID | {"PatientBirthDate": "19610101"}, "PatientBirthDate"),
        ({"PatientID": "ANON"}, {"PatientID": "ANON", "PatientName": "Phantom^Two"}, "PatientName"),
        (NO_ID | {"PatientName": "王伟".encode("gbk")}, NO_ID | {"PatientName": "李娜".encode("gbk")}, "PatientName"),
    ],
)
def test_what_tells_two_patients_apart(faults, study, prior, differs):
    assert faults([study], [prior]) == (
        f"file and file are of different patients: their {differs} differs." if differs else ""
    )


@pytest.mark.parametrize(
    ("images", "priors", "fault"),
    [
        ([{}, {"StudyInstanceUID": "2.25.2"}], [], "different studies: their StudyInstanceUID"),
        ([{}, NO_UID | {"AccessionNumber": "A-8"}], [], "different studies: their AccessionNumber"),
        ([NO_UID, NO_UID | {"StudyDate": "20240306"}], [], "different studies: their StudyDate"),
        ([NO_ID, {}, {"PatientID": "P-2"}], [], "different patients"),
        ([NO_ID], [{}, {"PatientID": "P-2"}], "different patients"),
        ([{}], [{"StudyInstanceUID": "2.25.1"}], "its own prior"),
    ],
)
def test_every_pair_of_files_is_compared(faults, images, priors, fault):
    assert fault in faults(images, priors)


def test_a_mismatch_is_refused_before_the_model_runs(deltanet_run, monkeypatch):
    monkeypatch.setattr(deltanet_run._predictor, "predict", None)
    for draft in (deltanet_run.generate, deltanet_run.explain):
        with pytest.raises(MrgError, match=r"a-now\.dcm and b-now\.dcm are of different patients"):
            draft(A_NOW, priors=[(B_NOW, "Clear.")])
        with pytest.raises(MrgError, match="different studies"):
            draft([A_NOW, A_BEFORE])


@pytest.mark.parametrize(("name", "side"), [("same.png", 224), ("same.jpg", 224), ("half.png", 112)])
def test_a_study_is_not_its_own_prior_in_another_format(deltanet_run, tmp_path, name, side):
    read_image(A_NOW).resize((side, side)).save(tmp_path / name)
    with pytest.raises(MrgError, match="its own prior"):
        deltanet_run.generate(A_NOW, priors=[(tmp_path / name, "Clear.")])


def test_the_patients_own_prior_needs_no_mark(deltanet_run):
    explanation = deltanet_run.explain(A_NOW, priors=[(A_BEFORE, "Clear.")], allow_mismatch=True)
    assert "mismatch" not in explanation.draft.warnings
    assert explanation.as_json()["explanation"]["identity"]["patient_name"] == "Müller Anna"


def test_the_command_marks_all_that_it_writes_and_keeps_it_private(deltanet_run, tmp_path):
    words = [deltanet_run.path, B_NOW, "--prior", A_BEFORE, TWO_PATIENTS / "a-before.txt"]
    refused = generate(*words)
    assert refused.exit_code == 1 and "different patients" in refused.stderr and not refused.stdout
    exports = [f"--export={tmp_path / name}" for name in ("a.txt", "a.json", "a.fhir.json", "a.dcm")]
    result = generate(*words, "--allow-mismatch", "--explain", tmp_path / "a.html", *exports)
    assert result.exit_code == 0 and "Warning: The study and a prior are of different patients" in result.stderr
    written = list(tmp_path.iterdir())
    assert len(written) == 5
    for path in written:
        content = path.read_bytes()
        assert b"different patients" in content and b"ACCPB0020420" in content and b"PA001" not in content
        assert stat.S_IMODE(path.stat().st_mode) == 0o600


def test_a_manifests_mismatched_studies_are_named_and_passed_over(deltanet_run, tmp_path):
    for source, name in ((B_NOW, "b.png"), (B_NOW, "b.bmp")):
        read_image(source).save(tmp_path / name)
    rows = [
        ("last", "p", A_NOW, 3),
        ("first", "p", A_BEFORE, 1),
        ("stranger", "p", B_NOW, 2),
        ("mixed", "q", f"{A_NOW}|{A_BEFORE}", 1),
        ("once", "r", "b.png", 1),
        ("again", "r", "b.png", 2),
    ]
    lines = ["study_id,patient_id,images,time,report", *(",".join(map(str, row)) + ",Clear." for row in rows)]
    (tmp_path / "studies.csv").write_text("\n".join(lines))
    words = [deltanet_run.path, "--data", tmp_path / "studies.csv", "--out", out := tmp_path / "out.jsonl", "--json"]
    result = generate(*words)
    assert result.exit_code == 1 and json.loads(result.stdout)["failed"] == ["again", "mixed", "stranger"]
    assert "b-now.dcm and a-before.dcm are of different patients" in " ".join(result.stderr.split())
    drafts = {row["study_id"]: row for row in read_jsonl(out)}
    assert "first" in drafts["last"]["priors"] and "stranger" not in drafts["last"]["priors"]
    assert stat.S_IMODE(out.stat().st_mode) == 0o600

    assert generate(*words, "--allow-mismatch", "--overwrite").exit_code == 0
    marked = {row["study_id"] for row in read_jsonl(out) if "mismatch" in row.get("warnings", ())}
    assert marked == {"again", "mixed", "stranger", "last"}
