import math

import pytest
import torch
from torch.nn.functional import cosine_similarity, cross_entropy
from torch.testing import assert_close

from mrg.sdk import Memory, Setup, Shape
from mrg_contrastive.fusion import Contrastive, identical

SETUP = Setup(None, {"image": Shape(6, ("patch",), 4), "report": Shape(5, ("token",))})


@pytest.fixture
def fusion():
    torch.manual_seed(0)
    return Contrastive(SETUP, width=4, temperature=0.5)


def batch(reports):
    """Different images, with the reports of these numbers."""
    return {
        "image": Memory.full(torch.randn(len(reports), 4, 6), ("patch",)),
        "report": Memory.full(torch.randn(4, 3, 5)[reports], ("token",)),
    }


def cosines(fusion, memories):
    v = fusion.image_projection(memories["image"].values.mean(1))
    u = fusion.report_projection(memories["report"].values.mean(1))
    return cosine_similarity(v[:, None], u[None], dim=-1)


def test_with_distinct_reports_it_is_the_cross_entropy_in_both_directions(fusion):
    memories = batch([0, 1, 2, 3])
    logits, own = cosines(fusion, memories) / 0.5, torch.arange(4)
    assert_close(fusion(memories).losses["infonce"], (cross_entropy(logits, own) + cross_entropy(logits.T, own)) / 2)


def test_identical_reports_are_positives(fusion):
    memories = batch([0, 1, 0])
    logits = cosines(fusion, memories) / 0.5
    shares = [
        share
        for p in (logits.softmax(1), logits.T.softmax(1))
        for share in (p[0, 0] + p[0, 2], p[1, 1], p[2, 0] + p[2, 2])
    ]
    assert_close(fusion(memories).losses["infonce"], -torch.stack(shares).log().mean())


@pytest.mark.parametrize("reports", [[0], [1, 1, 1]])
def test_without_a_negative_there_is_no_loss(fusion, reports):
    assert fusion(batch(reports)).losses["infonce"] == 0


def test_padding_does_not_tell_identical_reports_apart():
    values = torch.tensor([[1.0, 2, 7], [1, 2, 8], [1, 2, 8]]).unsqueeze(-1)
    mask = torch.tensor([[1, 1, 0], [1, 1, 0], [1, 1, 1]]).bool()
    assert identical(Memory(values, mask, ("token",))).int().tolist() == [[1, 1, 0], [1, 1, 0], [0, 0, 1]]


def test_the_temperature_is_learned_and_has_a_floor(fusion):
    memories = batch([0, 1, 2])
    fusion(memories).losses["infonce"].backward()
    assert fusion.log_temperature.grad != 0
    losses = []
    for temperature in (0.01, 1e-6):
        torch.nn.init.constant_(fusion.log_temperature, math.log(temperature))
        losses.append(fusion(memories).losses["infonce"])
    assert_close(*losses)
