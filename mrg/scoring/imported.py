"""Per-study scores that were computed elsewhere. They get intervals and paired tests, but no controls."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from mrg.core.contracts.dataset import Data
from mrg.core.contracts.metric import Metric, Scale
from mrg.core.contracts.reading import Reading
from mrg.core.contracts.study import Study
from mrg.core.data.layouts import Loaded
from mrg.core.defaults import DEFAULTS
from mrg.core.errors import MrgError, suggest, together
from mrg.core.io.cells import is_missing, plain, shown, whole_ids
from mrg.core.io.table_header import column_name
from mrg.core.messages import setting
from mrg.scoring.columns import (
    FRAME_INDEX,
    Columns,
    counts_rows,
    find_ids,
    is_fraction,
    is_prose,
    is_row_number,
    looks_like_id,
    names_positions,
    read_columns,
    seems_ids,
)
from mrg.scoring.intervals import Rows
from mrg.scoring.matching import Match, out_of_order
from mrg.scoring.numbers import decimal_marks, is_number, read_numbers
from mrg.scoring.sources import ID, REPORT, Source, open_source
from mrg.scoring.targets import Target

PREFIX = "imported/"
_NO_SCORE = re.compile(r"fold|seed|time|scored|synthetic|label:.*")
_PATIENT = re.compile(r"(patient|subject).?(id|no|number)?|mrn")
_FAILED = re.compile(r"#.{2,12}[!?]|[-+]?inf(inity)?", re.IGNORECASE)
"""What a spreadsheet or a program leaves where it could not compute a number."""
_FIGURE = re.compile(r"(?!.*\d[-/.:]\d+[-/.:]\d|\d+:\d)(?:[\w.]{1,12}\(|[^\w\s]{0,2} ?)-?\d.{0,30}")
"""A number with something around it, such as `3/5`, `<0.01`, `12 mm` or `tensor(0.5)`, and no date or time."""


@dataclass(frozen=True)
class ImportedScores:
    """One system's scores, each with a value for every study id."""

    values: dict[str, dict[str, float]]
    note: str
    """Where they came from, and how they were matched with the studies."""


class Imported(Metric):
    """Holds the place of imported scores, among a scorer's metrics. It scores no text, and so no control."""

    raw = True
    headline = None

    def __init__(self, systems: Collection[ImportedScores], lower_is_better: Collection[str]) -> None:
        seen: dict[str, list[float]] = {}
        for system in systems:
            for key, values in system.values.items():
                seen.setdefault(key, []).extend(values.values())
        lower = {PREFIX + column_name(name).removeprefix(PREFIX) for name in lower_is_better}
        if unknown := sorted(lower - seen.keys()):
            hint = suggest(unknown[0], seen)
            raise MrgError(setting("lower-is-better") + f": no imported score is '{unknown[0]}'. {hint}")
        lower |= {key for key in seen if re.search(DEFAULTS["lower_is_better"], key.removeprefix(PREFIX))}
        # Their true range is unknown, so the scale is one that holds the values.
        self.scores = {
            key: Scale(min(0.0, *values), max(1.0, *values), higher_is_better=key not in lower)
            for key, values in seen.items()
        }

    def statistics(self, reports: Sequence[str], references: Sequence[str]) -> Rows:
        return np.full((len(reports), len(self.scores)), np.nan)

    def fill(self, rows: Rows, imported: ImportedScores, studies: Sequence[Study]) -> None:
        """Write a system's imported scores into this metric's block of a scorer's statistics."""
        for column, key in enumerate(self.scores):
            if key in imported.values:
                rows[:, column] = [imported.values[key][study.id] for study in studies]

    def warnings_for(self, reports: Sequence[str], references: Sequence[str]) -> list[str]:
        lower = ", ".join(key for key, scale in self.scores.items() if not scale.higher_is_better)
        return [f"Imported scores have no controls. Higher counts as better{f', except for {lower}' if lower else ''}."]


def _is_score(name: str, cells: Sequence[str]) -> bool:
    """Whether a column is meant as numbers, even if some of its cells cannot be read."""
    names_rows = looks_like_id(name) or names_positions(name) or _PATIENT.fullmatch(name)
    if _NO_SCORE.fullmatch(name) or (names_rows and not any(map(is_fraction, cells))):
        return False
    filled = [cell for cell in cells if not (is_missing(cell) or _FAILED.fullmatch(cell))]
    codes = seems_ids(name, cells) or is_prose(cells)
    figures = sum(is_number(cell) or bool(not codes and _FIGURE.fullmatch(plain(cell))) for cell in filled)
    return 2 * figures >= len(filled) > 0


def _score_columns(columns: Columns, rows: Sequence[int], name: str) -> dict[str, list[float]]:
    """Read the columns that hold numbers. A gap in one is an error, or a system could skip its hard studies."""
    scores = {column: cells for column, cells in columns.items() if _is_score(column, cells)}
    marks = decimal_marks(cell for cells in scores.values() for cell in cells)
    numbers, problems = {}, []
    for column, cells in scores.items():
        values = read_numbers(cells, marks)
        numbers[column] = [value for value in values if isinstance(value, float)]
        bad = [entry for entry in zip(rows, cells, values, strict=True) if isinstance(entry[2], ValueError)]
        problems += [f"row {number}: {column} is {shown(cell)}, {reason}." for number, cell, reason in bad]
    if problems:
        heading = f"The scores in {name} need a plain number for every study. Mend these, or remove their column"
        raise together(heading, problems, most=10)
    if not numbers:
        raise MrgError(f"{name} has no column of numbers. Give a table with a header, and a column for each score.")
    return numbers


def _id_column(columns: Columns, ids: Sequence[str], name: str, *, row_ids: bool) -> str | None:
    """Find the column that names the drafts, or that seems to name others. None if the rows are at most numbered.

    row_ids: whether `ids` are only the numbers of rows, which a score may equal by chance.
    """
    if ID in columns and not counts_rows(columns[ID]):
        return ID
    candidates = {column: cells for column, cells in columns.items() if not row_ids or looks_like_id(column)}
    if (column := find_ids(candidates, [ids], name)) is None:
        seeming = (column for column, cells in columns.items() if seems_ids(column, cells) and not counts_rows(cells))
        return next(seeming, None)
    if is_row_number(column, columns[column]) and list(columns[column]) != list(ids):
        raise MrgError(
            f"The column '{column}' of {name} may hold study ids or only number the rows, and the drafts are in "
            "another order. If they are ids, call it study_id. If not, remove it."
        )
    return column


def _row_studies(cells: Sequence[str], column: str, study_of: Mapping[str, str], name: str) -> list[str]:
    """Return the study of each row, from its cell of ids. Each draft needs exactly one row."""
    whole = whole_ids(cells)
    keys = [whole.get(cell, cell) for cell in cells]
    if strays := list((Counter(keys) - Counter(list(study_of))) or (Counter(list(study_of)) - Counter(keys))):
        raise MrgError(
            f"{name} must have one row for each draft, but its column '{column}' differs at the study "
            f"{shown(strays[0])}. Give it the drafts' ids or, to match by order, none."
        )
    return [study_of[key] for key in keys]


def _check_reports(rows: Iterable[tuple[int, str, str]], match: Match, data: Data, target: Target, where: str) -> None:
    """Refuse a row whose report is neither its study's draft nor its reference. A row is its number, id and report."""
    references, drafts = {study.id: study.report for study in data.studies}, match.reports(target.section)
    for number, id, report in rows:
        texts = match.given.reports[match.keys[id]], drafts[id], references[id]
        if not any(target.same([report], [text]) for text in texts):
            raise MrgError(
                f"{where}, but the report in row {number} is neither the draft nor the reference of the study "
                f"{shown(id)}. These may be another system's scores, or in another order."
            )


def import_scores(source: Source, match: Match, data: Data, target: Target, reading: Reading) -> ImportedScores:
    """Read the per-study scores of a system's drafts: by an id column of any name, or else in the drafts' order."""
    table = open_source(source, "scores", reading=reading)
    (rows, columns), name = read_columns(table), str(table.path)
    if not rows:
        raise MrgError(f"{name} has no scores.")
    if numbers := [column for column in columns if is_number(column) and column != "0"]:  # pandas' name for no name.
        raise MrgError(
            f"{name} has the number {numbers[0]} as a column's name. Give it a header that names each score."
        )
    if REPORT in columns and all(map(is_number, filter(None, columns[REPORT]))):  # Bare numbers, in a list or by id.
        columns["score"] = columns.pop(REPORT)
    # Drafts with ids of their own are known by those, even where the references have none.
    study_of = {key if match.given.keyed else id: id for id, key in match.keys.items()}
    row_ids = isinstance(data, Loaded) and data.row_ids and not match.given.keyed
    if column := _id_column(columns, list(study_of), name, row_ids=row_ids):
        ids = _row_studies(columns.pop(column), column, study_of, name)
        how = "by id" if column == ID else f"by id (its column '{column}')"
    elif len(rows) == len(study_of):
        ids, how = list(match.keys), "by order"
    else:
        raise MrgError(
            f"{name} has {len(rows)} rows for {len(study_of)} drafts. Matching by order needs equal lengths."
        )
    if REPORT in columns:
        _check_reports(zip(rows, ids, columns[REPORT], strict=True), match, data, target, f"{name} was matched {how}")
        how += ", and its reports agree"
    by_id, drafts = {study.id: study for study in data.studies}, list(match.reports(target.section).values())
    scores = _score_columns(columns, rows, name)
    rest = {other: cells for other, cells in columns.items() if other not in scores}
    if not column and (reason := out_of_order(rest, [by_id[id] for id in ids], target, drafts)):
        raise MrgError(f"The rows of {name} cannot be matched with the drafts by order: {reason}. Add a study_id.")
    note = f"Scores were imported from {table.path.name}, matched with the drafts {how}."
    if unread := [other for other in rest if other not in (REPORT, FRAME_INDEX)]:
        note += f" Not read as scores: {', '.join(map(shown, unread[:20]))}{' and more' * (len(unread) > 20)}."
    return ImportedScores({PREFIX + key: dict(zip(ids, values, strict=True)) for key, values in scores.items()}, note)
