"""The review page, in a real browser.

The tests share one server and one page, which is never reloaded. Each begins with "New study" and takes the next of
three patients, so whatever a study leaves behind meets the next test.
"""

import json
import re
from dataclasses import replace

import highdicom
import numpy as np
from playwright.sync_api import expect
from pydicom import dcmread
from pytest import approx

import mrg
from mrg.core.modeling.sections import ImpressionBoundary
from mrg.explain.explaining import explain
from mrg.reviews.log import read_log
from mrg.sdk import RatedFinding, Study
from tests.explain.drafts import drafted
from tests.export.files import TWO_PATIENTS
from tests.server.browsing import (
    TOKEN,
    add_prior,
    answer,
    choose,
    downloaded,
    draft,
    drop,
    everything,
    exported,
    payload,
    slow_draft,
    visiting,
)
from tests.squares import SIDES
from tests.support import predictions

SCRIPT = "</textarea></script><script>alert(1)</script><img src=x onerror=alert(2)>"
NAME = "<script>alert(3)<\u2215script><img src=x onerror=alert(4)>"
FALL = "This follows a fall."


def test_a_study_is_drafted_edited_exported_and_logged_by_keyboard(page, patient, deltanet_run, log):
    keys = page.keyboard
    assert page.is_visible("#synthetic")
    with page.expect_file_chooser() as chooser:
        page.press("#files", "Space")
    chooser.value.set_files(patient.film)
    draft(page)
    expect(page.locator("#report")).to_be_focused()
    report = deltanet_run.generate(patient.film).report
    assert page.input_value("#report") == report
    keys.press("Control+a")
    keys.type("Clear lungs.")
    assert page.is_visible("#edited")
    for _ in range(4):
        keys.press("Tab")
    file = downloaded(page, lambda: keys.press("Enter"))
    assert file.suggested_filename.startswith(f"draft_ID-{patient.name}_2024-03-05_A-7_")
    assert "EDITED" in highdicom.sr.srread(file.path()).SeriesDescription
    assert b"Clear lungs." in file.path().read_bytes() and "The server logs it" in page.inner_text("#export-note")
    logged = read_log(log).studies[-1]
    assert (logged.review.handover.draft, logged.review.report) == (report, "Clear lungs.")
    assert (logged.folder / logged.input.files[0]).read_bytes() == patient.film.read_bytes()


def test_nothing_of_three_patients_in_a_row_reaches_the_next(page, patients):
    for n, patient in enumerate(patients):
        for keys in ["Control+z"] * 4 + ["Control+Shift+z"] * 4:
            page.press("#indication", keys)
            assert page.input_value("#indication") == ""
        page.type("#indication", patient.name)
        add_prior(page, patient.prior, f"{patient.name} had a nodule.")
        draft(page, patient.film)
        for keys in ["Control+z"] * 2 + ["Control+Shift+z"] * 2:
            page.press("#report", keys)
            assert [each.name for each in patients if each.name in everything(page)] == [patient.name]
        page.type("#report", f"{patient.name}. ")
        export = json.dumps(exported(page))
        assert [each.name for each in patients if each.name in export] == [patient.name]
        if n:
            page.click("#clear")
        else:  # The next film is simply dropped.
            drop(page, "#current", patients[1].film)
            answer(page, "Start a new study")
            page.click("#images button")
        assert patient.name not in everything(page)


def test_text_that_is_typed_while_a_draft_runs_stays(page, patient):
    choose(page, patient.film)
    with slow_draft(page):
        page.type("#indication", "Cou")
    page.keyboard.type("gh.")
    machine = page.input_value("#report")
    assert page.input_value("#indication") == "Cough." and page.is_visible("#stale")

    with slow_draft(page):
        page.fill("#report", "Mine")
    page.keyboard.type(", still.")
    assert page.input_value("#report") == "Mine, still." and page.inner_text("#offer-text") == machine
    page.click("#take")
    assert page.input_value("#report") == machine and page.is_hidden("#stale")
    page.click("#restore")
    assert page.input_value("#report") == "Mine, still."

    page.fill("#indication", "Fever.")
    draft(page)
    page.click("#keep")
    export = exported(page)
    assert (export["report"], export["indication"], export["edited"]) == ("Mine, still.", "Fever.", True)


def test_a_change_to_the_study_never_bars_an_export_and_can_be_taken_back(page, patient):
    draft(page, patient.film)
    page.fill("#report", "Mine.")
    page.press("#indication", "x")
    assert page.is_visible("#stale") and (exported(page)["report"], exported(page)["indication"]) == ("Mine.", "")
    page.press("#indication", "Backspace")
    assert page.is_hidden("#stale")
    for view, stale in (("lateral", True), ("", False)):
        page.select_option("#images select", view)
        assert page.is_visible("#stale") == stale
    add_prior(page, patient.prior, "Typed at length.")
    assert page.is_visible("#stale")
    for label, priors in (("Cancel", 1), ("Remove", 0)):
        page.click("#priors .remove")
        answer(page, label)
        assert page.locator("#priors fieldset").count() == priors
    assert page.is_hidden("#stale") and page.input_value("#report") == "Mine."


def test_no_edit_is_lost_unasked(page, patient):
    page.fill("#indication", "Not drafted yet.")
    page.click("#clear")
    page.keyboard.press("Enter")
    draft(page, patient.film)
    machine = page.input_value("#report")
    page.fill("#report", "Mine.")
    for button in ("#revert", "#clear"):
        page.click(button)
        answer(page, "Cancel")
    with page.expect_event("dialog", lambda dialog: dialog.type == "beforeunload"):
        page.evaluate("setTimeout(() => location.reload())")
    draft(page)
    assert (page.input_value("#indication"), page.input_value("#report")) == ("Not drafted yet.", "Mine.")

    page.click("#revert")
    answer(page, "Undo my edits")
    assert page.input_value("#report") == machine and page.is_hidden("#edited")
    page.fill("#report", "Second thoughts.")
    page.click("#revert")
    answer(page, "Undo my edits")
    exported(page)
    page.click("#clear")
    assert page.inner_text("dialog p").endswith("exported: the edits that you could restore?")
    answer(page, "Cancel")
    for text in ("Second thoughts.", "Mine.", "Second thoughts."):
        page.click("#restore")
        assert page.input_value("#report") == text


def test_after_a_bad_file_the_last_draft_is_marked_and_its_text_never_joins_another_patient(page, patient, shared):
    other = next(shared[1])
    draft(page, patient.film)
    page.fill("#report", "Mine.")
    page.click("#show-why")
    # Its own script writes the frame's text, so this shows that the inherited policy lets it run.
    expect(page.frame_locator("iframe").locator(".identity")).to_contain_text(patient.name)
    page.click("#images button")
    page.set_input_files("#files", payload("bad.png", b"Corrupt."))
    answer(page, "Add to this study")
    draft(page)
    for place in ("#error", "#current .message"):
        expect(page.locator(place)).to_contain_text("bad.png is not a PNG")
    assert page.is_hidden("iframe") and page.is_disabled("#show-why") and patient.name not in page.inner_text(".stage")
    assert "not of the images" in page.inner_text("#stale")

    page.click("[data-form=json]")
    assert patient.name in page.inner_text("dialog")
    export = exported(page, lambda: answer(page, "Continue"))
    assert (export["identity"]["patient_name"], export["report"]) == (patient.name, "Mine.")

    page.click("#images button")
    choose(page, other.film)
    assert page.locator("dialog button").all_inner_texts() == ["Cancel", "Start a new study"]
    answer(page, "Start a new study")
    assert patient.name not in everything(page) and "Mine." not in everything(page)


def test_files_and_ctrl_enter_work_anywhere_and_an_unread_lateral_names_nothing(page, patient):
    drop(page, "#current", patient.lateral)
    drop(page, "#indication", patient.film)
    for name in page.locator("#images .name").all():
        box = name.bounding_box()
        assert box["width"] > 250 and box["height"] < 45
    draft(page)
    assert exported(page)["study_id"] == patient.film.stem and patient.lateral.name in page.inner_text("#warnings")
    for place in ("#report", "[data-form=text]", "#current canvas"):
        page.focus(place)
        draft(page)
    page.click("#show-why")
    page.frame_locator("iframe").locator(".basis h3").click()
    draft(page)
    expect(page.frame_locator("iframe").locator(".basis h3")).to_be_visible()
    drop(page, "iframe", patient.prior)
    answer(page, "Add to this study")
    assert page.locator("#images .name").last.inner_text() == patient.prior.name


def as_drafted(monkeypatch, draft):
    """Has the server explain `draft` in place of the model's own."""
    monkeypatch.setattr("mrg.explain.explaining.explain", lambda run, made: explain(run, made._replace(draft=draft)))


def test_a_chosen_row_opens_what_it_rests_on_beside_the_text(page, patient, monkeypatch):
    sentences = ["No pneumothorax.", "There is a left pleural effusion.", "There is a right nodule."]
    levels, omitted = (
        {"pneumothorax": 0.98, "pleural effusion": 0.9, "nodule": 0.04},
        {"name": "scar", "probability": 0.6},
    )
    as_drafted(monkeypatch, drafted(" ".join(sentences), levels, confidence=0.03, omitted=[RatedFinding(**omitted)]))
    add_prior(page, patient.prior, "A rib is broken. There is a left\nnodule.")
    draft(page, patient.film)
    assert page.locator(".draft li .level").all_inner_texts() == ["98%", "90%", "4%", "60%"]
    assert page.locator(".changes tbody th").all_inner_texts() == ["Not followed up", "Draft only", "Differs"]
    basis = page.frame_locator("iframe").locator(".basis")
    page.click("#show-why")
    expect(basis).to_contain_text("probably wrong")
    assert page.inner_text(".draft [aria-pressed=true]") == sentences[2]
    page.click("#show-images")
    page.locator(".sentence").nth(1).click()
    expect(basis.locator("h3")).to_contain_text(sentences[1])
    for part in (basis, page.locator("#report"), page.locator(".draft [aria-pressed=true]")):
        expect(part).to_be_in_viewport(ratio=1)
    assert page.eval_on_selector("#report", "f => f.value.slice(f.selectionStart, f.selectionEnd)") == sentences[1]
    assert not re.search("Gate|Probability|ttention|--", page.frame_locator("iframe").locator("main").inner_text())
    page.locator(".sentence").first.focus()
    for _ in sentences:
        page.keyboard.press("ArrowDown")
    expect(basis.locator("h3")).to_have_text("Not in the draft: scar")
    page.set_viewport_size({"width": 380, "height": 700})
    page.locator(".sentence").last.press("Enter")
    expect(basis.locator(".trust")).to_contain_text("right nodule")
    expect(basis.locator(".trust")).to_be_in_viewport(ratio=1)


def greys(page, pane="#current"):
    """The middle 200 pixels of the middle row, as they are on the screen."""
    script = """async (c) => {
        await new Promise((drawn) => requestAnimationFrame(() => requestAnimationFrame(drawn)));
        const copy = new OffscreenCanvas(200, 1).getContext("2d");  // Chromium warns of a canvas that is read twice.
        copy.drawImage(c, 100 - (c.width >> 1), -(c.height >> 1));
        return [...copy.getImageData(0, 0, 200, 1).data];
    }"""
    return np.array(page.locator(f"{pane} canvas").evaluate(script)[::4])


def test_the_image_is_large_whole_and_beside_its_prior_with_zoom_and_window(page, patient, tmp_path):
    file = dcmread(patient.film)
    file.WindowCenter, file.WindowWidth = 500, 1000
    # Lines of one pixel, both of whose values the file's own window shows as white.
    file.set_pixel_data(np.tile(np.array([3000, 3010], "u2"), (1400, 700)), "MONOCHROME2", 12)
    file.PixelData = np.linspace(0, 1000, 280_000).astype("<u2").tobytes() + file.PixelData[560_000:]
    file.save_as(tmp_path / "lines.dcm")
    page.set_input_files("#files", tmp_path / "lines.dcm")
    drop(page, "#add-prior", patient.prior)
    for pane, day in (("#current", "2024-03-05"), ("#prior", "2023-01-02")):
        expect(page.locator(f"{pane} .whose")).to_contain_text(day)
    left, right = (page.locator(f"{pane} canvas").bounding_box() for pane in ("#current", "#prior"))
    assert left["y"] == right["y"] and right["x"] > left["x"] and min(left["width"], left["height"]) > 450
    assert set(greys(page)) == {255} and page.input_value("#current .centre") == "500"

    prior = greys(page, "#prior")
    page.click("#current .actual")
    for name, value in (("centre", "3005"), ("width", "10")):
        page.fill(f"#current .{name}", value)
        page.keyboard.press("Enter")
    assert np.abs(np.diff(greys(page))).min() > 250 and page.inner_text("#current .zoom") == "100%"
    assert not np.array_equal(greys(page, "#prior"), prior)

    page.mouse.move(200, 400)
    page.mouse.wheel(0, -347)
    expect(page.locator("#current .zoom")).to_have_text("200%")
    page.mouse.down()
    page.mouse.move(400, 400)
    page.mouse.up()
    assert float(page.input_value("#current .width")) > 15 and np.ptp(greys(page)) < 200
    page.keyboard.press("0")
    assert set(greys(page)) == {255} and np.array_equal(greys(page, "#prior"), prior)


def test_another_patients_prior_is_refused_until_it_is_allowed_for_these_files(page):
    choose(page, TWO_PATIENTS / "b-now.dcm")
    drop(page, "#add-prior", TWO_PATIENTS / "a-before.dcm")
    answer(page, "Use as a prior all the same")
    page.fill("#priors textarea", "A nodule.")
    assert page.is_hidden("#allow")
    draft(page)
    assert "b-now.dcm and a-before.dcm are of different patients" in page.inner_text("#error")
    assert page.is_hidden("#result") and "allow" not in page.inner_text("#error")
    page.check("#allow-mismatch")
    draft(page)
    assert "different patients" in page.inner_text("#mismatch")
    assert "Brown Bob · ID PB002" in page.text_content("#identity")
    frame = page.frame_locator("iframe")
    expect(frame.locator(".identity")).to_contain_text("Study date 2022-04-20Accession ACCPB0020420")
    expect(frame.locator(".grave")).to_contain_text("different patients")
    assert b"MISMATCHED INPUT" in downloaded(page, lambda: page.click("[data-form=text]")).path().read_bytes()
    page.fill("#report", "The other patient's nodule has gone.")
    page.click("#priors .remove")
    answer(page, "Remove")
    assert page.is_hidden("#allow") and not page.is_checked("#allow-mismatch")
    draft(page)
    assert page.is_visible("#take") and page.is_hidden("#keep")
    page.click("#take")
    answer(page, "Discard")
    assert page.is_hidden("#restore") and page.is_hidden("#mismatch")


def test_every_warning_stands_in_view_above_the_draft(page, patient, monkeypatch):
    warnings = {"blank": "The draft has a blank.", "blanked": "Something was taken out.", "novel": "Of a later kind."}

    def warned(predictor, prediction):
        return explain(predictor, prediction._replace(draft=replace(prediction.draft, warnings=warnings)))

    monkeypatch.setattr("mrg.explain.explaining.explain", warned)
    add_prior(page, patient.prior, "A long report.\n" * 9)
    draft(page, patient.film)
    assert page.locator("#warnings li").all_inner_texts()[:3] == list(warnings.values())
    expect(page.locator("#warnings")).to_be_in_viewport(ratio=1)
    assert page.locator("#warnings").bounding_box()["y"] < page.locator("#report").bounding_box()["y"]


def test_a_phone_and_the_limits(page, films):
    page.set_viewport_size({"width": 380, "height": 700})
    page.click("#submit")
    expect(page.locator("#error")).to_contain_text("Add the study's images")
    draft(page, films[0])
    assert page.is_disabled("[data-form=sr]") and page.is_enabled("[data-form=fhir]")
    assert page.evaluate("document.documentElement.scrollWidth") == 380
    page.set_input_files("#files", payload("large.png", bytes(6 * 10**6)))
    expect(page.locator("#intake")).to_contain_text("the server takes 5 MB")


def test_markup_in_an_indication_a_report_or_a_name_stays_text(browser, url, films):
    with visiting(browser, url, bypass_csp=True) as page:  # The policy would hide a failure to escape.
        draft(page, payload(f"{NAME}.png", b"Corrupt."))
        assert f"{NAME}.png is not a PNG" in page.inner_text("#error")
        page.click("#images button")
        page.fill("#indication", SCRIPT)
        choose(page, *(payload(f"{NAME}.png", film.read_bytes()) for film in films[:2]))
        assert f"{NAME}.png" in page.inner_text("dialog")
        answer(page, "Add to this study")
        add_prior(page, payload(f"{NAME}.png", films[2].read_bytes()), SCRIPT, "Use as a prior")
        draft(page)
        assert f"the image {NAME}.png" in page.inner_text("#warnings")
        assert page.locator(".name").all_inner_texts() == [f"{NAME}.png"] * 3
        page.click("#show-why")
        frame = page.frame_locator("iframe")
        for text in (NAME, SCRIPT):
            expect(frame.locator("body")).to_contain_text(text, use_inner_text=True)
        page.fill("#report", SCRIPT)
        export = exported(page)
        assert (export["study_id"], export["indication"], export["report"]) == (NAME, SCRIPT, SCRIPT)
        assert (page.locator("script").count(), page.locator("img").count()) == (1, 0)
        assert (frame.locator("script").count(), frame.locator("img[src=x]").count()) == (2, 0)
        assert frame.locator("body").evaluate("window.origin") == "null"


def with_sections(run, **options):
    """Opens the squares' run as if the sentence about a fall had been its reports' impression."""
    predictor = mrg.load(run.path, device="cpu", **options)._predictor
    studies = [Study(text, text, findings=text, impression=FALL) for text in SIDES.values()]
    predictor.splitter = ImpressionBoundary.fit(studies)
    return predictor


def test_sections_are_edited_apart_beside_each_sentences_confidence(browser, serve, squares, squares_run):
    made = next(each for each in predictions(squares_run) if each["report"] == f"{SIDES['left']} {FALL}")
    first, last = made["sentences"]
    with visiting(browser, str(serve(with_sections(squares_run), token=TOKEN).base_url)) as page:
        draft(page, squares[0].with_name(f"{made['study_id']}.png"))
        assert (page.input_value("#findings"), page.input_value("#impression")) == (first["text"], FALL)
        shown = [float(level.strip("%")) / 100 for level in page.locator(".draft .level").all_inner_texts()]
        assert shown == approx([each["confidence"] for each in (made, first, last)], abs=0.011)
        page.locator(".sentence").last.click()
        page.keyboard.type("Mine.")
        assert page.locator(".draft .gone").all_inner_texts() == [FALL]
        export = exported(page)
    assert export["sections"] == {"findings": first["text"], "impression": "Mine."}
    assert export["confidence"] == made["confidence"]


def test_a_withheld_draft_shows_no_finding_and_leaves_the_report_to_the_user(browser, serve, squares, squares_run):
    client = serve(with_sections(squares_run, min_confidence=0.9999), token=TOKEN)
    with visiting(browser, str(client.base_url)) as page:
        choose(page, squares[0].with_name("150.png"))
        add_prior(page, squares[0].with_name("2.png"), "A rib is broken.", "Use as a prior")
        draft(page)
        for shown in (page.locator("#result"), page.frame_locator("iframe").locator("main")):
            expect(shown).to_contain_text("Withheld for low confidence")
            assert shown.locator(".changes, table, .word").count() == 0
        page.click("[data-form=json]")
        expect(page.locator("#export-error")).to_contain_text("withheld")
        assert not re.search("--|mrg", page.inner_text("#export-error"))
        page.fill("#findings", "Clear.")
        assert page.is_hidden("#export-error")
        page.fill("#impression", "Normal.")
        assert exported(page)["sections"] == {"findings": "Clear.", "impression": "Normal."}
