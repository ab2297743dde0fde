"""`mrg compare`: from systems to the content of `results.json`."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from importlib.metadata import version
from itertools import combinations
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np

from mrg.comparison.abnormal import Abnormal, find_abnormal
from mrg.comparison.conditions import condition_warnings, conditions_of, differing_conditions
from mrg.comparison.measuring import Drafts, Estimates, SystemScorer, steps
from mrg.comparison.paired import Estimate, difference, holm
from mrg.comparison.references import References
from mrg.comparison.systems import System, matched_by
from mrg.core.contracts.metric import Metric
from mrg.core.contracts.study import Study
from mrg.core.data.identifiers import default_redactor, redacted_studies
from mrg.core.defaults import DEFAULTS
from mrg.core.errors import MrgError, suggest
from mrg.core.evaluation.protocol import make_protocol, versioned
from mrg.core.evaluation.scorer import Scorer
from mrg.core.evaluation.specs import MetricSpec, metrics_for
from mrg.core.messages import setting
from mrg.core.registry.events import Events
from mrg.scoring.alignment import train_and_val

LABELER = "chexpert"
SWAPS = ("images", "priors")
_NEAR_DUPLICATES = "A study is left out if a run's data check found a near-duplicate of a training image in it."


def _mean(values: Iterable[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return fmean(known) if known else None


def _run_summary(system: System) -> dict[str, Any]:
    """Summarise the seeds, inputs, cost and learning curves of a system's runs. A predictions file has none."""
    records = [run.record for run in system.runs]
    if not records:
        return {"seeds": [], "inputs": None, "cost": None, "curves": []}
    from mrg.core.runs.log import learning_curves  # Only runs need torch.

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
        "seeds": [source.runs[0].record["seed"] for source in system.sources],
        "inputs": first.get("inputs"),
        "cost": cost,
        "curves": [curve for run in system.runs for curve in learning_curves(run.folder.log, run.recipe, run.record)],
    }


@dataclass(frozen=True, kw_only=True)
class ComparisonSettings:
    """The options of a comparison: its metrics, ranking score, abnormal subset and input ablations."""

    metrics: Sequence[Metric]
    protocol: str
    rank_by: str | None
    labeler: str
    prefer_labeler: bool
    """Whether the labeler finds the abnormal studies even if the data has labels of its own."""
    abnormal: Sequence[str]
    swaps: Sequence[str]
    device: str


def comparison_settings(
    events: Events,
    *,
    metrics: Sequence[MetricSpec],
    protocol: str,
    rank_by: str | None,
    labeler: str | None,
    abnormal: Sequence[str],
    swap: Sequence[str],
    device: str,
) -> ComparisonSettings:
    """Check a comparison's options, as a command or a function was given them."""
    if unknown := [name for name in swap if name not in SWAPS]:
        raise MrgError(setting("swap") + f" cannot be '{unknown[0]}'. {suggest(unknown[0], SWAPS)}")
    if device != "auto":
        from mrg.core.device import choose_device

        choose_device(device)
    protocol = versioned(protocol)
    return ComparisonSettings(
        metrics=metrics_for(metrics, protocol, events),
        protocol=protocol,
        rank_by=rank_by,
        labeler=labeler or LABELER,
        prefer_labeler=labeler is not None,
        abnormal=abnormal,
        swaps=list(dict.fromkeys(swap)),
        device=device,
    )


@dataclass(frozen=True)
class Comparison:
    """The results, with the studies and drafts that the page and the rating sheet show."""

    results: dict[str, Any]
    """The content of `results.json`. It names no study and quotes no report."""
    studies: Sequence[Study]
    abnormal: Sequence[bool]
    drafts: Mapping[str, Sequence[str]]
    """Each system's drafts, from its first seed, as they were scored."""
    known: Collection[str]
    """The names and numbers of all the data's patients, since a draft may repeat a training report."""

    def redacted(self) -> "Comparison":
        """Return a copy for showing, whose texts are without identifiers. They were scored as they are."""
        redactor = default_redactor()
        studies = list(redacted_studies(self.studies, redactor.find_in(self.studies)))
        drafts = {name: redactor.texts(texts, self.known) for name, texts in self.drafts.items()}
        return replace(self, studies=studies, drafts=drafts)


def ranking_score(metrics: Sequence[Metric], asked: str | None) -> str:
    keys = [key for metric in metrics for key in metric.scores]
    if asked is None:
        return str(DEFAULTS["monitor"] if DEFAULTS["monitor"] in keys else metrics[0].headline or keys[0])
    if asked not in keys:
        raise MrgError(setting("rank-by") + f": no metric gives '{asked}'. {suggest(asked, keys)}")
    return asked


def _swaps(system: System, references: References, method: ComparisonSettings, events: Events) -> Mapping[str, Drafts]:
    if not (method.swaps and system.runs):
        return {}
    from mrg.comparison.ablation import can_swap, draft_swapped
    from mrg.core.device import choose_device

    if not isinstance(references.source, str | Path):
        raise MrgError(setting("swap") + " reads the studies' images. Give the data as a path.")
    swaps, device = (
        [swap for swap in method.swaps if can_swap(system.runs[0].recipe, swap)],
        choose_device(method.device),
    )
    drafts: dict[str, list[list[str]]] = {swap: [] for swap in swaps}
    for source in system.sources if swaps else ():
        pooled: dict[str, dict[str, str]] = {swap: {} for swap in swaps}
        for run in source.runs:
            own = [study for study in references.studies if study.id in run.reports]
            if len({study.patient for study in own}) < 2:
                raise MrgError(
                    setting("swap") + f" needs two or more test patients in each fold, which {run.folder.path} lacks."
                )
            ids = [study.id for study in own]
            for swap, texts in draft_swapped(run.folder, Path(references.source), ids, swaps, device, events).items():
                pooled[swap] |= zip(ids, texts, strict=True)
        for swap in swaps:
            drafts[swap].append([pooled[swap][study.id] for study in references.studies])
    return drafts


def _constant(scorer: Scorer, references: References, protocol: str) -> list[str] | None:
    """Return the constant report for each study. In a cross-validation, it is chosen without the study's fold."""
    if not references.folds:
        return None if scorer.constant is None else [scorer.constant] * len(references.studies)
    reports: dict[str, str | None] = {}
    for fold in references.folds:
        held_out = [study for study in fold.studies if study.split == "test"]
        train, val = train_and_val(fold, held_out)
        reports |= dict.fromkeys(
            (s.id for s in held_out), Scorer([], protocol, held_out, train=train, val=val).constant
        )
    return [reports[study.id] or "" for study in references.studies]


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


def prepare_scoring(references: References, method: ComparisonSettings, events: Events) -> tuple[Scorer, Abnormal]:
    """Make the scorer and find the abnormal studies. It needs no drafts, so it can fail before any training."""
    studies, train = references.studies, references.train
    if len({study.patient for study in studies}) < 2:
        raise MrgError("A comparison needs the test studies of two or more patients, drafted by every system.")
    ranking_score(method.metrics, method.rank_by)
    own_labels = () if method.prefer_labeler else references.data.label_names
    with events.task("Finding the abnormal studies", 1):
        abnormal = find_abnormal(studies, train, own_labels, method.labeler, method.abnormal)
    with events.task("Loading the metrics", 1):
        scorer = references.scorer(method.metrics, method.protocol)
    return scorer, abnormal


def compare(
    systems: Sequence[System], references: References, method: ComparisonSettings, events: Events
) -> Comparison:
    """Score every system, rank them, and test their differences."""
    studies, key = references.studies, ranking_score(method.metrics, method.rank_by)
    scorer, abnormal = prepare_scoring(references, method, events)
    subsets = {"abnormal": (abnormal.flags, abnormal.definition)}
    if not (novel := np.array([study.id not in references.near_duplicates for study in studies])).all():
        subsets["without_near_duplicates"] = novel, _NEAR_DUPLICATES
    with events.task("Choosing the constant report", 1):
        protocol = make_protocol(method.protocol, [study.report for study in references.train])
        constants = _constant(scorer, references, method.protocol)
        flags = {name: own for name, (own, _) in subsets.items()}
        system_scorer = SystemScorer(scorer, protocol, [study.report for study in studies], flags, constants)

    estimates: dict[str, Estimates] = {}
    entries, first_drafts = list[dict[str, Any]](), {}
    for number, system in enumerate(systems, 1):
        drafts: Drafts = [[source.reports[study.id] for study in studies] for source in system.sources]
        swaps = _swaps(system, references, method, events)
        imported = [source.imported.of(studies) if source.imported else None for source in system.sources]
        with events.task(f"Scoring {system.name} ({number} of {len(systems)})", steps(drafts)) as advance:
            estimates[system.name], measured = system_scorer.measure(drafts, swaps, imported, advance)
        if reason := measured["unavailable"].get(key):
            raise MrgError(
                f"The score '{key}' is undefined for {system.name}. {reason} Choose another with "
                + setting("rank-by")
                + "."
            )
        paths = [str(source.path) for source in system.sources]
        entry = {"name": system.name, "paths": paths, "matched_by": matched_by(system), **measured}
        entries.append(entry | _run_summary(system) | {"conditions": conditions_of(system)})
        first_drafts[system.name] = list(map(scorer.target.text, drafts[0]))
    entries.sort(key=lambda entry: entry["scores"][key]["value"], reverse=scorer.scales[key].higher_is_better)
    ranked = {entry["name"]: estimates[entry["name"]] for entry in entries}

    constant, keys = system_scorer.constant, list(scorer.scales)
    trained_on = [run.record["data"]["synthetic"] for system in systems for run in system.runs]
    differing = differing_conditions(entries)
    results = {
        "mrg": version("mrg-toolkit"),
        "synthetic": references.data.synthetic or any(trained_on),
        **scorer.identity,
        "protocol_plugin": scorer.protocol_plugin,
        "rules": scorer.rules,
        "split": "folds" if references.folds else scorer.split,
        "folds": len(references.folds) or None,
        "studies": len(studies),
        "patients": len(set(scorer.patients)),
        "left_out": references.left_out,
        "warnings": [*references.warnings, *abnormal.warnings, *condition_warnings(differing)],
        "differing_conditions": differing,
        "rank_by": key,
        "headlines": [each for each in keys if each == key or each in scorer.headlines],
        "scales": {each: asdict(scale) for each, scale in scorer.scales.items()},
        **{
            name: {
                "definition": definition,
                "studies": int(own.sum()),
                "constant": constant[name].scores() if name in constant else None,
            }
            for name, (own, definition) in subsets.items()
        },
        "swaps": list(method.swaps),
        "systems": entries,
        "differences": [
            each
            for subset in ("all", *subsets)
            for each in _differences(subset, {name: own[subset] for name, own in ranked.items() if subset in own}, keys)
        ],
    }
    everyone = [*references.train, *references.data.studies]  # Their DICOM headers would take too long to read.
    known = {each for study in everyone for each in (study.id, study.patient, *study.identifiers)}
    scored = [replace(study, report=scorer.target.text(study.report)) for study in studies]
    return Comparison(results, scored, abnormal.flags.tolist(), {name: first_drafts[name] for name in ranked}, known)
