"""Labelling a data set as `mrg label` does."""

import pytest

from mrg.scoring.labels import label_studies, make_labelers
from mrg.sdk import MrgError, State
from tests.core.test_labelling import STUDIES, Fixed


def test_all_studies_are_labelled_after_fitting_on_the_training_split():
    labeler = Fixed(a=State.POSITIVE, b=State.NEGATIVE, c=State.UNCERTAIN, d=State.UNMENTIONED)
    labels = label_studies([("fixed", labeler)], STUDIES)
    assert labeler.seen == ["007"]
    assert labels.columns() == ["study_id", "label:a", "label:b", "label:c", "label:d"]
    assert labels.rows() == [["007", "1", "0", "-1", ""], ["8", "1", "0", "-1", ""]]
    assert labels.counts()["c"] == {"positive": 0, "negative": 0, "uncertain": 2, "unmentioned": 0}


def test_a_table_without_topics_is_refused():
    with pytest.raises(MrgError, match="no topics in the 1 training"):
        label_studies([("fixed", Fixed())], STUDIES)


@pytest.mark.parametrize("settings", [{"names": ["x"]}, {"columns.names": ["x"], "names": ["y"]}])
def test_an_option_reaches_the_labeler_that_has_it(settings):
    assert dict(make_labelers(["chexpert", "columns"], settings))["columns"].topics == ("x",)


@pytest.mark.parametrize(
    ("settings", "message"),
    [({"cont": 5}, "Did you mean 'count'"), ({"chexpert.count": 5}, "not an option"), ({"count": "many"}, "integer")],
)
def test_a_bad_option_is_explained(settings, message):
    with pytest.raises(MrgError, match=message):
        make_labelers(["chexpert", "phrases"], settings)
