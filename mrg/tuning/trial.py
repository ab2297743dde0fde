"""One trial, as a job: a build that never reads the test split, is watched for pruning, and is then scored."""

import hashlib
import json
import shutil
import time
from collections.abc import Callable, Mapping
from math import ceil
from pathlib import Path
from typing import Any

import optuna
from optuna.trial import TrialState

from mrg.comparison.comparing import ComparisonSettings
from mrg.comparison.extractor_choice import extractor_of
from mrg.comparison.validation import ValidationScorer
from mrg.core.building.build import Trial, build_run
from mrg.core.data.check import usable
from mrg.core.data.loading import load_data
from mrg.core.device import choose_device
from mrg.core.errors import MrgError
from mrg.core.files import make_private_folder
from mrg.core.io.yaml import parse
from mrg.core.recipes.loading import check_recipe
from mrg.core.recipes.recipe import Recipe
from mrg.core.registry.events import Events, listens
from mrg.core.runs.folder import RunFolder
from mrg.progress import Display
from mrg.scoring.final_scores import FinalScorer
from mrg.scoring.predictions import read_predictions
from mrg.tuning.study import StudyFolder, completed

QUARTERS = 4
"""A stage that runs the decoder is validated after each so-manyth of its epochs. Trials compare there."""


def scorer_for(
    recipe: Recipe, data: Path, scoring: Mapping[str, Any], drafted: set[str] | None = None
) -> ValidationScorer:
    """Make the scorer of a search's trials. `scoring` has its `protocol`, `metrics` and `score`."""
    quiet = Events(checks_only=True)
    method = ComparisonSettings(quiet, scoring["protocol"], scoring["metrics"], scoring["score"], (), None, (), "auto")
    loaded = usable(load_data(data, recipe.data, images=False, test=False), recipe.data, quiet, images=False)
    return ValidationScorer(loaded, recipe.data, method, extractor_of(recipe), drafted)


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:16]


def _training_key(recipe: Recipe) -> str:
    """Name all of a recipe but its decoding. The length limit also cuts the training reports."""
    tree = recipe.fingerprint()
    return _digest(tree | {"search": tree["search"]["max_tokens"], "rerankers": None})


class _Pruning:
    """Reports a trial's validation curve, and stops it from half of a stage on, if it is below the others' median."""

    def __init__(self, trial: optuna.Trial, recipe: Recipe) -> None:
        self._trial, self._recipe, self.trained = trial, recipe, False

    @listens
    def epoch_end(self, stage: str) -> None:
        self.trained |= stage.partition(",")[0] in self._recipe.stages

    def watch(self, name: str, epoch: int, validate: Callable[[], float]) -> None:
        stage = self._recipe.stages[name]
        quarters = [quarter for quarter in range(1, QUARTERS) if ceil(stage.epochs * quarter / QUARTERS) == epoch]
        if quarters and "decoder" in self._recipe.running(stage.losses):
            self._trial.report(validate(), QUARTERS * list(self._recipe.stages).index(name) + quarters[-1])
            # A high learning rate looks worst early on.
            if quarters[-1] > 1 and self._trial.should_prune():
                raise optuna.TrialPruned


def _score(recipe: Recipe, data: Path, scoring: Mapping[str, Any], run: RunFolder, trial: optuna.Trial) -> float:
    drafts = read_predictions(run.validation)
    trial.set_user_attr("studies", studies := _digest(sorted(drafts)))
    if any(other.user_attrs["studies"] != studies for other in completed(trial.study)):
        raise MrgError("It reads other validation studies than the trials before it, so its score would not compare.")
    scorer = scorer_for(recipe, data, scoring, set(drafts))
    trial.set_user_attr("score", score := scorer.score([drafts]))
    return score if scorer.higher_is_better else -score


def run_trial(
    out: str, number: int, recipe: str, original: str, data: str, seed: int, scoring: Mapping[str, Any], device: str
) -> None:
    """Build or continue a trial, and tell the study how it ended. Its run is deleted, and its weights are kept."""
    folder, began = StudyFolder(Path(out)), time.monotonic()
    if (study := folder.open()).trials[number].state.is_finished():
        return
    trial, checked = folder.trial(study, number), check_recipe(parse(recipe, "the trial"), f"of trial {number}")
    run, trained = RunFolder(folder.runs / str(number)), RunFolder(folder.trained / _training_key(checked))
    make_private_folder(trained.path)
    pruning, value = _Pruning(trial, checked), None
    events = Events(Display(), pruning)
    options: dict[str, Any] = {"seed": seed, "device": choose_device(device), "resume": True, "overwrite": False}
    options["trial"] = Trial(trained, pruning.watch, check_recipe(parse(original, "the recipe"), "that is searched"))
    try:
        build_run(checked, Path(data), run, events, FinalScorer, None, **options)
        value = _score(checked, Path(data), scoring, run, trial)
    except optuna.TrialPruned:
        events.say("It is pruned: its validation curve is below the median of the complete trials'.")
    trial.set_user_attr("seconds", round(time.monotonic() - began, 1))
    trial.set_user_attr("trained", pruning.trained)
    study.tell(number, value, TrialState.PRUNED if value is None else TrialState.COMPLETE)
    shutil.rmtree(run.path)
