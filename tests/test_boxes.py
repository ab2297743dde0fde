"""Boxes from a manifest to a draft, its page and its exports, on drawn images with one bright spot each."""

import json
import shutil
import subprocess
from io import BytesIO

import highdicom
import numpy as np
import pytest
import torch
from click.testing import CliRunner
from highdicom.sr.utils import find_content_items
from PIL import Image

import mrg
from mrg.cli import main
from mrg.core.io.yaml import dump
from mrg.core.registry.events import Events
from mrg.export.drafts import export_payload
from mrg.export.formats import export
from mrg.inference.one_study import StudyInput
from mrg.sdk import RatedFinding
from mrg.sharing.share import share_run
from tests.export.files import write_dicom
from tests.server.browsing import TOKEN, draft, visiting
from tests.server.conftest import client_of, serving
from tests.support import IMAGE, read_rows, write_rows

REPORT = "There is a nodule. No effusion."
RECIPE = {
    "encoders": {"image": IMAGE | {"size": 48, "reads": ["images"]}},
    "fusions": {"boxes": {"use": "boxes", "width": 8, "dropout": 0}, "pool": {"use": "pool", "reads": ["images"]}},
    "decoder": {"use": "lstm", "width": 16, "heads": 1, "reads": ["pool"]},
    "stages": {
        "write": {"losses": {"decoder.words": 1}, "lr": 0.05, "epochs": 5, "min_epochs": 5},
        "locate": {"losses": {"boxes.boxes": 1}, "lr": 0.02, "epochs": 10, "min_epochs": 10, "augment": 1},
    },
    "search": {"beams": 1},
    "metrics": ["bleu"],
}
SPOT = (0.6, 0.125, 0.8, 0.375)
"""On the patient's left."""


def draw(path, edges, size=(80, 64), seed=0):
    image = Image.fromarray(np.random.default_rng(seed).integers(60, size=size[::-1], dtype=np.uint8))
    image.paste(255, [round(edge * side) for edge, side in zip(edges, size * 2, strict=True)])
    path.parent.mkdir(exist_ok=True)
    image.save(path)
    return path


@pytest.fixture(scope="module")
def spots(tmp_path_factory):
    folder, rows = tmp_path_factory.mktemp("spots"), []
    for number, corner in enumerate(np.random.default_rng(0).uniform(0, 0.75, (84, 2)).round(2)):
        edges = (*corner, *(corner + np.array([0.2, 0.25])))
        rows.append(
            {
                "study_id": f"s{number}",
                "split": "train" if number < 56 else "val" if number < 72 else "test",
                "images": draw(folder / f"{number}.png", edges, seed=number).name,
                "views": "PA",
                "report": REPORT,
                "label:Nodules": int(number != 60),
                "box:Nodules": " ".join(f"{edge:.2f}" for edge in edges) if number % 8 else "",
            }
        )
    (folder / "recipe.yaml").write_text(dump(RECIPE))
    write_rows(folder / "studies.csv", rows)
    return folder


def build(spots, out, changes=None, data="studies.csv", quiet=True):
    return mrg.build(spots / "recipe.yaml", spots / data, out, overrides=changes, device="cpu", quiet=quiet)


@pytest.fixture(scope="module")
def run(spots):
    return build(spots, spots / "run")


def edges_of(box):
    return box.left, box.top, box.right, box.bottom


def test_the_boxes_beat_both_controls_in_a_build_and_in_an_evaluation(run):
    boxes = json.loads((run.path / "metrics.json").read_text())["boxes"]
    scores = {key: score["value"] for key, score in boxes["scores"].items()}
    assert boxes["cases"] == boxes["findings"]["nodule"]["cases"] == 10 and boxes["shown"]
    assert scores["model/pointing"] == 1 and scores["model/iou"] > 0.6
    assert max(scores["usual_place/pointing"], scores["other_film/pointing"]) < 0.4
    assert '<table id="boxes">' in (run.path / "report.html").read_text()
    assert mrg.evaluate(run.path, quiet=True)["boxes"] == boxes


def test_only_a_stated_finding_has_a_box_and_it_names_its_image(run, tmp_path):
    images = [draw(tmp_path / "a/film.png", (0, 0, 0, 0)), draw(tmp_path / "b/film.png", SPOT, (300, 200))]
    nodule, effusion = run.generate(images).as_json()["findings"]
    assert effusion["box"] is None and nodule["box"]["image"] == "b/film.png" and nodule["box"]["frame"] is None
    assert [nodule["box"][edge] for edge in ("left", "top", "right", "bottom")] == pytest.approx(SPOT, abs=0.06)


def test_the_terminal_counts_the_datas_boxes_and_places_a_drafts(spots, run, tmp_path):
    image = draw(tmp_path / "{a}.png", SPOT)
    box, said = run.generate(image).findings[0].box, CliRunner().invoke(main, ["generate", str(run.path), str(image)])
    assert f"nodule, at {box.left:.0%} to {box.right:.0%} across" in said.stderr and "down in {a}.png" in said.stderr
    checked = CliRunner().invoke(main, ["data", "check", str(spots / "studies.csv"), "--json"])
    assert json.loads(checked.stdout)["boxes"] == {"Nodules": 73}


def test_a_view_that_had_no_boxes_in_training_gets_none(run, tmp_path):
    assert run.generate(draw(tmp_path / "a.png", SPOT), views=["lateral"]).findings[0].box is None


@pytest.mark.parametrize(
    ("stated", "boxed"),
    [
        ([{"side": "left"}], [True]),
        ([{"side": "right"}], [False]),
        ([{"side": "right"}, {"side": "left"}], [False, True]),
        ([{"place": "lung, upper lobe"}, {"place": "lung"}], [True, True]),
        ([{"place": "lung, upper lobe"}, {"place": "lung, lower lobe"}], [False, False]),
    ],
)
def test_a_box_goes_only_to_the_finding_that_it_can_be(run, tmp_path, stated, boxed):
    (sample,) = StudyInput((draw(tmp_path / "a.png", SPOT),)).samples(run._predictor.recipe)
    findings = run._predictor.locating.with_boxes(sample, [RatedFinding(name="nodule", **each) for each in stated])
    assert [finding.box is not None for finding in findings] == boxed


@pytest.mark.parametrize(("view", "boxed"), [("left cc", [True, False]), ("right-side frontal", [False, True])])
def test_a_box_on_one_breast_or_limb_goes_to_no_finding_of_the_other(run, tmp_path, monkeypatch, view, boxed):
    monkeypatch.setitem(run._predictor.record["boxes"], "views", ["cc", "frontal"])
    (sample,) = StudyInput((draw(tmp_path / "a.png", SPOT),), [view]).samples(run._predictor.recipe)
    stated = ([RatedFinding(name="nodule", side=side)] for side in ("left", "right"))
    assert [bool(run._predictor.locating.with_boxes(sample, each)[0].box) for each in stated] == boxed


def test_an_image_in_the_slot_of_a_view_without_boxes_gets_none(run, tmp_path, monkeypatch):
    recipe = run._predictor.ensemble.model.recipe
    monkeypatch.setattr(recipe.data, "views", ["PA", "lateral"])
    images = draw(tmp_path / "a.png", (0, 0, 0, 0)), draw(tmp_path / "b.png", SPOT)
    (sample,) = StudyInput(images).samples(recipe)
    assert run._predictor.locating.boxes(sample)["nodule"].image == images[0]


BRIEF = {"stages.write.epochs": 1, "stages.locate": {"epochs": 1, "augment": 0}}


def test_boxes_are_judged_on_all_of_validation_and_not_on_its_sample(spots, tmp_path):
    run = build(spots, tmp_path / "run", BRIEF | {"val_studies": 2})
    assert run._predictor.record["boxes"]["validation"]["cases"] == 14


def test_overfitting_studies_without_boxes_skips_their_stage(spots, tmp_path):
    rows = read_rows(spots / "studies.csv")
    write_rows(spots / "few.csv", rows[:6] + [row | {"box:Nodules": ""} for row in rows[6:]])
    out = tmp_path / "run"
    mrg.build(spots / "recipe.yaml", spots / "few.csv", out, overrides=BRIEF, overfit=3, device="cpu", quiet=True)
    assert list(json.loads((out / "run.json").read_text())["stages"]) == ["write"]


def test_sharing_withholds_the_name_of_a_finding_that_few_patients_have_boxes_of(run, tmp_path):
    for least, names in ((49, ["nodule"]), (50, ["withheld finding 1"])):
        share_run(run.path, out := tmp_path / str(least), None, least, torch.device("cpu"), Events())
        boxes = json.loads((out / "run.json").read_text())["boxes"]
        assert boxes["findings"] == names and ("nodule" in json.dumps(boxes)) == (least == 49)
        assert bool(mrg.load(out).generate(draw(tmp_path / "a.png", SPOT)).findings[0].box) == (least == 49)


def test_a_run_that_does_not_beat_the_usual_place_shows_no_boxes(spots, tmp_path, capsys):
    rows = read_rows(spots / "studies.csv")
    write_rows(spots / "fixed.csv", [row | {"box:Nodules": "0.1 0.1 0.4 0.4"} for row in rows])
    run = build(spots, tmp_path / "run", {"stages.locate": {"epochs": 2, "augment": 0}}, "fixed.csv")
    assert "drafts will have no boxes" in " ".join(capsys.readouterr().err.split())
    assert run.generate(spots / "1.png").findings[0].box is None
    assert json.loads((run.path / "metrics.json").read_text())["boxes"]["shown"] == []


def test_a_finding_whose_boxes_mostly_miss_gets_none(spots, tmp_path):
    corners = np.random.default_rng(1).uniform(0, 0.9, (84, 2))
    anywhere = (" ".join(f"{edge:.2f}" for edge in (*corner, *(corner + 0.1))) for corner in corners)
    rows = zip(read_rows(spots / "studies.csv"), anywhere, strict=True)
    write_rows(spots / "two.csv", [row | {"box:Effusion": cell} for row, cell in rows])
    run = build(spots, tmp_path / "run", {"stages.locate.augment": 0, "stages.write.epochs": 1}, "two.csv")
    (sample,) = StudyInput((spots / "1.png",)).samples(run._predictor.recipe)
    stated = [RatedFinding(name=name) for name in ("nodule", "pleural effusion")]
    assert [bool(each.box) for each in run._predictor.locating.with_boxes(sample, stated)] == [True, False]


def test_data_without_boxes_builds_with_a_warning(spots, tmp_path, capsys):
    write_rows(spots / "none.csv", [row | {"box:Nodules": ""} for row in read_rows(spots / "studies.csv")])
    run = build(spots, tmp_path / "run", data="none.csv")
    assert "No training study has a box" in capsys.readouterr().err
    assert run.generate(spots / "1.png").findings[0].box is None


def test_a_classifier_boxes_its_positive_labels_and_learns_them_through_fresh_crops(spots, tmp_path):
    changes = {
        "decoder": None,
        "fusions.pool": None,
        "stages.write": None,
        "labelers": ["columns"],
        "encoders.image.frozen": False,
        "fusions.classifier": {"use": "classifier"},
        "stages.locate": {"losses": {"classifier.states": 1}, "augment": "fresh", "lr": 0.01, "epochs": 12},
    }
    (finding,) = build(spots, tmp_path / "run", changes).generate(draw(tmp_path / "a.png", SPOT)).findings
    assert finding.name == "nodule" and edges_of(finding.box) == pytest.approx(SPOT, abs=0.08)


def regions(payload, report=None):
    document = highdicom.sr.srread(BytesIO(export(payload, "sr", report)))
    return document, find_content_items(document, value_type="SCOORD", recursive=True)


@pytest.mark.parametrize(
    ("header", "stored", "corners"),
    [
        ({"PixelSpacing": [3, 1]}, None, (144, 8, 192, 24)),
        ({"Modality": "CT", "ImageOrientationPatient": [-1, 0, 0, 0, -1, 0]}, "ROTATE_180", (48, 40, 96, 56)),
        ({"Modality": "CT", "ImageOrientationPatient": [0, 1, 0, -1, 0, 0]}, "ROTATE_90", (8, 48, 24, 96)),
    ],
)
def test_the_sr_has_the_box_in_the_files_own_pixels(run, tmp_path, header, stored, corners):
    picture = draw(tmp_path / "a.png", SPOT, (240, 64))
    if stored:
        Image.open(picture).transpose(Image.Transpose[stored]).save(picture)
    other = write_dicom(tmp_path / "b.dcm", draw(tmp_path / "b.png", (0, 0, 0, 0)), SOPInstanceUID="2.25.8")
    images = (other, write_dicom(tmp_path / "a.dcm", picture, SOPInstanceUID="2.25.9", **header))
    payload = export_payload(StudyInput(images), run.generate(images), None)
    document, (region,) = regions(payload)
    points = np.array(region.GraphicData).reshape(5, 2)
    assert region.GraphicType == "POLYLINE" and (points[0] == points[4]).all()
    spans = np.array(Image.open(picture).size * 2)
    assert np.abs([*points.min(0), *points.max(0)] - np.array(corners)) / spans == pytest.approx(0, abs=0.06)
    assert region.ContentSequence[0].ReferencedSOPSequence[0].ReferencedSOPInstanceUID == "2.25.9"
    if shutil.which("dciodvfy"):
        document.save_as(tmp_path / "sr.dcm")
        lines = subprocess.run(["dciodvfy", tmp_path / "sr.dcm"], capture_output=True).stderr.splitlines()
        assert b"EnhancedSR" in lines and not [line for line in lines if line.startswith(b"Error")]


@pytest.mark.parametrize(
    ("report", "kept"),
    [("There is a nodule. The heart is large.", 1), ("There is no nodule.", 0), ("I doubt that There is a nodule.", 0)],
)
def test_an_edited_report_keeps_a_box_only_with_its_sentence(run, tmp_path, report, kept):
    image = write_dicom(tmp_path / "a.dcm", draw(tmp_path / "a.png", SPOT))
    payload = export_payload(StudyInput((image,)), run.generate(image), None)
    assert len(regions(payload, report)[1]) == len(json.loads(export(payload, "json", report)).get("boxes", [])) == kept


def test_the_server_gives_the_box_and_exports_it(run, tmp_path):
    image = write_dicom(tmp_path / "a.dcm", draw(tmp_path / "a.png", SPOT))
    client = client_of(run)
    answer = client.post("/api/draft", files={"images": ("a.dcm", image.read_bytes())}).json()
    assert answer["findings"] == run.generate(image).as_json()["findings"] and answer["findings"][0]["box"]
    exported = client.post("/api/export", json={"form": "json", "handover": answer["handover"]}).json()
    assert exported["boxes"] == [{"finding": "nodule", **answer["findings"][0]["box"]}]
    answer["handover"]["boxes"][0]["source"] = 1
    assert "does not have" in client.post("/api/export", json={"form": "sr", "handover": answer["handover"]}).text


def test_the_page_draws_the_box_on_the_finding(run, tmp_path, browser):
    page = browser.new_page()
    page.set_content(run.explain(draw(tmp_path / "<b>.png", SPOT, (300, 150))).html())
    assert page.inner_text(".boxed figcaption") == "<b>.png" and "nodule in 24 of 24 cases" in page.inner_text(".basis")
    picture, box = (page.locator(f".boxed {part}").bounding_box() for part in ("img", ".box"))
    x, y = (box["x"] - picture["x"]) / picture["width"], (box["y"] - picture["y"]) / picture["height"]
    drawn = (x, y, x + box["width"] / picture["width"], y + box["height"] / picture["height"])
    assert drawn == pytest.approx(SPOT, abs=0.06) and picture["width"] == pytest.approx(2 * picture["height"], abs=1)
    page.get_by_role("button", name="No effusion.").click()
    assert page.locator(".box").count() == 0


YELLOW = """() => {
  const canvas = document.querySelector("#current canvas");
  const copy = new OffscreenCanvas(canvas.width, canvas.height).getContext("2d");
  copy.drawImage(canvas, 0, 0);
  const { data } = copy.getImageData(0, 0, canvas.width, canvas.height);
  return data.some((value, n) => n % 4 === 0 && value > 200 && data[n + 2] < 30);
}"""


def test_the_review_page_goes_to_a_box_and_drops_it_with_its_study(run, tmp_path, browser):
    images = [draw(tmp_path / "a/film.png", (0, 0, 0, 0)), draw(tmp_path / "b/film.png", SPOT)]
    with (
        serving(run._predictor, token=TOKEN) as client,
        visiting(browser, str(client.base_url)) as page,
    ):
        draft(page, *images)
        assert page.is_visible("#boxes") and not page.evaluate(YELLOW)
        page.get_by_role("button", name="There is a nodule.").click()
        page.click("#show-images")
        page.wait_for_function(YELLOW)
        page.get_by_role("button", name="Remove film.png").first.click()
        page.wait_for_function(f"!({YELLOW})()")
        assert page.is_hidden("#boxes")
