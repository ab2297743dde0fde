"""Downloads and `mrg data fetch`, against a local server."""

import hashlib
import json
import random
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import unquote

import pytest
from click.testing import CliRunner

from mrg.cli.data import fetch
from mrg.core.errors import MrgError
from mrg.core.registry.events import Events, listens
from mrg.core.registry.options import make
from mrg.importing import fetching as module
from mrg.importing.fetching import download
from tests.core.io.archives import pack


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
    with heard.events.with_listener(heard):
        yield heard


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


ZIP = "COV-CTR with English reports.zip"
XML = b'<eCitation><uId id="CXR7"/><parentImage id="CXR7_IM-1-1001"/></eCitation>'
COVID = b"patientid,offset,finding,view,modality,filename,clinical_notes\n1,0,COVID-19,PA,X-ray,a.png,Cough.\n"


@pytest.fixture
def run(server, tmp_path):
    server.files = {
        "NLMCXR_reports.tgz": pack("tgz", {"ecgen-radiology/7.xml": XML}),
        "NLMCXR_png.tgz": pack("tgz", {"CXR7_IM-1-1001.png": b"picture"}),
        ZIP: pack("zip", {"set/reports_ZH_EN.csv": b"image_id,COVID,reports_En\n1.png,0,Clear.\n", "set/1.png": b"p"}),
        "master.zip": pack("zip", {"master/metadata.csv": COVID, "master/images/a.png": b"picture"}),
    }

    def run(name, flags=("--accept-terms", "--json")):
        arguments = [name, "--from", server.url, "--out", str(tmp_path / "out"), *flags]
        return CliRunner().invoke(fetch, arguments, catch_exceptions=False)

    return run


@pytest.mark.parametrize("name", ["open-i", "cov-ctr", "covid-cxr"])
def test_what_is_fetched_can_be_read(run, tmp_path, name):
    result = run(name)
    reader = make("dataset", name)
    assert reader.download.terms in result.stderr
    assert json.loads(result.stdout)["folder"] == str(tmp_path / "out")
    assert reader.recognises(tmp_path / "out")
    [study] = reader.read(tmp_path / "out").studies
    assert study.images[0].is_file()


def test_nothing_is_fetched_before_the_terms_are_accepted(run, server, tmp_path):
    with pytest.raises(MrgError, match="add --accept-terms"):
        run("open-i", flags=())
    assert not server.starts
    assert not (tmp_path / "out").exists()


def test_a_second_run_downloads_only_if_files_went_missing(run, server, tmp_path):
    first = json.loads(run("covid-cxr").stdout)
    assert first["complete"]
    assert first["archives"][0]["sha256"] == hashlib.sha256(server.files["master.zip"]).hexdigest()
    assert json.loads(run("covid-cxr").stdout) == first
    assert len(server.starts) == 1
    (tmp_path / "out/images/a.png").unlink()
    run("covid-cxr")
    assert (tmp_path / "out/images/a.png").is_file()


def test_fewer_files_than_published_are_reported(run):
    result = run("open-i")
    assert not json.loads(result.stdout)["complete"]
    assert "1 of 7,470 files" in result.stderr


def test_a_cut_download_of_unknown_length_is_caught_and_then_cured(run, server):
    server.tells_length, server.cuts = False, [100]
    with pytest.raises(MrgError, match=r"damaged or incomplete.*was deleted"):
        run("covid-cxr")
    assert json.loads(run("covid-cxr").stdout)["complete"]


def test_the_wrong_archive(run, server):
    server.files["master.zip"] = server.files[ZIP]
    with pytest.raises(MrgError, match=r"not the expected archive: it has 0 of 1 files 'metadata\.csv'"):
        run("covid-cxr")


def test_a_folder_with_other_files_is_left_alone(run, tmp_path):
    (tmp_path / "out").mkdir()
    (tmp_path / "out/metadata.csv").write_text("mine")
    with pytest.raises(MrgError, match="already holds something else"):
        run("covid-cxr")
    assert (tmp_path / "out/metadata.csv").read_text() == "mine"


def test_two_data_sets_do_not_share_a_folder(run):
    run("covid-cxr")
    with pytest.raises(MrgError, match="holds another data set"):
        run("cov-ctr")


@pytest.mark.parametrize(("name", "message"), [("mimic-cxr", "no public download"), ("openi", "mean 'open-i'")])
def test_names_that_cannot_be_fetched(run, name, message):
    with pytest.raises(MrgError, match=message):
        run(name)
