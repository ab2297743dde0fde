"""`mrg generate`."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from mrg.cli.common import device_option, hide_similar_flag, json_flag, print_json
from mrg.cli.data import data_options
from mrg.cli.results import SYNTHETIC, draft_notes, print_draft
from mrg.core.text import counted

_REVIEW = "A machine draft for a radiologist to review. For research use."


@click.command()
@click.argument("run", type=Path)
@click.argument("images", nargs=-1, type=Path)
@click.option("--view", "views", multiple=True, help="Each image's view. Default: DICOM's, else frontal first.")
@click.option("--indication", default="", metavar="TEXT", help="The clinical history.")
@click.option("--text", "texts", multiple=True, metavar="NAME=TEXT", help="A text column that the recipe reads.")
@click.option(
    "--prior",
    "priors",
    multiple=True,
    type=(Path, Path),
    metavar="IMAGE REPORT",
    help="An earlier image of the patient, and a text file with its report. Give the latest first.",
)
@click.option(
    "--allow-mismatch",
    is_flag=True,
    help="Draft, with a mark, from files of different patients or studies, or a study as its own prior.",
)
@click.option("--explain", "page", type=Path, metavar="PAGE.html", help="Write a page that shows why.")
@click.option(
    "--export",
    "exports",
    multiple=True,
    type=Path,
    metavar="FILE",
    help="Write the draft as FILE.txt, FILE.json, FILE.fhir.json (FHIR) or FILE.dcm (DICOM SR). Repeatable.",
)
@hide_similar_flag
@click.option("--data", type=Path, metavar="D", help="Draft every study of this manifest or data set.")
@click.option("--split", type=click.Choice(["train", "val", "test"]), help="Draft only this split of D.")
@click.option("--out", type=Path, metavar="FILE", help="The drafts of D: FILE.jsonl, or FILE.json in D's own form.")
@click.option("--resume", is_flag=True, help="Keep the drafts that FILE has, and add the rest.")
@device_option
@data_options
@json_flag
def generate(
    run: Path,
    images: tuple[Path, ...],
    views: tuple[str, ...],
    indication: str,
    texts: tuple[str, ...],
    priors: tuple[tuple[Path, Path], ...],
    allow_mismatch: bool,
    page: Path | None,
    exports: tuple[Path, ...],
    hide_similar: bool,
    data: Path | None,
    split: str | None,
    out: Path | None,
    resume: bool,
    device: str,
    data_settings: dict[str, Any],
    as_json: bool,
) -> None:
    """Draft the report of one study's IMAGES, or of every study in --data. RUN is a folder or hf://OWNER/NAME."""
    if data is None and (not images or split or out or resume or data_settings.keys() - {"encoding"}):
        raise click.UsageError("Give one study's images, or --data and --out for many. The data options need --data.")
    if data is not None and (out is None or images or views or indication or texts or priors):
        raise click.UsageError("--data needs --out, and takes images, views, indications and priors from the data.")
    if page and (data is not None or page.suffix not in (".html", ".htm")):
        raise click.UsageError("--explain writes one study's page: give its images, and a name that ends in .html.")
    if page and page.resolve() == (run / "report.html").resolve():
        raise click.UsageError(f"{page} is a file of the run. Choose another name for --explain.")
    if (exports or hide_similar) and data is not None:
        raise click.UsageError(
            "--export and --hide-similar are for one study: give its images. With --data, use --out."
        )
    if exports:
        from mrg.export.formats import check_exports

        check_exports(exports, images, priors, run, allow_mismatch)

    from mrg import load
    from mrg.core.files import write_text
    from mrg.core.io.text import read_text
    from mrg.core.runs.batch_inference import write_drafts
    from mrg.core.runs.study_input import StudyInput, parse_columns
    from mrg.explain.explaining import explain

    opened = load(run, device=device)
    if data is not None and out is not None:
        summary = write_drafts(
            opened._predictor, data, out, split, data_settings, resume, opened._events, allow_mismatch
        )
        if as_json:
            print_json(summary)
        else:
            click.echo(f"Wrote {counted(summary['drafts'], 'draft')} to {out}; {summary['truncated']} cut short.")
            if summary["unread_images"]:
                click.echo(f"Images left unread: {summary['unread_images']:,}.")
            for kind, count in summary["warnings"].items():
                click.echo(f"Drafts with the warning '{kind}': {count}.")
            click.echo(SYNTHETIC if summary["synthetic"] else _REVIEW)
        if not summary["complete"]:
            raise click.ClickException(
                f"Errors left {counted(len(summary['failed']), 'study', 'studies')} without a draft. Mend the data and "
                "repeat the command with --resume, or accept the gap with --skip-bad."
            )
        return

    earlier = [((image,), read_text(report)) for image, report in priors]
    given = StudyInput(images, views, indication, earlier, columns=parse_columns(texts), allow_mismatch=allow_mismatch)
    with opened._predicting(given) as prediction:
        draft = (prediction.without_similar() if hide_similar else prediction.draft).as_json()
        if page or as_json:
            explanation = explain(opened._predictor.generator, prediction)
            draft = explanation.as_json(hide_similar=hide_similar)
    if page:
        write_text(page, explanation.html(hide_similar=hide_similar))
    if exports:
        from mrg.export.drafts import hand_over
        from mrg.export.formats import write_exports

        given = replace(given, indication=prediction.sample.study.indication)  # As the model read it.
        write_exports(hand_over(given, prediction.draft, prediction.unread), exports)
    if as_json:
        print_json(draft)
        return
    print_draft(draft)
    click.echo("\n".join([*draft_notes(draft), SYNTHETIC if draft["synthetic"] else _REVIEW]), err=True)
