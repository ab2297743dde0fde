"""A draft as a reader meets it: each sentence with its findings in plain words, and the marks that ask for a check."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import asdict
from functools import partial
from typing import Any

from mrg.core.contracts.extractor import Finding
from mrg.core.contracts.reranker import RatedFinding, Sentence
from mrg.core.findings.contradictions import contradictions
from mrg.core.prediction.draft import Draft
from mrg.core.prediction.finding_warnings import DOUBTFUL, UNLIKELY, in_words
from mrg.core.segmenter import split_sentences

MARKS = {
    "contradiction": "contradicts the draft",
    "no-prior": "no prior to compare with",
    "unlikely": "probably wrong",
    "at-chance": "no better than chance",
    "low-confidence": "low confidence",
}
"""The words of each kind of mark, the gravest first."""


def _marks(**applies: object) -> dict[str, str]:
    return {kind: words for kind, words in MARKS.items() if applies.get(kind.replace("-", "_"))}


def labels_of(findings: Sequence[Finding]) -> dict[Finding, str]:
    """Put findings into words. A name that stands in several organs begins with its organ: "axilla: left nodule"."""
    organs = {finding: (finding.place or "").partition(", ")[0] for finding in findings}
    spread = Counter(name for name, organ in {(finding.name, organ) for finding, organ in organs.items()} if organ)
    return {f: f"{organ}: " * bool(organ and spread[f.name] > 1) + in_words(f) for f, organ in organs.items()}


def rated_findings(
    findings: Iterable[RatedFinding],
    labels: Mapping[Finding, str],
    clashing: Collection[Finding] = (),
    no_prior: bool = False,
) -> list[dict[str, Any]]:
    """List findings with their words and marks, the stated ones first. Those that read alike are listed once."""
    listed: dict[str, dict[str, Any]] = {}
    for finding in sorted(findings, key=lambda finding: not finding.stated):
        unlikely = finding.probability is not None and finding.probability < UNLIKELY
        marks = _marks(
            contradiction=finding in clashing,
            no_prior=no_prior and finding.change,
            unlikely=unlikely,
            at_chance=finding.at_chance,
        )
        if unlikely and finding.stated and (finding.side or finding.size or finding.change):
            marks["unlikely"] += ", at least in a detail"
        entry = {"name": finding.name, "state": finding.state, "label": labels[finding]}
        alike = listed.get(entry["label"])
        if alike is None or len(marks) > len(alike["marks"]):
            box = {"box": asdict(finding.box)} if finding.box else {}
            listed[entry["label"]] = entry | {"probability": finding.probability, "marks": marks, **box}
    return list(listed.values())


def omitted_findings(draft: Draft) -> list[dict[str, Any]]:
    """List the findings that a draft may have missed. It does not state them, so none is marked as wrong."""
    rated = rated_findings(draft.omitted, labels_of(draft.omitted))
    return [each | {"marks": _marks(at_chance="at-chance" in each["marks"])} for each in rated]


def _entry(text: str, rating: Sentence | None, findings: list[dict[str, Any]]) -> dict[str, Any]:
    """A sentence is marked for its wording only if it has no finding, so that paraphrases are marked alike."""
    low = rating and rating.confidence < DOUBTFUL and not any(finding["marks"] for finding in findings)
    marks = _marks(at_chance=rating and rating.unknowable and not findings, low_confidence=low)
    return {"text": text, "confidence": rating and rating.confidence, "findings": findings, "marks": marks}


def rated_sentences(draft: Draft) -> list[dict[str, Any]]:
    """List a draft's sentences. Findings that the extractor could not place follow in an entry without text."""
    impression = draft.report.rfind(text) if (text := draft.sections.get("impression")) else None
    clashing = {finding for pair in contradictions(draft.findings, impression) for finding in pair}
    rated = partial(
        rated_findings, labels=labels_of(draft.findings), clashing=clashing, no_prior="no-prior" in draft.warnings
    )
    ratings, entries, start = {rating.text: rating for rating in draft.sentences}, [], 0
    for sentence in split_sentences(draft.report):
        own = (each for each in draft.findings if each.span and start <= each.span[0] < start + len(sentence))
        section = None if impression is None else "impression" if start + len(sentence) > impression else "findings"
        entries.append(_entry(sentence, ratings.get(sentence), rated(own)) | {"section": section})
        start += len(sentence)
    if unplaced := rated(finding for finding in draft.findings if not finding.span):
        entries.append(_entry("", None, unplaced) | {"section": None})
    return entries
