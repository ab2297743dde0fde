"""A run's `report.html`: whether the model is any good, on which findings it fails and why, and a few test studies."""

import random
from collections.abc import Mapping, Sequence
from typing import Any

from mrg import pages
from mrg.core.batching.samples import COLUMN
from mrg.core.building.build import BuildResult
from mrg.core.contracts.guard import COPIED
from mrg.core.contracts.jobs import Failure
from mrg.core.files import write_text
from mrg.core.findings.reading import try_read_findings
from mrg.core.findings.topics import WORDING, split_topic
from mrg.core.registry.events import Events
from mrg.explain.calibration import calibration
from mrg.explain.causes import at_chance, causes, unread_images
from mrg.explain.error_cases import Case, shown_cases, wrong_cases
from mrg.explain.explaining import explain
from mrg.explain.explanation import PAGE_PARTS
from mrg.explain.map_check import check_maps
from mrg.pages.learning_curves import learning_curves
from mrg.scoring.boxes import SCORE_NAMES, SYSTEM_NAMES
from mrg.scoring.conclusions import conclusions
from mrg.scoring.finding_rows import FindingRow, finding_rows
from mrg.scoring.significance import outcome
from mrg.scoring.verdicts import listed

_STUDIES = 4
_INPUTS = {
    "images": "the study's images",
    "indication": "the indication",
    "prior.images": "priors' images",
    "prior.report": "priors' reports",
}
_COUNTS = ("cases", "missed", "invented", "wrong_side", "wrong_size", "wrong_change")


def inputs_in_words(record: Mapping[str, Any]) -> str:
    """Say what the drafts can depend on, and what they cannot."""
    read = [_INPUTS.get(name) or f"the column {name.removeprefix(COLUMN)}" for name in record["inputs"]]
    if not read:
        return "It reads nothing of a study."
    unread = [words for name, words in _INPUTS.items() if name not in record["inputs"]]
    said = f"It reads {listed(read)}."
    if unread:
        said += f" It does not read {listed(unread, 'or')}."
    if passed_over := unread_images(record):
        said += f" Images in the data that it has no place for: {passed_over:,}."
    return said


def write_report(result: BuildResult, events: Events, hide_similar: bool = True) -> dict[str, Any]:
    """Write the page. Returns what `run.json` keeps of the test, for the explanations of later drafts."""
    references = [prediction.sample.study.report for prediction in result.predictions]
    read = zip(result.predictions, try_read_findings(result.predictor.findings.extractor, references), strict=True)
    # As in the scores, a reference that the extractor failed on is left out.
    pairs = [(prediction, found) for prediction, found in read if not isinstance(found, Failure)]
    cases = [Case(prediction.draft, prediction.sample.study.report, found) for prediction, found in pairs]
    rows = finding_rows(result.metrics or {})
    counts = {row.name: {key: getattr(row, key) for key in _COUNTS} for row in rows}
    is_test = bool(rows) and result.metrics is not None and result.metrics["split"] != "train"
    tested = {"studies": len(cases), "findings": counts, "maps": {}} if is_test else None
    try:
        if tested:
            tested["maps"] = check_maps(result.predictor, [each for each, _ in pairs], [found for _, found in pairs])
        studies = _explained(result, tested, hide_similar)
    except Exception as error:  # A plugin's fault in showing must not cost the training.
        events.warn(f"The studies of {result.predictor.folder.report} cannot be explained, and are left out: {error}")
        studies = []
    write_text(result.predictor.folder.report, _page(result, rows, cases, studies, tested))
    return {"tested": tested} if tested else {}


def _explained(result: BuildResult, tested: Mapping[str, Any] | None, hide_similar: bool) -> list[dict[str, Any]]:
    """Explain a few studies. They are drawn at random, so that the page does not flatter."""
    drawn = random.Random(0).sample(list(result.predictions), min(_STUDIES, len(result.predictions)))
    return [
        explain(result.predictor, each, tested)._for_page(hide_similar) | {"reference": each.sample.study.report}
        for each in drawn
        if not (hide_similar and COPIED in each.draft.warnings)
    ]


def _page(
    result: BuildResult,
    rows: Sequence[FindingRow],
    cases: Sequence[Case],
    studies: Sequence[Mapping[str, Any]],
    tested: Mapping[str, Any] | None,
) -> str:
    predictor, record, metrics = result.predictor, result.record, result.metrics or {}
    wrong = wrong_cases(cases)
    examples, most_cases = shown_cases(wrong, [row.name for row in rows])
    guessed = list(map(split_topic, at_chance(record, rows)))
    return pages.render(
        f"{__package__}/report.html",
        [*PAGE_PARTS, f"{__package__}/report"],
        synthetic=record["data"]["synthetic"],
        browser={"studies": studies, "cases": examples},
        name=predictor.folder.path.resolve().name,
        record=record,
        parts=predictor.recipe.components,
        metrics=metrics,
        verdict=conclusions(result.metrics),
        findings=[(row, causes(row, wrong.get(row.name, {}), record, metrics)) for row in rows],
        most_cases=most_cases,
        coverage=record.get("findings", {}).get("coverage"),
        at_chance=[name for name, detail in guessed if not detail],
        wording_at_chance=[phrase for name, phrase in guessed if name == WORDING],
        calibrations={"stated": calibration(cases, stated=True), "denied": calibration(cases, stated=False)},
        maps=tested["maps"] if tested else {},
        inputs=inputs_in_words(record),
        outcome=outcome,
        box_scores=SCORE_NAMES,
        box_systems=SYSTEM_NAMES,
        learnt=learning_curves(predictor.folder.log, predictor.recipe, record),
    )
