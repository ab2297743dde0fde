from math import inf
from types import SimpleNamespace

import pytest

from mrg.core.generation.reranking import best_of, reranked, without_repeats
from mrg.sdk import NBest, Texts, make_plugin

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


def test_a_repetition_is_borne_sooner_than_a_contradiction():
    study = reranked(STUDY, [reranker(lambda _: [1, 3, 2], ["ccc"])])
    assert best_of(study, lambda text: text == "bb", lambda text: text == "ccc") == "a"
    assert best_of(study, lambda text: text == "bb", lambda text: text != "bb") == "ccc"


@pytest.mark.parametrize(
    ("text", "once"),
    [
        ("There is a nodule. No effusion. There is a nodule.", "No effusion. There is a nodule."),
        ("A nodule, well defined, well defined.", "A nodule, well defined."),
        ("左侧见结节，边界清晰；左侧见结节，边界清晰。", "左侧见结节，边界清晰。"),
        ("左侧见结节，边界清晰。右侧见结节，边界清晰。", None),
        ("Stable. A 1.5 cm nodule. Stable. A 2.5 cm nodule. ", None),
        ("", None),
        ("A nodule of < 5 mm. A nodule of > 5 mm.", None),
        ("Rib fracture? Rib fracture.", None),
        ("血流信号（+）。血流信号（-）。", None),
        ("A cyst of 1.5 cm. A cyst of 1-5 cm.", None),
    ],
)
def test_a_sentence_or_a_clause_of_one_sentence_comes_only_once(text, once):
    assert without_repeats(text) == (once or text)


@pytest.mark.parametrize(
    ("text", "once"),
    [
        ("左乳见低回声结节，可见钙化，右乳见低回声结节，可见钙化。", None),
        ("There is a left nodule. It is calcified. There is a right nodule. It is calcified.", None),
        ("There is a nodule. No effusion. There is a nodule.", "No effusion. There is a nodule."),
    ],
)
def test_a_repeat_that_describes_another_lesion_stays(text, once):
    assert without_repeats(text, make_plugin("extractor", "lexicon")) == (once or text)


def test_an_impression_may_repeat_a_sentence_of_the_findings():
    boundary = SimpleNamespace(split=lambda _: {"impression": "No acute disease."})
    assert without_repeats("No acute disease. " * 2 + "No acute disease.", boundary=boundary) == (
        "No acute disease. No acute disease."
    )
