"""Using the review page in a real browser."""

import json
from contextlib import contextmanager

from playwright.sync_api import expect

TOKEN = "a-token-for-these-tests"
LAPTOP = {"width": 1366, "height": 700}
expect.set_options(timeout=30_000)


@contextmanager
def visiting(browser, url, leave=lambda dialog: dialog.dismiss(), **options):
    """Opens the page, and fails if it then errs, alerts, opens a tab or asks another server."""
    page, faults = browser.new_page(viewport=LAPTOP, **options), []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda message: "Failed to load" in message.text or faults.append(message.text))
    page.on(
        "dialog", lambda dialog: leave(dialog) if dialog.type == "beforeunload" else faults.append(dialog.dismiss())
    )
    page.on("request", lambda request: request.url.startswith((url, "data:")) or faults.append(request.url))
    page.context.on("page", lambda tab: faults.append(tab))
    page.faults = faults
    page.goto(f"{url}/?token={TOKEN}")
    expect(page.locator("#study")).to_be_visible()
    yield page
    page.context.close()
    assert faults == []


def everything(page):
    """The page's markup, with its frame's, and the values of its fields."""
    return page.content() + page.evaluate("[...document.querySelectorAll('input, textarea')].map(e => e.value).join()")


def settle(page):
    """Waits until the page has taken the files in, or has a question about them."""
    reading = "document.querySelector('#status').textContent.startsWith('Reading')"
    while page.evaluate(f"{reading} && !document.querySelector('dialog')"):
        page.wait_for_timeout(10)


def answer(page, label):
    page.locator("dialog").get_by_role("button", name=label, exact=True).click()
    settle(page)


def choose(page, *files, into="#files"):
    page.locator(into).last.set_input_files(files)
    settle(page)


def draft(page, *files):
    if files:
        choose(page, *files)
    with page.expect_response("**/api/draft"):
        page.keyboard.press("Control+Enter")
    expect(page.locator("#status")).to_be_empty()


@contextmanager
def slow(page, path, start):
    """Calls `start`, whose request to `path` waits until the block has ended."""
    held = []
    page.route(f"**/{path}", lambda route: held.append(route), times=1)
    start()
    while not held:
        page.wait_for_timeout(10)
    yield
    held[0].continue_()


@contextmanager
def slow_draft(page):
    with slow(page, "api/draft", lambda: page.keyboard.press("Control+Enter")):
        yield
    expect(page.locator("#status")).to_be_empty()


def add_prior(page, file, report, answering=None):
    page.click("#add-prior")
    choose(page, file, into="#priors input")
    if answering:
        answer(page, answering)
    page.locator("#priors textarea").last.fill(report)


def downloaded(page, act):
    with page.expect_download() as download:
        act()
    expect(page.locator("#export-status")).to_contain_text(download.value.suggested_filename)
    return download.value


def exported(page, act=None):
    return json.loads(downloaded(page, act or (lambda: page.click("[data-form=json]"))).path().read_bytes())


def drop(page, selector, file):
    """Drops a file as the operating system does, so that the browser's own response to it is not skipped."""
    box, session = page.locator(selector).bounding_box(), page.context.new_cdp_session(page)
    place = {"x": box["x"] + box["width"] / 2, "y": box["y"] + box["height"] / 2}
    for step in ("dragEnter", "dragOver", "dragOver", "drop"):
        data = {"items": [], "files": [str(file)], "dragOperationsMask": 1}
        session.send("Input.dispatchDragEvent", {"type": step, **place, "data": data})
        page.wait_for_timeout(50)
    settle(page)


def payload(name, content):
    return {"name": name, "mimeType": "image/png", "buffer": content}
