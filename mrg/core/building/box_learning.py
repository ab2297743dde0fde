"""What a build settles about boxes: which findings to locate, and whether its boxes are good enough to show."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from mrg.core.batching.samples import Sample
from mrg.core.contracts.extractor import Extractor
from mrg.core.contracts.study import Edges
from mrg.core.data.views import projection
from mrg.core.evaluation.boxes import beats_usual_place, box_statistics, hits_by_finding, usual_place
from mrg.core.findings.comparison import sides_of
from mrg.core.findings.reading import read_findings
from mrg.core.modeling.ensemble import Ensemble
from mrg.core.prediction.locating import Locating, side_of
from mrg.core.registry.events import Events
from mrg.core.text import counted

_LEAST_PATIENTS = _LEAST_CASES = 5
_POOR = 1 / 3
"""A finding gets no boxes if its pointing rate on validation is below this."""
_LEAST_AGREEMENT = 0.75


def located_findings(train: Sequence[Sample], events: Events) -> tuple[str, ...]:
    """List the findings that enough training patients have boxes of, and warn of the boxes that go unused."""
    patients, read = defaultdict[str, set[str]](set), 0
    for sample in train:
        for _, box in sample.boxes_read():
            patients[box.finding].add(sample.study.patient)
            read += 1
    if unread := sum(len(sample.study.boxes) for sample in train) - read:
        events.warn(
            f"Unused: {counted(unread, 'training box', 'training boxes')} on an image or a frame that the recipe does "
            "not read. A box on a file of several frames must name its frame."
        )
    if rare := sorted(name for name, having in patients.items() if len(having) < _LEAST_PATIENTS):
        events.warn(f"These have boxes in fewer than {_LEAST_PATIENTS} training patients, and get none: {rare[:10]}.")
    if not (read or unread):
        events.warn(
            "No training study has a box, so the run will show none. Give boxes in the manifest's columns box:NAME, "
            "in a boxes.csv beside studies.csv, or in a table that data.options.boxes names."
        )
    return tuple(sorted(patients.keys() - {*rare}))


def _is_sided(train: Sequence[Sample], extractor: Extractor) -> bool:
    """Tell whether an image's halves are the patient's sides, as is assumed unless the reports show otherwise."""
    agreeing = []
    for sample, findings in zip(train, read_findings(extractor, [each.study.report for each in train]), strict=True):
        for view, box in sample.boxes_read():
            stated = sides_of([each for each in findings if each.stated and each.name == box.finding])
            if len(stated) == 1 and (side := side_of(box, sample.views[view])):
                agreeing.append(side in stated)
    return sum(agreeing) >= _LEAST_AGREEMENT * len(agreeing)


def judge_boxes(
    ensemble: Ensemble, train: Sequence[Sample], val: Sequence[Sample], extractor: Extractor, events: Events
) -> dict[str, Any]:
    """Try the trained locator on the validation studies, and return what `run.json` has under `boxes`."""
    boxed, located = [sample for sample in train if sample.study.boxes], ensemble.model.located
    edges, views = defaultdict[str, list[Edges]](list), set[str]()
    for sample in boxed:
        for view, box in sample.boxes_read():
            edges[box.finding].append(box.edges)
            views.add(projection(sample.views[view]))
    learnt: dict[str, Any] = {
        "findings": list(located),
        "views": sorted(views),
        "sided": _is_sided(boxed, extractor),
        "usual_places": {name: usual_place(edges[name]) for name in located},
    }
    attempts = list(Locating(ensemble, learnt).attempts(val))
    statistics = box_statistics(attempts, learnt["usual_places"])
    hits, usual = (int(statistics[:, system, 0].sum()) for system in (0, 1))
    shown = bool(attempts) and beats_usual_place(statistics, [attempt.patient for attempt in attempts])
    result = (
        f"On validation, {hits} of {len(attempts)} boxes point at their finding, and {usual} at its usual place do."
    )
    if shown:
        events.say(result)
    else:
        events.warn(f"{result} That is not clearly better, so drafts will have no boxes.")
    by_finding = hits_by_finding(attempts, located)
    poor = [name for name, n in by_finding.items() if n["cases"] >= _LEAST_CASES and n["hits"] < _POOR * n["cases"]]
    if shown and poor:
        events.warn(f"Drafts will have no box for these, as two in three missed on validation: {', '.join(poor)}.")
    validation = {"cases": len(attempts), "hits": hits, "usual_place": usual, "findings": by_finding}
    return learnt | {"validation": validation, "shown": [name for name in located if shown and name not in poor]}
