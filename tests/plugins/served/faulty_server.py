"""A server on loopback that fails as a test tells it to, and records what it was sent."""

import json
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

MODEL, KEY = "a-model", "sk-secret-0123"


def completion(content, finish_reason="stop", **message):
    content = content if isinstance(content, str | None) else json.dumps(content)
    return 200, {"choices": [{"message": {"content": content, **message}, "finish_reason": finish_reason}]}, {}


def error(status, **headers):
    """An error that repeats the key, as some servers' do."""
    return status, {"error": {"message": f"Bad: {KEY}", "type": KEY}}, headers


CUT = completion("The heart is", "length")


def data_of(body):
    """Return the quoted data of a request."""
    content = body["messages"][-1]["content"]
    return json.loads(content if isinstance(content, str) else content[-1]["text"])


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *arguments):
        pass

    def _send(self, status, body, headers):
        content = body if isinstance(body, bytes) else json.dumps(body).encode()
        with suppress(OSError):  # The client may have given up.
            self.send_response(status)
            for name, value in {"Content-Type": "application/json", "Content-Length": len(content), **headers}.items():
                self.send_header(name.replace("_", "-"), str(value))
            self.end_headers()
            self.wfile.write(content)

    def do_GET(self):
        self.server.headers.append(dict(self.headers))
        self._send(*self.server.models)

    def do_POST(self):
        self.server.headers.append(dict(self.headers))
        self.server.bodies.append(body := json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        self._send(*self.server.answer(data_of(body)))


@contextmanager
def faulty_server():
    """Yield a server. Set its `answer` to a function from a request's data to a status, a body and headers."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.url, server.bodies, server.headers = f"http://127.0.0.1:{server.server_port}/v1", [], []
        server.models, server.answer = (200, {"data": [{"id": MODEL}]}, {}), lambda data: CUT
        threading.Thread(target=server.serve_forever, args=[0.005], daemon=True).start()
        yield server
        server.shutdown()
