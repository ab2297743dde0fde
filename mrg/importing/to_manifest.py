"""Writing any layout as a manifest."""

import os
from pathlib import Path

from mrg.core.contracts.dataset import Data
from mrg.core.data.check import Checked
from mrg.core.data.check_messages import refusal, warn_briefly
from mrg.core.data.loading import read_studies, with_target
from mrg.core.data.settings import DataSettings
from mrg.core.data.validators import check_garbling, check_ids
from mrg.core.errors import MrgError
from mrg.core.registry.events import Events
from mrg.core.text import counted
from mrg.importing.manifest_writer import write_manifest


def import_data(path: Path, out: Path, settings: DataSettings, events: Events) -> tuple[Data, int]:
    """Write any layout as a manifest, and return the data and its count of absent images.

    No image is opened, and no split is made.
    """
    read = read_studies(path, settings, columns=True)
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
