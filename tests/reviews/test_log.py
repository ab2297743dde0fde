"""The review log, and `mrg reviews`."""

import json
import os
import stat
import time

import pytest
from click.testing import CliRunner
from PIL import Image

from mrg.cli import main
from mrg.core.data.loading import load_data
from mrg.core.data.settings import DataSettings
from mrg.core.errors import MrgError
from mrg.core.prediction.draft import Draft
from mrg.export.document import document
from mrg.export.drafts import export_payload
from mrg.inference.one_study import StudyInput
from mrg.reviews.log import HOLD_SECONDS, ReviewLog, read_log
from mrg.reviews.summary import edit_distance
from tests.export.files import write_dicom

CLEAR, EFFUSION = "The lungs are clear.", "There is a pleural effusion."
LEXICON = {"use": "lexicon"}


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "log"


@pytest.fixture
def film(tmp_path):
    def film(study, patient="P-1", day="20240305", **tags):
        path = tmp_path / f"{patient}|{study}.dcm"
        return write_dicom(path, StudyInstanceUID=f"2.25.{study}", PatientID=patient, StudyDate=day, **tags)

    return film


@pytest.fixture
def drafted(folder):
    """Logs a draft as the server does, and gives a function that exports it."""
    log = ReviewLog(folder, "runs/first", LEXICON)

    def drafted(image, text=CLEAR, confidence=None, priors=(), warnings=None):
        given = StudyInput((image,), priors=[((prior,), report) for prior, report in priors], indication="=Cough")
        rating = {"confidence": confidence, "withheld": not text, "warnings": warnings or {}}
        payload = export_payload(given, Draft(study_id=image.stem, report=text, priors=[], **rating), None)
        log.hold(payload, given)
        return lambda report=None: log.record(document(payload, report))

    return drafted


def reviews(*words):
    return CliRunner().invoke(main, ["reviews", *map(str, words)])


def edits(summary):
    found = {name: {key: n for key, n in counts.items() if n} for name, counts in summary["findings"].items()}
    return {name: counts for name, counts in found.items() if counts}


def test_edit_distance_is_a_share_of_words_or_chinese_characters():
    assert edit_distance("The lungs are clear.", "The  lungs\nare hazy.") == pytest.approx(1 / 5)
    assert edit_distance("左肺结节。", "右肺结节。") == pytest.approx(1 / 5)
    assert (edit_distance(CLEAR, CLEAR), edit_distance("", CLEAR)) == (0, 1)


def test_the_summary_sets_the_last_text_of_each_study_against_its_confidence(folder, drafted, film):
    drafted(film(1, "A"), EFFUSION, 0.1)("There is no pleural effusion.")
    drafted(film(2, "B"), CLEAR, 0.1)(f"{CLEAR} There is a pneumothorax.")
    export = drafted(film(3, "C"), CLEAR, 0.9)
    export("A slip.")
    export(CLEAR.replace(" ", "  "))
    drafted(film(4, "D"), EFFUSION, 0.2)("Replaced by the next.")
    drafted(film(4, "D"), CLEAR)()
    drafted(film(5, "E"), "", 0.01)(EFFUSION)
    drafted(film(6, "F"))

    summary = json.loads(reviews(folder, "--json").stdout)
    counts = ("studies", "without_confidence", "withheld", "superseded", "never_exported")
    assert [summary[key] for key in counts] == [4, 1, 1, 1, 1]
    measures = ("unchanged", "edit_distance", "findings_added", "findings_removed")
    assert [summary[key]["value"] for key in measures] == pytest.approx([0.5, (1 / 6 + 5 / 10) / 4, 0.25, 0.25])
    bands = [(band["highest"], band["studies"], band["unchanged"]["value"]) for band in summary["by_confidence"]]
    assert bands == [(0.1, 2, 0), (0.9, 1, 1)]
    assert edits(summary) == {"pleural effusion": {"drafted": 1, "removed": 1}, "pneumothorax": {"added": 1}}
    printed = reviews(folder).stdout
    assert "0.10-0.10" in printed and "never exported: 1." in printed and "pneumothorax" in printed


@pytest.mark.parametrize(
    ("draft", "signed", "counts"),
    [
        ("The heart is enlarged. No pneumothorax.", "Cardiomegaly.", {}),
        ("There is a right lung nodule.", "There is a left lung nodule.", {"side": 1}),
        ("There is a 4 mm lung nodule.", "There is a 2 cm lung nodule.", {"size": 1}),
        ("A new 4 mm right lung nodule.", "A stable 2 cm left lung nodule.", {"side": 1, "size": 1, "change": 1}),
    ],
)
def test_a_corrected_detail_is_counted_and_a_rewording_is_not(folder, drafted, film, draft, signed, counts):
    drafted(film(1), draft)(signed)
    summary = json.loads(reviews(folder, "--json").stdout)
    assert list(edits(summary).values()) == [{"drafted": 1} | counts]
    means = [summary[f"findings_{edit}"]["value"] for edit in ("added", "removed", "corrected")]
    assert means == [0, 0, bool(counts)]


def test_the_run_s_extractor_reads_the_log_unless_another_is_named(folder, film):
    log, given = (
        ReviewLog(folder, "runs/gone", {"use": "terms", "topics": {"fluid": ["effusion"]}}),
        StudyInput((film(1),)),
    )
    log.hold(payload := export_payload(given, Draft(study_id="1", report=CLEAR, priors=[]), None), given)
    log.record(document(payload, EFFUSION))

    def added(*options):
        return list(edits(json.loads(reviews(folder, "--json", *options).stdout)))

    assert added() == ["fluid"] and added("--set", "topics={wet: [effusion]}") == ["wet"]
    assert added("--labeler", "chexpert") == ["Pleural Effusion"]
    both = ("--labeler", "lexicon", "--labeler", "terms", "--set", "topics={pleural effusion: [effusion]}")
    assert added(*both) == ["pleural effusion", "terms.pleural effusion"]
    assert "finds no mention" in reviews(folder, "--set", "topics={mass: [mass]}").stderr

    (record,) = folder.rglob("input.json")  # As in a log that names no extractor.
    record.write_text(json.dumps({key: v for key, v in json.loads(record.read_text()).items() if key != "extractor"}))
    assert added() == ["pleural effusion"]


def test_the_manifest_has_the_exported_texts_with_their_history(folder, drafted, film, tmp_path):
    Image.radial_gradient("L").save(undated := tmp_path / "undated.png")
    first, second, third = (film(n, day=f"202{n}0101") for n in (1, 2, 3))
    drafted(second)(EFFUSION)
    drafted(third, priors=[(second, "Typed again."), (first, "Old."), (undated, "Older.")])()
    drafted(film(4, "ANON"))()
    drafted(film(5, "ANON"))()
    drafted(film(6), warnings={"mismatch": "Two patients."})()
    content = third.read_bytes()
    third.unlink()

    out = tmp_path / "studies.csv"
    written = json.loads(reviews(folder, "--out", out, "--json").stdout)["manifest"]
    assert written["excluded"] == {"drafted from mismatched files": 1, "a prior that no dates put in order": 1}
    studies = {study.id[-1]: study for study in load_data(out, DataSettings()).studies}
    assert {n: (study.patient, study.report, study.scored) for n, study in studies.items()} == {
        "1": ("P-1", "Old.", False),
        "2": ("P-1", EFFUSION, True),
        "3": ("P-1", CLEAR, True),
        "4": ("2.25.4", CLEAR, True),
        "5": ("2.25.5", CLEAR, True),
    }
    assert studies["3"].images[0].read_bytes() == content and studies["3"].indication == "=Cough"
    assert studies["1"].time < studies["2"].time < studies["3"].time
    assert "--overwrite" in reviews(folder, "--out", out).stderr
    assert {stat.S_IMODE(path.stat().st_mode) for path in (folder, out, *folder.rglob("*"))} == {0o600, 0o700}


def test_patients_of_the_log_are_told_apart_and_kept_whole_by_the_one_rule(folder, drafted, film):
    drafted(film(1, IssuerOfPatientID="North"))()
    drafted(film(2))()
    drafted(film(3, "P-2"))()
    drafted(film(4, "P-2", PatientName="Other^Person", PatientBirthDate="19990909"))()
    first, second, third, fourth = (each.patient for each in sorted(read_log(folder).studies, key=lambda s: s.id))
    assert first == second == "North/P-1" and len({first, third, fourth}) == 3


def test_a_draft_that_is_not_exported_in_time_loses_its_images(folder, drafted, film, tmp_path):
    export = drafted(film(1))
    (held,) = (folder / "held").iterdir()
    os.utime(held, (time.time() - HOLD_SECONDS - 1,) * 2)
    ReviewLog(folder, "runs/first", LEXICON)
    assert not any(path.stat().st_size for path in folder.rglob("*") if path.is_file())
    assert "No draft has been reviewed" in reviews(folder).stdout and read_log(folder).never_exported == 1
    export(EFFUSION)
    assert (len(read_log(folder).studies), read_log(folder).never_exported) == (1, 0)
    assert "1: its images are not in the log" in reviews(folder, "--out", tmp_path / "studies.csv").stderr


def test_a_damaged_or_absent_log_is_named(folder, drafted, film, tmp_path):
    assert "is not a review log" in reviews(tmp_path).stderr
    drafted(film(1))()
    (record,) = folder.rglob("review.json")
    record.write_text(record.read_text(), encoding="utf-8-sig")  # As Notepad may save it.
    assert len(read_log(folder).studies) == 1
    record.write_bytes(record.read_bytes()[:-20])
    result = reviews(folder)
    assert result.exit_code == 1 and f"{record} is damaged" in result.stderr and CLEAR not in result.stderr
    with pytest.raises(MrgError, match=r"Cannot write .*review\.json"):
        ReviewLog(record, "runs/first", LEXICON)
