"""Choosing a draft: a study's hypotheses pass through the recipe's rerankers in order."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from math import inf
from typing import Any

import numpy as np

from mrg.core.contracts.extractor import Extractor, Finding
from mrg.core.contracts.reranker import NBest, Reranker, RerankerContext
from mrg.core.contracts.retriever import Retriever, VotingRetriever
from mrg.core.contracts.wording import Wording
from mrg.core.errors import MrgError
from mrg.core.evaluation.protocol import prepare
from mrg.core.findings.contradictions import contradictions
from mrg.core.findings.topics import FindingTopics
from mrg.core.generation.utility import Utility
from mrg.core.modeling.ensemble import Ensemble
from mrg.core.modeling.retrieval import Bank
from mrg.core.modeling.sections import ImpressionBoundary
from mrg.core.recipes.parts import Part
from mrg.core.segmenter import split_sentences, split_tokens, split_words

_CLAUSE_END = re.compile("(?<=，)|(?<=,)(?= )")
_SEPARATORS = " \n.,;。，；"


def reranker_context(
    ensemble: Ensemble,
    findings: FindingTopics,
    wording: Wording,
    utility: Utility,
    retriever: Retriever | None,
    bank: Bank | None,
) -> RerankerContext:
    """Gather what a run lends to its rerankers."""
    voters = [bank.samples[row] for row in retriever.voters] if bank and isinstance(retriever, VotingRetriever) else []
    return RerankerContext(
        vocabulary=ensemble.model.vocabulary,
        device=ensemble.device,
        findings=findings,
        wording=wording,
        prepare=prepare,
        expected_scores=utility.expected,
        reports=utility.reports,
        voters=[sample.study.report for sample in voters],
    )


def make_reranker(part: Part, context: RerankerContext, state: Mapping[str, Any] | None = None) -> Reranker:
    """Make a recipe's reranker: ready to choose with a `state`, else ready to be fitted."""
    reranker: Reranker = part.make()
    reranker.run_context = context
    if state is not None:
        reranker.load_state(state)
    return reranker


def _checked_scores(reranker: Reranker, study: NBest) -> tuple[float, ...]:
    given, count = reranker.score(study), len(study.hypotheses)
    try:
        scores = tuple(map(float, given))
    except (TypeError, ValueError):
        scores = ()
    if len(scores) != count or np.isnan(scores).any():
        raise MrgError(f"The reranker must give a number, and no NaN, for each of {count} hypotheses: {given!r:.200}.")
    return scores


def reranked(study: NBest, rerankers: Sequence[Reranker]) -> NBest:
    """Let each reranker that chooses add its proposals, and replace the utilities by its own scores."""
    for reranker in rerankers:
        if not reranker.chooses:
            continue
        if new := tuple(text for text in dict.fromkeys(reranker.propose(study)) if text not in study.hypotheses):
            unscored = (-inf,) * len(new)
            utilities = study.utilities and study.utilities + unscored
            study = replace(
                study, hypotheses=study.hypotheses + new, scores=study.scores + unscored, utilities=utilities
            )
        study = replace(study, utilities=_checked_scores(reranker, study))
    return study


def _impression_start(text: str, boundary: ImpressionBoundary | None) -> int | None:
    """Return where a draft's impression begins, if it has one."""
    impression = boundary.split(text).get("impression") if boundary else None
    return text.rfind(impression) if impression else None


def contradictions_in(
    text: str, extractor: Extractor, boundary: ImpressionBoundary | None
) -> list[tuple[Finding, Finding]]:
    """Return the pairs of a draft's findings that cannot both hold."""
    return [
        *contradictions(extractor.extract([text])[0], _impression_start(text, boundary)),
        *extractor.conflicts(text),
    ]


def _repeated(parts: Sequence[str]) -> list[int]:
    """List the parts that a later one repeats, sign for sign. A single word may recur."""
    wordings = [tuple(map(str.strip, split_tokens(part.casefold().rstrip(_SEPARATORS)))) for part in parts]
    last = {wording: number for number, wording in enumerate(wordings)}
    return [n for n, part in enumerate(parts) if last[wordings[n]] != n and len(split_words(part)) > 1]


def without_repeats(text: str, extractor: Extractor | None = None, boundary: ImpressionBoundary | None = None) -> str:
    """Drop each sentence that its section has twice, and each clause that its sentence has twice.

    The last one stays, as it has the closing stop. So does any that tells the `extractor` something of its own, as
    "well defined" does after each of two lesions.
    """
    start = max(0, _impression_start(text, boundary) or 0)
    sections = [text[:start], text[start:]]
    clauses = [[_CLAUSE_END.split(sentence) for sentence in split_sentences(section)] for section in sections]

    def written() -> str:
        kept = ("".join(clause for sentence in section for clause in sentence).strip() for section in clauses)
        return "".join(section.replace(section.strip(), own) for section, own in zip(sections, kept, strict=True))

    def findings(report: str) -> set[Finding]:
        return {replace(finding, span=None) for finding in extractor.extract([report])[0]} if extractor else set()

    def drop(sentence: list[str], part: slice) -> None:
        before, sentence[part] = list(sentence), [""] * len(sentence[part])
        if findings(written()) != findings(text):
            sentence[:] = before

    for section in clauses:
        for sentence in section:
            for number in _repeated(sentence):
                drop(sentence, slice(number, number + 1))
        for number in _repeated(list(map("".join, section))):
            drop(section[number], slice(None))
    return written()


def best_of(study: NBest, *faults: Callable[[str], object]) -> str:
    """Return the hypothesis of the highest utility, and of equals, or without utilities, the likeliest.

    One that has any of the `faults` is passed over, unless all have. The last fault is then the first to be borne.
    """
    order = np.argsort(-np.array(study.utilities), kind="stable") if study.utilities else range(len(study.hypotheses))
    ranked = [study.hypotheses[number] for number in order]
    tests = (faults[:count] for count in range(len(faults), -1, -1))
    return next(text for tested in tests for text in ranked if not any(fault(text) for fault in tested))
