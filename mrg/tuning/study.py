"""The folder of a search, and its Optuna study, which any number of commands and jobs may have open."""

import shutil
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import optuna
from filelock import FileLock
from optuna.storages import JournalStorage
from optuna.storages.journal import JournalFileBackend
from optuna.trial import FrozenTrial, TrialState

from mrg.core.errors import MrgError
from mrg.core.files import make_private_folder
from mrg.core.messages import setting
from mrg.jobs.task import JobFolder

_NAME = "mrg"
_BEFORE_PRUNING = 3
"""So many trials must be complete before any is pruned."""


class StudyFolder:
    """Names the files of a search, and opens its study. That always maximises: a count of errors is negated."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.journal = path / "study.jsonl"
        """Optuna's journal. Unlike SQLite, it is safe on a cluster's shared disk."""
        self.best, self.summary, self.page = path / "best.yaml", path / "tuning.json", path / "index.html"
        self.jobs, self.runs, self.trained = path / "jobs", path / "runs", path / "trained"
        self.lock = FileLock(path / ".lock")
        """Held while a trial is drawn, so that commands which share the study keep to one budget."""

    def check_free(self) -> None:
        """Refuse a folder that holds something else."""
        if self.path.is_file() or (self.path.exists() and not self.journal.exists() and any(self.path.glob("[!.]*"))):
            raise MrgError(
                f"{self.path} holds something other than a search. Give " + setting("out") + " a new folder."
            )

    def open(self) -> optuna.Study:
        """Open the study, or begin it."""
        optuna.logging.set_verbosity(optuna.logging.ERROR)
        self._storage = JournalStorage(JournalFileBackend(str(self.journal)))
        pruner = optuna.pruners.MedianPruner(n_startup_trials=_BEFORE_PRUNING, n_min_trials=_BEFORE_PRUNING)
        return optuna.create_study(
            storage=self._storage, study_name=_NAME, direction="maximize", pruner=pruner, load_if_exists=True
        )

    def claim(self, setup: Mapping[str, Any], overwrite: bool) -> optuna.Study:
        """Open the study of this `setup`. One of another is refused, or with `overwrite` deleted."""
        make_private_folder(self.path)
        with self.lock:
            earlier = (study := self.open()).user_attrs.get("setup")
            if other := [name for name in setup if earlier and earlier.get(name) != setup[name]]:
                if not overwrite:
                    raise MrgError(
                        f"{self.path} holds a search that differs in its {' and '.join(other)}. Choose another "
                        + setting("out")
                        + ", or replace it with "
                        + setting("overwrite", True)
                        + "."
                    )
                if any(JobFolder(job).is_running for job in self.jobs.glob("*")):
                    raise MrgError(f"A trial of the search in {self.path} is still running. Stop it, or wait for it.")
                for folder in filter(Path.exists, (self.jobs, self.runs, self.trained)):
                    shutil.rmtree(folder)
                for file in (self.best, self.summary, self.page, self.journal):
                    file.unlink(missing_ok=True)
                study = self.open()
            if "setup" not in study.user_attrs:
                study.set_user_attr("setup", dict(setup))
        return study

    def trial(self, study: optuna.Study, number: int) -> optuna.Trial:
        """Return a running trial of the study that was opened here, whichever process drew it."""
        study_id = self._storage.get_study_id_from_name(_NAME)
        return optuna.Trial(study, self._storage.get_trial_id_from_study_id_trial_number(study_id, number))

    def fail(self, study: optuna.Study, number: int, error: str) -> None:
        """Record why a trial failed, unless it has ended."""
        if not study.trials[number].state.is_finished():
            self.trial(study, number).set_user_attr("error", error)
            study.tell(number, state=TrialState.FAIL)
        shutil.rmtree(self.runs / str(number), ignore_errors=True)


def completed(study: optuna.Study) -> list[FrozenTrial]:
    """List the trials that have a score, from the best down."""
    return sorted(study.get_trials(states=[TrialState.COMPLETE]), key=lambda trial: -trial.values[0])
