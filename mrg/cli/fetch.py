"""`mrg data fetch`."""

import sys
from dataclasses import asdict
from pathlib import Path

import click

from mrg.cli.common import json_flag, print_json
from mrg.core.errors import MrgError


@click.command()
@click.argument("name")
@click.option("--out", type=click.Path(path_type=Path), help="The folder to fill.  [default: data/NAME]")
@click.option("--accept-terms", is_flag=True, help="Accept the data set's terms without being asked.")
@click.option("--from", "mirror", metavar="URL", help="A mirror: a web folder with the archives under their own names.")
@json_flag
def fetch(name: str, out: Path | None, accept_terms: bool, mirror: str | None, as_json: bool) -> None:
    """Download and unpack a public data set: open-i, cov-ctr or covid-cxr.

    Run it again to continue an interrupted download.
    """
    from mrg.core.data import fetching
    from mrg.core.display import Display
    from mrg.core.registry.events import Events

    offer = fetching.download_of(name)
    out = out or Path("data", name.rpartition(":")[2])
    click.echo(f"{offer.terms}\n", err=True)
    if not accept_terms:
        if not sys.stdin.isatty():
            raise MrgError("Nothing was downloaded. To accept these terms, add --accept-terms.")
        click.confirm("Do you accept these terms?", abort=True, err=True)
    archives = fetching.fetch(offer, out, Events(Display()), mirror)
    complete = all(archive.complete for archive in archives)
    if as_json:
        print_json({"name": name, "folder": str(out), "complete": complete, "archives": list(map(asdict, archives))})
    else:
        click.echo(f"{name} is in {out}{'' if complete else ', but incomplete'}. Pass that folder as --data.")
