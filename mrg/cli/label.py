"""`mrg label`."""

from pathlib import Path
from typing import Any

import click

from mrg.cli.common import json_flag, overwrite_flag, print_json, print_table, terminal_events
from mrg.cli.data import data_options
from mrg.core.errors import MrgError

labeler_option = click.option(
    "--labeler", "names", metavar="NAME", multiple=True, default=["chexpert"], show_default=True, help="Repeatable."
)
labeler_settings_option = click.option(
    "--set", "overrides", metavar="KEY=VALUE", multiple=True, help="A labeler's option: OPTION or LABELER.OPTION."
)


@click.command()
@click.argument("path", metavar="DATA", type=click.Path(path_type=Path))
@labeler_option
@labeler_settings_option
@click.option("--out", required=True, type=click.Path(path_type=Path, dir_okay=False), help="A .csv, .tsv or .jsonl.")
@overwrite_flag
@data_options
@json_flag
def label(
    path: Path,
    names: tuple[str, ...],
    overrides: tuple[str, ...],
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
    from mrg.core.files import refuse_existing
    from mrg.core.io.tables import check_ending, write_table
    from mrg.core.recipes.layers import parse_overrides
    from mrg.core.text import counted
    from mrg.scoring.labels import label_studies, make_labelers
    from mrg.scoring.report_data import load_reports
    from mrg.scoring.sources import is_same_file

    if is_same_file(out, path):
        raise MrgError(f"--out would replace the data, {path}, with its labels alone. Name another file.")
    refuse_existing([out], overwrite)
    check_ending(out)
    labelers = make_labelers(names, parse_overrides(overrides))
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
