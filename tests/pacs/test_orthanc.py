"""Fetching from and storing in a real Orthanc."""

import base64
import json
from io import BytesIO

import pydicom
import pytest
from click.testing import CliRunner
from fastapi.testclient import TestClient

from mrg.cli import main
from mrg.pacs.settings import PacsSettings
from mrg.server.app import make_app
from mrg.server.settings import Settings

pytestmark = pytest.mark.pacs
TOKEN = "a-token-for-the-test"


@pytest.fixture
def generate(orthanc, deltanet_run):
    def generate(*arguments, **variables):
        return CliRunner(env=orthanc[1] | variables).invoke(main, ["generate", str(deltanet_run.path), *arguments])

    return generate


@pytest.fixture
def server(orthanc, deltanet_run):
    def server(password=orthanc[1]["MRG_PACS_PASSWORD"], **settings):
        pacs = PacsSettings(orthanc[1]["MRG_PACS_URL"], "mrg", password)
        app = make_app(deltanet_run._predictor, Settings(token=TOKEN, pacs=pacs, **settings))
        return TestClient(app, "http://127.0.0.1", headers={"Authorization": f"Bearer {TOKEN}"})

    return server


def count(orthanc):
    return orthanc[0].get("/statistics").json()["CountInstances"]


def test_the_priors_are_the_patients_earlier_studies_of_the_kind_with_a_persons_report(generate, orthanc):
    before = count(orthanc)
    results = [generate("--accession", "UNREPORTED", "--store") for _ in range(2)]
    assert "Stored in the PACS" in results[0].stderr and "Already in the PACS" in results[1].stderr
    assert count(orthanc) == before + 1

    draft = json.loads(generate("--accession", "NOW", "--json").stdout)
    fetched = draft["pacs"]
    assert [(each["accession"], each["report"]) for each in fetched["priors"]] == [
        ("MORNING", "Signed."),
        ("OLD", "Old."),
    ]
    assert [each["view"] for each in fetched["images"]] == ["frontal", "lateral"]
    assert fetched["notes"] == [
        "Passed over 1 file (a secondary capture).",
        "Of the earlier study MORNING: Passed over 1 file (another version of the report).",
        "Passed over 1 other study: only a machine's draft as its report.",
        "Passed over 2 other studies: another kind of examination.",
        "Passed over 1 other study: another patient's under the same id.",
    ]
    assert [each["report"] for each in draft["explanation"]["priors"][:2]] == ["Signed.", "Old."]
    assert (draft["study_id"], draft["explanation"]["indication"]) == ("NOW", "Cough.")
    assert json.loads(generate("--study-uid", fetched["study_uid"], "--json").stdout) == draft


@pytest.mark.parametrize(
    ("arguments", "variables", "message"),
    [
        (["--accession", "ANON-2"], {}, "0 priors.\nNo priors were sought, as the study has no patient id."),
        (["--accession", "PORTABLE"], {}, "1 prior: TWO-VIEWS of 2023-01-01.\nPassed over 1 other study: another kind"),
        (["--accession", "HAN"], {}, "priors may be missed. Some archives cannot search"),
        (["--accession", "HAN", "--store"], {}, "Stored in the PACS"),
        (["--accession", "A,B"], {}, "Give the study's UID"),
        (["--accession", "ABSENT"], {}, "no study with the accession number 'ABSENT'"),
        (["--accession", "NOW"], {"MRG_PACS_PASSWORD": "wrong"}, "status 401"),
        (["--accession", "NOW"], {"MRG_PACS_URL": ""}, "--pacs, or set MRG_PACS_URL"),
        (["--accession", "NOW", "film.png"], {}, "from the PACS"),
    ],
)
def test_the_command_says_what_happened(generate, arguments, variables, message):
    assert message in generate(*arguments, **variables).stderr


def test_the_server_fetches_drafts_and_stores_each_text_once(server, orthanc):
    client, before = server(), count(orthanc)
    assert client.get("/api/about").json()["pacs"]
    fetched = client.post("/api/pacs/study", json={"accession": "MORNING"}).json()
    files = [pydicom.dcmread(BytesIO(base64.b64decode(each["data"]))) for each in fetched["images"]]
    assert [(each.AccessionNumber, each.ViewPosition) for each in files] == [("MORNING", "PA"), ("MORNING", "LL")]

    handover = client.post("/api/pacs/draft", json={"study_uid": fetched["study_uid"]}).json()["handover"]
    texts = ["左肺结节。", "左肺结节。", "Clear."]
    answers = [client.post("/api/pacs/store", json={"handover": handover, "report": text}).json() for text in texts]
    assert [each["stored"] for each in answers] == [True, False, True] and count(orthanc) == before + 2
    (found,) = orthanc[0].post("/tools/lookup", content=answers[0]["sop_instance_uid"]).json()
    sr = pydicom.dcmread(BytesIO(orthanc[0].get(f"{found['Path']}/file").content))
    assert (sr.VerificationFlag, sr.StudyInstanceUID) == ("UNVERIFIED", fetched["study_uid"]) and texts[0] in str(sr)


def test_the_command_stores_nothing_over_a_users_edit(server, generate, orthanc):
    client = server()
    handover = client.post("/api/pacs/draft", json={"accession": "MORNING"}).json()["handover"]
    assert client.post("/api/pacs/store", json={"handover": handover, "report": "A reader's text."}).json()["stored"]
    before, result = count(orthanc), generate("--accession", "MORNING", "--store")
    assert result.exit_code == 1 and "edited by a user" in result.stderr and count(orthanc) == before


def test_the_viewer_gets_the_latest_earlier_study_even_without_a_report(server):
    fetched = {name: server().post("/api/pacs/study", json={"accession": name}).json() for name in ("MORNING", "NOW")}
    assert [each["accession"] for each in fetched["MORNING"]["priors"]] == ["OLD"]
    assert fetched["MORNING"]["to_view"]["accession"] == "UNREPORTED" and "to_view" not in fetched["NOW"]


def test_priors_past_the_size_limit_are_counted_and_the_study_is_still_drafted(server):
    answer = server(upload_bytes=130_000).post("/api/pacs/draft", json={"accession": "NOW"}).json()
    assert answer["report"] and answer["pacs"]["priors"] == []
    assert answer["pacs"]["notes"][-1] == "Passed over 6 other studies: past the size limit for one fetch."


def test_the_server_stores_nothing_that_does_not_belong_to_a_study_in_the_archive(server, orthanc):
    client, before = server(), count(orthanc)
    handover = client.post("/api/pacs/draft", json={"accession": "OLD"}).json()["handover"]
    (image,) = handover["images"]
    for changes, message in [
        ({"images": [image | {"dicom": image["dicom"] | {"PatientID": "P-11"}}]}, "another PatientID"),
        ({"images": [image | {"dicom": image["dicom"] | {"StudyInstanceUID": "2.25.999"}}]}, "no study"),
        ({"images": [image | {"dicom": image["dicom"] | {"SOPInstanceUID": "2.25.999"}}]}, "lacks some"),
        ({"warnings": {"mismatch": "Two patients."}}, "mismatched files"),
    ]:
        assert message in client.post("/api/pacs/store", json={"handover": handover | changes}).json()["detail"]
    assert count(orthanc) == before


def test_a_request_cannot_name_an_archive_and_the_archives_faults_are_told_apart(server, orthanc, deltanet_run):
    wanted, app = {"accession": "NOW"}, make_app(deltanet_run._predictor, Settings(token=TOKEN))
    without_pacs = TestClient(app, "http://127.0.0.1", headers={"Authorization": f"Bearer {TOKEN}"})
    for client, body, status in [
        (server(), wanted | {"url": orthanc[1]["MRG_PACS_URL"]}, 422),
        (server(upload_bytes=60_000), wanted, 422),
        (server(password="wrong"), wanted, 502),
        (without_pacs, wanted, 404),
    ]:
        assert [client.post(f"/api/pacs/{route}", json=body).status_code for route in ("study", "draft")] == [
            status
        ] * 2
