"""Archives that misbehave, played by a small server on loopback."""

import json
import threading
from contextlib import ExitStack, nullcontext
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

import pytest

from mrg import MrgError
from mrg.pacs.client import Archive
from mrg.pacs.fetching import find_study
from mrg.pacs.session import PacsError, retry_after
from mrg.pacs.settings import PacsSettings, configured_pacs
from tests.export.files import write_dicom
from tests.pacs.files import report

XML_FAILURE = b"""<NativeDicomModel xmlns="urn:dicom"><DicomAttribute tag="00081198"><Item number="1">
<DicomAttribute tag="00081197"><Value number="1">272</Value></DicomAttribute>
</Item></DicomAttribute></NativeDicomModel>"""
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
    assert "MRG_" not in raised.value.on_page and "127.0.0.1" not in raised.value.on_page


@pytest.mark.parametrize(
    ("status", "headers", "failures", "waited", "message"),
    [
        (503, {}, 2, [0.25, 0.5], None),
        (429, {"Retry-After": "3"}, 2, [3, 3], None),
        (429, {"Retry-After": "soon"}, 1, [0.25], None),
        (503, {"Retry-After": "Sun, 06 Nov 1994 08:49:37 GMT"}, 1, [0.25], None),
        (503, {}, 99, [0.25, 0.5, 1, 2, 4], r"status 503\. It is busy or down\. Try again\."),
        (429, {"Retry-After": "20"}, 99, [20], "Try again in 20 s"),
        (429, {"Retry-After": "3600"}, 1, [], "Try again in 3,600 s"),
        (500, {}, 1, [], "status 500"),
    ],
)
def test_a_busy_archive_is_asked_again_within_bounds(archive, pauses, status, headers, failures, waited, message):
    answers = iter([(status, headers, b"")] * failures)
    connection = archive(lambda _, offset: next(answers, (200, JSON, studies(2)[offset:])))
    with pytest.raises(PacsError, match=message) if message else nullcontext():
        assert len(connection.studies("PatientID", "P")) == 2
    assert pauses == waited


def test_a_date_to_retry_at_is_read_by_the_archives_clock():
    headers = {"Date": "Sun, 06 Nov 1994 08:49:30 GMT", "Retry-After": "Sunday, 06-Nov-94 08:49:37 GMT"}
    assert retry_after(headers) == 7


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
        (409, {"00081198": {"Value": [{"00081197": {"Value": [0xA710]}}]}}, "reason A710: it is out of space"),
        (400, [{"0008119A": {"Value": [{"00081197": {"Value": [0xC122]}}]}}], "C122: .* transfer syntax"),
        (409, XML_FAILURE, "reason 0110"),
        (200, b"", "did not store"),
        (200, {"00081198": {"Value": [{"00081155": {"Value": ["2.25.2"]}}]}}, "gives no reason"),
        (409, b"", "status 409"),
    ],
)
def test_a_store_that_did_not_happen_is_no_success(archive, status, body, message):
    file = report(StudyInstanceUID="2.25.1", SOPInstanceUID="2.25.2")
    file.ensure_file_meta()
    file.file_meta.TransferSyntaxUID = "1.2.840.10008.1.2.1"
    kind = {"Content-Type": f"application/dicom+{'xml' if body is XML_FAILURE else 'json'}; charset=utf-8"}
    connection = archive(lambda path, _: (200, JSON, []) if "instances" in path else (status, kind, body))
    with pytest.raises(PacsError, match=message):
        connection.store(file)
    assert connection.requests[0][1]["Accept"] == "application/dicom+json"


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
    ],
)
def test_bad_settings_are_refused_before_any_connection(monkeypatch, url, variables, message):
    for name, value in variables.items():
        monkeypatch.setenv(f"MRG_PACS_{name}", value)
    with pytest.raises(MrgError, match=message) as raised:
        configured_pacs(url)
    assert "secret" not in str(raised.value)
