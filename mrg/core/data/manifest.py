"""Reading a manifest: a table with a row for each study, or for each image."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from mrg.core.contracts.dataset import Data, Problem
from mrg.core.contracts.study import Box, Study
from mrg.core.data.boxes import parse_boxes
from mrg.core.data.cohort_column import COHORT, cohort_name, says_verbatim
from mrg.core.data.views import view_name
from mrg.core.errors import MrgError, suggest, together
from mrg.core.io.cells import (
    is_missing,
    lists_findings,
    parse_flag,
    parse_id,
    parse_split,
    parse_state,
    parse_text,
    shown,
    whole_ids,
)
from mrg.core.io.table_header import BOX, LABEL, column_name, letters
from mrg.core.io.tables import Table
from mrg.core.io.times import Ambiguous, DateOrder, TimeColumn
from mrg.core.messages import setting

TEXTS = ("report", "findings", "impression", "indication")
COLUMNS = ("study_id", "patient_id", "time", "split", "images", "views", *TEXTS, "addendum", "scored", "synthetic")
ALIASES = {
    "image": "images",
    "view": "views",
    "finding": "findings",
    "impressions": "impression",
    "addenda": "addendum",
}
UNREAD_COLUMN = "unread column"
_TEXT, _IDENTIFYING = "column ", "identifying "
_NAMES_SOMEONE = re.compile(
    r"(patient|pat|pt|first|last|given|family|full|sur)?name|.*(physician|doctor|radiologist|referrer|signedby|author).*"
    r"|mrn|accession.*|.*(姓名|医生|医师|住院号|门诊号|检查号).*"
)
"""Matches the `letters` of the name of a column that holds names or record numbers."""
_YES_OR_NO = re.compile(r"(y|n|yes|no|true|false|\d(\.0)?|no addend(um|a)|无)[.。]?", re.IGNORECASE)
_LOOKALIKES = {
    "patient_id": r"(patient|pat|pt|subject|subj)(id|no|nr|num|number|#)?|pid|mrn",
    "time": r"(study|exam|acquisition|visit)?(date|datetime)|timestamp",
    "split": r"set|subset|partition",
    "addendum": r"(report)?addend(um|a)(text|body|\d)",
}
"""Patterns for the `letters` of a column's name."""


def match_columns(table: Table, renamed: Mapping[str, str]) -> dict[str, str]:
    """Map our name for each column that is read to the table's name for it."""
    matched, problems = {}, []
    for ours, theirs in renamed.items():
        ours, theirs = column_name(ours), column_name(theirs)
        if ours not in COLUMNS and not ours.startswith((LABEL, BOX)):
            problems.append(f"A manifest has no column '{ours}'. {suggest(ours, [*COLUMNS, 'label:NAME', 'box:NAME'])}")
        elif theirs not in table.columns:
            problems.append(f"The file has no column '{theirs}' to read as {ours}. {suggest(theirs, table.columns)}")
        matched[ours] = theirs
    if problems:
        raise together(f"The column names given for {table.path} do not fit", problems)
    # A column that lends the ids, as the image names often do, keeps its own meaning too.
    taken = {theirs for ours, theirs in matched.items() if ours != "study_id"}
    if "findings" in table.columns and lists_findings(row["findings"] for _, row in table):
        taken.add("findings")
    free = [name for name in table.columns if name not in taken]
    matched = {name: name for name in free if name in COLUMNS or name.startswith((LABEL, BOX))} | matched
    matched |= {ALIASES[name]: name for name in free if name in ALIASES and ALIASES[name] not in matched}
    for ours, theirs in matched.items():
        inner = [name for name in table.columns if name.startswith(f"{theirs}.")]
        if inner and any(row[theirs].startswith('{"') for _, row in table):
            raise MrgError(
                f"In {table.path}, '{theirs}' holds the fields {', '.join(inner[:20])}. Name the one that is the "
                f"{ours}, as in " + setting("column", {ours: inner[0]}) + "."
            )
    if prefix := min({LABEL, BOX} & matched.keys(), default=""):
        raise MrgError(f"{table.path} has a column '{prefix}' with no topic. Name it, as in '{prefix}effusion'.")
    if "study_id" not in matched:
        raise MrgError(
            f"{table.path} has no column study_id. Its columns are {', '.join(map(shown, table.columns[:20]))}. "
            "Rename one, or pass " + setting("column", {"study_id": "NAME"}) + "."
        )
    return matched


def _text_columns(table: Table, names: Sequence[str], matched: Mapping[str, str]) -> dict[str, str]:
    """Map the input that each of these columns becomes to the table's name for it."""
    for name in names:
        if name not in table.columns:
            raise MrgError(
                f"The recipe reads the column '{name}', which {table.path} lacks. {suggest(name, table.columns)}"
            )
        if meaning := next((ours for ours, theirs in matched.items() if theirs == name and _is_target(ours)), None):
            raise MrgError(f"The recipe reads the column '{name}' as an input, but that holds the target ({meaning}).")
    return {_TEXT + name: name for name in names}


def _is_target(column: str) -> bool:
    return column in ("report", "findings", "impression", "addendum") or column.startswith((LABEL, BOX))


def parse_addendum(text: str) -> str | None:
    """Read an addendum's cell, or None for one that only says whether there is any."""
    return None if is_missing(text.rstrip(".")) or _YES_OR_NO.fullmatch(text) else text


def _overlooked(table: Table, matched: Mapping[str, str]) -> list[str]:
    """Warn of unread columns that look like ones whose loss would change the results, such as a patient id."""
    return [
        f"The column '{name}' is not read. If it is the {ours}, pass " + setting("column", {ours: name}) + "."
        for ours, pattern in _LOOKALIKES.items()
        for name in table.columns
        if ours not in matched and name not in matched.values() and re.fullmatch(pattern, letters(name))
    ]


def read_manifest(
    table: Table, columns: Mapping[str, str], *, dates: DateOrder | None = None, texts: Sequence[str] = ()
) -> Data:
    """Read a manifest's studies. A bad row becomes one of the data's problems, so that all are listed at once.

    `columns` gives the file's own name for each of our columns that it calls something else. `texts` are further
    columns to read.
    """
    path = table.path
    matched = match_columns(table, columns)
    warnings = _overlooked(table, matched)
    matched |= {COHORT: COHORT} if COHORT in table.columns else {}
    matched |= _text_columns(table, texts, matched)
    matched |= {_IDENTIFYING + name: name for name in table.columns if _NAMES_SOMEONE.fullmatch(letters(name))}
    rows = [(number, [row[theirs] for theirs in matched.values()]) for number, row in table]
    # How an id or a date is meant depends on the rest of its column.
    seen: dict[str, set[str]] = {name: set() for name in ("study_id", "patient_id", "time")}
    for index, name in enumerate(matched):
        if name in seen:
            seen[name] = {cells[index] for _, cells in rows}
    if not seen["study_id"]:
        raise MrgError(f"{path} has a header but no studies.")
    reader = _Reader(path, matched, seen, dates)
    reader.problems += [Problem(text, origin=path.name, error=False) for text in warnings]
    for name in table.unread:
        if name in matched.values():
            message = (
                f"The column '{name}' holds bytes or arrays, such as embedded images, which are not read. "
                "Save images as files and give their paths, and store text as strings."
            )
            reader.problems.append(Problem(message, origin=path.name, error=False, kind=UNREAD_COLUMN))
    for number, cells in rows:
        reader.add(number, dict(zip(matched, cells, strict=True)))
    del rows  # A row for each image holds each report several times.
    return reader.finish()


@dataclass(slots=True)
class _Rows:
    """The values and images gathered so far from the rows of one study."""

    first: int
    values: dict[str, Any] = field(default_factory=dict)
    images: dict[str, str] = field(default_factory=dict)
    """Each image's view."""
    boxes: tuple[Box, ...] = ()
    identifiers: tuple[str, ...] = ()
    verbatim: bool = False

    @property
    def facts(self) -> int:
        return len(self.values) + len(self.images) + len(self.boxes)


class _Reader:
    """Joins a manifest's rows into studies, and collects their problems."""

    def __init__(self, path: Path, names: Mapping[str, str], seen: Mapping[str, set[str]], dates: DateOrder | None):
        self.problems: list[Problem] = []
        self._name, self._folder = path.name, path.absolute().parent
        self._studies: dict[str, _Rows] = {}
        self._whole_studies, self._whole_patients = whole_ids(seen["study_id"]), whole_ids(seen["patient_id"])
        self._times = TimeColumn([text for text in seen["time"] if not is_missing(text)], dates)
        self._ambiguous = self._synthetic = False
        self._cohorts: set[str] = set()
        self._labels = {name: name.removeprefix(LABEL) for name in names if name.startswith(LABEL)}
        self._boxed = [name for name in names if name.startswith(BOX)]
        self._texts = {name: name.removeprefix(_TEXT) for name in names if name.startswith(_TEXT)}
        self._texts |= {name: name for name in names if name == "addendum"}
        self._identifying = [name for name in names if name.startswith(_IDENTIFYING)]
        parsers: dict[str, Callable[[str], Any]] = {
            "patient_id": self._patient,
            "time": self._time,
            "split": parse_split,
            "scored": parse_flag,
            "synthetic": parse_flag,
            **dict.fromkeys([*TEXTS, *self._texts], parse_text),
            "addendum": parse_addendum,
            **dict.fromkeys(self._labels, parse_state),
        }
        self._parsers = {name: parse for name, parse in parsers.items() if name in names}

    def _patient(self, text: str) -> str | None:
        # Otherwise all who lack an id would be one patient, and each other's history.
        if is_missing(text) or text.lower() == "unknown":
            return None
        return parse_id(self._whole_patients.get(text, text))

    def _time(self, text: str) -> object:
        if isinstance(value := None if is_missing(text) else self._times[text], ValueError):
            raise value.with_traceback(None)
        return value

    def _note(self, number: int, study: str | None, message: str, error: bool = True) -> None:
        self.problems.append(Problem(message, study, f"{self._name} row {number}", error))

    def add(self, number: int, row: Mapping[str, str]) -> None:
        study = self._whole_studies.get(row["study_id"], row["study_id"])
        try:
            # R and SQL write a gap as a word. Rows that share one would join different patients' images.
            if not parse_id(study) or (is_missing(study) and study in self._studies):
                given = f"{shown(study)}, which marks a gap" if study else "empty"
                raise ValueError(f"is {given}. Every row needs one, also the further rows of a study.")
        except ValueError as error:
            self._note(number, f"(row {number})", f"study_id {error}")
            return
        rows = self._studies.setdefault(study, _Rows(number))
        if cohort := row.get(COHORT):
            self._cohorts.add(cohort)
            rows.verbatim = says_verbatim(cohort)
        problems_before, facts_before = len(self.problems), rows.facts
        for name, parse in self._parsers.items():
            try:
                value = parse(row[name]) if row[name] else None
            except Ambiguous as error:
                if not self._ambiguous:
                    self._note(number, None, f"{name} " + error.args[0])
                self._ambiguous = True
            except ValueError as error:
                self._note(number, study, f"{name} {error}")
            else:
                if name == "synthetic":
                    self._synthetic |= bool(value)
                elif value is not None and rows.values.setdefault(name, value) != value:
                    message = f"The study {shown(study)} has another {name} in an earlier row (from row {rows.first})."
                    self._note(number, study, f"{message} Make them agree, or give each study its own id.")
        self._add_images(number, study, rows, row)
        rows.identifiers += tuple(row[name] for name in self._identifying if row[name] not in ("", *rows.identifiers))
        if number != rows.first and rows.facts == facts_before and len(self.problems) == problems_before:
            message = f"This row adds nothing to the study {shown(study)} in the columns that are read."
            self._note(number, study, f"{message} The study is read once.", error=False)

    def _add_images(self, number: int, study: str, rows: _Rows, row: Mapping[str, str]) -> None:
        images = [part.strip().strip('"') for part in row.get("images", "").replace("\\", "/").split("|")]
        views = list(map(view_name, row.get("views", "").split("|")))
        uneven = len(views) < len(images) - (not images[-1]) or any(views[len(images) :])
        if uneven and any(views) and (named := sum(not is_missing(image) for image in images)):
            self._note(number, study, f"There are {named} images but {len(views)} views. Give one for each.")
            views = []
        for image, view in zip(images, views + [""] * len(images), strict=False):
            if is_missing(image):
                continue
            known = rows.images[image] = rows.images.get(image) or view
            if view and view != known:
                self._note(number, study, f"The image {shown(image)} is given as both {known} and {view}.")
        for name in (name for name in self._boxed if not is_missing(row[name].strip("| "))):
            try:
                paths = [self._folder / image for image in images if not is_missing(image)]
                rows.boxes = tuple(dict.fromkeys([*rows.boxes, *parse_boxes(row[name], name.removeprefix(BOX), paths)]))
            except ValueError as error:
                self._note(number, study, f"{name} {error}")

    def finish(self) -> Data:
        patients = {rows.values.get("patient_id") for rows in self._studies.values()}
        if None in patients and len(patients) > 1:
            lacking = [rows.first for rows in self._studies.values() if "patient_id" not in rows.values]
            message = f"A study without a patient_id counts as a patient of its own. There are {len(lacking):,}."
            self._note(lacking[0], None, message, error=False)
        studies = [
            Study(
                id=study,
                # A study with no patient must not join the patient who happens to have its number.
                patient=rows.values.get("patient_id") or (f"study {study}" if study in patients else study),
                images=tuple(self._folder / image for image in rows.images),
                views=tuple(rows.images.values()) if any(rows.images.values()) else (),
                time=rows.values.get("time"),
                split=rows.values.get("split"),
                labels={topic: rows.values[name] for name, topic in self._labels.items() if name in rows.values},
                scored=rows.values.get("scored", True),
                origin=f"{self._name} row {rows.first}",
                identifiers=rows.identifiers,
                verbatim=rows.verbatim,
                boxes=rows.boxes,
                columns={column: rows.values.get(name, "") for name, column in self._texts.items()},
                **{name: rows.values.get(name, "") for name in TEXTS},
            )
            for study, rows in self._studies.items()
        ]
        cohort = cohort_name([cell for cell in self._cohorts if not is_missing(cell)], len(studies))
        return Data(studies, [], self.problems, tuple(self._labels.values()), self._synthetic, cohort)
