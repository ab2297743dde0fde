"""Writing any layout as a manifest."""

import os
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

from mrg.core.contracts.dataset import Data
from mrg.core.contracts.reading import Reading
from mrg.core.contracts.study import Study
from mrg.core.data.check import Checked
from mrg.core.data.check_messages import refusal, warn_briefly
from mrg.core.data.cohort_column import COHORT
from mrg.core.data.layouts import MANIFEST, Loaded, open_manifest
from mrg.core.data.loading import read_studies, with_target
from mrg.core.data.manifest import ALIASES, COLUMNS, match_columns
from mrg.core.data.settings import DataSettings
from mrg.core.data.validators import check_garbling, check_ids
from mrg.core.errors import MrgError
from mrg.core.io.cells import is_missing, whole_ids
from mrg.core.io.table_header import BOX, LABEL
from mrg.core.registry.events import Events
from mrg.core.text import counted
from mrg.importing.manifest_writer import write_manifest


def import_data(path: Path, out: Path, settings: DataSettings, events: Events) -> tuple[Data, int]:
    """Write any layout as a manifest, and return the data and its count of absent images.

    No image is opened, and no split is made.
    """
    read = read_studies(path, settings, columns=True)
    if read.layout == MANIFEST:
        read = _with_other_columns(read, path, settings)
    if settings.target != "auto":
        read = with_target(read, settings.target, required=True)
    # What the reader could not make sense of would be written as a blank, and never be noticed again.
    garbled = [problem for study in read.studies for problem in check_garbling(study)]
    checked = Checked(read, [*read.problems, *check_ids(read.studies), *garbled])
    if settings.skip_bad:
        checked = checked.skipping()
    if checked.errors:
        raise refusal(checked.errors)
    data = checked.data
    if not data.studies:
        raise MrgError(f"{path} has no studies to write. `mrg data check` says why.")
    warn_briefly(checked.problems, events)
    images = (image for study in events.track("Finding images", data.studies) for image in study.images)
    # Unlike Path's, this test does not raise for a name that is too long, or a folder that may not be entered.
    absent = [image for image in images if not os.path.exists(image)]  # noqa: PTH110
    if absent:
        events.warn(f"The manifest names {counted(len(absent), 'absent image')}, such as {absent[0]}.")
    for column in ("images", "report"):
        if 0 < (lacking := sum(not getattr(study, column) for study in data.studies)) < len(data.studies):
            rows = counted(lacking, "row")
            events.warn(f"The column {column} is empty in {rows}. A job that needs it will ask for --skip-bad.")
    write_manifest(out, data)
    return data, len(absent)


def _with_other_columns(data: Loaded, path: Path, settings: DataSettings) -> Loaded:
    """Give the studies the table's columns that were not read. The values of a study's several rows are joined.

    Subgroups and recipes read such columns, and a de-identifier learns the patient's name from them.
    """
    table = open_manifest(path, settings, Reading(settings.encoding))
    matched = match_columns(table, settings.columns)
    taken = {*COLUMNS, *ALIASES, COHORT, *matched.values(), *table.unread}
    others = [name for name in table.columns if name not in taken and not name.startswith((LABEL, BOX))]
    rows = [(row[matched["study_id"]], [row[name] for name in others]) for _, row in table]
    ids, values = whole_ids({id for id, _ in rows}), defaultdict[tuple[str, str], set[str]](set)
    for id, cells in rows:
        for name, cell in zip(others, cells, strict=True):
            if not is_missing(cell):
                values[ids.get(id, id), name].add(cell)

    def columns_of(study: Study) -> dict[str, str]:
        return {name: " + ".join(sorted(values[study.id, name])) for name in others} | dict(study.columns)

    return replace(data, studies=[replace(study, columns=columns_of(study)) for study in data.studies])
