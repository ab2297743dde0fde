"""Whose files and texts the review page holds: each slip that a reader can make, in a real browser."""

import re

import pydicom
import pytest
from playwright.sync_api import expect

from tests.export.files import write_dicom
from tests.pacs.files import rejection
from tests.server.browsing import (
    TOKEN,
    add_prior,
    answer,
    choose,
    draft,
    drop,
    everything,
    exported,
    payload,
    settle,
    slow,
    visiting,
)
from tests.server.conftest import write_sr


@pytest.fixture
def other(patient, shared):
    return next(shared[1])


def names(page, place="#images"):
    return page.locator(f"{place} .name").all_inner_texts()


def buttons(page):
    return page.locator("dialog button").all_inner_texts()[1:]


@pytest.mark.parametrize("fault", ["no image", "cut short", "too large", "a report", "two patients"])
def test_text_that_was_typed_for_a_bad_file_does_not_reach_the_next_patient(page, patient, other, shared, fault):
    bad = {
        "no image": [payload("bad.png", b"Corrupt.")],
        "cut short": [payload("bad.dcm", patient.film.read_bytes()[:400])],
        "too large": [payload("bad.png", bytes(6 * 10**6))],
        "a report": [patient.sr],
        "two patients": [patient.film, next(shared[1]).film],
    }
    choose(page, *bad[fault])
    page.fill("#indication", "A first patient's cough.")
    page.click("#submit")
    expect(page.locator("#error")).to_be_visible()
    if names(page):
        page.click("#images button")
    choose(page, other.film)
    assert other.name in page.inner_text("dialog") and "the indication" in page.inner_text("dialog")
    page.keyboard.press("Enter")
    settle(page)
    assert names(page) == [other.film.name] and "cough" not in everything(page)


def test_a_priors_report_stays_with_its_patient_and_its_study(page, patient, other, tmp_path, films):
    choose(page, patient.film)
    add_prior(page, patient.prior, "Typed for the first.")
    page.click("#priors li button")
    tags = {"PatientName": patient.name, "PatientID": f"ID-{patient.name}", "StudyDate": "20200101"}
    choose(page, older := write_dicom(tmp_path / "older.dcm", films[11], **tags), into="#priors input")
    answer(page, "Replace this prior")
    assert (names(page, "#priors"), page.input_value("#priors textarea")) == ([older.name], "")

    page.fill("#priors textarea", "Typed for the first.")
    page.click("#images button")
    page.click("#priors li button")
    choose(page, other.prior, into="#priors input")
    assert [each.name in page.inner_text("dialog dl") for each in (patient, other)] == [True, True]
    page.keyboard.press("Enter")
    settle(page)
    choose(page, other.film)
    assert (names(page), names(page, "#priors")) == ([other.film.name], [other.prior.name])
    assert "Typed" not in everything(page) and patient.name not in everything(page)


def test_the_next_patient_on_the_prior_pane_is_the_next_study(page, patient, other):
    choose(page, patient.film)
    add_prior(page, patient.prior, "A nodule.")
    drop(page, "#prior", other.film)
    page.keyboard.press("Enter")
    settle(page)
    assert (names(page), names(page, "#priors")) == ([other.film.name], []) and patient.name not in everything(page)
    assert other.name in page.inner_text("#patient")


def test_files_of_the_study_join_it_unasked_and_any_others_are_asked_about(page, patient, films):
    page.fill("#indication", "Typed first.")
    choose(page, patient.film)
    page.click("#images button")
    choose(page, patient.lateral)
    assert page.is_hidden("dialog") and page.input_value("#indication") == "Typed first."
    for file, question in ((patient.prior, "another study of this patient"), (films[0], "The files do not say")):
        choose(page, file)
        assert question in page.inner_text("dialog") and buttons(page) == ["Add to this study", "Start a new study"]
        answer(page, "Cancel")
    drop(page, "#add-prior", films[0])
    assert buttons(page) == ["Use as a prior", "Start a new study"]
    answer(page, "Cancel")
    assert names(page, "#study") == [patient.lateral.name]


def test_an_sr_is_passed_over_in_a_study_and_is_the_report_of_its_prior(page, patient, other, tmp_path):
    own = write_sr(tmp_path / "own.dcm", patient.film, "The answer.")
    choose(page, own, patient.film)
    assert names(page) == [patient.film.name] and "Passed over own.dcm: a report" in page.inner_text("#intake")
    drop(page, "#add-prior", own)
    assert "of this very study" in page.inner_text("#intake") and "The answer" not in everything(page)
    page.click("#priors .remove")

    add_prior(page, patient.prior, "Typed.")
    drop(page, "#priors textarea", other.sr)
    assert re.search(f"another patient's report.*{patient.name}.*{other.name}", page.inner_text("#intake"), re.S)
    for label, report in (("Cancel", "Typed."), ("Discard", f"{patient.name} had a nodule.")):
        drop(page, "#prior", patient.sr)
        answer(page, label)
        assert page.input_value("#priors textarea") == report
    draft(page)
    assert "nodule" in page.inner_text(".changes")
    assert "had a nodule." in page.frame_locator("iframe").locator(".prior-report").text_content()
    page.click("#clear")  # A report that can be read again is no loss.
    assert page.is_hidden("dialog")


@pytest.mark.parametrize("note_first", [True, False])
def test_a_rejected_image_leaves_the_page(page, patient, tmp_path, note_first):
    note = write_sr(tmp_path / "note.dcm", patient.film, "", rejection(pydicom.dcmread(patient.film).SOPInstanceUID))
    for files in [[note], [patient.film, patient.lateral]][:: 1 if note_first else -1]:
        page.fill("#indication", "Cough.")
        choose(page, *files)
    assert names(page) == [patient.lateral.name]
    assert f"{patient.film.name}: rejected for patient safety reasons" in page.inner_text("#intake")


def test_late_answers_do_not_reach_the_next_study(page, patient, other):
    with slow(page, "page/files", lambda: page.set_input_files("#files", patient.film)):
        page.click("#clear")
    choose(page, patient.film)
    with slow(page, "api/draft", lambda: page.click("#submit")):
        choose(page, other.film)
        answer(page, "Start a new study")
    draft(page)
    assert names(page) == [other.film.name] and patient.name not in everything(page)

    page.fill("#report", "")
    with slow(page, "api/export", lambda: page.click("[data-form=json]")):
        page.click("#clear")
        answer(page, "Discard")
    expect(page.locator("#late")).to_contain_text("did not go out. The report is empty")
    page.click("#late button")


def test_a_question_that_interrupts_typing_is_answered_by_no_key(page, patient, other):
    choose(page, patient.film)
    with slow(page, "page/files", lambda: page.set_input_files("#files", other.film)):
        page.type("#indication", "Still")
    settle(page)
    page.keyboard.type(" typing.\n")
    answer(page, "Cancel")
    assert page.input_value("#indication") == "Still"


def test_a_question_is_not_answered_by_typing_on_and_says_that_it_takes_no_files(page, patient, other):
    choose(page, patient.film)
    page.fill("#indication", "Not exported.")
    choose(page, other.film)
    page.keyboard.type("Chest pain.\n")
    assert page.is_visible("dialog")
    drop(page, "dialog", other.lateral)
    assert "dropped last are not added" in page.inner_text("dialog")
    answer(page, "Cancel")
    assert (names(page), page.input_value("#indication")) == ([patient.film.name], "Not exported.")


@pytest.mark.parametrize("ending", ["cancelled", "refused"])
def test_a_draft_that_waits_for_files_is_not_made_without_them(page, patient, other, ending):
    choose(page, patient.film)
    files = [other.film] if ending == "cancelled" else [other.film, patient.lateral]
    with slow(page, "page/files", lambda: page.set_input_files("#files", files)):
        page.fill("#indication", "The next patient's cough.")
        page.keyboard.press("Control+Enter")
    settle(page)
    if ending == "cancelled":
        answer(page, "Cancel")
    expect(page.locator("#status")).to_be_empty()
    assert page.is_hidden("#result")


def test_a_prior_that_was_first_put_among_the_studys_images_still_takes_its_sr(page, patient):
    choose(page, patient.film, patient.prior)
    page.locator("#images button").last.click()
    page.click("#add-prior")
    choose(page, patient.prior, patient.sr, into="#priors input")
    assert page.input_value("#priors textarea") == f"{patient.name} had a nodule."


def test_this_study_or_a_later_one_on_the_prior_pane_is_no_prior(page, patient, tmp_path, films):
    choose(page, patient.film)
    add_prior(page, patient.prior, "A nodule.")
    drop(page, "#prior", patient.lateral)
    assert names(page) == [patient.film.name, patient.lateral.name]
    tags = {"PatientName": patient.name, "PatientID": f"ID-{patient.name}"}
    drop(page, "#prior", older := write_dicom(tmp_path / "older.dcm", films[10], **tags, StudyDate="20200101"))
    assert names(page, "#priors") == [patient.prior.name, older.name]
    drop(page, "#prior", later := write_dicom(tmp_path / "later.dcm", films[11], **tags, StudyDate="20250101"))
    assert "another study of this patient" in page.inner_text("dialog")
    answer(page, "Start a new study")
    assert names(page, "#study") == [later.name]


def test_typed_text_is_warned_of_until_it_is_the_last_export(page, patient):
    page.fill("#indication", "Cough.")
    add_prior(page, patient.prior, "A nodule.")
    draft(page, patient.film)
    page.click("#clear")
    assert "the indication and the prior's report" in page.inner_text("dialog")
    answer(page, "Cancel")
    for side in ("Left.", "Right."):
        page.fill("#report", side)
        exported(page)
    page.fill("#report", "Left.")
    page.click("#clear")
    assert page.inner_text("dialog p").endswith("exported: your edits to the draft?")
    answer(page, "Cancel")
    exported(page)
    page.click("#clear")
    assert page.is_hidden("dialog") and names(page) == []


def test_the_link_opens_the_page_which_reload_and_back_leave_signed_in_and_empty(browser, url, patient):
    with visiting(browser, url, leave=lambda dialog: dialog.accept()) as page:
        assert TOKEN not in page.url and page.context.cookies() == []
        for leave in (page.reload, lambda: (page.goto("about:blank"), page.go_back())):
            page.type("#indication", patient.name)
            add_prior(page, patient.prior, patient.name)
            leave()
            expect(page.locator("#study")).to_be_visible()
            page.click("#add-prior")
            assert patient.name not in everything(page)

        page.evaluate("sessionStorage.clear()")
        page.reload()
        expect(page.locator("#token")).to_be_focused()
        page.keyboard.type("wrong\n")
        expect(page.locator("#start-error")).to_contain_text("not this server's token")
        assert page.is_hidden("#study")
        page.fill("#token", f"{url}/?token={TOKEN}")
        page.keyboard.press("Enter")
        expect(page.locator("#study")).to_be_visible()
