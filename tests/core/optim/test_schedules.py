"""The rates are those of the manual's table."""

import math

import pytest

from mrg.core.recipes.optimization import learning_rate
from mrg.core.recipes.settings import Stage

pytestmark = pytest.mark.filterwarnings("error")


def stage(schedule, warmup=None, lr=1, **options):
    return Stage(losses={"decoder.words": 1}, lr=lr, schedule=schedule, schedule_options=options, warmup=warmup)


def test_the_cosine_is_exact_so_that_a_seed_keeps_its_weights():
    for progress in ((step + 0.5) / 187 for step in range(187)):
        expected = 3e-3 * min(1, progress / 0.05) * (1 + math.cos(math.pi * progress)) / 2
        assert learning_rate(stage("cosine", lr=3e-3), progress) == expected


@pytest.mark.parametrize(
    ("settings", "rates"),
    [
        (stage("constant"), [1, 1, 1]),
        (stage("constant", 0.2), [0.5, 1, 1]),
        (stage("linear", 0.2), [0.45, 0.8, 0.2]),
        (stage("polynomial"), [0.81, 0.64, 0.04]),
        (stage("polynomial", power=3), [0.729, 0.512, 0.008]),
        (stage("inverse-sqrt", 0.2), [0.5, 1, 0.5]),
        (stage("one-cycle", 0.2, div_factor=2, final_div_factor=5), [0.75, 1, 0.1 + 0.45 * (1 - math.sqrt(0.5))]),
        (stage("one-cycle", 0.0, final_div_factor=1e12), [(1 + math.cos(math.pi * x)) / 2 for x in (0.1, 0.2, 0.8)]),
    ],
)
def test_rates_by_the_share_of_the_stage(settings, rates):
    assert [learning_rate(settings, progress) for progress in (0.1, 0.2, 0.8)] == pytest.approx(rates)


@pytest.mark.parametrize(
    ("settings", "rates"),
    [
        (stage("step", step_size=2), [1, 1, 0.1, 0.1, 0.01, 0.01]),
        (stage("multi-step", milestones=[3, 1], gamma=0.5), [1, 0.5, 0.5, 0.25, 0.25, 0.25]),
        (stage("exponential", gamma=0.5), [1, 0.5, 0.25, 0.125, 0.0625, 0.03125]),
        (stage("plateau", patience=1), [1, 1, 1, 1, 0.1, 0.1]),
        (stage("plateau", patience=0, factor=1e-5), [1, 1, 1, 1e-5, 1e-10, 1e-10]),
    ],
)
def test_rates_by_the_epoch(settings, rates):
    scores = [-2, -1.99999, -1.99999, -3, 0]
    assert [learning_rate(settings, 0.5, epoch, scores[:epoch]) for epoch in range(6)] == pytest.approx(
        rates, abs=0, rel=1e-9
    )
