"""The steps of an evaluation: choose the studies, check them, draft, score, and write."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import compress
from pathlib import Path
from typing import Any

import numpy as np

from mrg.comparison.extractor_choice import choose_extractor, extractor_of
from mrg.comparison.outputs import check_out
from mrg.comparison.references import training_reports
from mrg.comparison.systems import EVALUATION, EVALUATION_DRAFTS
from mrg.core import provenance
from mrg.core.batching.samples import Sample
from mrg.core.contracts.study import Study
from mrg.core.data.layouts import Loaded
from mrg.core.data.settings import DataSettings
from mrg.core.device import choose_device
from mrg.core.errors import MrgError, suggest
from mrg.core.evaluation.protocol import ProtocolSpec
from mrg.core.files import make_private_folder, write_json, write_jsonl
from mrg.core.findings.box_names import with_boxes_named
from mrg.core.findings.reading import ExtractorSpec
from mrg.core.generation.generator import undrafted
from mrg.core.messages import setting
from mrg.core.prediction.predictor import Predictor
from mrg.core.registry.events import Events
from mrg.core.runs.folder import RunFolder
from mrg.core.runs.loading import open_run
from mrg.core.runs.stored_run import StoredRun
from mrg.core.text import counted
from mrg.evaluation.decoding import with_decoding
from mrg.evaluation.overlap import find_overlap
from mrg.inference.many_studies import SelectedStudies, select, settings_for
from mrg.scoring.alignment import SPLITS
from mrg.scoring.boxes import box_scores
from mrg.scoring.judging import with_undrafted
from mrg.scoring.metric_specs import MetricSpec, make_metrics, with_findings
from mrg.scoring.report_data import load_reports
from mrg.scoring.scorer import Scorer
from mrg.scoring.subgroups import Grouping, read_groupings, score_subgroups

SEEN = "seen in training"
"""The column of subgroups that is added where the run has learnt from some of the patients or images."""
_OPTIMISTIC = "The run chose its checkpoint and thresholds on these studies, so its scores here are a little too good."


@dataclass(frozen=True)
class _Studies:
    """The studies to evaluate on."""

    path: Path
    is_own: bool
    """Whether the data is the run's."""
    split: str
    settings: DataSettings
    data: Loaded
    selection: SelectedStudies
    references: list[Study]


def _studies(
    run: StoredRun, path: Path | None, split: str | None, given: Mapping[str, Any], events: Events
) -> _Studies:
    """Read and check the studies. None may be left out unasked, or a system could skip the hard ones."""
    own = run.record["data"]["path"]
    if path is None and not (own and Path(own).exists()):
        where = f"is no longer at {own}" if own else "does not come with a shared run"
        raise MrgError(f"The run's data {where}. Name the data with " + setting("data") + ".")
    path = path or Path(own)
    settings, is_own = settings_for(run.folder, run.recipe, path, given), str(path.resolve()) == own
    data = load_reports(path, settings, events)
    has_test = any(study.split == "test" for study in data.studies) and data.split_seed is None
    split = split or ("test" if is_own or has_test else "all")
    wanted_split, boxes = None if split == "all" else split, "boxes" in run.record
    selection = select(run.folder, run.recipe, path, wanted_split, settings, events, boxes=boxes)
    scorable = {study.id: study for study in data.studies if study.scored}
    if (failed := [id for id in selection.failed if id in scorable]) and not settings.skip_bad:
        cause = f"{counted(len(failed), 'study', 'studies')} cannot be drafted, such as '{failed[0]}'."
        raise MrgError(f"{cause} Mend the data, or leave them out with " + setting("skip-bad", True) + ".")
    if not (wanted := [sample for sample in selection.wanted if sample.study.id in scorable]):
        raise MrgError(f"{path} has no study with a report to score in the split '{split}'.")
    references = [replace(scorable[sample.study.id], split=split) for sample in wanted]
    return _Studies(path, is_own, split, settings, data, replace(selection, wanted=wanted), references)


def _training_data(run: StoredRun, studies: _Studies) -> dict[str, Any] | None:
    """Name the run's data as the source of the constant report, unless the scored data has a training split."""
    has_train = studies.data.split_seed is None and any(study.split == "train" for study in studies.data.studies)
    if studies.is_own or has_train:
        return None
    return {"path": run.record["data"]["path"], "settings": run.recipe.data.model_dump()}


def _box_scores(predictor: Predictor, samples: Sequence[Sample]) -> dict[str, Any]:
    if not predictor.locating:
        return {}
    named = with_boxes_named([sample.study for sample in samples], predictor.findings)
    boxed = [replace(sample, study=study) for sample, study in zip(samples, named, strict=True) if study.boxes]
    attempts = list(predictor.locating.attempts(boxed))
    return {"boxes": box_scores(attempts, predictor.record["boxes"])} if attempts else {}


def evaluate_run(
    folder: RunFolder,
    path: Path | None,
    out: Path | None,
    events: Events,
    *,
    split: str | None,
    overrides: Mapping[str, Any],
    by: Sequence[str],
    protocol: ProtocolSpec | None,
    metrics: Sequence[MetricSpec],
    extractor: ExtractorSpec,
    settings: Mapping[str, Any],
    device: str,
    overwrite: bool,
) -> dict[str, Any]:
    """Draft and score, and return a result in the form of `metrics.json`. The run's folder is only read."""
    if split not in (None, *SPLITS):
        raise MrgError(setting("split") + f" cannot be '{split}'. {suggest(split, SPLITS)}")
    if out and out.resolve().is_relative_to(folder.path.resolve()):
        raise MrgError(
            f"{out} is within the run, which an evaluation never changes. Choose another " + setting("out") + "."
        )
    if out:
        check_out(out, overwrite, [path], (EVALUATION, EVALUATION_DRAFTS))
    chosen, run = choose_device(device), with_decoding(open_run(folder), overrides, events)
    if not run.recipe.decoder:
        raise MrgError(f"The run {folder.path} writes no reports to score. `mrg generate --data` gives its checklists.")
    studies = _studies(run, path, split, settings, events)
    references, training = studies.references, _training_data(run, studies)
    train, val = training_reports(training, studies.data)
    groupings = read_groupings(by, studies.path, studies.data, studies.settings, references)
    extractor = choose_extractor(extractor, [("", extractor_of(run.recipe))])
    with events.task("Loading the metrics", 1):
        made = make_metrics(metrics, extractor) if metrics else [part.make() for part in run.recipe.metrics]
        reading = studies.settings.model_dump(include={"target", "split_reports"})
        protocol = protocol or run.recipe.protocol
        made = with_findings(made, extractor)
        scorer = Scorer(made, protocol, references, train=train, val=val, **reading)
    is_own_val = studies.is_own and studies.split == "val"
    learnt_from = ["train"] if is_own_val else ["train", "val"]
    overlap = find_overlap(run, references, studies.selection.images, learnt_from, events)
    if 0 < (seen := np.array([study.id in overlap.seen for study in references])).sum() < len(seen):
        groupings.append(Grouping(SEEN, {"no": ~seen, "yes": seen}))

    predictor = Predictor(run, chosen)
    predictor.begin_job([sample.study for sample in studies.selection.history])
    drafts = list(studies.selection.drafts(predictor, events))
    if failed := studies.selection.failures:
        if not drafts:
            raise undrafted(failed)
        drafted = np.array([study.id not in failed for study in references])
        scorer = Scorer(made, protocol, list(compress(references, drafted)), train=train, val=val, **reading)
        groupings = [each.among(drafted) for each in groupings]
    reports = [draft.report for draft in drafts]
    with events.task("Scoring the drafts", 1):
        rows = scorer.statistics(reports)
    result = scorer.evaluate(reports, events, overlap.ids["near_duplicates"], rows)
    subgroups = {
        each.column: score_subgroups(scorer, reports, rows, each)
        for each in events.track("Scoring subgroups", groupings)
    }
    result |= _box_scores(predictor, studies.selection.wanted)
    notices = [*overlap.warnings(len(references)), *[_OPTIMISTIC] * is_own_val]
    result |= {
        "patients": len(set(scorer.patients)),
        "cohort": studies.data.cohort or None,
        "synthetic": studies.data.synthetic or run.record["data"]["synthetic"],
        "overlap": {kind: len(ids) for kind, ids in overlap.ids.items()} | {"warnings": notices},
        "subgroups": subgroups,
        "warnings": [*notices, *result["warnings"]],
        "raw_fingerprint": scorer.raw_fingerprint,
        "provenance": provenance.of_scores(scorer.plugins, scorer.identity)
        | {"overrides": dict(overrides), "run": provenance.of_run(run.record, run.recipe.as_tree())},
        "training": training,
        "extractor": extractor_of(run.recipe),
        "run": str(folder.path.resolve()),
        "data": {"path": str(studies.path.resolve()), "settings": studies.settings.model_dump()},
    }
    result = with_undrafted(result, failed)
    if out:
        make_private_folder(out)
        flagged = overlap.ids["near_duplicates"] | overlap.ids["images"]
        marks = ({"near_duplicate": True} if draft.study_id in flagged else {} for draft in drafts)
        write_jsonl(
            out / EVALUATION_DRAFTS, (draft.as_json() | mark for draft, mark in zip(drafts, marks, strict=True))
        )
        write_json(out / EVALUATION, result)
    return result
