"""The review page with a real Orthanc, in a real browser."""

from io import BytesIO

import pydicom
import pytest
from playwright.sync_api import expect

from mrg.pacs.settings import PacsSettings
from mrg.reviews.log import read_log
from tests.export.files import TWO_PATIENTS
from tests.pacs.files import narrative
from tests.server.browsing import TOKEN, answer, choose, draft, drop, everything, slow, visiting
from tests.server.conftest import serving

pytestmark = pytest.mark.pacs


@pytest.fixture(scope="module")
def log(tmp_path_factory):
    return tmp_path_factory.mktemp("log")


@pytest.fixture(scope="module")
def page(browser, orthanc, deltanet_run, log):
    pacs = PacsSettings(orthanc[1]["MRG_PACS_URL"], "mrg", orthanc[1]["MRG_PACS_PASSWORD"])
    with (
        serving(deltanet_run._predictor, token=TOKEN, pacs=pacs, review_log=log) as client,
        visiting(browser, str(client.base_url)) as page,
    ):
        yield page


def fetch(page, number, discarding=False):
    """Returns the draft that follows."""
    page.fill("#accession", number)
    with page.expect_response("**/api/draft", timeout=120_000) as drafted:
        page.press("#accession", "Enter")
        if discarding:
            answer(page, "Discard")
    expect(page.locator("#identity")).to_contain_text(drafted.value.json()["explanation"]["identity"]["accession"])
    return drafted.value.json()


def own_priors(drafted):
    return [prior["report"] for prior in drafted["explanation"]["priors"] if prior["source"] == "history"]


def test_a_study_is_fetched_with_its_priors_edited_and_stored_once(page, orthanc, log):
    drafted = fetch(page, "NOW")
    assert own_priors(drafted) == ["Signed.", "Old."]
    assert [each["name"] for each in drafted["handover"]["priors"]] == ["MORNING-2.dcm", "MORNING-1.dcm", "OLD-1.dcm"]
    expect(page.locator("#indication")).to_have_value("Cough.")
    expect(page.locator("#notes")).to_contain_text("another patient's under the same id")

    page.fill("#report", "A left pneumothorax.")
    page.route("**/api/pacs/store", lambda route: (route.fetch(), route.abort()), times=1)  # The answer is lost.
    page.click("#store")
    expect(page.locator("#export-error")).to_contain_text("did not get through")
    page.click("#store")
    expect(page.locator("#export-status")).to_contain_text("already has this text")
    query = {"Level": "Instance", "Query": {"AccessionNumber": "NOW", "SeriesNumber": "999"}}
    (stored,) = orthanc[0].post("/tools/find", json=query).json()
    sr = pydicom.dcmread(BytesIO(orthanc[0].get(f"/instances/{stored}/file").content))
    assert sr.VerificationFlag == "UNVERIFIED" and narrative(sr, "findings") == "A left pneumothorax."
    assert [each.review.report for each in read_log(log).studies] == ["A left pneumothorax."]


def test_a_prior_without_a_report_is_shown_and_read_only_once_it_has_one(page):
    assert own_priors(fetch(page, "MORNING")) == ["Old."]
    expect(page.locator("#panes .item").last.locator("option:checked")).to_have_text("1: UNREPORTED-1.dcm")
    page.locator("#priors textarea").first.fill("Pasted.")
    with page.expect_response("**/api/draft") as drafted:
        draft(page)
    assert own_priors(drafted.value.json()) == ["Pasted.", "Old."]


def test_a_fetched_study_knows_its_patient_and_a_late_one_replaces_no_files_unasked(page):
    name = fetch(page, "OTHER", discarding=True)["explanation"]["identity"]["patient_name"]
    drop(page, "#current", TWO_PATIENTS / "b-now.dcm")
    assert name in page.inner_text("dialog") and "Brown Bob" in page.inner_text("dialog")
    answer(page, "Cancel")
    page.click("#clear")
    page.fill("#accession", "OTHER")
    with slow(page, "api/pacs/study", lambda: page.press("#accession", "Enter")):
        choose(page, TWO_PATIENTS / "b-now.dcm")
    expect(page.locator("dialog")).to_contain_text("the files that you added meanwhile")
    answer(page, "Cancel")
    assert name not in everything(page)


def test_text_that_was_typed_for_a_study_that_was_not_found_is_asked_about(page):
    page.click("#clear")
    page.fill("#accession", "ABSENT")
    page.press("#accession", "Enter")
    expect(page.locator("#fetch-error")).to_contain_text("no study")
    page.fill("#indication", "For the absent study.")
    choose(page, TWO_PATIENTS / "b-now.dcm")
    answer(page, "Start a new study")
    assert page.input_value("#indication") == ""


def test_a_fetch_loses_no_edit_unasked_and_leaves_nothing_of_the_last_patient(page):
    uid = fetch(page, "PORTABLE")["handover"]["images"][0]["dicom"]["StudyInstanceUID"]
    page.fill("#report", "My own words.")
    page.fill("#accession", "2024.01.15")
    page.press("#accession", "Enter")
    expect(page.locator("#fetch-error")).to_contain_text("no study with the accession number")
    page.fill("#accession", uid)
    page.press("#accession", "Enter")
    expect(page.locator("dialog dt")).to_have_text(["On the page", "Fetched"])
    answer(page, "Cancel")
    expect(page.locator("#report")).to_have_value("My own words.")
    fetch(page, "OTHER", discarding=True)
    assert [text for text in ("My own words.", "PORTABLE", "TWO-VIEWS") if text in everything(page)] == []
