"""`mrg reviews`."""

from pathlib import Path
from typing import Any

import click

from mrg.cli.common import json_flag, overwrite_flag, print_json, print_table, print_warnings
from mrg.cli.extracting import extractor_settings, name_or_mapping
from mrg.cli.results import SYNTHETIC
from mrg.core.errors import MrgError
from mrg.core.text import counted

_HEADINGS = {
    "unchanged": "accepted unchanged",
    "edit_distance": "edit distance",
    "findings_added": "findings added",
    "findings_removed": "removed",
    "findings_corrected": "corrected",
}
_FINDINGS_SHOWN = 15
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
    if findings := [[name, *counts.values()] for name, counts in summary["findings"].items()]:
        click.echo()
        headers = ["finding", "in drafts", "added", "removed", "side corrected", "size corrected", "change corrected"]
        print_table(headers, findings[:_FINDINGS_SHOWN])
        others = f" --json has all {len(findings):,}." * (len(findings) > _FINDINGS_SHOWN)
        click.echo(f"As {' and '.join(summary['extractors'])} reads them, so a rewording is no edit.{others}")
    if left_out := [f"{text}: {summary[key]:,}." for key, text in _LEFT_OUT.items() if summary[key]]:
        click.echo("\n".join(["\nNot measured above:", *left_out]))
    if manifest := summary.get("manifest"):
        studies, priors = counted(manifest["studies"], "study", "studies"), counted(manifest["priors"], "prior")
        click.echo(f"\nWrote {studies} and {priors} to {manifest['file']}.")
        for reason, count in manifest["excluded"].items():
            click.echo(f"Left out {count:,}: {reason}.")


@click.command()
@click.argument("folder", metavar="LOG", type=Path)
@click.option(
    "--extractor",
    "--labeler",
    "choices",
    metavar="NAME",
    type=name_or_mapping,
    multiple=True,
    help="What reads the findings. Default: the run's extractor.",
)
@extractor_settings
@click.option("--out", type=click.Path(path_type=Path, dir_okay=False), help="Write the studies as a manifest.")
@overwrite_flag
@json_flag
def reviews(
    folder: Path, choices: tuple[Any, ...], options: dict[str, Any], out: Path | None, overwrite: bool, as_json: bool
) -> None:
    """Summarise the edits in the LOG of `mrg serve --review-log`.

    The manifest of --out has the exported texts and the log's images. Train on it with `--set init_from=RUN`.
    """
    from mrg.core.defaults import DEFAULTS
    from mrg.core.files import refuse_existing
    from mrg.importing.manifest_writer import write_manifest
    from mrg.reviews.log import read_log
    from mrg.reviews.manifest import training_data
    from mrg.reviews.summary import summarise
    from mrg.scoring.extractor_specs import extractor_specs

    refuse_existing([out], overwrite)
    log = read_log(folder)
    summary = summarise(log, extractor_specs(choices or [log.extractor or DEFAULTS["extractor"]], options))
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
