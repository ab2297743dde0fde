"""The explanation and a run's report, in a real browser."""

import shutil

import pytest
from PIL import Image

HOSTILE = "</script><script>window.ran=1</script><img src=x onerror=window.ran=1>"


@pytest.fixture
def opened(browser, tmp_path):
    pages = []

    def opened(html, **options):
        (tmp_path / "page.html").write_text(html, encoding="utf-8")
        page = browser.new_page(offline=True, **options)
        pages.append(page)
        page.heard = []
        for event in ("request", "console", "pageerror"):
            page.on(event, lambda what: page.heard.append(getattr(what, "url", what)))
        page.goto((tmp_path / "page.html").as_uri())
        return page

    yield opened
    for page in pages:
        page.close()


def alphas(page):
    script = "c => [...c.getContext('2d').getImageData(0, 0, c.width, c.height).data].filter((_, n) => n % 4 == 3)"
    return page.locator("canvas").first.evaluate(script)


def test_choosing_a_word_or_a_sentence_draws_its_attention(opened, deltanet_run, visit):
    explanation = deltanet_run.explain(visit.images[0], priors=visit.priors)
    facts, page = explanation.as_json()["explanation"], opened(explanation.html(hide_similar=False))
    assert page.heard == [page.url] and "Attention is not proof" in page.inner_text("main")
    assert page.inner_text(".draft") == explanation.draft.report
    whole = alphas(page)
    page.locator(".word").nth(1).click()
    row = facts["shown"][0]["values"][1]
    assert alphas(page) == pytest.approx([170 * (value / max(row)) ** 2 for value in row], abs=1)
    assert alphas(page) != whole and page.locator(".word[aria-pressed=true]").count() == 1
    page.locator(".sentence").first.press("Enter")
    assert page.locator(".word[aria-pressed=true]").count() == sum(word["sentence"] == 0 for word in facts["words"])
    assert page.locator(".prior canvas").count() == page.locator(".prior .weighed").count() == 3
    assert "Gate weight, from 0 (the model shuts this report out)" in page.inner_text(".prior")
    assert page.locator("canvas").first.is_visible()


def test_heat_maps_start_off_on_a_colour_image(opened, deltanet_run, visit, tmp_path):
    doppler = Image.open(visit.images[0]).convert("RGB")
    doppler.paste("red", (20, 20, 40, 40))
    doppler.save(tmp_path / "doppler.png")
    page = opened(deltanet_run.explain(tmp_path / "doppler.png").html())
    assert page.locator("canvas").first.is_hidden()
    page.get_by_label("Heat maps").check()
    assert page.locator("canvas").first.is_visible()


@pytest.mark.parametrize("name", ["deltanet_run", "three_module_run"])
def test_markup_in_an_indication_a_report_or_a_file_name_stays_text(request, opened, name, visit, tmp_path):
    image = shutil.copy(visit.images[0], tmp_path / "<img src=x onerror=window.ran=1><script>.png")
    explanation = request.getfixturevalue(name).explain(image, indication=HOSTILE, priors=[(visit.earlier, HOSTILE)])
    page = opened(explanation.html(), bypass_csp=True)  # The policy would hide a failure to escape.
    assert page.evaluate("window.ran") is None and page.heard == [page.url]
    assert page.locator("script").count() == 2 and image.stem in page.inner_text("h2")
    assert page.text_content("#explained").count(HOSTILE) >= (2 if name == "deltanet_run" else 1)


def test_the_checklist_has_a_row_for_each_topic(opened, three_module_run, visit):
    explanation = three_module_run.explain(visit.images, indication="Current smoker.")
    page = opened(explanation.html(), viewport={"width": 380, "height": 700})
    cells = page.locator("tbody tr td:nth-of-type(2)").all_inner_texts()
    assert list(map(float, cells)) == pytest.approx(list(explanation.draft.checklist.values()), abs=0.006)
    assert page.locator("tr.disagrees").count() == len(explanation.draft.disagreements)
    assert page.locator("canvas").count() == 0 and page.evaluate("document.documentElement.scrollWidth") == 380


def test_a_runs_report_has_curves_scores_controls_and_studies(opened, three_module_run):
    page, metrics = (
        opened((three_module_run.path / "report.html").read_text(encoding="utf-8")),
        three_module_run.metrics,
    )
    cells = page.locator("#scores tr", has_text="bleu-4").locator("td").all_inner_texts()
    columns = (metrics["scores"], metrics["controls"]["constant"], metrics["controls"]["shuffled"])
    assert [cell[:5] for cell in cells] == [f"{column['bleu-4']['value']:.3f}" for column in columns]
    assert "depend on the study" in page.inner_text("#verdict b") and "the indication" in page.inner_text("#inputs")
    f1 = list(map(float, page.locator(".findings").first.locator("td.number").all_inner_texts()))
    assert len(f1) > 1 and f1 == sorted(f1)
    assert (page.locator(".curves figure").count(), page.locator(".study").count()) == (3, 4)
    assert page.heard == [page.url] and page.title().startswith("SYNTHETIC")
