import json
from dataclasses import replace
from pathlib import Path

import pytest

from mrg.core.registry.events import Events
from mrg.inference.many_studies import write_drafts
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


@pytest.fixture
def read(write):
    def read(changes, **options):
        return Rexrank(**options).read(write("input.json", json.dumps({"s1": INPUT["s1"] | changes})))

    return read


@pytest.mark.parametrize("views", [["Frontal"], ["Frontal", "Lateral", "Lateral"]])
def test_views_that_do_not_match_the_images_are_unknown_and_counted(read, views):
    data = read({"frontal_lateral": views})
    assert data.studies[0].views == () and len(data.studies[0].images) == 2
    assert [(p.error, p.message[:30]) for p in data.problems] == [(False, "In 1 of the studies, such as '")]


def test_a_posture_is_no_view(read):
    assert read({"frontal_lateral": ["Erect", "antero-posterior"]}).studies[0].views == ("frontal", "")


def test_a_leading_slash_is_relative_unless_the_file_is_there(read, write, tmp_path):
    there = write("elsewhere/a.png", "picture")
    data = read({"image_path": ["/p10/s1/b.jpg", str(there)], "key_image_path": "/p10/s1/b.jpg"})
    assert data.studies[0].images == (tmp_path / "p10/s1/b.jpg", there)


@pytest.mark.parametrize(
    ("context", "indication"),
    [
        ("Age:61.0.Gender:F.Indication:nanComparison: None.", "Age:61.0.Gender:F. Comparison: None."),
        ("<context>Indication: cough.\n</context>", "Indication: cough."),
        ("<context>nan</context>", ""),
        ("nan", ""),
        ("Indication: nanoparticle trial; malignant? Age <5", "Indication: nanoparticle trial; malignant? Age <5"),
    ],
)
def test_a_context_loses_its_tags_and_missing_values(read, context, indication):
    assert read({"context": context}).studies[0].indication == indication


def test_the_leaderboards_headings(read, write, tmp_path):
    assert read({}, headings=True).studies[0].report == "Findings: SECRET. Impression: HIDDEN."
    assert read({"section_findings": None}, headings=True).studies[0].report == "Findings: None Impression: HIDDEN."
    drafts = {"s1": "Clear.", "s2": "Findings: Clear. Impression: Normal."}
    Rexrank(headings=True).write_drafts(write("input.json", json.dumps(INPUT)), drafts, out := tmp_path / "out.json")
    written = [entry["model_prediction"] for entry in json.loads(out.read_text()).values()]
    assert written == ["Findings: Clear.", drafts["s2"]]


def test_a_submission_has_a_draft_for_every_study(deltanet_run, phantom, write, tmp_path):
    film = str(min(phantom.parent.rglob("*-frontal.png")))
    views = {"usual": ["Frontal"], "uneven": ["Frontal", "Lateral"], "other": ["left anterior oblique"]}
    entries = {key: {"image_path": [film], "frontal_lateral": each} for key, each in views.items()}
    source, out = (
        write("input.json", json.dumps(entries | {"bad": {"image_path": ["absent.png"]}})),
        tmp_path / "o.json",
    )
    with pytest.raises(MrgError, match=r"none for 1 of them, such as 'bad'.*--skip-bad"):
        write_drafts(deltanet_run._predictor, source, out, None, {}, False, Events())
    assert not out.exists()
    write_drafts(deltanet_run._predictor, source, out, None, {"skip_bad": True}, True, Events())
    drafts = {key: entry["model_prediction"] for key, entry in json.loads(out.read_text()).items()}
    assert drafts == dict.fromkeys(views, deltanet_run.generate(film).report) | {"bad": ""}


def test_a_real_submission_is_read_whole(real_data):
    data = Rexrank().read(real_data / "scored/moerad/MoERad.json")
    assert len(data.studies) == 590 and sum(not study.views for study in data.studies) == 46


def test_other_layouts_have_no_output_form(source, tmp_path):
    with pytest.raises(MrgError, match="no output form"):
        R2Gen().write_drafts(source, {}, tmp_path / "out.json")
