"""`mrg score`, and the options that the commands which score share."""

from pathlib import Path
from typing import Any

import click

from mrg.cli.common import json_flag, print_json
from mrg.cli.data import data_options
from mrg.cli.results import SYNTHETIC, print_scores

protocol_option = click.option(
    "--protocol",
    default="default",
    metavar="P",
    help="How text is prepared: default, r2gen, as-is, jieba or another plugin.",
)
metric_option = click.option(
    "--metric",
    "metric_specs",
    multiple=True,
    metavar="M",
    help="NAME or '{use: NAME, OPTION: VALUE}'. Repeatable; replaces the default metrics.",
)
split_option = click.option(
    "--split",
    type=click.Choice(["test", "val", "train", "all"]),
    help="The studies to score. Default: test, or all if there is a report for every study.",
)


@click.command()
@click.argument("predictions", type=click.Path(path_type=Path))
@click.option("--data", "path", required=True, type=Path, metavar="D", help="A manifest or a data set's folder.")
@protocol_option
@metric_option
@split_option
@data_options
@json_flag
def score(
    predictions: Path,
    path: Path,
    protocol: str,
    metric_specs: tuple[str, ...],
    split: str | None,
    data_settings: dict[str, Any],
    as_json: bool,
) -> None:
    """Score any system's drafts, with intervals and controls.

    PREDICTIONS is a table, such as CSV or JSON Lines, of study_id and report. No images are needed.
    """
    from mrg.core.data.check import usable
    from mrg.core.data.loading import load_data
    from mrg.core.data.predictions import read_predictions
    from mrg.core.data.settings import DataSettings
    from mrg.core.display import Display
    from mrg.core.evaluation.alignment import align, train_and_val, training_warnings
    from mrg.core.evaluation.protocol import versioned
    from mrg.core.evaluation.scorer import Scorer
    from mrg.core.evaluation.specs import make_metrics, published_metrics
    from mrg.core.registry.events import Events

    events, settings, protocol = Events(Display()), DataSettings(**data_settings), versioned(protocol)
    metrics = make_metrics(metric_specs) + ([] if metric_specs else published_metrics(protocol, events))
    reports = read_predictions(predictions)
    data = usable(load_data(path, settings, images=False), settings, events, images=False)
    studies = align(reports, data, split, f"The predictions in {predictions}")
    train, val = train_and_val(data, studies)
    scorer = Scorer(metrics, protocol, studies, train=train, val=val, target=settings.target)
    result: dict[str, Any] = scorer.evaluate([reports[study.id] for study in studies]) | {"synthetic": data.synthetic}
    result["warnings"] = [*training_warnings(data, studies), *result["warnings"]]
    if as_json:
        print_json(result)
        return
    print_scores(result, "All splits" if scorer.split == "all" else f"{scorer.split} split".capitalize())
    if data.synthetic:
        click.echo(SYNTHETIC)
