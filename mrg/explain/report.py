"""A run's `report.html`: its learning curves, scores and controls, and a few explained test studies."""

import random
from collections.abc import Mapping, Sequence
from typing import Any

from mrg import explain as explaining
from mrg import pages
from mrg.core.data.samples import Sample
from mrg.core.files import write_text
from mrg.core.modeling.model import Model
from mrg.core.runs.curves import learning_curves
from mrg.core.runs.draft_checks import CheckedDraft
from mrg.core.runs.folder import RunFolder
from mrg.explain.explaining import explain

_STUDIES = 4


def write_report(
    folder: RunFolder,
    model: Model,
    record: Mapping[str, Any],
    metrics: Mapping[str, Any] | None,
    drafted: Sequence[tuple[Sample, CheckedDraft]],
    hide_similar: bool,
) -> None:
    """The studies are drawn at random, so that the page does not flatter."""
    studies = []
    for sample, warned in random.Random(0).sample(list(drafted), min(_STUDIES, len(drafted))):
        explanation = explain(model, sample, warned)
        if not (hide_similar and explanation._copied):
            studies.append(explanation._for_page(hide_similar) | {"reference": sample.study.report})
    page = pages.render(
        f"{__package__}/report.html",
        explaining.__name__,
        synthetic=record["data"]["synthetic"],
        browser=studies,
        name=folder.path.resolve().name,
        record=record,
        parts=model.recipe.components,
        metrics=metrics,
        learnt=learning_curves(folder.log, model.recipe, record),
    )
    write_text(folder.report, page)
