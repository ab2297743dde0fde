"""An existing file is replaced only with --overwrite, and a failed write leaves it whole."""

import json

import pytest
from click.testing import CliRunner

from mrg.cli import main
from mrg.core.prediction.predictor import Predictor
from tests.support import read_jsonl, read_rows

MINE = "Edited by hand. MACHINE DRAFT"


def run(*words):
    return CliRunner().invoke(main, list(map(str, words)))


@pytest.fixture
def commands(deltanet_run, phantom):
    film = read_rows(phantom)[0]["images"].split("|")[0]
    return lambda folder=deltanet_run.path: {
        "a.jsonl": ["generate", folder, "--data", phantom, "--split", "test", "--out"],
        "a.html": ["generate", folder, film, "--explain"],
        "a.txt": ["generate", folder, film, "--export"],
        "a.json": ["schema", "--out"],
    }


@pytest.mark.parametrize("name", ["a.jsonl", "a.html", "a.txt", "a.json"])
def test_a_file_is_refused_before_the_run_is_opened_and_replaced_with_leave(commands, tmp_path, name):
    (file := tmp_path / name).write_text(MINE)
    refused = run(*commands(tmp_path / "no-run")[name], file)
    assert refused.exit_code == 1 and "--overwrite" in refused.stderr and file.read_text() == MINE
    assert run(*commands()[name], file, "--overwrite").exit_code == 0
    assert "by hand" not in file.read_text() and list(tmp_path.iterdir()) == [file]


def test_resuming_does_not_take_a_users_file_for_half_a_line(commands, tmp_path):
    (file := tmp_path / "a.jsonl").write_text(MINE)
    assert "cannot be resumed" in run(*commands()["a.jsonl"], file, "--resume").stderr and file.read_text() == MINE

    edited = {"study_id": "edited", "report": MINE, "truncated": False}
    file.write_text(json.dumps(edited))
    assert run(*commands()["a.jsonl"], file, "--resume").exit_code == 0
    assert read_jsonl(file)[0] == edited and len(read_jsonl(file)) > 1


def test_the_old_drafts_stay_until_the_new_ones_are_whole(commands, tmp_path, monkeypatch):
    (file := tmp_path / "a.jsonl").write_text(MINE)
    predict, words = Predictor.predict, [*commands()["a.jsonl"], file, "--overwrite"]

    def failing(*given, **named):
        yield next(predict(*given, **named))
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(Predictor, "predict", failing)
        assert run(*words).exit_code != 0 and file.read_text() == MINE
    drafts = json.loads(run(*words, "--resume", "--json").stdout)["drafts"]
    assert len({row["study_id"] for row in read_jsonl(file)}) == drafts > 1 and list(tmp_path.iterdir()) == [file]


def test_two_outputs_may_not_share_a_name(commands, tmp_path):
    assert "two outputs" in run(*commands()["a.txt"], tmp_path / "a.txt", "--export", tmp_path / "a.txt").stderr
