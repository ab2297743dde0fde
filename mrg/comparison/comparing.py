"""`mrg compare`: from systems to the content of `results.json`."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from importlib.metadata import version
from itertools import combinations
from typing import Any

import torch

from mrg.comparison.abnormal import Abnormal, find_abnormal
from mrg.comparison.facts import facts
from mrg.comparison.measuring import Drafts, Estimates, Measurer
from mrg.comparison.paired import Estimate, difference, holm
from mrg.comparison.references import Ground
from mrg.comparison.systems import System
from mrg.core.contracts.dataset import Data
from mrg.core.contracts.metric import Metric
from mrg.core.contracts.study import Study
from mrg.core.defaults import DEFAULTS
from mrg.core.errors import MrgError, suggest
from mrg.core.evaluation.alignment import train_and_val, training_warnings
from mrg.core.evaluation.protocol import make_protocol
from mrg.core.evaluation.scorer import Scorer
from mrg.core.registry.events import Events
from mrg.core.runs.ablation import can_swap, draft_swapped


@dataclass(frozen=True, kw_only=True)
class Method:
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
    results: dict[str, Any]
    """It names no study and quotes no report."""
    studies: Sequence[Study]
    abnormal: Sequence[bool]
    drafts: dict[str, Sequence[str]]
    """Each system's, of its first seed."""


def ranking_score(metrics: Sequence[Metric], asked: str | None) -> str:
    keys = [key for metric in metrics for key in metric.scores]
    if asked is None:
        return str(DEFAULTS["monitor"] if DEFAULTS["monitor"] in keys else metrics[0].headline or keys[0])
    if asked not in keys:
        raise MrgError(f"--rank-by: no metric gives '{asked}'. {suggest(asked, keys)}")
    return asked


def _swaps(system: System, ground: Ground, method: Method, events: Events) -> Mapping[str, Drafts]:
    swaps = [swap for swap in method.swaps if system.runs and can_swap(system.runs[0].recipe, swap)]
    if not swaps:
        return {}
    ids = [study.id for study in ground.studies]
    drafted = [draft_swapped(run.folder, ground.path, ids, swaps, method.device, events) for run in system.runs]
    return {swap: [each[swap] for each in drafted] for swap in swaps}


def _differences(subset: str, estimates: Mapping[str, Estimate], keys: Sequence[str]) -> Iterator[dict[str, Any]]:
    """All pairs of one score are one family: which pairs look interesting is only known afterwards."""
    for key in keys:
        pairs = list(combinations([name for name, each in estimates.items() if key in each.by_seed], 2))
        found = [difference(estimates[first], estimates[second], key) for first, second in pairs]
        for (first, second), each, corrected in zip(pairs, found, holm([each["p"] for each in found]), strict=True):
            a, b = estimates[first].by_seed[key], estimates[second].by_seed[key]
            overlap = max(min(a), min(b)) <= min(max(a), max(b)) if len(a) + len(b) > 2 else None
            names = {"subset": subset, "score": key, "first": first, "second": second}
            yield names | each | {"p_holm": corrected, "seeds_overlap": overlap}


def set_up(data: Data, studies: Sequence[Study], target: str, method: Method) -> tuple[Scorer, Abnormal]:
    """The scorer, and the abnormal studies. It needs no drafts, so it can fail early."""
    train, val = train_and_val(data, studies)
    own_labels = () if method.prefer_labeler else data.label_names
    abnormal = find_abnormal(studies, train, own_labels, method.labeler, method.abnormal)
    return Scorer(method.metrics, method.protocol, studies, train=train, val=val, target=target), abnormal


def compare(systems: Sequence[System], ground: Ground, method: Method, events: Events) -> Comparison:
    studies, key = ground.studies, method.rank_by
    scorer, abnormal = set_up(ground.data, studies, ground.target, method)
    protocol = make_protocol(method.protocol, [study.report for study in train_and_val(ground.data, studies)[0]])
    measurer = Measurer(scorer, protocol, [study.report for study in studies], abnormal.flags)

    estimates: dict[str, Estimates] = {}
    entries, first_drafts = [], {}
    for system in events.track("Scoring", systems):
        drafts: Drafts = [[source.reports[study.id] for study in studies] for source in system.sources]
        estimates[system.name], measured = measurer.measure(drafts, _swaps(system, ground, method, events))
        if key not in measured["scores"]:
            raise MrgError(f"The score '{key}' is undefined for {system.name}. Choose another with --rank-by.")
        paths = [str(source.path) for source in system.sources]
        entries.append({"name": system.name, "paths": paths, **measured, **facts(system)})
        first_drafts[system.name] = drafts[0]
    entries.sort(key=lambda entry: entry["scores"][key]["value"], reverse=scorer.scales[key].higher_is_better)
    ranked = {entry["name"]: estimates[entry["name"]] for entry in entries}

    constant, keys = measurer.constant, list(scorer.scales)
    trained_on = [run.record["data"]["synthetic"] for system in systems for run in system.runs]
    results = {
        "mrg": version("mrg-toolkit"),
        "synthetic": ground.data.synthetic or any(trained_on),
        **scorer.identity,
        "split": scorer.split,
        "studies": len(studies),
        "patients": len(set(scorer.patients)),
        "left_out": ground.left_out,
        "warnings": [*training_warnings(ground.data, studies), *abnormal.warnings],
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
