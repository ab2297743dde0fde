"""The search that a recipe's settings ask for, on decoders whose probabilities are known."""

from collections import Counter
from contextlib import nullcontext
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
import torch

from mrg.core.batching.samples import Sample
from mrg.core.generation.generator import Generator
from mrg.core.generation.reranking import best_of, reranked
from mrg.core.modeling.model import ModelOutput
from mrg.core.recipes.settings import SearchSettings
from mrg.plugins.rerankers.mbr import MinimumBayesRisk
from mrg.plugins.rerankers.training_reports import SharedWording
from mrg.sdk import MrgError, NBest, SimilarCases, Study, Texts, TokenDecoder
from tests.plugins.rerankers.contexts import context_of
from tests.support import vocabulary

ODD, LEFT, RIGHT, BOTH = "all clear", "small left effusion", "small right effusion", "small effusion"
WORDS = vocabulary([ODD, LEFT, RIGHT, BOTH])
CONSENSUS = {"consensus": {"rouge-l": 1.0}}


class Reciter(TokenDecoder):
    """Writes each of some texts with its probability."""

    def __init__(self, chances):
        super().__init__()
        self.vocabulary, self.next = WORDS, {}
        for text, chance in chances.items():
            ids = (WORDS.start, *WORDS.encode(text), WORDS.end)
            for n in range(1, len(ids)):
                self.next.setdefault(ids[:n], Counter())[ids[n]] += chance

    def forward(self, memories, tokens):
        following = [self.next.get(tuple(row), {WORDS.end: 1.0}) for row in tokens.tolist()]
        return torch.tensor([[[own.get(token, 0.0) for token in range(WORDS.size)]] for own in following]).log()


def fitted(context, **options):
    reranker = MinimumBayesRisk(**options)
    reranker.run_context = context
    reranker.load_state(reranker.fit(()))
    return reranker


def draft(*members, neighbours=(), reports=(ODD, LEFT, RIGHT) * 3, **settings):
    search = {key: settings.pop(key) for key in list(settings) if key in SearchSettings.model_fields}
    models = [
        SimpleNamespace(parts={"decoder": Reciter(each)}, vocabulary=WORDS, topics=(), read_by=lambda *_: {})
        for each in members
    ]
    ensemble = SimpleNamespace(members=models, model=models[0], device=torch.device("cpu"), max_tokens=6)
    ensemble.inference, ensemble.forward = nullcontext, lambda _: [ModelOutput() for _ in members]
    reranker = fitted(context_of(reports, WORDS), neighbours=4, **settings)
    generator = Generator(ensemble, SearchSettings(length_penalty=0.0, **search), [reranker])
    others = tuple((Sample(Study(text, text, report=text), ()), score) for text, score in dict(neighbours).items())
    ((generated,),) = generator.generate([Sample(Study("a", "a"), (), neighbours=others)])
    return generated.report


@pytest.mark.parametrize("search", [{"beams": 4}, {"samples": 64}])
def test_consensus_prefers_the_central_text_to_the_likeliest(search):
    chances = {ODD: 0.34, "small": 0.21, "effusion": 0.21, BOTH: 0.24}
    assert (draft(chances, **search), draft(chances, **search, **CONSENSUS)) == (ODD, BOTH)


def test_each_sample_votes_however_many_are_alike():
    assert draft({ODD: 0.7, LEFT: 0.1, RIGHT: 0.1, BOTH: 0.1}, samples=64, **CONSENSUS) == ODD


def test_similar_cases_vote_by_their_share_and_their_similarity():
    chances, voting = {LEFT: 0.7, RIGHT: 0.3}, {"samples": 64, **CONSENSUS}
    near = {RIGHT: 0.9, LEFT: 0.6, f"{LEFT} seen": 0.6}
    assert (
        draft(chances, neighbours=near, **voting)
        == draft(chances, neighbours=near, **voting, neighbour_share=1)
        == RIGHT
    )
    assert draft(chances, neighbours=near, **voting, neighbour_share=0.1) == LEFT
    assert draft(chances, neighbours=near, **voting, neighbour_temperature=100) == LEFT
    assert draft(chances, **voting, neighbour_share=1) == LEFT
    assert draft(chances, neighbours={RIGHT: None}, **voting) == RIGHT


def test_members_agree_on_what_neither_would_write_alone():
    first, second = {LEFT: 0.6, BOTH: 0.4}, {RIGHT: 0.6, BOTH: 0.4}
    assert (draft(first), draft(second), draft(first, second)) == (LEFT, RIGHT, BOTH)


def test_the_recipes_limits_reach_the_search():
    assert draft({ODD: 0.9, LEFT: 0.1}, min_tokens=3) == LEFT
    assert draft({f"{BOTH} {BOTH}": 0.9, LEFT: 0.1}, no_repeat=2) == LEFT
    with pytest.raises(MrgError, match=r"found no draft.*min_tokens"):
        draft({ODD: 1.0}, min_tokens=3)


def test_borrowing_takes_a_similar_cases_wording_by_its_share():
    chances, near = {LEFT: 0.8, RIGHT: 0.2}, {RIGHT: 0.9}
    assert [draft(chances, neighbours=near, borrow=share) for share in (0.2, 0.6)] == [LEFT, RIGHT]
    assert draft(chances, borrow=0.6) == LEFT


def test_a_report_of_which_little_may_be_borrowed_lends_nothing():
    mostly_private, mostly_shared = f"{ODD}\nold fracture of the rib", f"{RIGHT}\nold rib"
    reports = [mostly_private, mostly_shared, ODD, ODD, RIGHT, RIGHT]
    assert list(map(SharedWording(context_of(reports).wording).clauses, reports[:2])) == [ODD, RIGHT]
    chances, search = {LEFT: 0.8, RIGHT: 0.1, ODD: 0.1}, {"reports": reports, "borrow": 0.6}
    assert [draft(chances, neighbours={text: 0.9}, **search) for text in reports[:2]] == [LEFT, RIGHT]


def with_votes(hypothesis, reports, votes, rare=()):
    context = context_of(reports, topics=["pneumothorax"], voters=reports, rare=rare)
    reranker = fitted(context, overlap=1.0, findings=1.0, neighbours=4, neighbour_share=1.0, reuse=4)
    facts = {"scores": (0.0,), "utilities": None, "checklist": {}, "texts": Texts("", ()), "memories": {}}
    return reranked(NBest(hypotheses=(hypothesis,), similar=SimilarCases(votes=np.array(votes)), **facts), [reranker])


@pytest.mark.parametrize(("votes", "expected"), [(0.9, "Large right pneumothorax."), (0.3, "No pneumothorax.")])
def test_a_likely_finding_of_one_patient_can_be_drafted_though_no_shared_wording_has_it(votes, expected):
    reports = ["Large right pneumothorax.", *["No pneumothorax."] * 3]
    study = with_votes("No pneumothorax.", reports, [votes, *[(1 - votes) / 3] * 3], rare=["pneumothorax"])
    assert best_of(study) == expected and (reports[0] in study.hypotheses) == (votes > 0.5)


@pytest.mark.parametrize("hypothesis", ["Right pneumothorax.", "Clear."])
def test_a_common_finding_draws_no_patients_whole_report(hypothesis):
    reports = [f"A {size} right pneumothorax." for size in ("tiny", "small", "large")] + ["No pneumothorax."] * 3
    assert with_votes(hypothesis, reports, [0.95, *[0.01] * 5]).hypotheses == (hypothesis, "No pneumothorax.")


def test_a_state_without_the_training_reports_findings_cannot_serve_the_linear_terms():
    with pytest.raises(MrgError, match="this run has none"):
        MinimumBayesRisk(overlap=1).load_state({})


@pytest.mark.parametrize(("others", "expected"), [(3, "There is a left nodule."), (97, "There is a nodule.")])
def test_a_rare_detail_has_no_say_in_the_choice(others, expected):
    reports = ["There is a left nodule."] * 3 + ["There is a nodule."] * others
    reranker = fitted(context_of(reports, topics=["nodule", "nodule: left"]), findings=1.0)
    facts = {"scores": (0.0, 0.0), "utilities": None, "checklist": {}, "texts": Texts("", ()), "memories": {}}
    assert best_of(reranked(NBest(hypotheses=(reports[-1], reports[0]), **facts), [reranker])) == expected


def test_a_tie_that_only_rounding_breaks_goes_to_the_likeliest():
    context = replace(context_of([ODD]), expected_scores=lambda *_: np.array([0.3, 0.1 + 0.2]))
    study = NBest(
        hypotheses=(LEFT, f"{LEFT}."),
        scores=(-1.0, -2.0),
        utilities=None,
        checklist={},
        texts=Texts("", ()),
        memories={},
    )
    assert best_of(reranked(study, [fitted(context, **CONSENSUS)])) == LEFT


@pytest.mark.parametrize(
    ("plan", "chosen"),
    [
        ({}, ODD),
        ({"pleural effusion": False, "smoker": True}, ODD),
        ({"pleural effusion": True}, LEFT),
        ({"pleural effusion": True, "pleural effusion: left": False, "pleural effusion: right": True}, RIGHT),
    ],
)
def test_the_likeliest_hypothesis_that_agrees_with_the_plan_wins(plan, chosen):
    topics = ["pleural effusion", "pleural effusion: left", "pleural effusion: right"]
    facts = {"utilities": None, "checklist": {}, "texts": Texts("", ()), "memories": {}}
    study = NBest(hypotheses=(ODD, LEFT, RIGHT), scores=(-1, -2, -3), plan=plan, **facts)
    assert best_of(reranked(study, [fitted(context_of([ODD, LEFT], WORDS, topics), plan=1.0)])) == chosen
