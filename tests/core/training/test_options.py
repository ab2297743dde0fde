"""A stage's reward, averaging, rates, schedule and augmentation, on a model that needs no build."""

import random
from dataclasses import replace

import pytest
import torch

from mrg.core.recipes.optimization import learning_rate
from mrg.core.recipes.settings import Stage
from mrg.core.registry.events import Events
from mrg.core.training.step import TrainingStep
from mrg.core.training.trainer import Trainer
from mrg.core.training.validation import Validator
from mrg.progress import Display
from tests.support import IMAGE, Workbench, experiment

BARE = {
    "retriever": None,
    "labelers": ["columns"],
    "encoders": {"image": IMAGE | {"grid": 1, "reads": ["images"]}, "report": None},
    "fusions": {"delta": None, "disease": {"use": "disease", "width": 8, "dropout": 0.0}},
    "decoder": {"width": 16, "heads": 2, "dropout": 0.0, "reads": ["disease"]},
    "stages.write.losses": {"disease.states": 1},
    "search.max_tokens": 4,
}
REWARD = Stage(losses={"decoder.reward": 1}, reward={"bleu-1": 1}, reward_samples=16)


@pytest.fixture
def bare(phantom):
    return Workbench(experiment(phantom, BARE, tiny={}))


def stepping(bare, stage):
    step = TrainingStep(bare.stage_losses(stage), bare.device)
    return lambda labelled, rate: step(bare.batches(stage, labelled), rate)


def fit(bare, path, events, **changes):
    bare.recipe.stages["write"] = bare.recipe.stages["write"].model_copy(update=changes)
    two = replace(bare.train, samples=bare.train.samples[:2])
    bare.fit(two, path / "checkpoint", events)


def test_training_on_the_reward_raises_it(bare):
    labelled = [
        each._replace(sample=replace(each.sample, study=replace(each.sample.study, report="heart heart heart heart")))
        for each in bare.first(2)
    ]
    step = stepping(bare, REWARD)
    rewards = [-step(labelled, 0.05).item() for _ in range(30)]
    assert 0 <= rewards[0] < 0.1 and 0.8 < rewards[-1] <= 1


def test_the_reward_never_sees_labels_even_beside_a_loss_that_does(bare):
    stage = REWARD.model_copy(update={"losses": {"decoder.reward": 1, "disease.states": 1, "decoder.words": 1}})

    def losses(labelled):
        torch.manual_seed(0)
        found = bare.losses(stage, labelled)
        return found["decoder.words"], torch.autograd.grad(found["decoder.reward"], bare.model.parts["disease"].s)[0]

    true, flipped = losses(bare.first(4)), losses([each._replace(labels=1 - each.labels) for each in bare.first(4)])
    assert true[0] != flipped[0] and true[1].any() and torch.equal(true[1], flipped[1])


def test_samples_that_score_alike_teach_nothing(bare, monkeypatch):
    monkeypatch.setattr(bare.data.utility, "expected", lambda mix, reports, *_: [0.25] * len(reports))
    loss = bare.losses(REWARD, bare.first(2))["decoder.reward"]
    assert loss == -0.25 and not torch.autograd.grad(loss, bare.model.parts["decoder"].w_p.weight)[0].any()


def test_a_diverged_decoder_gives_a_reward_that_is_not_a_number(bare):
    bare.model.parts["decoder"].w_p.weight.data.fill_(torch.nan)
    assert stepping(bare, REWARD)(bare.first(2), 0.1).isnan().all()


@pytest.mark.parametrize(("min_epochs", "first"), [(0, 1), (2, 2), (9, 4)])
def test_averaging_keeps_and_validates_the_mean_of_the_last_epochs(bare, tmp_path, monkeypatch, min_epochs, first):
    epochs, validated, train_epoch = [], [], Trainer._train_epoch

    def weights():
        return torch.nn.utils.parameters_to_vector(p for p in bare.model.parameters() if p.requires_grad).detach()

    monkeypatch.setattr(Trainer, "_train_epoch", lambda *given: (train_epoch(*given), epochs.append(weights()))[0])
    monkeypatch.setattr(Validator, "validate", lambda *_: (validated.append(weights()) or 0.0, {}))
    fit(bare, tmp_path, Events(), average=True, epochs=4, min_epochs=min_epochs, patience=1)
    mean = torch.stack(epochs[first - 1 :]).mean(0)
    assert len(epochs) == 4 and not torch.equal(epochs[0], epochs[1])
    torch.testing.assert_close([weights(), *validated], [mean, mean])


def test_one_epoch_is_told_in_the_singular_and_is_no_mean(bare, monkeypatch, tmp_path, capsys):
    monkeypatch.setattr(Validator, "validate", lambda *_: (0.0, {}))
    fit(bare, tmp_path, Events(Display()), average=True, epochs=1)
    said = "".join(capsys.readouterr())
    assert "at most 1 epoch\n" in said and "Kept epoch 1 of 1." in said


def test_rates_scale_the_steps_of_their_components(bare):
    """Adam's first step moves a weight by the learning rate."""
    stage, parts = Stage(losses={"decoder.words": 1}, lr_factors={"disease": 0.1}), bare.model.parts
    watched = [parts["disease"].phi.weight, parts["decoder"].w_p.weight]
    before = [each.detach().clone() for each in watched]
    stepping(bare, stage)(bare.first(4), 0.02)
    moved = [(now - then).abs().max().item() for now, then in zip(watched, before, strict=True)]
    assert moved == pytest.approx([0.002, 0.02], rel=0.01)


def test_the_linear_schedule_warms_up_and_falls_to_zero():
    stage = Stage(losses={"a": 1}, schedule="linear", lr=2)
    rates = torch.tensor([learning_rate(stage, (step + 0.5) / 100) for step in range(100)])
    assert (rates[:5].diff() > 0).all() and rates[0] == pytest.approx(0.2, rel=0.01)
    torch.testing.assert_close(rates[5:], torch.linspace(1.89, 0.01, 95))


@pytest.mark.parametrize(
    ("named", "expected"),
    [(True, {("a", None, "c"), ("a", None, None), (None, None, "c")}), (False, {("a", None, "c"), ("a",), ("c",)})],
)
def test_dropping_views_leaves_one_at_least_where_drafting_would_have_it(bare, named, expected):
    samples = [replace(sample, images=("a", None, "c")) for sample in bare.train.samples]
    dataset = replace(bare.train, samples=[*samples[1:], replace(samples[0], images=("b",))], named_views=named)
    keys = [key for keys in dataset.shuffled(8, 0, random.Random(0), drop_views=0.5) for key in keys]
    assert {dataset[key].sample.images for key in keys} == expected | {("b",)}


def test_each_epoch_repeatably_takes_the_original_or_a_copy(bare):
    def copies(seed, augment):
        samples = (
            bare.train[key].sample for keys in bare.train.shuffled(8, augment, random.Random(seed)) for key in keys
        )
        return {sample.study.id: sample.images[0].copy for sample in samples}

    assert set(copies(1, 2).values()) == {0, 1, 2} and copies(1, 2) == copies(1, 2) != copies(2, 2)
    assert set(copies(1, 0).values()) == {0} and len(copies(1, 0)) == len(bare.train)
