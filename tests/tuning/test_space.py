import pytest
from optuna.distributions import FloatDistribution, IntDistribution

from mrg import MrgError
from mrg.core.recipes.loading import load_recipe
from mrg.tuning.space import Space, read_space


def load(overrides):
    return load_recipe("deltanet", overrides)


def test_whole_bounds_give_whole_numbers_only_where_the_key_needs_them():
    space = Space.read(read_space("{retriever: {k: {low: 1, high: 3}}, rerankers.mbr.plan: {low: 0, high: 1}}"), load)
    assert space.distributions == {"retriever.k": IntDistribution(1, 3), "rerankers.mbr.plan": FloatDistribution(0, 1)}


def test_a_choice_may_be_any_value_and_a_number_keeps_three_digits():
    given = {
        "retriever": ["similar", {"use": "ridge", "k": 2}],
        "stages.write.lr": {"low": 1e-4, "high": 1, "log": True},
    }
    space = Space.read(given, load)
    point = {"retriever": space.distributions["retriever"].choices[1], "stages.write.lr": 0.0012345}
    assert space.overrides(point) == {"retriever": {"use": "ridge", "k": 2}, "stages.write.lr": 0.00123}


def test_it_starts_from_the_recipe_s_own_values_where_it_has_them():
    given = {
        "retriever.k": [1, 3],
        "decoder.dropout": {"low": 0, "high": 0.5},
        "search.beams": {"low": 1, "high": 9, "step": 2},
    }
    space = Space.read(given, load)
    assert space.overrides(space.start(load({}))) == {"retriever.k": 3, "decoder.dropout": 0.3}


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"decoder.widht": [8, 16]}, "width"),
        ({"stages.write.optimizer": ["adam", "adan"]}, "adan"),
        ({"decoder.dropout": {"low": 0.1, "high": 2}}, "decoder.dropout=2"),
        ({"decoder.dropout": {"min": 0.1, "high": 0.5}}, "no 'min'"),
        ({"decoder.dropout": {"low": 0, "high": 0.5, "log": True}}, "above 0"),
        ({"decoder.dropout": 0.1}, "nothing to search"),
        ({"data.split_seed": [0, 1]}, "changes what is scored"),
        ([], "must map"),
    ],
)
def test_a_faulty_space_is_refused_with_its_cause(given, message):
    with pytest.raises(MrgError, match=message):
        Space.read(given, load)
