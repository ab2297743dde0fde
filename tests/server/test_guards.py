import socket
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from mrg.server import drafter
from mrg.server.settings import Settings

TOKEN = "a-token-for-these-tests"


@pytest.mark.parametrize(
    ("host", "status"),
    [
        ("localhost:9000", 200),
        ("LOCALHOST", 200),
        ("[::1]:9000", 200),
        ("other.example", 403),
        ("localhost.other.example", 403),
        ("127.0.0.1.other.example", 403),
        ("other.example@localhost", 403),
        ("192.0.2.1", 403),
    ],
)
def test_a_foreign_host_is_refused(client, host, status):
    assert [client.get(path, headers={"Host": host}).status_code for path in ("/", "/api/about")] == [status] * 2


def test_beyond_loopback_it_answers_to_addresses_and_its_own_names():
    settings = Settings("0.0.0.0", names=("Reports.example",), token=TOKEN)
    assert all(map(settings.answers_to, ["192.0.2.1", "reports.example", socket.gethostname().lower()]))
    assert not settings.answers_to("other.example")


def test_a_foreign_origin_is_refused(client, upload):
    own = str(client.base_url).rstrip("/")
    statuses = {own: 200, "http://other.example": 403, "null": 403, "http://127.0.0.1:1": 403, f"{own}.example": 403}
    for origin, status in statuses.items():
        assert client.post("/api/draft", files=upload, headers={"Origin": origin}).status_code == status


def test_without_the_token_only_the_empty_page_is_open(serve, upload):
    client = serve(token=TOKEN, names=("reports.example",))
    del client.headers["Authorization"]
    assert client.get("/").status_code == 200 and TOKEN not in client.get("/").text
    for wrong in (b"", b"Bearer", f"Bearer {TOKEN[:-1]}", f"Bearer {TOKEN}x", f"Basic {TOKEN}", "Bearer é".encode()):
        assert client.post("/api/draft", files=upload, headers={"Authorization": wrong}).status_code == 401
    assert {client.get(path).status_code for path in ("/api/about", "/openapi.json", "/page/pixels")} == {401}
    proxied = {"Authorization": f"Bearer {TOKEN}", "Host": "reports.example", "Origin": "https://reports.example"}
    assert client.post("/api/draft", files=upload, headers=proxied).status_code == 200
    assert client.get("/openapi.json", headers=proxied).json()["paths"]["/api/draft"]["post"]["security"]


def test_answers_are_neither_stored_nor_framed(client, upload):
    for answer in (client.get("/"), client.post("/api/draft", files=upload), client.post("/api/draft")):
        assert answer.headers["cache-control"] == "no-store"
        assert answer.headers["content-security-policy"] == "frame-ancestors 'none'"


@pytest.mark.parametrize("declared", [True, False])
def test_the_size_limit_holds_with_or_without_a_length(serve, client, upload, declared):
    request = client.build_request("POST", "/api/draft", files=upload)
    body, kind = request.read(), {"Content-Type": request.headers["Content-Type"]}

    def send(limit, path="/api/draft", headers=kind):
        chunks = (body[begin : begin + 1000] for begin in range(0, len(body), 1000))
        answer = serve(upload_bytes=limit).post(path, content=body if declared else chunks, headers=headers)
        assert ("content-length" in answer.request.headers) == declared
        return answer

    assert send(len(body)).status_code == 200
    for answer in (send(len(body) - 1), send(len(body) - 1, "/api/export", {"Content-Type": "application/json"})):
        assert answer.status_code == 413 and "--max-upload-mb" in answer.json()["detail"]
        assert "--" not in answer.json()["finding"]


@pytest.mark.parametrize(("length", "status"), [(10**9, b"413"), (10, b"408")])
def test_a_body_that_never_comes_is_not_waited_for(serve, length, status):
    url = serve(stall_seconds=0.1, token=TOKEN).base_url
    with socket.create_connection((url.host, url.port), timeout=30) as connection:
        headers = f"Host: localhost\r\nAuthorization: Bearer {TOKEN}\r\nContent-Length: {length}"
        connection.sendall(f"POST /api/export HTTP/1.1\r\n{headers}\r\n\r\n".encode())
        assert connection.recv(1000).split()[1] == status


def test_a_full_server_says_so_and_recovers(serve, upload, monkeypatch):
    started, go, explain = threading.Event(), threading.Event(), drafter.explain_batch
    monkeypatch.setattr(drafter, "explain_batch", lambda *given: started.set() or (go.wait(30) and explain(*given)))
    client = serve(open_requests=1)
    with ThreadPoolExecutor(1) as pool:
        first = pool.submit(client.post, "/api/draft", files=upload)
        started.wait(30)
        busy = client.post("/api/draft", files=upload)
        go.set()
    assert (first.result().status_code, busy.status_code, "retry-after" in busy.headers) == (200, 503, True)
    assert client.get("/api/about").status_code == 200
