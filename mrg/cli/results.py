"""How models, scores and drafts are shown to a person."""

from collections.abc import Mapping
from typing import Any

import click

from mrg.cli.common import print_table
from mrg.core.text import counted

SYNTHETIC = "SYNTHETIC: this comes from drawn images and invented reports, and says nothing about patients."


def _count(value: float | None) -> str:
    return "" if value is None else f"{value:.4f}" if isinstance(value, float) else str(value)


def _print_aucs(classifier: Mapping[str, Any]) -> None:
    from mrg.api.results import score_cell

    rows = [*classifier["auc"].items(), ("Mean", classifier["mean_auc"])]
    print_table(["Topic", "Classifier's AUC"], ([topic, score_cell(score)] for topic, score in rows if score))


def print_draft(draft: Mapping[str, Any]) -> None:
    """Print the report, or the checklist of a run that writes none."""
    if sections := draft.get("sections"):
        click.echo("\n".join(f"{name.upper()}: {text}" for name, text in sections.items()))
    elif draft["report"] or "checklist" not in draft:
        click.echo(draft["report"])
    else:
        ranked = sorted(draft["checklist"].items(), key=lambda pair: -pair[1])
        print_table(["Topic", "Probability"], ([topic, f"{probability:.3f}"] for topic, probability in ranked))


def print_scores(metrics: Mapping[str, Any], heading: str = "") -> None:
    """Print the content of a `metrics.json`. The heading is its split, unless one is given."""
    from mrg.api.results import heading_of, score_cell, score_summary, score_table, without_near_duplicates

    heading = heading or heading_of(metrics)
    if "protocol" not in metrics:  # The recipe has no decoder.
        click.echo(f"{heading}: {counted(metrics['studies'], 'study', 'studies')}, with 95% intervals.")
        _print_aucs(metrics["classifier"])
        if (rest := metrics.get("without_near_duplicates")) and (mean := rest["classifier"]["mean_auc"]):
            click.echo(f"Mean without near-duplicates ({rest['studies']} of {metrics['studies']}): {score_cell(mean)}")
        return

    click.echo(score_summary(metrics, heading))
    print_table((table := score_table(metrics)).columns, table.rows)
    if (table := without_near_duplicates(metrics)).rows:
        click.echo(f"\n{table.title}:")
        print_table(table.columns, table.rows)
    for name, findings in metrics.get("findings", {}).items():
        click.echo()
        counts = ([finding, *map(_count, numbers.values())] for finding, numbers in findings.items())
        print_table([name, *next(iter(findings.values()), ())], counts)
    if metrics.get("classifier", {}).get("auc"):
        click.echo()
        _print_aucs(metrics["classifier"])
    if warnings := metrics.get("warnings"):
        click.echo("\n".join(["", *(f"Warning: {warning}" for warning in warnings)]))
    for name, section in metrics.get("sections", {}).items():
        click.echo()
        print_scores(section, f"{name.capitalize()} alone, empty in {counted(section['empty'], 'draft')}")


def draft_notes(draft: Mapping[str, Any]) -> list[str]:
    """List what a reader of the draft should know."""
    notes = []
    if "confidence" in draft:
        notes.append(f"Confidence that every finding is right: {draft['confidence']:.2g}")
    if draft["priors"]:
        notes.append(f"Priors: {', '.join(draft['priors'])}")
    if disputed := draft.get("disagreements"):
        topics = ", ".join(f"{topic} ({draft['checklist'][topic]:.2f})" for topic in disputed)
        notes.append(f"The draft disagrees with the classifier's checklist on: {topics}")
    notes += [f"Warning: {text}" for text in draft.get("warnings", {}).values()]
    if draft["truncated"]:
        notes.append("The length limit cut this draft short.")
    return notes


def print_model(model: Mapping[str, Any]) -> None:
    """Print a dry run's description of a model: its components, vocabulary, topics and stages."""
    rows = (
        [
            part["name"],
            part["use"],
            "\n".join(part["reads"]),
            "\n".join(f"{name} {shape}" for name, shape in part["gives"].items()),
            f"{part['parameters']:,}",
            f"{part['trainable']:,}",
        ]
        for part in model["components"]
    )
    print_table(["Component", "Plugin", "Reads", "Gives", "Parameters", "Trainable"], rows)
    click.echo()
    if retriever := model["recipe"]["retriever"]:
        click.echo(f"Retriever: {', '.join(f'{key} {value}' for key, value in retriever.items())}")
    click.echo(f"Vocabulary: {model['vocabulary']:,} tokens, at most {model['max_tokens']} in a draft")
    if model["topics"]:
        click.echo(f"Topics ({len(model['topics'])}): {', '.join(model['topics'])}")
    for name, stage in model["recipe"]["stages"].items():
        frozen = f", with {', '.join(stage['frozen'])} frozen" if stage["frozen"] else ""
        epochs = counted(stage["epochs"], "epoch")
        click.echo(f"Stage '{name}': {' + '.join(stage['losses'])}, at most {epochs}{frozen}")
    if model["data"]["synthetic"]:
        click.echo(SYNTHETIC)
