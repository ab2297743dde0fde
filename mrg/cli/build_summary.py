"""What `mrg build` prints when it has finished: the warnings, and then a screenful."""

import json
from collections.abc import Iterator, Mapping
from typing import Any

import click
from rich.console import Console
from rich.text import Text

from mrg.api.summary import WIDTH, summary_blocks
from mrg.cli.results import SYNTHETIC, print_blocks
from mrg.core.contracts.guard import COPIED
from mrg.core.defaults import DEFAULTS
from mrg.core.runs.folder import RunFolder

Json = Mapping[str, Any]
_FINDINGS, _DRAFT_LINES = 3, 3


def sample_draft(folder: RunFolder, abnormal: bool = True) -> Json:
    """Choose the first test draft that repeats no training report and, if `abnormal`, states a finding."""

    def rank(draft: Json) -> tuple[bool, bool]:
        states = any(finding["state"] != "absent" for finding in draft.get("findings", ()))
        return COPIED in draft.get("warnings", {}), abnormal and not states

    with folder.predictions.open("rb") as file:
        sample: Json = min(map(json.loads, file), key=rank)
    return sample


def _draft_lines(draft: Json) -> list[str]:
    """Show the beginning of a draft, unless it is another patient's report."""
    if not draft["report"]:
        return []
    if COPIED in (warnings := draft.get("warnings", {})):
        return ["", "No draft is shown, as each repeats a training report."]
    notes = [f"confidence {draft['confidence']:.2f}"] if "confidence" in draft else []
    notes += [f"warnings: {', '.join(warnings)}"] if warnings else []
    heading = f"The draft for {draft['study_id']}" + f" ({'; '.join(notes)})" * bool(notes) + ":"
    lines = [line.plain.rstrip() for line in Text(" ".join(draft["report"].split())).wrap(Console(), WIDTH - 2)]
    if lines[_DRAFT_LINES:]:
        lines[_DRAFT_LINES - 1 :] = [f"{lines[_DRAFT_LINES - 1]} …"]
    return ["", heading, *lines]


def _warnings(metrics: Json) -> Iterator[str]:
    yield from (f"Warning: {text}" for text in metrics["warnings"])
    for name, section in metrics.get("sections", {}).items():
        own = (text for text in section["warnings"] if text not in metrics["warnings"])
        yield from (f"Warning, for the {name} alone: {text}" for text in own)


def _overfit_lines(metrics: Json) -> Iterator[str]:
    """Say how well a model has learnt the few studies that it was trained on."""
    scores = metrics["scores"]
    yield f"On the {metrics['studies']} studies that it was trained on:"
    if key := DEFAULTS["monitor"] if DEFAULTS["monitor"] in scores else next(iter(scores), None):
        shuffled = (metrics["controls"]["shuffled"] or {}).get(key)
        control = f", and {shuffled['value']:.2f} with its drafts shuffled among them" if shuffled else ""
        yield f"  {key} {scores[key]['value']:.2f}{control}"
    if mean := metrics.get("classifier", {}).get("mean_auc"):
        yield f"  the classifier's mean AUC {mean['value']:.2f}"
    if "repeated" in metrics:
        yield f"  {metrics['repeated']} of the {metrics['studies']} drafts repeat their report word for word"
        yield "A model that can learn nearly repeats each report. If shuffling costs little, it ignores its inputs."


def print_summary(folder: RunFolder, metrics: Json | None, synthetic: bool, overfit: bool) -> None:
    """Print how a finished run did, a draft, and where the rest is. A run without test studies has no `metrics`."""
    if metrics and overfit:
        print_blocks([*_overfit_lines(metrics), *_draft_lines(sample_draft(folder))])
    elif metrics:
        print_blocks(
            [*_warnings(metrics), "", *summary_blocks(metrics, _FINDINGS), *_draft_lines(sample_draft(folder))]
        )
    cohort = [f"Cohort: {metrics['cohort']}"] if metrics and metrics.get("cohort") else []
    click.echo("\n".join(["", *cohort, *[SYNTHETIC] * synthetic, f"The rest is in {folder.report}"]))
    if not overfit:
        click.echo(f"Draft with: mrg generate {folder.path} IMAGE")
