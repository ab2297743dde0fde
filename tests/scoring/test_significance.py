import numpy as np
import pytest

from benchmarks.calibration import KEYS, Population, simulate
from mrg.scoring.intervals import bootstrap
from mrg.scoring.significance import paired_test, paired_tests


def mean(rows):
    return {"score": float(rows.mean())}


def difference(first, second, key):
    return paired_tests(first, second)[key]


def estimated(*seeds, patients=None):
    patients = patients or [str(number) for number in range(len(seeds[0]))]
    return bootstrap(mean, [np.array(values, dtype=float)[:, None] for values in seeds], patients)


@pytest.mark.parametrize(("t", "patients"), [(12.706, 2), (2.571, 6), (2.228, 11), (2.042, 31)])
def test_the_interval_and_the_p_value_are_those_of_a_t_table(t, patients):
    resampled = np.resize([-1.0, 1.0], 100_000) * (1 - 1 / patients) ** 0.5  # A standard error of 1.
    tested = paired_test(-t, resampled, [1] * patients)
    assert tested["high"] - tested["value"] == pytest.approx(t, abs=1e-3)
    assert tested["p"] == pytest.approx(max(0.05, 2 / 2**patients), abs=1e-4)


def test_pairing_finds_a_small_gain_between_overlapping_intervals():
    random = np.random.default_rng(0)
    base, gain = random.random(60), random.normal(0.02, 0.02, 60)
    first, second = estimated(base + gain), estimated(base)
    assert first.scores["score"]["low"] < second.scores["score"]["value"]
    found = difference(first, second, "score")
    assert found["p"] < 1e-6
    assert found["high"] - found["value"] == pytest.approx(2.001 * gain.std(ddof=1) / 60**0.5, rel=0.07)


def test_repeating_a_patient_s_study_adds_no_evidence():
    values, patients = np.random.default_rng(0).normal(0.2, 1, 20), list("abcdefghijklmnopqrst")
    once, often = (
        difference(*(estimated(np.tile(each, n), patients=patients * n) for each in (values, 0 * values)), "score")
        for n in (1, 5)
    )
    assert often == pytest.approx(once)


def test_equal_systems_do_not_differ_and_three_patients_prove_nothing():
    values = [0.1, 0.2, 0.7]
    assert difference(estimated(values, values, values), estimated(values), "score") == {
        "value": 0, "low": 0, "high": 0, "p": 1,
    }  # fmt: skip
    assert difference(estimated([1, 1, 1]), estimated([0, 0, 0]), "score")["p"] == 0.25


def test_false_positives_and_coverage_are_nominal_with_clustered_patients():
    population = Population(300)
    rows, parts = population.systems[0], zip(population.metrics, population.columns, KEYS, strict=True)
    real = [metric.reduce(rows[:, columns])[key] for metric, columns, key in parts]
    assert population.scores(rows.mean(axis=0, keepdims=True))[0] == pytest.approx(real)
    false, covered = np.mean(list(simulate(population, 30, 1000, resamples=60).values()), axis=0)
    noise = 3 * (0.05 * 0.95 / 1000) ** 0.5  # Three standard errors of a rate in so few trials.
    assert (false, covered) == pytest.approx((0.05, 0.95), abs=noise)
    # The simulation can tell: a test that ignores patients fails it.
    assert simulate(population, 30, 60, by_patient=False, resamples=60)["rouge-l"][0] > 0.13
