import json

import pytest
import torch
from safetensors.torch import load_file

from mrg import MrgError
from mrg.core.batching import features
from mrg.core.training.checkpoint import Checkpoint
from mrg.core.training.step import TrainingStep, only_training, set_modes
from mrg.core.training.validation import Validator
from tests.support import TINY_THREE_MODULE, Workbench, experiment, predictions, read_jsonl


@pytest.fixture
def bench(phantom):
    return Workbench(experiment(phantom, recipe="three-module", tiny=TINY_THREE_MODULE))


def test_training_stops_early_and_keeps_the_best_checkpoint(build, monkeypatch):
    merits, seen = iter([0.1, 0.5, 0.2, 0.5, 0.9]), []

    def scripted(_validator, generator, _stage):
        seen.append(generator.model.parts["decoder"].w_p.weight.detach().clone())
        return next(merits), {}

    monkeypatch.setattr(Validator, "validate", scripted)
    run = build({"stages.write.epochs": 9, "stages.write.patience": 2})
    record = json.loads((run.path / "run.json").read_text())["stages"]["write"]
    assert (record["epochs"], record["best_epoch"]) == (4, 2)
    kept = load_file(run.path / "weights.safetensors")["part-decoder.w_p.weight"]
    assert [torch.equal(kept, each) for each in seen] == [False, True, False, False]


def test_a_loss_that_is_not_finite_stops_the_build(build):
    with pytest.raises(MrgError, match="stopped being finite in epoch 1"):
        build({"stages.write.lr": 1e30, "stages.write.clip": 0})


def test_an_encoder_that_is_not_frozen_trains(build):
    shape = {"retriever": "history", "stages.write.epochs": 1}
    frozen, tuned = (build(shape | {"encoders.image.frozen": each}).path for each in (True, False))
    first, second = (load_file(p / "weights.safetensors")["part-image.trunk.conv1.weight"] for p in (frozen, tuned))
    assert 0 < (first - second).abs().max() < 0.5


def test_the_interpreters_stage_opens_no_image(bench, monkeypatch):
    monkeypatch.setattr(features, "read_image", lambda path: pytest.fail(f"{path} was opened"))
    losses = bench.losses(bench.recipe.stages["interpret"], bench.first(4))
    assert list(losses) == ["interpreter.reports"]


def test_the_frozen_interpreters_gradient_reaches_the_generator(bench):
    model, stage = bench.model, bench.recipe.stages["refine"]
    with only_training(model, bench.recipe.trained(stage)):
        set_modes(model, bench.recipe.trained(stage))
        bench.losses(stage, bench.first(4))["interpreter.drafts"].backward()
    assert all(parameter.grad.any() for parameter in model.parts["decoder"].parameters())
    assert all(parameter.grad is None for parameter in model.parts["interpreter"].parameters())
    assert model.parts["decoder"].training and not model.parts["interpreter"].training


def test_the_frozen_interpreters_weights_do_not_move(build):
    runs = [build(changes, recipe="three-module", tiny=TINY_THREE_MODULE) for changes in ({}, {"stages.refine": None})]
    refined, plain = (load_file(run.path / "weights.safetensors") for run in runs)
    moved = {name.partition(".")[0] for name in plain if not torch.equal(plain[name], refined[name])}
    assert moved == {"part-history", "part-disease", "part-plan", "part-decoder"}


def test_drafts_flag_where_the_interpreter_and_the_checklist_disagree(build):
    without_plan = {"fusions.disease.threshold": 0.2, "fusions.plan": None, "decoder.reads": ["disease"]}
    tiny = {key: value for key, value in TINY_THREE_MODULE.items() if key != "fusions.plan.width"}
    run = build(without_plan, recipe="three-module", tiny=tiny)
    rows = predictions(run)
    for row in rows:
        (read,) = run._predictor.ensemble.interpret([row["report"]]).tolist()
        pairs = zip(row["checklist"].items(), read, strict=True)
        assert row["disagreements"] == [topic for (topic, p), q in pairs if (p > 0.2) != (q > 0.5)]
    assert any(row["disagreements"] for row in rows)
    assert set(run.metrics["classifier"]["auc"]) <= set(rows[0]["checklist"])


def logged(run, event):
    return [row for row in read_jsonl(run.path / "log.jsonl") if row["event"] == event]


def test_losses_are_logged_by_step(build):
    run = build({"stages.write.log_steps": 1, "stages.write.epochs": 2})
    steps, epochs = logged(run, "step_end"), logged(run, "epoch_end")
    assert [row["step"] for row in steps] == list(range(1, len(steps) + 1)) and len(steps) > 10
    for epoch in epochs:
        own = [row["losses"]["decoder.words"] for row in steps if row["epoch"] == epoch["epoch"]]
        assert sum(own) / len(own) == pytest.approx(epoch["losses"]["decoder.words"])


def test_a_build_resumes_within_an_epoch_as_if_unbroken(build, deltanet_run, tmp_path, monkeypatch):
    """Dropout is on, so the random state must be restored too."""
    taken, step = [], TrainingStep.__call__

    def stop_at_the_fifth(self, *given):
        taken.append(None)
        if len(taken) == 5:
            raise KeyboardInterrupt
        return step(self, *given)

    monkeypatch.setattr(TrainingStep, "__call__", stop_at_the_fifth)
    with pytest.raises(KeyboardInterrupt):
        build({"stages.write.checkpoint_steps": 3}, out=tmp_path / "run")
    assert Checkpoint.load(tmp_path / "run" / "checkpoint.safetensors").progress.steps == 3
    resumed = build(out=tmp_path / "run", resume=True)
    steps = 3 * -(-json.loads((resumed.path / "run.json").read_text())["data"]["splits"]["train"] // 4)
    assert len(taken) == 5 + steps - 3
    runs = resumed, deltanet_run
    torch.testing.assert_close(*(load_file(run.path / "weights.safetensors") for run in runs), atol=0, rtol=0)
    first, second = ([row["losses"] for row in logged(run, "epoch_end")] for run in runs)
    assert first == second


def test_the_loss_scale_of_fp16_is_checkpointed_and_restored(build, tmp_path, monkeypatch):
    scalers, save = [], Checkpoint.save

    def growing(device, enabled):
        scalers.append(torch.amp.grad_scaler.GradScaler(device, init_scale=2.0, growth_interval=2))
        return scalers[-1]

    def save_then_stop(self, path):
        save(self, path)
        raise KeyboardInterrupt

    monkeypatch.setattr(torch.amp, "GradScaler", growing)
    monkeypatch.setattr(Checkpoint, "save", save_then_stop)
    for _ in range(2):
        with pytest.raises(KeyboardInterrupt):
            build({"stages.write.checkpoint_steps": 3}, out=tmp_path / "run", resume=True)
    assert [scaler.get_scale() for scaler in scalers] == [4, 16]


def test_a_large_validation_split_is_sampled_alike_for_every_seed(build, monkeypatch):
    seen, validate = [], Validator.validate

    def noting(self, *given):
        seen.append([sample.study.id for sample in self.dataset.samples])
        return validate(self, *given)

    monkeypatch.setattr(Validator, "validate", noting)
    _, run = (build({"val_studies": 2, "stages.write.epochs": 1}, seed=seed) for seed in (0, 1))
    data = json.loads((run.path / "run.json").read_text())["data"]
    assert seen[0] == seen[1] and len(seen[0]) == data["validated"] == 2 < data["splits"]["val"]
