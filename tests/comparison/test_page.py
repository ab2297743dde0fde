"""The page, in a real browser."""

import pytest


@pytest.fixture
def page(browser, compared):
    """Without the page's security policy, which would hide a failure to escape."""
    page, url = browser.new_page(bypass_csp=True, offline=True), (compared.out / "index.html").as_uri()
    page.goto(url)
    yield page
    page.close()


def test_it_runs_under_its_own_policy_and_asks_for_nothing(browser, compared):
    page, heard, url = browser.new_page(offline=True), [], (compared.out / "index.html").as_uri()
    for event in ("request", "console", "pageerror"):
        page.on(event, lambda what: heard.append(getattr(what, "url", what)))
    page.goto(url)
    assert page.inner_text("#position") == "1 of 32" and heard == [url]


def test_markup_in_a_name_or_a_report_stays_text(page, compared):
    assert page.title() == "SYNTHETIC: mrg comparison"
    assert (page.locator("script").count(), page.locator("img").count()) == (2, 0)
    assert page.locator("#drafts h4").last.text_content() == compared.name
    assert compared.script in page.locator("#drafts p").last.text_content()
    assert compared.name in page.locator(".forest:visible .name").last.text_content()


def test_the_ranking_is_drawn_to_scale_and_follows_the_controls(page, compared):
    page.select_option("#score", "bleu-1")
    page.select_option("#subset", "abnormal")
    values = [system["abnormal"]["bleu-1"]["value"] for system in compared.results["systems"]]
    assert page.locator(".forest:visible .figure").nth(1).inner_text().startswith(f"{values[1]:.3f}")
    x = [dot.bounding_box()["x"] for dot in page.locator(".forest:visible circle.value").all()]
    assert (x[0] - x[1]) / (x[0] - x[2]) == pytest.approx((values[0] - values[1]) / (values[0] - values[2]), abs=0.01)
    assert page.locator(".matrix:visible tbody tr").first.locator(".better").count() == 2
    assert "1.00" in page.locator(".heat tbody tr").first.inner_text()


def test_studies_can_be_browsed_and_searched(page):
    page.click("#next")
    assert page.inner_text("#study") == "s15 (abnormal)" and page.inner_text("#reference").startswith("Film 15")
    assert page.locator("#drafts p").nth(1).locator("mark").all_inner_texts() == ["All", "clear"]
    page.check("#only-abnormal")
    assert page.inner_text("#position") == "1 of 16"
    page.fill("#search", "film 21")
    assert page.inner_text("#study") == "s21 (abnormal)" and page.is_disabled("#next")
    page.fill("#search", "absent")
    assert page.inner_text("#position") == "No study matches" and page.locator("#drafts article").count() == 0


def test_it_fits_a_phone(page):
    page.set_viewport_size({"width": 380, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") == 380


def test_the_verdicts_follow_the_chosen_score(page, compared):
    assert "On bleu-4, it is clearly worse than oracle" in page.inner_text("#verdicts")
    page.select_option("#score", "bleu-1")
    page.select_option("#subset", "abnormal")
    said = page.inner_text("#verdicts")
    assert "On bleu-1, oracle is clearly ahead" in said and "bleu-4" not in said
    assert "is clearly worse than one constant report on bleu-1" in said


def test_the_choices_survive_back(page):
    page.select_option("#score", "bleu-1")
    page.check("#only-abnormal")
    page.fill("#search", "film 2")
    page.click("#next")
    page.click("nav a[href='#tables']")
    before = [page.inner_text(part) for part in ("#position", "#study", "#verdicts")]
    page.goto("about:blank")
    page.go_back()
    assert before[0] == "2 of 5" and [page.inner_text(part) for part in ("#position", "#study", "#verdicts")] == before
    assert page.input_value("#search") == "film 2" and page.is_checked("#only-abnormal")


def test_next_stays_under_the_pointer(page):
    page.set_viewport_size({"width": 380, "height": 700})
    page.evaluate("studies[1].drafts[0] = 'A long draft. '.repeat(200)")
    page.click("#next")
    page.evaluate("scrollTo(0, 0); byId('next').scrollIntoView()")
    box = page.locator("#next").bounding_box()
    for _ in range(3):
        page.mouse.click(box["x"] + 5, box["y"] + 5)
        assert page.locator("#next").bounding_box() == box
    assert page.inner_text("#position") == "5 of 32"


def test_choosing_a_finding_shows_the_studies_in_which_a_system_got_it_wrong(page, compared):
    cases = compared.files["oracle"].read_text().count("rib fracture")
    page.fill("#search", "absent")
    page.click("[data-finding='fracture']")
    assert page.inner_text("#position") == f"1 of {cases}" and "rib fracture" in page.inner_text("#reference")
    oracle, lazy, _ = page.locator("#drafts ul").all_text_contents()
    assert oracle == "" and lazy.startswith("Missed: ") and "fracture" in lazy
    page.reload()
    assert page.input_value("#finding") == "fracture"
