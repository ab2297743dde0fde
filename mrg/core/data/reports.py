"""Loading data for work on text alone, which takes plain lists of reports as well as manifests and data sets."""

from contextlib import suppress
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import cast

from mrg.core.contracts.dataset import Problem
from mrg.core.data.check import accept, check_data
from mrg.core.data.layouts import MANIFEST, Loaded
from mrg.core.data.loading import load_data
from mrg.core.data.manifest import ALIASES, COLUMNS
from mrg.core.data.settings import DataSettings
from mrg.core.data.sources import COCO, ID, REPORT, Source, is_file, is_folder, numbered, open_source, unread_ids
from mrg.core.errors import MrgError
from mrg.core.io.header import column_name
from mrg.core.io.tables import Table
from mrg.core.registry.discovery import installed
from mrg.core.registry.events import Events

_SECTIONS = {"findings": "section_findings", "impression": "section_impression"}
_TEXTS = (REPORT, *_SECTIONS)


def _is_data_set(source: Source, settings: DataSettings) -> bool:
    """Whether `source` is for a layout to read: a folder, or a file that a dataset plugin recognises."""
    if not isinstance(source, str | PathLike):
        return False
    if settings.layout:
        return settings.layout != MANIFEST or not is_file(source)
    for plugin in installed().of_kind("dataset") if is_file(source) else ():
        with suppress(Exception):  # One broken plugin must not stop the others.
            if plugin.load().recognises(Path(source)):
                return True
    # What does not exist is the layout's to report, unless it looks like a report that was taken for a path.
    return is_folder(source) or (not is_file(source) and " " not in str(source))


def _open(source: Source, settings: DataSettings, argument: str) -> tuple[Table, dict[str, str]]:
    """Open a table of reports, and name the columns that COCO and ReXrank call otherwise."""
    named = {column_name(ours): theirs for ours, theirs in settings.columns.items()}
    texts = [*_TEXTS, COCO[REPORT], *(named[name] for name in _TEXTS if name in named)]
    table = open_source(source, argument, texts, [*COLUMNS, *ALIASES, *named.values()])
    has, usual = set(table.columns), {}
    if COCO[REPORT] in has and not has & {*_TEXTS}:
        usual = {ours: theirs for ours, theirs in COCO.items() if theirs in has and ours not in has}
    elif {"image_path", _SECTIONS["findings"]} <= has and REPORT not in named:
        usual = {ours: theirs for ours, theirs in _SECTIONS.items() if theirs in has}
        table = replace(table, columns=tuple(name for name in table.columns if name != REPORT))
    return table, usual | named


def _without_blank_end(table: Table) -> Table:
    """Drop the blank lines that end a file of one report a line."""
    rows = list(table)
    while is_file(table.path) and rows and not any(rows[-1][1].values()):
        rows.pop()
    return Table(table.path, table.columns, rows.__iter__, table.header_row)


def _load(source: Source, settings: DataSettings, argument: str, keyed: bool | None) -> Loaded:
    if _is_data_set(source, settings):
        return load_data(Path(source), settings, images=False)
    if settings.layout not in (None, MANIFEST):
        raise MrgError(f"The layout '{settings.layout}' reads a file or a folder. Give {argument} as a path.")
    table, columns = _open(source, settings, argument)
    settings = settings.model_copy(update={"columns": columns})
    ids = unread_ids(table)
    # Where both sides may have ids, their order must not stand in for them.
    if ID in (*table.columns, *columns) or (keyed is not None and ids) or (keyed and len(table.columns) > 1):
        return load_data(table, settings, images=False)
    data = load_data(numbered(_without_blank_end(table)), settings, images=False)
    said = [
        f"The rows are numbered, as there is no study_id. To use '{name}', pass --column study_id={name}."
        for name in ids
    ]
    return replace(data, row_ids=True, problems=[*data.problems, *(Problem(text, error=False) for text in said[:1])])


def _with_training(data: Loaded, train: Loaded) -> Loaded:
    if data.split_seed is None and any(study.split == "train" for study in data.studies):
        raise MrgError("The data has a training split of its own. Leave out --train.")
    own = [study if data.split_seed is None else replace(study, split="test") for study in data.studies]
    added = [study if train.split_seed is None else replace(study, split="train") for study in train.studies]
    return replace(data, studies=own, split_seed=None, training=[study for study in added if study.split != "test"])


def load_reports(
    source: Source, settings: DataSettings, events: Events, *, keyed: bool | None = None, train: Source = None
) -> Loaded:
    """Read and check data without its images. A table without ids has its rows numbered from 1.

    keyed: whether the drafts that it will be matched with name their studies. None if there are no drafts.
    train: training reports, for data that has none.
    """

    def checked(data: Loaded, settings: DataSettings) -> Loaded:
        # A split that mrg drew says nothing of a plain list, and neither does its want of patients.
        splits = not (data.row_ids and data.split_seed is not None)
        found = check_data(data, events, images=False, splits=splits, settings=settings)
        return cast(Loaded, accept(found, settings, events, reports=splits))

    with events.task("Reading the data", 1):
        data = checked(_load(source, settings, "data", keyed), settings)
        if train is None:
            return data
        plain = DataSettings(target=settings.target, skip_bad=settings.skip_bad)
        return _with_training(data, checked(_load(train, plain, "train", None), plain))
