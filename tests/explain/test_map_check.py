from types import SimpleNamespace

import pytest

from mrg.core.batching.samples import ImageRef, Sample
from mrg.core.prediction.predictor import Prediction
from mrg.core.segmenter import split_tokens
from mrg.explain import map_check
from mrg.explain.internals import Internals
from mrg.sdk import Position, Study
from tests.explain.drafts import drafted, read

HEAT = {"left": [0, 1, 0, 0], "right": [0, 0, 1, 0]}
"""Maps of 2 by 2 cells that peak on the patient's left and right."""


def checked(monkeypatch, side_of, studies=40, name_of=lambda side: "nodule", images=()):
    """Test maps that peak on `side_of(the side in the image, the side in the words)`, for drafts that are all right."""

    def read_internals(_, sample, report):
        words = split_tokens(report)
        values = [HEAT[side_of(sample.study.id, words[1].strip())]] * len(words)
        entry = {"name": "map", "about": "image", "per": "word", "prior": None, "view": 0, "side": 2, "values": values}
        faint = entry | {"values": [[0.1, 0, 0, 0]] * len(words)}
        return Internals(words, [], [faint, entry | {"view": 1}, faint | {"view": 2}] if images else [entry], None)

    monkeypatch.setattr(map_check, "read_internals", read_internals)
    predictions = [
        Prediction(Sample(Study(side, side), images), drafted(f"A {side} {name_of(side)}."), None)
        for side in [*HEAT] * (studies // 2)
    ]
    predictor = SimpleNamespace(ensemble=SimpleNamespace(model=SimpleNamespace(topics=[])))
    return map_check.check_maps(predictor, predictions, [read(each.draft.report) for each in predictions])["map"]


def test_a_volumes_map_is_tested_on_the_slice_where_it_peaks(monkeypatch):
    slices = (ImageRef("slice", position=Position(axis=2)),) * 3
    assert checked(monkeypatch, lambda image, _: image, images=slices)["hits"] == 32


def test_a_map_that_follows_the_image_passes(monkeypatch):
    check = checked(monkeypatch, lambda image, words: image)
    assert check["above_chance"] and check["hits"] == check["cases"] == 32 > check["control"]


@pytest.mark.parametrize(
    "side_of",
    [lambda image, words: words, lambda image, words: "left", lambda image, words: min(HEAT.keys() - {image})],
    ids=["follows the words", "stays in one place", "looks at the other side"],
)
def test_other_maps_fail(monkeypatch, side_of):
    assert not checked(monkeypatch, side_of)["above_chance"]


def test_a_few_hits_prove_nothing(monkeypatch):
    check = checked(monkeypatch, lambda image, words: image, studies=6)
    assert check["hits"] == 6 and not check["above_chance"]


def test_a_map_that_only_tells_two_findings_apart_fails(monkeypatch):
    check = checked(monkeypatch, lambda image, words: image, name_of={"left": "nodule", "right": "effusion"}.get)
    assert check["hits"] == check["control"] == 32 and not check["above_chance"]
