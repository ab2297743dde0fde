"""The explanation and a run's report, in a real browser."""

import re
import shutil
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from mrg.explain.explaining import explain
from mrg.inference.one_study import StudyInput
from mrg.scoring.finding_rows import finding_rows
from mrg.sdk import RatedFinding
from tests.explain.drafts import drafted, read
from tests.squares import TINY
from tests.support import write_rows

REPORT = "No pneumothorax. There is a small left pleural effusion. There is a right nodule."
PRIOR = "😷😷 Masked. There is a left nodule."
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


def alphas(canvas):
    script = "c => [...c.getContext('2d').getImageData(0, 0, c.width, c.height).data].filter((_, n) => n % 4 == 3)"
    return canvas.first.evaluate(script)


def heat(rows):
    mean = np.mean(rows, 0)
    return pytest.approx(170 * (mean / mean.max()) ** 2, abs=1)


def explained(run, visit, image=None, above_chance=False, **given):
    """Explain `REPORT` as if the run had drafted it, and had been tested."""
    levels = {"pneumothorax": 0.998, "pleural effusion": 0.91, "nodule": 0.04}
    omitted = [RatedFinding(name="cardiomegaly", probability=0.62)]
    tested = {
        "studies": 80,
        "findings": {"nodule": {"cases": 12, "missed": 9, "invented": 4, "wrong_side": 2, "wrong_size": 0}},
        "maps": {"delta.current": {"cases": 30, "hits": 28, "control": 15, "above_chance": above_chance}},
    }
    study = StudyInput((Path(image or visit.images[0]),), priors=[((Path(visit.earlier),), PRIOR)], **given)
    with run._predicting(study) as prediction:
        draft = drafted(REPORT, levels, confidence=0.03, omitted=omitted, checklist=prediction.draft.checklist)
        return explain(run._predictor, prediction._replace(draft=draft), tested)


def test_each_finding_stands_beside_its_sentence_and_its_basis_on_the_same_screen(opened, deltanet_run, visit):
    page = opened(explained(deltanet_run, visit).html(), viewport={"width": 1366, "height": 768})
    assert " ".join(page.locator(".sentence").all_inner_texts()) == REPORT and page.heard == [page.url]
    assert page.locator(".draft li .level").all_inner_texts() == ["99%", "91%", "4%", "62%"]
    assert page.locator(".draft .mark").all_inner_texts() == ["probably wrong, at least in a detail"]
    assert page.locator(".trust tbody td").all_inner_texts() == [
        "4%",
        "found 3 of 12\n4 false positives, 2 on the wrong side",
    ]
    assert "nodule" in page.inner_text(".prior-report mark") and "😷" not in page.inner_text(".prior-report mark")
    expect(page.locator("aside")).to_be_in_viewport(ratio=1)
    page.locator(".sentence").last.press("ArrowDown")
    assert page.inner_text(".basis h3") == "Not in the draft: cardiomegaly"
    assert page.locator(".changes tbody th").all_inner_texts() == ["Draft only", "Differs"]
    assert not re.search("Gate|Probability|similarity|ttention|--", page.inner_text("main"))


def test_on_a_phone_a_sentence_opens_in_place(opened, deltanet_run, visit):
    page = opened(explained(deltanet_run, visit).html(), viewport={"width": 380, "height": 700})
    page.locator(".sentence").nth(1).click()
    expect(page.locator(".draft .trust")).to_be_in_viewport(ratio=1)
    assert "pleural effusion" in page.inner_text(".trust")
    assert page.evaluate("document.documentElement.scrollWidth") == 380


def test_a_map_that_beat_chance_follows_the_chosen_sentence(opened, deltanet_run, visit):
    explanation = explained(deltanet_run, visit, above_chance=True)
    facts, page = explanation.as_json()["explanation"], opened(explanation.html())
    values = next(entry["values"] for entry in facts["shown"] if entry["name"] == "delta.current")
    for number in (1, 2):
        page.locator(".sentence").nth(number).click()
        assert alphas(page.locator(".basis canvas")) == heat([values[n] for n in facts["sentences"][number]["words"]])
    assert "28 of 30" in page.inner_text(".basis")
    page.locator(".sentence").first.click()  # A denial has no place.
    assert page.locator("canvas").count() == 0


def test_other_maps_and_the_gates_are_shown_only_as_internals(opened, deltanet_run, visit):
    explanation = explained(deltanet_run, visit)
    facts, page = explanation.as_json()["explanation"], opened(explanation.html(hide_similar=False))
    assert page.locator("canvas").count() == 0 and "No heat map is shown" in page.inner_text(".basis")
    page.click(".internals summary")
    page.locator(".word").nth(1).press("Enter")
    assert alphas(page.locator("canvas")) == heat([facts["shown"][0]["values"][1]])
    expect(page.locator(".word[aria-pressed=true]")).to_be_focused()
    assert "in 28 of 30 studies, and in 15 when given other studies' images. That is not" in page.inner_text(
        ".internals"
    )
    assert page.locator(".prior canvas").count() == page.locator(".prior .weighed").count() == 3
    assert "Gate weight, from 0 (the model shuts this report out)" in page.inner_text(".prior")


def test_heat_maps_start_off_on_a_colour_image(opened, deltanet_run, visit, tmp_path):
    doppler = Image.open(visit.images[0]).convert("RGB")
    doppler.paste("red", (20, 20, 40, 40))
    doppler.save(tmp_path / "doppler.png")
    page = opened(explained(deltanet_run, visit, tmp_path / "doppler.png", above_chance=True).html())
    assert page.locator("canvas").first.is_hidden()
    page.get_by_label("Where the model looked").check()
    assert page.locator("canvas").first.is_visible()


def test_the_classifier_and_the_indication_are_shown_for_the_chosen_finding(opened, three_module_run, visit):
    explanation = explained(three_module_run, visit, indication="Current smoker.")
    facts, page = explanation.as_json()["explanation"], opened(explanation.html())
    page.locator(".sentence").nth(1).click()
    topic = [topic["name"].lower() for topic in facts["topics"]].index("pleural effusion")
    assert f"{facts['topics'][topic]['probability']:.0%} present" in page.inner_text(".trust")
    assert page.inner_text(".indication p") == "Current smoker." and page.locator(".weighed").count() == 0
    page.click(".internals summary")  # Nothing has tested the weights of words.
    page.wait_for_selector(".words")
    weights = next(entry["values"][topic] for entry in facts["shown"] if entry["name"] == "disease.words")
    shades = (
        page.locator(".weighed")
        .first.locator("span")
        .evaluate_all("all => all.map(s => +s.style.getPropertyValue('--weight'))")
    )
    assert shades == pytest.approx([weight / max(weights) for weight in weights])


@pytest.mark.parametrize("name", ["deltanet_run", "three_module_run"])
def test_markup_in_an_indication_a_report_or_a_file_name_stays_text(request, opened, name, visit, tmp_path):
    image = shutil.copy(visit.images[0], tmp_path / "<img src=x onerror=window.ran=1><script>.png")
    explanation = request.getfixturevalue(name).explain(image, indication=HOSTILE, priors=[(visit.earlier, HOSTILE)])
    page = opened(explanation.html(), bypass_csp=True)  # The policy would hide a failure to escape.
    page.click(".internals summary")
    page.wait_for_selector(".words")
    assert page.evaluate("window.ran") is None and page.heard == [page.url]
    assert page.locator("script").count() == 2 and image.stem in page.inner_text("h2")
    assert page.text_content("#explained").count(HOSTILE) >= (2 if name == "deltanet_run" else 1)


def test_the_checklist_has_a_row_for_each_topic(opened, three_module_run, visit):
    explanation = three_module_run.explain(visit.images, indication="Current smoker.")
    page = opened(explanation.html(), viewport={"width": 380, "height": 700})
    page.click(".internals summary")
    page.wait_for_selector(".checklist")
    cells = page.locator(".checklist tbody tr td:nth-of-type(2)").all_inner_texts()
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
    assert (page.locator(".curves figure").count(), page.locator(".study").count()) == (3, 4)
    assert page.heard == [page.url] and page.title().startswith("SYNTHETIC")


def test_choosing_a_finding_of_a_runs_report_shows_its_cases(opened, three_module_run):
    html, rows = (three_module_run.path / "report.html").read_text("utf-8"), finding_rows(three_module_run.metrics)
    page = opened(html, viewport={"width": 1366, "height": 768})
    assert page.locator("#findings th button").all_inner_texts() == [row.name for row in rows]
    expect(page.locator("[data-finding]").nth(2)).to_be_in_viewport(ratio=1)
    row = next(row for row in rows if row.missed)
    finding = page.locator(f'[data-finding="{row.name}"]')
    finding.locator("th button").press("Enter")
    finding.get_by_role("button", name=f"Missed: {row.missed}").click()
    assert finding.locator(".case").count() == min(5, row.missed)
    for words in finding.locator(".case > div + div").all():
        assert row.name in {each.name for each in read(" ".join(words.locator("mark").all_inner_texts()))}
    page.set_viewport_size({"width": 380, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") == 380


def test_markup_in_a_findings_name_a_reference_or_an_id_stays_text_in_a_runs_report(opened, squares, build, tmp_path):
    name, (manifest, rows) = f'">{HOSTILE}', squares
    rows = [
        row
        | {"study_id": f"{HOSTILE}{row['study_id']}", "images": manifest.with_name(row["images"])}
        | {"report": row["report"] + f" {HOSTILE} A quirk." * (row["study_id"] in (150, 151))}
        for row in rows
    ]
    terms = {"findings": {name: ["fall"], "__proto__": ["quirk"]}}
    data, changes = write_rows(tmp_path / "studies.csv", rows), {"extractor": {"use": "lexicon", "terms": terms}}
    run = build(changes, recipe="recommended", tiny=TINY, data=data)
    page = opened((run.path / "report.html").read_text("utf-8"), bypass_csp=True)
    assert {name, "__proto__"} <= set(page.locator("#findings th button").all_text_contents())
    for button in page.locator("#findings th button").all():
        button.click()
    missed = page.locator("[data-finding=__proto__] .case").first
    assert missed.text_content().count(HOSTILE) == 2 and "quirk" in missed.locator("mark").inner_text()
    page.locator(".sentence", has_text="fall").first.click()
    assert page.locator(".trust", has_text=name).count() and page.locator(".finding", has_text=name).count()
    assert page.evaluate("window.ran") is None and page.heard == [page.url] and page.locator("script").count() == 2
