from pathlib import Path

import numpy as np
import pytest

from mrg.core.evaluation.boxes import Attempt, beats_usual_place, box_statistics, usual_place
from mrg.sdk import Box

A, B = (0, 0, 0.4, 0.4), (0.6, 0.6, 1, 1)


def box(edges, image="a.png"):
    return Box("mass", Path(image), edges)


def test_the_usual_place_is_in_most_boxes_and_not_between_them():
    place = usual_place([A, B, (0.2, 0.2, 0.4, 0.4), (0, 0, 0.4, 0.38)])
    assert place["point"] == pytest.approx([0.3, 0.29], abs=0.01) and place["box"] == list(A)


def test_each_system_is_scored_on_its_own_boxes():
    attempts = [
        Attempt("p", "mass", [box(B), box(A)], box((0, 0, 0.4, 0.2))),
        Attempt("q", "mass", [box(B)], box(B, "lateral.png")),
        Attempt("q", "mass", [box(A)], None),
        Attempt("r", "cyst", [box(A)], box(A)),
    ]
    usual = {name: {"point": [0.8, 0.8], "box": [0.8, 0.6, 1, 1]} for name in ("mass", "cyst")}
    expected = [
        [[1, 0.5], [1, 0.5], [1, 1]],
        [[0, 0], [1, 0.5], [0, 0]],
        [[0, 0], [0, 0], [1, 0.5]],
        [[1, 1], [0, 0], [np.nan, np.nan]],
    ]
    np.testing.assert_allclose(box_statistics(attempts, usual), expected)


@pytest.mark.parametrize(
    ("wins", "losses", "patients", "beats"), [(12, 3, 15, True), (9, 6, 15, False), (4, 0, 4, False), (15, 0, 3, False)]
)
def test_a_lead_counts_only_if_enough_patients_show_it(wins, losses, patients, beats):
    statistics = np.zeros((wins + losses, 3, 2))
    statistics[:wins, 0, 0] = statistics[wins:, 1, 0] = 1
    assert beats_usual_place(statistics, [str(n % patients) for n in range(wins + losses)]) is beats
