"""How models, scores and drafts are shown to a person."""

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

import click

from mrg.cli.common import print_table
from mrg.core.text import counted

if TYPE_CHECKING:
    from mrg.api.results import Block

SYNTHETIC = "SYNTHETIC: this comes from drawn images and invented reports, and says nothing about patients."


def print_blocks(blocks: Iterable["Block"]) -> None:
    """Print paragraphs, and the tables that have rows."""
    for block in blocks:
        if isinstance(block, str):
            click.echo(block)
        elif block.rows:
            click.echo(f"\n{block.title}", nl=bool(block.title))
            print_table(block.columns, block.rows)
            click.echo(block.note, nl=bool(block.note))


def print_draft(draft: Mapping[str, Any]) -> None:
    """Print the report, or the checklist of a run that writes none."""
    if sections := draft.get("sections"):
        click.echo("\n".join(f"{name.upper()}: {text}" for name, text in sections.items()))
    elif draft["report"] or "checklist" not in draft:
        click.echo(draft["report"])
    else:
        ranked = sorted(draft["checklist"].items(), key=lambda pair: -pair[1])
        print_table(["Topic", "Probability"], ([topic, f"{probability:.3f}"] for topic, probability in ranked))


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
    for name, encoder in model["recipe"]["encoders"].items():
        if settings := encoder.get("finetune"):
            click.echo(f"Fine-tuning '{name}': its last {counted(settings['blocks'], 'block')}, before any stage")
    for name, stage in model["recipe"]["stages"].items():
        frozen = f", with {', '.join(stage['frozen'])} frozen" if stage["frozen"] else ""
        epochs = counted(stage["epochs"], "epoch")
        click.echo(f"Stage '{name}': {' + '.join(stage['losses'])}, at most {epochs}{frozen}")
    if model["data"]["synthetic"]:
        click.echo(SYNTHETIC)
