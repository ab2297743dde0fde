"""`mrg serve`."""

import re
import socket
import sys
import threading

import httpx
import pytest
import uvicorn
from click.testing import CliRunner

from mrg.cli import main
from mrg.reviews.log import read_log
from tests.support import predictions

TOKEN = "a-token-for-these-tests"


def serve(*words, token=None):
    return CliRunner().invoke(main, ["serve", *map(str, words)], env={"MRG_TOKEN": token})


@pytest.mark.parametrize(
    ("words", "token", "message"),
    [
        ([], "", "16 or more"),
        ([], "short", "16 or more"),
        ([], "a token with spaces in it", "no spaces"),
        (["--token-file", "absent"], TOKEN, "Cannot read absent"),
    ],
)
def test_it_does_not_listen_with_a_bad_token(words, token, message, monkeypatch):
    monkeypatch.setattr(socket, "create_server", lambda *_, **__: pytest.fail("It listened."))
    result = serve("run", *words, token=token)
    assert result.exit_code == 1 and message in result.stderr


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "fastapi", None)
    assert 'pip install ".[serve]"' in serve("run").stderr


def test_a_port_in_use_is_named_before_the_run_is_opened():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "Choose another --host or --port" in serve("no-run", "--port", taken.getsockname()[1]).stderr


@pytest.fixture
def once_serving(monkeypatch):
    """Registers a function that gets a client of the command's server, which is then stopped as by Ctrl+C."""
    run = uvicorn.Server.run

    def once_serving(ask):
        def run_and_ask(server, sockets):
            url = "http://{}:{}".format(*sockets[0].getsockname())
            (thread := threading.Thread(target=run, args=(server, sockets))).start()
            try:
                with httpx.Client(base_url=url, timeout=60, trust_env=False) as client:
                    ask(client)
            finally:
                server.should_exit = True
                thread.join()
            raise KeyboardInterrupt

        monkeypatch.setattr(uvicorn.Server, "run", run_and_ask)

    return once_serving


def test_its_options_reach_the_server(deltanet_run, upload, tmp_path, once_serving):
    (tmp_path / "token").write_text(f"{TOKEN}\r\n", encoding="utf-8-sig")
    seen = {}

    @once_serving
    def ask(client):
        seen["url"] = str(client.base_url)
        seen["without"] = client.get("/api/about").status_code
        client.headers["Authorization"] = f"Bearer {TOKEN}"
        seen["limit"] = client.get("/api/about").json()["upload_bytes"]
        seen["similar"] = bool(client.post("/api/draft", files=upload).json()["priors"])

    options = ["--port", 0, "--token-file", tmp_path / "token", "--max-upload-mb", 3, "--show-similar"]
    result = serve(deltanet_run.path, *options, "--review-log", tmp_path / "log")
    assert read_log(tmp_path / "log").never_exported == 1
    assert result.exit_code == 0 and seen["url"] in result.stdout and TOKEN not in result.output
    assert seen.pop("url").startswith("http://127.0.0.1:") and seen == {"without": 401, "limit": 3e6, "similar": True}


def test_by_default_it_prints_a_new_token_in_its_link_and_hides_similar_cases(deltanet_run, upload, once_serving):
    tokens, seen = [], []

    @once_serving
    def ask(client):
        link = sys.stdout.buffer.getvalue().decode().split()[-1]
        tokens.append(re.fullmatch(rf"{client.base_url}/\?token=([\w-]{{32,}})", link)[1])
        seen.append(client.post("/api/draft", files=upload).status_code)
        client.headers["Authorization"] = f"Bearer {tokens[-1]}"
        seen.append(client.post("/api/draft", files=upload).json()["priors"])

    assert [serve(deltanet_run.path, "--port", 0).exit_code for _ in range(2)] == [0, 0]
    assert seen == [401, []] * 2 and tokens[0] != tokens[1]


def test_the_api_gives_confidences_and_withholds_below_a_level(squares, squares_run, deltanet_run, once_serving):
    drafts = sorted(predictions(squares_run), key=lambda each: each["confidence"])
    low, high, answers = drafts[0], drafts[-1], []

    @once_serving
    def ask(client):
        client.headers["Authorization"] = f"Bearer {TOKEN}"
        for each in (low, high):
            film = squares[0].with_name(f"{each['study_id']}.png")
            answers.append(client.post("/api/draft", files={"images": (film.name, film.read_bytes())}).json())

    level = (low["confidence"] + high["confidence"]) / 2
    assert serve(squares_run.path, "--port", 0, "--min-confidence", level, token=TOKEN).exit_code == 0
    assert [[answer[key] for key in ("withheld", "report", "confidence", "sentences")] for answer in answers] == [
        [True, "", low["confidence"], []],
        [False, high["report"], high["confidence"], high["sentences"]],
    ]
    assert answers[0]["findings"] == answers[0]["omitted"] == []
    assert answers[1]["findings"] == high["findings"] != []
    assert "gives no confidence" in serve(deltanet_run.path, "--port", 0, "--min-confidence", 0.5).stderr
