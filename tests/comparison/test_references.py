"""Comparing runs, which know their data, their seed and their model."""

import json
import shutil

import pytest
import torch
from PIL import Image

from mrg.comparison import ablation as swapping
from mrg.core.batching.samples import ImageRef, Sample
from mrg.core.contracts.study import Study
from mrg.core.files import write_jsonl
from mrg.core.registry.events import Events
from mrg.core.runs.folder import RunFolder
from tests.support import predictions, read_jsonl, read_rows, write_rows

QUICK = ("--metric", "bleu", "--json")


@pytest.fixture
def baseline(build):
    return lambda name="constant", **options: build(recipe=f"baselines/{name}", tiny={}, **options).path


def test_seeds_form_one_system_and_swaps_show_what_is_read(deltanet_run, build, baseline, compare, tmp_path):
    runs = [deltanet_run, build(seed=1)]
    baseline("last-report", out=tmp_path / "more" / "last" / "seed-0")
    swaps = ("--swap", "images", "--swap", "priors", "--abnormal", "nodule")
    result = compare(*(run.path for run in runs), tmp_path / "more", "--out", tmp_path / "out", *swaps, *QUICK)
    assert result.exit_code == 0, result.output
    results = json.loads(result.stdout)
    systems = {system["name"]: system for system in results["systems"]}
    model, last = systems["deltanet"], systems["last"]
    own = [run.metrics["scores"]["bleu-1"]["value"] for run in runs]
    assert len(systems) == 2 and model["seeds"] == [0, 1] and model["spread"]["bleu-1"]["values"] == pytest.approx(own)
    assert model["scores"]["bleu-1"]["value"] == pytest.approx(sum(own) / 2)
    assert [len(curve["epochs"]) for curve in model["curves"]] == [3, 3]
    assert model["inputs"] == ["images", "prior.images", "prior.report"] and last["inputs"] == ["prior.report"]
    assert list(model["swapped"]) == ["images", "priors"] and list(last["swapped"]) == ["priors"]
    assert last["swapped"]["priors"]["changed"] > 0.5
    assert results["abnormal"]["definition"].endswith("own labels: nodule.")
    assert (tmp_path / "out" / "index.html").read_text("utf-8").count("<polyline") == 6


def test_a_swap_changes_one_input_and_takes_it_from_another_patient():
    def sample(name):
        return Sample(Study(name, name[0]), (ImageRef(name),), (Sample(Study(f"{name}-prior", name[0]), ()),))

    samples = [sample(name) for name in ("a1", "a2", "a3", "a4", "b1", "c1")]
    for own, images, priors in zip(
        samples, *(swapping.swapped(samples, swap) for swap in ("images", "priors")), strict=True
    ):
        assert images.priors == own.priors and images.images[0].digest[0] != own.study.patient
        assert priors.images == own.images and priors.priors[0].study.patient != own.study.patient
        assert images.study.id == priors.study.id == own.study.id


def test_without_a_swap_drafting_again_gives_the_run_s_drafts(deltanet_run, phantom, monkeypatch):
    monkeypatch.setattr(swapping, "swapped", lambda samples, swap: samples)
    ids, reports = zip(*((row["study_id"], row["report"]) for row in predictions(deltanet_run)), strict=True)
    again = swapping.draft_swapped(
        RunFolder(deltanet_run.path), phantom, ids, ["images"], torch.device("cpu"), Events()
    )
    assert again == {"images": list(reports)}


def test_runs_under_different_guards_are_said_to_be_so(baseline, compare, tmp_path):
    guarded, bare = baseline(), baseline(changes={"guards.copies.blank": False, "deidentifiers": []})
    rows = read_jsonl(guarded / "predictions.jsonl")
    kinds = [{"blanked": "", "identifier": ""}, {"identifier": ""}, {"no-prior": ""}, *[{}] * len(rows)]
    write_jsonl(guarded / "predictions.jsonl", [row | {"warnings": own} for row, own in zip(rows, kinds, strict=False)])
    out = tmp_path / "out"
    results = json.loads(
        compare(f"a={guarded}", f"b={bare}", f"c={bare}/predictions.jsonl", "--out", out, *QUICK).stdout
    )
    assert list(results["differing_conditions"]) == ["guards", "deidentifiers"]
    assert {'"blank": true' in key: names for key, names in results["differing_conditions"]["guards"].items()} == {
        True: ["a"],
        False: ["b"],
    }
    assert [each["conditions"] and each["conditions"]["changed"] for each in results["systems"]] == [[2], [0], None]
    for name in ("results.md", "results.tex", "index.html"):
        text = (out / name).read_text("utf-8")
        assert (
            "different conditions" in text
            and "statements for a; mrg-toolkit:copies" in text
            and f"a guard changed: a 2 of {len(rows)}; b 0 of" in text
        )
    alike = compare(f"a={bare}", f"b={bare}", "--out", tmp_path / "alike", "--metric", "bleu").stdout
    assert "different conditions" not in alike and "No guard changed" in alike


def test_no_file_of_a_comparison_names_a_training_study(deltanet_run, compare, phantom, tmp_path):
    run = shutil.copytree(deltanet_run.path, tmp_path / "run")
    trained = [row["study_id"] for row in read_rows(phantom) if row["split"] == "train"]
    write_jsonl(run / "predictions.jsonl", [row | {"priors": trained[:2]} for row in predictions(deltanet_run)])
    printed = compare(run, "--out", tmp_path / "out", *QUICK).stdout
    texts = [printed, *(file.read_text("utf-8") for file in (tmp_path / "out").rglob("*") if file.is_file())]
    assert len(texts) == 10 and not [id for id in trained for text in texts if id in text]


def test_a_run_that_was_built_to_overfit_is_refused(baseline, mrg, tmp_path):
    folder = RunFolder(shutil.copytree(baseline(), tmp_path / "overfitted"))
    folder.record.write_text(json.dumps(json.loads(folder.record.read_bytes()) | {"overfit": 4}))
    for command in (["score"], ["compare", "--out", tmp_path / "out"]):
        assert "was built to overfit, and has no test drafts" in mrg(*command, folder.path).stderr


def test_runs_with_other_references_are_refused(baseline, compare, phantom, tmp_path):
    rows = [row | {"findings": row["report"], "impression": "Stable."} for row in read_rows(phantom)]
    data = write_rows(tmp_path / "sections.csv", rows)
    findings, impression = (baseline(changes={"data.target": each}, data=data) for each in ("findings", "impression"))
    result = compare(findings, impression, "--out", tmp_path / "out")
    assert result.exit_code == 1 and "Its target is 'impression'" in result.stderr
    write_rows(data, [row | {"findings": "Rewritten."} for row in rows])
    assert "have changed since" in compare(findings, "--out", tmp_path / "out").stderr
    shutil.move(data, tmp_path / "moved.csv")
    assert "Say where it is with --data" in compare(findings, "--out", tmp_path / "out").stderr


def test_other_studies_are_compared_only_on_request(baseline, compare, phantom, tmp_path):
    rows = read_rows(phantom)
    rows.remove([row for row in rows if row["split"] == "test"][-1])
    runs = baseline(), baseline(data=write_rows(tmp_path / "fewer.csv", rows))
    assert "--shared-studies" in compare(*runs, "--out", tmp_path / "out").stderr
    result = compare(*runs, "--out", tmp_path / "out", "--shared-studies", "--metric", "bleu")
    assert "not every system drafted them: 1." in result.stdout


def test_runs_are_scored_again_without_near_duplicates(phantom, baseline, compare, mrg, tmp_path):
    rows = [{key: value for key, value in row.items() if key != "synthetic"} for row in read_rows(phantom)]
    train, test = ([row for row in rows if row["split"] == split] for split in ("train", "test"))
    for row in rows:
        row |= {"images": row["images"].split("|")[0], "views": ""}
    Image.open(train[0]["images"]).convert("L").save(tmp_path / "copy.jpg", quality=95)
    test[0] |= {"images": str(tmp_path / "copy.jpg"), "report": train[0]["report"]}
    pixels = {"encoders.image.name": "resnet18", "encoders.image.weights": "none", "encoders.image.size": 32}
    run = baseline("nearest", data=write_rows(tmp_path / "studies.csv", rows), changes=pixels)
    flagged = [row for row in map(json.loads, (run / "splits.jsonl").open()) if row.get("near_duplicate")]
    assert test[0]["study_id"] in [row["study_id"] for row in flagged]
    own = json.loads((run / "metrics.json").read_bytes())["without_near_duplicates"]
    assert own["studies"] == len(test) - sum(row["split"] == "test" for row in flagged)
    assert 'id="without-near-duplicates"' in (run / "report.html").read_text(encoding="utf-8")
    assert f"Without near-duplicates ({own['studies']} of {len(test)})" in mrg("score", run).stdout
    (system,) = json.loads(compare(run, "--out", tmp_path / "out", *QUICK).stdout)["systems"]
    assert system["without_near_duplicates"]["bleu-1"]["value"] == pytest.approx(own["scores"]["bleu-1"]["value"])
    assert system["scores"]["bleu-1"]["value"] > own["scores"]["bleu-1"]["value"]


@pytest.mark.parametrize(
    ("heading", "version", "is_scored"), [("FINDINGS: ", 2, True), ("FINDINGS: ", 3, False), ("", 2, False)]
)
def test_other_references_are_allowed_only_where_a_stored_run_split_reports_by_other_rules(
    baseline, compare, tmp_path, heading, version, is_scored
):
    splits = enumerate(["train", "train", "val", "test", "test"])
    rows = [{"study_id": f"s{n}", "split": split, "report": f"{heading}The lungs are clear."} for n, split in splits]
    folder = RunFolder(baseline(data=write_rows(tmp_path / "d.csv", rows)))
    for path, change in ((folder.record, {"format": version}), (folder.metrics, {"fingerprint": "other"})):
        path.write_text(json.dumps(json.loads(path.read_bytes()) | change))
    result = compare(folder.path, "--out", tmp_path / "out", *QUICK)
    assert (result.exit_code == 0) == is_scored
    assert ("by other rules" if is_scored else "have changed since") in result.output
