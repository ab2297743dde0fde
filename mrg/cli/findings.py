"""`mrg findings`."""

from pathlib import Path
from typing import Any

import click

from mrg.cli.common import json_flag, overwrite_flag, print_json, print_table, print_warnings, terminal_events
from mrg.cli.data_options import data_options
from mrg.cli.extracting import extractor_settings, name_or_mapping, refuse_output
from mrg.core.errors import MrgError
from mrg.core.text import counted

_FINDINGS_SHOWN, _CLAUSES_SHOWN = 12, 5


def _print(summary: dict[str, Any]) -> None:
    rows = [[name, *(f"{n:,}" for n in counts.values())] for name, counts in summary["findings"].items()]
    if rows:
        print_table(["finding", "present", "uncertain", "absent"], rows[:_FINDINGS_SHOWN])
        others = f" --json counts all {len(rows):,} findings." * (len(rows) > _FINDINGS_SHOWN)
        click.echo(f"The numbers are of studies.{others}")
    else:
        click.echo("No finding was read.")
    coverage = summary["coverage"]
    if coverage["unread"]:
        shares = "{unread:.1%} of the text, in {reports:.0%} of the reports".format(**coverage)
        click.echo(f'\nNot read: {shares}. Each line lists its own under "unread", and --terms adds your words.')
    if clauses := coverage["commonest"][:_CLAUSES_SHOWN]:
        print_table(["patients", "commonest unread clauses"], ([f"{count:,}", clause] for clause, count in clauses))
    click.echo(f"\nWrote the findings of {counted(summary['studies'], 'study', 'studies')} to {summary['file']}.")


@click.command()
@click.argument("path", metavar="DATA", type=click.Path(path_type=Path))
@click.option("--out", required=True, type=click.Path(path_type=Path, dir_okay=False), help="A .jsonl file.")
@click.option(
    "--extractor", metavar="NAME", type=name_or_mapping, help="Or a mapping of `use` and options. Default: lexicon."
)
@extractor_settings
@overwrite_flag
@data_options
@json_flag
def findings(
    path: Path,
    out: Path,
    extractor: Any,
    options: dict[str, Any],
    overwrite: bool,
    data_settings: dict[str, Any],
    as_json: bool,
) -> None:
    """Read the findings in the reports of DATA, and write a line of JSON for each study.

    A finding has a name, a state (present, absent or uncertain), and any side, place, attributes, size and change.
    The findings and the impression are read, and not the indication. No images are needed, nor ids: without a
    study_id, the rows are numbered from 1. A study that the extractor fails on gets no line, and the command fails.
    """
    from mrg.core.data.settings import DataSettings
    from mrg.core.defaults import DEFAULTS
    from mrg.core.files import write_jsonl
    from mrg.core.findings.reading import fitted_extractor
    from mrg.scoring.extraction import Extraction
    from mrg.scoring.extractor_specs import extractor_specs

    refuse_output(out, path, overwrite)
    if out.suffix.lower() != ".jsonl":
        raise MrgError(
            f"Cannot write {out}: give it the ending .jsonl. For a table, use `mrg label --labeler lexicon`."
        )
    [spec] = extractor_specs([extractor or DEFAULTS["extractor"]], options)
    reader = fitted_extractor(spec)
    extraction = Extraction(path, reader, DataSettings(**data_settings), terminal_events())
    write_jsonl(out, (study.as_json() for study in extraction))
    print_warnings(extraction.warnings)
    summary = {
        "file": str(out),
        "studies": len(extraction.studies) - len(extraction.failures),
        **({"failures": extraction.failures} if extraction.failures else {}),
        "rules": {spec["use"]: reader.rules_version},
        "findings": extraction.counts(),
        "coverage": extraction.coverage()._asdict(),
        "warnings": extraction.warnings,
    }
    (print_json if as_json else _print)(summary)
    extraction.raise_failures()
