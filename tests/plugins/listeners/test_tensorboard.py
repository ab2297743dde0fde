import subprocess
import sys

import pytest
from tensorboard.backend.event_processing.plugin_event_accumulator import EventAccumulator
from tensorboard.util.tensor_util import make_ndarray

from mrg import MrgError
from mrg.core.errors import install_extra
from mrg.core.registry.events import Events
from tests.support import read_jsonl


def curves(folder):
    events = EventAccumulator(str(folder)).Reload()
    return {
        tag: {event.step: make_ndarray(event.tensor_proto).item() for event in events.Tensors(tag)}
        for tag in events.Tags()["tensors"]
    }


@pytest.fixture
def board(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MRG_TENSORBOARD", "board")
    return tmp_path / "board"


def pretend_to_build(run, losses, resumed=False):
    events = Events()
    with events.building(run, {}, 0, resumed):
        for epoch, loss in losses.items():
            events.send.epoch_end(stage="write", epoch=epoch, losses={"words": loss}, validation={}, best=True)


def test_the_curves_are_those_of_the_runs_log(board, build):
    run = build({"stages.write.epochs": 2, "search.max_tokens": 8})
    epochs = [row for row in read_jsonl(run.path / "log.jsonl") if row["event"] == "epoch_end"]
    found = curves(board / run.path.name)
    assert [row["epoch"] for row in epochs] == [1, 2]
    assert found["write/loss/decoder.words"] == pytest.approx(
        {r["epoch"]: r["losses"]["decoder.words"] for r in epochs}
    )
    assert found["write/validation/bleu-4"] == pytest.approx({r["epoch"]: r["validation"]["bleu-4"] for r in epochs})
    assert found["test/rouge-l"] == pytest.approx({0: run.metrics["scores"]["rouge-l"]["value"]})


def test_runs_are_kept_apart_and_a_curve_goes_on_only_when_resumed(board, tmp_path):
    for recipe, resumed in (("a", True), ("b", False)):
        pretend_to_build(tmp_path / recipe / "seed-0", {1: 9, 2: 8})
        pretend_to_build(tmp_path / recipe / "seed-0", {3: 7} if resumed else {1: 5}, resumed)
    assert curves(board / "a" / "seed-0") == {"write/loss/words": {1: 9, 2: 8, 3: 7}}
    assert curves(board / "b" / "seed-0") == {"write/loss/words": {1: 5}}


def test_asking_without_the_extra_stops_the_build(board, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "torch.utils.tensorboard", None)
    with pytest.raises(MrgError, match="MRG_TENSORBOARD is set") as caught:
        pretend_to_build(tmp_path / "run", {})
    assert install_extra("tensorboard") in str(caught.value)  # A plugin may not import it, so it has a copy.


def test_a_file_in_the_folders_place_stops_the_build(board, tmp_path):
    board.touch()
    with pytest.raises(MrgError, match="MRG_TENSORBOARD must name a folder"):
        pretend_to_build(tmp_path / "run", {})


def test_unasked_it_imports_nothing_heavy(monkeypatch):
    monkeypatch.delenv("MRG_TENSORBOARD", raising=False)
    code = (
        "import sys, pathlib; from mrg.core.registry.events import Events\n"
        "with Events().building(pathlib.Path('run'), {}, 0, False): pass\n"
        "print({'mrg.plugins.listeners.tensorboard', 'tensorboard', 'torch', 'mlflow', 'wandb'} & set(sys.modules))"
    )
    printed = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert printed.strip() == "{'mrg.plugins.listeners.tensorboard'}"
