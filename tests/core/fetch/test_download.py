import random

import pytest

from mrg.core.errors import MrgError
from mrg.core.io import download as module
from mrg.core.io.download import download

BODY = random.Random(0).randbytes(5000)


@pytest.fixture
def get(server, heard, tmp_path):
    server.files["a.zip"] = BODY

    def get(name="a.zip"):
        download(f"{server.url}/{name}", tmp_path / name, heard.events)
        return (tmp_path / name).read_bytes()

    return get


@pytest.fixture
def interrupted(server, get, tmp_path):
    server.cuts = [1000, 0]
    with pytest.raises(MrgError, match=r"closed after 1,000 of 5,000 bytes\. Run the command again"):
        get()
    assert not (tmp_path / "a.zip").exists()


def test_a_download_reports_progress_and_leaves_only_the_file(get, heard, tmp_path):
    assert get() == BODY
    assert heard.steps[-1] == ("a.zip", 5000, 5000)
    assert [file.name for file in tmp_path.iterdir()] == ["a.zip"]


def test_a_dropped_connection_is_continued(server, get):
    server.cuts = [1000, 500]
    assert get() == BODY
    assert server.starts == [0, 1000, 1500]


def test_the_next_run_continues(server, get, interrupted):
    assert get() == BODY
    assert server.starts[-1] == 1000


def test_a_server_without_ranges_starts_again(server, get, interrupted, heard):
    server.ranges = False
    assert get() == BODY
    assert "starts again" in heard.messages[-1]


def test_a_changed_file_is_not_joined_to_the_old_part(server, get, interrupted):
    server.files["a.zip"] = BODY[::-1]
    assert get() == BODY[::-1]


def test_a_part_longer_than_the_file_is_dropped(get, tmp_path):
    (tmp_path / "a.zip.part").write_bytes(BODY * 2)
    assert get() == BODY


def test_a_missing_file_names_the_address(server, get):
    with pytest.raises(MrgError, match=rf"{server.url}/b\.zip: the server answered 404"):
        get("b.zip")


@pytest.mark.parametrize("tells_length", [True, False])
def test_the_size_limit(server, get, monkeypatch, tells_length):
    server.tells_length = tells_length
    monkeypatch.setattr(module, "MAX_BYTES", 4999)
    with pytest.raises(MrgError, match="limit of 4,999 bytes"):
        get()


def test_only_web_addresses(tmp_path, heard):
    with pytest.raises(MrgError, match="must start with https://"):
        download((tmp_path / "own.zip").as_uri(), tmp_path / "a.zip", heard.events)
