"""`mrg generate`."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

import click

import mrg
from mrg.cli.common import (
    device_option,
    hide_similar_flag,
    json_flag,
    min_confidence_option,
    overwrite_flag,
    pacs_option,
    print_json,
    print_warnings,
)
from mrg.cli.data_options import data_options
from mrg.cli.results import SYNTHETIC, draft_notes, print_draft
from mrg.core.errors import MrgError
from mrg.core.files import refuse_existing, write_text
from mrg.core.text import counted

if TYPE_CHECKING:
    from mrg.core.prediction.draft import Draft
    from mrg.pacs.client import Archive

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
    help="An earlier image of the patient, and its report as text or a DICOM SR. Give the latest first.",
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
@click.option("--accession", metavar="NUMBER", help="Fetch this study and its priors from the PACS.")
@click.option("--study-uid", metavar="UID", help="The same, by StudyInstanceUID.")
@click.option("--store", is_flag=True, help="Store the draft in the PACS as an unverified SR, unless it is there.")
@pacs_option
@click.option("--data", type=Path, metavar="D", help="Draft every study of this manifest or data set.")
@click.option("--split", type=click.Choice(["train", "val", "test"]), help="Draft only this split of D.")
@click.option("--out", type=Path, metavar="FILE", help="The drafts of D: FILE.jsonl, or FILE.json in D's own form.")
@click.option("--resume", is_flag=True, help="Keep the drafts that FILE has, and add the rest.")
@overwrite_flag
@min_confidence_option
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
    accession: str | None,
    study_uid: str | None,
    store: bool,
    pacs: str | None,
    data: Path | None,
    split: str | None,
    out: Path | None,
    resume: bool,
    overwrite: bool,
    min_confidence: float,
    device: str,
    data_settings: dict[str, Any],
    as_json: bool,
) -> None:
    """Draft one study from its IMAGES or from a PACS, or every study in --data. RUN is a folder or hf://OWNER/NAME."""
    from_pacs = accession is not None or study_uid is not None
    if data is None and (not (images or from_pacs) or split or out or resume or data_settings.keys() - {"encoding"}):
        raise click.UsageError(
            "Give one study's images or its --accession, or --data and --out for many. The data options need --data."
        )
    if data is not None and (out is None or images or views or indication or texts or priors):
        raise click.UsageError("--data needs --out, and takes images, views, indications and priors from the data.")
    if from_pacs and (images or views or priors):
        raise click.UsageError("--accession and --study-uid take the images, views and priors from the PACS.")
    if (pacs and not (from_pacs or store)) or (data is not None and (from_pacs or store)):
        raise click.UsageError("The PACS is for one study: give --accession or --study-uid, or images with --store.")
    if page and (data is not None or page.suffix not in (".html", ".htm")):
        raise click.UsageError("--explain writes one study's page: give its images, and a name that ends in .html.")
    if exports and data is not None:
        raise click.UsageError("Exports are for one study: give its images. With --data, use --out.")
    if data is not None and out is not None:
        from mrg.inference.many_studies import check_output, write_drafts

        check_output(out, data, run, resume, overwrite)
        opened = mrg.load(run, device=device, min_confidence=min_confidence)
        events = opened._events
        summary = write_drafts(
            opened._predictor, data, out, split, data_settings, resume, events, allow_mismatch, overwrite, hide_similar
        )
        _print_summary(summary, as_json)
        return

    # All that can be refused without the model comes first, as loading it takes long.
    _check_outputs([*filter(None, [page]), *exports], [*images, *chain(*priors)], run, overwrite)
    resources = click.get_current_context()
    archive = resources.with_resource(_archive(pacs)) if from_pacs or store else None
    if exports:
        from mrg.export.formats import check_exports

        check_exports(exports, images, [image for image, _ in priors], allow_mismatch)

    from mrg.core.limits import refuse_overlong

    encoding = data_settings.get("encoding")
    earlier = [((image,), _prior_report(report, image, encoding)) for image, report in priors]
    refuse_overlong(indication, [report for _, report in earlier], {})  # Before the model is loaded.
    if archive and from_pacs:
        from mrg.pacs.fetching import fetch, find_study

        study = find_study(archive, accession, study_uid)

    from mrg.core.prediction.draft_checks import refuse_copy
    from mrg.explain.explaining import explain
    from mrg.export.drafts import export_payload
    from mrg.inference.one_study import StudyInput, parse_columns

    opened, fetched = mrg.load(run, device=device, min_confidence=min_confidence), None
    if archive and from_pacs:
        folder = Path(resources.with_resource(TemporaryDirectory(prefix="mrg-pacs-")))
        fetched = fetch(archive, study, opened._predictor.recipe, folder, opened._events)
        given = fetched.as_input(indication)
        click.echo("\n".join([fetched.summary(), *fetched.notes]), err=True)
    else:
        given = StudyInput(images, views, indication, earlier)
    given = replace(given, columns=parse_columns(texts), allow_mismatch=allow_mismatch)
    with opened._predicting(given) as prediction:
        if hide_similar:
            refuse_copy(prediction.draft)
        draft = prediction.shown(hide_similar).as_json()
        if page or as_json:
            explanation = explain(opened._predictor, prediction)
            draft = explanation.as_json(hide_similar=hide_similar)
    draft |= {"pacs": fetched.as_json()} if fetched else {}
    if page:
        write_text(page, explanation.html(hide_similar=hide_similar))
    if exports or store:
        given = replace(given, indication=prediction.sample.study.indication)  # As the model read it.
        payload = export_payload(given, prediction.draft, prediction.unread)
    try:
        if exports:
            from mrg.export.formats import write_exports

            write_exports(payload, exports)
        if archive and store:
            from mrg.pacs.storing import store_draft

            draft["store"] = store_draft(archive, payload, reviewed=False)
    finally:  # The draft is shown even if it cannot be exported or stored.
        _print_one(draft, prediction.draft, as_json)


def _check_outputs(outputs: Sequence[Path], inputs: Sequence[Path], run: Path, overwrite: bool) -> None:
    """Refuse to replace a file without leave, and an input or a file of the run even with it."""
    for output in filter(Path.exists, outputs):
        if any(path.exists() and output.samefile(path) for path in inputs):
            raise MrgError(f"{output} is an input of this draft. Choose another name.")
        if output.resolve().is_relative_to(run.resolve()):
            raise MrgError(f"{output} is a file of the run. Choose another name.")
        if output.suffix.lower() == ".dcm" and any(output.resolve().is_relative_to(path.resolve()) for path in inputs):
            raise MrgError(f"{output} is in a folder of this draft's inputs. Choose another name.")
    refuse_existing(outputs, overwrite)


def _prior_report(report: Path, image: Path, encoding: str | None) -> str:
    """Read a prior's report from a text file, or from an SR, which must be of the same patient and study as `image`."""
    from mrg.core.contracts.reading import Reading
    from mrg.core.data.dicom_header import read_description
    from mrg.core.io.text import read_text

    if not report.is_file() or read_description(report) is None:
        text = read_text(report, reading := Reading(encoding, spare_unicode=True))
        print_warnings(reading.warnings())
        return text
    from mrg.core.data.study_files import image_files
    from mrg.pacs.reports import report_of_files

    return report_of_files([report], image_files([image]))


def _archive(url: str | None) -> "Archive":
    from mrg.pacs.settings import configured_pacs

    if not (settings := configured_pacs(url)):
        raise click.UsageError("Give the archive's address with --pacs, or set MRG_PACS_URL.")
    from mrg.pacs.client import Archive

    return Archive(settings)


def _finding_notes(draft: "Draft") -> Iterator[str]:
    """Give a line to each finding that is stated, marked or left out, and to each marked sentence."""
    from mrg.explain.sentences import omitted_findings, rated_sentences

    def line(words: str, probability: float | None, marks: dict[str, str]) -> str:
        level = "" if probability is None else f"{min(0.99, max(0.01, probability)):4.0%} "
        return f"  {level}{words}" + (f" ({'; '.join(marks.values())})" if marks else "")

    def place(box: dict[str, Any] | None) -> str:
        frame = f", frame {box['frame']}" if box and box["frame"] else ""
        edges = ", at {left:.0%} to {right:.0%} across and {top:.0%} to {bottom:.0%} down"
        return f"{edges.format(**box)} in {box['image']}{frame}" if box else ""

    stated: list[str] = []
    for sentence in rated_sentences(draft):
        notable = (each for each in sentence["findings"] if each["state"] != "absent" or each["marks"])
        stated += [line(each["label"] + place(each.get("box")), each["probability"], each["marks"]) for each in notable]
        if sentence["marks"]:
            stated.append(line(f'"{sentence["text"].strip()}"', sentence["confidence"], sentence["marks"]))
    if stated:
        yield "Findings:" if draft.confidence is None else "Findings, with the chance that each is right:"
        yield from dict.fromkeys(stated)
    if draft.omitted:
        yield "Possibly missed:"
        yield from (line(each["label"], each["probability"], each["marks"]) for each in omitted_findings(draft))


def _print_one(draft: dict[str, Any], rated: "Draft", as_json: bool) -> None:
    if as_json:
        print_json(draft)
        return
    print_draft(draft)
    notes = [*_finding_notes(rated), *draft_notes(draft)]
    if stored := draft.get("store"):
        done = "Stored in the PACS" if stored["stored"] else "Already in the PACS"
        notes.append(f"{done} as the unverified SR {stored['sop_instance_uid']}.")
    click.echo("\n".join([*notes, SYNTHETIC if draft["synthetic"] else _REVIEW]), err=True)


def _print_summary(summary: dict[str, Any], as_json: bool) -> None:
    """Say what was written for a data set, and fail if some studies got no draft."""
    if as_json:
        print_json(summary)
    else:
        click.echo(
            f"Wrote {counted(summary['drafts'], 'draft')} to {summary['out']}; {summary['truncated']} cut short."
        )
        if summary["unread_images"]:
            click.echo(f"Images left unread: {summary['unread_images']:,}.")
        for kind, count in summary["warnings"].items():
            click.echo(f"Drafts with the warning '{kind}': {count}.")
        click.echo(SYNTHETIC if summary["synthetic"] else _REVIEW)
    if not summary["complete"]:
        raise click.ClickException(
            f"Errors left {counted(len(summary['failed']), 'study', 'studies')} without a draft. Mend the cause and "
            "repeat the command with --resume, or accept the gap with --skip-bad."
        )
