"""Per-study scores that were computed elsewhere. They get intervals and paired tests, but no controls."""

import math
import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from mrg.core.contracts.metric import Metric, Scale
from mrg.core.contracts.study import Study
from mrg.core.data.sources import ID, Source, looks_like_id, open_source
from mrg.core.defaults import DEFAULTS
from mrg.core.errors import MrgError, suggest, together
from mrg.core.evaluation.protocol import prepare
from mrg.core.io.cells import is_missing, plain, shown, whole_ids
from mrg.core.io.header import column_name, letters

PREFIX = "imported/"
_NO_SCORE = re.compile(r"index|unnamed.*|level_\d+|row|fold|seed|time|scored|synthetic|label:.*")


@dataclass(frozen=True)
class ImportedScores:
    """One system's scores, each with a value for every study id."""

    values: dict[str, dict[str, float]]
    note: str
    """Where they came from, and how they were matched with the studies."""

    def of(self, studies: Sequence[Study]) -> dict[str, list[float]]:
        return {key: [values[study.id] for study in studies] for key, values in self.values.items()}


class Imported(Metric):
    """Holds the place of imported scores in a scorer. It cannot score other texts, such as the controls."""

    raw = True
    headline = None

    def __init__(self, systems: Collection[ImportedScores], lower_is_better: Collection[str]) -> None:
        seen: dict[str, list[float]] = {}
        for system in systems:
            for key, values in system.values.items():
                seen.setdefault(key, []).extend(values.values())
        lower = {PREFIX + column_name(name).removeprefix(PREFIX) for name in lower_is_better}
        if unknown := sorted(lower - seen.keys()):
            raise MrgError(f"--lower-is-better: no imported score is '{unknown[0]}'. {suggest(unknown[0], seen)}")
        lower |= {key for key in seen if re.search(DEFAULTS["lower_is_better"], key.removeprefix(PREFIX))}
        # Their true range is unknown, so the scale is one that holds the values.
        self.scores = {
            key: Scale(min(0.0, *values), max(1.0, *values), higher_is_better=key not in lower)
            for key, values in seen.items()
        }

    def statistics(self, reports: Sequence[str], references: Sequence[str]) -> NDArray[np.float64]:
        return self.rows_of({}, len(reports))

    def rows_of(self, values: Mapping[str, Sequence[float]], studies: int) -> NDArray[np.float64]:
        return np.column_stack([values.get(key, [math.nan] * studies) for key in self.scores])

    def warnings_for(self, reports: Sequence[str], references: Sequence[str]) -> list[str]:
        lower = ", ".join(key for key, scale in self.scores.items() if not scale.higher_is_better)
        return [f"Imported scores have no controls. Higher counts as better{f', except for {lower}' if lower else ''}."]


def _number(cell: str) -> float:
    """Read a finite number, with a decimal point or comma. Anything else gives NaN."""
    try:
        value = float(plain(cell).replace(",", "."))
    except ValueError:
        return math.nan
    return value if math.isfinite(value) else math.nan


def _score_columns(rows: Sequence[tuple[int, Mapping[str, str]]], name: str) -> dict[str, list[float]]:
    """Read the columns that hold numbers. A gap in one is an error, or a system could skip its hard studies."""
    found, problems = {}, []
    for column in rows[0][1]:
        if looks_like_id(column) or _NO_SCORE.fullmatch(column):
            continue
        values = [_number(row[column]) for _, row in rows]
        bad = [(number, row[column]) for (number, row), value in zip(rows, values, strict=True) if math.isnan(value)]
        if sum(not is_missing(cell) for _, cell in bad) < len(values) - len(bad):
            found[PREFIX + column] = values
            problems += [f"row {number}: {column} is {shown(cell)}, not a number." for number, cell in bad]
    if problems:
        raise together(f"The scores in {name} need a value for every study", problems, most=10)
    if not found:
        raise MrgError(f"{name} has no column of numbers. Give a table with a header, and a column for each score.")
    return found


def _study_ids(given: Sequence[str] | None, count: int, ids: Sequence[str], name: str) -> Sequence[str] | None:
    """Return each row's study, or None if the rows are only numbered, and so follow the order of the drafts."""
    if given is not None and sorted(given) == sorted(ids):
        return given
    if given is not None and list(given) not in [[str(n + first) for n in range(count)] for first in (0, 1)]:
        strays = list((Counter(given) - Counter(ids)) or (Counter(ids) - Counter(given)))
        raise MrgError(f"{name} must have one row for each draft, but differs at the study {shown(strays[0])}.")
    if count != len(ids):
        raise MrgError(f"{name} has {count} rows for {len(ids)} drafts. Matching by order needs equal lengths.")
    return None


def import_scores(source: Source, drafts: Mapping[str, str], studies: Sequence[Study], argument: str) -> ImportedScores:
    """Read the per-study scores of `drafts`, which are by study id and in the order of their own file."""
    table = open_source(source, argument)
    rows, name = list(table), str(table.path)
    if not rows:
        raise MrgError(f"{name} has no scores.")
    named = [column for column in table.columns if letters(column) in ("studyid", "id", "imageid", "uid")]
    given = None
    if named:
        cells = [row[ID if ID in named else named[0]] for _, row in rows]
        whole = whole_ids(cells)
        given = [whole.get(cell, cell) for cell in cells]
    by_id = _study_ids(given, len(rows), list(drafts), name)
    ids, how = by_id or list(drafts), "by id" if by_id else "by order"
    if "report" in table.columns:
        references = {study.id: study.report for study in studies}
        for id, (number, row) in zip(ids, rows, strict=True):
            if prepare(row["report"]) not in (prepare(drafts[id]), prepare(references.get(id, ""))):
                raise MrgError(
                    f"{name} row {number} was matched {how} with the study {shown(id)}, but its report is neither that "
                    "study's draft nor its reference. These may be another system's scores, or in another order."
                )
        how += ", and its reports agree"
    values = {key: dict(zip(ids, column, strict=True)) for key, column in _score_columns(rows, name).items()}
    return ImportedScores(values, f"Scores were imported from {table.path.name}, matched with the drafts {how}.")
