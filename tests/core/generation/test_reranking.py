from math import inf
from types import SimpleNamespace

from mrg.core.generation.reranking import best_of, reranked
from mrg.sdk import NBest, Texts

STUDY = NBest(hypotheses=("a", "bb"), scores=(-1, -2), utilities=None, checklist={}, texts=Texts("", ()), memories={})


def reranker(score, proposals=(), chooses=True):
    return SimpleNamespace(chooses=chooses, propose=lambda _: proposals, score=score)


def test_without_a_reranker_that_chooses_the_likeliest_stands():
    study = reranked(STUDY, [reranker(lambda _: [0, 1], ["ccc"], chooses=False)])
    assert study is STUDY and best_of(study) == "a"


def test_each_reranker_gets_the_proposals_and_the_scores_of_the_one_before():
    longest = reranker(lambda study: list(map(len, study.hypotheses)), ["ccc", "a", "ccc"])
    first = reranked(STUDY, [longest])
    assert (first.hypotheses, first.scores, best_of(first)) == (("a", "bb", "ccc"), (-1, -2, -inf), "ccc")
    assert best_of(reranked(STUDY, [longest, reranker(lambda study: [-abs(u - 2) for u in study.utilities])])) == "bb"


def test_of_equals_the_likeliest_wins():
    assert best_of(reranked(STUDY, [reranker(lambda _: [1, 1])])) == "a"


def test_a_hypothesis_that_contradicts_itself_is_passed_over_unless_all_do():
    study = reranked(STUDY, [reranker(lambda _: [1, 3, 2], ["ccc"])])
    assert best_of(study, lambda text: text == "bb") == "ccc"
    assert best_of(STUDY, lambda text: text == "a") == "bb"
    assert best_of(study, lambda text: True) == "bb"
