"""Summarising rating sheets once they are filled in."""

import json
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from mrg.comparison.sheet import ITEM, KEYS, RATING
from mrg.core.errors import MrgError, together
from mrg.core.io.cells import is_missing, plain, shown
from mrg.core.io.tables import read_table

FIGURES = ("mean", "min", "max", "median", "q1", "q3")


def _rating(text: str) -> float | None:
    if is_missing(text):
        return None
    # On a scale that ends at 10, a comma cannot be separating thousands.
    number = plain(text).replace(",", ".")
    if not re.fullmatch(r"\+?\d*\.?\d+([eE][+-]?\d+)?", number) or float(number) > 10:
        raise ValueError(f"the rating is {shown(text)}, but should be a number from 0 to 10, or blank.")
    return float(number)


def _read(path: Path) -> dict[str, float | None]:
    table = read_table(path, (ITEM, RATING))
    if missing := [name for name in (ITEM, RATING) if name not in table.columns]:
        raise MrgError(f"{path} is not a rating sheet: it lacks the column {' and '.join(missing)}.")
    ratings: dict[str, float | None] = {}
    problems = []
    for number, row in table:
        item = plain(row[ITEM]).lower()
        try:
            if not re.fullmatch(r"s[0-9a-f]{8}-\d+", item):
                raise ValueError(f"the item is {shown(row[ITEM])}. Restore it from the blank sheet, or delete the row.")
            if item in ratings:
                raise ValueError(f"the item {item} is repeated. Keep one, and give each rater a file of their own.")
            ratings[item] = _rating(row[RATING])
        except ValueError as error:
            problems.append(f"row {number}: {error}")
    if problems:
        raise together(f"The ratings in {path} cannot be used", problems)
    if all(rating is None for rating in ratings.values()):
        raise MrgError(f"{path} has no ratings yet. Fill in its column '{RATING}' with numbers from 0 to 10.")
    return ratings


def _key(out: Path, names: set[str]) -> dict[str, Any]:
    if len(names) > 1:
        raise MrgError(f"These ratings are of different sheets: {', '.join(sorted(names))}. Summarise each apart.")
    path = out / KEYS / f"{next(iter(names))}.json"
    if not path.is_file():
        raise MrgError(f"The sheet's key, {path}, is missing. Give --out the folder of the comparison that wrote it.")
    return dict(json.loads(path.read_bytes()))


def summarise_ratings(sheets: Sequence[Path], out: Path) -> dict[str, Any]:
    """The ratings of one sheet, by one or more raters, pooled for each system."""
    read = {path.resolve(): _read(path) for path in sheets}
    key = _key(out, {item.partition("-")[0] for ratings in read.values() for item in ratings})
    given: dict[str, list[float | None]] = {system: [] for system in key["systems"]}
    for path, ratings in read.items():
        if unknown := sorted(ratings.keys() - key["items"].keys()):
            raise MrgError(f"{path} has the item {unknown[0]}, which the blank sheet had not. Correct or delete it.")
        for item, systems in key["items"].items():
            for system in systems:
                given[system].append(ratings.get(item))
    summaries = []
    for system, all_ratings in given.items():
        rated = [rating for rating in all_ratings if rating is not None]
        figures = [float(np.mean(rated)), *np.percentile(rated, [0, 100, 50, 25, 75]).tolist()] if rated else [None] * 6
        counts = {"name": system, "rated": len(rated), "unrated": len(all_ratings) - len(rated)}
        summaries.append(counts | dict(zip(FIGURES, figures, strict=True)))
    paired = len({tuple(rating is None for rating in ratings) for ratings in given.values()}) == 1
    return {"synthetic": key["synthetic"], "raters": len(read), "same_studies": paired, "systems": summaries}
