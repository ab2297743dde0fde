"""MLflow on a local store, and Weights & Biases offline."""

import json
import os
import sys
from contextlib import suppress
from unittest.mock import patch

import pytest

from mrg import MrgError
from mrg.core.errors import install_extra
from mrg.core.registry.events import Events
from mrg.plugins.listeners.curves import loggable_settings

SECRET = "Zebediah"
RECIPE = {
    "decoder": {"use": "hub-lm", "prompt": SECRET, "layers": 2},
    "labelers": [{"use": "terms", "terms": [SECRET]}],
}
METRICS = {"scores": {"rules+/f1": {"value": 0.25}}, "findings": {SECRET: {}}, "warnings": [SECRET]}


@pytest.fixture(autouse=True)
def environment(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    others = {key: value for key, value in os.environ.items() if not key.startswith(("MLFLOW_", "WANDB_"))}
    with patch.dict(os.environ, others, clear=True):
        yield


def pretend_to_build(run, losses, resumed=False, finish=True):
    events = Events()
    with suppress(KeyboardInterrupt), events.building(run, RECIPE, 7, resumed):
        for epoch, loss in losses.items():
            print(SECRET)
            events.warn(SECRET)
            events.send.step_end(stage="write", epoch=epoch, step=10 * epoch, losses={"words": loss + 1}, lr=0.1)
            events.send.epoch_end(stage="write", epoch=epoch, losses={"words": loss}, validation={"b": None}, best=True)
        if not finish:
            raise KeyboardInterrupt
        events.send.evaluation_end(metrics=METRICS)


def files_with(text, folder):
    return [path for path in folder.rglob("*") if path.is_file() and text.encode() in path.read_bytes()]


def test_only_numbers_and_plugin_names_are_settings():
    settings = {"decoder.use": "hub-lm", "decoder.layers": 2, "labelers.0.use": "terms"}
    assert dict(loggable_settings(RECIPE)) == settings


def test_mlflow_gets_curves_and_no_text_and_a_resumed_build_continues_its_run(tmp_path):
    os.environ.update(MRG_MLFLOW="trial", MLFLOW_TRACKING_URI=f"sqlite:///{tmp_path / 'store.db'}")
    pretend_to_build(tmp_path / "a", {1: 9}, finish=False)
    pretend_to_build(tmp_path / "b", {1: 5}, finish=False)
    pretend_to_build(tmp_path / "a", {2: 8}, resumed=True)
    assert os.environ["MLFLOW_DISABLE_TELEMETRY"] == "true"
    client = sys.modules["mlflow"].MlflowClient()
    found = client.search_runs([client.get_experiment_by_name("trial").experiment_id])
    assert sorted((run.info.run_name, run.info.status) for run in found) == [("a", "FINISHED"), ("b", "FAILED")]
    (run,) = (run for run in found if run.info.run_name == "a")
    assert {m.step: m.value for m in client.get_metric_history(run.info.run_id, "write/loss/words")} == {1: 9, 2: 8}
    assert run.data.metrics == {"write/loss/words": 8, "write/step-loss/words": 9, "test/rules_/f1": 0.25}
    assert run.data.params["seed"] == "7"
    assert files_with("hub-lm", tmp_path) and not files_with(SECRET, tmp_path)


def test_a_store_that_mlflow_cannot_use_stops_the_build(tmp_path):
    os.environ.update(MRG_MLFLOW="trial", MLFLOW_TRACKING_URI="nonsense://store")
    with pytest.raises(MrgError, match=r"MLflow could not start a run.*nonsense"):
        pretend_to_build(tmp_path / "a", {})


def test_wandb_gets_curves_and_no_text(tmp_path, monkeypatch):
    os.environ.update(MRG_WANDB="trial", WANDB_MODE="offline")
    os.environ.update({f"WANDB_{kind}DIR": str(tmp_path) for kind in ("", "CACHE_", "CONFIG_", "DATA_")})
    monkeypatch.setattr(sys, "argv", ["mrg", SECRET])
    try:
        pretend_to_build(tmp_path / "a", {1: 9, 2: 8})
    finally:
        sys.modules["wandb"].teardown()
    assert os.environ["WANDB_ERROR_REPORTING"] == "false"
    records = list(wandb_records(*tmp_path.glob("wandb/offline-run-*/*.wandb")))

    def values(items):
        return {item.key or ".".join(item.nested_key): json.loads(item.value_json) for item in items}

    rows = [values(record.history.item) for record in records]
    assert {row["epoch"]: row["write/loss/words"] for row in rows if "epoch" in row} == {1: 9, 2: 8}
    assert {row["step"]: row["write/step-loss/words"] for row in rows if "step" in row} == {10: 10, 20: 9}
    assert values(item for record in records for item in record.summary.update)["test/rules+/f1"] == 0.25
    assert files_with("hub-lm", tmp_path) and not files_with(SECRET, tmp_path)


def wandb_records(path):
    """Read a short offline log: a header of 7 bytes, then records, each after 7 bytes that hold its length."""
    from wandb.proto.wandb_internal_pb2 import Record

    data, at = path.read_bytes(), 7
    while at < len(data):
        end = at + 7 + int.from_bytes(data[at + 4 : at + 6], "little")
        yield Record.FromString(data[at + 7 : end])
        at = end


@pytest.mark.parametrize("library", ["mlflow", "wandb"])
def test_asking_without_the_extra_stops_the_build(library, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, library, None)
    pretend_to_build(tmp_path / "unasked", {1: 9})
    os.environ[f"MRG_{library.upper()}"] = "trial"
    with pytest.raises(MrgError, match=f"MRG_{library.upper()} is set") as caught:
        pretend_to_build(tmp_path / "run", {})
    assert install_extra(library) in str(caught.value)
