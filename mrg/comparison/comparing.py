"""`mrg compare`: from systems to the content of `results.json`."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from importlib.metadata import version
from itertools import combinations
from statistics import fmean
from typing import Any

import torch

from mrg.comparison.abnormal import Abnormal, find_abnormal
from mrg.comparison.measuring import Drafts, Estimates, SystemScorer
from mrg.comparison.paired import Estimate, difference, holm
from mrg.comparison.references import References
from mrg.comparison.systems import System
from mrg.core.contracts.dataset import Data
from mrg.core.contracts.metric import Metric
from mrg.core.contracts.study import Study
from mrg.core.data.identifiers import default_redactor, redacted_studies
from mrg.core.defaults import DEFAULTS
from mrg.core.errors import MrgError, suggest
from mrg.core.evaluation.alignment import train_and_val, training_warnings
from mrg.core.evaluation.protocol import make_protocol
from mrg.core.evaluation.scorer import Scorer
from mrg.core.registry.events import Events
from mrg.core.runs.ablation import can_swap, draft_swapped
from mrg.core.runs.log import learning_curves


def _mean(values: Iterable[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return fmean(known) if known else None


def _run_summary(system: System) -> dict[str, Any]:
    """Summarise the seeds, inputs, cost and learning curves of a system's runs. A predictions file has none."""
    records = [run.record for run in system.runs]
    if not records:
        return {"seeds": [], "inputs": None, "cost": None, "curves": []}
    first = records[0]
    cost = {
        "parameters": first.get("parameters", {}).get("total"),
        "trainable": first.get("parameters", {}).get("trainable"),
        "train_seconds": _mean(record["timings"]["train"] for record in records),
        "total_seconds": _mean(sum(record["timings"].values()) for record in records),
        "peak_memory_mb": _mean(record.get("peak_memory_mb") for record in records),
        "peak_gpu_memory_mb": _mean(record.get("peak_gpu_memory_mb") for record in records),
        "device": ", ".join(sorted({record["device"] for record in records})),
    }
    return {
        "seeds": [record["seed"] for record in records],
        "inputs": first.get("inputs"),
        "cost": cost,
        "curves": [curve for run in system.runs for curve in learning_curves(run.folder.log, run.recipe, run.record)],
    }


@dataclass(frozen=True, kw_only=True)
class ComparisonSettings:
    """The options of a comparison: its metrics, ranking score, abnormal subset and input ablations."""

    metrics: Sequence[Metric]
    protocol: str
    rank_by: str
    labeler: str
    prefer_labeler: bool
    """Whether the labeler finds the abnormal studies even if the data has labels of its own."""
    abnormal: Sequence[str]
    swaps: Sequence[str]
    device: torch.device


@dataclass(frozen=True)
class Comparison:
    """The results, with the studies and drafts that the page and the rating sheet show."""

    results: dict[str, Any]
    """The content of `results.json`. It names no study and quotes no report."""
    studies: Sequence[Study]
    abnormal: Sequence[bool]
    drafts: dict[str, Sequence[str]]
    """Each system's drafts, from its first seed."""

    def redacted(self) -> "Comparison":
        """Return a copy for showing, whose texts are without identifiers. They were scored as they are."""
        redactor = default_redactor()
        studies = list(redacted_studies(self.studies, redactor.find_in(self.studies)))
        return replace(self, studies=studies, drafts={name: redactor.texts(own) for name, own in self.drafts.items()})


def ranking_score(metrics: Sequence[Metric], asked: str | None) -> str:
    keys = [key for metric in metrics for key in metric.scores]
    if asked is None:
        return str(DEFAULTS["monitor"] if DEFAULTS["monitor"] in keys else metrics[0].headline or keys[0])
    if asked not in keys:
        raise MrgError(f"--rank-by: no metric gives '{asked}'. {suggest(asked, keys)}")
    return asked


def _swaps(system: System, references: References, method: ComparisonSettings, events: Events) -> Mapping[str, Drafts]:
    swaps = [swap for swap in method.swaps if system.runs and can_swap(system.runs[0].recipe, swap)]
    if not swaps:
        return {}
    ids = [study.id for study in references.studies]
    drafted = [draft_swapped(run.folder, references.path, ids, swaps, method.device, events) for run in system.runs]
    return {swap: [each[swap] for each in drafted] for swap in swaps}


def _differences(subset: str, estimates: Mapping[str, Estimate], keys: Sequence[str]) -> Iterator[dict[str, Any]]:
    """Yield the paired difference of every two systems. Holm's correction is over all pairs of one score."""
    for key in keys:
        pairs = list(combinations([name for name, each in estimates.items() if key in each.by_seed], 2))
        found = [difference(estimates[first], estimates[second], key) for first, second in pairs]
        for (first, second), each, corrected in zip(pairs, found, holm([each["p"] for each in found]), strict=True):
            a, b = estimates[first].by_seed[key], estimates[second].by_seed[key]
            overlap = max(min(a), min(b)) <= min(max(a), max(b)) if len(a) + len(b) > 2 else None
            names = {"subset": subset, "score": key, "first": first, "second": second}
            yield names | each | {"p_holm": corrected, "seeds_overlap": overlap}


def prepare_scoring(
    data: Data, studies: Sequence[Study], target: str, method: ComparisonSettings
) -> tuple[Scorer, Abnormal]:
    """Make the scorer and find the abnormal studies. It needs no drafts, so it can fail before any training."""
    train, val = train_and_val(data, studies)
    own_labels = () if method.prefer_labeler else data.label_names
    abnormal = find_abnormal(studies, train, own_labels, method.labeler, method.abnormal)
    return Scorer(method.metrics, method.protocol, studies, train=train, val=val, target=target), abnormal


def compare(
    systems: Sequence[System], references: References, method: ComparisonSettings, events: Events
) -> Comparison:
    """Score every system, rank them, and test their differences."""
    studies, key = references.studies, method.rank_by
    scorer, abnormal = prepare_scoring(references.data, studies, references.target, method)
    protocol = make_protocol(method.protocol, [study.report for study in train_and_val(references.data, studies)[0]])
    system_scorer = SystemScorer(scorer, protocol, [study.report for study in studies], abnormal.flags)

    estimates: dict[str, Estimates] = {}
    entries, first_drafts = [], {}
    for system in events.track("Scoring", systems):
        drafts: Drafts = [[source.reports[study.id] for study in studies] for source in system.sources]
        estimates[system.name], measured = system_scorer.measure(drafts, _swaps(system, references, method, events))
        if key not in measured["scores"]:
            raise MrgError(f"The score '{key}' is undefined for {system.name}. Choose another with --rank-by.")
        paths = [str(source.path) for source in system.sources]
        entries.append({"name": system.name, "paths": paths, **measured, **_run_summary(system)})
        first_drafts[system.name] = drafts[0]
    entries.sort(key=lambda entry: entry["scores"][key]["value"], reverse=scorer.scales[key].higher_is_better)
    ranked = {entry["name"]: estimates[entry["name"]] for entry in entries}

    constant, keys = system_scorer.constant, list(scorer.scales)
    trained_on = [run.record["data"]["synthetic"] for system in systems for run in system.runs]
    results = {
        "mrg": version("mrg-toolkit"),
        "synthetic": references.data.synthetic or any(trained_on),
        **scorer.identity,
        "protocol_plugin": scorer.protocol_plugin,
        "rules": scorer.rules,
        "split": scorer.split,
        "studies": len(studies),
        "patients": len(set(scorer.patients)),
        "left_out": references.left_out,
        "warnings": [*training_warnings(references.data, studies), *abnormal.warnings],
        "rank_by": key,
        "headlines": [each for each in keys if each == key or each in scorer.headlines],
        "scales": {each: asdict(scale) for each, scale in scorer.scales.items()},
        "abnormal": {
            "definition": abnormal.definition,
            "studies": int(abnormal.flags.sum()),
            "constant": constant.abnormal.scores() if constant and constant.abnormal else None,
        },
        "swaps": list(method.swaps),
        "systems": entries,
        "differences": [
            *_differences("all", {name: each.all for name, each in ranked.items()}, keys),
            *_differences("abnormal", {name: each.abnormal for name, each in ranked.items() if each.abnormal}, keys),
        ],
    }
    return Comparison(results, studies, abnormal.flags.tolist(), {name: first_drafts[name] for name in ranked})
