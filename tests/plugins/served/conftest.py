import shutil

import pytest

from tests.plugins.served.faulty_server import KEY, faulty_server


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    """An empty cache, and no server of the user's."""
    monkeypatch.setenv("MRG_CACHE", str(tmp_path / "cache"))
    for name in ("URL", "KEY", "CA", "CONCURRENCY", "TIMEOUT"):
        monkeypatch.delenv(f"MRG_SERVED_{name}", raising=False)
    return tmp_path / "cache"


@pytest.fixture
def server(monkeypatch):
    with faulty_server() as server:
        monkeypatch.setenv("MRG_SERVED_URL", server.url)
        monkeypatch.setenv("MRG_SERVED_KEY", KEY)
        yield server


@pytest.fixture
def waits(monkeypatch):
    """The seconds of each wait before a retry, which is not waited for."""
    waits = []
    monkeypatch.setattr("time.sleep", waits.append)
    return waits


@pytest.fixture(scope="session")
def _llama_address(tmp_path_factory):
    if not (program := shutil.which("llama-server")):
        pytest.skip("needs llama.cpp's llama-server on PATH")
    pytest.importorskip("gguf")
    from tests.plugins.served.llama_server import convert, serving

    convert(folder := tmp_path_factory.mktemp("llama"))
    with serving(program, folder) as address:
        yield address
    shutil.rmtree(folder)


@pytest.fixture
def llama_server(_llama_address, cache, monkeypatch):
    """Points the served plugins at a real llama.cpp on loopback."""
    monkeypatch.setenv("MRG_SERVED_URL", _llama_address)
    monkeypatch.setenv("MRG_SERVED_KEY", KEY)
