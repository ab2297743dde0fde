"""Finding the study of each draft: by an id column of any name, or by order where nothing speaks against that."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from mrg.core.contracts.study import Study
from mrg.core.data.layouts import Loaded
from mrg.core.errors import MrgError
from mrg.core.io.cells import shown
from mrg.core.messages import setting
from mrg.core.text import counted
from mrg.scoring.alignment import SPLITS, scored_ids
from mrg.scoring.columns import (
    FRAME_INDEX,
    Columns,
    counts_rows,
    find_ids,
    is_prose,
    is_row_number,
    looks_like_id,
    seems_ids,
)
from mrg.scoring.predictions import GivenDrafts
from mrg.scoring.sources import ID, is_file
from mrg.scoring.targets import Target

_FIELD_END = re.compile(r"[\s,;|:]+")


@dataclass(frozen=True)
class Match:
    """A system's drafts, and which of them is each study's."""

    given: GivenDrafts
    keys: dict[str, str]
    """For each study id, the key of its draft in `given`, in the order of the drafts."""
    by_order: bool = False
    warnings: Sequence[str] = ()

    @classmethod
    def by_id(cls, given: GivenDrafts, warnings: Sequence[str] = ()) -> "Match":
        """Match drafts whose keys are the study ids."""
        return cls(given, {id: id for id in given.reports}, warnings=warnings)

    def reports(self, section: str) -> dict[str, str]:
        """Return the drafts by study id, for references of this section."""
        texts = self.given.texts(section)
        return {id: texts[key] for id, key in self.keys.items()}


def out_of_order(columns: Columns, studies: Sequence[Study], target: Target, drafts: Sequence[str] = ()) -> str | None:
    """Say which column shows that a table's rows are not in the order of `studies`, if one does.

    drafts: those of the studies, where the table may repeat them.
    """

    def words(texts: Iterable[str]) -> list[str]:
        return list(map(target.words, texts))

    texts = {name: words(cells) for name, cells in columns.items() if is_prose(cells)}
    known = {"references": words(study.report for study in studies), "drafts": words(drafts)} if texts else {}
    # Drafts that repeat would agree in other orders too.
    if any(
        values == known["references"] or (values == known["drafts"] and len(set(values)) == len(values))
        for values in texts.values()
    ):
        return None
    known["patients"] = [study.patient for study in studies]
    for name, cells in columns.items():
        if counts_rows(cells, in_order=False):
            if name != FRAME_INDEX and not counts_rows(cells):
                return f"its column '{name}' numbers them in another order"
            continue
        values = texts.get(name, list(cells))
        for what, expected in known.items():
            if values != expected and Counter(values) == Counter(expected):
                return f"its column '{name}' has the {what} in another order"
    return None


def _orders(data: Loaded, split: str | None) -> dict[str, list[str]]:
    """List the runs of studies that drafts in order may be for, each under its description."""
    own_split = data.split_seed is None
    splits = [split] if split else ["test", "all"] if own_split else ["all"]
    ids = {name: scored_ids(data, name) for name in splits}
    if data.row_ids and "all" in ids:
        # A row that was left out keeps its place, or every later draft would meet the wrong reference.
        rows = filter(str.isdecimal, _every_id(data))
        ids["all"] = [str(number) for number in range(1, max(map(int, rows)) + 1)]
    return {
        "the data" if name == "all" else f"the split '{name}'": ordered
        for name, ordered in ids.items()
        if ordered or split
    }


def _every_id(data: Loaded) -> list[str]:
    return [study.id for study in data.studies] + [left_out.id for left_out in data.excluded]


def _id_column(given: GivenDrafts, data: Loaded) -> str | None:
    """Find the column of ids in drafts that have no `study_id`. One that has other ids than the data's is an error."""
    seeming = [name for name, cells in given.unread.items() if seems_ids(name, cells)]
    if data.row_ids:
        return next((name for name in seeming if looks_like_id(name)), None)
    lists = [_every_id(data), *(scored_ids(data, split) for split in SPLITS)]
    column = find_ids(given.unread, lists, given.name)
    if column and is_row_number(column, given.unread[column]):
        if list(given.unread[column]) not in lists:
            raise MrgError(
                f"The column '{column}' of {given.name} may hold study ids or only number the rows, and the data is in "
                "another order. If they are ids, pass "
                + setting("prediction-column", {"study_id": column})
                + ". If not, remove it."
            )
    elif seeming and not column:
        raise MrgError(
            f"The column '{seeming[0]}' of {given.name} seems to hold ids, such as {shown(given.unread[seeming[0]][0])}"
            f", but the data's are others, such as {shown(data.studies[0].id)}. Give both sides the same ids, with "
            + setting("column", {"study_id": "NAME"})
            + " if the data has them in another column. To match by order, remove the column."
        )
    return column


def _refuse_ids_in_texts(given: GivenDrafts, data: Loaded) -> None:
    """Refuse lines such as `s1: The lungs are clear.`, whose ids would be scored as words."""
    ids = set() if data.row_ids else set(_every_id(data))
    fields = [_FIELD_END.split(text) for text in given.reports.values()]
    for end, place in ((0, "begin"), (-1, "end")):
        if 2 * len(ids & {words[end].strip("\"'[]()") for words in fields if len(words) > 1}) > max(len(fields), 2):
            raise MrgError(
                f"The drafts in {given.name} {place} with study ids. Give a table with the columns study_id and report."
            )


def _in_order(given: GivenDrafts, data: Loaded, split: str | None, target: Target) -> Match:
    keys, orders = list(given.reports), _orders(data, split)
    # Blank lines at the end of a file are empty drafts only as far as the studies reach.
    fewest = len(keys)
    while is_file(given.name) and not given.keyed and fewest and not given.reports[keys[fewest - 1]]:
        fewest -= 1
    studies = {study.id: study for study in data.studies if study.scored}
    for wanted, ids in orders.items():
        if not fewest <= len(ids) <= len(keys):
            continue
        kept = [row for row, id in enumerate(ids) if id in studies]
        columns = {**given.unread, **({ID: keys} if given.keyed else {})}
        columns = {name: [cells[row] for row in kept] for name, cells in columns.items()}
        ordered = [studies[ids[row]] for row in kept]
        reason = out_of_order(columns, ordered, target)
        # Drafts that are the references in their order are `check_sides`' to judge.
        if reason and not target.same([given.reports[keys[row]] for row in kept], [study.report for study in ordered]):
            raise MrgError(
                f"The rows of {given.name} cannot be matched with {wanted} by order: {reason}. Give both sides a "
                "column study_id."
            )
        said = f"The drafts in {Path(given.name).name} were matched with {wanted} by order, not by study id."
        if skipped := len(ids) - len(kept):
            said += f" Left out, as their rows have no reference to score: {skipped}."
        return Match(given, {ids[row]: keys[row] for row in kept}, True, [said])
    lengths = " and ".join(f"{wanted} has {counted(len(ids), 'study', 'studies')}" for wanted, ids in orders.items())
    raise MrgError(
        f"{given.name} has {counted(len(keys), 'draft')}, but {lengths or 'the data has no study to score'}. "
        "Without study ids on both sides they are matched by order, which needs equal lengths."
    )


def match_drafts(given: GivenDrafts, data: Loaded, target: Target, split: str | None = None) -> Match:
    """Match drafts with the data's studies by id. Where either side has no ids, they are matched by order."""
    said = []
    if not given.keyed and (column := _id_column(given, data)):
        given = given.keyed_by(column)
        said.append(f"The drafts in {Path(given.name).name} were matched by id (its column '{column}').")
    if given.keyed and (not data.row_ids or given.reports.keys() == {study.id for study in data.studies}):
        return Match.by_id(given, said)
    _refuse_ids_in_texts(given, data)
    return _in_order(given, data, split, target)
