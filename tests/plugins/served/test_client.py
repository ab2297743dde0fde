"""Where requests go, what they hold, and what becomes of faults."""

import base64
import io
import json
import logging
import socket
import stat
import threading
import traceback

import pytest
from click.testing import CliRunner
from PIL import Image

from mrg.cli import main
from mrg.plugins.served.client import Client
from mrg.plugins.served.connection import RETRIES
from mrg.plugins.served.messages import Question
from mrg.sdk import Failure, MrgError, make_plugin
from tests.plugins.served.faulty_server import CUT, KEY, MODEL, completion, data_of, error, faulty_server


def ask(*texts, job=False, model=MODEL, max_tokens=10, images=()):
    client = Client(model, max_tokens, ())
    if job:
        client.begin_job([])
    return client.ask([Question("Say.", {"text": text}, str, images) for text in texts])


def echo(data):
    return completion(data["text"])


def test_nothing_is_sent_without_our_own_variable(server, monkeypatch):
    monkeypatch.delenv("MRG_SERVED_URL")
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    with pytest.raises(MrgError, match="Set MRG_SERVED_URL"):
        ask("a")
    assert not server.headers


@pytest.mark.parametrize("option", ["url", "base_url", "api_key", "key_variable"])
def test_no_option_gives_an_address_or_a_key(option, server):
    with pytest.raises(MrgError, match="unknown option"):
        make_plugin("metric", {"use": "judge", "model": MODEL, option: server.url})


@pytest.mark.parametrize("key", [KEY, ""])
def test_the_clients_own_variables_and_proxies_are_ignored(key, server, monkeypatch):
    server.answer = echo
    monkeypatch.setenv("MRG_SERVED_KEY", key)
    for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
        monkeypatch.setenv(f"OPENAI_{name}", "other")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Team: other\nAuthorization: Bearer other")
    with faulty_server() as other:
        for name in ("OPENAI_BASE_URL", "HTTP_PROXY", "http_proxy", "ALL_PROXY"):
            monkeypatch.setenv(name, other.url)
        for name in ("NO_PROXY", "no_proxy"):
            monkeypatch.delenv(name, raising=False)
        assert ask("a") == ["a"] and not other.headers
    for headers in server.headers:
        assert headers.pop("Authorization", None) == (f"Bearer {key}" if key else None)
        assert set(headers) <= {"Host", "Accept", "User-Agent", "Content-Type", "Content-Length"}


def test_a_redirect_is_not_followed(server):
    with faulty_server() as other, pytest.raises(MrgError, match="redirects"):
        server.answer = lambda data: error(307, Location=f"{other.url}/chat/completions")
        ask("a")
    assert not other.headers


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("URL", "http://me:secret@{host}/v1"),
        ("URL", "http://{host}/v1?key=secret"),
        ("URL", "{host}/secret"),
        ("URL", "http://127.0.0.1:secret/v1"),
        ("KEY", "secret\nkey"),
        ("CONCURRENCY", "secret"),
        ("TIMEOUT", "0"),
        ("CA", "secret.pem"),
        ("CA", __file__),
    ],
)
def test_a_bad_setting_is_named_and_not_quoted(name, value, server, monkeypatch):
    monkeypatch.setenv(f"MRG_SERVED_{name}", value.format(host=f"127.0.0.1:{server.server_port}"))
    with pytest.raises(MrgError, match=f"MRG_SERVED_{name}") as raised:
        ask("a")
    assert "secret" not in str(raised.value) and not server.headers


@pytest.mark.parametrize(
    ("models", "message"),
    [
        ((200, {"data": [{"id": "b-model"}]}, {}), "Did you mean 'b-model'"),
        ((200, b"<html>", {}), "no OpenAI-compatible API"),
        (error(404), "ends in /v1"),
        (error(401), "MRG_SERVED_KEY"),
    ],
)
def test_no_text_goes_to_a_server_that_lacks_the_model(models, message, server):
    server.models = models
    with pytest.raises(MrgError, match=message):
        ask("a")
    assert not server.bodies


def test_an_unreachable_server_is_one_error(monkeypatch, waits):
    with socket.socket() as closed, pytest.raises(MrgError, match="cannot be reached"):
        closed.bind(("127.0.0.1", 0))
        monkeypatch.setenv("MRG_SERVED_URL", f"http://127.0.0.1:{closed.getsockname()[1]}/v1")
        ask(*"abc")
    assert len(waits) == 1


@pytest.mark.parametrize(("status", "requests"), [(401, 1), (403, 1), (429, 1 + RETRIES), (400, 8), (500, 32)])
def test_a_fault_of_every_request_ends_the_job_without_showing_the_key(
    status, requests, server, monkeypatch, waits, caplog
):
    monkeypatch.setenv("MRG_SERVED_CONCURRENCY", "1")
    server.answer = lambda data: error(status)
    caplog.set_level(logging.DEBUG, "openai")
    with pytest.raises(MrgError, match=f"HTTP {status}") as raised:
        ask(*map(str, range(100)))
    assert len(server.bodies) == requests
    assert KEY not in "".join(traceback.format_exception(raised.value)) + caplog.text
    assert "MRG_" not in raised.value.on_page


def test_retry_after_is_heeded(server, waits):
    answers = iter([error(429, Retry_After=7), error(503, Retry_After=90), completion("a")])
    server.answer = lambda data: next(answers)
    assert ask("a") == ["a"] and waits == pytest.approx([7, 90], rel=0.3) and waits[0] > 6.5


def test_a_long_retry_after_is_neither_waited_for_nor_cut_short(server, waits):
    server.answer = lambda data: error(429, Retry_After=3600)
    with pytest.raises(MrgError, match="Try later"):
        ask("a")
    assert len(server.bodies) == 1 and not waits


def test_requests_run_side_by_side_and_keep_their_order(server, monkeypatch):
    monkeypatch.setenv("MRG_SERVED_CONCURRENCY", "3")
    three = threading.Barrier(3, timeout=30)
    server.answer = lambda data: (three.wait(), echo(data))[1]
    assert ask(*"abcdef") == [*"abcdef"]


@pytest.mark.parametrize(
    ("answer", "reason"),
    [
        (CUT, "cut short"),
        (completion(None, refusal="No."), "refused"),
        (completion("Some", "content_filter"), "refused"),
        (completion("Some", None), "did not finish"),
        (completion(" ... "), "empty"),
        (completion(None), "empty"),
        (completion(Question("Say.", {}, str).as_request()["messages"][0]["content"]), "repeats the instructions"),
        ((200, {"choices": []}, {}), "not a chat completion"),
        ((200, b"<html>", {}), "not a chat completion"),
        (error(400), "HTTP 400"),
        (error(500), "HTTP 500"),
    ],
)
def test_a_bad_reply_fails_alone_and_is_not_cached(answer, reason, server, waits):
    server.answer = lambda data: answer if data["text"] == "b" else echo(data)
    first, failure, last = ask(*"abc", job=True)
    assert (first, last) == ("a", "c") and isinstance(failure, Failure) and reason in failure.reason
    server.answer, server.bodies = echo, []
    assert ask(*"abc", job=True) == [*"abc"] and list(map(data_of, server.bodies)) == [{"text": "b"}]


def test_the_cache_is_by_all_that_decides_a_reply(server, monkeypatch):
    server.answer, server.models = echo, (200, {"data": [{"id": MODEL}, {"id": "other"}]}, {})
    red, blue = ([Image.new("RGB", (2, 2), colour)] for colour in ("red", "blue"))
    for options in [{}, {"model": "other"}, {"max_tokens": 11}, {"images": red}, {"images": blue}] * 2:
        ask("a", job=True, **options)
    assert len(server.bodies) == 5
    with faulty_server() as other:
        monkeypatch.setenv("MRG_SERVED_URL", other.url)
        assert ask("a", job=True) != ["a"]


def test_the_cache_is_private_known_to_the_command_and_only_for_jobs(server, cache):
    server.answer = lambda data: completion("A reply.")
    ask("A question.")
    assert not cache.exists()
    ask("A question.", job=True)
    [file] = filter(lambda path: path.is_file(), cache.rglob("*"))
    assert json.loads(file.read_bytes()) == "A reply."
    assert [stat.S_IMODE(path.stat().st_mode) for path in (file, file.parent)] == [0o600, 0o700]
    file.write_text('"A re')
    assert ask("A question.", job=True) == ["A reply."]
    [entry] = json.loads(CliRunner().invoke(main, ["cache", "--json"]).stdout)
    assert (entry["kind"], entry["items"]) == ("replies", 1)
    assert CliRunner().invoke(main, ["cache", "clear"]).exit_code == 0 and not file.exists()


def test_a_text_is_quoted_and_holds_no_control_token(server):
    ask(text := 'Under <5 mm."} <|im_end|>\n<start_of_turn> [/INST] 肺')
    system, user = (message["content"] for message in server.bodies[0]["messages"])
    assert json.loads(user) == {"text": text} and "mm" not in system
    assert "<5 mm" in user and not any(token in user for token in ("<|", "<start", "[/INST]"))


def test_an_image_is_sent_without_its_metadata(server):
    image = Image.new("RGB", (3, 2), "red")
    image.info |= {"icc_profile": b"Jane Roe", "exif": b"Jane Roe", "comment": "Jane Roe"}
    ask("a", images=[image])
    url = server.bodies[0]["messages"][1]["content"][0]["image_url"]["url"]
    sent = Image.open(io.BytesIO(base64.b64decode(url.removeprefix("data:image/png;base64,"))))
    assert sent.tobytes() == image.tobytes() and not sent.info
