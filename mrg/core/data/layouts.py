"""Recognising how data lies on disk, and reading it as it is."""

from dataclasses import dataclass
from pathlib import Path

from mrg.core.contracts.dataset import Data, Problem
from mrg.core.data.manifest import read_manifest
from mrg.core.data.settings import DataSettings
from mrg.core.data.tables import read_table
from mrg.core.data.times import DateOrder
from mrg.core.errors import MrgError, together
from mrg.core.registry.discovery import installed
from mrg.core.registry.options import check_options, make

MANIFEST = "manifest"
_ENDINGS = (".csv", ".tsv", ".jsonl", ".ndjson", ".xlsx", ".csv.gz", ".tsv.gz", ".jsonl.gz")


@dataclass
class Loaded(Data):
    """Data that knows how it was read."""

    layout: str = MANIFEST
    split_seed: int | None = None
    """Set where the split is ours, not the data's own."""


class _Manifest:
    """Has its options checked as a plugin's are."""

    def __init__(self, *, dates: DateOrder | None = None) -> None: ...


def read_layout(path: Path, settings: DataSettings) -> Loaded:
    """The studies as the layout gives them: no target chosen, no split made."""
    if not path.exists():
        raise MrgError(f"The data {path} does not exist. Give a manifest, or a data set's folder.")
    path = path.absolute()
    passed_over: list[str] = []
    layout = settings.layout or _recognise(path, settings, passed_over)
    if layout == MANIFEST:
        faults: list[str] = []
        options = check_options(_Manifest, settings.options, MANIFEST, faults)
        if faults:
            raise together("A manifest cannot take these options", faults)
        data = read_manifest(_manifest_in(path, settings) if path.is_dir() else path, settings.columns, **options)
    elif settings.columns:
        raise MrgError(f"Column names apply to a manifest, but {path} is read as '{layout}'. Leave --column out.")
    else:
        data = make("dataset", layout, settings.options).read(path)
    problems = [*(Problem(text, error=False) for text in passed_over), *data.problems]
    return Loaded(**vars(data) | {"problems": problems, "layout": layout})


def _recognise(path: Path, settings: DataSettings, passed_over: list[str]) -> str:
    if _is_manifest(path, settings) or (path / "studies.csv").is_file():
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
    # A manifest that was imported into a data set's folder does not hide the data set.
    if len(found) > 1:
        raise MrgError(f"{path} fits several layouts: {', '.join(found)}. Choose one with --layout.")
    if found:
        return found[0]
    # Reading a lone file or table as a manifest says best what it lacks.
    if (path.is_file() and path.suffix.lower() != ".json") or _tables_in(path):
        return MANIFEST
    known = f"Give a manifest (a table with study_id, images and report), or one of: {', '.join(names) or 'none'}."
    raise MrgError(" ".join([f"{path} is in no known layout.", known, *passed_over, *installed().problems]))


def _is_manifest(path: Path, settings: DataSettings) -> bool:
    """Whether `path` is a table with study ids. Other tables may be part of a plugin's layout."""
    if not path.is_file() or not path.name.lower().endswith(_ENDINGS):
        return False
    if settings.columns:
        return True
    try:
        return "study_id" in read_table(path, ["study_id"]).columns
    except MrgError:
        return False


def _tables_in(folder: Path) -> list[Path]:
    # Office leaves `~$` files beside open workbooks, and macOS `._` files on foreign disks.
    files = sorted(folder.iterdir()) if folder.is_dir() else []
    return [file for file in files if file.name.lower().endswith(_ENDINGS) and not file.name.startswith((".", "~$"))]


def _manifest_in(folder: Path, settings: DataSettings) -> Path:
    if (folder / "studies.csv").is_file():
        return folder / "studies.csv"
    tables = _tables_in(folder)
    found = tables if len(tables) == 1 else [table for table in tables if _is_manifest(table, settings)]
    if not found:
        raise MrgError(f"{folder} is in no known layout, and holds no table with a column study_id. Name the manifest.")
    if len(found) > 1:
        raise MrgError(f"{folder} holds several manifests: {', '.join(table.name for table in found)}. Name one.")
    return found[0]
