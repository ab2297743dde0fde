from types import SimpleNamespace

import pytest
import torch

from mrg.plugins.retrievers.ridge import Probe, Ridge
from mrg.sdk import TrainingBank

NORMAL, NODULE = "the lungs are clear and the heart is normal", "there is a small nodule in the left lung"


def fitted(retriever, embeddings, topics=None, reports=None):
    topics = torch.zeros(len(embeddings), 0) if topics is None else topics
    bank = TrainingBank(exams=range(len(embeddings)), embeddings=embeddings, reports=reports, topics=topics)
    retriever.load_state(retriever.fit(bank))
    return retriever


def candidates(bank, queries, barred=()):
    allowed = torch.tensor([[row not in barred for row in range(len(bank))]] * len(queries))
    return SimpleNamespace(
        bank=range(len(bank)), embed_bank=lambda: bank, embed=lambda _: queries, eligible=lambda _: allowed
    )


@pytest.fixture
def studies():
    """Embeddings whose first feature of 200 tells the finding, and the finding."""
    embeddings = torch.randn(400, 200, generator=torch.Generator().manual_seed(0))
    return embeddings, (embeddings[:, :1] > 0).float()


def test_votes_are_those_of_a_regression_that_never_saw_the_barred_studies(studies):
    bank, query, barred = studies[0][:30], studies[0][3:4], (3, 7)
    retriever = fitted(Ridge(), bank)
    votes = retriever.votes([None], candidates(bank, query, barred))[0]

    scaled = (torch.cat([bank, query]) - bank.mean(0)) / retriever._space._scale
    kernel, kept = (-torch.cdist(scaled, scaled).square()).exp() + 1, [n for n in range(30) if n not in barred]
    expected = torch.linalg.solve(kernel[kept][:, kept] + 0.3 * torch.eye(28), kernel[kept, 30])
    assert votes[kept].tolist() == pytest.approx(expected.tolist(), abs=1e-4)
    assert not votes[list(barred)].any() and votes.sum() == pytest.approx(1, abs=0.1)


def test_topics_bring_out_the_features_that_tell_them(studies):
    embeddings, topics = studies

    def error(retriever):
        votes = retriever.votes([None] * 100, candidates(embeddings[:300], embeddings[300:]))
        return (votes @ topics[:300] - topics[300:]).square().mean()

    assert error(fitted(Ridge(), embeddings[:300], topics[:300])) < 0.6 * error(fitted(Ridge(), embeddings[:300]))


def test_the_second_regression_is_surer_of_clear_cases_than_the_first(studies):
    embeddings, topics = studies
    retriever, found = fitted(Ridge(), embeddings[:300], topics[:300]), candidates(embeddings[:300], embeddings[300:])
    second = retriever.votes([None] * 100, found)
    del retriever._state["targets"]
    first = retriever.votes([None] * 100, found)
    errors = [(votes @ topics[:300] - topics[300:]).square().mean() for votes in (first, second)]
    assert errors[1] < 0.9 * errors[0]


def test_only_a_sample_of_a_large_bank_votes(studies):
    retriever = fitted(Ridge(studies=50), studies[0])
    assert len(set(retriever.voters)) == 50 and max(retriever.voters) > 50
    assert retriever.votes([None], candidates(studies[0], studies[0][:1])).shape == (1, 50)


def test_the_probe_follows_the_many_where_the_nearest_study_is_wrong():
    embeddings = torch.linspace(-1, 1, 41).unsqueeze(1)
    topics = (embeddings > 0).float()
    topics[35] = 0
    reports = [NODULE if present else NORMAL for present in topics]
    probe = fitted(Probe(), embeddings, topics, reports)
    found = probe.retrieve([None] * 2, candidates(embeddings, embeddings[[35, 5]]))
    assert [reports[hits[0].exam] for hits in found] == [NODULE, NORMAL]
    assert probe.retrieve([None], candidates(embeddings, embeddings[:1], barred=range(41))) == [[]]


def test_gradients_are_the_slopes_of_the_first_regressions_topics(studies):
    bank, topics, query = studies[0][:60, :5], studies[1][:60], studies[0][60:61, :5]
    retriever = fitted(Ridge(), bank, topics)

    def predicted(embeddings):
        distances = retriever._space.distances([None] * len(embeddings), candidates(bank, embeddings))[0]
        return (-distances).exp() @ retriever._state["inverse"] @ topics

    found = candidates(bank, query)
    found.bank_topics = lambda: topics
    slopes = (predicted(query + 0.01 * torch.eye(5)) - predicted(query - 0.01 * torch.eye(5))).flatten() / 0.02
    assert retriever.gradients(None, found)[0].tolist() == pytest.approx(slopes.tolist(), abs=1e-3)
    assert fitted(Ridge(), bank).gradients(None, found) is None
