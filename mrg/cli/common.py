"""What the commands share: flags, and the two output streams."""

import gc
import json
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

import click
from rich.console import Console
from rich.table import Table

if TYPE_CHECKING:
    from mrg.core.registry.events import Events

json_flag = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
overwrite_flag = click.option("--overwrite", is_flag=True, help="Replace output files that exist.")
hide_similar_flag = click.option(
    "--hide-similar/--show-similar",
    default=True,
    show_default=True,
    help="Whether to leave out the ids, reports and images of similar cases, which are other patients'.",
)
pacs_option = click.option("--pacs", metavar="URL", help="The archive's DICOMweb root. Default: MRG_PACS_URL.")
min_confidence_option = click.option(
    "--min-confidence", type=click.FloatRange(0, 1), default=0.0, help="Withhold drafts of a lower confidence."
)
device_option = click.option(
    "--device", type=click.Choice(["auto", "cpu", "cuda"]), default="auto", help="auto takes a GPU if there is one."
)


def print_json(value: object) -> None:
    """Print a command's result as indented JSON."""
    click.echo(json.dumps(value, indent=2, ensure_ascii=False))


def print_table(headers: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print rows in aligned columns, without borders."""
    table = Table(box=None, pad_edge=False)
    for header in headers:
        table.add_column(header, overflow="fold")
    for row in rows:
        table.add_row(*map(str, row))
    # No markup: users' text stays text. No wrapping in a pipe: a row stays a line.
    console = Console(markup=False, emoji=False, highlight=False)
    if not console.is_terminal:
        console.width = 400
    with console.capture() as captured:
        console.print(table)
    click.echo("\n".join(line.rstrip() for line in captured.get().splitlines()))


def print_warnings(warnings: Iterable[object]) -> None:
    """Print each warning on standard error."""
    for warning in warnings:
        click.echo(f"Warning: {warning}", err=True)


@contextmanager
def rare_collections() -> Iterator[None]:
    """Collect garbage seldom, for work that keeps millions of small objects and leaves few in cycles."""
    thresholds = gc.get_threshold()
    gc.set_threshold(100_000, *thresholds[1:])
    try:
        yield
    finally:
        gc.set_threshold(*thresholds)


def terminal_events() -> "Events":
    """Make events that show progress and messages on standard error."""
    from mrg.core.registry.events import Events
    from mrg.progress import Display

    return Events(Display())
