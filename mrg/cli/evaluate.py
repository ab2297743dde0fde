"""`mrg evaluate`."""

from pathlib import Path
from typing import Any

import click

from mrg.cli.common import device_option, json_flag, overwrite_flag, print_json, terminal_events
from mrg.cli.data_options import data_options
from mrg.cli.results import SYNTHETIC, print_blocks
from mrg.cli.score import by_option, extractor_option, metric_option, own_protocol_option


@click.command()
@click.argument("run")
@click.option("--data", type=Path, metavar="D", help="A manifest or a data set's folder. Default: the run's own.")
@click.option(
    "--split",
    type=click.Choice(["test", "val", "train", "all"]),
    help="The studies to score. Default: test, or all if other data has no test split.",
)
@click.option("--set", "changes", multiple=True, metavar="KEY=VALUE", help="Decode otherwise, as with search.beams=1.")
@by_option
@click.option("--out", type=Path, metavar="DIR", help="Keep the drafts and scores here, for `mrg compare`.")
@overwrite_flag
@own_protocol_option
@metric_option
@extractor_option
@device_option
@data_options
@json_flag
def evaluate(
    run: str,
    data: Path | None,
    out: Path | None,
    changes: tuple[str, ...],
    data_settings: dict[str, Any],
    as_json: bool,
    **options: Any,
) -> None:
    """Draft and score a finished run, without training. The run is left as it is.

    By default it uses the run's own metrics and protocol. It warns of patients and images that the run learnt from.
    """
    events = terminal_events()
    with events.task("Loading", 1):  # torch's import takes seconds.
        from mrg.api.results import score_blocks
        from mrg.core.recipes.layers import parse_overrides
        from mrg.core.runs.download import locate_run
        from mrg.core.runs.folder import RunFolder
        from mrg.evaluation.evaluating import evaluate_run

    folder, overrides = RunFolder(locate_run(run)), parse_overrides(changes)
    result = evaluate_run(folder, data, out, events, overrides=overrides, settings=data_settings, **options)
    if as_json:
        print_json(result)
        return
    where = (
        f"The drafts and every score are in {out}." if out else "Nothing was written. To keep the drafts, give --out."
    )
    print_blocks([*score_blocks(result), *[SYNTHETIC] * result["synthetic"], f"\n{where}"])
