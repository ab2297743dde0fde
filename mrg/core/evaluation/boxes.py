"""Judging predicted boxes against true ones, beside two controls that do not look at the image."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from mrg.core.contracts.study import Box, Edges
from mrg.core.evaluation.controls import sign_test

SYSTEMS = ("model", "usual_place", "other_film")
SCORES = ("pointing", "iou")
_GRID, _MOST_COMPARED = 100, 500
_SIGNIFICANCE = 0.05


def _centres(edges: ArrayLike) -> NDArray[np.float64]:
    return np.asarray(edges, float).reshape(-1, 2, 2).mean(1)


def _inside(points: NDArray[np.float64], boxes: NDArray[np.float64]) -> NDArray[np.bool_]:
    """Tell which points lie in which boxes, [points, boxes]."""
    return np.all((points[:, None] >= boxes[:, :2]) & (points[:, None] <= boxes[:, 2:]), axis=-1)


def _ious(first: NDArray[np.float64], second: NDArray[np.float64]) -> NDArray[np.float64]:
    """Return each pair's intersection over union, [first, second]."""
    sides = np.minimum(first[:, None, 2:], second[:, 2:]) - np.maximum(first[:, None, :2], second[:, :2])
    shared = sides.clip(0).prod(-1)
    areas = [(boxes[:, 2:] - boxes[:, :2]).prod(-1) for boxes in (first, second)]
    return shared / (areas[0][:, None] + areas[1] - shared)


def usual_place(edges: Sequence[Edges]) -> dict[str, list[float]]:
    """Return the best fixed guesses for a finding: the `point` in most boxes, and the `box` that best overlaps all."""
    boxes, steps = np.array(edges)[:: 1 + len(edges) // _MOST_COMPARED], (np.arange(_GRID) + 0.5) / _GRID
    points = np.stack(np.meshgrid(steps, steps), -1).reshape(-1, 2)
    counts = _inside(points, boxes).sum(1)
    best = points[counts == counts.max()]
    point = best[np.square(best - best.mean(0)).sum(1).argmin()]
    return {"point": point.round(3).tolist(), "box": boxes[_ious(boxes, boxes).sum(1).argmax()].round(3).tolist()}


class Attempt(NamedTuple):
    """The model's box for one finding of a study that has true boxes of it."""

    patient: str
    finding: str
    true: Sequence[Box]
    predicted: Box | None


def _scored(points: NDArray[np.float64], boxes: NDArray[np.float64], true: Sequence[Box]) -> list[float]:
    """Return the share of the points that hit a true box, and the boxes' mean IoU with the nearest one."""
    if not true:
        return [0.0, 0.0]
    edges = np.array([box.edges for box in true])
    return [float(_inside(points, edges).any(1).mean()), float(_ious(boxes, edges).max(1).mean())]


def _of_model(attempt: Attempt) -> list[float]:
    """Score the model's box against the true ones on its image."""
    if (box := attempt.predicted) is None:
        return [0.0, 0.0]
    on_its_image = [each for each in attempt.true if (each.image, each.frame or 0) == (box.image, box.frame or 0)]
    return _scored(_centres(box.edges), np.array([box.edges]), on_its_image)


def box_statistics(attempts: Sequence[Attempt], usual: Mapping[str, Any]) -> NDArray[np.float64]:
    """Score each attempt, [attempts, SYSTEMS, SCORES].

    A box points at a finding if its centre lies in a true box, on the same image. The controls are given the image.
    Another film's score is the mean over the model's boxes of that finding for other patients, or NaN without any.
    """
    predicted = defaultdict[str, list[tuple[str, Edges]]](list)
    for attempt in attempts:
        if attempt.predicted and len(predicted[attempt.finding]) < _MOST_COMPARED:
            predicted[attempt.finding].append((attempt.patient, attempt.predicted.edges))
    rows = []
    for attempt in attempts:
        (patient, finding, true, _), place = attempt, usual[attempt.finding]
        others = np.array([edges for other, edges in predicted[finding] if other != patient])
        rows.append(
            [
                _of_model(attempt),
                _scored(np.array([place["point"]]), np.array([place["box"]]), true),
                _scored(_centres(others), others, true) if len(others) else [np.nan, np.nan],
            ]
        )
    return np.array(rows).reshape(-1, len(SYSTEMS), len(SCORES))


def hits_by_finding(attempts: Sequence[Attempt], findings: Sequence[str]) -> dict[str, dict[str, int]]:
    """Count the `cases` of each of the `findings`, and the model's `hits`."""
    counts = {name: {"cases": 0, "hits": 0} for name in findings}
    for attempt in attempts:
        counts[attempt.finding]["cases"] += 1
        counts[attempt.finding]["hits"] += int(_of_model(attempt)[0])
    return counts


def beats_usual_place(statistics: NDArray[np.float64], patients: Sequence[str]) -> bool:
    """Tell whether the model points better than the usual place, by a one-sided sign test over the patients."""
    leads = np.bincount(np.unique(patients, return_inverse=True)[1], statistics[:, 0, 0] - statistics[:, 1, 0])
    wins, losses = int((leads > 0).sum()), int((leads < 0).sum())
    return bool(leads.sum() > 0 and sign_test(wins, losses) < _SIGNIFICANCE)
