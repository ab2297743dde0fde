import pytest

from mrg.sdk import MrgError, make_plugin
from tests.support import TEXTS


def test_bertscore_is_one_for_a_copy_zero_for_nothing_and_swaps_precision_with_recall(tiny_bert):
    metric = make_plugin("metric", {"use": "bertscore", "model": str(tiny_bert), "layer": 1})
    metric.fit([])
    rows = metric.statistics([TEXTS[0], "", TEXTS[0], TEXTS[2]], [TEXTS[0], TEXTS[1], TEXTS[2], TEXTS[0]])
    assert rows[0] == pytest.approx(1) and not rows[1].any()
    assert rows[2, 0] > rows[2, 1] and rows[2] == pytest.approx(rows[3, [1, 0, 2]])
    assert list(metric.scores)[-1] == f"bertscore/{tiny_bert.name}-1/f1"


def test_bertscore_needs_a_layer_that_the_model_has(tiny_bert):
    with pytest.raises(MrgError, match="Give 'layer'"):
        make_plugin("metric", {"use": "bertscore", "model": str(tiny_bert)})
    with pytest.raises(MrgError, match="cannot read layer 3"):
        make_plugin("metric", {"use": "bertscore", "model": str(tiny_bert), "layer": 3}).fit([])
