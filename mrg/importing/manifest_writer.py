"""Writing studies as a manifest."""

import os
from collections.abc import Callable
from datetime import date
from functools import partial
from pathlib import Path

from mrg.core.contracts.dataset import Data
from mrg.core.contracts.study import State, Study
from mrg.core.data.boxes import boxes_cell
from mrg.core.data.cohort_column import COHORT, cohort_cell
from mrg.core.errors import MrgError
from mrg.core.io.cells import LABEL_CELLS
from mrg.core.io.table_header import BOX, LABEL
from mrg.core.io.tables import write_table


def write_manifest(path: Path, data: Data) -> None:
    """Write studies as a manifest, without empty columns. Images below its folder get relative paths."""
    folder = os.path.join(path.absolute().parent, "")  # noqa: PTH118  (pathlib drops the closing separator)
    studies = data.studies
    cells: dict[str, Callable[[Study], str]] = {
        "study_id": lambda study: study.id,
        "patient_id": lambda study: study.patient,
        "time": _time,
        "split": lambda study: study.split or "",
        "images": lambda study: "|".join(_image(image, folder) for image in study.images),
        "views": lambda study: "|".join(study.views),
        "report": lambda study: study.report,
        "findings": lambda study: study.findings,
        "impression": lambda study: study.impression,
        "indication": lambda study: study.indication,
        "scored": lambda study: str(int(study.scored)),
        "synthetic": lambda _: "1" if data.synthetic else "",
        COHORT: lambda study: cohort_cell(data.cohort, len(studies), study.verbatim),
    }
    for name in dict.fromkeys(name for study in studies for name in study.columns):
        cells.setdefault(name, partial(_column, name))
    for finding in dict.fromkeys(box.finding for study in studies for box in study.boxes):
        cells[BOX + finding] = partial(boxes_cell, finding=finding)
    cells = {name: cell for name, cell in cells.items() if name == "study_id" or any(map(cell, studies))}
    if all(study.patient == study.id for study in studies):
        cells.pop("patient_id", None)
    if all(study.scored for study in studies):
        cells.pop("scored", None)
    topics = list(dict.fromkeys([*data.label_names, *(topic for study in studies for topic in study.labels)]))
    rows = (
        [cell(study) for cell in cells.values()]
        + [LABEL_CELLS[study.labels.get(topic, State.UNMENTIONED)] for topic in topics]
        for study in studies
    )
    write_table(path, [*cells, *(LABEL + topic for topic in topics)], rows)


def _column(name: str, study: Study) -> str:
    return study.columns.get(name, "")


def _time(study: Study) -> str:
    if isinstance(study.time, date):
        return study.time.isoformat()
    return "" if study.time is None else repr(float(study.time))


def _image(image: Path, folder: str) -> str:
    text = str(image.absolute()).removeprefix(folder).replace(os.sep, "/")
    if "|" in text or "\\" in text:
        raise MrgError(f"A manifest cannot name {image}, as '|' and '\\' are separators there. Rename the file.")
    return text
