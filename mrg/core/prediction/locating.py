"""Finding boxes with a run's locator: for the findings of a draft, and for scoring against true boxes."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from mrg.core.batching.box_placement import BoxPlacer
from mrg.core.batching.samples import Sample
from mrg.core.contracts.reranker import FindingBox, RatedFinding
from mrg.core.contracts.study import Box, image_names
from mrg.core.data.view_names import View, view_name
from mrg.core.data.views import projection
from mrg.core.evaluation.boxes import Attempt
from mrg.core.modeling.ensemble import Ensemble


def side_of(box: Box, view: str) -> str | None:
    """Return the patient's side under a box's centre, on an image that is seen from the front or from the feet."""
    if view not in ("", "frontal", "axial", "coronal"):
        return None
    return "left" if box.edges[0] + box.edges[2] > 1 else "right"


class Locating:
    """Runs the locator of an ensemble's first member.

    learnt: what `run.json` has under `boxes`.
    """

    def __init__(self, ensemble: Ensemble, learnt: Mapping[str, Any]) -> None:
        self._ensemble, self._learnt, model = ensemble.member(0), learnt, ensemble.model
        wiring = model.recipe.wiring
        assert wiring.locator and wiring.box_encoder
        self._name, self._placer = wiring.locator, BoxPlacer(model.parts[wiring.box_encoder], model.located)

    def _is_familiar(self, view: str) -> bool:
        """Tell whether boxes were learnt on such a view, or it may be one. A lateral film gets no frontal's box."""
        return not view or not {"", projection(view)}.isdisjoint(self._learnt["views"])

    def _views(self, sample: Sample) -> list[str]:
        """Name each image's view. One that states none is of the view that the recipe reads it as."""
        if (slots := self._ensemble.model.recipe.data.views) == "all":
            return sample.views
        return [view or view_name(slot) for view, slot in zip(sample.views, slots, strict=True)]

    def boxes(self, sample: Sample) -> dict[str, Box]:
        """Return the likeliest box of each finding that the locator knows, whether or not the study has it."""
        named = enumerate(self._views(sample))
        views = [view for view, name in named if sample.images[view] and self._is_familiar(name)]
        if not views:
            return {}
        model = self._ensemble.model
        with self._ensemble.inference():
            (output,) = self._ensemble.forward([sample], [self._name])
            found = model.parts[self._name].locate(model.read_by(self._name, output))[0, views].float().cpu()
        best, boxes = found[..., 4].argmax(0).tolist(), {}
        placements = {view: self._placer.placement(image) for view in {*best} if (image := sample.images[views[view]])}
        for number, (finding, view) in enumerate(zip(model.located, best, strict=True)):
            image, edges = sample.images[views[view]], placements[view].onto_image(found[view, number, :4].tolist())
            if image and image.path and edges[0] < edges[2] and edges[1] < edges[3]:  # It may lie in the padding.
                boxes[finding] = Box(finding, image.path, edges, image.frame)
        return boxes

    def attempts(self, samples: Sequence[Sample]) -> Iterator[Attempt]:
        """Set the model's box beside the true ones, for each finding that it knows and that a study has boxes of."""
        for sample in samples:
            true = [box for _, box in sample.boxes_read() if box.finding in self._ensemble.model.located]
            predicted = self.boxes(sample) if true else {}
            for finding in dict.fromkeys(box.finding for box in true):
                own = [box for box in true if box.finding == finding]
                yield Attempt(sample.study.patient, finding, own, predicted.get(finding))

    def with_boxes(self, sample: Sample, findings: Sequence[RatedFinding]) -> list[RatedFinding]:
        """Give the stated findings their boxes. None gets a box that is, or may be, on the other side."""
        if not any(finding.stated and finding.name in self._learnt["shown"] for finding in findings):
            return list(findings)
        boxes = {name: box for name, box in self.boxes(sample).items() if name in self._learnt["shown"]}
        views = {image.path: view for image, view in zip(sample.images, self._views(sample), strict=True) if image}

        def box_for(finding: RatedFinding) -> FindingBox | None:
            if not (finding.stated and (box := boxes.get(finding.name))):
                return None
            rivals = [other for other in findings if other.stated and other.name == finding.name]
            view = views[box.image]  # That of one breast or limb says the side itself.
            if side := View.parse(view).side or (self._learnt["sided"] and side_of(box, view)):
                rivals = [other for other in rivals if other.side in (side, "bilateral", None)]
            # One box cannot stand for two lesions, but the findings and the impression may name the same one.
            sides, places = ({getattr(other, key) for other in rivals} - {None} for key in ("side", "place"))
            is_one = len(sides) < 2 and all(max(map(str, places), key=len).startswith(str(each)) for each in places)
            if not (is_one and finding in rivals):
                return None
            name, frame = image_names(sample.study.images)[box.image], None if box.frame is None else box.frame + 1
            return FindingBox(name, frame, *(round(edge, 4) for edge in box.edges))

        return [replace(finding, box=box_for(finding)) for finding in findings]
