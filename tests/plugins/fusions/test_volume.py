"""The volume encoder: what it makes of positions, and what it can learn from labels of whole studies."""

import pytest
import torch

from mrg.plugins.fusions.volume import Volume, _neighbours
from mrg.plugins.fusions.whiten import Whitener
from mrg.sdk import Memory, MrgError, Position, Shape
from tests.support import setup

INPUTS = {"slices": Shape(6, ("view", "patch"), 4), "positions": Shape(4, ("view",))}
TOPICS = ("nodule", "nodule: left", "nodule: upper")


def axial(count, step=10.0, series=0, axis=2):
    return torch.tensor([Position((n + 0.5) / count, n * step, axis, series) for n in range(count)])


def memories(features, positions):
    """Make a batch of features [study, slice, patch, width], all at these positions."""
    places = Memory.full(positions.expand(len(features), -1, -1), ("view",))
    return {"slices": Memory.full(features, ("view", "patch")), "positions": places}


@pytest.fixture
def volume():
    fusion = Volume(setup(INPUTS, topics=TOPICS)).eval()
    for weight in fusion.parameters():
        torch.nn.init.normal_(weight, std=0.5)
    return fusion


def test_neighbours_are_found_by_millimetres_within_a_series():
    gapped = axial(9, 5.0)[[0, 1, 2, 3, 4, 5, 8]]
    pictures = torch.tensor([Position(depth, series=1) for depth in (0.2, 0.5, 0.8)])
    below, above = _neighbours(torch.cat([gapped, pictures, axial(1, series=2)]), 15)
    assert below.tolist() == [3, 0, 0, 0, 1, 2, 5, 8, 7, 8, 10]
    assert above.tolist() == [3, 4, 5, 5, 6, 6, 5, 8, 9, 8, 10]


def test_positions_count_and_the_order_of_the_slices_does_not(volume):
    features, positions = torch.rand(1, 12, 4, 6), torch.cat([axial(8), axial(4, 6.0, series=1, axis=1)])
    order = torch.randperm(12)
    straight, shuffled, moved = (
        volume(memories(*each))
        for each in ((features, positions), (features[:, order], positions[order]), (features, positions[order]))
    )
    torch.testing.assert_close(shuffled.checklist, straight.checklist)
    torch.testing.assert_close(shuffled.memories["regions"].values, straight.memories["regions"].values)
    assert not torch.allclose(moved.checklist, straight.checklist, atol=1e-3)


def test_thin_slices_give_a_finding_the_odds_of_thick_ones(volume):
    thick = torch.rand(1, 6, 4, 6)
    coarse, fine = memories(thick, axial(6, 15.0)), memories(thick.repeat_interleave(3, 1), axial(18, 5.0))
    assert volume(fine).checklist[0, 0].item() == pytest.approx(volume(coarse).checklist[0, 0].item(), abs=0.01)


@pytest.mark.parametrize(("axis", "view", "patch"), [(2, 3, 1), (1, 0, 1), (0, 3, 0)])
def test_the_left_front_of_the_top_is_one_region_in_any_plane(volume, axis, view, patch):
    features = torch.zeros(1, 4, 4, 6)
    features[0, view, patch] = 1
    (region,) = volume(memories(features, axial(4, axis=axis))).memories["regions"].values[0, :, 0].nonzero()
    assert region.item() == 13


def test_it_learns_a_faint_lesion_with_its_side_and_depth_and_points_at_it():
    fusion = Volume(setup(INPUTS, topics=TOPICS))

    def studies(count):
        features = torch.randn(count, 8, 4, 6) * torch.tensor([0.02, 1, 1, 1, 1, 1])
        ill, view, patch = torch.rand(count) < 0.5, torch.randint(8, (count,)), torch.randint(4, (count,))
        features[torch.arange(count), view, patch, 0] += 2.0 * ill
        return memories(features, axial(8)), torch.stack([ill, ill & (patch % 2 > 0), ill & (view > 3)], 1), view

    optimizer = torch.optim.Adam(fusion.parameters(), 0.1)
    for _ in range(60):
        batch, present, _ = studies(8)
        optimizer.zero_grad()
        fusion(batch, present.to(torch.int8)).losses["states"].backward()
        optimizer.step()
    batch, present, view = studies(40)
    fused = fusion.eval()(batch)
    assert ((fused.checklist > 0.5) == present).float().mean(0).min() > 0.9
    assert torch.equal(fused.shown["evidence"].values[:, 0].amax((2, 3)).argmax(1)[present[:, 0]], view[present[:, 0]])


def test_whitening_decorrelates_and_then_stays_fixed():
    torch.manual_seed(0)
    whitener, rows = Whitener(2), 5 + torch.randn(3200, 2) @ torch.tensor([[1.0, 0.6], [0, 0.8]])
    for batch in rows.split(100):
        assert not whitener.is_fitted
        whitener.observe([batch])
    weight, bias = whitener.folded(torch.eye(2))
    whitened = rows @ weight + bias
    assert whitener.is_fitted and whitened.mean(0).abs().max() < 1e-3
    torch.testing.assert_close(whitened.T.cov(), torch.eye(2), atol=0.1, rtol=0)


def test_memories_of_other_kinds_are_refused():
    with pytest.raises(MrgError, match="square of patches"):
        Volume(setup(INPUTS | {"slices": Shape(6, ("token",))}))
    with pytest.raises(MrgError, match=r"must be images\.position"):
        Volume(setup(INPUTS | {"positions": INPUTS["slices"]}))


@pytest.mark.parametrize("topics", [TOPICS, ()])
def test_it_trains_with_a_study_without_slices_and_without_topics(topics):
    fusion, batch = Volume(setup(INPUTS, topics=topics)), memories(torch.rand(2, 3, 4, 6), axial(3))
    batch["slices"].mask[1] = False
    fused = fusion(batch, torch.ones(2, len(topics), dtype=torch.int8) if topics else None)
    sum(fused.losses.values()).backward()
    assert all(weight.grad is None or weight.grad.isfinite().all() for weight in fusion.parameters())
    assert fused.checklist.isfinite().all() and not fused.memories["regions"].mask[1].any()
