"""`mrg compare`, and the part of it that `mrg bench` shares."""

import functools
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from mrg.cli.common import device_option, json_flag, overwrite_flag, print_json, terminal_events
from mrg.cli.data_options import data_options
from mrg.cli.results import print_blocks
from mrg.cli.score import (
    by_option,
    columns_option,
    data_option,
    extractor_option,
    lower_option,
    metric_option,
    protocol_option,
    train_option,
)

if TYPE_CHECKING:
    from mrg.comparison.comparing import ComparisonSettings


def method_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Add the options of a comparison. The command gets them checked, as `method`, and `rate` as it is."""

    @protocol_option
    @metric_option
    @extractor_option
    @click.option("--rank-by", metavar="SCORE", help="The score that orders the systems, such as rouge-l.")
    @click.option(
        "--abnormal", multiple=True, metavar="TOPIC", help="A label or finding that makes a study abnormal. Repeatable."
    )
    @click.option(
        "--labeler", metavar="L", help="Finds the abnormal studies. Default: the data's labels, else the extractor."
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
    @by_option
    @click.option(
        "--table", multiple=True, metavar="SCORE[=HEADING]", help="A column of table.tex, in order. Repeatable."
    )
    @click.option(
        "--spread",
        type=click.Choice(["interval", "seeds", "none"]),
        default="interval",
        help="What stands beside each value in table.tex. Default: interval.",
    )
    @device_option
    @functools.wraps(command)
    def with_method(*arguments: Any, **options: Any) -> Any:
        from mrg.comparison.comparing import ComparisonSettings

        names: tuple[str, ...] = (
            "protocol",
            "metrics",
            "rank_by",
            "labeler",
            "abnormal",
            "swap",
            "device",
            "extractor",
            "by",
        )
        names += ("table", "spread")
        method = ComparisonSettings(terminal_events(), **{name: options.pop(name) for name in names})
        return command(*arguments, method=method, **options)

    return with_method


def print_results(results: Mapping[str, Any], out: Path, as_json: bool) -> None:
    """Print a comparison as JSON, or as tables that end with where its files are."""
    from mrg.api.results import comparison_blocks

    if as_json:
        print_json(results)
    else:
        print_blocks([*comparison_blocks(results), f"\nThe results are in {out}. Open {out / 'index.html'}."])


def _by_name(given: Sequence[str]) -> tuple[list[Path], dict[str, list[Path]]]:
    """Divide arguments into bare paths and those of the form NAME=PATH. A file's own name may hold '='."""
    unnamed, named = [], dict[str, list[Path]]()
    for text in given:
        name, _, path = text.partition("=")
        if name and path and not Path(text).exists():
            named.setdefault(name, []).append(Path(path).expanduser())
        else:
            unnamed.append(Path(text))
    return unnamed, named


def _summarise(sheets: Sequence[Path], out: Path, encoding: str | None, overwrite: bool, as_json: bool) -> None:
    from mrg.comparison import tables
    from mrg.comparison.outputs import RATING_FILES, check_out, write_ratings
    from mrg.comparison.ratings import summarise_ratings
    from mrg.scoring.sources import reading_in

    check_out(out, overwrite, sheets, RATING_FILES)
    with reading_in(encoding, terminal_events()) as reading:
        summary = summarise_ratings(sheets, out, reading)
    write_ratings(out, summary)
    if as_json:
        print_json(summary)
        return
    print_blocks([*[tables.SYNTHETIC] * summary["synthetic"], tables.ratings(summary)])


@click.command()
@click.argument("sources", metavar="[NAME=]RUN_OR_PREDICTIONS...", nargs=-1)
@data_option
@click.option("--out", required=True, type=Path, metavar="DIR", help="The folder for the results.")
@click.option("--shared-studies", is_flag=True, help="Where the systems' studies differ, compare those that all have.")
@click.option(
    "--ratings", multiple=True, type=Path, metavar="SHEET", help="Only summarise this filled-in sheet. Repeatable."
)
@columns_option
@train_option
@click.option(
    "--scores", multiple=True, metavar="NAME=FILE", help="A system's per-study scores, computed elsewhere. Repeatable."
)
@lower_option
@overwrite_flag
@method_options
@data_options
@json_flag
def compare(
    sources: tuple[str, ...],
    data: Path | None,
    out: Path,
    ratings: tuple[Path, ...],
    scores: tuple[str, ...],
    method: "ComparisonSettings",
    data_settings: dict[str, Any],
    as_json: bool,
    **options: Any,
) -> None:
    """Compare systems on the same studies, with paired tests and controls.

    Give runs, evaluations, folders of them, or drafts in any form that `mrg score` reads. NAME=PATH names a
    system. Runs that differ only in seed form one system, and so do files under one name.
    """
    if bool(sources) == bool(ratings):
        raise click.UsageError("Give either runs and predictions to compare, or --ratings to summarise.")
    if ratings:
        _summarise(ratings, out, data_settings.get("encoding"), options["overwrite"], as_json)
        return

    from mrg.comparison.tasks import compare_systems

    stray, imported = _by_name(scores)
    if stray:
        raise click.UsageError(f"--scores takes NAME=FILE, to say whose scores {stray[0]} holds.")
    unnamed, named = _by_name(sources)
    results = compare_systems(
        unnamed, named, data, out, method, terminal_events(), scores=imported, settings=data_settings, **options
    )
    print_results(results, out, as_json)
