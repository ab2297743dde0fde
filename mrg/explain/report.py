"""A run's `report.html`: a verdict, its scores, controls and learning curves, and a few explained test studies."""

import random
from collections.abc import Sequence

from mrg import pages
from mrg.core.building.build import BuildResult
from mrg.core.contracts.guard import COPIED
from mrg.core.files import write_text
from mrg.core.prediction.predictor import Prediction
from mrg.core.registry.events import Events
from mrg.explain.conclusions import by_finding, conclusions, inputs_in_words
from mrg.explain.explaining import explain
from mrg.explain.explanation import PAGE_PARTS
from mrg.pages.learning_curves import learning_curves
from mrg.scoring.significance import outcome

_STUDIES = 4


def write_report(result: BuildResult, events: Events, hide_similar: bool = True) -> None:
    """Write the page. Its studies are drawn at random, so that it does not flatter."""
    drawn = random.Random(0).sample(list(result.predictions), min(_STUDIES, len(result.predictions)))
    try:
        _write(result, drawn, hide_similar)
    except Exception as error:  # A plugin's fault in showing must not cost the training.
        events.warn(f"The studies of {result.predictor.folder.report} cannot be explained, and are left out: {error}")
        _write(result, [], hide_similar)


def _write(result: BuildResult, predictions: Sequence[Prediction], hide_similar: bool) -> None:
    folder, recipe, studies = result.predictor.folder, result.predictor.recipe, []
    for prediction in predictions:
        explanation = explain(result.predictor, prediction)
        if not (hide_similar and COPIED in prediction.draft.warnings):
            studies.append(explanation._for_page(hide_similar) | {"reference": prediction.sample.study.report})
    page = pages.render(
        f"{__package__}/report.html",
        [*PAGE_PARTS, f"{__package__}/report"],
        synthetic=result.record["data"]["synthetic"],
        browser={"studies": studies},
        name=folder.path.resolve().name,
        record=result.record,
        parts=recipe.components,
        metrics=result.metrics,
        verdict=conclusions(result.metrics),
        by_finding=by_finding(result.metrics),
        inputs=inputs_in_words(result.record),
        outcome=outcome,
        learnt=learning_curves(folder.log, recipe, result.record),
    )
    write_text(folder.report, page)
