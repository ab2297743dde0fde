"""Builds on images whose one bright square tells the report, so that what must be learnt is known."""

import json

import pytest
from click.testing import CliRunner

import mrg
from mrg.cli import main
from tests.squares import SIDES
from tests.support import IMAGE, predictions


@pytest.fixture
def data(squares):
    return squares


@pytest.fixture
def run(squares_run):
    return squares_run


def test_the_regression_chooses_shared_sentences_that_fit_the_image(run, data):
    for draft in predictions(run):
        assert draft["report"].startswith(SIDES[list(SIDES)[int(draft["study_id"]) % 3]])
    assert json.loads((run.path / "run.json").read_text())["tuning"][0]["search"]["neighbour_share"] == 1
    assert "bullet" not in run.generate(data[0].with_name("0.png")).report


def test_an_opened_run_drafts_and_rates_as_its_build_did(run, data):
    assert [each.as_json() for each in mrg.load(run.path).generate_many(data[0], split="test")] == predictions(run)


def test_a_build_scores_findings_and_names_those_that_no_image_shows(run):
    assert run.metrics["scores"]["findings/macro-f1"]["value"] > 0.7
    assert run.metrics["controls"]["shuffled"]["findings/macro-f1"]["value"] < 0.6
    assert [run.metrics["findings"]["errors"]["nodule"][count] for count in ("tp", "fp", "fn")] == [7, 0, 0]
    unknowable = json.loads((run.path / "run.json").read_text())["findings"]["unknowable"]
    assert unknowable == ["fall"]
    marked = [each for draft in predictions(run) for each in draft["sentences"] if each["unknowable"]]
    assert marked and {each["text"] for each in marked} == {" This follows a fall."}
    page = (run.path / "report.html").read_text()
    assert 'id="coverage"' in page and 'id="unknowable"' in page
    shares = [row["share"] for row in run.metrics["by_confidence"]]
    assert shares[0] == 1 and shares == sorted(set(shares), reverse=True)


def test_each_finding_has_its_own_probability(run):
    findings = [finding for draft in predictions(run) for finding in draft["findings"] if finding["state"] == "present"]
    nodules, falls = ([each for each in findings if each["name"] == name] for name in ("nodule", "fall"))
    assert nodules and all(each["side"] == "left" and each["probability"] > 0.9 for each in nodules)
    assert falls and all(each["at_chance"] and each["probability"] < 0.8 for each in falls)


def test_drafts_below_a_level_are_withheld(run, data):
    image = data[0].with_name("151.png")
    assert mrg.load(run.path, min_confidence=0.01).generate(image).report
    result = CliRunner().invoke(main, ["generate", str(run.path), str(image), "--min-confidence", "0.99"])
    assert result.exit_code == 0 and "withheld" in result.stderr and not result.stdout.strip()


def test_a_withheld_draft_keeps_nothing_of_its_text(run, data):
    draft = next(each for each in predictions(run) if "unknowable" in each.get("warnings", ()))
    image = data[0].with_name(f"{draft['study_id']}.png")
    assert mrg.load(run.path, min_confidence=draft["confidence"]).generate(image).report == draft["report"]
    withheld = mrg.load(run.path, min_confidence=draft["confidence"] + 0.01).generate(image).as_json()
    assert withheld["withheld"] and withheld["report"] == "" and list(withheld["warnings"]) == ["low-confidence"]
    assert "fall" not in json.dumps(withheld) and withheld["confidence"] == draft["confidence"]


def test_an_export_has_the_confidence_and_a_withheld_draft_has_no_export(run, data, tmp_path):
    image, file = data[0].with_name("151.png"), tmp_path / "draft.json"
    words = ["generate", str(run.path), str(image), "--json", "--export", str(file)]
    result = CliRunner().invoke(main, [*words, "--min-confidence", "0.99"])
    assert result.exit_code == 1 and "nothing is exported" in result.stderr and not file.exists()
    assert json.loads(result.stdout)["withheld"]
    draft = json.loads(CliRunner().invoke(main, words).stdout)
    assert json.loads(file.read_text())["confidence"] == draft["confidence"]


def test_a_run_without_confidence_refuses_a_level(deltanet_run, data):
    with pytest.raises(mrg.MrgError, match="gives no confidence"):
        mrg.load(deltanet_run.path, min_confidence=0.5).generate(data[0].with_name("0.png"))


def test_the_probe_copies_a_fitting_report_and_says_so(data, tmp_path):
    probe = mrg.build("baselines/probe", data[0], tmp_path / "run", overrides={"encoders.image": IMAGE}, quiet=True)
    for draft in predictions(probe):
        assert draft["report"].startswith(SIDES[list(SIDES)[int(draft["study_id"]) % 3]])
        assert "copied" in draft["warnings"]


def test_a_study_with_fewer_images_than_the_training_studies_is_warned_of(build, phantom):
    run = build({"data.views": "all", "stages.write.epochs": 1, "search.max_tokens": 4})
    films = sorted(phantom.parent.glob("images/synthetic-0009-1-*.png"))
    assert "this one has 1" in run.generate(films[0]).warnings["few-images"]
    assert "few-images" not in run.generate(films).warnings
