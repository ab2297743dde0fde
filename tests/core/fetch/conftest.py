import hashlib
import io
import tarfile
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import unquote

import pytest

from mrg.core.registry.events import Events, listens


class Server(HTTPServer):
    """Serves `files` on this machine, as well or as badly as a test asks."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.files = {}
        self.cuts = []
        """For each coming request, the number of bytes after which the connection drops."""
        self.ranges = self.tells_length = True
        self.starts = []
        """The first byte of each answer."""


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        server = self.server
        body = server.files.get(unquote(self.path[1:]))
        if body is None:
            return self.send_error(404)
        etag = f'"{hashlib.sha256(body).hexdigest()}"'
        start = 0
        if server.ranges and self.headers["Range"] and self.headers["If-Range"] in (None, etag):
            start = int(self.headers["Range"].removeprefix("bytes=").removesuffix("-"))
            if start >= len(body):
                return self.send_error(416)
        server.starts.append(start)
        self.send_response(206 if start else 200)
        self.send_header("ETag", etag)
        if start:
            self.send_header("Content-Range", f"bytes {start}-{len(body) - 1}/{len(body)}")
        if server.tells_length:
            self.send_header("Content-Length", str(len(body) - start))
        self.end_headers()
        self.wfile.write(body[start:][: server.cuts.pop(0) if server.cuts else None])

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with Server() as server:
        thread = threading.Thread(target=server.serve_forever, kwargs={"poll_interval": 0.01})
        thread.start()
        yield server
        server.shutdown()
        thread.join()


class Heard:
    def __init__(self):
        self.messages, self.steps = [], []
        self.events = Events()

    @listens
    def message(self, text):
        self.messages.append(text)

    @listens
    def progress(self, task, done, total):
        self.steps.append((task, done, total))


@pytest.fixture
def heard():
    heard = Heard()
    with heard.events.heard_by(heard):
        yield heard


@pytest.fixture
def pack():
    def pack(kind, files):
        buffer = io.BytesIO()
        if kind == "zip":
            with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
                for name, content in files.items():
                    archive.writestr(name, content)
        else:
            with tarfile.open(fileobj=buffer, mode="w:gz") as archive:
                for name, content in files.items():
                    entry = tarfile.TarInfo(name)
                    entry.size = len(content)
                    archive.addfile(entry, io.BytesIO(content))
        return buffer.getvalue()

    return pack
