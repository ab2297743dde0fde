"""Blinded ratings of drafts from 0 to 10: writing the sheet and its key, and summarising filled-in sheets."""

import csv
import hashlib
import json
import random
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from mrg.core.contracts.reading import Reading
from mrg.core.contracts.study import Study
from mrg.core.errors import MrgError, together
from mrg.core.files import replacing, write_json
from mrg.core.io.cells import is_missing, plain, shown
from mrg.core.io.tables import protect, read_table

SHEETS, KEYS = "rating-sheets", "rating-keys"
ITEM, RATING = "item", "rating"


def write_sheet(
    out: Path, studies: Sequence[Study], drafts: Mapping[str, Sequence[str]], count: int, synthetic: bool
) -> Path:
    """Write a blinded rating sheet and its key.

    Sheet and key are named after their content, so no comparison replaces one that may be with a rater.
    """
    chosen = random.Random(0).sample(range(len(studies)), min(count, len(studies)))
    content = [[studies[i].id, studies[i].report, {name: drafts[name][i] for name in sorted(drafts)}] for i in chosen]
    # The letter keeps a spreadsheet from taking the name for a number.
    name = f"s{hashlib.sha256(json.dumps(content).encode()).hexdigest()[:8]}"
    generator, note = random.Random(name), {"note": "SYNTHETIC"} if synthetic else {}
    rows: list[dict[str, str]] = []
    items = {}
    for index in chosen:
        study, authors = studies[index], defaultdict(list)
        for system in sorted(drafts):
            authors[drafts[system][index]].append(system)  # One text gets one rating, whoever wrote it.
        for text in generator.sample(list(authors), len(authors)):
            item = f"{name}-{len(rows) + 1}"
            items[item] = authors[text]
            shown = {"study_id": study.id, "images": "|".join(map(str, study.images)), "reference": study.report}
            rows.append({ITEM: item, **shown, "draft": text, RATING: "", **note})

    sheet, key = out / SHEETS / f"{name}.csv", out / KEYS / f"{name}.json"
    if not key.exists():
        write_json(key, {"synthetic": synthetic, "systems": list(drafts), "items": items})
    if not sheet.exists():
        # Without a byte order mark, Excel misreads all that is not ASCII.
        with replacing(sheet) as scratch, scratch.open("w", encoding="utf-8-sig", newline="") as file:
            csv.writer(file).writerows([list(rows[0]), *(map(protect, row.values()) for row in rows)])
    return sheet


FIGURES = ("mean", "min", "max", "median", "q1", "q3")


def _rating(text: str) -> float | None:
    if is_missing(text):
        return None
    # On a scale that ends at 10, a comma cannot be separating thousands.
    number = plain(text).replace(",", ".")
    if not re.fullmatch(r"\+?\d*\.?\d+([eE][+-]?\d+)?", number) or float(number) > 10:
        raise ValueError(f"the rating is {shown(text)}, but should be a number from 0 to 10, or blank.")
    return float(number)


def _read(path: Path, reading: Reading) -> dict[str, float | None]:
    table = read_table(path, (ITEM, RATING), reading=reading)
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


def summarise_ratings(sheets: Sequence[Path], out: Path, reading: Reading) -> dict[str, Any]:
    """Pool the ratings of one sheet, by one or more raters, for each system."""
    read = {path.resolve(): _read(path, reading) for path in sheets}
    key = _key(out, {item.partition("-")[0] for ratings in read.values() for item in ratings})
    by_system: dict[str, list[float | None]] = {system: [] for system in key["systems"]}
    for path, ratings in read.items():
        if unknown := sorted(ratings.keys() - key["items"].keys()):
            raise MrgError(f"{path} has the item {unknown[0]}, which the blank sheet had not. Correct or delete it.")
        for item, systems in key["items"].items():
            for system in systems:
                by_system[system].append(ratings.get(item))
    summaries = []
    for system, all_ratings in by_system.items():
        rated = [rating for rating in all_ratings if rating is not None]
        figures = [float(np.mean(rated)), *np.percentile(rated, [0, 100, 50, 25, 75]).tolist()] if rated else [None] * 6
        counts = {"name": system, "rated": len(rated), "unrated": len(all_ratings) - len(rated)}
        summaries.append(counts | dict(zip(FIGURES, figures, strict=True)))
    paired = len({tuple(rating is None for rating in ratings) for ratings in by_system.values()}) == 1
    return {"synthetic": key["synthetic"], "raters": len(read), "same_studies": paired, "systems": summaries}
