import itertools
import threading
from contextlib import ExitStack, contextmanager
from pathlib import Path
from types import SimpleNamespace

import httpx
import pydicom
import pytest
from fastapi.testclient import TestClient

import mrg
from mrg.server.app import make_app
from mrg.server.running import address, listen, web_server
from mrg.server.settings import Settings
from tests.export.files import write_dicom
from tests.pacs.files import item, report
from tests.server.browsing import LAPTOP, TOKEN, answer, everything, visiting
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


def write_sr(path, image, text, document=None):
    """Writes a radiologist's report, or another `document`, of the patient and study of a DICOM image."""
    file = document or report(item("121071", "Finding", text), VerificationFlag="VERIFIED")
    file.update({each.tag: each for each in pydicom.dcmread(image) if each.keyword.startswith(("Patient", "Study"))})
    file.SOPInstanceUID = pydicom.uid.generate_uid(entropy_srcs=[path.name])
    file.save_as(path, enforce_file_format=True, implicit_vr=True)
    return path


@pytest.fixture(scope="session")
def patients(films, tmp_path_factory):
    """Three patients, each with a study of two films, and an earlier one with its report."""
    folder = tmp_path_factory.mktemp("patients")

    def patient(n, name):
        def film(kind, picture, study, day, **more):
            tags = {"PatientName": name, "PatientID": f"ID-{name}", "StudyInstanceUID": f"2.25.{n}.{study}"}
            path = folder / f"{name}-chest-{kind}-{day}.dcm"
            return write_dicom(path, films[3 * n + picture], **tags, StudyDate=day, **more)

        prior = film("earlier", 2, 1, "20230102")
        return SimpleNamespace(
            name=name,
            film=film("frontal", 0, 2, "20240305", ViewPosition="PA"),
            lateral=film("lateral", 1, 2, "20240305", ViewPosition="LL"),
            prior=prior,
            sr=write_sr(folder / f"{name}-report.dcm", prior, f"{name} had a nodule."),
        )

    return [patient(n, name) for n, name in enumerate(["Abara", "Brandt", "Castellanos"])]


@pytest.fixture
def upload(films):
    return [("images", ("film.png", films[0].read_bytes()))]


@pytest.fixture(scope="module")
def log(tmp_path_factory):
    return tmp_path_factory.mktemp("log")


@pytest.fixture(scope="module")
def url(opened, log):
    with serving(opened, token=TOKEN, review_log=log, upload_bytes=5 * 10**6) as client:
        yield str(client.base_url)


@pytest.fixture(scope="module")
def shared(browser, url, patients):
    with visiting(browser, url) as page:
        page.on("filechooser", lambda _: None)  # Interception starts a moment after the first listener.
        yield page, itertools.cycle(patients)


@pytest.fixture
def page(shared, patients):
    page, _ = shared
    page.unroute_all()
    page.set_viewport_size(LAPTOP)
    page.keyboard.press("Escape")
    page.click("#clear")
    if page.is_visible("dialog"):
        answer(page, "Discard")
    assert not [each.name for each in patients if each.name in everything(page)]
    yield page
    assert page.faults == []


@pytest.fixture
def patient(shared):
    return next(shared[1])
