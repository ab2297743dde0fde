"""Runs for MLflow, logged when MRG_MLFLOW names an experiment. MLflow's own variables say where its store is."""

import os
import re
import time
from collections.abc import Mapping
from pathlib import Path

from mrg.plugins.listeners.curves import Axis, Tracker

_FOLDER_TAG = "mrg.folder"


def _key(name: str) -> str:
    """Replace the characters that MLflow refuses in a name."""
    return re.sub(r"[^\w./ -]", "_", name)


class MLflow(Tracker):
    """Logs a build as a run of an MLflow experiment."""

    title, variable, extra = "MLflow", "MRG_MLFLOW", "mlflow"

    def _open(self, destination: str, name: Path, settings: Mapping[str, float | str], resumed: bool) -> None:
        os.environ.setdefault("MLFLOW_DISABLE_TELEMETRY", "true")
        # A client of its own leaves alone any run that the calling program has open.
        self._client = self._library("mlflow").MlflowClient()
        self._entities = self._library("mlflow.entities")
        experiment, folder = self._experiment(destination), name.as_posix()
        if resumed and (earlier := self._latest_run(experiment, folder)):
            self._run = earlier
            self._client.update_run(earlier, status="RUNNING")
            return
        self._run = self._client.create_run(experiment, tags={_FOLDER_TAG: folder}, run_name=folder).info.run_id
        self._client.log_batch(self._run, params=[self._entities.Param(_key(k), str(v)) for k, v in settings.items()])

    def _experiment(self, name: str) -> str:
        if not self._client.get_experiment_by_name(name):
            try:
                self._client.create_experiment(name)
            except self._library("mlflow.exceptions").MlflowException as error:
                if error.error_code != "RESOURCE_ALREADY_EXISTS":  # Another build of a bench may have been quicker.
                    raise
        return self._client.get_experiment_by_name(name).experiment_id

    def _latest_run(self, experiment: str, folder: str) -> str | None:
        runs = self._client.search_runs([experiment], order_by=["attributes.start_time DESC"])
        return next((run.info.run_id for run in runs if run.data.tags.get(_FOLDER_TAG) == folder), None)

    def _log(self, values: Mapping[str, float], axis: Axis, position: int) -> None:
        now = time.time_ns() // 1_000_000
        metrics = [self._entities.Metric(_key(name), value, now, position) for name, value in values.items()]
        self._client.log_batch(self._run, metrics=metrics)

    def _close(self, finished: bool) -> None:
        self._client.set_terminated(self._run, "FINISHED" if finished else "FAILED")
