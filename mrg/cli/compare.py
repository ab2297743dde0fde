"""`mrg compare`, and the part of it that `mrg bench` shares."""

import functools
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from mrg.cli.common import device_option, json_flag, print_json, print_table
from mrg.cli.data import data_options
from mrg.cli.score import metric_option, protocol_option

if TYPE_CHECKING:
    from mrg.comparison.comparing import ComparisonSettings
    from mrg.comparison.tables import Table

_LABELER = "chexpert"


def method_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Add the options of a comparison. The command gets them checked, as `method`, and `rate` as it is."""

    @protocol_option
    @metric_option
    @click.option("--rank-by", metavar="SCORE", help="The score that orders the systems, such as rouge-l.")
    @click.option("--abnormal", multiple=True, metavar="TOPIC", help="A topic that makes a study abnormal. Repeatable.")
    @click.option(
        "--labeler", metavar="L", help=f"Finds the abnormal studies. Default: the data's labels, else {_LABELER}."
    )
    @click.option(
        "--swap",
        multiple=True,
        type=click.Choice(["images", "priors"]),
        help="Draft again with this input from another patient. Repeatable.",
    )
    @click.option(
        "--rate", type=click.IntRange(0), default=100, metavar="N", help="Studies on the rating sheet. Default: 100."
    )
    @device_option
    @functools.wraps(command)
    def with_method(*arguments: Any, **options: Any) -> Any:
        from mrg.comparison.comparing import ComparisonSettings, ranking_score
        from mrg.core.device import choose_device
        from mrg.core.display import Display
        from mrg.core.evaluation.protocol import versioned
        from mrg.core.evaluation.specs import make_metrics, published_metrics
        from mrg.core.registry.events import Events

        protocol, specs, labeler = (
            versioned(options.pop("protocol")),
            options.pop("metric_specs"),
            options.pop("labeler"),
        )
        metrics = make_metrics(specs) + ([] if specs else published_metrics(protocol, Events(Display())))
        method = ComparisonSettings(
            metrics=metrics,
            protocol=protocol,
            rank_by=ranking_score(metrics, options.pop("rank_by")),
            labeler=labeler or _LABELER,
            prefer_labeler=labeler is not None,
            abnormal=options.pop("abnormal"),
            swaps=list(dict.fromkeys(options.pop("swap"))),
            device=choose_device(options.pop("device")),
        )
        return command(*arguments, method=method, **options)

    return with_method


def _print_tables(tables: Sequence["Table"]) -> None:
    for table in tables:
        if table.rows:
            click.echo(f"\n{table.title}")
            print_table(table.columns, table.rows)
            click.echo(table.note, nl=bool(table.note))


def print_results(results: Mapping[str, Any], out: Path) -> None:
    from mrg.comparison import tables
    from mrg.comparison.verdicts import notes

    click.echo("\n".join(notes(results)))
    against_first = tables.differences(results, leader_only=True)
    _print_tables([tables.ranking(results), against_first, tables.abnormal(results), tables.swaps(results)])
    _print_tables([tables.cost(results)])
    click.echo()
    for verdict in results["verdicts"]:
        click.echo(": ".join(filter(None, [verdict["system"], verdict["text"]])))
    click.echo(f"\nThe results are in {out}. Open {out / 'index.html'}.")


def _summarise(sheets: Sequence[Path], out: Path, as_json: bool) -> None:
    from mrg.comparison import tables
    from mrg.comparison.outputs import write_ratings
    from mrg.comparison.ratings import summarise_ratings
    from mrg.comparison.verdicts import SYNTHETIC

    summary = summarise_ratings(sheets, out)
    write_ratings(out, summary)
    if as_json:
        print_json(summary)
        return
    if summary["synthetic"]:
        click.echo(SYNTHETIC)
    _print_tables([tables.ratings(summary)])


@click.command()
@click.argument("sources", metavar="RUN_OR_PREDICTIONS...", nargs=-1, type=Path)
@click.option("--data", type=Path, metavar="D", help="A manifest or a data set's folder. Default: the runs' own.")
@click.option("--out", required=True, type=Path, metavar="DIR", help="The folder for the results.")
@click.option("--shared-studies", is_flag=True, help="Where the systems' studies differ, compare those that all have.")
@click.option(
    "--ratings", multiple=True, type=Path, metavar="SHEET", help="Only summarise this filled-in sheet. Repeatable."
)
@method_options
@data_options
@json_flag
def compare(
    sources: tuple[Path, ...],
    data: Path | None,
    out: Path,
    shared_studies: bool,
    ratings: tuple[Path, ...],
    method: "ComparisonSettings",
    rate: int,
    data_settings: dict[str, Any],
    as_json: bool,
) -> None:
    """Compare systems on the same studies, with paired tests and controls.

    Give runs, folders of runs, or tables of study_id and report. Runs that differ only in seed form one system.
    """
    if bool(sources) == bool(ratings):
        raise click.UsageError("Give either runs and predictions to compare, or --ratings to summarise.")
    if ratings:
        _summarise(ratings, out, as_json)
        return

    from mrg.comparison import comparing
    from mrg.comparison.outputs import check_out, write_results
    from mrg.comparison.references import load_references
    from mrg.comparison.systems import read_systems
    from mrg.core.display import Display
    from mrg.core.registry.events import Events

    check_out(out)
    events, systems = Events(Display()), read_systems(sources)
    references = load_references(systems, data, data_settings, shared_studies, events)
    results = write_results(out, comparing.compare(systems, references, method, events), [], rate)
    if as_json:
        print_json(results)
    else:
        print_results(results, out)
