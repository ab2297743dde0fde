"""The manifest's columns, and which column of a user's table stands for each."""

import re
from collections.abc import Mapping

from mrg.core.errors import MrgError, suggest, together
from mrg.core.io.cells import shown
from mrg.core.io.header import LABEL, column_name, letters
from mrg.core.io.tables import Table

TEXTS = ("report", "findings", "impression", "indication")
COLUMNS = ("study_id", "patient_id", "time", "split", "images", "views", *TEXTS, "scored", "synthetic")
ALIASES = {"image": "images", "view": "views", "finding": "findings", "impressions": "impression"}
_LOOKALIKES = {
    "patient_id": r"(patient|pat|pt|subject|subj)(id|no|nr|num|number|#)?|pid|mrn",
    "time": r"(study|exam|acquisition|visit)?(date|datetime)|timestamp",
    "split": r"set|subset|partition",
}
"""Patterns for the `letters` of a column's name."""


def match_columns(table: Table, renamed: Mapping[str, str]) -> dict[str, str]:
    """Our name for each column that is read, and the table's."""
    matched, problems = {}, []
    for ours, theirs in renamed.items():
        ours, theirs = column_name(ours), column_name(theirs)
        if ours not in COLUMNS and not ours.startswith(LABEL):
            problems.append(f"A manifest has no column '{ours}'. {suggest(ours, [*COLUMNS, 'label:NAME'])}")
        elif theirs not in table.columns:
            problems.append(f"The file has no column '{theirs}' to read as {ours}. {suggest(theirs, table.columns)}")
        matched[ours] = theirs
    if problems:
        raise together(f"The column names given for {table.path} do not fit", problems)
    # A column that lends the ids, as the image names often do, keeps its own meaning too.
    taken = {theirs for ours, theirs in matched.items() if ours != "study_id"}
    free = [name for name in table.columns if name not in taken]
    matched = {name: name for name in free if name in COLUMNS or name.startswith(LABEL)} | matched
    matched |= {ALIASES[name]: name for name in free if name in ALIASES and ALIASES[name] not in matched}
    if LABEL in matched:
        raise MrgError(f"{table.path} has a column '{LABEL}' with no topic. Name it, as in 'label:effusion'.")
    if "study_id" not in matched:
        raise MrgError(
            f"{table.path} has no column study_id. Its columns are {', '.join(map(shown, table.columns[:20]))}. "
            "Rename one, or pass --column study_id=NAME."
        )
    return matched


def overlooked(table: Table, matched: Mapping[str, str]) -> list[str]:
    """Warnings of columns that look like optional ones, whose loss would quietly change the split or the history."""
    return [
        f"The column '{name}' is not read. If it is the {ours}, pass --column {ours}={name}."
        for ours, pattern in _LOOKALIKES.items()
        for name in table.columns
        if ours not in matched and name not in matched.values() and re.fullmatch(pattern, letters(name))
    ]
