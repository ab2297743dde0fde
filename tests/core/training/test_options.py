"""A stage's reward, averaging, rates, schedule and augmentation, on a model that needs no build."""

from dataclasses import replace
from types import SimpleNamespace

import pytest
import torch

from mrg.core.display import Display
from mrg.core.distributed import SINGLE_PROCESS
from mrg.core.recipes.settings import Stage
from mrg.core.registry.events import Events
from mrg.core.training import trainer
from mrg.core.training.epoch import train_epoch
from mrg.core.training.losses import compute_losses
from mrg.core.training.step import TrainingStep
from tests.support import IMAGE, plan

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
    made = plan(phantom, BARE, tiny={})
    made.model.connect(torch.device("cpu"), disk=False)
    return made


def test_training_on_the_reward_raises_it(bare):
    examples = [
        replace(each, sample=replace(each.sample, study=replace(each.sample.study, report="heart heart heart heart")))
        for each in bare.examples(bare.train[:2])
    ]
    stepper = TrainingStep(bare.model, REWARD, SINGLE_PROCESS)
    rewards = [-stepper.step(examples, 0.05).item() for _ in range(30)]
    assert 0 <= rewards[0] < 0.1 and 0.8 < rewards[-1] <= 1


def test_the_reward_never_sees_labels_even_beside_a_loss_that_does(bare):
    examples = bare.examples(bare.train[:4])
    stage = REWARD.model_copy(update={"losses": {"decoder.reward": 1, "disease.states": 1, "decoder.words": 1}})

    def losses(examples):
        torch.manual_seed(0)
        found = compute_losses(bare.model, examples, stage)
        return found["decoder.words"], torch.autograd.grad(found["decoder.reward"], bare.model.parts["disease"].s)[0]

    true, flipped = losses(examples), losses([replace(each, labels=1 - each.labels) for each in examples])
    assert true[0] != flipped[0] and true[1].any() and torch.equal(true[1], flipped[1])


def test_samples_that_score_alike_teach_nothing(bare, monkeypatch):
    monkeypatch.setattr(bare.model.judge, "expected", lambda mix, reports, *_: [0.25] * len(reports))
    loss = compute_losses(bare.model, bare.examples(bare.train[:2]), REWARD)["decoder.reward"]
    assert loss == -0.25 and not torch.autograd.grad(loss, bare.model.parts["decoder"].w_p.weight)[0].any()


def test_a_diverged_decoder_gives_a_reward_that_is_not_a_number(bare):
    bare.model.parts["decoder"].w_p.weight.data.fill_(torch.nan)
    assert TrainingStep(bare.model, REWARD, SINGLE_PROCESS).step(bare.examples(bare.train[:2]), 0.1).isnan().all()


@pytest.mark.parametrize(("min_epochs", "first"), [(0, 1), (2, 2), (9, 4)])
def test_averaging_keeps_and_validates_the_mean_of_the_last_epochs(bare, tmp_path, monkeypatch, min_epochs, first):
    model, epochs, validated = bare.model, [], []
    stage = {"average": True, "epochs": 4, "min_epochs": min_epochs, "patience": 1}
    model.recipe.stages["write"] = model.recipe.stages["write"].model_copy(update=stage)

    def weights():
        return torch.nn.utils.parameters_to_vector(p for p in model.parameters() if p.requires_grad).detach()

    monkeypatch.setattr(trainer, "train_epoch", lambda *given: (train_epoch(*given), epochs.append(weights()))[0])
    monkeypatch.setattr(trainer, "validate", lambda *_: (validated.append(weights()) or 0.0, {}))
    trainer.Trainer(
        model, bare.examples(bare.train[:2]), [], [], 0, Events(), tmp_path / "checkpoint", SINGLE_PROCESS
    ).run()
    mean = torch.stack(epochs[first - 1 :]).mean(0)
    assert len(epochs) == 4 and not torch.equal(epochs[0], epochs[1])
    torch.testing.assert_close([weights(), *validated], [mean, mean])


def test_one_epoch_is_told_in_the_singular_and_is_no_mean(bare, monkeypatch, tmp_path, capsys):
    model, events = bare.model, Events(Display())
    model.recipe.stages["write"] = model.recipe.stages["write"].model_copy(update={"average": True, "epochs": 1})
    monkeypatch.setattr(trainer, "validate", lambda *_: (0.0, {}))
    trainer.Trainer(
        model, bare.examples(bare.train[:2]), [], [], 0, events, tmp_path / "checkpoint", SINGLE_PROCESS
    ).run()
    said = "".join(capsys.readouterr())
    assert "at most 1 epoch\n" in said and "Kept epoch 1 of 1." in said


def test_rates_scale_the_steps_of_their_components(bare):
    """Adam's first step moves a weight by the learning rate."""
    stage, parts = Stage(losses={"decoder.words": 1}, lr_factors={"disease": 0.1}), bare.model.parts
    watched = [parts["disease"].phi.weight, parts["decoder"].w_p.weight]
    before = [each.detach().clone() for each in watched]
    TrainingStep(bare.model, stage, SINGLE_PROCESS).step(bare.examples(bare.train[:4]), 0.02)
    moved = [(now - then).abs().max().item() for now, then in zip(watched, before, strict=True)]
    assert moved == pytest.approx([0.002, 0.02], rel=0.01)


def steps(examples, epoch, **settings):
    """The batch and the rate of each step of an epoch."""
    taken = []
    stepper = SimpleNamespace(step=lambda *step: taken.append(step) or torch.zeros(1))
    train_epoch(stepper, examples, Stage(losses={"a": 1}, **settings), epoch, "seed", SINGLE_PROCESS, lambda _: None)
    return taken


def test_the_linear_schedule_warms_up_and_falls_to_zero(bare):
    examples, settings = bare.examples(bare.train[:10]), {"schedule": "linear", "epochs": 10, "batch_size": 1, "lr": 2}
    rates = torch.tensor([rate for epoch in range(1, 11) for _, rate in steps(examples, epoch, **settings)])
    assert (rates[:5].diff() > 0).all() and rates[0] == pytest.approx(0.2, rel=0.01)
    torch.testing.assert_close(rates[5:], torch.linspace(1.89, 0.01, 95))


def test_each_epoch_repeatably_takes_the_original_or_a_copy(bare):
    examples = bare.examples(bare.train)

    def copies(epoch, augment):
        batches = steps(examples, epoch, augment=augment)
        return {each.sample.study.id: each.sample.images[0].copy for batch, _ in batches for each in batch}

    assert set(copies(1, 2).values()) == {0, 1, 2} and copies(1, 2) == copies(1, 2) != copies(2, 2)
    assert set(copies(1, 0).values()) == {0}
