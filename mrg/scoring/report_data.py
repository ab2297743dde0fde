"""Loading data for work on text alone, which takes plain lists of reports as well as manifests and data sets."""

from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any, cast

from pydantic import ValidationError

from mrg.core.contracts.dataset import Problem
from mrg.core.contracts.reading import Reading
from mrg.core.data.check import accept, check_data
from mrg.core.data.layouts import MANIFEST, Loaded
from mrg.core.data.loading import load_data
from mrg.core.data.manifest import ALIASES, COLUMNS
from mrg.core.data.settings import DataSettings
from mrg.core.errors import MrgError, suggest, together
from mrg.core.io.table_header import column_name
from mrg.core.io.tables import Table
from mrg.core.messages import setting
from mrg.core.registry.discovery import installed
from mrg.core.registry.events import Events
from mrg.scoring.columns import (
    FRAME_INDEX,
    Columns,
    find_ids,
    is_prose,
    is_row_number,
    looks_like_id,
    may_be_ids,
    names_drafts,
    names_positions,
    names_references,
    read_columns,
    report_columns,
    seems_ids,
)
from mrg.scoring.predictions import GivenDrafts
from mrg.scoring.sources import COCO, ID, REPORT, Source, is_file, is_folder, numbered, open_source, reading_in

_SECTIONS = {"findings": "section_findings", "impression": "section_impression"}
_TEXTS = (REPORT, *_SECTIONS)


def _naming(ours: str, theirs: str) -> str:
    """End a message with the setting that names one of the data's columns."""
    return setting("column", {ours: theirs}) + "."


def _is_data_set(source: Source, settings: DataSettings) -> bool:
    """Whether `source` is for a layout to read: a folder, or a file that a dataset plugin recognises."""
    if not isinstance(source, str | PathLike):
        return False
    if settings.layout:
        return settings.layout != MANIFEST or not is_file(source)
    # Whoever names a file's columns means it to be read as a table.
    for plugin in installed().of_kind("dataset") if is_file(source) and not settings.columns else ():
        with suppress(Exception):  # One broken plugin must not stop the others.
            if plugin.load().recognises(Path(source)):
                return True
    # What does not exist is the layout's to report, unless it looks like a report that was taken for a path.
    return is_folder(source) or (not is_file(source) and " " not in str(source))


def _open(source: Source, settings: DataSettings, argument: str, reading: Reading) -> tuple[Table, dict[str, str]]:
    """Open a table of reports, and name the columns that COCO and ReXrank call otherwise."""
    named = {column_name(ours): theirs for ours, theirs in settings.columns.items()}
    texts = [*_TEXTS, COCO[REPORT], *(named[name] for name in _TEXTS if name in named)]
    table = open_source(source, argument, texts, [*COLUMNS, *ALIASES, *named.values()], reading=reading)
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


def _id_columns(given: GivenDrafts, names: Collection[str]) -> Columns:
    """Return the columns by which these drafts might name their studies, to a table with columns of these `names`."""
    if given.keyed:
        return {ID: list(given.reports)}
    return {
        name: cells
        for name, cells in given.unread.items()
        if may_be_ids(name, cells) or (name in names and len(set(cells)) == len(cells))
    }


def _shared_ids(table: Table, unread: Columns, drafts: Sequence[GivenDrafts]) -> str | None:
    """Find the column that holds the drafts' ids, in references without a `study_id`. Other ids are an error."""
    candidates = {name: cells for name, cells in unread.items() if not (is_row_number(name, cells) or is_prose(cells))}
    theirs = [_id_columns(given, candidates) for given in drafts]

    def is_shared(name: str, columns: Columns) -> bool:
        if name == FRAME_INDEX:  # A part of it is positions.
            columns = {other: cells for other, cells in columns.items() if sorted(cells) == sorted(candidates[name])}
        return any(find_ids({other: cells}, [candidates[name]], table.path) for other, cells in columns.items())

    shared = [name for name in candidates if any(is_shared(name, columns) for columns in theirs)]
    if shared:
        return max(
            shared, key=lambda name: (len(set(candidates[name])), looks_like_id(name), not names_positions(name))
        )
    # Where both sides may have ids, their order must not stand in for them.
    for given, ids in zip(drafts, theirs, strict=True):
        could_be = may_be_ids if given.keyed else seems_ids
        others = [name for name, cells in candidates.items() if name != FRAME_INDEX and could_be(name, cells)]
        if others and any(seems_ids(name, cells) for name, cells in ids.items()):
            raise MrgError(
                f"{table.path} has no column study_id, and neither '{others[0]}' nor another column holds the ids of "
                f"{given.name}. Give both sides the same ids, and name their column with " + _naming(ID, "NAME")
            )
    return None


def _refuse_other_ids(table: Table, ids: Sequence[str], unread: Columns, drafts: Sequence[GivenDrafts]) -> None:
    """Refuse drafts that name their studies by another column of the table than its `ids`, in another order."""
    for given in drafts:
        if given.keyed or find_ids(given.unread, [ids], given.name):
            continue
        for theirs, cells in _id_columns(given, unread).items():
            wanted = set() if theirs == FRAME_INDEX or is_row_number(theirs, cells) else set(cells)
            for name, values in unread.items():
                shared = [cell for cell in values if cell in wanted]
                if (
                    len(shared) == len(set(shared)) == len(cells)
                    and shared != cells
                    and not is_row_number(name, values)
                ):
                    raise MrgError(
                        f"The column '{theirs}' of {given.name} has the values of the column '{name}' of {table.path}, "
                        "in another order. To match by them, pass " + _naming(ID, name)
                    )


def _other_references(
    table: Table, reports: Sequence[str], unread: Columns, drafts: Sequence[GivenDrafts]
) -> list[str]:
    """Refuse a table in which another column than `report` is named as the references, and warn of other texts."""
    read = {given.column for given in drafts}
    others = [name for name in report_columns(unread) if unread[name] != reports and name not in read]
    if rivals := list(filter(names_references, others)):
        raise MrgError(
            f"The references of {table.path} may be its column '{rivals[0]}' or its column 'report'. Say which, as "
            "with " + _naming(REPORT, rivals[0])
        )
    return [
        f"The column '{name}' is not read. If it holds the references, pass " + _naming(REPORT, name)
        for name in others
        if not names_drafts(name)
    ]


def _read(
    table: Table, columns: Mapping[str, str], settings: DataSettings, drafts: Sequence[GivenDrafts], reports: bool
) -> Loaded:
    """Read a table of reports under its ids, or under those of the `drafts`, or else with its rows numbered."""
    has_ids, said = ID in (*table.columns, *columns), []
    texts = {*_TEXTS, *(column_name(theirs) for ours, theirs in columns.items() if ours in _TEXTS)}
    cells = read_columns(table)[1] if drafts else {}
    unread = {name: values for name, values in cells.items() if name not in texts and ALIASES.get(name) not in _TEXTS}
    if REPORT in cells and not columns.keys() & set(_TEXTS):
        said += _other_references(table, cells[REPORT], unread, drafts)[:1]
    if has_ids and (ids := cells.get(column_name(columns.get(ID, ID)))):
        _refuse_other_ids(table, ids, {name: values for name, values in unread.items() if values is not ids}, drafts)
    if not has_ids and (shared := _shared_ids(table, unread, drafts)):
        has_ids, columns = True, {**columns, ID: shared}
        said.append(f"The column '{shared}' is read as the study_id, as the drafts have its ids.")
    if not has_ids and (name := next(filter(looks_like_id, table.columns), None)):
        said.append(f"The rows are numbered, as there is no study_id. To use '{name}', pass " + _naming(ID, name))
    settings = settings.model_copy(update={"columns": dict(columns)})
    data = load_data(table if has_ids else numbered(_without_blank_end(table)), settings, reports=reports, images=False)
    return replace(data, row_ids=not has_ids, problems=[*data.problems, *(Problem(text, error=False) for text in said)])


def _load(
    source: Source,
    settings: DataSettings,
    argument: str,
    drafts: Sequence[GivenDrafts],
    reading: Reading,
    reports: bool = True,
) -> Loaded:
    if _is_data_set(source, settings):
        return load_data(Path(source), settings, reports=reports, images=False)
    if settings.layout not in (None, MANIFEST):
        raise MrgError(f"The layout '{settings.layout}' reads a file or a folder. Give {argument} as a path.")
    table, columns = _open(source, settings, argument, reading)
    if argument == "train":  # The names were given for the data, and apply where this table has them too.
        columns = {ours: theirs for ours, theirs in columns.items() if column_name(theirs) in table.columns}
    return _read(table, columns, settings, drafts, reports)


def _with_training(data: Loaded, train: Loaded) -> Loaded:
    if data.split_seed is None and any(study.split == "train" for study in data.studies):
        raise MrgError("The data has a training split of its own. Leave out " + setting("train") + ".")
    studies = [study if data.split_seed is None else replace(study, split="test") for study in data.studies]
    added = [study if train.split_seed is None else replace(study, split="train") for study in train.studies]
    return replace(data, studies=studies, split_seed=None, training=[study for study in added if study.split != "test"])


def data_settings(keys: Mapping[str, Any]) -> DataSettings:
    """Check the keys of a recipe's `data`, as a program gives them in `settings`."""
    if unknown := [key for key in keys if key not in DataSettings.model_fields]:
        raise MrgError(f"settings has no key '{unknown[0]}'. {suggest(unknown[0], DataSettings.model_fields)}")
    try:
        return DataSettings(**keys)
    except ValidationError as error:
        faults = [f"{fault['loc'][0]}: {fault['msg']}." for fault in error.errors()]
        raise together("These settings will not do", faults) from error


def load_reports(
    source: Source, settings: DataSettings, events: Events, *, drafts: Sequence[GivenDrafts] = (), train: Source = None
) -> Loaded:
    """Read and check data without its images. A table without ids has its rows numbered from 1.

    drafts: those that it will be matched with. They show which column holds its ids, if none is called `study_id`.
    train: training reports, for data that has none.
    """

    def checked(data: Loaded, settings: DataSettings) -> Loaded:
        # A split that mrg drew says nothing of a plain list, and neither does its want of patients.
        splits = not (data.row_ids and data.split_seed is not None)
        report = check_data(data, events, images=False, splits=splits, settings=settings)
        return cast(Loaded, accept(report, settings, events, reports=splits))

    with events.task("Reading the data", 1), reading_in(settings.encoding, events) as reading:
        data = checked(_load(source, settings, "data", drafts, reading), settings)
        if train is None:
            return data
        kept = {"target", "split_reports", "skip_bad", *(() if is_folder(train) else ["columns"])}
        plain = DataSettings(**settings.model_dump(include=kept))
        return _with_training(data, checked(_load(train, plain, "train", (), reading), plain))


def load_every_study(source: Source, settings: DataSettings, events: Events) -> Loaded:
    """Read data as `load_reports` does, but unchecked, and with the studies that lack the target."""
    with events.task("Reading the data", 1), reading_in(settings.encoding, events) as reading:
        return _load(source, settings, "data", (), reading, reports=False)
