"""`mrg compare`: from systems to the content of `results.json`."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from importlib.metadata import version
from itertools import combinations, compress
from pathlib import Path
from statistics import fmean, stdev
from typing import Any

import numpy as np

from mrg.comparison.abnormal import Abnormal, by_findings, by_labels
from mrg.comparison.conditions import condition_warnings, conditions_of, differing_conditions
from mrg.comparison.extractor_choice import choose_extractor
from mrg.comparison.latex import PaperTable
from mrg.comparison.references import References, undrafted_by
from mrg.comparison.systems import System, matched_by
from mrg.core import provenance
from mrg.core.contracts.metric import Metric
from mrg.core.contracts.study import Study
from mrg.core.data.identifiers import default_redactor, redacted_studies
from mrg.core.defaults import DEFAULTS
from mrg.core.errors import MrgError, suggest
from mrg.core.evaluation.protocol import ProtocolSpec, versioned
from mrg.core.findings.reading import ExtractorSpec
from mrg.core.messages import setting
from mrg.core.registry.events import Events
from mrg.core.text import counted
from mrg.scoring.finding_rows import FindingRow
from mrg.scoring.intervals import Estimate
from mrg.scoring.judging import DRAFT, Failures, failed_studies, undrafted_studies
from mrg.scoring.metric_specs import MetricSpec, make_metrics, specs_for, with_findings
from mrg.scoring.scorer import Drafts, Measurement, Scorer, Standing
from mrg.scoring.significance import paired_tests
from mrg.scoring.subgroups import Grouping, read_groupings
from mrg.scoring.verdicts import Verdict

SWAPS = ("images", "priors")
_NEAR_DUPLICATES = "A study is left out if a run's data check found a near-duplicate of a training image in it."


def _mean(values: Iterable[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return fmean(known) if known else None


def _run_summary(system: System) -> dict[str, Any]:
    """Summarise the seeds, inputs, cost and learning curves of a system's runs. Other drafts have at most seeds."""
    records = [run.record for run in system.runs]
    seeds = [source.seed for source in system.sources if source.is_ours]
    if not records:
        return {"seeds": seeds, "inputs": None, "cost": None, "curves": []}
    from mrg.pages.learning_curves import learning_curves  # Only runs need torch.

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
        "seeds": seeds,
        "inputs": first.get("inputs"),
        "cost": cost,
        "curves": [curve for run in system.runs for curve in learning_curves(run.folder.log, run.recipe, run.record)],
    }


class ComparisonSettings:
    """The checked options of a comparison: its metrics, ranking score, subsets, input ablations and LaTeX table."""

    def __init__(
        self,
        events: Events,
        protocol: ProtocolSpec,
        metrics: Sequence[MetricSpec],
        rank_by: str | None,
        abnormal: Sequence[str],
        labeler: str | None,
        swap: Sequence[str],
        device: str,
        extractor: ExtractorSpec = None,
        by: Sequence[str] = (),
        table: Sequence[str] = (),
        spread: str = "interval",
    ) -> None:
        if unknown := [name for name in swap if name not in SWAPS]:
            raise MrgError(setting("swap") + f" cannot be '{unknown[0]}'. {suggest(unknown[0], SWAPS)}")
        if device != "auto":
            from mrg.core.device import choose_device

            choose_device(device)
        self.protocol = versioned(protocol)
        self.metrics, self.extractor = specs_for(metrics, self.protocol, events), extractor
        self.scores = [key for metric in make_metrics(self.metrics) for key in metric.scores]
        """The keys of the scores that were asked for."""
        self.rank_by, self.abnormal, self.labeler = rank_by, list(abnormal), labeler
        self.swaps, self.device = list(dict.fromkeys(swap)), device
        self.by, self.table = list(by), PaperTable(table, spread)


@dataclass(frozen=True)
class Comparison:
    """The results, with the studies and drafts that the page and the rating sheet show."""

    results: dict[str, Any]
    """The content of `results.json`. It names no study and quotes no report."""
    warnings: Mapping[str, Sequence[Verdict | str]]
    """Each system's warnings, which `results` has in words."""
    studies: Sequence[Study]
    abnormal: Sequence[bool]
    drafts: Mapping[str, Sequence[str]]
    """Each system's drafts, from its first seed, as they were scored."""
    findings: Mapping[str, Sequence[Sequence[FindingRow]]]
    """For each of those drafts, the findings that it or its reference states."""
    subgroups: Mapping[str, Sequence[bool]]
    """For each name in the results' `subgroups`, which of the studies are in it."""
    table: PaperTable
    known: Collection[str]
    """The names and numbers of all the data's patients, since a draft may repeat a training report."""
    failures: Mapping[str, Failures]
    """The studies that a decoder or a metric failed on, for each system that has any."""

    def redacted(self) -> "Comparison":
        """Return a copy for showing, whose texts are without identifiers. They were scored as they are."""
        redactor = default_redactor()
        studies = list(redacted_studies(self.studies, redactor.find_in(self.studies)))
        drafts = {name: redactor.texts(texts, self.known) for name, texts in self.drafts.items()}
        return replace(self, studies=studies, drafts=drafts)


def ranking_score(metrics: Sequence[Metric], asked: str | None, option: str = "rank-by") -> str:
    """Return the score that was asked for, or else the usual one among those of the metrics."""
    keys = [key for metric in metrics for key in metric.scores]
    if asked is None:
        return str(DEFAULTS["monitor"] if DEFAULTS["monitor"] in keys else metrics[0].headline or keys[0])
    if asked not in keys:
        raise MrgError(setting(option) + f": no metric gives '{asked}'. {suggest(asked, keys)}")
    return asked


def _swaps(system: System, references: References, method: ComparisonSettings, events: Events) -> Mapping[str, Drafts]:
    """Draft a system's studies again for each input that is to be swapped, and that it reads."""
    if not (method.swaps and system.runs):
        return {}
    from mrg.comparison.ablation import can_swap, draft_swapped
    from mrg.core.device import choose_device

    if not isinstance(references.source, str | Path):
        raise MrgError(setting("swap") + " reads the studies' images. Give the data as a path.")
    swaps = [swap for swap in method.swaps if can_swap(system.runs[0].recipe, swap)]
    data, device = Path(references.source), choose_device(method.device)
    drafts: dict[str, list[list[str]]] = {swap: [] for swap in swaps}
    for source in system.sources if swaps else ():
        pooled: dict[str, dict[str, str]] = {swap: {} for swap in swaps}
        for run in source.runs:
            patients = {study.id: study.patient for study in references.studies if study.id in run.reports}
            if len(set(patients.values())) < 2:
                need = f" needs two or more test patients in each fold, which {run.folder.path} lacks."
                raise MrgError(setting("swap") + need)
            for swap, texts in draft_swapped(run.folder, data, list(patients), swaps, device, events).items():
                pooled[swap] |= zip(patients, texts, strict=True)
        for swap in swaps:
            drafts[swap].append([pooled[swap][study.id] for study in references.studies])
    return drafts


def holm(p_values: Sequence[float]) -> list[float]:
    """Correct p-values by Holm's method, so that the chance of any false positive stays at the level."""
    corrected, highest = [1.0] * len(p_values), 0.0
    for rank, index in enumerate(np.argsort(p_values)):
        highest = max(highest, (len(p_values) - rank) * p_values[index])
        corrected[index] = min(1.0, highest)
    return corrected


def _differences(subset: str, estimates: Mapping[str, Estimate], keys: Sequence[str]) -> Iterator[dict[str, Any]]:
    """Yield the paired difference of every two systems. Holm's correction is over all pairs of one score."""
    by_pair = {(a, b): paired_tests(estimates[a], estimates[b]) for a, b in combinations(estimates, 2)}
    for key in keys:
        tests = {pair: by_score[key] for pair, by_score in by_pair.items() if key in by_score}
        for (first, second), corrected in zip(tests, holm([test["p"] for test in tests.values()]), strict=True):
            a, b = estimates[first].by_seed[key], estimates[second].by_seed[key]
            overlap = max(min(a), min(b)) <= min(max(a), max(b)) if len(a) + len(b) > 2 else None
            names = {"subset": subset, "score": key, "first": first, "second": second}
            yield names | tests[first, second] | {"p_holm": corrected, "seeds_overlap": overlap}


def _swap_result(scorer: Scorer, system: Estimate, drafts: Drafts, swapped: Drafts) -> dict[str, Any]:
    """Score the drafts that were made with another patient's input, and test them against the system's own."""
    other = scorer.estimate(list(map(scorer.statistics, swapped)))
    changed = float(np.mean(np.array(drafts, dtype=object) != np.array(swapped, dtype=object)))
    return {"changed": changed, "scores": other.scores, "differences": paired_tests(other, system, same_runs=True)}


def _scores_entry(measured: Measurement, standings: Mapping[str, Standing], subsets: Iterable[str]) -> dict[str, Any]:
    """Return the part of a system's entry in the results that its measurement gives."""
    by_seed = measured.standing.system.by_seed
    return {
        "distinct": measured.distinct,
        **measured.standing.as_json(),
        "against_controls": {name: standing.leads for name, standing in standings.items()},
        **{name: standings[name].system.scores if name in standings else None for name in subsets},
        "unavailable": measured.unavailable,
        "spread": {
            key: {"values": values, "sd": stdev(values), "min": min(values), "max": max(values)}
            for key, values in by_seed.items()
            if len(values) > 1
        },
        "findings": measured.findings,
        "warnings": list(map(str, measured.verdicts)),
    }


def prepare_scoring(
    references: References, method: ComparisonSettings, extractor: ExtractorSpec, events: Events
) -> tuple[Scorer, Abnormal, str, list[Grouping]]:
    """Make the scorer, and find the abnormal studies, the ranking score and the subgroups."""
    studies, train = references.studies, references.train
    if len({study.patient for study in studies}) < 2:
        raise MrgError("A comparison needs the test studies of two or more patients, drafted by every system.")
    metrics = with_findings(make_metrics(method.metrics, extractor), extractor)
    key = ranking_score([*metrics, *filter(None, [references.imported])], method.rank_by)
    with events.task("Loading the metrics", 1):
        scorer = references.scorer(metrics, method.protocol)
    method.table.check(list(scorer.scales))
    groupings = read_groupings(method.by, references.source, references.data, references.settings, studies)
    with events.task("Finding the abnormal studies", 1):
        if method.labeler or references.data.label_names:
            abnormal = by_labels(studies, train, references.data.label_names, method.labeler, method.abnormal)
        else:
            findings = scorer.findings_by_study([study.report for study in studies])
            abnormal = by_findings([[row.name for row in rows] for rows in findings], method.abnormal)
    return scorer, abnormal, key, groupings


def compare(
    systems: Sequence[System], references: References, method: ComparisonSettings, events: Events
) -> Comparison:
    """Score every system, rank them, and test their differences."""
    extractor = choose_extractor(method.extractor, [pair for system in systems for pair in system.extractors])
    scorer, abnormal, key, groupings = prepare_scoring(references, method, extractor, events)
    studies = references.studies
    subsets = {"abnormal": (abnormal.flags, abnormal.definition)}
    if not (novel := np.array([study.id not in references.near_duplicates for study in studies])).all():
        subsets["without_near_duplicates"] = novel, _NEAR_DUPLICATES
    subgroups = {f"{each.column} = {value}": kept for each in groupings for value, kept in each.groups.items()}
    masks = {name: kept for name, (kept, _) in subsets.items()} | subgroups
    patients = {name: len(set(compress(scorer.patients, kept))) for name, kept in masks.items()}
    subsets |= {name: (kept, f"They are of {counted(patients[name], 'patient')}.") for name, kept in subgroups.items()}
    scorable = {name: kept for name, kept in masks.items() if patients[name] > 1}

    standings: dict[str, dict[str, Standing]] = {}
    entries, warnings, failures = list[dict[str, Any]](), {}, {}
    for number, system in enumerate(systems, 1):
        drafts, swaps = list(map(references.drafts, system.sources)), _swaps(system, references, method, events)
        which = f"{system.name} ({number} of {len(systems)})"
        seeds = [references.statistics(scorer, source) for source in events.track(f"Scoring {which}", system.sources)]
        measured = scorer.measure(drafts, seeds, events, f"Scoring the controls of {which}")
        for imported in measured.unavailable.keys() & (references.imported.scores if references.imported else ()):
            measured.unavailable[imported] = "It was imported for another system only."
        if reason := measured.unavailable.get(key):
            undefined = f"The score '{key}' is undefined for {system.name}. {reason}"
            raise MrgError(f"{undefined} Choose another with " + setting("rank-by") + ".")
        with events.task(f"Scoring subsets for {which}", 1):
            of_subsets = {name: scorer.standing(seeds, kept=kept) for name, kept in scorable.items()}
            swapped = {swap: _swap_result(scorer, measured.standing.system, drafts, swaps[swap]) for swap in swaps}
        standings[system.name], warnings[system.name] = {"all": measured.standing} | of_subsets, measured.verdicts
        paths = [str(source.path) for source in system.sources]
        entry: dict[str, Any] = {
            "name": system.name,
            "paths": paths,
            "matched_by": matched_by(system),
            "swapped": swapped,
        }
        entry["one_run"] = len(system.sources) == 1 and (not system.recipe or bool(system.recipe["stages"]))
        entry["provenance"] = [each for source in system.sources for each in source.provenance]
        entry |= _scores_entry(measured, standings[system.name], subsets)
        if failed := {study: why for source in system.sources for study, why in undrafted_by(source).items()}:
            verdict = undrafted_studies(failed, len(system.sources[0].given.reports))
            warnings[system.name].insert(0, verdict)
            entry["warnings"].insert(0, str(verdict))
        if of_system := ({DRAFT: failed} if failed else {}) | measured.failures:
            failures[system.name] = of_system
            entry["failure_counts"] = {what: len(reasons) for what, reasons in of_system.items()}
            events.warn(" ".join([f"{system.name}:", *map(str, failed_studies(of_system))]))
        entries.append(entry | _run_summary(system) | {"conditions": conditions_of(system)})
    entries.sort(key=lambda entry: entry["scores"][key]["value"], reverse=scorer.scales[key].higher_is_better)
    ranked, keys = [entry["name"] for entry in entries], list(scorer.scales)
    constant = {name: standing.as_json()["controls"]["constant"] for name, standing in standings[ranked[0]].items()}

    differing = differing_conditions(entries)
    results = {
        "mrg": version("mrg-toolkit"),
        "synthetic": references.data.synthetic or any(system.synthetic for system in systems),
        **scorer.identity,
        "protocol_plugin": scorer.protocol_plugin,
        "rules": scorer.rules,
        "split": "folds" if references.folds else scorer.split,
        "cohort": references.cohort,
        "provenance": provenance.of_scores(scorer.plugins, scorer.identity),
        "folds": len(references.folds) or None,
        "studies": len(studies),
        "patients": len(set(scorer.patients)),
        "left_out": references.left_out,
        "warnings": [*references.warnings, *abnormal.warnings, *condition_warnings(differing)],
        "differing_conditions": differing,
        "rank_by": key,
        "headlines": [name for name in keys if name == key or name in scorer.headlines],
        "scales": {name: asdict(scale) for name, scale in scorer.scales.items()},
        **{
            name: {"definition": definition, "studies": int(kept.sum()), "constant": constant.get(name)}
            | {"patients": patients[name]}
            for name, (kept, definition) in subsets.items()
        },
        "subgroups": list(subgroups),
        "selection": [],
        "swaps": list(method.swaps),
        "systems": entries,
        "differences": [
            difference
            for subset in ("all", *scorable)
            for difference in _differences(subset, {name: standings[name][subset].system for name in ranked}, keys)
        ],
    }
    everyone = [*references.train, *references.data.studies]  # Their DICOM headers would take too long to read.
    known = {name for study in everyone for name in (study.id, study.patient, *study.identifiers)}
    scored = [replace(study, report=scorer.target.text(study.report)) for study in studies]
    first_seeds = {system.name: system.sources[0] for system in systems}
    shown = {name: list(map(scorer.target.text, references.drafts(first_seeds[name]))) for name in ranked}
    findings = {name: scorer.findings_by_study(references.drafts(first_seeds[name])) for name in ranked}
    members = {name: kept.tolist() for name, kept in subgroups.items()}
    flags = abnormal.flags.tolist()
    return Comparison(results, warnings, scored, flags, shown, findings, members, method.table, known, failures)
