"""`mrg build`."""

from pathlib import Path
from typing import Any

import click

from mrg.cli.common import device_option, hide_similar_flag, json_flag, print_json
from mrg.cli.data_options import data_options
from mrg.cli.results import print_model


@click.command()
@click.option("--recipe", required=True, metavar="R", help="A YAML file, else a name from `mrg recipes`.")
@click.option("--data", type=Path, metavar="D", help="A manifest or a data set's folder. Default: the phantom.")
@click.option("--out", type=Path, metavar="RUN", help="The run's folder. Default: runs/ and the recipe's name.")
@click.option("--set", "changes", multiple=True, metavar="KEY=VALUE", help="Override a key of the recipe.")
@click.option("--seed", type=click.IntRange(0, 2**32), default=0, metavar="N", help="The seed of the training.")
@device_option
@click.option("--resume", is_flag=True, help="Continue from whatever is in the run's folder.")
@click.option("--overwrite", is_flag=True, help="Replace the run that is in the folder.")
@click.option("--dry-run", is_flag=True, help="Print the assembled model, and train nothing.")
@click.option(
    "--overfit", type=click.IntRange(2), metavar="N", help="Train and draft on the same N studies, to see it learn."
)
@hide_similar_flag
@data_options
@json_flag
def build(
    recipe: str,
    data: Path | None,
    out: Path | None,
    changes: tuple[str, ...],
    dry_run: bool,
    data_settings: dict[str, Any],
    as_json: bool,
    **options: Any,
) -> None:
    """Check, assemble, train, test and save a recipe."""
    from mrg.cli.early_check import check_early
    from mrg.core.recipes.layers import parse_overrides
    from mrg.core.runs.folder import RunFolder

    overrides = {f"data.{key}": value for key, value in data_settings.items()} | parse_overrides(changes)
    check_early(recipe, overrides)

    from mrg.api import building
    from mrg.cli.build_summary import print_summary, sample_draft
    from mrg.core.distributed import DistributedContext

    if dry_run:
        (print_json if as_json else print_model)(building.dry_run(recipe, data, overrides, options["device"]))
        return

    run = building.build(recipe, data, out, overrides=overrides, **options)
    if not DistributedContext.of_process().is_main:
        return
    folder, metrics = RunFolder(run.path), run.metrics
    synthetic = folder.read_record()["data"]["synthetic"]
    if as_json:
        sample = sample_draft(folder, abnormal=False) if metrics else None
        print_json({"run": str(run.path), "synthetic": synthetic, **(metrics or {}), "sample": sample})
    else:
        print_summary(folder, metrics, synthetic, bool(options["overfit"]))
