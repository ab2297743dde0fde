import numpy as np
import pytest

from mrg.scoring.intervals import with_intervals


def test_intervals_resample_patients_not_studies():
    values = np.random.default_rng(0).normal(size=(100, 1))
    patients = [str(i) for i in range(100)]

    def width(rows, owners):
        score = with_intervals(lambda drawn: {"mean": drawn.mean()}, rows, owners)["mean"]
        return score["high"] - score["low"]

    assert width(values, patients) == pytest.approx(2 * 1.96 * values.std() / 10, rel=0.1)
    assert width(np.tile(values, (9, 1)), patients * 9) == pytest.approx(width(values, patients))
