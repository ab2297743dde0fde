import threading
from contextlib import ExitStack, contextmanager
from pathlib import Path

import httpx
import pytest
from fastapi.testclient import TestClient

import mrg
from mrg.server.app import make_app
from mrg.server.running import address, listen, web_server
from mrg.server.settings import Settings
from tests.support import read_rows


def client_of(run, **settings):
    """A client of a run's app, with its token and without a socket."""
    settings = Settings(**settings)
    headers = {"Authorization": f"Bearer {settings.token}"}
    return TestClient(make_app(run._predictor, settings), "http://127.0.0.1:8000", headers=headers)


@contextmanager
def serving(opened, **settings):
    """A client of a real server on loopback."""
    settings = Settings(port=0, **settings)
    with listen(settings) as listener:
        server, url = web_server(opened, settings), address(listener)
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            headers = {"Authorization": f"Bearer {settings.token}"}
            with httpx.Client(base_url=url, headers=headers, timeout=120, trust_env=False) as client:
                yield client
        finally:
            server.should_exit = True
            thread.join()


@pytest.fixture(scope="session")
def opened(deltanet_run):
    return mrg.load(deltanet_run.path, device="cpu")._predictor


@pytest.fixture(scope="session")
def client(opened):
    with serving(opened) as client:
        yield client


@pytest.fixture
def serve(opened):
    """Starts a server with other settings, or another model."""
    with ExitStack() as stack:
        yield lambda model=opened, **settings: stack.enter_context(serving(model, **settings))


@pytest.fixture(scope="session")
def films(phantom):
    """The phantom's frontal images."""
    return [Path(row["images"].split("|")[0]) for row in read_rows(phantom)]


@pytest.fixture
def upload(films):
    return [("images", ("film.png", films[0].read_bytes()))]
