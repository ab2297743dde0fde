"""The file of a run's mined findings, with the voters' wording and the confidence that were fitted on them."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import torch

from mrg.core.contracts.retriever import Retriever, VotingRetriever
from mrg.core.generation.confidence import Confidence
from mrg.core.generation.findings import Findings
from mrg.core.generation.generator import Generator
from mrg.core.generation.voters import Voters
from mrg.core.modeling.retrieval import Bank
from mrg.core.runs.fitted import read_state, save_state

_VOTERS = "voters."


def voters_reports(retriever: Retriever | None, bank: Bank | None) -> list[str]:
    """List the reports of the retriever's voters, if it has any."""
    if not (bank and isinstance(retriever, VotingRetriever)):
        return []
    return [bank.samples[row].study.report for row in retriever.voters]


def save_findings(generator: Generator, path: Path) -> None:
    assert generator.findings
    state: dict[str, Any] = {"findings": generator.findings.state}
    state["confidence"] = generator.confidence and generator.confidence.state
    voters: Mapping[str, Any] = generator.voters.state if generator.voters else {}
    save_state(state | {_VOTERS + key: value for key, value in voters.items()}, path)


def with_findings(generator: Generator, path: Path, reports: list[str]) -> Generator:
    """Give the generator what `path` holds. `reports` are the voters'."""
    state = read_state(path, torch.device("cpu"))
    findings = Findings(**state["findings"])
    voters = {key.removeprefix(_VOTERS): value for key, value in state.items() if key.startswith(_VOTERS)}
    return replace(
        generator,
        findings=findings,
        voters=Voters(reports, voters) if voters else None,
        confidence=state["confidence"] and Confidence(findings, state["confidence"]),
    )
