"""`mrg generate --export`."""

import json
import shutil

import pytest
from click.testing import CliRunner

from mrg.cli import main
from tests.export.files import write_dicom
from tests.support import IMAGE, forget_checksums, read_jsonl, read_rows


def generate(*words):
    return CliRunner().invoke(main, ["generate", *map(str, words)])


@pytest.fixture
def film(phantom, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "before.txt").write_text("An earlier report of this patient.")
    picture = next(row for row in read_rows(phantom) if row["split"] == "test")["images"].split("|")[0]
    shutil.copy(picture, tmp_path / "film.png")
    return write_dicom(tmp_path / "film.dcm", picture)


def test_every_form_holds_the_draft_and_nothing_of_the_similar_cases(deltanet_run, film, tmp_path):
    names = ["out/a.txt", "out/a.json", "out/A.FHIR.json", "out/a.dcm"]
    result = generate(deltanet_run.path, film, "--json", "--show-similar", *(f"--export={name}" for name in names))
    assert result.exit_code == 0, result.output
    draft = json.loads(result.stdout)
    bank = {row["study_id"]: row["report"] for row in read_jsonl(deltanet_run.path / "bank" / "studies.jsonl")}
    others = [*draft["priors"], *(bank[id] for id in draft["priors"] if bank[id] not in draft["report"])]
    assert len(others) > len(draft["priors"]) > 0
    contents = [(tmp_path / name).read_bytes() for name in names]
    for content in contents:
        assert draft["report"].encode() in content and b"SYNTHETIC" in content
        assert [text for text in others if text.encode() in content] == []
    assert b'"machine_draft"' in contents[1] and b"DiagnosticReport" in contents[2] and contents[3][128:132] == b"DICM"


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("film.dcm --export a.pdf", ".txt, .json, .fhir.json, .dcm"),
        ("film.dcm --export film.dcm --overwrite", "is an input"),
        ("film.dcm --export link.dcm", "is an input"),
        ("film.png --prior film.png before.txt --export before.txt", "is an input"),
        ("film.png --export film.dcm", "--overwrite"),
        ("film.dcm --export run/run.json", "a file of the run"),
        ("film.png --export a.dcm", "film.png is not DICOM"),
        ("film.dcm other.dcm --export a.dcm", "different patients"),
        ("film.dcm --prior other.dcm before.txt --export a.fhir.json", "different patients"),
        ("absent.dcm --export a.dcm", "absent.dcm does not exist"),
        ("--data d.csv --out d.jsonl --export a.txt", "are for one study"),
    ],
)
def test_a_bad_export_is_refused_before_the_run_is_opened(film, tmp_path, words, message):
    (tmp_path / "run").mkdir()
    (tmp_path / "run" / "run.json").write_text("Opening this run would fail with another message.")
    (tmp_path / "link.dcm").symlink_to(film)
    write_dicom(tmp_path / "other.dcm", PatientID="P-2")
    before = {path: path.read_bytes() for path in tmp_path.rglob("*.*")}
    result = generate("run", *words.split())
    assert result.exit_code != 0 and message in result.stderr
    assert {path: path.read_bytes() for path in tmp_path.rglob("*.*")} == before


def test_a_similar_cases_report_is_not_exported(build, film, tmp_path):
    run = build(recipe="baselines/nearest", tiny={"encoders.image": IMAGE})
    (run.path / "components" / "decoder" / "report.txt").write_text("Not the similar case's report.")
    forget_checksums(run.path)
    result = generate(run.path, film, "--export", "a.txt", "--show-similar")
    assert result.exit_code == 1 and "another patient's report" in result.stderr and not (tmp_path / "a.txt").exists()


def test_the_patients_own_report_is_exported_but_not_the_stand_in_for_a_first_visit(build, film, tmp_path):
    run = build(recipe="baselines/last-report", tiny={})
    assert "another patient's report" in generate(run.path, film, "--export", "a.txt", "--show-similar").stderr
    write_dicom(tmp_path / "before.dcm", StudyInstanceUID="2.25.2", StudyDate="20230101")
    assert generate(run.path, film, "--prior", "before.dcm", "before.txt", "--export", "a.txt").exit_code == 0
    assert (tmp_path / "a.txt").read_text().endswith("An earlier report of this patient.\n")
