"""The warnings about a draft's findings. They follow each finding, whatever its wording."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from mrg.core.contracts.extractor import Finding
from mrg.core.contracts.reranker import RatedFinding, Sentence
from mrg.core.findings.topics import WORDING, split_topic

UNLIKELY = 0.5
"""A finding is warned of if its probability of being right is below this."""
DOUBTFUL = 0.2
"""A sentence is warned of if its confidence is below this. It is lower, as a right one can be worded in many ways."""


def in_words(finding: Finding) -> str:
    """Put a finding into words, such as "small left pleural effusion (larger)" or "no pneumothorax"."""
    state = {"absent": "no", "uncertain": "possible"}.get(finding.state)
    either = finding.side == "bilateral" and not finding.stated
    side, part = None if either else finding.side, (finding.place or "").partition(", ")[2]
    words = " ".join(filter(None, [state, finding.size, *finding.attributes, side, finding.name]))
    further = ", ".join(filter(None, ["" if part in finding.name else part, "either side" * either, finding.change]))
    return f"{words} ({further})" if further else words


def _listed(phrases: Iterable[str]) -> str:
    return "; ".join(dict.fromkeys(phrases))


def _doubtful(sentences: Sequence[Sentence], unlikely: Sequence[Finding]) -> Iterator[str]:
    """Quote the sentences of a very low confidence, but for those that have an `unlikely` finding."""
    start = 0
    for sentence in sentences:
        end = start + len(sentence.text)
        if sentence.confidence < DOUBTFUL and not any(f.span and start <= f.span[0] < end for f in unlikely):
            yield f'the sentence "{sentence.text.strip().rstrip(".。")}"'
        start = end


def finding_warnings(
    findings: Sequence[RatedFinding], sentences: Sequence[Sentence], contradictions: Sequence[tuple[Finding, Finding]]
) -> dict[str, str]:
    """Warn of contradictions, of findings that are more likely wrong than right, and of those at chance."""
    warnings = {}
    if contradictions:
        pairs = _listed(" against ".join(map(in_words, pair)) for pair in contradictions)
        warnings["contradiction"] = f"The draft contradicts itself: {pairs}."
    unlikely = [f for f in findings if f.probability is not None and f.probability < UNLIKELY]
    if doubted := [*map(in_words, unlikely), *_doubtful(sentences, unlikely)]:
        warnings["unlikely"] = f"More likely wrong than right: {_listed(doubted)}."
    topics = (split_topic(topic) for sentence in sentences for topic in sentence.unknowable)
    wording = [f'the wording "{phrase}"' for name, phrase in topics if name == WORDING]
    if at_chance := [*(finding.name for finding in findings if finding.at_chance and finding.stated), *wording]:
        warnings["unknowable"] = f"This model gets no better than chance: {_listed(at_chance)}."
    return warnings


def plan_warning(plan: Mapping[str, bool], stated: Mapping[str, bool]) -> dict[str, str]:
    """Warn of the findings on which a draft departs from its plan. Their details are left to `unlikely`."""
    differing = [name for name in plan if split_topic(name)[1] is None and stated.get(name, plan[name]) != plan[name]]
    said = [
        f"{words}: {_listed(names)}."
        for words, planned in (("Expected, and not in the draft", True), ("In the draft, and not expected", False))
        if (names := [name for name in differing if plan[name] == planned])
    ]
    return {"plan": " ".join(said)} if said else {}
