"""Dividing studies into subgroups by a column of their table, and scoring each beside its own controls."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import compress, pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mrg.core.contracts.reading import Reading
from mrg.core.contracts.study import Study
from mrg.core.data.layouts import MANIFEST, Loaded, open_manifest
from mrg.core.data.manifest import ALIASES, COLUMNS, TEXTS, match_columns
from mrg.core.data.settings import DataSettings
from mrg.core.errors import MrgError, suggest
from mrg.core.evaluation.controls import SHUFFLES, shuffles
from mrg.core.io.cells import is_missing, plain, shown, whole_ids
from mrg.core.io.table_header import LABEL, column_name
from mrg.core.messages import setting
from mrg.scoring.intervals import Rows
from mrg.scoring.judging import few_patients, unbeaten_controls
from mrg.scoring.numbers import is_number, read_numbers
from mrg.scoring.scorer import Scorer
from mrg.scoring.sources import Source, is_folder, open_source

MISSING = "(missing)"
_FIGURES = re.compile(r"[^%]*\d[^%]*")
"""Cells that may be numbers. `true` and `50%` stay text: as 1 and 0.5 they would not be what the user sees."""
_MOST_GROUPS, _MOST_NUMBERS = 50, 10
"""A column with more distinct numbers than the second is cut at its quartiles."""


@dataclass(frozen=True)
class Grouping:
    """The subgroups of one column."""

    column: str
    groups: Mapping[str, NDArray[np.bool_]]
    """For each value or band, which of the studies have it."""

    def among(self, kept: NDArray[np.bool_]) -> "Grouping":
        """Return the subgroups of the studies that are `kept`."""
        return Grouping(self.column, {value: has[kept] for value, has in self.groups.items() if has[kept].any()})


def _cells_of_table(source: Source, settings: DataSettings, name: str) -> dict[str, str]:
    """Read one column of a manifest, by study id. The values of a study's several rows are joined."""
    reading, others = Reading(settings.encoding), [*COLUMNS, *ALIASES, *settings.columns.values(), name]
    if is_folder(source):
        table = open_manifest(source, settings, reading)
    else:
        table = open_source(source, "data", others=others, reading=reading)
    matched = match_columns(table, settings.columns)
    if (column := name if name in table.columns else matched.get(name)) is None:
        raise MrgError(setting("by") + f": {table.path} has no column '{name}'. {suggest(name, table.columns)}")
    if column in {matched.get(text) for text in TEXTS}:
        raise MrgError(setting("by") + f": the column '{name}' holds patients' texts, which results do not quote.")
    rows = [(row[matched["study_id"]], row[column]) for _, row in table]
    ids, values = whole_ids({id for id, _ in rows}), dict[str, set[str]]()
    for id, cell in rows:
        values.setdefault(ids.get(id, id), set()).update(() if is_missing(cell) else [cell])
    return {id: " + ".join(sorted(cells)) for id, cells in values.items()}


def _cells_of_layout(data: Loaded, name: str) -> dict[str, str]:
    """Return a label, the views or a further column of a data set's studies, by study id."""
    labels = {column_name(LABEL + label): label for label in data.label_names}
    if name in labels:
        return {s.id: s.labels[labels[name]].name.lower() for s in data.studies if labels[name] in s.labels}
    if name == "views":
        return {study.id: " + ".join(sorted(set(filter(None, study.views)))) for study in data.studies}
    if name not in (known := {column for study in data.studies for column in study.columns}):
        hint = suggest(name, ["views", *sorted(known), *labels])
        raise MrgError(setting("by") + f": the layout '{data.layout}' has no column '{name}'. {hint}")
    return {study.id: study.columns.get(name, "") for study in data.studies}


def _is_number(cell: str) -> bool:
    """Tell whether a cell is a number, or an age in years as DICOM writes it."""
    return bool(_FIGURES.fullmatch(plain(cell))) and is_number(cell.removesuffix("Y"))


def _numbers(column: str, cells: Sequence[str]) -> list[float | None]:
    """Read a column of numbers and gaps. One that may have either decimal mark is an error."""
    values = read_numbers([cell.removesuffix("Y") for cell in cells])
    for cell, value in zip(cells, values, strict=True):
        if cell and isinstance(value, ValueError):
            cause = f"in the column '{column}', {shown(cell)} may mark thousands or decimals."
            raise MrgError(setting("by") + f": {cause} Write its numbers with decimal points, and no commas.")
    return [value if isinstance(value, float) else None for value in values]


def _spelling(cell: str) -> str:
    """Drop what does not tell groups apart: case, spacing, a closing period and the Unicode form."""
    return " ".join(plain(cell).casefold().split()).removesuffix(".") or cell


def _banded(numbers: Sequence[float | None], edges: Sequence[float]) -> dict[str, NDArray[np.bool_]]:
    values = np.array([np.nan if number is None else number for number in numbers])
    names = [f"under {edges[0]:g}", *(f"{a:g} to under {b:g}" for a, b in pairwise(edges)), f"{edges[-1]:g} and over"]
    bounds = pairwise([-np.inf, *edges, np.inf])
    return {name: (low <= values) & (values < high) for name, (low, high) in zip(names, bounds, strict=True)}


def _grouped(column: str, cells: Sequence[str], edges: Sequence[float]) -> dict[str, NDArray[np.bool_]]:
    if (stray := next((cell for cell in cells if cell and not _is_number(cell)), None)) is None:
        numbers = _numbers(column, cells)
        distinct = sorted({number for number in numbers if number is not None})
        if not edges and len(distinct) > _MOST_NUMBERS:
            quartiles = np.quantile([n for n in numbers if n is not None], [0.25, 0.5, 0.75], method="higher")
            edges = sorted(set(quartiles.tolist()))
        if edges:
            return _banded(numbers, edges)
        return {f"{value:.15g}": np.array([number == value for number in numbers]) for value in distinct}
    keys = list(map(_spelling, cells))
    # Of a group's spellings, the commonest names it.
    names = {_spelling(cell): cell for cell, _ in reversed(Counter(filter(None, cells)).most_common())}
    if edges or (len(names) > _MOST_GROUPS and 2 * sum(map(_is_number, names.values())) > len(names)):
        raise MrgError(setting("by") + f": bands need numbers, and the column '{column}' has '{stray[:40]}'.")
    if len(names) > _MOST_GROUPS:
        raise MrgError(
            setting("by") + f": the column '{column}' has {len(names):,} values, and the limit is {_MOST_GROUPS}. "
            "Add a coarser column to the table."
        )
    return {names[key]: np.array(keys) == key for key in sorted(names)}


def _parsed(asked: str) -> tuple[str, list[float]]:
    """Read `COLUMN`, or `COLUMN:EDGE,EDGE`. A name may have a colon of its own, as `label:effusion` does."""
    name, colon, rest = asked.rpartition(":")
    edges = [edge.strip() for edge in rest.split(",")]
    if not (colon and all(map(_is_number, edges))):
        return column_name(asked), []
    return column_name(name), sorted({edge for edge in _numbers(name, edges) if edge is not None})


def read_groupings(
    asked: Sequence[str], source: Source, data: Loaded, settings: DataSettings, studies: Sequence[Study]
) -> list[Grouping]:
    """Divide `studies` by each column that is asked for, as `COLUMN` or as `COLUMN:EDGE,EDGE` for bands of numbers."""
    groupings = {}
    for column, edges in map(_parsed, asked):
        if column in groupings:
            raise MrgError(setting("by") + f" names the column '{column}' twice.")
        is_table = data.layout == MANIFEST
        by_id = _cells_of_table(source, settings, column) if is_table else _cells_of_layout(data, column)
        cells = [by_id.get(study.id, "") for study in studies]
        groups = _grouped(column, cells, edges) | {MISSING: np.array([not cell for cell in cells])}
        groupings[column] = Grouping(column, {name: kept for name, kept in groups.items() if kept.any()})
    return list(groupings.values())


def _shuffled_within(scorer: Scorer, reports: Sequence[str], grouping: Grouping) -> Rows:
    """Return the statistics of drafts that are shuffled within their subgroups, whose own styles earn nothing then."""
    rounds = np.empty((SHUFFLES, len(reports)), object)
    for kept in grouping.groups.values():
        rounds[:, kept] = np.array(shuffles(list(compress(reports, kept))), object)
    return np.concatenate([scorer.statistics(order.tolist()) for order in rounds])


def score_subgroups(scorer: Scorer, reports: Sequence[str], rows: Rows, grouping: Grouping) -> list[dict[str, Any]]:
    """Return each subgroup's size, scores, controls and warnings. One of a single patient has no scores."""
    shuffled, results = _shuffled_within(scorer, reports, grouping), []
    for value, kept in grouping.groups.items():
        patients = len(set(compress(scorer.patients, kept)))
        result: dict[str, Any] = {"value": value, "studies": int(kept.sum()), "patients": patients, "scores": None}
        warnings = list(few_patients(patients))
        if patients > 1:
            result |= (standing := scorer.standing([rows], [shuffled], kept)).as_json()
            warnings += unbeaten_controls(standing.system.scores, standing.leads, scorer.headlines)
        results.append(result | {"warnings": list(map(str, warnings))})
    return results
