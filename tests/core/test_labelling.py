import numpy as np
import pytest

from mrg.core.labelling import Topics
from mrg.sdk import Labeler, MrgError, Study

STUDIES = [Study("007", "a", split="train"), Study("8", "b", split="test")]


class Fixed(Labeler):
    """Gives every report the same states."""

    def __init__(self, **states):
        self.states = states

    def fit(self, train):
        self.topics = tuple(self.states)
        self.seen = [study.id for study in train]

    def label(self, reports):
        return np.array([list(self.states.values())] * len(reports))


def test_topics_are_joined_in_order_under_unique_names():
    topics = Topics([("one", Fixed(a=1, b=0)), ("none", Fixed()), ("two", Fixed(a=2)), ("two", Fixed(a=3))], STUDIES)
    states = topics.label(STUDIES)
    assert topics.names == ("a", "b", "two.a", "two.two.a")
    assert (states.tolist(), states.dtype) == ([[1, 0, 2, 3]] * 2, np.int8)


def test_no_labelers_give_no_topics():
    assert Topics([], STUDIES).label(STUDIES).shape == (2, 0)


def test_a_state_that_is_none_of_the_four_is_refused():
    with pytest.raises(MrgError, match="'odd' gave the state -1"):
        Topics([("odd", Fixed(a=-1))], STUDIES).label(STUDIES)


def test_a_wrong_shape_is_refused():
    with pytest.raises(MrgError, match=r"'odd' gave states of shape \(2, 1, 2\)"):
        Topics([("odd", Fixed(a=[1, 1]))], STUDIES).label(STUDIES)


def test_a_labeler_says_before_it_is_fitted_whether_it_gives_probabilities():
    class Learnt(Fixed):
        def probabilities(self, reports):
            return self.model(reports)

    class Wrapping(Fixed):
        def probabilities(self, reports):
            return Fixed().probabilities(reports)

    assert [labeler().gives_probabilities() for labeler in (Fixed, Learnt, Wrapping)] == [False, True, False]
