"""Archives that misbehave, played by a small server on loopback."""

import json
import threading
from contextlib import ExitStack
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

import pytest

from mrg import MrgError
from mrg.pacs.client import Archive, PacsError
from mrg.pacs.fetching import find_study
from mrg.pacs.settings import PacsSettings, configured_pacs
from mrg.server.settings import Settings
from tests.export.files import write_dicom
from tests.pacs.files import report

JSON = {"Content-Type": "application/dicom+json"}


@pytest.fixture
def archive():
    """Connects to a server that gives `answer(path, offset)`: a status, headers and a body."""

    def start(answer, most_bytes=10**6, **settings):
        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                self.rfile.read(int(self.headers.get("Content-Length", 0)))
                requests.append((self.path, self.headers))
                url = urlsplit(self.path)
                if (given := answer(url.path, int(parse_qs(url.query).get("offset", [0])[0]))) is None:
                    finished.wait()
                    return
                status, headers, body = given
                body = body if isinstance(body, bytes) else json.dumps(body).encode()
                self.send_response(status)
                for name, value in ({"Content-Length": len(body)} | headers).items():
                    self.send_header(name, value)
                self.end_headers()
                self.wfile.write(body)
                if "Stall" in headers:
                    finished.wait()

            do_POST = do_GET

            def log_message(self, *_):
                pass

        requests, finished = [], threading.Event()
        server = stack.enter_context(ThreadingHTTPServer(("127.0.0.1", 0), Handler))
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        stack.callback(server.shutdown)
        stack.callback(finished.set)
        pacs = PacsSettings(f"http://127.0.0.1:{server.server_port}/web", token="secret", **settings)
        opened = stack.enter_context(Archive(pacs, most_bytes))
        opened.url, opened.requests = pacs.url, requests
        return opened

    with ExitStack() as stack:
        yield start


def studies(count, patient="P"):
    return [
        {"0020000D": {"Value": [f"2.25.{n}"]}, "00100020": {"Value": [patient]}, "00080050": {"Value": ["A"]}}
        for n in range(count)
    ]


@pytest.mark.parametrize(
    ("answer", "count"),
    [
        (lambda _, offset: (200, JSON, studies(7)[offset : offset + 3]), 7),
        (lambda _, offset: (200, JSON, studies(450)[offset : offset + 200]), 450),
        (lambda *_: (200, JSON, studies(7)), 7),
        (lambda *_: (200, JSON, studies(7, "P2")), 0),
        (lambda *_: (204, {}, b""), 0),
        (lambda *_: (200, JSON, []), 0),
    ],
)
def test_every_page_is_read_and_only_exact_matches_count(archive, answer, count):
    assert len(archive(answer).studies("PatientID", "P")) == count


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        ((401, {}, b""), "refused a search, with status 401. Check MRG_PACS_USER"),
        ((403, {}, b""), "may not do this"),
        ((404, {}, b""), "DICOMweb root"),
        ((503, {}, b""), "busy or down"),
        ((200, {"Content-Type": "text/html"}, b"<p>Sign in"), "not DICOMweb"),
        ((200, JSON, [{"0020000D": {"Value": ["../../system"]}}]), "not DICOMweb"),
        ((200, JSON | {"Warning": "299 pacs: There are 5 additional results"}, studies(2)), "further pages"),
        ((200, JSON, studies(200)), "further pages"),
        ((200, JSON | {"Content-Length": 99}, b"["), "broke off"),
        ((200, JSON | {"Content-Length": 99, "Stall": 1}, b"["), "silent for 0.2 s"),
        (None, "silent for 0.2 s"),
    ],
)
def test_a_failure_names_its_cause_but_no_patient_or_credential(archive, answer, message):
    with pytest.raises(PacsError, match=message) as raised:
        archive(lambda *_: answer, timeout=0.2 if "silent" in message else 30).studies("PatientID", "P-77")
    assert "P-77" not in str(raised.value) and "secret" not in str(raised.value)


def test_credentials_go_to_the_archive_alone(archive, monkeypatch):
    other = archive(lambda *_: (200, JSON, []))
    monkeypatch.setenv("HTTP_PROXY", other.url)
    monkeypatch.setenv("NO_PROXY", "")
    moved = archive(lambda *_: (307, {"Location": other.url}, b""))
    with pytest.raises(PacsError, match="redirects"):
        moved.studies("PatientID", "P")
    pointing = [studies(1)[0] | {"00081190": {"Value": [other.url]}, "00080020": {"BulkDataURI": other.url}}]
    assert len(archive(lambda *_: (200, JSON, pointing)).studies("PatientID", "P")) == 1
    ((_, headers),) = moved.requests
    assert (headers["Authorization"], headers["Host"], other.requests) == (
        "Bearer secret",
        urlsplit(moved.url).netloc,
        [],
    )


def test_another_file_or_too_much_is_refused(archive, tmp_path):
    content = write_dicom(tmp_path / "a.dcm").read_bytes()
    answer = 200, {"Content-Type": "multipart/related; boundary=b"}, b"--b\r\nA: b\r\n\r\n" + content + b"\r\n--b--"
    wanted = {"SeriesInstanceUID": "2.25.1.1", "SOPInstanceUID": "2.25.9"}
    with pytest.raises(PacsError, match="another file"):
        archive(lambda *_: answer).retrieve("2.25.1", wanted)
    with pytest.raises(MrgError, match="limit of"):
        archive(lambda *_: answer, most_bytes=100).retrieve("2.25.1", wanted)


@pytest.mark.parametrize(
    ("status", "body", "message"),
    [
        (202, {"00081198": {"vr": "SQ", "Value": [{"00081197": {"vr": "US", "Value": [290]}}]}}, "reason 0122"),
        (200, b"", "did not store"),
        (409, b"", "status 409"),
    ],
)
def test_a_store_that_did_not_happen_is_no_success(archive, status, body, message):
    file = report(StudyInstanceUID="2.25.1", SOPInstanceUID="2.25.2")
    file.ensure_file_meta()
    file.file_meta.TransferSyntaxUID = "1.2.840.10008.1.2.1"
    with pytest.raises(PacsError, match=message):
        archive(lambda path, _: (200, JSON, []) if "instances" in path else (status, JSON, body)).store(file)


@pytest.mark.parametrize(
    ("accession", "uid", "message"),
    [
        ("A*", None, r"without \* or \?"),
        (" ", None, "not an accession number"),
        (None, "1.2/../3", "not a DICOM UID"),
        (None, None, "either"),
        ("B", None, "no study with the accession number 'B'"),
        ("A", None, r"2 studies .* Give the UID of one: 2\.25\.0"),
    ],
)
def test_one_study_must_be_meant(archive, accession, uid, message):
    with pytest.raises(MrgError, match=message):
        find_study(archive(lambda *_: (200, JSON, studies(2))), accession, uid)


@pytest.mark.parametrize(
    ("url", "variables", "message"),
    [
        ("pacs.invalid/web", {}, "not a plain http"),
        ("http://me:secret@pacs.invalid", {}, "holds credentials"),
        ("http://pacs.invalid", {"PASSWORD": "secret"}, "Set either"),
        ("http://pacs.invalid", {"TOKEN": "secret\nX: y"}, "no spaces"),
        ("http://pacs.invalid", {"TIMEOUT": "soon"}, "number of seconds"),
        ("http://pacs.invalid", {"CA": "absent.pem"}, "does not exist"),
        ("http://pacs.invalid", {"TOKEN": "secret"}, "lend its PACS account"),
    ],
)
def test_bad_settings_are_refused_before_any_connection(monkeypatch, url, variables, message):
    for name, value in variables.items():
        monkeypatch.setenv(f"MRG_PACS_{name}", value)
    with pytest.raises(MrgError, match=message) as raised:
        Settings(pacs=configured_pacs(url))
    assert "secret" not in str(raised.value).replace("secrets", "")
