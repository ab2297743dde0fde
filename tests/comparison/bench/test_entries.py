from dataclasses import replace

import pytest

from mrg.comparison.bench.entries import baselines, parse_sweep, read_entries
from mrg.core.data.loading import load_data
from mrg.core.data.settings import DataSettings
from mrg.core.errors import MrgError
from mrg.core.registry.events import Events


def test_a_pattern_gives_each_recipe_once_with_the_overrides():
    entries = read_entries(["paper/deltanet-?c", "paper/deltanet-3c.yaml"], {"decoder.width": 64}, [], 1)
    assert [entry.folder for entry in entries] == [f"paper-deltanet-{name}c" for name in "13ir"]
    assert {entry.recipe.decoder.as_tree()["width"] for entry in entries} == {64}


def test_sweeps_multiply_and_a_value_may_be_a_list():
    sweeps = [parse_sweep("retriever.k=1,2"), parse_sweep("data.views=[frontal],[frontal, lateral]")]
    entries = read_entries(["deltanet"], {}, sweeps, 1)
    assert len(entries) == 4 and entries[-1].folder == "deltanet-2-frontal-lateral"
    assert entries[-1].recipe.retriever.make().k == 2 and entries[-1].recipe.data.views == ["frontal", "lateral"]


def test_the_faults_of_all_recipes_come_together():
    with pytest.raises(MrgError, match=r"(?s)No shipped recipe matches.*deltanet: .*widht.*three-module: .*widht"):
        read_entries(["deltanet", "three-module", "nothing/*"], {"decoder.widht": 8}, [], 1)


@pytest.mark.parametrize(
    ("sweep", "message"),
    [
        ("retriever.k=1,1", "share the folder"),
        ("data.target=findings,both", "differ in data.target"),
        ("search.beams=1,2", "set or swept again"),
        ("retriever.k", "takes KEY=V1,V2"),
    ],
)
def test_a_sweep_that_cannot_be_compared_is_refused(sweep, message):
    with pytest.raises(MrgError, match=message):
        read_entries(["deltanet"], {"search.beams": 1}, [parse_sweep(sweep)], 1)


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        ({}, "constant last-report nearest probe"),
        ({"time": None}, "constant nearest probe"),
        ({"images": (), "views": ()}, "constant last-report"),
    ],
)
def test_the_baselines_suit_the_data(phantom, change, expected):
    studies = [replace(study, **change) for study in load_data(phantom, DataSettings()).studies]
    added = baselines(read_entries(["deltanet"], {"data.split_seed": 4}, [], 3), studies, Events())
    assert [entry.name for entry in added] == [f"baselines/{name}" for name in expected.split()]
    assert {(entry.seeds, entry.recipe.data.split_seed) for entry in added} == {(1, 4)}


def test_the_probe_is_optional_unless_it_is_named():
    assert [entry.name for entry in read_entries(["baselines/*"], {}, [], 1) if entry.optional] == ["baselines/probe"]
    assert not any(entry.optional for entry in read_entries(["baselines/probe", "baselines/*"], {}, [], 1))
