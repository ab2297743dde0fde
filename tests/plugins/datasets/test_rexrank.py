import json
from dataclasses import replace
from pathlib import Path

import pytest

from mrg.plugins.datasets.r2gen import R2Gen
from mrg.plugins.datasets.rexrank import Rexrank
from mrg.sdk import MrgError

INPUT = {
    "s1": {
        "key_image_path": "s1/1.png",
        "image_path": ["s1/0.png", "s1/1.png"],
        "frontal_lateral": ["Lateral", "Frontal"],
        "context": "Indication: cough.",
        "report": "Findings: SECRET. Impression: HIDDEN.",
        "section_findings": "SECRET.",
        "section_impression": "HIDDEN.",
        "split": "test",
    },
    "s2": {"image_path": ["s2/0.png"], "context": None, "section_findings": None},
}


@pytest.fixture
def source(write):
    return write("input.json", json.dumps(INPUT).replace("null}", "NaN}"))


def test_the_key_image_leads_and_references_are_only_the_target(source, tmp_path):
    assert Rexrank.recognises(source) and not R2Gen.recognises(source)
    first, second = Rexrank().read(source).studies
    assert first.images == (tmp_path / "s1/1.png", tmp_path / "s1/0.png")
    assert (first.views, first.indication, first.split) == (("frontal", "lateral"), "Indication: cough.", "test")
    assert (first.findings, first.impression) == ("SECRET.", "HIDDEN.")
    rest = repr(replace(first, findings="", impression=""))
    assert "SECRET" not in rest and "HIDDEN" not in rest
    assert (second.findings, second.indication, second.views, second.split) == ("", "", (), None)


def test_the_image_root_can_be_named(source, write, tmp_path):
    write("pictures/s2/0.png", "picture")
    assert Rexrank(images=Path("pictures")).read(source).studies[1].images == (tmp_path / "pictures/s2/0.png",)
    with pytest.raises(MrgError, match="not a folder"):
        Rexrank(images=Path("nowhere")).read(source)


def test_the_output_is_the_input_with_predictions(write, tmp_path):
    drafts = {"s2": "两肺清晰", "s1": "Clear."}
    Rexrank().write_drafts(write("input.json", json.dumps(INPUT)), drafts, tmp_path / "new/out.json")
    written = json.loads((tmp_path / "new/out.json").read_bytes())
    assert list(written.items()) == [(key, {**INPUT[key], "model_prediction": drafts[key]}) for key in INPUT]


def test_every_study_needs_a_draft(source, tmp_path):
    with pytest.raises(MrgError, match="none for 1 of them, such as 's2'"):
        Rexrank().write_drafts(source, {"s1": "Clear."}, tmp_path / "out.json")
    assert not (tmp_path / "out.json").exists()


def test_views_must_match_the_images(write, fault):
    file = write("input.json", json.dumps(INPUT | {"s1": {**INPUT["s1"], "frontal_lateral": ["Frontal"]}}))
    assert fault(Rexrank().read(file)).startswith("s1 | input.json study 's1': It has 2 images, but 1 views")


def test_other_layouts_have_no_output_form(source, tmp_path):
    with pytest.raises(MrgError, match="no output form"):
        R2Gen().write_drafts(source, {}, tmp_path / "out.json")
