"""A DICOMweb archive on loopback, with the habits that Orthanc lacks, and the invented files to fill it with."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from io import BytesIO
from types import SimpleNamespace
from urllib.parse import parse_qs, urlsplit

import numpy as np
from pydicom import uid

from mrg.core.registry.events import Events
from mrg.pacs.client import Archive
from mrg.pacs.fetching import fetch, find_study
from mrg.pacs.settings import PacsSettings
from tests.pacs.files import dataset, item, report

RECIPE = SimpleNamespace(
    data=SimpleNamespace(target="auto"), retriever=SimpleNamespace(make=lambda: SimpleNamespace(k=2))
)


def filed(file, year, **changes):
    """Put a file in the study `A{year}` of Jane Doe."""
    study = {"StudyInstanceUID": f"2.25.{year}", "AccessionNumber": f"A{year}", "StudyDate": f"{2000 + year}0101"}
    patient = {"PatientID": "123", "PatientName": "Doe^Jane", "PatientSex": "F"}
    uids = {key: file.get(key) or uid.generate_uid() for key in ("SOPInstanceUID", "SeriesInstanceUID")}
    file.update(study | patient | uids | changes)
    file.ensure_file_meta()
    file.file_meta.TransferSyntaxUID = uid.ExplicitVRLittleEndian
    return file


def image(year, **changes):
    file = dataset(SOPClassUID=uid.ComputedRadiographyImageStorage, Modality="CR", BodyPartExamined="CHEST")
    file.set_pixel_data(np.arange(64, dtype="u1").reshape(8, 8), "MONOCHROME2", 8)
    return filed(file, year, **changes)


def written(year, text, name=("121071", "Finding"), **changes):
    return filed(report(item(*name, text), VerificationFlag="VERIFIED"), year, **changes)


def encoded(file):
    file.save_as(content := BytesIO(), enforce_file_format=True)
    return content.getvalue()


def fetched(settings, accession, folder, **options):
    with Archive(settings) as archive:
        return fetch(archive, find_study(archive, accession, None), RECIPE, folder, Events(), **options)


@contextmanager
def mock_archive(files, *, status=(), listed=(), cap=None, offsets=True, counts=False, metadata=False):
    """Yields its settings. By study UID, `status` answers a request for a file, and `listed` adds to a search's row."""

    def rows(path, query):
        if path[1:]:
            return [file for file in files if file.StudyInstanceUID == path[1]]
        wanted = [file for file in files if all(file.get(key) == query[key][0] for key in query if key[0].isupper())]
        return list({file.StudyInstanceUID: file for file in wanted[::-1]}.values())

    def row(file, fields):
        known = {key: file.get(key) for key in fields if key in file}
        if "StudyInstanceUID" in fields:
            held = sum(each.StudyInstanceUID == file.StudyInstanceUID for each in files)
            known |= dict(listed).get(file.StudyInstanceUID, {})
            known |= {"NumberOfStudyRelatedInstances": held} if counts else {}
        return dataset(**known).to_json_dict()

    class Handler(BaseHTTPRequestHandler):
        def answer(self, code, body=b"", kind="application/dicom+json"):
            self.send_response(code)
            self.send_header("Content-Type", kind)
            self.send_header("Content-Length", len(body))
            self.end_headers()
            self.wfile.write(body)

        def do_GET(self):
            url = urlsplit(self.path)
            path, query = url.path.strip("/").split("/"), parse_qs(url.query)
            found = rows(path, query)
            if path[-1] == "metadata":
                fields = ("SOPInstanceUID", "SeriesInstanceUID", "SOPClassUID", "Modality")
                self.answer(200 if metadata else 501, json.dumps([row(file, fields) for file in found]).encode())
            elif path[5:]:
                (file,) = (file for file in found if file.SOPInstanceUID == path[5])
                body = b"--b\r\nContent-Type: application/dicom\r\n\r\n" + encoded(file) + b"\r\n--b--"
                self.answer(dict(status).get(path[1], 200), body, "multipart/related; boundary=b")
            else:
                page = found[int(query["offset"][0]) * offsets :][: int(query["limit"][0])][:cap]
                self.answer(200, json.dumps([row(file, query["includefield"]) for file in page]).encode())

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            yield PacsSettings(f"http://127.0.0.1:{server.server_port}")
        finally:
            server.shutdown()
