"""Runs of every stored format explain their drafts, and are served."""

from pathlib import Path

import pytest
from playwright.sync_api import expect

import mrg
from tests.server.browsing import TOKEN, draft, exported, visiting

RUNS = sorted(record.parent for record in (Path(__file__).parents[2] / "formats").glob("*/ensemble/run.json"))


@pytest.mark.parametrize("run", RUNS, ids=lambda run: run.parent.name)
def test_a_stored_run_is_reviewed_by_finding(browser, serve, run):
    opened, image = mrg.load(run, device="cpu"), min((run.parent / "images").rglob("*.*"))
    expected = opened.generate(image)
    with visiting(browser, str(serve(opened._predictor, token=TOKEN).base_url)) as page:
        draft(page, image)
        assert " ".join(page.locator(".sentence").all_inner_texts()) == expected.report
        assert all(finding.name in page.inner_text(".draft") for finding in expected.findings)
        page.locator(".sentence").last.click()
        frame = page.frame_locator("iframe")
        expect(frame.locator(".basis h3")).to_contain_text(page.locator(".sentence").last.inner_text())
        frame.locator("summary").press("Enter")
        expect(frame.locator(".words")).to_have_text(expected.report)
        assert exported(page)["report"] == expected.report
