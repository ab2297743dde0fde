"""Minimum Bayes risk decoding: the draft is the candidate that scores best against the study's pseudo-references.

The pseudo-references are the search's own hypotheses and the reports of similar cases, or a voting retriever's
weighted training reports. The utility is a sum of four terms: the recipe's metrics, a linear form of corpus BLEU,
a linear form of the findings' macro-F1, and agreement with the model's plan.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveFloat

from mrg.plugins.ngrams import Floats
from mrg.plugins.rerankers.confidence import Confidence, Evidence, are_details, evidence_for
from mrg.plugins.rerankers.ngram_cache import Borrowing, ReportTokens
from mrg.plugins.rerankers.pseudo_references import (
    Expectation,
    TextMatrix,
    WeightedTexts,
    expectation,
    similarity_weights,
)
from mrg.plugins.rerankers.training_reports import VotingReports
from mrg.sdk import FINDINGS_F1, MrgError, NBest, Rating, RatingReranker, Reference, RerankerContext

Share = Annotated[float, Field(ge=0, lt=1)]
_VOTERS = "voters."
_DECIMALS = 12
_THRESHOLD, _RARE = 0.6, 0.01
_RARE_DETAIL = 0.05
"""A detail in a smaller share of the training reports is predicted too poorly to choose drafts by."""


@dataclass
class _PseudoReferences:
    """One study's pseudo-references under one choice of weights, and the metrics' scores of texts against them."""

    hypotheses: WeightedTexts
    others: WeightedTexts | None
    share: float
    """That of `others`."""
    scores: dict[str, float] = field(default_factory=dict)
    linear: dict[str, Floats] = field(default_factory=dict)
    """The `_linear_terms` of the texts met so far. Like `scores`, they serve every `word_cost` that is tried."""
    linear_of_reusable: Floats | None = None

    @property
    def _sources(self) -> list[tuple[WeightedTexts, float]]:
        sources = [(self.hypotheses, 1 - self.share), (self.others, self.share)]
        return [(source, share) for source, share in sources if source and share]

    @cached_property
    def expected(self) -> Expectation:
        return expectation(self._sources)

    def expected_scores(self, mix: Mapping[str, float], texts: Sequence[str], context: RerankerContext) -> Floats:
        if unscored := [text for text in texts if text not in self.scores]:
            weighted = [
                (text, share * weight)
                for (matrix, weights), share in self._sources
                for text, weight in zip(matrix.texts, weights.tolist(), strict=True)
                if weight
            ]
            references, shares = zip(*weighted, strict=True)
            self.scores.update(zip(unscored, context.expected_scores(mix, unscored, references, shares), strict=True))
        return np.array([self.scores[text] for text in texts])


class MinimumBayesRisk(RatingReranker):
    """Chooses the draft of highest expected utility, and rates it. With no weight set, it rates the likeliest.

    consensus: scores of the recipe's metrics, and their weights in the utility.
    overlap: the weight of a draft's expected n-gram matches, a linear form of corpus BLEU.
    word_cost: what each word takes off those matches. More gives shorter drafts.
    findings: the weight of the findings' macro-F1, in the utility, in tuning and in choosing checkpoints.
    plan: what a draft loses for each planned finding that it leaves out, and each that it states against the plan.
        A side or another detail costs half as much.
    neighbours: how many of the retriever's similar cases serve as pseudo-references, and fill the n-gram cache.
    neighbour_temperature: they are weighed by a softmax of their similarities over this.
    neighbour_share: their share of the pseudo-references' weight. The hypotheses have the rest.
    borrow: their share in each token's probability, by how their reports go on from the draft's last tokens.
    reuse: with a voting retriever, about twice this many training reports' shared sentences join the hypotheses.
    """

    tunable = ("word_cost", "plan", "neighbour_temperature", "neighbour_share", "borrow", "reuse")

    def __init__(
        self,
        *,
        consensus: dict[str, PositiveFloat] = {},  # noqa: B006
        overlap: NonNegativeFloat = 0.0,
        word_cost: Share = 0.2,
        findings: NonNegativeFloat = 0.0,
        plan: NonNegativeFloat = 0.0,
        neighbours: NonNegativeInt = 0,
        neighbour_temperature: PositiveFloat = 0.1,
        neighbour_share: Annotated[float, Field(ge=0, le=1)] = 0.5,
        borrow: Share = 0.0,
        reuse: NonNegativeInt = 0,
    ) -> None:
        if borrow and not neighbours:
            raise MrgError("`borrow` needs `neighbours`, the similar cases to borrow from.")
        self.consensus, self.overlap, self.word_cost, self.findings = consensus, overlap, word_cost, findings
        self.wants_similar, self.neighbour_temperature = neighbours, neighbour_temperature
        self.neighbour_share, self.borrow, self.reuse = neighbour_share, borrow, reuse
        self.plan = plan
        self.chooses, self.scores_needed = bool(consensus or overlap or findings or plan), tuple(consensus)
        objective = consensus | {"bleu-4": consensus.get("bleu-4", 0.0) + overlap, FINDINGS_F1: findings}
        self.tuning_objective = {score: weight for score, weight in objective.items() if weight}

    def fit(self, train: Iterable[tuple[NBest, Reference]]) -> dict[str, Any]:
        """Measure the training reports. No study needs to be drafted for that."""
        context = self.run_context
        mean_length = float(np.mean([len(context.prepare(report).split()) for report in context.reports]))
        voters = VotingReports.fit(context) if self.wants_similar and context.voters else {}
        return {
            "prevalence": context.findings.stated(context.reports).mean(0).tolist(),
            "mean_length": max(1.0, mean_length),
            **{_VOTERS + key: value for key, value in voters.items()},
        }

    def load_state(self, state: Mapping[str, Any]) -> None:
        """Take up the state. That of a shared run is empty, which leaves `consensus` and no confidence."""
        if (self.overlap or self.findings) and "prevalence" not in state:
            raise MrgError("`overlap` and `findings` need the training reports' findings, and this run has none.")
        self._prevalence, self._mean_length = np.array(state.get("prevalence", ())), state.get("mean_length", 1.0)
        self._counted, self._are_details = (
            self._prevalence >= _RARE_DETAIL,
            are_details(self.run_context.findings.topics),
        )
        if state:
            self._counted |= ~self._are_details
        voters = {key.removeprefix(_VOTERS): value for key, value in state.items() if key.startswith(_VOTERS)}
        self._voters = VotingReports(self.run_context, voters) if voters else None
        self._report_tokens = ReportTokens(self.run_context)
        if calibration := state.get("confidence"):
            self._confidence = Confidence(self.run_context, calibration)
            self.calibrated, self.at_chance = True, self._confidence.at_chance

    @property
    def fuses(self) -> bool:
        return self.borrow > 0

    def shallow_fusion(self) -> Borrowing:
        return Borrowing(self.borrow, self.neighbour_temperature, self._report_tokens)

    def _others(self, study: NBest) -> WeightedTexts | None:
        """Return the pseudo-references that are other patients' reports, if there are any."""
        if self._voters and study.similar.votes is not None:
            return WeightedTexts(self._voters.whole, self._voters.weights(study.similar.votes))
        weights = np.array(similarity_weights(study.similar, self.neighbour_temperature))
        return WeightedTexts(TextMatrix(study.similar.reports, self.run_context), weights) if len(weights) else None

    def _matrix(self, texts: Sequence[str], study: NBest) -> TextMatrix:
        """Count the texts' n-grams and findings, once for all the settings that are tried on the study."""
        if (key := (__name__, tuple(texts))) not in study.cache:
            study.cache[key] = TextMatrix(texts, self.run_context)
        matrix: TextMatrix = study.cache[key]
        return matrix

    def _references(self, study: NBest) -> _PseudoReferences:
        counts = study.counts or dict.fromkeys(study.hypotheses, 1)
        share = self.neighbour_share if self.chooses else 0.0
        key = (__name__, tuple(counts), tuple(self.consensus.items()), share, self.neighbour_temperature)
        if key not in study.cache:
            weights, others = np.array(list(counts.values())), self._others(study) if share else None
            hypotheses = WeightedTexts(self._matrix(list(counts), study), weights / weights.sum())
            study.cache[key] = _PseudoReferences(hypotheses, others, share if others else 0.0)
        references: _PseudoReferences = study.cache[key]
        return references

    def _linear_terms(self, texts: TextMatrix, expected: Expectation) -> Floats:
        """Return [texts, 3]: the expected n-gram matches, the length and the gain in F1. Each adds up over a corpus.

        A sentence's own BLEU would choose the expected length, which no report has where the choice is between a
        short normal one and a long abnormal one. F1 gains from a statement that is likelier than half of that F1, and
        the more the rarer the finding is. That half is taken to grow with the root of the prevalence, as it does on
        ultrasound reports.
        """
        margins = expected.findings - _THRESHOLD * np.sqrt(self._prevalence)
        gains = self._counted / (self._prevalence + _RARE) * margins / max(1, self._counted.sum())
        return np.stack([texts.ngrams.matches(expected.ngrams), texts.ngrams.lengths, texts.stated @ gains], 1)

    def _linear_utilities(self, terms: Floats) -> Floats:
        matches, lengths, gains = terms.T
        return self.overlap * ((matches - self.word_cost * lengths) / self._mean_length) + self.findings * gains

    def _departures(self, stated: NDArray[np.bool_], study: NBest) -> Floats:
        """Return what each text loses for departing from the plan, given the topics that it states [texts, topics]."""
        topics = self.run_context.findings.topics
        planned = np.array([study.plan.get(topic, False) for topic in topics], bool)
        decided = np.array([topic in study.plan for topic in topics], bool)
        return (stated != planned) @ (self.plan * decided * np.where(self._are_details, 0.5, 1.0))

    def propose(self, study: NBest) -> list[str]:
        """Offer the shared parts of the likeliest training reports, and of those with the best linear utility.

        Scores such as CIDEr favour a report that may be right word for word, which the linear terms do not see.
        """
        references = self._references(study)
        if not (self.reuse and self._voters and references.others and study.similar.votes is not None):
            return []
        reusable = self._voters.reusable
        rows = list(self._voters.likeliest_reusable(references.others.weights, self.reuse))
        if self.overlap or self.findings:
            if references.linear_of_reusable is None:
                references.linear_of_reusable = self._linear_terms(reusable, references.expected)
            utilities = self._linear_utilities(references.linear_of_reusable) - self._departures(reusable.stated, study)
            rows += np.argsort(-utilities, kind="stable")[: self.reuse].tolist()
        stated = references.hypotheses.matrix.stated.any(0) | reusable.stated[rows].any(0)
        likely = (references.expected.findings > 0.5) & ~stated
        return [reusable.texts[row] for row in rows] + self._with_rare_findings(likely, references.others)

    def _with_rare_findings(self, wanted: NDArray[np.bool_], others: WeightedTexts) -> list[str]:
        """Return the likeliest whole report with each wanted finding that too few patients had to share its wording.

        Without it, such a finding could not be drafted, however plainly the image showed it. A common finding gets
        none, or a near copy of a training image would draw that patient's whole report.
        """
        (reports, weights), context = others, self.run_context
        return [
            reports.texts[int(np.where(reports.stated[:, finding], weights, -np.inf).argmax())]
            for finding in np.flatnonzero(wanted & reports.stated.any(0))
            if context.findings.topics[finding] in context.findings.rare
        ]

    def score(self, study: NBest) -> list[float]:
        references, utilities = self._references(study), np.zeros(len(study.hypotheses))
        if self.overlap or self.findings:
            if new := [text for text in study.hypotheses if text not in references.linear]:
                terms = self._linear_terms(self._matrix(new, study), references.expected)
                references.linear.update(zip(new, terms, strict=True))
            utilities += self._linear_utilities(np.stack([references.linear[text] for text in study.hypotheses]))
        if self.plan and study.plan:
            utilities -= self._departures(self.run_context.findings.stated(study.hypotheses), study)
        if self.consensus:
            utilities += references.expected_scores(self.consensus, study.hypotheses, self.run_context)
        # Texts that differ only in punctuation tie, and the likeliest of them should win, not a product's last bit.
        return utilities.round(_DECIMALS).tolist()

    def evidence(self, study: NBest, report: str) -> Evidence:
        return evidence_for(report, self._references(study).expected, study.checklist, self.run_context)

    def calibrate(self, evidence: Sequence[Evidence], references: Sequence[str]) -> dict[str, Any]:
        return {"confidence": Confidence.fit(self.run_context, evidence, references)}

    def rate(self, evidence: Evidence) -> Rating:
        return self._confidence.rate(evidence)
