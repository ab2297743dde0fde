import pytest

from mrg.core.registry.options import make
from mrg.sdk import MrgError, State, Study

TRAIN = [Study("1", "1", labels={"b": State.POSITIVE}), Study("2", "2", labels={"a": State.UNCERTAIN})]


def fitted(train, **options):
    labeler = make("labeler", "columns", options)
    labeler.fit(train)
    return labeler


def test_topics_are_the_training_labels_sorted():
    labeler = fitted(TRAIN)
    unseen = Study("3", "3", labels={"a": State.NEGATIVE, "c": State.POSITIVE})
    assert labeler.topics == ("a", "b")
    assert labeler.label_studies([*TRAIN, unseen]).tolist() == [
        [State.UNMENTIONED, State.POSITIVE],
        [State.UNCERTAIN, State.UNMENTIONED],
        [State.NEGATIVE, State.UNMENTIONED],
    ]


def test_names_choose_and_order_the_topics():
    assert fitted(TRAIN, names=["b", "a"]).topics == ("b", "a")


def test_data_without_labels_gives_no_topics():
    studies = [Study("1", "1")]
    assert fitted(studies).label_studies(studies).shape == (1, 0)


@pytest.mark.parametrize(("names", "message"), [(["a", "z"], "labelled for z.*are: a, b"), (["a", "a"], "twice")])
def test_bad_names_are_refused(names, message):
    with pytest.raises(MrgError, match=message):
        fitted(TRAIN, names=names)


def test_a_text_cannot_be_labelled():
    with pytest.raises(MrgError, match="cannot label a text"):
        fitted(TRAIN).label(["No effusion."])
