"""Drafting many studies encodes each distinct image once."""

import shutil
from collections import Counter

import pytest
import torch

import mrg
from mrg.plugins.encoders.cnn import TorchvisionEncoder
from tests.support import forget_checksums, predictions

BRIEF = {"stages.write.epochs": 1, "search.max_tokens": 4}


@pytest.fixture
def drafting(monkeypatch, phantom):
    """Drafts a split, and returns the drafts with how often each image went through the encoder."""
    forward, passes = TorchvisionEncoder.forward, Counter()

    def counting(self, pixels):
        passes.update(image.numpy().tobytes() for image in pixels)
        return forward(self, pixels)

    def drafting(run):
        passes.clear()
        with monkeypatch.context() as patch:
            patch.setattr(TorchvisionEncoder, "forward", counting)
            drafts = mrg.load(run.path, quiet=True).generate_many(phantom, split="test")
            return [draft.as_json() for draft in drafts], passes.copy()

    return drafting


def test_the_banks_small_features_spare_it_the_similar_cases(build, drafting):
    run = build(BRIEF | {"encoders.image.grid": 2})
    drafts, passes = drafting(run)
    assert drafts == predictions(run) and list(passes.values()) == [1] * len(drafts)
    forget_checksums(run.path)
    shutil.rmtree(run.path / "bank" / "image.features")
    from_pixels, passes = drafting(run)
    assert [each["report"] for each in from_pixels] == [each["report"] for each in drafts]
    assert len(passes) > len(drafts) and set(passes.values()) == {1}


def test_a_fine_tuned_encoder_serves_the_model_and_the_detector_in_one_pass(build, drafting):
    drafts, passes = drafting(build(BRIEF | {"encoders.image.frozen": False, "retriever": {"use": "history"}}))
    assert list(passes.values()) == [1] * len(drafts)


def test_large_features_are_used_before_memory_drops_them(deltanet_run, drafting, monkeypatch):
    assert not (deltanet_run.path / "bank" / "image.features").exists()
    monkeypatch.setattr("mrg.core.batching.features._MEMORY_BYTES", 4 * (2 * 64 * 64))  # Those of four images.
    monkeypatch.setattr("mrg.core.runs.bank.BankFolder.features", lambda *_: torch.ones(64, 64))
    drafts, passes = drafting(deltanet_run)
    assert len(drafts) > 4 and list(passes.values()) == [1] * len(drafts)
