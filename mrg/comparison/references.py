"""The studies and references on which all systems are scored. Whatever would make them differ is refused."""

import json
from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from mrg.comparison.systems import EVALUATION, EVALUATION_DRAFTS, FinishedRun, Predictions, System
from mrg.core.contracts.dataset import Data
from mrg.core.contracts.metric import Metric
from mrg.core.contracts.reading import Reading
from mrg.core.contracts.study import Study
from mrg.core.data.layouts import MANIFEST, Loaded
from mrg.core.data.settings import DataSettings
from mrg.core.errors import MrgError, suggest, together
from mrg.core.evaluation.protocol import PROTOCOL, ProtocolSpec
from mrg.core.io.cells import shown
from mrg.core.messages import setting
from mrg.core.registry.events import Events
from mrg.core.runs.upgrade.record import RULES
from mrg.core.text import counted
from mrg.scoring.alignment import align, train_and_val, training_warnings
from mrg.scoring.imported import Imported, import_scores
from mrg.scoring.intervals import Rows
from mrg.scoring.judging import DRAFT
from mrg.scoring.matching import Match, match_drafts
from mrg.scoring.report_data import data_settings, load_reports
from mrg.scoring.scorer import Scorer
from mrg.scoring.self_scoring import check_sides
from mrg.scoring.sources import Source, is_same_file
from mrg.scoring.targets import Target


@dataclass(frozen=True)
class References:
    """The studies that every system drafted, and the data that holds their references."""

    source: Source
    settings: DataSettings
    data: Loaded
    target: Target
    studies: list[Study]
    train: list[Study]
    """What the protocol and the metrics are fitted on: in a cross-validation, the studies of all folds."""
    val: list[Study]
    left_out: int = 0
    """The studies that only some of the systems drafted."""
    warnings: list[str] = field(default_factory=list)
    folds: Sequence[Data] = ()
    """In a cross-validation, the data as each fold splits it."""
    near_duplicates: Set[str] = frozenset()
    """The ids of the test studies in which some run's build found a near-duplicate of a training image."""
    imported: Imported | None = None
    """The metric that stands for the systems' imported scores, if they have any."""
    cohort: str | None = None
    """The name of the data set's selection of studies, if it has several."""

    def _constants(self, protocol: ProtocolSpec) -> list[str]:
        """Choose the constant report of each study of a cross-validation, without the study's own fold."""
        reports: dict[str, str] = {}
        for fold in self.folds:
            held_out = [study for study in fold.studies if study.split == "test"]
            train, val = train_and_val(fold, held_out)
            constant = Scorer([], protocol, held_out, train=train, val=val).constant or ""
            reports |= {study.id: constant for study in held_out}
        return [reports[study.id] for study in self.studies]

    def scorer(self, metrics: Sequence[Metric], protocol: ProtocolSpec) -> Scorer:
        """Make a scorer of drafts for these studies, with a place for any imported scores."""
        return Scorer(
            [*metrics, self.imported] if self.imported else metrics,
            protocol,
            self.studies,
            train=self.train,
            val=self.val,
            target=self.target.section,
            split_reports=self.target.split_reports,
            constants=self._constants(protocol) if self.folds else None,
        )

    def drafts(self, source: Predictions) -> list[str]:
        """List a source's drafts in the order of the studies."""
        return [source.reports[study.id] for study in self.studies]

    def statistics(self, scorer: Scorer, source: Predictions) -> Rows:
        """Compute the statistics of a source's drafts, with any scores that were imported for it."""
        rows = scorer.statistics(self.drafts(source))
        if self.imported and source.imported:
            self.imported.fill(scorer.block(rows, self.imported), source.imported, self.studies)
        return rows


def _splits(run: FinishedRun, split: str) -> list[dict[str, Any]]:
    """Read the rows of one split from a run's `splits.jsonl`."""
    return [row for row in run.folder.read_splits() if row["split"] == split]


def _own_data(sources: Sequence[Predictions]) -> Source:
    """Find the data of the runs, or else a file that has references beside its drafts."""
    paths = [Path(run.record["data"]["path"]) for source in sources for run in source.runs]
    paths += [Path(source.evaluation["data"]["path"]) for source in sources if source.evaluation]
    if not paths:
        for source in sources:
            if source.given.has_references:
                return source.origin
        raise MrgError("The drafts do not say what their references are. Give " + setting("data") + ".")
    if existing := [path for path in paths if path.exists()]:
        return existing[0]
    raise MrgError(f"The runs' data is no longer at {paths[0]}. Say where it is with " + setting("data") + ".")


def _undrafted(result: Path) -> dict[str, str]:
    """Read why studies got no draft, by id, from the result of a build or of an evaluation."""
    return dict(json.loads(result.read_bytes()).get("failures", {}).get(DRAFT, {}))


def undrafted_by(source: Predictions) -> dict[str, str]:
    """Return why a source's runs, or its evaluation, have no draft for some studies, by id."""
    results = [run.folder.metrics for run in source.runs] + [source.path / EVALUATION] * bool(source.evaluation)
    return {study: reason for result in results for study, reason in _undrafted(result).items()}


def _check_run(run: FinishedRun, data: Loaded, path: str, target: str) -> list[str]:
    """Check that the data still has the test studies and references that the run was built with. Returns warnings."""
    studies = [study for study in data.studies if study.id in run.reports and study.split == "test"]
    if lost := sorted(run.reports.keys() - {study.id for study in studies}):
        raise MrgError(
            f"{run.folder.path} drafted {len(lost)} studies that are not test studies of {path}, such as "
            f"{shown(lost[0])}. Compare runs of one data set, with one split and one target."
        )
    if len(studies) != (tested := run.record["data"]["splits"]["test"] - len(_undrafted(run.folder.metrics))):
        raise MrgError(f"{run.folder.predictions} has {len(studies)} of the run's {tested} drafts. Restore it.")
    trained = {row["study_id"] for row in _splits(run, "train")}
    train = [study for study in data.studies if study.id in trained]
    # Under older rules, a build scored against the data's references even where they still had headings.
    older_rules = run.record["rules"]["reading"] < RULES["reading"]
    split = not older_rules and run.recipe.data.split_reports
    then = json.loads(run.folder.metrics.read_bytes())
    raw = then.get("raw_fingerprint")  # A run has it if its protocol has options, whose files may be gone.
    protocol = PROTOCOL if raw else run.recipe.protocol
    try:
        scorer = Scorer([], protocol, studies, train=train, target=target, split_reports=split)
        now = scorer.identity
    except MrgError as error:
        fault = f"The references of {run.folder.path} cannot be checked without its protocol. " + error.message
        raise MrgError(fault + f" Or give {run.folder.predictions} in its place.") from error
    if raw == scorer.raw_fingerprint or then.get("fingerprint", now["fingerprint"]) == now["fingerprint"]:
        return []
    cause = "The reports differ, or have changed since."
    if then["target"] != now["target"]:
        cause = f"Its target is '{then['target']}', and this comparison's is '{now['target']}'."
    elif older_rules and (any(data.sections.values()) or data.layout != MANIFEST):
        return [
            f"{run.folder.path} was built with other references, as runs of its format took reports apart by other "
            f"rules. Its drafts are scored against those of {path}, so the scores differ from those that it holds."
        ]
    raise MrgError(
        f"{run.folder.path} was built with other references than those of {path}. {cause} Build it again, "
        f"or give {run.folder.predictions} in its place to score its drafts against these."
    )


def _check_evaluation(source: Predictions, data: Loaded, settings: DataSettings, path: str) -> list[str]:
    """Check that the data has the references that an evaluation was scored against. Returns its warnings."""
    if not source.evaluation:
        return []
    studies = [study for study in data.studies if study.id in source.given.reports]
    reading = settings.model_dump(include={"target", "split_reports"})
    if not studies or Scorer([], PROTOCOL, studies, **reading).raw_fingerprint != source.evaluation["raw_fingerprint"]:
        raise MrgError(f"{source.path} was evaluated on other studies or reports than those of {path}.")
    return [f"{source.path}: {warning}" for warning in source.evaluation["overlap"]["warnings"]]


def training_reports(other: Mapping[str, Any] | None, scored: Data) -> tuple[list[Study], list[Study]]:
    """Return an evaluation's training and validation studies: of any `other` data that it names, if that exists."""
    if other is None:
        return train_and_val(scored, [])
    if not (other["path"] and Path(other["path"]).exists()):
        return [], []
    return train_and_val(load_reports(Path(other["path"]), data_settings(other["settings"]), Events()), [])


def _near_duplicates(source: Predictions) -> set[str]:
    rows = [row for run in source.runs for row in _splits(run, "test")]
    if source.evaluation:
        rows += map(json.loads, (source.path / EVALUATION_DRAFTS).read_bytes().splitlines())
    return {row["study_id"] for row in rows if row.get("near_duplicate")}


def _load_folds(source: Source, settings: DataSettings, events: Events) -> list[Loaded]:
    """Load the data as each fold splits it."""
    assert settings.fold
    folds = [settings.fold.model_copy(update={"number": n + 1}) for n in range(settings.fold.of)]
    of_folds = [settings.model_copy(update={"fold": fold}) for fold in folds]
    return [load_reports(source, of_fold, Events()) for of_fold in events.track("Reading the folds", of_folds)]


def _match(
    sources: Sequence[Predictions], data: Loaded, target: Target, split: str | None, can_choose: bool
) -> list[Match]:
    """Match each source's drafts with the data, and check that they cover a split."""
    matches = [
        Match.by_id(drafted.given) if drafted.is_ours else match_drafts(drafted.given, data, target, split)
        for drafted in sources
    ]
    ordered = [match.given for match in matches if match.given.keyed and match.by_order]
    if unlike := [given for given in ordered if list(given.reports) != list(ordered[0].reports)]:
        raise MrgError(
            f"The data has no study ids, so drafts are matched by order, but {ordered[0].name} and {unlike[0].name} "
            "list their studies differently. Give the references with their ids."
        )
    of_runs = [drafted.given.reports.keys() for drafted in sources if drafted.is_ours]
    for source, match in zip(sources, matches, strict=True):
        if match.keys.keys() not in of_runs:
            align(match.keys, data, split, f"The drafts in {source.path}", can_choose=can_choose)
    return matches


def load_references(
    systems: Sequence[System],
    source: Source,
    changes: Mapping[str, Any],
    events: Events,
    *,
    shared: bool = False,
    train: Source = None,
    split: str | None = None,
    can_choose: bool = False,
) -> References:
    """Load the data, match the systems' drafts with it, and select the studies to score.

    changes: data settings, laid over the first run's.
    shared: whether systems may differ in their studies.
    train: training reports, for data that has none.
    can_choose: whether the caller has a `split` to recommend.
    """
    sources = [drafted_by for system in systems for drafted_by in system.sources]
    runs = [run for drafted_by in sources for run in drafted_by.runs]
    if runs and split not in (None, "test"):
        raise MrgError(f"A run holds the drafts of its test split, not '{split}'. Leave out " + setting("split") + ".")
    source = _own_data(sources) if source is None else source
    evaluations = [drafted_by.evaluation for drafted_by in sources if drafted_by.evaluation]
    saved = [*(run.recipe.data.model_dump() for run in runs), *(each["data"]["settings"] for each in evaluations), {}]
    settings = data_settings(saved[0] | dict(changes))
    if len(fold_counts := {len(drafted_by.runs) for drafted_by in sources if drafted_by.runs}) > 1:
        raise MrgError("The runs differ in their folds, or some folds are missing. Give every fold of each system.")
    if folds := _load_folds(source, settings, events) if fold_counts - {1} else []:
        data = replace(folds[0], studies=[study for fold in folds for study in fold.studies if study.split == "test"])
    else:
        # A run's data is read as its build read it.
        drafts = [] if runs or evaluations else [drafted_by.given for drafted_by in sources]
        data = load_reports(source, settings, events, drafts=drafts, train=train)
    name = str(source) if isinstance(source, str | Path) else "the data"
    warnings = [warning for each in sources for warning in _check_evaluation(each, data, settings, name)]
    for run in runs:
        of_run = folds[run.recipe.data.fold.number - 1] if folds and run.recipe.data.fold else data
        warnings += _check_run(run, of_run, name, settings.target)
    matches = _match(sources, data, Target.of(data.studies, settings.target, settings.split_reports), split, can_choose)

    drafted = [set(match.keys) for match in matches]
    common, every = set.intersection(*drafted), set.union(*drafted)
    if common != every and not shared:
        remedy = "Add " + setting("shared-studies", True) + f" to compare the {len(common)} that all have"
        counts = [f"{system.name}: {len(system.sources[0].given.reports)} studies" for system in systems]
        raise together("The systems drafted different studies. " + remedy, counts)
    if not (runs or split) and data.split_seed is not None and all(study.split == "train" for study in data.studies):
        data = replace(data, studies=[replace(study, split=None) for study in data.studies])  # Too few to divide.
    studies = [study for study in data.studies if study.id in common]
    target = Target.of(studies, settings.target, settings.split_reports)
    for drafted_by, match in zip(sources, matches, strict=True):
        drafted_by.match, drafted_by.reports = match, match.reports(target.section)
        warnings += match.warnings
        if studies and not drafted_by.is_ours:
            # Beside other systems, the references' own file is an upper bound that was asked for.
            alone = len(sources) == 1 and is_same_file(drafted_by.origin, source)
            warnings += check_sides(match, studies, target, same_file=alone)
    fit_on, val = (data.studies, []) if folds else train_and_val(data, studies)
    if len(evaluations) < len(sources):
        warnings += training_warnings(data, studies)
    else:  # They know their own splits, and what their runs were trained on.
        if len({evaluation["split"] for evaluation in evaluations}) == 1:
            studies = [replace(study, split=evaluations[0]["split"]) for study in studies]
        if train is None:
            fit_on, val = training_reports(evaluations[0]["training"], data)
    cohorts = [cohort for run in runs if (cohort := run.record["data"].get("cohort"))]
    cohorts += [each["cohort"] for each in evaluations if each["cohort"]]
    cohort = "; ".join(dict.fromkeys(cohorts)) or data.cohort or None
    repeated = {id for drafted_by in sources for id in _near_duplicates(drafted_by)}
    left_out = len(every - common)
    return References(
        source, settings, data, target, studies, fit_on, val, left_out, warnings, folds, repeated, cohort=cohort
    )


def add_imported(
    systems: Sequence[System],
    scores: Mapping[str, Sequence[Source]],
    lower_is_better: Sequence[str],
    references: References,
    reading: Reading,
) -> References:
    """Give systems their imported scores, a source for each seed. Returns the references that know of them."""
    by_name, imported = {system.name: system for system in systems}, []
    for name, tables in scores.items():
        if name not in by_name:
            raise MrgError(setting("scores") + f": no system is called '{name}'. {suggest(name, by_name)}")
        if len(tables) != len(sources := by_name[name].sources):
            seeds = counted(len(sources), "seed")
            raise MrgError(setting("scores") + f": '{name}' has {seeds}. Give one table for each, in order.")
        for source, table in zip(sources, tables, strict=True):
            assert source.match
            source.imported = import_scores(table, source.match, references.data, references.target, reading)
            imported.append(source.imported)
    metric = Imported(imported, lower_is_better) if imported or lower_is_better else None
    return replace(references, imported=metric, warnings=[*references.warnings, *(scores.note for scores in imported)])
