"""Recognising how data lies on disk, and reading it as it is: as a manifest, or with a dataset plugin."""

import json
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path

from mrg.core.contracts.dataset import Data, Dataset, Problem
from mrg.core.contracts.reading import Reading
from mrg.core.contracts.study import Study
from mrg.core.data.boxes import BOXES_BESIDE, TABLE_COLUMNS, D, with_boxes
from mrg.core.data.manifest import ALIASES, COLUMNS, read_manifest
from mrg.core.data.settings import DataSettings
from mrg.core.errors import MrgError, suggest, together
from mrg.core.io.parquet_files import is_parquet_folder
from mrg.core.io.table_header import column_name
from mrg.core.io.tables import Table, read_table
from mrg.core.io.text import read_text
from mrg.core.io.times import DateOrder
from mrg.core.messages import setting
from mrg.core.registry.discovery import installed
from mrg.core.registry.options import check_options, make

MANIFEST = "manifest"
_ENDINGS = (".csv", ".tsv", ".jsonl", ".ndjson", ".xlsx", ".parquet", ".pq", ".csv.gz", ".tsv.gz", ".jsonl.gz")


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
    sections: Mapping[str, Mapping[str, str]] = field(default_factory=dict, repr=False)
    """The sections that each whole report was split into, by study id."""


def read_layout(source: Path | Table, settings: DataSettings, texts: Sequence[str] = ()) -> Loaded:
    """Read the studies of a manifest or a data set, unchanged. `texts` are further columns that they must have."""
    if isinstance(source, Table):
        return Loaded(**vars(_read_manifest(source, settings, texts)))
    reading = Reading(settings.encoding)
    layout, table, warnings = _find_layout(source, settings, reading)
    if layout == MANIFEST:
        table = table or open_manifest(source, settings, reading)
        data = _read_manifest(table, settings, texts)
    else:
        data = _read_dataset(layout, source.absolute(), settings, texts)
    problems = [Problem(text, error=False) for text in (*reading.warnings(), *warnings)]
    return replace(Loaded(**vars(data)), layout=layout, problems=[*problems, *data.problems])


def open_manifest(path: Path, settings: DataSettings, reading: Reading) -> Table:
    """Open a manifest, or that of a folder."""
    return _open_manifest(_manifest_in(path.absolute(), settings), settings, reading)


def drafts_writer(path: Path, settings: DataSettings) -> Dataset:
    """Make the dataset plugin that writes drafts in this data's own form. A layout that declares none is an error."""
    layout, _, _ = _find_layout(path, settings, Reading(settings.encoding))
    if layout == MANIFEST or (dataset := _make_dataset(layout, settings)).writes_drafts is False:
        raise MrgError(f"The layout '{layout}' has no .json form for drafts. Name the output FILE.jsonl.")
    return dataset


class _ManifestOptions:
    """Declares a manifest's options, so that they are checked as a plugin's are."""

    def __init__(self, *, dates: DateOrder | None = None, boxes: str | None = None) -> None: ...


def _read_manifest(table: Table, settings: DataSettings, texts: Sequence[str]) -> Data:
    faults: list[str] = []
    options = check_options(_ManifestOptions, settings.options, MANIFEST, faults)
    if faults:
        raise together("A manifest cannot take these options", faults)
    data = read_manifest(table, settings.columns, texts=texts, dates=options.get("dates"))
    name = options.get("boxes")
    return _with_boxes_of(table.path.parent / Path(name).expanduser(), data, settings) if name else data


def _with_boxes_of(path: Path, data: D, settings: DataSettings) -> D:
    reading = Reading(settings.encoding)
    data = with_boxes(data, read_table(path, TABLE_COLUMNS, reading=reading))
    return replace(data, problems=[*data.problems, *(Problem(text, error=False) for text in reading.warnings())])


def with_boxes_beside(data: Loaded, source: Path, settings: DataSettings) -> Loaded:
    """Give a `studies.csv` that has no boxes those of its folder. Another manifest there may have other studies."""
    manifest = source / "studies.csv" if source.is_dir() else source
    beside = manifest.with_name(BOXES_BESIDE)
    belongs = data.layout == MANIFEST and manifest.name == "studies.csv" and manifest.is_file() and beside.is_file()
    return _with_boxes_of(beside, data, settings) if belongs and not any(s.boxes for s in data.studies) else data


def _make_dataset(layout: str, settings: DataSettings) -> Dataset:
    dataset: Dataset = make("dataset", layout, settings.options)
    dataset.reading.encoding = settings.encoding
    return dataset


def _read_dataset(layout: str, path: Path, settings: DataSettings, texts: Sequence[str]) -> Data:
    if settings.columns:
        fault = f"Column names apply to a manifest, but {path} is read as '{layout}'."
        raise MrgError(f"{fault} Leave " + setting("column") + " out.")
    dataset = _make_dataset(layout, settings)
    data = dataset.read(path)
    known = {name for study in data.studies for name in study.columns}
    if lacking := [name for name in texts if name not in known]:
        raise MrgError(
            f"The recipe reads the column '{lacking[0]}', which the layout '{layout}' does not give. "
            f"{suggest(lacking[0], sorted(known))}"
        )
    warnings = dataset.reading.warnings()
    if settings.encoding and not dataset.reading.used:
        warnings.append(f"The layout '{layout}' does not follow " + setting("encoding") + ".")
    return replace(data, problems=[*(Problem(text, error=False) for text in warnings), *data.problems])


def _find_layout(path: Path, settings: DataSettings, reading: Reading) -> tuple[str, Table | None, list[str]]:
    """Return the layout's name, the manifest if that had to be opened, and a warning for each plugin that failed."""
    if not path.exists():
        raise MrgError(f"The data {path} does not exist. Give a manifest, or a data set's folder.")
    path = path.absolute()
    if settings.layout:
        return settings.layout, None, []
    if is_parquet_folder(path):
        return MANIFEST, None, []
    if path.is_file() and path.name.lower().endswith(_ENDINGS):
        with suppress(MrgError):  # A plugin may yet read a file that is no table.
            if "study_id" in _our_columns(table := _open_manifest(path, settings, reading), settings):
                return MANIFEST, table, []
        reading.notices.clear()
    if (path / "studies.csv").is_file() or _manifests_in(path, settings):
        return MANIFEST, None, []
    warnings: list[str] = []
    return _ask_plugins(path, settings, warnings), None, warnings


def _ask_plugins(path: Path, settings: DataSettings, warnings: list[str]) -> str:
    plugins = installed().of_kind("dataset")
    names = [plugin.name for plugin in plugins]
    fitting = []
    for plugin in plugins:
        try:
            if plugin.load().recognises(path):
                fitting.append(plugin.name if names.count(plugin.name) == 1 else plugin.full_name)
        except Exception as error:  # One broken plugin must not stop the others.
            warnings.append(f"The layout '{plugin.name}' was not tried: {error}")
    if len(fitting) > 1:
        raise MrgError(f"{path} fits several layouts: {', '.join(fitting)}. Choose one with " + setting("layout") + ".")
    if fitting:
        return fitting[0]
    lone_file = path.is_file() and (path.suffix.lower() != ".json" or _holds_rows(path, Reading(settings.encoding)))
    if lone_file or len(_tables_in(path)) == 1:
        return MANIFEST  # Reading it as one says best what it lacks.
    known = f"Give a manifest (a table with study_id, images and report), or one of: {', '.join(names) or 'none'}."
    raise MrgError(" ".join([f"{path} is in no known layout.", known, *warnings, *installed().problems]))


def _holds_rows(path: Path, reading: Reading) -> bool:
    """Tell whether a .json file holds rows, as a list or as lines, rather than one object. Broken JSON is an error."""
    text = read_text(path, reading)
    with suppress(MrgError):
        if text.lstrip().startswith("[") or len(list(islice(read_table(path, reading=reading), 2))) > 1:
            return True
    try:
        json.loads(text)
    except (ValueError, RecursionError) as error:
        raise MrgError(f"{path} is not valid JSON: {error}.") from error
    return False


def _open_manifest(path: Path, settings: DataSettings, reading: Reading) -> Table:
    return read_table(path, [*COLUMNS, *ALIASES, *settings.columns.values()], reading=reading)


def _our_columns(table: Table, settings: DataSettings) -> set[str]:
    """Return a table's columns under a manifest's names."""
    ours = ALIASES | {column_name(theirs): column_name(name) for name, theirs in settings.columns.items()}
    return {ours.get(name, name) for name in table.columns}


def _tables_in(folder: Path) -> list[Path]:
    # Office leaves `~$` files beside open workbooks, and macOS `._` files on foreign disks.
    files = sorted(folder.iterdir()) if folder.is_dir() else []
    return [file for file in files if file.name.lower().endswith(_ENDINGS) and not file.name.startswith((".", "~$"))]


def _manifests_in(folder: Path, settings: DataSettings) -> list[Path]:
    """List the tables with both study ids and images. Predictions and a data set's own tables have ids alone."""
    manifests = []
    for file in _tables_in(folder):
        with suppress(MrgError):
            table = _open_manifest(file, settings, Reading(settings.encoding))
            if {"study_id", "images"} <= _our_columns(table, settings):
                manifests.append(file)
    return manifests


def _manifest_in(folder: Path, settings: DataSettings) -> Path:
    """Find a folder's manifest. A file is its own."""
    if not folder.is_dir() or is_parquet_folder(folder):
        return folder
    if (folder / "studies.csv").is_file():
        return folder / "studies.csv"
    tables = _manifests_in(folder, settings) or _tables_in(folder)
    if len(tables) != 1:
        names = ", ".join(table.name for table in tables) or "there is none"
        raise MrgError(f"Cannot tell which table in {folder} is the manifest: {names}. Give the file's own path.")
    return tables[0]
