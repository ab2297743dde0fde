"""`mrg tune`."""

from pathlib import Path
from typing import Any

import click

from mrg.cli.common import device_option, json_flag, print_json, terminal_events
from mrg.cli.data_options import data_options
from mrg.cli.jobs import job_options
from mrg.cli.results import print_blocks
from mrg.cli.score import metric_option, own_protocol_option


@click.command()
@click.argument("recipe", metavar="R")
@click.option("--data", required=True, type=Path, metavar="D", help="A manifest or a data set's folder.")
@click.option("--space", required=True, metavar="FILE", help="YAML, or its text: each key's choices, or {low, high}.")
@click.option("--out", required=True, type=Path, metavar="DIR", help="The folder for the study and the best recipe.")
@click.option(
    "--trials", type=click.IntRange(1), default=20, metavar="N", help="The study's trials in all. Default: 20."
)
@click.option("--score", metavar="SCORE", help="The validation score to improve. Default: bleu-4.")
@click.option("--set", "changes", multiple=True, metavar="KEY=VALUE", help="Override a key in every trial.")
@click.option(
    "--sampler", type=click.Choice(["tpe", "random"]), default="tpe", help="How trials are drawn. Default: tpe."
)
@click.option("--seed", type=click.IntRange(0), default=0, help="That of the sampler, and of every trial's training.")
@click.option("--overwrite", is_flag=True, help="Replace another search in DIR, or a best.yaml that was edited.")
@job_options
@own_protocol_option
@metric_option
@device_option
@data_options
@json_flag
def tune(
    recipe: str,
    data: Path,
    space: str,
    out: Path,
    changes: tuple[str, ...],
    data_settings: dict[str, Any],
    as_json: bool,
    **options: Any,
) -> None:
    """Search over a recipe's keys on the validation split, and write the best recipe.

    The test split is never read. Repeat the command to continue, or run it several times at once to share the work.
    """
    events = terminal_events()
    with events.task("Loading", 1):  # torch's import takes seconds.
        from mrg.api.experiments import tuning_blocks
        from mrg.core.recipes.layers import parse_overrides
        from mrg.tuning.searching import run_search
        from mrg.tuning.space import read_space

    overrides = {f"data.{key}": value for key, value in data_settings.items()} | parse_overrides(changes)
    summary = run_search(recipe, data, out, read_space(space), events, overrides=overrides, **options)
    if as_json:
        print_json(summary)
        return
    ending = f"\nThe best recipe is {out / 'best.yaml'}. Open {out / 'index.html'} for all the trials."
    print_blocks([*tuning_blocks(summary), ending])
