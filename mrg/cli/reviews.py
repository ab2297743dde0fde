"""`mrg reviews`."""

from pathlib import Path
from typing import Any

import click

from mrg.cli.common import json_flag, overwrite_flag, print_json, print_table, print_warnings
from mrg.cli.label import labeler_option, labeler_settings_option
from mrg.cli.results import SYNTHETIC
from mrg.core.errors import MrgError
from mrg.core.text import counted

_HEADINGS = {
    "unchanged": "accepted unchanged",
    "edit_distance": "edit distance",
    "findings_added": "findings added",
    "findings_removed": "findings removed",
}
_LEFT_OUT = {
    "never_exported": "Drafts that were never exported",
    "superseded": "Reviews that a later one of the same study replaced",
    "withheld": "Studies that were reported after the draft was withheld",
}


def _row(name: str, group: dict[str, Any]) -> list[str]:
    return [name, group["studies"], *("{value:.2f} ({low:.2f}-{high:.2f})".format(**group[key]) for key in _HEADINGS)]


def _print(summary: dict[str, Any]) -> None:
    if summary["studies"]:
        bands = [_row("{lowest:.2f}-{highest:.2f}".format(**band), band) for band in summary["by_confidence"]]
        print_table(["confidence", "studies", *_HEADINGS.values()], [*bands, _row("all", summary)])
        click.echo("Means per study, with 95% intervals. Edit distance is the share of words that changed.")
    else:
        click.echo("No draft has been reviewed yet.")
    if count := summary["without_confidence"]:
        click.echo(f"No confidence is known for {counted(count, 'study', 'studies')}.")
    if findings := [[name, *counts.values()] for name, counts in summary["findings"].items() if any(counts.values())]:
        click.echo()
        print_table(["finding", "in drafts", "added", "removed"], findings)
    if left_out := [f"{text}: {summary[key]:,}." for key, text in _LEFT_OUT.items() if summary[key]]:
        click.echo("\n".join(["\nNot measured above:", *left_out]))
    if manifest := summary.get("manifest"):
        studies, priors = counted(manifest["studies"], "study", "studies"), counted(manifest["priors"], "prior")
        click.echo(f"\nWrote {studies} and {priors} to {manifest['file']}.")
        for reason, count in manifest["excluded"].items():
            click.echo(f"Left out {count:,}: {reason}.")


@click.command()
@click.argument("folder", metavar="LOG", type=Path)
@labeler_option
@labeler_settings_option
@click.option("--out", type=click.Path(path_type=Path, dir_okay=False), help="Write the studies as a manifest.")
@overwrite_flag
@json_flag
def reviews(
    folder: Path, names: tuple[str, ...], overrides: tuple[str, ...], out: Path | None, overwrite: bool, as_json: bool
) -> None:
    """Summarise the edits in the LOG of `mrg serve --review-log`.

    The manifest of --out has the exported texts and the log's images. Train on it with `--set init_from=RUN`.
    """
    from mrg.core.files import refuse_existing
    from mrg.core.recipes.layers import parse_overrides
    from mrg.importing.manifest_writer import write_manifest
    from mrg.reviews.log import read_log
    from mrg.reviews.manifest import training_data
    from mrg.reviews.summary import summarise
    from mrg.scoring.labels import make_labelers

    refuse_existing([out], overwrite)
    log = read_log(folder)
    summary = summarise(log, make_labelers(names, parse_overrides(overrides)))
    if out:
        data = training_data(log)
        excluded = data.excluded_counts()
        if not data.studies:
            reasons = "".join(f" Left out {count:,}: {reason}." for reason, count in excluded.items())
            raise MrgError(f"{folder} has no reviewed study to train on.{reasons}")
        write_manifest(out, data)
        scored = sum(study.scored for study in data.studies)
        counts = {"studies": scored, "priors": len(data.studies) - scored, "excluded": excluded}
        summary["manifest"] = {"file": str(out)} | counts
    print_warnings(summary["warnings"])
    if summary["synthetic"]:
        click.echo(SYNTHETIC, err=True)
    (print_json if as_json else _print)(summary)
