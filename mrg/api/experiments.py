"""`mrg evaluate` and `mrg tune`, for programs. Import them from `mrg`."""

from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import Any

from mrg.api.argument_names import errors_for_python
from mrg.api.arguments import (
    File,
    Metrics,
    Names,
    Slurm,
    check_counts,
    events_for,
    listed,
    located,
    slurm_settings,
    with_arguments,
)
from mrg.api.results import Block, Result, ScoreResult
from mrg.api.run import Run
from mrg.comparison.tables import SYNTHETIC, Table
from mrg.core.errors import MrgError
from mrg.core.evaluation.protocol import ProtocolSpec
from mrg.core.findings.reading import ExtractorSpec
from mrg.core.runs.download import locate_run
from mrg.core.runs.folder import RunFolder
from mrg.evaluation.evaluating import evaluate_run
from mrg.tuning.searching import run_search
from mrg.tuning.space import read_space
from mrg.tuning.summary import Summary, failure_table, notes, trial_table

_SHOWN_TRIALS = 8


def _path(data: File) -> Path:
    if not isinstance(data, str | PathLike):
        raise MrgError("`data` must be the path of a manifest or a data set. Save a data frame as a file first.")
    return Path(data)


@errors_for_python()
def evaluate(
    run: File | Run,
    data: File | None = None,
    out: File | None = None,
    *,
    split: str | None = None,
    overrides: Mapping[str, Any] | None = None,
    by: Names = (),
    protocol: ProtocolSpec | None = None,
    metrics: Metrics = (),
    extractor: ExtractorSpec = None,
    settings: Mapping[str, Any] | None = None,
    overwrite: bool = False,
    device: str = "auto",
    quiet: bool = False,
) -> ScoreResult:
    """Draft and score a finished run without training, as `mrg evaluate` does. The run is left as it is.

    data: a manifest or a data set. By default the run's own.
    out: a folder for the drafts and the scores, which `compare` takes. Without it nothing is written.
    split: by default `test`, or `all` if other data has no test split.
    overrides: other decoding, such as `{"search.beams": 1}`.
    by: columns of the data whose subgroups are scored too. "age:40,60" cuts numbers into bands.
    protocol, metrics, extractor: by default the run's own.
    """
    result = evaluate_run(
        RunFolder(locate_run(located(run))),
        None if data is None else _path(data),
        None if out is None else Path(out),
        events_for(quiet),
        split=split,
        overrides=overrides or {},
        by=listed(by),
        protocol=protocol,
        metrics=listed(metrics),
        extractor=extractor,
        settings=settings or {},
        device=device,
        overwrite=overwrite,
    )
    return ScoreResult(with_arguments(result))


def tuning_blocks(summary: Summary) -> list[Block]:
    """List the notes and tables that show a search."""
    shares = [[key, f"{share:.0%}"] for key, share in summary["importances"].items()]
    tables = [trial_table(summary, _SHOWN_TRIALS), Table("Which keys mattered", ["Key", "Share"], shares)]
    return [*[SYNTHETIC] * summary["synthetic"], *notes(summary), *tables, failure_table(summary)]


class TuningResult(Result):
    """A search: a dict in the form of `tuning.json`, which prints as tables."""

    def _blocks(self) -> list[Block]:
        return tuning_blocks(self)


@errors_for_python()
def tune(
    recipe: File,
    data: File,
    out: File,
    space: File | Mapping[str, Any],
    *,
    trials: int = 20,
    score: str | None = None,
    overrides: Mapping[str, Any] | None = None,
    sampler: str = "tpe",
    seed: int = 0,
    jobs: int = 1,
    slurm: Slurm = False,
    protocol: ProtocolSpec | None = None,
    metrics: Metrics = (),
    settings: Mapping[str, Any] | None = None,
    overwrite: bool = False,
    device: str = "auto",
    quiet: bool = False,
) -> TuningResult:
    """Search over a recipe's keys on the validation split, as `mrg tune` does. Call it again to continue.

    out: the folder for the study, `best.yaml` and the page.
    space: a YAML file, or a mapping from dotted keys to a list of choices, or to `low`, `high`, and `log` or `step`.
    trials: those of the whole study, whichever calls ran them.
    slurm: True, or a mapping of `partition`, `time`, `gpus`, `memory` and `cpus`, runs the trials on Slurm.
    """
    check_counts(trials=(trials, 1), seed=(seed, 0), jobs=(jobs, 1))
    if not all(isinstance(metric, str | Mapping) for metric in listed(metrics)):
        raise MrgError("Trials are scored in other processes, so `metrics` takes only names and mappings of plugins.")
    summary = run_search(
        str(recipe),
        _path(data),
        Path(out),
        space if isinstance(space, Mapping) else read_space(str(space)),
        events_for(quiet),
        overrides={f"data.{key}": value for key, value in (settings or {}).items()} | dict(overrides or {}),
        trials=trials,
        score=score,
        protocol=protocol,
        metrics=listed(metrics),
        sampler=sampler,
        seed=seed,
        jobs=jobs,
        slurm=slurm_settings(slurm),
        device=device,
        overwrite=overwrite,
    )
    return TuningResult(summary)
