import weakref
from types import SimpleNamespace

import pytest
import torch

from mrg.core.modeling.retrieval import Bank, RetrievalIndex
from mrg.plugins.retrievers import priors
from mrg.plugins.retrievers.priors import Similar
from mrg.sdk import MrgError


def hits(query, bank, labels=None, barred=(), **options):
    """Each bank row that is found, and its score."""
    allowed = torch.tensor([[row not in barred for row in range(len(bank))]])
    candidates = SimpleNamespace(
        bank=range(len(bank)),
        embed_bank=lambda: bank,
        embed=lambda exams: torch.tensor([query]),
        eligible=lambda exams: allowed,
        bank_topics=lambda: labels,
    )
    return {hit.exam: hit.score for hit in Similar(k=99, **options).retrieve([None], candidates)[0]}


def test_standardising_ignores_what_all_images_share_and_lets_a_quiet_feature_count():
    bank = torch.tensor([[50.0, 2, 1], [50, -2, 1], [50, 2, -1], [50, -2, -1]])
    before, query = bank.clone(), [50.0, 1, -1]
    assert min(hits(query, bank).values()) > 0.99
    spread = hits(query, bank, standardise=True)
    assert list(spread) == [2, 3, 0, 1] and spread[2] > 0.9 and spread[1] < -0.9
    assert list(hits([50.0, 1.3, -1], bank)) == [2, 0, 3, 1] == list(hits([50.0, 2, -0.1], bank, standardise=True))
    assert list(hits([50.0, 1.3, -1], bank, standardise=True)) == [2, 3, 0, 1]
    assert torch.equal(bank, before)


@pytest.mark.parametrize("rows", [1, 3])
def test_a_bank_without_spread_gives_finite_scores(rows):
    scores = hits([1.0, 2], torch.ones(rows, 2), standardise=True)
    assert len(scores) == rows and all(abs(score) <= 1 for score in scores.values())


def test_topics_add_the_agreement_with_the_vote_of_the_twenty_nearest_eligible_cases():
    bank = torch.tensor([[1.0, row / 100] for row in range(40)])
    topics = torch.tensor([[float(5 < row < 21), 0] for row in range(40)])
    plain = hits([1.0, 0], bank, barred=range(5))
    both = hits([1.0, 0], bank, topics, barred=range(5), topic_weight=0.5)
    agreement = {row: (1 + (0.75 if topics[row, 0] else 0.25)) / 2 for row in range(5, 40)}
    assert both == pytest.approx({row: plain[row] + 0.5 * agreement[row] for row in agreement}, abs=1e-5)
    assert next(iter(plain)) == 5 and next(iter(both)) == 6
    assert hits([1.0, 0], bank, topics, barred=range(40), topic_weight=0.5) == {}


@pytest.mark.parametrize("topics", [None, torch.zeros(1, 0)])
def test_topics_need_a_labeler(topics):
    with pytest.raises(MrgError, match="Name one or more 'labelers'"):
        RetrievalIndex([], Bank([], torch.zeros(1, 2), topics, None)).bank_topics()


@pytest.mark.parametrize("offset", [0, 3, 30, 1000])
@pytest.mark.parametrize("standardise", [False, True])
def test_scores_equal_the_plain_formula_however_far_the_mean_is_from_zero(monkeypatch, offset, standardise):
    monkeypatch.setattr(priors, "_CHUNK", 16)
    features = torch.randn(71, 128, generator=torch.Generator().manual_seed(0)) + offset
    query, bank = features[0], features[1:]
    spread, mean = torch.std_mean(bank, dim=0)
    scaled = (features - mean) / (spread + 0.1 * spread.mean()) if standardise else features
    cosines = torch.cosine_similarity(scaled[:1].double(), scaled[1:].double()).tolist()
    expected = {row: cosine for row, cosine in enumerate(cosines) if row not in (0, 17, 69)}
    assert hits(query.tolist(), bank, barred=(0, 17, 69), standardise=standardise) == pytest.approx(expected, abs=1e-5)


def test_a_bank_is_indexed_once_and_is_not_kept_alive(monkeypatch):
    made, index = [], priors._CosineIndex
    monkeypatch.setattr(priors, "_CosineIndex", lambda bank, flag: made.append(flag) or index(bank, flag))
    first, second = torch.eye(2), torch.eye(2).flip(0)
    found = [list(hits([1.0, 0], bank, standardise=True)) for bank in (first, second, first)]
    assert found == [[0, 1], [1, 0], [0, 1]] and made == [True, True]
    alive = weakref.ref(first)
    del first
    assert alive() is None
