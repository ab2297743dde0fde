"""`mrg label`."""

from pathlib import Path
from typing import Any

import click

from mrg.cli.common import json_flag, overwrite_flag, print_json, print_table, terminal_events
from mrg.cli.data_options import data_options
from mrg.cli.extracting import extractor_settings, name_or_mapping, refuse_output


@click.command()
@click.argument("path", metavar="DATA", type=click.Path(path_type=Path))
@click.option(
    "--labeler",
    "choices",
    metavar="NAME",
    type=name_or_mapping,
    multiple=True,
    default=["chexpert"],
    show_default=True,
    help="Or any extractor, for a column for each finding that it reads. Repeatable.",
)
@extractor_settings
@click.option("--out", required=True, type=click.Path(path_type=Path, dir_okay=False), help="A .csv, .tsv or .jsonl.")
@overwrite_flag
@data_options
@json_flag
def label(
    path: Path,
    choices: tuple[Any, ...],
    options: dict[str, Any],
    out: Path,
    overwrite: bool,
    data_settings: dict[str, Any],
    as_json: bool,
) -> None:
    """Label the reports of DATA, and write a manifest's study_id and label:NAME columns.

    A cell is 1 (positive), 0 (negative), -1 (uncertain) or blank (unmentioned). Labelers are fitted on the training
    split. No images are needed, nor ids: without a study_id, the rows are numbered from 1.
    """
    from mrg.core.data.settings import DataSettings
    from mrg.core.io.tables import check_ending, write_table
    from mrg.core.text import counted
    from mrg.scoring.labels import label_studies, make_labelers
    from mrg.scoring.report_data import load_reports

    refuse_output(out, path, overwrite)
    check_ending(out)
    labelers = make_labelers(choices, options)
    events = terminal_events()
    data = load_reports(path, DataSettings(**data_settings), events)
    labels = label_studies(labelers, data.studies, events)
    write_table(out, labels.columns(), labels.rows())
    for warning in labels.warnings:
        events.warn(warning)
    counts = labels.counts()
    if as_json:
        rules = {name: labeler.rules_version for name, labeler in labelers if labeler.rules_version}
        written = {"file": str(out), "studies": len(labels.ids), "rules": rules}
        print_json(written | {"topics": counts, "warnings": labels.warnings})
        return
    print_table(["topic", *counts[labels.topics[0]]], ([topic, *row.values()] for topic, row in counts.items()))
    click.echo(f"\nWrote the labels of {counted(len(labels.ids), 'study', 'studies')} to {out}.")
