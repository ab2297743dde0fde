"""Runs of format 2 that were built with open-clip before 4.3 are refused, and their sound twins are not."""

import json

import numpy as np
import pytest
import torch
from PIL import Image

import mrg
from mrg.core.batching.feature_store import folder_for
from mrg.core.batching.features import prepared_probe
from mrg.core.errors import MrgError
from mrg.core.runs.upgrade.wrapped_pixels import _bank_wrapped
from mrg.plugins.encoders.open_clip import OpenClipEncoder
from tests.support import as_format, setup

RIGHT = OpenClipEncoder.prepare


def wrapped(encoder, image):
    return RIGHT(encoder, image) - 123


def edit_record(run, **changes):
    (run / "run.json").write_text(json.dumps(json.loads((run / "run.json").read_bytes()) | changes))


@pytest.fixture
def stored(build, tiny_backbones, monkeypatch):
    def stored(prepare, **changes):
        encoder = {"use": "open-clip", "name": tiny_backbones["open-clip"], "frozen": True}
        with monkeypatch.context() as patch:
            patch.setattr(OpenClipEncoder, "prepare", prepare)
            path = build({"encoders.image": encoder, "metrics": ["bleu"]}, recipe="baselines/nearest", tiny={}).path
        edit_record(as_format(path, 2), **changes)
        return path

    return stored


@pytest.fixture
def draft(phantom):
    return lambda run: mrg.load(run, device="cpu", quiet=True).generate(min(phantom.parent.rglob("*.png"))).report


def test_a_wrong_run_is_refused_and_a_right_one_drafts(stored, draft, build):
    wrong = stored(wrapped)
    for use in (draft, lambda run: build({"init_from": str(run)})):
        with pytest.raises(MrgError, match=r"was trained on distorted images.*Build it again"):
            use(wrong)
    assert draft(stored(RIGHT))


def test_without_evidence_the_user_must_state_the_version(stored, draft, tmp_path):
    run = stored(RIGHT, data={"path": str(tmp_path / "gone"), "synthetic": True})
    with pytest.raises(MrgError, match=r'may have been trained on distorted.*"open-clip-torch": "4\.3\.0"'):
        draft(run)
    edit_record(run, versions={"open-clip-torch": "4.2.2"})
    with pytest.raises(MrgError, match="was trained on distorted"):
        draft(run)
    edit_record(run, versions={"open-clip-torch": "4.10.0"})
    assert draft(run)


def test_an_unfinished_run_is_not_resumed(stored, phantom):
    run = stored(RIGHT, finished=False)
    with pytest.raises(MrgError, match="cannot be resumed"):
        mrg.build(run / "recipe.yaml", phantom, run, resume=True, device="cpu", quiet=True)


def test_a_bank_shows_wrapping_unless_its_pictures_are_black_and_white(phantom):
    files = sorted(phantom.parent.rglob("*.png"))[:8]
    pictures = [torch.tensor(np.array(Image.open(file).convert("L")))[None] for file in files]
    assert (_bank_wrapped(pictures), _bank_wrapped([each - 123 for each in pictures])) == (False, True)
    stark = [(each > 100).byte() * 255 for each in pictures]
    assert _bank_wrapped(stark) is _bank_wrapped([each - 123 for each in stark]) is None


def test_features_of_wrapped_pixels_lie_in_another_store(tiny_backbones, monkeypatch):
    encoder = OpenClipEncoder(setup(), name=tiny_backbones["open-clip"])
    right = folder_for(encoder, prepared_probe(encoder), "same")
    monkeypatch.setattr(OpenClipEncoder, "prepare", wrapped)
    assert folder_for(encoder, prepared_probe(encoder), "same") != right
