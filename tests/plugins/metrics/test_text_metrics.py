import numpy as np
import pytest
import sacrebleu

from mrg.core.evaluation.scorer import Scorer
from mrg.sdk import MrgError, Study, make_plugin
from tests.support import TEXTS

STUDIES = [Study(str(i), str(i), report=text) for i, text in enumerate(TEXTS)]
DRAFTS = ["the heart is Normal", "", "No nodule is seen, and the heart is big."]


def scores(spec, reports, train=()):
    scorer = Scorer([make_plugin("metric", spec)], "default", STUDIES, train=train)
    return scorer.reduce(scorer.statistics(reports))


def test_sacrebleu_and_chrf_equal_the_library_on_the_raw_text():
    assert scores("sacrebleu", DRAFTS) == pytest.approx({"sacrebleu": sacrebleu.corpus_bleu(DRAFTS, [TEXTS]).score})
    assert scores("chrf", DRAFTS) == pytest.approx({"chrf": sacrebleu.corpus_chrf(DRAFTS, [TEXTS]).score})
    theirs = sacrebleu.corpus_bleu(DRAFTS, [TEXTS], tokenize="char").score
    assert scores({"use": "sacrebleu", "tokenize": "char"}, DRAFTS) == pytest.approx({"sacrebleu-char": theirs})


@pytest.mark.parametrize("name", ["bleu", "rouge-l", "cider", "sacrebleu", "chrf"])
def test_scores_keep_to_their_declared_range_and_direction(name):
    best, worst = scores(name, TEXTS), scores(name, [""] * 3)
    for key, scale in make_plugin("metric", name).scores.items():
        assert scale.higher_is_better and (worst[key], best[key]) == pytest.approx((scale.low, scale.high), abs=1e-6)


def test_diversity_counts_distinct_and_copied_reports():
    reports = ["the heart is normal", "The heart is normal!", "Something new."]
    assert scores("diversity", reports, STUDIES) == pytest.approx({"distinct-share": 2 / 3, "copied-share": 2 / 3})
    assert np.isnan(scores("diversity", reports)["copied-share"])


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
