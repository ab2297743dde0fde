"""`mrg data phantom`."""

from pathlib import Path

import click

from mrg.cli.common import json_flag, print_json


@click.command()
@click.option("--out", required=True, type=Path, metavar="DIR", help="A new or empty folder.")
@click.option("--patients", type=click.IntRange(10), default=600, show_default=True, metavar="N")
@click.option("--seed", type=click.IntRange(0), default=0, show_default=True, metavar="N")
@json_flag
def phantom(out: Path, patients: int, seed: int, as_json: bool) -> None:
    """Draw synthetic chest films, with reports and known truth."""
    from mrg.core.display import Display
    from mrg.core.registry.events import Events
    from mrg.testing.phantom import write_phantom

    studies = write_phantom(out, Events(Display()), patients, seed)
    if as_json:
        print_json({"manifest": str(out / "studies.csv"), "studies": studies, "patients": patients, "synthetic": True})
    else:
        click.echo(f"Wrote {studies} synthetic studies of {patients} invented patients to {out / 'studies.csv'}.")
