"""Recognising how data lies on disk, and reading it as it is."""

import json
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path

from mrg.core.contracts.dataset import Data, Problem
from mrg.core.contracts.study import Study
from mrg.core.data.manifest import ALIASES, read_manifest
from mrg.core.data.report_sections import Sections, split_reports, with_addenda, with_plain_texts, with_sections
from mrg.core.data.settings import DataSettings
from mrg.core.errors import MrgError, suggest, together
from mrg.core.io.notices import noticing
from mrg.core.io.table_header import column_name
from mrg.core.io.tables import Table, read_table
from mrg.core.io.text import given_encoding, read_text
from mrg.core.io.times import DateOrder
from mrg.core.registry.discovery import installed
from mrg.core.registry.options import check_options, make

MANIFEST = "manifest"
_ENDINGS = (".csv", ".tsv", ".jsonl", ".ndjson", ".xlsx", ".csv.gz", ".tsv.gz", ".jsonl.gz")


@dataclass
class Loaded(Data):
    """Data, with the layout that it was read as and the seed of its split."""

    layout: str = MANIFEST
    split_seed: int | None = None
    """Set where the split is ours, not the data's own."""
    row_ids: bool = False
    """Whether the studies have no ids but the numbers of their rows."""
    training: list[Study] = field(default_factory=list)
    """Training and validation studies that were given apart from the data, for scoring it."""
    sections: Sections = field(default_factory=dict, repr=False)
    """How the whole reports were split."""


class _Manifest:
    """Declares a manifest's options, so that they are checked as a plugin's are."""

    def __init__(self, *, dates: DateOrder | None = None) -> None: ...


def _read_manifest(source: Path | Table, settings: DataSettings, texts: Sequence[str]) -> Data:
    faults: list[str] = []
    options = check_options(_Manifest, settings.options, MANIFEST, faults)
    if faults:
        raise together("A manifest cannot take these options", faults)
    return read_manifest(source, settings.columns, texts=texts, **options)


def read_layout(
    path: Path | Table, settings: DataSettings, texts: Sequence[str] = (), *, columns: bool = False
) -> Loaded:
    """Read the studies of a manifest or a data set's folder, without choosing a target or making a split.

    With `columns`, a report's comparison, technique and addendum are kept as columns, for writing a manifest.
    """
    data = with_plain_texts(_read(path, settings, texts))
    if settings.split_reports and data.layout == MANIFEST:
        sections = split_reports(data)
        data = replace(with_sections(data, sections, columns=columns), sections=sections)
    return with_addenda(data, settings.target, columns=columns)


def _read(path: Path | Table, settings: DataSettings, texts: Sequence[str]) -> Loaded:
    if isinstance(path, Table):
        return Loaded(**vars(_read_manifest(path, settings, texts)))
    if not path.exists():
        raise MrgError(f"The data {path} does not exist. Give a manifest, or a data set's folder.")
    path = path.absolute()
    installed()  # The plugins' own files are read now, as the data's encoding is not theirs.
    notices: dict[str, dict[str, None]] = defaultdict(dict)
    with given_encoding(settings.encoding), noticing(lambda kind, text: notices[kind].setdefault(text)):
        data = _read_path(path, settings, texts)
    said = [f"{first} ({len(rest):,} more like it)" if rest else first for first, *rest in notices.values()]
    return replace(data, problems=[*(Problem(text, error=False) for text in said), *data.problems])


def _read_path(path: Path, settings: DataSettings, texts: Sequence[str]) -> Loaded:
    passed_over: list[str] = []
    with noticing(None):  # Files are opened that turn out not to be the data.
        layout = settings.layout or _recognise(path, settings, passed_over)
    if layout == MANIFEST:
        data = _read_manifest(_manifest_in(path, settings) if path.is_dir() else path, settings, texts)
    elif settings.columns:
        raise MrgError(f"Column names apply to a manifest, but {path} is read as '{layout}'. Leave --column out.")
    else:
        data = make("dataset", layout, settings.options).read(path)
        known = {name for study in data.studies for name in study.columns}
        if lacking := [name for name in texts if name not in known]:
            raise MrgError(
                f"The recipe reads the column '{lacking[0]}', which the layout '{layout}' does not give. "
                f"{suggest(lacking[0], sorted(known))}"
            )
    problems = [*(Problem(text, error=False) for text in passed_over), *data.problems]
    return replace(Loaded(**vars(data)), problems=problems, layout=layout)


def _recognise(path: Path, settings: DataSettings, passed_over: list[str]) -> str:
    if "study_id" in _columns(path, settings) or (path / "studies.csv").is_file() or _manifests_in(path, settings):
        return MANIFEST
    plugins = installed().of_kind("dataset")
    names = [plugin.name for plugin in plugins]
    found = []
    for plugin in plugins:
        try:
            if plugin.load().recognises(path):
                found.append(plugin.name if names.count(plugin.name) == 1 else plugin.full_name)
        except Exception as error:  # One broken plugin must not stop the others.
            passed_over.append(f"The layout '{plugin.name}' was not tried: {error}")
    if len(found) > 1:
        raise MrgError(f"{path} fits several layouts: {', '.join(found)}. Choose one with --layout.")
    if found:
        return found[0]
    # Reading a lone file or table as a manifest says best what it lacks.
    if (path.is_file() and (path.suffix.lower() != ".json" or _is_table(path))) or len(_tables_in(path)) == 1:
        return MANIFEST
    if path.is_file():
        _refuse_broken_json(path)
    known = f"Give a manifest (a table with study_id, images and report), or one of: {', '.join(names) or 'none'}."
    raise MrgError(" ".join([f"{path} is in no known layout.", known, *passed_over, *installed().problems]))


def _refuse_broken_json(path: Path) -> None:
    try:
        json.loads(read_text(path))
    except (ValueError, RecursionError) as error:
        raise MrgError(f"{path} is not valid JSON: {error}.") from error


def _is_table(path: Path) -> bool:
    """Tell whether a .json file holds rows, as a list or as lines, rather than one object."""
    try:
        return read_text(path).lstrip().startswith("[") or len(list(islice(read_table(path), 2))) > 1
    except MrgError:
        return False


def _columns(path: Path, settings: DataSettings) -> set[str]:
    """Return a table's columns under our names. Empty for a file that is no table, which a plugin may yet read."""
    if not path.is_file() or not path.name.lower().endswith(_ENDINGS):
        return set()
    ours = ALIASES | {column_name(theirs): column_name(name) for name, theirs in settings.columns.items()}
    try:
        return {ours.get(name, name) for name in read_table(path, ["study_id", "images", *ours]).columns}
    except MrgError:
        return set()


def _tables_in(folder: Path) -> list[Path]:
    # Office leaves `~$` files beside open workbooks, and macOS `._` files on foreign disks.
    files = sorted(folder.iterdir()) if folder.is_dir() else []
    return [file for file in files if file.name.lower().endswith(_ENDINGS) and not file.name.startswith((".", "~$"))]


def _manifests_in(folder: Path, settings: DataSettings) -> list[Path]:
    """List the tables with both study ids and images. Predictions and a data set's own tables have ids alone."""
    return [table for table in _tables_in(folder) if {"study_id", "images"} <= _columns(table, settings)]


def _manifest_in(folder: Path, settings: DataSettings) -> Path:
    if (folder / "studies.csv").is_file():
        return folder / "studies.csv"
    found = _manifests_in(folder, settings) or _tables_in(folder)
    if len(found) != 1:
        names = ", ".join(table.name for table in found) or "there is none"
        raise MrgError(f"Cannot tell which table in {folder} is the manifest: {names}. Give the file's own path.")
    return found[0]
