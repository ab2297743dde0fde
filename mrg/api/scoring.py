"""`mrg score`, `mrg compare` and `mrg bench`, for programs. Import them from `mrg`. Only runs need torch."""

from collections.abc import Mapping, Sequence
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
from mrg.api.results import ComparisonResult, ScoreResult
from mrg.comparison.comparing import ComparisonSettings
from mrg.comparison.tasks import compare_systems, score_system
from mrg.core.errors import MrgError
from mrg.core.evaluation.protocol import ProtocolSpec
from mrg.core.findings.reading import ExtractorSpec
from mrg.scoring.sources import Source, is_file, is_folder


def _is_path(source: Source) -> bool:
    return isinstance(source, PathLike) or (source != "" and source != "." and (is_file(source) or is_folder(source)))


def _seeds(source: Source) -> list[Source]:
    """List a system's sources. A list of paths or runs has one for each seed; any other list is one set of reports."""
    seeds = list(map(located, listed(source)))
    return seeds if seeds and all(isinstance(seed, str | PathLike) and _is_path(seed) for seed in seeds) else [source]


@errors_for_python()
def score(
    predictions: Source,
    data: Source = None,
    *,
    protocol: ProtocolSpec = "default",
    metrics: Metrics = (),
    extractor: ExtractorSpec = None,
    split: str | None = None,
    columns: Mapping[str, str] | None = None,
    train: Source = None,
    scores: Source = None,
    lower_is_better: Names = (),
    settings: Mapping[str, Any] | None = None,
    quiet: bool = False,
) -> ScoreResult:
    """Score one system's drafts, with intervals and controls, as `mrg score` does.

    predictions: a list of texts or drafts, a mapping by study id, a data frame, a file or a run.
    data: the references, in the same forms, or a manifest or data set. A run or a ReXrank file has its own.
    protocol: how text is prepared. A name, or a mapping of `use` and options.
    metrics: names, mappings of `use` and options, or `mrg.sdk.Metric` objects. Errors in findings are always added.
    extractor: reads those findings. A name, or a mapping of `use` and options; by default a run's own, else `lexicon`.
    columns: what `predictions` calls `study_id` and `report`.
    train: training reports, for the constant report, where `data` has no training split.
    scores: a table of per-study scores that were computed elsewhere. `lower_is_better` names its counts of errors.
    settings: keys of a recipe's `data`, such as `target`, `columns` and `skip_bad`.
    """
    result = score_system(
        located(predictions),
        data,
        events_for(quiet),
        protocol=protocol,
        metrics=listed(metrics),
        extractor=extractor,
        split=split,
        columns=columns or {},
        train=train,
        scores=scores,
        lower_is_better=listed(lower_is_better),
        settings=settings or {},
    )
    return ScoreResult(with_arguments(result))


def _systems(systems: Source) -> tuple[list[Source], dict[str, list[Source]]]:
    """Divide the argument into paths, which name themselves, and named systems."""
    if isinstance(systems, Mapping):
        unnamed, named = [], {str(name): _seeds(source) for name, source in systems.items()}
    else:
        sources = list(map(located, listed(systems)))
        unnamed = [source for source in sources if isinstance(source, str | PathLike)]
        named = {
            f"system {n}": _seeds(system)
            for n, system in enumerate(sources, 1)
            if not isinstance(system, str | PathLike)
        }
    if not (unnamed or named):
        raise MrgError("`systems` is empty. Give a list of runs and files, or a mapping from names to drafts.")
    return unnamed, named


@errors_for_python()
def compare(
    systems: Mapping[str, Source] | Sequence[Source] | File,
    data: Source = None,
    out: File | None = None,
    *,
    protocol: ProtocolSpec = "default",
    metrics: Metrics = (),
    extractor: ExtractorSpec = None,
    rank_by: str | None = None,
    abnormal: Names = (),
    labeler: str | None = None,
    swap: Names = (),
    by: Names = (),
    table: Names = (),
    spread: str = "interval",
    shared_studies: bool = False,
    columns: Mapping[str, str] | None = None,
    train: Source = None,
    scores: Mapping[str, Source] | None = None,
    lower_is_better: Names = (),
    settings: Mapping[str, Any] | None = None,
    rate: int = 100,
    overwrite: bool = False,
    device: str = "auto",
    quiet: bool = False,
) -> ComparisonResult:
    """Compare systems on the same studies, with paired tests and controls, as `mrg compare` does.

    systems: a mapping from names to anything that `score` takes, or a list of runs and files. A list of runs or files
      under one name holds that system's seeds.
    extractor: reads every system's findings. By default that of the runs, which must then agree.
    out: the folder for the page, the tables and the rating sheet. Without it nothing is written.
    by: columns of the data whose subgroups are scored too. "age:40,60" cuts numbers into bands.
    table, spread: the scores in `table.tex`, as SCORE or SCORE=HEADING, and "interval", "seeds" or "none".
    scores: a table of per-study scores for each system that has some, by its name.
    overwrite: replace the results that `out` holds.
    """
    check_counts(rate=(rate, 0))
    if not isinstance(scores, Mapping | None):
        raise MrgError("`scores` must map a system's name to its table of scores.")
    events = events_for(quiet)
    method = ComparisonSettings(
        events,
        protocol,
        listed(metrics),
        rank_by,
        listed(abnormal),
        labeler,
        listed(swap),
        device,
        extractor,
        listed(by),
        listed(table),
        spread,
    )
    results = compare_systems(
        *_systems(systems),
        data,
        None if out is None else Path(out),
        method,
        events,
        shared_studies=shared_studies,
        columns=columns or {},
        train=train,
        scores={str(name): _seeds(source) for name, source in (scores or {}).items()},
        lower_is_better=listed(lower_is_better),
        settings=settings or {},
        rate=rate,
        overwrite=overwrite,
    )
    return ComparisonResult(with_arguments(results))


@errors_for_python()
def bench(
    recipes: File | Sequence[File],
    data: Source,
    out: File,
    *,
    seeds: int = 1,
    folds: int | None = None,
    overrides: Mapping[str, Any] | None = None,
    sweeps: Mapping[str, Sequence[Any]] | None = None,
    baselines: bool = True,
    jobs: int = 1,
    slurm: Slurm = False,
    overwrite: bool = False,
    protocol: ProtocolSpec = "default",
    metrics: Metrics = (),
    extractor: ExtractorSpec = None,
    rank_by: str | None = None,
    abnormal: Names = (),
    labeler: str | None = None,
    swap: Names = (),
    by: Names = (),
    table: Names = (),
    spread: str = "interval",
    settings: Mapping[str, Any] | None = None,
    rate: int = 100,
    device: str = "auto",
    quiet: bool = False,
) -> ComparisonResult:
    """Build several recipes on one data set and compare them, as `mrg bench` does. Call it again to continue.

    data: a manifest, a data set, or a data frame with a manifest's columns, which is saved in `out`.
    folds: cross-validate by patient, and leave the test split unused.
    overrides, sweeps: a value, or a list of values, for each dotted key of the recipes. Of a sweep's variants, only
      the best on the validation split is tested.
    slurm: True, or a mapping of `partition`, `time`, `gpus`, `memory` and `cpus`, runs the builds on Slurm.
    overwrite: replace other results in `out`, and runs of another recipe or other data.

    If a build fails, the others' results are written, and then the failures are raised.
    """
    from mrg.comparison.bench.benching import raise_failures, run_bench
    from mrg.comparison.bench.entries import read_entries

    check_counts(
        seeds=(seeds, 1),
        folds=(2 if folds is None else folds, 2),
        jobs=(jobs, 1),
        rate=(rate, 0),
    )
    if not (names := list(map(str, listed(recipes)))):
        raise MrgError("`recipes` is empty. Give a file, a shipped recipe's name, or a list of them.")
    swept = [
        (key, listed(list(values) if isinstance(values, range) else values)) for key, values in (sweeps or {}).items()
    ]
    if empty := [key for key, values in swept if not values]:
        raise MrgError(f"`sweeps` has no value for '{empty[0]}'.")
    events, out = events_for(quiet), Path(out)
    method = ComparisonSettings(
        events,
        protocol,
        listed(metrics),
        rank_by,
        listed(abnormal),
        labeler,
        listed(swap),
        device,
        extractor,
        listed(by),
        listed(table),
        spread,
    )
    changes = {f"data.{key}": value for key, value in (settings or {}).items()} | dict(overrides or {})
    entries = read_entries(names, changes, swept, seeds)
    results, built = run_bench(
        entries,
        data,
        out,
        method,
        events,
        folds=folds,
        add_baselines=baselines,
        jobs=jobs,
        slurm=slurm_settings(slurm),
        overwrite=overwrite,
        rate=rate,
    )
    raise_failures(built, f"The results in {out} lack these builds, which failed")
    return ComparisonResult(with_arguments(results))
