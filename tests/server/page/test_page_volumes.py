"""Scrolling through a volume, and through the same series in DICOM."""

import json

from playwright.sync_api import expect

from mrg.core.io.nifti_pixels import VOLUMES
from mrg.server.page import pixels
from tests.nifti_files import ORIENTATIONS, write_nifti, write_series
from tests.server.browsing import choose


def test_wheel_keys_and_slider_reach_every_slice_of_a_volume_and_of_a_series(page, tmp_path):
    def on_view(number):
        expect(page.locator("#current .count")).to_have_text(f"Slice {number} of 6")
        expect(page.locator("#current .edges")).to_have_text("RLAP")
        return page.evaluate("[...desk.viewer.current.image.levels]")

    volume = write_nifti(tmp_path / "v.nii.gz", orientation=ORIENTATIONS[42])
    series, seen, requests = sorted(write_series(tmp_path, orientation=ORIENTATIONS[4])), [], []
    page.on("request", note := lambda request: request.url.endswith("pixels") and requests.append(request))
    for files in ([volume], series):
        requests.clear()
        choose(page, *files)
        seen.append([on_view(3)])
        page.hover("#current canvas")
        page.mouse.wheel(0, 100)
        seen[-1].append(on_view(4))
        for key, number in (("End", 6), ("ArrowUp", 5), ("Home", 1)):
            page.press("#current canvas", key)
            seen[-1].append(on_view(number))
        page.fill("#current .frame", "1")
        seen[-1].append(on_view(2))
        assert len(requests) == len(files) and page.locator("#current .item option").count() == 1
        page.click("#clear")
    page.remove_listener("request", note)
    assert seen[0] == seen[1] and len(set(map(tuple, seen[0]))) == 6


def test_one_answer_holds_the_nearest_slices_and_the_server_keeps_none(client, tmp_path, monkeypatch):
    monkeypatch.setattr(pixels, "_RUN_BYTES", 300_000)
    upload = {"image": ("kept.nii.gz", write_nifti(tmp_path / "v.nii.gz").read_bytes())}
    rest, frames = client.post("/page/pixels", files=upload, data={"frame": 4}).content, []
    while rest:
        frames.append(json.loads(rest[4:].partition(b"\n")[0])["frame"])
        rest = rest[4 + int.from_bytes(rest[:4], "little") :]
    assert frames == [4, 3, 5, 2] and not [file for file in VOLUMES._entries if file.path.name == "kept.nii.gz"]
    refused = client.post("/page/pixels", files=upload, data={"frame": 6})
    assert (refused.status_code, refused.json()["detail"]) == (422, "kept.nii.gz has no frame 7: it holds 6.")
