import json
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner
from PIL import Image

import mrg
from mrg.cli import main
from mrg.scoring import intervals
from tests.support import predictions, read_jsonl, read_rows, write_rows


@pytest.fixture(autouse=True)
def _few_resamples(request, monkeypatch):
    if "own_results" not in request.node.name:
        monkeypatch.setattr(intervals, "RESAMPLES", 50)


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture
def external(phantom, tmp_path):
    """The phantom's test studies as another hospital's, with a training patient and a training image among them."""
    rows = [
        row | {"images": str(phantom.parent / row["images"].split("|")[0]), "views": "frontal"}
        for row in read_rows(phantom)
    ]
    train, test = ([row for row in rows if row["split"] == split] for split in ("train", "test"))
    Image.open(train[0]["images"]).save(copy := tmp_path / "copy.bmp")
    test += [test[0] | {"study_id": "same-image", "patient_id": "new", "images": str(copy)}]
    test[0]["patient_id"] = train[-1]["patient_id"]
    kept = ("study_id", "patient_id", "images", "views", "report")
    extra = ({"Scanner": ["GE", "ge ", "Philips", "NA"][n % 4], "age": str(20 + 5 * n)} for n in range(len(test)))
    return write_rows(
        tmp_path / "external.csv", [{k: row[k] for k in kept} | more for row, more in zip(test, extra, strict=True)]
    )


def test_it_repeats_a_run_s_own_results_and_leaves_the_run_as_it_is(deltanet_run, tmp_path):
    before = contents(deltanet_run.path)
    done = CliRunner().invoke(main, ["evaluate", str(deltanet_run.path), "--out", str(tmp_path / "out"), "--json"])
    result = json.loads(done.stdout)
    assert result["studies"] == len(predictions(deltanet_run)) and not any(result["overlap"].values())
    assert (result["scores"], result["controls"]) == (deltanet_run.metrics["scores"], deltanet_run.metrics["controls"])
    assert read_jsonl(tmp_path / "out/predictions.jsonl") == predictions(deltanet_run)
    assert contents(deltanet_run.path) == before
    assert result["provenance"]["command"].startswith("mrg evaluate ")
    assert result["provenance"]["run"] == deltanet_run.metrics["provenance"]


def test_other_decoding_on_validation_goes_into_a_comparison(deltanet_run, tmp_path):
    options = {"split": "val", "quiet": True}
    usual = mrg.evaluate(deltanet_run, out=tmp_path / "usual", **options)
    short = mrg.evaluate(deltanet_run, out=tmp_path / "short", overrides={"search.max_tokens": 3}, **options)
    assert usual["split"] == "val" and any("a little too good" in warning for warning in usual["warnings"])
    result = mrg.compare([tmp_path / "usual", tmp_path / "short"], quiet=True)
    assert [(system["name"], system["scores"]["bleu-4"]) for system in result["systems"]] == [
        ("usual", usual["scores"]["bleu-4"]),
        ("short", short["scores"]["bleu-4"]),
    ]
    assert result["split"] == "val" and result["systems"][1]["provenance"][0]["recipe"]["search"]["max_tokens"] == 3
    with pytest.raises(mrg.MrgError, match="different studies"):
        mrg.compare([tmp_path / "usual", deltanet_run], quiet=True)


def test_an_external_set_is_scored_whole_by_subgroup_and_its_overlap_is_noticed(deltanet_run, external, tmp_path):
    result = mrg.evaluate(deltanet_run, external, tmp_path / "out", by=["scanner", "age:40"], quiet=True)
    count, sizes = (
        len(read_rows(external)),
        {
            column: {group["value"]: group["studies"] for group in groups}
            for column, groups in result["subgroups"].items()
        },
    )
    assert result["studies"] == count and result["controls"]["constant"]
    assert list(sizes["scanner"]) == ["GE", "Philips", "(missing)"] and sum(sizes["scanner"].values()) == count
    assert sizes["age"] == {"under 40": 4, "40 and over": count - 4}
    assert sizes["seen in training"] == {"no": count - 2, "yes": 2}
    assert (result["overlap"]["patients"], result["overlap"]["images"]) == (1, 1) and "By scanner" in repr(result)

    young, drafts = read_rows(external)[:4], read_jsonl(tmp_path / "out/predictions.jsonl")[:4]
    alone = mrg.score(
        [draft["report"] for draft in drafts], [row["report"] for row in young], metrics="bleu", quiet=True
    )
    group = result["subgroups"]["age"][0]
    assert group["scores"]["bleu-4"]["value"] == alone["scores"]["bleu-4"]["value"] and all(group["controls"].values())

    compared = mrg.compare(tmp_path / "out", by="age:40", quiet=True)
    assert compared["systems"][0]["age = under 40"]["bleu-4"] == group["scores"]["bleu-4"]
    assert compared["systems"][0]["controls"]["constant"] == result["controls"]["constant"]
    assert any("very image" in warning for warning in compared["warnings"])


def test_a_training_image_is_known_again_when_the_run_s_data_is_gone(deltanet_run, external, tmp_path):
    record = shutil.copytree(deltanet_run.path, tmp_path / "run") / "run.json"
    saved = json.loads(record.read_bytes())
    record.write_text(json.dumps(saved | {"data": saved["data"] | {"path": str(tmp_path / "gone.csv")}}))
    result = mrg.evaluate(record.parent, external, quiet=True)
    assert result["overlap"]["images"] == 1 and any("not looked for" in warning for warning in result["warnings"])
    with pytest.raises(mrg.MrgError, match="no longer at"):
        mrg.evaluate(record.parent)


def test_a_study_that_cannot_be_drafted_is_left_out_only_on_request(deltanet_run, external, tmp_path):
    (tmp_path / "copy.bmp").unlink()
    with pytest.raises(mrg.MrgError, match=r"same-image.*skip_bad"):
        mrg.evaluate(deltanet_run, external, quiet=True)
    result = mrg.evaluate(deltanet_run, external, settings={"skip_bad": True}, quiet=True)
    assert result["studies"] == len(read_rows(external)) - 1


def test_a_key_that_was_tuned_takes_the_value_that_is_asked_for(squares_run):
    result = mrg.evaluate(
        squares_run, split="val", overrides={"search.beams": 1, "rerankers.mbr.word_cost": 0.9}, quiet=True
    )
    recipe = result["provenance"]["run"]["recipe"]
    assert recipe["search"]["samples"] == 0 and "word_cost" not in recipe["search"]["tune"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"by": "scaner"}, "no column 'scaner'"),
        ({"by": "report"}, "patients' texts"),
        ({"by": "split:3"}, "bands need numbers"),
        ({"overrides": {"search.beems": 1}}, "beams"),
        ({"overrides": {"decoder.dropout": 0.4}}, "needs a new build"),
        ({"overrides": {"rerankers.mbr.overlap": 1}}, "needs a new build"),
        ({"split": "dev"}, "cannot be 'dev'"),
    ],
)
def test_bad_input_is_refused_before_any_drafting(deltanet_run, options, message, monkeypatch):
    monkeypatch.setattr("mrg.evaluation.evaluating.Predictor", None)
    with pytest.raises(mrg.MrgError, match=message):
        mrg.evaluate(deltanet_run, quiet=True, **options)


@pytest.mark.parametrize("version", [1, 2])
def test_a_run_of_an_earlier_format_is_evaluated_with_other_decoding(version):
    folder = Path(__file__).parents[1] / "formats" / str(version)
    result = mrg.evaluate(folder / "run", folder / "studies.csv", overrides={"search.max_tokens": 1}, quiet=True)
    assert result["studies"] == 2 and result["scores"]["bleu-2"]["value"] < 1e-3
