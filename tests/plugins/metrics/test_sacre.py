import pytest
import sacrebleu

from mrg.scoring.scorer import Scorer
from mrg.sdk import Study, make_plugin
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
