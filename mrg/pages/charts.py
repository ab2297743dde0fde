"""The geometry of axes and learning curves. Positions are percentages."""

import math
from collections.abc import Iterable, Sequence
from typing import Any


class Axis:
    """Round ticks that enclose some values."""

    def __init__(self, values: Iterable[float], steps: int = 5, least_step: float = 0.001) -> None:
        finite = [value for value in values if math.isfinite(value)] or [0.0]
        rough = max((max(finite) - min(finite)) / steps, least_step)
        power = 10.0 ** math.floor(math.log10(rough))
        step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= rough)
        first = math.floor(min(finite) / step)
        self.ticks = [round(step * n, 9) for n in range(first, max(math.ceil(max(finite) / step), first + 1) + 1)]

    def at(self, value: float) -> float:
        """Return a value's position along the axis, from 0 to 100."""
        return round(100 * (value - self.ticks[0]) / (self.ticks[-1] - self.ticks[0]), 2)


def curve(seeds: Sequence[dict[str, Any]], fields: Sequence[str]) -> dict[str, Any]:
    """Lay out a line for each seed and field of one stage, and a mark at each seed's kept epoch."""
    series = [
        (field, seed["kept"], [(row["epoch"], row[field]) for row in seed["epochs"] if row[field] is not None])
        for seed in seeds
        for field in fields
    ]
    x = Axis([0, *(row["epoch"] for seed in seeds for row in seed["epochs"])], least_step=1)
    y = Axis((value for _, _, points in series for _, value in points), steps=3)
    lines = []
    for field, kept, points in series:
        placed = {epoch: (x.at(epoch), round(100 - y.at(value), 2)) for epoch, value in points}
        path = " ".join(f"{left},{top}" for left, top in placed.values())
        lines.append({"field": field, "points": path, "kept": placed.get(kept) if field == fields[0] else None})
    return {"x": x, "y": y, "lines": lines}
