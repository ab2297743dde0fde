"""Giving each draft its warnings, however it was asked for."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from mrg.core.data.samples import Sample
from mrg.core.generation.generator import Draft
from mrg.core.modeling.model import Model
from mrg.core.runs.cautions import cautions
from mrg.core.runs.copying import files_by_size, is_copied
from mrg.core.runs.ood import OodDetector


class CheckedDraft(NamedTuple):
    draft: Draft
    distance: float | None
    """What `OodDetector.distance` gave. None without images, or in a run that has no such record."""


class DraftChecker:
    def __init__(self, model: Model, familiarity: OodDetector | None, components: Path) -> None:
        """`components` is that folder of the run."""
        self._model, self._familiarity, self._saved = model, familiarity, files_by_size(components)

    def warned(self, samples: Sequence[Sample], drafts: Iterable[Draft]) -> Iterator[CheckedDraft]:
        model, familiarity = self._model, self._familiarity
        for sample, draft in zip(samples, drafts, strict=True):
            found = list(cautions(draft.report, sample, model.recipe.data.views))
            distance = familiarity.distance(model, sample) if familiarity and sample.digests else None
            if distance is not None and distance > 1:
                found.append(("unfamiliar", "The image is far from all training images. Do not rely on this draft."))
            if is_copied(model, sample, draft.report, self._saved):
                found.append(("copied", "This draft is another patient's report, word for word."))
            elif model.search.borrow and sample.neighbours:
                found.append(("borrowed", "This draft takes wording from similar cases. It may state their details."))
            yield CheckedDraft(replace(draft, warnings=dict(found)), distance)
