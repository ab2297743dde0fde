"""Rejection notes, addenda, a limit on searches and versions of a draft, in a real Orthanc."""

import shutil
import subprocess
from io import BytesIO

import pydicom
import pytest

from mrg import MrgError
from mrg.export.document import ExportPayload, document
from mrg.export.sources import read_source
from mrg.export.sr import structured_report
from mrg.pacs.client import Archive
from mrg.pacs.reports import predecessors
from mrg.pacs.reports import written as time_written
from mrg.pacs.settings import PacsSettings
from mrg.pacs.storing import store_draft
from tests.pacs.files import narrative, rejection
from tests.pacs.mock import encoded, fetched, filed, image, written
from tests.pacs.orthanc import running_orthanc

pytestmark = pytest.mark.pacs


class Pacs:
    """An Orthanc that lists at most 12 instances."""

    def __init__(self, client, variables):
        self.client = client
        self.settings = PacsSettings(*(variables[f"MRG_PACS_{name}"] for name in ("URL", "USER", "PASSWORD")))

    def add(self, *files):
        for file in files:
            self.client.post(
                "/instances", content=file if isinstance(file, bytes) else encoded(file)
            ).raise_for_status()

    def file(self, instance):
        (found,) = self.client.post("/tools/lookup", content=instance).json()
        return self.client.get(f"{found['Path']}/file").content

    def store(self, payload, text):
        with Archive(self.settings) as archive:
            return store_draft(archive, payload, text)

    def drafted(self, film, folder):
        self.add(film)
        (folder / "film").write_bytes(encoded(film))
        flags = dict.fromkeys(("truncated", "synthetic", "copied"), False)
        images = [read_source(folder / "film")]
        return ExportPayload(study_id="s", draft="Clear.", indication="", images=images, priors=[], **flags)


@pytest.fixture(scope="module")
def pacs(tmp_path_factory):
    with running_orthanc(tmp_path_factory.mktemp("orthanc"), LimitFindInstances=12) as started:
        yield Pacs(*started)


def test_the_right_images_and_the_right_prior_are_fetched(pacs, tmp_path):
    right, left = ({"BodyPartExamined": "KNEE", "ImageLaterality": side} for side in "RL")
    bad = image(9, **right)
    pacs.add(bad, image(9, **right, ImageComments="retake"), filed(rejection(bad.SOPInstanceUID), 9))
    stranger = {"PatientName": "Roe^Richard", "PatientSex": "M", "IssuerOfPatientID": "South"}
    pacs.add(image(8, **right, **stranger), written(8, "His.", **stranger), image(7, **left), written(7, "Left."))
    pacs.add(
        image(6, **left), image(6, **right), written(6, "Intact."), written(6, "A fracture.", ("121078", "Addendum"))
    )
    result = fetched(pacs.settings, "A9", tmp_path)
    assert [pydicom.dcmread(path).ImageComments for path in result.study.images] == ["retake"]
    assert [(each.report, len(each.images)) for each in result.priors] == [("Intact. A fracture.", 1)]
    assert result.notes == [
        "Passed over 1 file (rejected for patient safety reasons).",
        "Of the earlier study A6: Passed over 1 file (the other side of the body).",
        "Passed over 1 other study: another patient's under the same id.",
        "Passed over 1 other study: the other side of the body.",
    ]


def test_a_study_is_fetched_whole_past_the_limit_on_searches(pacs, tmp_path):
    pacs.add(*(image(20, PatientID="20") for _ in range(17)))
    assert len(fetched(pacs.settings, "A20", tmp_path).study.images) == 17


def test_each_edit_replaces_the_last_and_only_a_repetition_is_a_retry(pacs, tmp_path):
    payload = pacs.drafted(image(21, PatientID="21"), tmp_path)
    answers = [pacs.store(payload, text) for text in ("Left.", "Left.", "Right.", "Left.", "Left.", "Right.")]
    assert [each["stored"] for each in answers] == [True, False, True, True, False, True]
    uids = list(dict.fromkeys(each["sop_instance_uid"] for each in answers))
    files = [pydicom.dcmread(BytesIO(pacs.file(each))) for each in uids]
    assert [narrative(file, "auto") for file in files] == ["Left.", "Right."] * 2
    assert list(map(predecessors, files)) == [set(), *({each} for each in uids[:-1])]
    assert list(map(time_written, files)) == sorted(set(map(time_written, files)))
    if shutil.which("dciodvfy"):
        (tmp_path / "sr").write_bytes(pacs.file(uids[-1]))
        lines = subprocess.run(["dciodvfy", tmp_path / "sr"], capture_output=True).stderr.splitlines()
        assert b"EnhancedSR" in lines and [line for line in lines if line.startswith(b"Error")] == []


def test_drafts_that_name_no_predecessor_are_all_replaced_but_a_persons_report_is_not(pacs, tmp_path):
    payload = pacs.drafted(image(22, PatientID="22"), tmp_path)
    unlinked = [structured_report(document(payload, text), repeatable=True) for text in ("Left.", "Right.")]
    pacs.add(*unlinked, written(22, "Signed.", PatientID="22", SOPClassUID=pydicom.uid.EnhancedSRStorage))
    latest = pydicom.dcmread(BytesIO(pacs.file(pacs.store(payload, "Left.")["sop_instance_uid"])))
    assert predecessors(latest) == {pydicom.dcmread(BytesIO(each)).SOPInstanceUID for each in unlinked}


def test_a_draft_of_an_image_that_was_rejected_meanwhile_is_not_stored(pacs, tmp_path):
    payload = pacs.drafted(film := image(23, PatientID="23"), tmp_path)
    pacs.add(filed(rejection(film.SOPInstanceUID), 23, PatientID="23"))
    with pytest.raises(MrgError, match="rejected for patient safety reasons, so the draft is not stored"):
        pacs.store(payload, "Left.")
