import numpy as np
import pytest

from benchmarks.calibration import KEYS, Population, false_positives, simulate
from mrg.scoring.intervals import bootstrap
from mrg.scoring.significance import paired_test, paired_tests


def mean(rows):
    return {"score": float(rows.mean())}


def difference(first, second, key):
    return paired_tests(first, second)[key]


def estimated(*seeds, patients=None):
    patients = patients or [str(number) for number in range(len(seeds[0]))]
    return bootstrap(mean, [np.array(values, dtype=float)[:, None] for values in seeds], patients)


@pytest.mark.parametrize(("t", "patients"), [(3.182, 10), (2.571, 16), (2.228, 31), (2.042, 91)])
def test_the_interval_and_the_p_value_are_those_of_a_t_table_at_a_third_of_the_patients(t, patients):
    resampled = np.resize([-1.0, 1.0], 100_000) * (1 - 1 / patients) ** 0.5  # A standard error of 1.
    tested = paired_test(-t, resampled, [1] * patients)
    assert tested["high"] - tested["value"] == pytest.approx(t, abs=1e-3)
    assert tested["p"] == pytest.approx(0.05, abs=1e-4)


@pytest.mark.parametrize("sign", [1, -1])
def test_a_skewed_interval_ends_where_p_reaches_the_level(sign):
    resampled = sign * np.random.default_rng(0).gamma(20, size=1000)
    tested = paired_test(0.0, resampled, [1] * 40)
    assert sign * (tested["high"] + tested["low"]) > 1
    for end in ("low", "high"):
        assert paired_test(-tested[end], resampled, [1] * 40)["p"] == pytest.approx(0.05)


@pytest.mark.parametrize(("kind", "patients"), [("exponential", 10), ("exponential", 20), ("log-normal", 100)])
def test_skewed_differences_are_not_mistaken_for_a_lead(kind, patients):
    ours, plain = false_positives(kind, patients, 2000, 200)
    assert ours < 0.055 and plain > 0.07


@pytest.mark.parametrize("seeds", [2, 3, 5])
def test_the_luck_of_training_is_not_mistaken_for_a_lead(seeds):
    ours, plain = false_positives("normal", 100, 1500, 100, seeds, (1.5, 1.5))
    assert ours < 0.055 and plain > 0.12


def test_seeds_that_move_a_system_and_its_control_alike_take_nothing_from_its_lead():
    base = np.random.default_rng(0).random(60)
    system, control = (estimated(*(base + luck + gain for luck in (0, 0.3, 0.6))) for gain in (0.1, 0))
    assert paired_tests(system, control, same_runs=True)["score"]["p"] < 0.001
    assert difference(system, control, "score")["p"] > 0.5


def test_pairing_finds_a_small_gain_between_overlapping_intervals():
    random = np.random.default_rng(0)
    base, gain = random.random(60), random.normal(0.02, 0.02, 60)
    first, second = estimated(base + gain), estimated(base)
    assert first.scores["score"]["low"] < second.scores["score"]["value"]
    found = difference(first, second, "score")
    assert found["p"] < 1e-4
    assert found["high"] - found["value"] == pytest.approx(2.09 * gain.std(ddof=1) / 60**0.5, rel=0.07)


def test_repeating_a_patient_s_study_adds_no_evidence():
    values, patients = np.random.default_rng(0).normal(0.2, 1, 20), list("abcdefghijklmnopqrst")
    once, often = (
        difference(*(estimated(np.tile(each, n), patients=patients * n) for each in (values, 0 * values)), "score")
        for n in (1, 5)
    )
    assert often == pytest.approx(once)


def test_equal_systems_do_not_differ_and_nine_patients_prove_nothing():
    values = [0.1, 0.2, 0.7]
    assert difference(estimated(values, values, values), estimated(values), "score") == {
        "value": 0, "low": 0, "high": 0, "p": 1,
    }  # fmt: skip
    assert difference(estimated([1] * 9), estimated([0] * 9), "score")["p"] == 1
    assert difference(estimated([1] * 10), estimated([0] * 10), "score")["p"] == 2 / 2**10


def test_false_positives_and_coverage_hold_the_level_with_clustered_patients():
    population = Population(300)
    rows, parts = population.systems[0], zip(population.metrics, population.columns, KEYS, strict=True)
    real = [metric.reduce(rows[:, columns])[key] for metric, columns, key in parts]
    assert population.scores(rows.mean(axis=0, keepdims=True))[0] == pytest.approx(real)
    false, covered = np.mean(list(simulate(population, 30, 1000, resamples=60).values()), axis=0)
    assert 0.005 < false < 0.05 and 0.95 < covered < 0.995
    # The simulation can tell: a test that ignores patients fails it.
    assert simulate(population, 30, 60, by_patient=False, resamples=60)["rouge-l"][0] > 0.1
