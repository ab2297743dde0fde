"""`mrg bench`."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from mrg.cli.common import json_flag, terminal_events
from mrg.cli.compare import method_options, print_results
from mrg.cli.data_options import data_options
from mrg.cli.jobs import job_options

if TYPE_CHECKING:
    from mrg.comparison.comparing import ComparisonSettings


@click.command()
@click.argument("recipes", metavar="R...", nargs=-1, required=True)
@click.option("--data", required=True, type=Path, metavar="D", help="A manifest or a data set's folder.")
@click.option("--out", required=True, type=Path, metavar="DIR", help="The folder for the runs and the results.")
@click.option("--seeds", type=click.IntRange(1), default=1, metavar="N", help="Build each recipe with seeds 0 to N-1.")
@click.option(
    "--folds", type=click.IntRange(2), metavar="K", help="Cross-validate by patient, and leave the test split unused."
)
@click.option("--set", "changes", multiple=True, metavar="KEY=VALUE", help="Override a key of every recipe.")
@click.option(
    "--sweep", "sweeps", multiple=True, metavar="KEY=V1,V2", help="Try each value on validation, and test the best."
)
@click.option("--no-baselines", is_flag=True, help="Do not add the shipped baselines.")
@click.option("--overwrite", is_flag=True, help="Replace other results in DIR, and runs of another recipe or data.")
@job_options
@method_options
@data_options
@json_flag
def bench(
    recipes: tuple[str, ...],
    data: Path,
    out: Path,
    seeds: int,
    changes: tuple[str, ...],
    sweeps: tuple[str, ...],
    no_baselines: bool,
    method: "ComparisonSettings",
    data_settings: dict[str, Any],
    as_json: bool,
    **options: Any,
) -> None:
    """Build several recipes on one data set, then compare them.

    R is a YAML file, a name from `mrg recipes`, or a quoted pattern of such names: 'paper/deltanet-*'.
    Repeat the command to continue after an interruption.
    """
    events = terminal_events()
    with events.task("Checking the recipes", 1):  # With torch's import, which takes seconds.
        from mrg.comparison.bench.benching import raise_failures, run_bench
        from mrg.comparison.bench.entries import parse_sweep, read_entries
        from mrg.core.recipes.layers import parse_overrides

        overrides = {f"data.{key}": value for key, value in data_settings.items()} | parse_overrides(changes)
        entries = read_entries(recipes, overrides, [parse_sweep(text) for text in sweeps], seeds)
    results, built = run_bench(entries, data, out, method, events, add_baselines=not no_baselines, **options)
    print_results(results, out, as_json)
    raise_failures(built, "The results lack these builds, which failed")
