"""Reading and writing findings' boxes: as a manifest's `box:NAME` cells, or as a table with a row for each box."""

import os
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from mrg.core.contracts.dataset import Data, Problem
from mrg.core.contracts.study import Box, Edges, Study
from mrg.core.errors import MrgError
from mrg.core.io.cells import is_missing, normalise_cell, plain, shown, whole_ids
from mrg.core.io.tables import Table
from mrg.core.text import collapse_spaces

D = TypeVar("D", bound=Data)

EDGES = ("left", "top", "right", "bottom")
TABLE_COLUMNS = ("study_id", "finding", *EDGES, "image", "frame")
BOXES_BESIDE = "boxes.csv"
"""The table that belongs to a `studies.csv` in the same folder."""
_SLACK = 0.01
"""How far an edge may lie beyond the image, as rounding and drawing tools leave it."""


def _edges(texts: Sequence[str]) -> Edges:
    """Read four edges, or raise ValueError with what is wrong with them."""
    said = f"is {shown(' '.join(texts))}"
    try:
        left, top, right, bottom = values = [float(plain(text).replace(",", ".")) for text in texts]
    except ValueError:
        raise ValueError(f"{said}, but should be four numbers: {', '.join(EDGES)}.") from None
    if not all(-_SLACK <= value <= 1 + _SLACK for value in values):
        raise ValueError(f"{said}, but should be fractions from 0 to 1. Divide pixels by the image's width and height.")
    left, top, right, bottom = (min(1.0, max(0.0, value)) for value in values)
    if left >= right or top >= bottom:
        raise ValueError(f"{said}, which encloses nothing. Give {', '.join(EDGES)}, and not a width and a height.")
    return left, top, right, bottom


def _frame(text: str) -> int | None:
    if not (number := normalise_cell(text)):
        return None
    if not number.isdecimal() or not int(number):
        raise ValueError(f"has the frame {shown(text)}, but frames are counted from 1.")
    return int(number) - 1


def _file(image: Path) -> Path:
    if os.path.isdir(image):  # noqa: PTH112  (unlike Path's, it never raises)
        raise ValueError(
            f"is on the folder {shown(image.name)}. Name its file, in the column 'image' of a table of boxes."
        )
    return image


def _numbers(text: str) -> list[str]:
    """Cut a box at its spaces, or else at its commas. Between spaces, a comma may be a decimal mark."""
    words = [word.strip(",") for word in re.sub(r"[][()]", " ", text).split()]
    return words if len(words) == len(EDGES) else " ".join(words).replace(",", " ").split()


def parse_boxes(cell: str, finding: str, images: Sequence[Path]) -> list[Box]:
    """Read a cell: `|` divides it among the row's images, `;` separates boxes, and `@` adds a frame's number."""
    parts = [part.strip() for part in plain(cell).split("|")]
    if len(parts) != len(images):
        raise ValueError(
            f"has {len(parts)} parts for {len(images)} images. Give one for each, separated by '|', and leave it blank "
            "where an image has no box."
        )
    return [
        Box(finding, _file(image), _edges(_numbers(text.partition("@")[0])), _frame(text.partition("@")[2]))
        for image, part in zip(images, parts, strict=True)
        for text in map(str.strip, part.split(";"))
        if not is_missing(text)
    ]


def boxes_cell(study: Study, finding: str) -> str:
    """Write a study's boxes of one finding as `parse_boxes` reads them."""
    by_image: dict[Path, list[str]] = {image: [] for image in study.images}
    for box in (box for box in study.boxes if box.finding == finding):
        if box.image not in by_image:
            raise MrgError(f"A manifest cannot hold the box on {box.image}, as the study names only its folder.")
        frame = "" if box.frame is None else f" @{box.frame + 1}"
        by_image[box.image].append(" ".join(map(repr, box.edges)) + frame)
    return "|".join("; ".join(boxes) for boxes in by_image.values()) if any(by_image.values()) else ""


def _image_of(study: Study, name: str) -> Path:
    """Find the image whose path ends in `name`, or that file in one of the study's folders."""
    ending = Path(name.replace("\\", "/")).parts
    fitting = [image for image in study.images if image.parts[len(image.parts) - len(ending) :] == ending]
    fitting = fitting or [image / name for image in study.images if (image / name).is_file()]
    if len(fitting) == 1:
        return fitting[0]
    if not name:
        raise ValueError(f"names no image, and the study has {len(study.images)}. Give it in the column 'image'.")
    raise ValueError(f"is on {shown(name)}, which fits {len(fitting) or 'none'} of the study's images.")


def _box_of(row: Mapping[str, str], study: Study) -> Box:
    if is_missing(finding := collapse_spaces(row["finding"])):
        raise ValueError("names no finding.")
    image = _image_of(study, "" if is_missing(name := row.get("image", "")) else name)
    return Box(finding, _file(image), _edges([row[edge] for edge in EDGES]), _frame(row.get("frame", "")))


def with_boxes(data: D, table: Table) -> D:
    """Give the studies the boxes of a table. A row without edges, as for a normal image, is no box."""
    if lacking := [name for name in TABLE_COLUMNS[:-2] if name not in table.columns]:
        raise MrgError(
            f"{table.path} has no column {lacking[0]}. A table of boxes has {', '.join(TABLE_COLUMNS[:-2])}, and may "
            f"have image and frame. Its columns are {', '.join(map(shown, table.columns[:20]))}."
        )
    rows = [(number, row) for number, row in table if not all(is_missing(row[edge]) for edge in EDGES)]
    studies, whole = {study.id: study for study in data.studies}, whole_ids({row["study_id"] for _, row in rows})
    boxes, problems, strangers = defaultdict[str, list[Box]](list), list(data.problems), list[str]()
    for number, row in rows:
        if (study := studies.get(whole.get(row["study_id"], row["study_id"]))) is None:
            strangers.append(row["study_id"])
            continue
        try:
            boxes[study.id].append(_box_of(row, study))
        except ValueError as error:
            problems.append(Problem(f"The box {error}", study.id, f"{table.path.name} row {number}"))
    if len(strangers) == len(rows):
        such = f" Its first is of {shown(strangers[0])}." if strangers else ""
        raise MrgError(f"{table.path} has no box of any study of the data.{such}")
    if strangers:
        message = f"Boxes of studies that the data lacks, such as {shown(strangers[0])}: {len(strangers):,}."
        problems.append(Problem(message, origin=table.path.name, error=False))
    boxed = [replace(each, boxes=tuple(dict.fromkeys([*each.boxes, *boxes[each.id]]))) for each in data.studies]
    return replace(data, studies=boxed, problems=problems)
