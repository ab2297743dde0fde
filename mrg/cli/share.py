"""`mrg share`."""

from pathlib import Path

import click

from mrg.cli.common import device_option, json_flag, print_json, print_table, terminal_events
from mrg.cli.results import SYNTHETIC


@click.command()
@click.argument("run", type=Path)
@click.option("--out", type=Path, required=True, metavar="DIR", help="A new or empty folder.")
@click.option("--data", type=Path, metavar="D", help="The data that RUN was built from, if it has moved.")
@click.option(
    "--min-patients",
    type=click.IntRange(2),
    default=5,
    show_default=True,
    help="Leave out the words and mined topics of fewer training patients.",
)
@device_option
@json_flag
def share(run: Path, out: Path, data: Path | None, min_patients: int, device: str, as_json: bool) -> None:
    """Copy RUN without its reports, images, ids and rare words, and write a model card."""
    from mrg.core.device import choose_device
    from mrg.sharing.card import memorisation_note, validation_table
    from mrg.sharing.share import share_run

    result = share_run(run, out, data, min_patients, choose_device(device), terminal_events())
    if as_json:
        print_json(result)
        return
    click.echo("\n".join([f"Wrote {out}. Left out:", *(f"  - {each}" for each in result["left_out"]), ""]))
    table = validation_table(result)
    print_table(table.columns, table.rows)
    notes = [table.note, *(f"Warning: {each}" for each in result["validation"]["warnings"]), memorisation_note(result)]
    click.echo("\n".join(["", *notes, *[SYNTHETIC] * result["synthetic"]]))
