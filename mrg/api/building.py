"""Building, assembling and loading, for programs. Import them from `mrg`."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

from mrg.api.run import File, Run
from mrg.core.building.assembled_model import AssembledModel
from mrg.core.building.build import build_run
from mrg.core.building.experiment import Experiment
from mrg.core.building.prepared_data import PreparedData
from mrg.core.device import check_precision, choose_device
from mrg.core.distributed import DistributedContext
from mrg.core.errors import MrgError
from mrg.core.modeling.precision import building_precision
from mrg.core.recipes.loading import load_recipe
from mrg.core.registry.events import Events
from mrg.core.runs.download import locate_run
from mrg.core.runs.folder import RunFolder
from mrg.explain.report import write_report
from mrg.progress import Display
from mrg.scoring.final_scores import FinalScorer
from mrg.testing.phantom import default_phantom


def _events(quiet: bool) -> Events:
    return Events(Display(warnings_only=quiet))


def _data(data: File | None, events: Events) -> Path:
    return default_phantom(events) if data is None else Path(data)


def build(
    recipe: File,
    data: File | None = None,
    out: File | None = None,
    *,
    overrides: Mapping[str, Any] | None = None,
    seed: int = 0,
    device: str = "auto",
    resume: bool = False,
    overwrite: bool = False,
    hide_similar: bool = True,
    quiet: bool = False,
    overfit: int | None = None,
) -> Run:
    """Check, assemble, train, test and save a recipe.

    Without `data` it trains on the synthetic phantom, and without `out` it writes `runs/` plus the recipe's name.
    `overrides` maps dotted keys to values, as `--set` does. `quiet` shows warnings only.
    `hide_similar` keeps similar cases, which are other patients', out of `report.html` and the test drafts.
    `overfit` trains and drafts on the same so many training studies, to show whether the model can learn them.
    Under `torchrun`, every process calls this, and they share the work.
    """
    if resume and overwrite:
        raise MrgError("Choose one of --resume and --overwrite.")
    if overfit is not None and overfit < 2:
        raise MrgError("Overfitting takes two or more studies: one report can be learnt without reading any input.")
    checked, chosen = load_recipe(Path(recipe), overrides), choose_device(device)
    folder = RunFolder(Path("runs", Path(recipe).stem + "-overfit" * bool(overfit)) if out is None else Path(out))
    folder.check_free(may_hold_a_run=resume or overwrite)
    distributed = DistributedContext.of_process()
    events = _events(quiet) if distributed.is_main else Events(checks_only=True)
    with distributed.connected(chosen):
        path = _data(data, events)
        built = build_run(
            checked,
            path,
            folder,
            events,
            FinalScorer,
            partial(write_report, events=events, hide_similar=hide_similar),
            seed=seed,
            device=chosen,
            resume=resume,
            overwrite=overwrite,
            hide_similar=hide_similar,
            overfit=overfit,
            distributed=distributed,
        )
    if hide_similar and not built and folder.read_record().get("similar_shown", True):
        events.warn(f"{folder.report} is left as it was written, and may show similar cases.")
    return Run(folder.path, chosen, events)


def assemble(
    recipe: File,
    data: File | None = None,
    *,
    overrides: Mapping[str, Any] | None = None,
    seed: int = 0,
    device: str = "auto",
    quiet: bool = False,
) -> Experiment:
    """Do all that `build` does before its first step, and return the untrained model with its batches.

    It writes no run. Frozen encoders' features go to the cache, where a later build finds them.
    """
    checked, chosen, events = load_recipe(Path(recipe), overrides), choose_device(device), _events(quiet)
    check_precision(checked.precision, chosen, "Override precision with auto, or with fp16 on an older GPU.")
    assembled = AssembledModel(PreparedData(checked, _data(data, events), events), seed, events)
    return Experiment(assembled, None, seed, chosen, building_precision(assembled.model, chosen), events)


def load(run: File, *, device: str = "auto", quiet: bool = False, min_confidence: float = 0.0) -> Run:
    """Open a finished run's folder, or a shared run at `hf://OWNER/NAME` or `hf://OWNER/NAME@REVISION`.

    A draft whose confidence is below `min_confidence` is withheld: its report is empty, and a warning says why.
    """
    if not 0 <= min_confidence <= 1:
        raise MrgError(f"min_confidence is a probability from 0 to 1, not {min_confidence}.")
    return Run(locate_run(run), choose_device(device), _events(quiet), min_confidence)


def dry_run(recipe: File, data: File | None, overrides: Mapping[str, Any], device: str) -> dict[str, Any]:
    """Check the recipe and the data, and describe the model, without fetching weights or writing a run."""
    checked, events = load_recipe(Path(recipe), overrides), _events(quiet=False)
    choose_device(device)
    return AssembledModel(PreparedData(checked, _data(data, events), events), 0, events, pretrained=False).describe()
