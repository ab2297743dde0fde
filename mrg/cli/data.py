"""`mrg data`: checking, importing, previewing and fetching data, and drawing the phantom."""

import sys
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

from mrg.cli.common import json_flag, overwrite_flag, print_json, print_table, print_warnings, terminal_events
from mrg.cli.data_options import data_options, encoding_option, pairs_of
from mrg.core.errors import MrgError
from mrg.core.files import refuse_existing, replacing

_PATH = click.Path(path_type=Path)
_OUT = click.Path(path_type=Path, dir_okay=False)


@click.group()
def data() -> None:
    """Check, import and preview data."""


def _window(_context: click.Context, _parameter: click.Parameter, text: str) -> Any:
    """Turn the option's text into the value of `data.window`."""
    from mrg.core.data.settings import WINDOWS, WindowSettings

    if text == "file" or text in WINDOWS:
        return text
    try:
        centre, width = map(float, text.split(","))
        return WindowSettings(centre=centre, width=width)
    except ValueError:
        raise click.BadParameter(f"Give file, {', '.join(WINDOWS)}, or CENTRE,WIDTH with a width above 1.") from None


_window_option = click.option(
    "--window", default="file", callback=_window, metavar="W", help="lung, soft-tissue, bone, brain or CENTRE,WIDTH."
)


@data.command()
@click.argument("path", metavar="DATA", type=_PATH)
@data_options
@click.option("--view", "views", multiple=True, metavar="NAME", help="A view that the recipe reads. Default: all.")
@click.option("--max-images", type=click.IntRange(1, 1024), metavar="N", help="Sample each study to N images.")
@_window_option
@click.option("--no-images", is_flag=True, help="Check for work on text alone.")
@click.option("--no-reports", is_flag=True, help="Check for drafting, which needs no reports.")
@click.option("--show-split", metavar="STUDY", help="The report whose split to show. Default: the one that loses most.")
@json_flag
def check(
    path: Path,
    data_settings: dict[str, Any],
    views: tuple[str, ...],
    max_images: int | None,
    window: Any,
    no_images: bool,
    no_reports: bool,
    show_split: str | None,
    as_json: bool,
) -> None:
    """Describe DATA and list all its problems. Errors give a non-zero exit; warnings do not."""
    from mrg.core.data.check import check_data
    from mrg.core.data.check_messages import describe, remedy
    from mrg.core.data.identifiers import count_by_kind, default_redactor
    from mrg.core.data.loading import load_data
    from mrg.core.data.settings import DataSettings
    from mrg.core.text import counted
    from mrg.importing.data_summary import section_shares, split_example, summarise

    if views and max_images:
        raise click.UsageError("--max-images samples all of a study's images. Leave out --view.")
    settings = DataSettings(**data_settings, views=list(views) or "all", max_images=max_images, window=window)
    events = terminal_events()
    with events.task("Reading the data", 1):
        loaded = load_data(path, settings, reports=not no_reports, images=not no_images)
    with events.task("Checking the data", 1):
        checked = check_data(loaded, events, reports=not no_reports, images=not no_images, settings=settings)
    if settings.skip_bad:
        checked = checked.skipping()
    with events.task("Describing the data", 1):
        result: dict[str, Any] = {"layout": loaded.layout, "split_seed": loaded.split_seed} | summarise(checked)
    studies = checked.data.studies
    with events.task("Finding identifiers", 1):
        redactor = default_redactor()
        result["identifiers"] = count_by_kind(studies, redactor.find_in(studies))
    result["sections"] = section_shares(loaded.sections, studies)
    result["split_example"] = split_example(loaded.sections, studies, redactor, show_split)
    if as_json:
        print_json(result)
    else:
        print_table(["Layout", loaded.layout], _description(result))
        click.echo()
        _print_sections(result["sections"], result["split_example"])
        for problem in checked.problems:
            click.echo(f"{'Error' if problem.error else 'Warning'}: {describe(problem)}")
        if not checked.errors:
            click.echo(f"No errors, {counted(len(checked.problems), 'warning')}.")
    if checked.errors:
        raise click.ClickException(f"The data has {counted(len(checked.errors), 'error')}. {remedy(checked.errors)}")


def _print_sections(shares: Mapping[str, Mapping[str, Any]], example: Mapping[str, Any] | None) -> None:
    if shares:
        rows = [
            (name, "kept" if share["in_report"] else "taken out", f"{share['reports']:,}", f"{share['share']:.1%}")
            for name, share in shares.items()
        ]
        print_table(["Section", "Of the report", "Reports", "Share of the text"], rows)
        click.echo()
    if example:
        print_table(["The split of", example["origin"]], example["sections"].items())
        click.echo()


def _counts(counts: Mapping[str, int]) -> str:
    return ", ".join(f"{count:,} {name}" for name, count in counts.items())


def _description(result: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    studies, seed = result["studies"], result["split_seed"]
    yield "Studies", f"{studies:,}{' (synthetic)' * result['synthetic']}"
    if result["cohort"]:
        yield "Cohort", result["cohort"]
    yield "Patients", f"{result['patients']:,}"
    yield "Splits", _counts(result["splits"]) + ("" if seed is None else f" (made by patient, seed {seed})")
    if result["unscored"]:
        yield "Never scored", f"{result['unscored']:,}"
    for reason, count in result["excluded"].items():
        yield "Excluded", f"{count:,}: {reason}"
    if identifiers := result["identifiers"]:
        yield "Likely identifiers", _counts(identifiers)
        yield "", "A build removes signatures and turns the rest into ___ before it fits or stores anything."
    yield "Images by view", _counts(result["views"]) or "none"
    if (images := result["image_counts"])["read"]:
        yield "Images read", "{read:,}, of which {colour:,} in colour; {unread:,} unread".format(**images)
    if words := result["report_words"]:
        yield "Words in a report", "{min} to {max}, median {median:g}, 95% up to {p95}".format(**words)
    if (share := result["test_reports_in_training"]) is not None:
        yield "Test reports", f"{share:.1%} occur word for word in training"
    depths = {int(depth): count for depth, count in result["history"].items()}
    shallow = {f"with {depth}": count for depth, count in depths.items() if depth < 3}
    deep = sum(count for depth, count in depths.items() if depth >= 3)
    yield "Earlier studies", _counts(shallow | ({"with 3 or more": deep} if deep else {})) or "none"
    for topic, states in result["labels"].items():
        yield f"label:{topic}", f"{states['positive'] / (studies or 1):.1%}: {_counts(states)}"
    if "boxes" in result:
        yield "Boxes", _counts(result["boxes"])


def _refuse_outputs(tables: Sequence[Path | None], source: Path, overwrite: bool) -> None:
    """Refuse, before any work, a table that could not be written or would replace a file unasked, or the input."""
    from mrg.core.io.tables import check_ending
    from mrg.scoring.sources import is_same_file

    refuse_existing(tables, overwrite)
    for table in filter(None, tables):
        if is_same_file(table, source):
            raise MrgError(f"{table} is the table that is read. The input and the outputs must be different files.")
        check_ending(table)


@data.command("import")
@click.argument("path", metavar="DATA", type=_PATH)
@click.option("--out", required=True, type=_OUT, help="The manifest to write: .csv, .tsv or .jsonl.")
@overwrite_flag
@data_options
@json_flag
def import_(path: Path, out: Path, overwrite: bool, data_settings: dict[str, Any], as_json: bool) -> None:
    """Write DATA, in any layout, as a manifest. No image is opened."""
    from mrg.core.data.check_messages import counted_studies, what_was_excluded
    from mrg.core.data.settings import DataSettings
    from mrg.importing.to_manifest import import_data

    _refuse_outputs([out], path, overwrite)
    written, absent = import_data(path, out, DataSettings(**data_settings), terminal_events())
    if as_json:
        counts = {"studies": len(written.studies), "excluded": written.excluded_counts(), "absent_images": absent}
        print_json({"out": str(out), "synthetic": written.synthetic} | counts)
    else:
        click.echo(f"Wrote {counted_studies(written)} to {out}. {what_was_excluded(written)}".strip())


@data.command()
@click.argument("folder", type=_PATH)
@click.argument("table", type=_PATH)
@click.option("--out", required=True, type=_OUT, help="The manifest to write: .csv, .tsv or .jsonl.")
@click.option("--unmatched", type=_OUT, help="A table to write of all that was left out, with the reasons.")
@overwrite_flag
@click.option(
    "--column", "columns", metavar="OURS=THEIRS", multiple=True, callback=pairs_of, help="As in accession=ACC_NO."
)
@click.option("--whole-reports", is_flag=True, help="Do not split the reports at their headings.")
@encoding_option
@json_flag
def join(
    folder: Path,
    table: Path,
    out: Path,
    unmatched: Path | None,
    overwrite: bool,
    columns: dict[str, str],
    whole_reports: bool,
    encoding: str | None,
    as_json: bool,
) -> None:
    """Join a FOLDER of DICOM files with a TABLE of reports by accession number, and write a manifest."""
    from mrg.core.data.check_messages import counted_studies
    from mrg.core.io.tables import write_table
    from mrg.importing.joining import LeftOut, join_reports
    from mrg.importing.manifest_writer import write_manifest

    _refuse_outputs([out, unmatched], table, overwrite)
    joined = join_reports(folder, table, columns, not whole_reports, terminal_events(), encoding)
    write_manifest(out, joined.data)
    if unmatched:
        write_table(unmatched, LeftOut._fields, joined.left_out)
    result = joined.as_json()
    if as_json:
        print_json({"out": str(out)} | result)
        return
    click.echo(f"Wrote {counted_studies(joined.data)} to {out}.")
    rows = [(side, reason, f"{n:,}") for side, counts in result["left_out"].items() for reason, n in counts.items()]
    if rows:
        print_table(["Left out", "Reason", "Count"], rows)
    else:
        click.echo("Nothing was left out on either side.")


@data.command()
@click.argument("image", type=_PATH)
@click.option("--out", required=True, type=_OUT, help="The PNG file to write.")
@overwrite_flag
@click.option("--frame", type=click.IntRange(1), metavar="N", help="Which slice or frame, from 1.")
@_window_option
@json_flag
def preview(image: Path, out: Path, overwrite: bool, frame: int | None, window: Any, as_json: bool) -> None:
    """Write IMAGE as the reader sees it: upright, windowed, and in colour if it has any.

    IMAGE may be a volume, or the folder of a series. Axial slices are counted from the feet.
    """
    from mrg.importing.previewing import preview_of
    from mrg.scoring.sources import is_same_file

    if out.suffix.lower() != ".png":
        raise MrgError(f"A preview is a PNG file: give {out} the ending .png.")
    if is_same_file(out, image):
        raise MrgError(f"The preview would replace {image} itself. Choose another --out.")
    refuse_existing([out], overwrite)
    picture, edges, warnings = preview_of(image, frame, window)
    with replacing(out) as scratch:
        picture.save(scratch, "PNG")
    print_warnings(warnings)
    if as_json:
        print_json(
            {"out": str(out), "width": picture.width, "height": picture.height}
            | ({"edges": edges} if edges else {})
            | ({"warnings": warnings} if warnings else {})
        )
    else:
        click.echo(f"Wrote {out} ({picture.width} x {picture.height}).")
        if edges:
            click.echo(f"Its left, right, top and bottom edges are the patient's {', '.join(edges)}.")


@data.command()
@click.argument("name")
@click.option("--out", type=click.Path(path_type=Path), help="The folder to fill.  [default: data/NAME]")
@click.option("--accept-terms", is_flag=True, help="Accept the data set's terms without being asked.")
@click.option("--from", "mirror", metavar="URL", help="A mirror: a web folder with the archives under their own names.")
@json_flag
def fetch(name: str, out: Path | None, accept_terms: bool, mirror: str | None, as_json: bool) -> None:
    """Download and unpack a public data set: open-i, cov-ctr or covid-cxr.

    Run it again to continue an interrupted download.
    """
    from mrg.importing import fetching

    offer = fetching.download_of(name)
    out = out or Path("data", name.rpartition(":")[2])
    click.echo(f"{offer.terms}\n", err=True)
    if not accept_terms:
        if not sys.stdin.isatty():
            raise MrgError("Nothing was downloaded. To accept these terms, add --accept-terms.")
        click.confirm("Do you accept these terms?", abort=True, err=True)
    archives = fetching.fetch(offer, out, terminal_events(), mirror)
    complete = all(archive.complete for archive in archives)
    if as_json:
        print_json({"name": name, "folder": str(out), "complete": complete, "archives": list(map(asdict, archives))})
    else:
        click.echo(f"{name} is in {out}{'' if complete else ', but incomplete'}. Pass that folder as --data.")


@data.command()
@click.option("--out", required=True, type=Path, metavar="DIR", help="A new or empty folder.")
@click.option("--patients", type=click.IntRange(10), default=600, show_default=True, metavar="N")
@click.option("--seed", type=click.IntRange(0), default=0, show_default=True, metavar="N")
@click.option("--dicom", is_flag=True, help="Add a hospital's exports: DICOM files and a table of whole reports.")
@click.option("--ct", is_flag=True, help="Draw chest CT volumes as NIfTI, in place of films.")
@json_flag
def phantom(out: Path, patients: int, seed: int, dicom: bool, ct: bool, as_json: bool) -> None:
    """Draw synthetic chest films or CT, with reports and known truth."""
    from mrg.testing.phantom import write_phantom

    studies = write_phantom(out, terminal_events(), patients, seed, dicom, ct=ct)
    if as_json:
        print_json({"manifest": str(out / "studies.csv"), "studies": studies, "patients": patients, "synthetic": True})
    else:
        click.echo(f"Wrote {studies} synthetic studies of {patients} invented patients to {out / 'studies.csv'}.")
