"""`mrg score`, and the options that the commands which score share."""

from pathlib import Path
from typing import Any

import click

from mrg.cli.common import json_flag, print_json, rare_collections, terminal_events
from mrg.cli.data_options import data_options, pairs_of
from mrg.cli.results import SYNTHETIC, print_blocks

_PROTOCOL = "How text is prepared: NAME, such as r2gen or jieba, or '{use: NAME, OPTION: VALUE}'."
protocol_option = click.option("--protocol", default="default", metavar="P", help=_PROTOCOL)
own_protocol_option = click.option("--protocol", metavar="P", help=f"{_PROTOCOL} Default: the recipe's.")
by_option = click.option(
    "--by",
    multiple=True,
    metavar="COLUMN",
    help="Score the subgroups of this column too. COLUMN:40,60 cuts numbers into bands. Repeatable.",
)
metric_option = click.option(
    "--metric",
    "metrics",
    multiple=True,
    metavar="M",
    help="NAME or '{use: NAME, OPTION: VALUE}'. Repeatable; replaces the default metrics.",
)
extractor_option = click.option(
    "--extractor",
    metavar="E",
    help="Reads the findings: NAME or '{use: NAME, OPTION: VALUE}'. Default: that of the recipes, else lexicon.",
)
split_option = click.option(
    "--split",
    type=click.Choice(["test", "val", "train", "all"]),
    help="The studies to score. Default: test, or all if there is a report for every study.",
)
columns_option = click.option(
    "--prediction-column",
    "columns",
    multiple=True,
    metavar="OURS=THEIRS",
    callback=pairs_of,
    help="The drafts' own name for the column study_id or report.",
)
train_option = click.option(
    "--train", type=Path, metavar="FILE", help="Training reports, for the constant report, if the data has none."
)
lower_option = click.option(
    "--lower-is-better", multiple=True, metavar="COLUMN", help="An imported score that counts errors. Repeatable."
)
data_option = click.option(
    "--data",
    type=Path,
    metavar="D",
    help="A manifest, a data set, or a file of references. Default: that of a run or of a ReXrank file.",
)


@click.command()
@click.argument("predictions", type=click.Path(path_type=Path))
@data_option
@protocol_option
@metric_option
@extractor_option
@split_option
@columns_option
@train_option
@click.option("--scores", type=Path, metavar="FILE", help="A table of per-study scores that were computed elsewhere.")
@lower_option
@data_options
@json_flag
def score(predictions: Path, data: Path | None, data_settings: dict[str, Any], as_json: bool, **options: Any) -> None:
    """Score any system's drafts, with intervals and controls.

    PREDICTIONS is a run, a table of study_id and report, JSON by study id or in COCO's or ReXrank's form, or one
    report a line. No images are needed.
    """
    with rare_collections():
        from mrg.api.results import score_blocks
        from mrg.comparison.tasks import score_system

        result = score_system(predictions, data, terminal_events(), settings=data_settings, **options)
    if as_json:
        print_json(result)
        return
    print_blocks(score_blocks(result))
    if result["synthetic"]:
        click.echo(SYNTHETIC)
