"""Getting inside a model from Python, and overfitting a few studies."""

import json
from itertools import islice

import pytest
import torch
from click.testing import CliRunner

import mrg
from mrg.cli import main
from tests.support import TINY_DELTANET, TINY_THREE_MODULE, as_flags, predictions, read_rows


@pytest.fixture
def three_module(phantom):
    return mrg.assemble("three-module", phantom, overrides=TINY_THREE_MODULE, device="cpu", quiet=True)


def weights(module):
    return torch.cat([parameter.detach().flatten() for parameter in module.parameters()])


def test_a_step_lowers_the_losses_that_a_forward_pass_shows(three_module):
    stage = three_module.stage("write")
    batch = next(stage.batches(4))
    output = stage.forward(batch)
    assert list(output.losses) == ["disease.states", "decoder.words"] and output.losses["decoder.words"].requires_grad
    assert output.memories["image.images"].axes == ("view", "patch") and len(batch.targets.reports) == 4
    *_, last = (stage.step(batch) for _ in range(15))
    assert all(last[name] < 0.9 * loss.item() for name, loss in output.losses.items())


def test_each_stage_trains_its_own_components_whatever_came_before(three_module):
    parts = three_module.model.parts
    for name, trained in (("interpret", {"interpreter"}), ("refine", {"history", "disease", "plan", "decoder"})) * 2:
        stage, before = three_module.stage(name), {key: weights(part) for key, part in parts.items()}
        for batch in islice(stage.batches(), 2):
            stage.step(batch)
        assert {key for key, part in parts.items() if not torch.equal(before[key], weights(part))} == trained


def test_a_mistyped_name_leaves_the_stage_open_and_a_closed_one_says_so(three_module):
    stage = three_module.stage(three_module.stages[-1])
    with pytest.raises(mrg.MrgError):
        three_module.stage("typo")
    batch = next(stage.batches(2))
    assert stage.step(batch) and not next(three_module.model.parts["interpreter"].parameters()).requires_grad
    three_module.stage("write")
    with pytest.raises(mrg.MrgError, match="'refine' was closed"):
        stage.step(batch)


def test_it_drafts_no_test_study_and_names_the_stages(three_module, phantom):
    reports = {row["study_id"]: row["report"] for row in read_rows(phantom) if row["split"] == "val"}
    drafts = three_module.draft(studies=2)
    assert len(drafts) == 2 and all(draft.report and draft.reference == reports[draft.study_id] for draft in drafts)
    with pytest.raises(mrg.MrgError, match="does not draft the split 'test'"):
        three_module.draft("test")
    with pytest.raises(mrg.MrgError, match="Did you mean 'write'"):
        three_module.stage("writ")


def test_assembling_with_a_fitted_retriever_writes_no_run(phantom, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    experiment = mrg.assemble("deltanet", phantom, overrides=TINY_DELTANET | {"retriever": "ridge"}, quiet=True)
    assert next(experiment.stage("write").batches()).inputs.same_patient.ge(0).any() and not list(tmp_path.iterdir())


def test_overfitting_learns_its_studies_and_is_never_taken_for_a_result(phantom, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    words = ["build", "--recipe", "deltanet", "--data", str(phantom), "--overfit", "4", *as_flags(TINY_DELTANET)]
    result = CliRunner().invoke(main, words)
    assert result.exit_code == 0 and "On the 4 studies that it was trained on" in result.output, result.output
    run = mrg.load("runs/deltanet-overfit")
    train = {row["study_id"] for row in read_rows(phantom) if row["split"] == "train"}
    assert len(predictions(run)) == 4 and {row["study_id"] for row in predictions(run)} < train
    assert (
        run.metrics["split"] == "train"
        and run.metrics["scores"]["bleu-4"]["value"] > 0.8
        and run.metrics["repeated"] > 1
    )
    assert json.loads((run.path / "run.json").read_text())["overfit"] == 4
    for command in (["share", str(run.path), "--out", "shared"], ["compare", str(run.path), "--out", "compared"]):
        assert CliRunner().invoke(main, command).exit_code == 1
    for use in (
        lambda: run.generate(read_rows(phantom)[0]["images"].split("|")[0]),
        lambda: mrg.assemble("deltanet", phantom, overrides=TINY_DELTANET | {"init_from": str(run.path)}),
    ):
        with pytest.raises(mrg.MrgError, match="by heart"):
            use()
    with pytest.raises(mrg.MrgError, match="another --overfit"):
        mrg.build("deltanet", phantom, run.path, overrides=TINY_DELTANET, resume=True, quiet=True)


@pytest.mark.parametrize(("count", "says"), [(1, "two or more"), (10_000, "too few")])
def test_a_count_that_cannot_be_overfitted_is_refused(phantom, tmp_path, count, says):
    with pytest.raises(mrg.MrgError, match=says):
        mrg.build("deltanet", phantom, tmp_path / "run", overrides=TINY_DELTANET, overfit=count, quiet=True)
