import itertools
from types import SimpleNamespace

import pydicom
import pytest

from tests.export.files import write_dicom
from tests.pacs.files import item, report
from tests.pacs.orthanc import running_orthanc
from tests.support import read_rows

CAPTURE = {"SOPClassUID": pydicom.uid.SecondaryCaptureImageStorage, "Modality": "OT"}


@pytest.fixture(autouse=True)
def pauses(monkeypatch):
    """The seconds that were to be waited for a busy archive."""
    waited = []
    monkeypatch.setattr("mrg.pacs.session.time", SimpleNamespace(sleep=waited.append))
    return waited


@pytest.fixture(scope="module")
def orthanc(tmp_path_factory, phantom):
    """An Orthanc with one patient's many studies, and a few others'."""
    folder, numbers = tmp_path_factory.mktemp("orthanc"), itertools.count(1)
    films = (path for row in read_rows(phantom) for path in row["images"].split("|"))

    def add(accession, day, reports=(), images=({},), **changes):
        study = {"AccessionNumber": accession, "StudyDate": day, "StudyInstanceUID": f"2.25.{next(numbers)}"}
        study |= {"Modality": "CR", "BodyPartExamined": "CHEST", "ReasonForStudy": "Cough."} | changes
        for each in images:
            path = write_dicom(folder / "a.dcm", next(films), SeriesInstanceUID=f"2.25.{next(numbers)}", **study | each)
            client.post("/instances", content=path.read_bytes()).raise_for_status()
        for text, attributes in reports:
            file = pydicom.dcmread(path, stop_before_pixels=True)
            uids = {key: f"2.25.{next(numbers)}" for key in ("SeriesInstanceUID", "SOPInstanceUID")}
            file.update(report(item("121071", "Finding", text), **uids, **attributes))
            file.save_as(folder / "sr.dcm", enforce_file_format=True)
            client.post("/instances", content=(folder / "sr.dcm").read_bytes()).raise_for_status()

    with running_orthanc(folder) as (client, variables):
        views = [{"ViewPosition": "LL"}, {"ViewPosition": "PA"}]
        add("NOW", "20240305", [("Its own report.", {})], [*views, CAPTURE])
        add("LATER", "20240306", [("From the future.", {})])
        versions = [("Signed.", {"VerificationFlag": "VERIFIED"}), ("Unsigned.", {"ContentDate": "20240306"})]
        add("MORNING", "20240305", versions, views, StudyTime="0800")
        add("UNREPORTED", "20240304")
        add("HAND", "20240303", [("A hand.", {})], BodyPartExamined="HAND")
        add("CT", "20240302", [("A CT.", {})], Modality="CT")
        add("NAMESAKE", "20240301", [("Born on another day.", {})], PatientBirthDate="19990909")
        add("OTHER", "20240229", [("Another id.", {})], PatientID="P-11")
        add("OLD", "20230101", [("Old.", {})], Modality="DX")
        add("ANON-1", "20230101", [("Somebody's.", {})], PatientID="ANON")
        add("ANON-2", "20230102", PatientID="ANON")
        add(
            "TWO-VIEWS",
            "20230101",
            [("Clear.", {})],
            PatientID="D",
            StudyDescription="XR Chest 2V",
            BodyPartExamined="",
        )
        add("KNEE", "20230102", [("A knee.", {})], PatientID="D", StudyDescription="XR Knee", BodyPartExamined="")
        add("PORTABLE", "20230103", PatientID="D", StudyDescription="CXR portable", BodyPartExamined="")
        add("HAN", "20230101", SpecificCharacterSet="GB18030", PatientID="门诊12")
        yield client, variables
