"""The studies and references on which all systems are scored. Whatever would make them differ is refused."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from mrg.comparison.systems import FinishedRun, Predictions, System
from mrg.core.contracts.dataset import Data
from mrg.core.contracts.study import Study
from mrg.core.data.check import usable
from mrg.core.data.loading import load_data
from mrg.core.data.settings import DataSettings
from mrg.core.errors import MrgError, together
from mrg.core.evaluation.alignment import align
from mrg.core.evaluation.scorer import Scorer
from mrg.core.io.cells import shown
from mrg.core.recipes.loading import read_section
from mrg.core.registry.events import Events


@dataclass(frozen=True)
class References:
    """The studies that every system drafted, and the data that holds their references."""

    path: Path
    data: Data
    target: str
    studies: list[Study]
    left_out: int
    """The studies that only some of the systems drafted."""


def _data_path(runs: Sequence[FinishedRun]) -> Path:
    if not runs:
        raise MrgError("Files of predictions do not say what their references are. Give --data.")
    paths = [Path(run.record["data"]["path"]) for run in runs]
    if found := [path for path in paths if path.exists()]:
        return found[0]
    raise MrgError(f"The runs' data is no longer at {paths[0]}. Say where it is with --data.")


def _check_run(source: Predictions, run: FinishedRun, data: Data, path: Path, target: str) -> None:
    """Check that the data still has the test studies and references that the run was built with."""
    studies = [study for study in data.studies if study.id in source.reports and study.split == "test"]
    if lost := sorted(source.reports.keys() - {study.id for study in studies}):
        raise MrgError(
            f"{source.path} drafted {len(lost)} studies that are not test studies of {path}, such as {shown(lost[0])}. "
            "Compare runs of one data set, with one split and one target."
        )
    if len(studies) != (tested := run.record["data"]["splits"]["test"]):
        raise MrgError(f"{run.folder.predictions} has {len(studies)} of the run's {tested} drafts. Restore it.")
    with run.folder.splits.open("rb") as file:
        trained = {row["study_id"] for row in map(json.loads, file) if row["split"] == "train"}
    train = [study for study in data.studies if study.id in trained]
    try:
        now = Scorer([], run.recipe.protocol, studies, train=train, target=target).identity
    except MrgError as error:
        raise MrgError(
            f"The references of {source.path} cannot be checked without its protocol. {error} "
            f"Or give {run.folder.predictions} in its place."
        ) from error
    then = json.loads(run.folder.metrics.read_bytes())
    if then.get("fingerprint", now["fingerprint"]) != now["fingerprint"]:
        cause = "The reports differ, or have changed since."
        if then["target"] != now["target"]:
            cause = f"Its target is '{then['target']}', and this comparison's is '{now['target']}'."
        raise MrgError(
            f"{source.path} was built with other references than those of {path}. {cause} Build it again, "
            f"or give {run.folder.predictions} in its place to score its drafts against these."
        )


def load_references(
    systems: Sequence[System], path: Path | None, given: Mapping[str, Any], shared: bool, events: Events
) -> References:
    """Load the data and select the studies to compare.

    `given` are data settings, laid over the first run's. `shared` allows systems to differ in their studies.
    """
    runs = [run for system in systems for run in system.runs]
    path = path or _data_path(runs)
    settings = read_section(DataSettings, (runs[0].recipe.data.model_dump() if runs else {}) | dict(given), "data")
    data = usable(load_data(path, settings, images=False), settings, events, images=False)
    sources = [source for system in systems for source in system.sources]
    for source in sources:
        if source.run:
            _check_run(source, source.run, data, path, settings.target)
        elif not any(other.run and other.reports.keys() == source.reports.keys() for other in sources):
            align(source.reports, data, source=f"The predictions in {source.path}", can_choose=False)
    drafted = [set(source.reports) for source in sources]
    common, every = set.intersection(*drafted), set.union(*drafted)
    if common != every and not shared:
        raise together(
            f"The systems drafted different studies. Add --shared-studies to compare the {len(common)} that all have",
            [f"{system.name}: {len(system.sources[0].reports)} studies" for system in systems],
        )
    studies = [study for study in data.studies if study.id in common]
    if len({study.patient for study in studies}) < 2:
        raise MrgError("A comparison needs the studies of two or more patients, drafted by every system.")
    return References(path, data, settings.target, studies, len(every - common))
