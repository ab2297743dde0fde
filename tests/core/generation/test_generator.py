from dataclasses import replace

import pytest
import torch

from mrg.core.generation.generator import Generator, _plans
from mrg.core.modeling.model import ModelOutput
from tests.support import Workbench, experiment


@pytest.fixture(scope="module")
def bench(phantom):
    return Workbench(experiment(phantom, {"retriever": "history", "search": {"beams": 1, "max_tokens": 4}}))


def reports(generator, bench):
    return [generated.report for batch in generator.generate(bench.test) for generated in batch]


def test_a_draft_that_contradicts_itself_gives_way_to_one_of_a_wider_search(bench):
    generator = Generator(bench.ensemble, bench.recipe.search)
    first = reports(generator, bench)
    second = reports(replace(generator, contradicts=first[0].__eq__), bench)
    assert first[0] not in second
    assert all(new == old for old, new in zip(first, second, strict=True) if old != first[0])


def test_the_first_choice_stands_if_every_other_contradicts_itself_too(bench):
    generator = Generator(bench.ensemble, bench.recipe.search)
    assert reports(replace(generator, contradicts=lambda text: True), bench) == reports(generator, bench)


def test_an_ensembles_plan_is_one_members_and_never_a_mixture():
    plans = [[1, 1, 0, 0], [1, 0, 1, 0], [1, 0, 1, 1]]
    assert _plans([ModelOutput(plan=torch.tensor([plan]).bool()) for plan in plans], 1) == [[True, False, True, False]]
