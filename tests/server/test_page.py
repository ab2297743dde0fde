"""The review page, in a real browser."""

import json
import shutil

import highdicom
import pytest
from playwright.sync_api import expect, sync_playwright

from tests.export.files import TWO_PATIENTS, write_dicom

CHROMIUM = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
pytestmark = pytest.mark.skipif(CHROMIUM is None, reason="needs Chromium on PATH")
SCRIPT = "</textarea></script><script>alert(1)</script><img src=x onerror=alert(2)>"
NAME = "<script>alert(3)<\u2215script><img src=x onerror=alert(4)>"
expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture
def visit(browser):
    """Opens a server's page. `page.heard` gathers its dialogs, errors and requests."""

    def visit(client, **options):
        page = browser.new_page(**options)
        page.heard = {"dialog": [], "pageerror": [], "console": [], "request": []}
        for event, heard in page.heard.items():
            page.on(event, lambda what, heard=heard: heard.append(what))
        page.on("dialog", lambda dialog: dialog.dismiss())
        page.goto(str(client.base_url))
        return page

    yield visit
    for context in browser.contexts:
        context.close()


def payload(name, content):
    return {"name": name, "mimeType": "image/png", "buffer": content}


def downloaded(page, act):
    with page.expect_download() as download:
        act()
    return download.value


def test_a_study_is_drafted_edited_and_exported_by_keyboard_behind_a_token(visit, serve, deltanet_run, films, tmp_path):
    client, film = serve(token="a-token-for-these-tests"), write_dicom(tmp_path / "film.dcm", films[0])
    page = visit(client)
    page.on("filechooser", lambda _: None)  # Interception starts a moment after the first listener, so start it early.
    keys = page.keyboard
    expect(page.locator("#token")).to_be_focused()
    keys.type("wrong\n")
    expect(page.locator("#start-error")).to_contain_text("not this server's token")
    keys.type("a-token-for-these-tests\n")
    expect(page.locator("#files")).to_be_focused()
    assert page.is_visible("#synthetic")
    with page.expect_file_chooser() as chooser:
        keys.press("Space")
    chooser.value.set_files(film)
    keys.press("Control+Enter")
    expect(page.locator("#report")).to_be_focused()
    report = deltanet_run.generate(film).report
    assert page.input_value("#report") == report
    # Its own script writes the frame's text, so this shows that the inherited policy lets it run.
    expect(page.frame_locator("iframe").locator("body")).to_contain_text(report, use_inner_text=True)

    keys.press("Control+a")
    keys.type("Clear lungs.")
    assert page.is_visible("#edited")
    for _ in range(4):
        keys.press("Tab")
    file = downloaded(page, lambda: keys.press("Enter"))
    sr = highdicom.sr.srread(file.path())
    assert file.suggested_filename.startswith("draft_P-1_2024-03-05_A-7_") and sr.StudyInstanceUID == "2.25.1"
    assert "EDITED" in sr.SeriesDescription and b"Clear lungs." in file.path().read_bytes()

    assert [message.text for message in page.heard["console"] if "401" not in message.text] == []
    assert page.heard["pageerror"] == []
    assert all(request.url.startswith((str(client.base_url), "data:")) for request in page.heard["request"])


@pytest.mark.parametrize("bypass_csp", [False, True])
def test_markup_in_an_indication_a_report_or_a_name_stays_text(visit, client, films, bypass_csp):
    page = visit(client, bypass_csp=bypass_csp)
    expect(page.locator("#study")).to_be_visible()
    page.set_input_files("#files", payload(f"{NAME}.png", b"Corrupt."))
    page.click("#submit")
    expect(page.locator("#error")).to_contain_text(f"{NAME}.png is not a PNG")
    page.click("#images button")
    page.set_input_files("#files", [payload(f"{NAME}.png", film.read_bytes()) for film in films[:2]])
    page.fill("#indication", SCRIPT)
    page.click("#add-prior")
    page.set_input_files("#priors input", payload(f"{NAME}.png", films[2].read_bytes()))
    page.fill("#priors textarea", SCRIPT)
    page.click("#submit")
    expect(page.locator("#warnings")).to_contain_text(f"the image {NAME}.png")
    assert page.locator("#images .name").all_inner_texts() == [f"{NAME}.png"] * 2
    frame = page.frame_locator("iframe")
    for text in (NAME, SCRIPT):
        expect(frame.locator("body")).to_contain_text(text, use_inner_text=True)
    page.fill("#report", SCRIPT)
    exported = json.loads(downloaded(page, lambda: page.click("[data-form=json]")).path().read_bytes())
    assert (exported["study_id"], exported["indication"], exported["report"]) == (NAME, SCRIPT, SCRIPT)
    assert (page.locator("script").count(), page.locator("img").count()) == (1, 0)
    assert (frame.locator("script").count(), frame.locator("img[src=x]").count()) == (2, 0)
    assert frame.locator("body").evaluate("window.origin") == "null"
    assert page.heard["dialog"] == page.heard["pageerror"] == []


def test_another_patients_prior_is_refused_until_it_is_allowed_for_these_files(visit, client):
    page = visit(client)
    expect(page.locator("#study")).to_be_visible()
    page.set_input_files("#files", TWO_PATIENTS / "b-now.dcm")
    page.click("#add-prior")
    page.set_input_files("#priors input", TWO_PATIENTS / "a-before.dcm")
    page.fill("#priors textarea", "A nodule.")
    assert page.is_hidden("#allow")
    page.click("#submit")
    expect(page.locator("#error")).to_contain_text("b-now.dcm and a-before.dcm are of different patients")
    assert page.is_hidden("#result")
    page.check("#allow-mismatch")
    page.click("#submit")
    expect(page.locator("#mismatch")).to_contain_text("different patients")
    expect(page.locator("#identity")).to_contain_text("Brown Bob · ID PB002")
    frame = page.frame_locator("iframe")
    expect(frame.locator(".identity")).to_contain_text("Study date 2022-04-20Accession ACCPB0020420")
    expect(frame.locator(".grave")).to_contain_text("different patients")
    assert b"MISMATCHED INPUT" in downloaded(page, lambda: page.click("[data-form=text]")).path().read_bytes()

    page.set_input_files("#priors input", TWO_PATIENTS / "b-now.dcm")
    assert page.is_hidden("#allow") and not page.is_checked("#allow-mismatch")
    page.click("#submit")
    page.check("#allow-mismatch")
    page.click("#clear")
    assert page.is_hidden("#allow") and not page.is_checked("#allow-mismatch")
    assert "Brown" not in page.content() and page.heard["pageerror"] == []


def test_a_dropped_study_and_what_becomes_of_its_draft(visit, serve, films):
    page = visit(serve(upload_bytes=10**6), viewport={"width": 380, "height": 700})
    page.click("#submit")
    expect(page.locator("#error")).to_contain_text("Add the study's images")
    make = (
        "bytes => { const d = new DataTransfer(); d.items.add(new File([Uint8Array.from(bytes)], 'a.png')); return d }"
    )
    page.dispatch_event("#drop", "drop", {"dataTransfer": page.evaluate_handle(make, list(films[0].read_bytes()))})
    page.click("#submit")
    expect(page.locator("#report")).to_be_focused()
    assert page.is_disabled("[data-form=sr]") and page.is_enabled("[data-form=fhir]")
    assert page.evaluate("document.documentElement.scrollWidth") == 380

    page.fill("#report", "Mine.")
    page.click("#clear")
    assert len(page.heard["dialog"]) == 1 and page.input_value("#report") == "Mine."
    page.click("#revert")
    page.set_input_files("#files", payload("large.png", bytes(10**6)))
    assert page.is_visible("#stale") and page.is_disabled("[data-form=fhir]")
    page.click("#submit")
    expect(page.locator("#error")).to_contain_text("the server takes 1 MB")
    page.click("#clear")
    assert page.is_hidden("#result") and page.locator("iframe, #images li").count() == 0
