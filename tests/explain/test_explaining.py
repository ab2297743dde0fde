import json
import shutil
from pathlib import Path

import numpy as np
import pytest
import torch
from click.testing import CliRunner
from PIL import Image
from pydicom import dcmread, examples

import mrg
from mrg.cli import main
from mrg.core.modeling.ood import OodDetector
from mrg.explain.shown import Layout
from mrg.inference.one_study import StudyInput
from mrg.plugins.decoders.lstm import LstmDecoder
from mrg.sdk import Memory, TokenDecoder
from tests.support import TINY_THREE_MODULE, forget_checksums, read_rows, write_rows


def facts_of(run, *images, **given):
    return run.explain(list(images), **given).as_json(hide_similar=False)["explanation"]


def kinds(facts):
    return [warning["kind"] for warning in facts["warnings"]]


@pytest.mark.parametrize("name", ["deltanet_run", "three_module_run"])
def test_explaining_does_not_change_the_draft(request, name, visit):
    run, given = request.getfixturevalue(name), {"indication": "Cough.", "priors": visit.priors}
    before = run.generate(visit.images, **given)
    explanation = run.explain(visit.images, **given)
    assert explanation.draft == before == run.generate(visit.images, **given)
    assert "".join(word["text"] for word in explanation.as_json()["explanation"]["words"]) == before.report


def test_deltanet_shows_its_priors_gates_and_attention(deltanet_run, visit):
    facts = facts_of(deltanet_run, visit.images[0], priors=visit.priors)
    assert [(prior["source"], prior["similarity"] is None) for prior in facts["priors"]] == [
        ("history", True),
        ("similar", False),
        ("similar", False),
    ]
    shown = {(entry["name"], entry["prior"]): entry for entry in facts["shown"]}
    assert all(0 < shown["delta.gate", prior]["values"][0][0] < 1 for prior in range(3))
    assert "".join(shown["delta.text", 0]["words"]) == visit.report
    # Attention is a distribution for each word: over one image, and over all the priors' differences together.
    current, change = (
        np.array([e["values"] for (n, _), e in shown.items() if n == f"delta.{name}"]) for name in ("current", "change")
    )
    assert current.shape == (1, len(facts["words"]), 64) and len(change) == 3
    np.testing.assert_allclose([current.sum((0, 2)), change.sum((0, 2))], 1, atol=0.01)
    assert "".join(run["text"] for run in facts["changes"] if run["change"] != "removed").startswith(
        facts["words"][0]["text"]
    )
    assert facts["topics"] == [] and all(word["unsure"] == (word["probability"] < 0.4) for word in facts["words"])


def test_the_three_module_model_shows_its_checklist_and_no_heat_map(three_module_run, visit):
    explanation = three_module_run.explain(visit.images, indication="Current smoker.")
    draft, facts = explanation.draft, explanation.as_json()["explanation"]
    shown = {(entry["name"], entry["part"]): entry for entry in facts["shown"]}
    assert shown["disease.states", "present"]["values"][0] == pytest.approx(list(draft.checklist.values()), abs=1e-4)
    words = shown["disease.words", ""]
    assert (words["per"], words["words"], len(words["values"])) == (
        "topic",
        ["Current", " smoker", "."],
        len(draft.checklist),
    )
    assert [topic["name"] for topic in facts["topics"] if topic["disagrees"]] == draft.disagreements
    assert {entry["about"] for entry in facts["shown"]} == {"topics", "text", "study"} and facts["changes"] is None


def test_any_memory_is_placed_by_its_axes(deltanet_run, visit):
    opened = deltanet_run._predictor
    cases = StudyInput((Path(visit.images[0]),)).samples(opened.recipe)
    layout = Layout(opened.ensemble.model, cases[0], torch.tensor([[1.0, 1, 0], [0, 0, 1]]), {0})
    by_token = Memory.full(torch.arange(12.0).reshape(1, 3, 1, 4, 1), ("word", "view", "patch"))
    (entry,) = layout.entries("other.saliency", by_token)
    assert (entry["about"], entry["view"], entry["side"], entry["values"]) == (
        "image",
        0,
        2,
        [[2, 3, 4, 5], [8, 9, 10, 11]],
    )
    (entry,) = layout.entries("other.doubt", Memory.full(torch.tensor([[0.25]]), ()))
    assert (entry["about"], entry["caption"], entry["values"]) == ("study", "other.doubt", [[0.25]])


def test_a_decoder_that_shows_nothing_still_has_an_explanation(deltanet_run, visit, monkeypatch):
    monkeypatch.setattr(LstmDecoder, "show", TokenDecoder.show)
    assert {entry["name"] for entry in facts_of(deltanet_run, visit.images[0])["shown"]} == {"delta.gate"}


def test_a_baseline_is_explained_by_its_prior(build, visit):
    run = build(recipe="baselines/last-report", tiny={})
    with pytest.raises(mrg.MrgError, match="another patient's report"):
        run.explain(visit.images[0]).html()
    facts = facts_of(run, visit.images[0], priors=visit.priors)
    assert "".join(each["text"] for each in facts["changes"]) == visit.report and facts["shown"] == []
    assert {each["change"] for each in facts["changes"]} == {"kept"}


def test_a_baselines_saved_files_are_listed_once(build, visit, monkeypatch):
    run, listed, rglob = build(recipe="baselines/last-report", tiny={}), [], Path.rglob
    monkeypatch.setattr(Path, "rglob", lambda folder, pattern: listed.append(folder.name) or rglob(folder, pattern))
    assert all("copied" in run.generate(visit.images[0]).warnings for _ in range(3))
    assert listed.count("components") == 1


def test_an_image_unlike_the_training_images_is_pointed_out(deltanet_run, visit, tmp_path):
    Image.fromarray(np.kron(np.indices((16, 16)).sum(0) % 2 * 255, np.ones((8, 8))).astype(np.uint8)).save(
        tmp_path / "board.png"
    )
    assert "unfamiliar" in kinds(facts_of(deltanet_run, tmp_path / "board.png"))
    assert "unfamiliar" in deltanet_run.generate(tmp_path / "board.png").warnings
    assert "unfamiliar" not in kinds(facts_of(deltanet_run, visit.images[0]))


def test_an_explained_image_is_measured_once(deltanet_run, visit, monkeypatch):
    calls = []
    monkeypatch.setattr(OodDetector, "distance", lambda *given: calls.append(given) or 1.5)
    facts = facts_of(deltanet_run, visit.images[0])
    assert (len(calls), facts["distance"]) == (1, 1.5) and "unfamiliar" in kinds(facts)


def test_a_run_without_that_record_says_nothing_of_it(deltanet_run, visit, tmp_path):
    shutil.copytree(deltanet_run.path, tmp_path / "run", ignore=shutil.ignore_patterns("familiarity.*"))
    forget_checksums(tmp_path / "run")
    assert facts_of(mrg.load(tmp_path / "run"), visit.images[0])["distance"] is None


def test_hiding_leaves_no_trace_of_similar_cases(deltanet_run, visit):
    explanation = deltanet_run.explain(visit.images[0], priors=visit.priors)
    secrets = [
        prior[key]
        for prior in explanation.as_json(hide_similar=False)["explanation"]["priors"][1:]
        for key in ("study_id", "report")
    ]
    hidden, shown = explanation.html(), explanation.html(hide_similar=False)
    assert all(secret in shown and secret not in hidden for secret in secrets) and visit.report in hidden
    assert (hidden.count("data:image/jpeg"), shown.count("data:image/jpeg")) == (2, 4)
    assert {entry["prior"] for entry in explanation.as_json()["explanation"]["shown"]} == {None, 0}


def test_a_builds_page_can_show_them(build, deltanet_run):
    assert '"study_id": null' in (deltanet_run.path / "report.html").read_text(encoding="utf-8")
    page = (build({"stages.write.epochs": 1}, hide_similar=False).path / "report.html").read_text(encoding="utf-8")
    assert '"study_id": null' not in page


def test_a_run_that_learnt_no_indication_ignores_one_and_says_so(build, phantom, visit, tmp_path):
    data = write_rows(tmp_path / "bare.csv", [row | {"indication": ""} for row in read_rows(phantom)])
    run = build({"stages.refine": None}, recipe="three-module", tiny=TINY_THREE_MODULE, data=data)
    told = run.explain(visit.images, indication="The heart is enlarged.")
    assert told.draft == run.generate(visit.images) and "unread" in kinds(told.as_json()["explanation"])


def test_a_given_study_leaves_no_features_behind(deltanet_run, visit):
    run = mrg.load(deltanet_run.path)
    (digest,) = StudyInput((Path(visit.images[0]),)).samples(run._predictor.recipe)[0].digests
    run.explain(visit.images[0])
    held = run._predictor.ensemble.collator.providers["image"]._recent._tensors
    assert held and digest not in held


def test_dicom_priors_are_dated_and_must_be_earlier(deltanet_run, tmp_path):
    for day in ("20200101", "20210101"):
        file = dcmread(examples.get_path("ct"))
        file.StudyDate = day
        file.save_as(tmp_path / day)
    old, new = tmp_path / "20200101", tmp_path / "20210101"
    assert (
        facts_of(deltanet_run, new, priors=[(old, "Clear.")], allow_mismatch=True)["priors"][0]["time"] == "2020-01-01"
    )
    with pytest.raises(mrg.MrgError, match="must be earlier"):
        deltanet_run.generate(old, priors=[(new, "Clear.")], allow_mismatch=True)


def test_a_dicom_file_states_its_view_unless_the_user_names_one(deltanet_run, tmp_path):
    for view in ("LL", "PA"):
        file = dcmread(examples.get_path("ct"))
        file.ViewPosition = view
        file.save_as(tmp_path / view)
    both = [tmp_path / "LL", tmp_path / "PA"]

    def warnings(images, **more):
        return str(deltanet_run.explain(images, **more).as_json()["explanation"]["warnings"])

    assert "the image LL:" in warnings(both) and deltanet_run.generate(both).study_id == "PA"
    assert "the image PA:" in warnings(both, views=["frontal", "lateral"])
    assert "the image LL:" in warnings(both[1], priors=[(both, "Clear.")], allow_mismatch=True)
    with pytest.raises(mrg.MrgError, match="reads the views frontal"):
        deltanet_run.generate(both[0])


def test_the_command_writes_the_page_and_prints_the_same_facts(deltanet_run, visit, tmp_path):
    command = ["generate", str(deltanet_run.path), visit.images[0], "--json", "--explain"]
    result = CliRunner().invoke(main, [*command, str(tmp_path / "page.html")])
    # Loaded afresh, as features that other tests left were encoded in other batches, and can differ in rounding.
    explanation = mrg.load(deltanet_run.path).explain(visit.images[0])
    assert json.loads(result.stdout) == explanation.as_json()
    assert (tmp_path / "page.html").read_text(encoding="utf-8") == explanation.html()
    for refused, why in ((visit.images[0], "ends in .html"), (deltanet_run.path / "report.html", "a file of the run")):
        assert why in CliRunner().invoke(main, [*command, str(refused), "--overwrite"]).stderr
