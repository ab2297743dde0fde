"""Scoring one system and comparing several, from the sources as a command or a function was given them."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from mrg.comparison.comparing import ComparisonSettings, compare
from mrg.comparison.extractor_choice import choose_extractor
from mrg.comparison.outputs import check_out, final_results, write_results
from mrg.comparison.references import add_imported, load_references, undrafted_by
from mrg.comparison.systems import matched_by, read_system, read_systems
from mrg.core import provenance
from mrg.core.errors import MrgError, suggest
from mrg.core.evaluation.protocol import ProtocolSpec, versioned
from mrg.core.findings.reading import ExtractorSpec
from mrg.core.messages import setting
from mrg.core.registry.events import Events
from mrg.scoring.alignment import SPLITS
from mrg.scoring.judging import with_undrafted
from mrg.scoring.metric_specs import MetricSpec, make_metrics, specs_for, with_findings
from mrg.scoring.sources import Source, reading_in


def score_system(
    predictions: Source,
    data: Source,
    events: Events,
    *,
    protocol: ProtocolSpec,
    metrics: Sequence[MetricSpec],
    extractor: ExtractorSpec,
    split: str | None,
    columns: Mapping[str, str],
    train: Source,
    scores: Source,
    lower_is_better: Sequence[str],
    settings: Mapping[str, Any],
) -> dict[str, Any]:
    """Score one set of drafts, and return a result in the form of `metrics.json`."""
    if split not in (None, *SPLITS):
        raise MrgError(setting("split") + f" cannot be '{split}'. {suggest(split, SPLITS)}")
    with reading_in(settings.get("encoding"), events) as reading:
        with events.task("Reading the drafts", 1):
            protocol = versioned(protocol)
            specs, system = specs_for(metrics, protocol, events), read_system(predictions, columns, reading)
            extractor = choose_extractor(extractor, system.extractors)
            made = with_findings(make_metrics(specs, extractor), extractor)
        if len(system.runs) > 1:
            raise MrgError(f"{predictions} holds the folds of a cross-validation. Compare it, which pools them.")
        references = load_references([system], data, settings, events, train=train, split=split, can_choose=True)
        tables = {} if scores is None else {system.name: [scores]}
        references = add_imported([system], tables, lower_is_better, references, reading)
    (source,) = system.sources
    with events.task("Loading the metrics", 1):
        scorer = references.scorer(made, protocol)
    with events.task("Scoring the drafts", 1):
        statistics = references.statistics(scorer, source)
    result = scorer.evaluate(references.drafts(source), events, references.near_duplicates, statistics)
    result["synthetic"] = references.data.synthetic or system.synthetic
    result["cohort"] = references.cohort
    result["provenance"] = provenance.of_scores(scorer.plugins, scorer.identity) | {"runs": source.provenance}
    result["warnings"] = [*references.warnings, *result["warnings"]]
    result = with_undrafted(result, undrafted_by(source))
    return result | ({"matched_by": "order"} if matched_by(system) == "order" else {})


def compare_systems(
    unnamed: Sequence[Source],
    named: Mapping[str, Sequence[Source]],
    data: Source,
    out: Path | None,
    method: ComparisonSettings,
    events: Events,
    *,
    shared_studies: bool,
    columns: Mapping[str, str],
    train: Source,
    scores: Mapping[str, Sequence[Source]],
    lower_is_better: Sequence[str],
    settings: Mapping[str, Any],
    rate: int,
    overwrite: bool,
) -> dict[str, Any]:
    """Compare systems, and return the content of `results.json`. Without `out`, nothing is written."""
    if out:
        tables = [source for sources in (unnamed, *named.values(), *scores.values()) for source in sources]
        check_out(out, overwrite, [*tables, data, train])
    with reading_in(settings.get("encoding"), events) as reading:
        with events.task("Reading the systems", 1):
            systems = read_systems(unnamed, named, columns, reading)
        references = load_references(systems, data, settings, events, shared=shared_studies, train=train)
        references = add_imported(systems, scores, lower_is_better, references, reading)
    comparison = compare(systems, references, method, events)
    with events.task("Writing the results", 1):
        return write_results(out, comparison, [], rate) if out else final_results(comparison)
