"""Finding what one system's reader must be warned of: an unbeaten control, collapsed drafts or a blind labeler."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from mrg.core.contracts.jobs import name_failures
from mrg.core.contracts.labeler import means_normal
from mrg.scoring.intervals import Score
from mrg.scoring.significance import LEAST_PATIENTS, outcome
from mrg.scoring.verdicts import Kind, Verdict

Findings = dict[str, dict[str, dict[str, float | None]]]
"""For each way of labelling, for each finding, named numbers."""
Leads = Mapping[str, Mapping[str, Mapping[str, float]]]
"""For each control, for each score, the paired test of the system minus the control."""
Directions = Mapping[str, bool]
"""The scores to judge, and for each whether higher is better."""
Failures = dict[str, dict[str, str]]
"""For `DRAFT`, or for a metric by its main score, the reason for each study that it failed on, by id."""

DRAFT = "draft"
CONTROLS = {"constant": Kind.CONSTANT(), "shuffled": Kind.SHUFFLED()}
_MEANINGS = {"constant": Kind.CONSTANT_MEANING(), "shuffled": Kind.SHUFFLED_MEANING()}
UNBEATEN = {"worse": Kind.WORSE_THAN_CONTROL, "unclear": Kind.LEVEL_WITH_CONTROL}
_FEW_PATIENTS = 30
_COLLAPSE = 5
"""A system has collapsed when the references have at least this many times its number of distinct reports."""


def scores_with(wanted: str, leads: Leads, control: str, directions: Directions) -> list[str]:
    """List the scores on which the system's `outcome` against a control is the `wanted` one."""
    tests = leads.get(control, {})
    return [key for key, higher in directions.items() if key in tests and outcome(tests[key], higher) == wanted]


def lost_leads(whole: Leads, rest: Leads, control: str, directions: Directions) -> list[str]:
    """List the scores on which the system clearly beats a control on all studies, but not on the `rest`."""
    kept = scores_with("better", rest, control, directions)
    return [key for key in scores_with("better", whole, control, directions) if key not in kept]


def unbeaten_controls(scores: Mapping[str, Score], leads: Leads, directions: Directions) -> Iterator[Verdict]:
    """Warn of each control that the system does not clearly beat."""
    for control, tests in leads.items():
        for wanted, kind in UNBEATEN.items():
            values = {key: scores[key]["value"] for key in scores_with(wanted, leads, control, directions)}
            if lost := [Kind.AGAINST(score=k, value=v, control=v - tests[k]["value"]) for k, v in values.items()]:
                yield kind(control=CONTROLS[control], scores=lost, meaning=_MEANINGS[control])


def missing_controls(leads: Leads) -> list[Verdict]:
    """Say why each control that is missing is unavailable."""
    kinds = {"constant": Kind.NO_CONSTANT, "shuffled": Kind.NO_SHUFFLED}
    return [kind() for control, kind in kinds.items() if control not in leads]


def near_duplicates(count: int, whole: Leads, rest: Leads, directions: Directions) -> Verdict:
    """Warn of near-duplicates of training images, and name each lead over a control that is lost without them."""
    verdict = Kind.NEAR_DUPLICATES(count=count)
    for control in rest:
        if lost := lost_leads(whole, rest, control, directions):
            verdict = Kind.LEAD_NEEDS_DUPLICATES(verdict=verdict, control=CONTROLS[control], scores=lost)
    return verdict


def failed_studies(failures: Failures) -> list[Verdict]:
    """Name the studies that failed. The other verdicts only count them, as some go where no id may."""
    return [Kind.FAILED_STUDIES(what=what, named=name_failures(reasons)) for what, reasons in failures.items()]


def undrafted_studies(failed: Mapping[str, str], drafted: int) -> Verdict:
    """Warn of the studies that the decoder failed on. `failed` has the reasons, by id."""
    return Kind.UNDRAFTED(failed=len(failed), studies=drafted + len(failed))


def with_undrafted(result: dict[str, Any], failed: Mapping[str, str]) -> dict[str, Any]:
    """Add the studies that got no draft to a result in the form of `metrics.json`."""
    if not failed:
        return result
    verdicts = [undrafted_studies(failed, result["studies"]), *failed_studies({DRAFT: dict(failed)})]
    warnings = [*map(str, verdicts), *result["warnings"]]
    return result | {"failures": {DRAFT: dict(failed), **result.get("failures", {})}, "warnings": warnings}


def failed_metrics(failures: Failures, studies: int) -> Iterator[Verdict]:
    """Warn of each metric that could not score some studies."""
    for score, reasons in failures.items():
        yield Kind.METRIC_FAILED(score=score, failed=len(reasons), studies=studies)


def unavailable_scores(reasons: Mapping[str, str]) -> Iterator[Verdict]:
    """Say why scores are unavailable, once for each reason."""
    for reason in dict.fromkeys(reasons.values()):
        yield Kind.UNAVAILABLE(scores=[key for key in reasons if reasons[key] == reason], reason=reason)


def blind_labelers(findings: Findings) -> Iterator[Verdict]:
    """Warn of a labeler that finds nothing in the references: it agrees with any draft that it cannot read either."""
    for name, topics in findings.items():
        counts = [numbers for topic, numbers in topics.items() if not means_normal(topic)]
        if counts and all(numbers.get("tp") == numbers.get("fn") == 0 for numbers in counts):
            yield Kind.BLIND_LABELER(name=name)


def _degenerate(reports: Sequence[str], references: Sequence[str]) -> Iterator[Verdict]:
    counts, expected, studies = Counter(reports), len(set(references)), len(reports)
    if len(counts) * _COLLAPSE <= expected:
        percent = round(max(counts.values()) / studies * 100)
        yield Kind.COLLAPSED(distinct=len(counts), studies=studies, references=expected, percent=percent)
    if empty := sum(not any(map(str.isalnum, report)) for report in reports):
        yield Kind.EMPTY_DRAFTS(empty=empty, studies=studies)


def weak_evidence(seeds: Sequence[Sequence[str]], references: Sequence[str], patients: int) -> Iterator[Verdict]:
    """Warn of drafts that have collapsed to a few or are empty, with some seeds or all, and of too few patients."""
    verdicts = [verdict for reports in seeds for verdict in _degenerate(reports, references)]
    for number, verdict in enumerate(verdicts):
        if verdict not in verdicts[:number]:
            yield verdict if verdicts.count(verdict) == len(seeds) else Kind.IN_ONE_SEED(verdict=verdict)
    yield from few_patients(patients)


def few_patients(patients: int) -> Iterator[Verdict]:
    """Warn if there are too few patients for the intervals, or for any verdict."""
    if patients < _FEW_PATIENTS:
        yield Kind.FEW_PATIENTS(patients=patients)
    if patients < LEAST_PATIENTS:
        yield Kind.NO_VERDICT(patients=patients, least=LEAST_PATIENTS)
