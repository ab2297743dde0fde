import pytest
import torch

from mrg.plugins.fusions.plan import Plan
from mrg.sdk import Memory, MrgError, Shape, State
from tests.support import setup

TOPICS = (
    *("nodule", "nodule: left", "nodule: right", "nodule: left, calcified", "nodule: right, calcified"),
    *("effusion", "effusion: left", "effusion: right", "hernia", "tortuous aorta"),
)


def truths(count, seed):
    """Nodules on either side or both, an effusion on one side, a rare hernia, and an aorta that is nearly always so."""
    draws = torch.rand(count, 8, generator=torch.Generator().manual_seed(seed))
    left, right, effusion = draws[:, 0] < 0.3, draws[:, 1] < 0.3, draws[:, 2] < 0.4
    nodules = [left | right, left, right, left & (draws[:, 3] < 0.5), right & (draws[:, 4] < 0.5)]
    effusions = [effusion, effusion & (draws[:, 5] < 0.5), effusion & (draws[:, 5] >= 0.5)]
    return torch.stack([*nodules, *effusions, draws[:, 6] < 0.45, draws[:, 7] < 0.9], 1)


def classified(truth, scale=1.0):
    """A classifier that sees the nodules, and effusions but not their side, and guesses the hernia and the aorta."""
    noise = torch.randn(truth.shape, generator=torch.Generator().manual_seed(1))
    known = truth.float()
    known[:, 6:8] = known[:, 5:6] * 0.5
    logits = 8 * known - 4 + 0.5 * noise
    logits[:, 8:] = 2 * noise[:, 8:]
    return (scale * logits).sigmoid()


def fitted(scale=1.0, **options):
    plan = Plan(setup({"checklist": Shape(1, ("topic",), len(TOPICS))}, topics=TOPICS), width=4, **options)
    plan.fit(truths(400, 0))
    plan.calibrate(classified(val := truths(200, 1), scale), val)
    return plan


@pytest.fixture(scope="module")
def planned():
    truth = truths(300, 2)
    return fitted().decide(classified(truth)), truth


def test_two_lesions_keep_their_own_sides_and_attributes(planned):
    plan, truth = planned
    assert (truth[:, 1] & truth[:, 2] & (truth[:, 3] != truth[:, 4])).any()
    assert torch.equal(plan[:, :5], truth[:, :5])


def test_a_finding_gets_only_details_that_go_together_in_training(planned):
    plan, truth = planned
    assert torch.equal(plan[:, 5], truth[:, 5])
    assert torch.equal(
        plan[:, 6].int() + plan[:, 7].int(), plan[:, 5].int()
    )  # One side each, although both are likely.


def test_a_finding_at_chance_is_never_planned_unless_nearly_every_report_has_it(planned):
    plan, _ = planned
    assert not plan[:, 8].any() and plan[:, 9].all()


def test_a_timid_classifier_gives_the_same_findings(planned):
    plan, truth = planned
    assert torch.equal(fitted(0.25).decide(classified(truth, 0.25))[:, [0, 5]], plan[:, [0, 5]])


def test_no_threshold_is_below_the_least():
    assert fitted(least=0.8).thresholds[[0, 1, 5]].min() == pytest.approx(0.8)


def test_the_decoder_is_given_the_true_findings_in_training_and_the_decided_ones_otherwise():
    plan, truth = fitted(), truths(8, 3)
    memories = {"checklist": Memory.full(torch.zeros(8, len(TOPICS), 1), ("topic",))}
    taught = plan(memories, torch.where(truth, State.POSITIVE, State.UNMENTIONED))
    assert torch.equal(taught.memories["findings"].mask, truth)
    assert torch.allclose(taught.memories["summary"].values[0], plan.embedding[truth[0]].sum(0))
    assert not plan(memories).plan[:, :9].any()


def test_it_refuses_a_memory_that_is_no_checklist():
    with pytest.raises(MrgError, match="must be a classifier's"):
        Plan(setup({"checklist": Shape(8, ("view", "patch"), 4)}, topics=TOPICS))


def test_a_warm_start_from_other_topics_does_not_bring_their_grouping():
    old, new = (
        Plan(setup({"checklist": Shape(1, ("topic",), 3)}, topics=topics))
        for topics in (("nodule", "nodule: left", "cyst"), ("nodule", "cyst", "cyst: left"))
    )
    new.load_state_dict(old.state_dict())
    new.fit(torch.tensor([[False, True, True], [True, False, False]]))
    assert new.decide(torch.tensor([[0.01, 0.99, 0.99]])).tolist() == [[False, True, True]]


def test_a_side_that_the_images_do_not_show_is_not_stated_twice():
    def blind(truth):
        """It sees whether there are one or two nodules, but not the side of a single one."""
        probabilities, noise = classified(truth), torch.rand(len(truth), 2, generator=torch.Generator().manual_seed(4))
        probabilities[:, 1:3] = 0.02 + 0.45 * truth[:, 1:3].sum(1, keepdim=True) + 0.05 * noise
        return probabilities

    plan, truth = fitted(), truths(300, 2)
    plan.calibrate(blind(val := truths(200, 1)), val)
    planned = plan.decide(blind(truth))
    assert torch.equal(planned[:, 0], truth[:, 0]) and torch.equal(planned[:, 1:3].any(1), truth[:, 0])
    assert (planned[:, 1:3].all(1) != truth[:, 1:3].all(1)).sum() <= 6 < (truth[:, 1] ^ truth[:, 2]).sum() / 10
