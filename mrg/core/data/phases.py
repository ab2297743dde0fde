"""Dividing a series that covers the same anatomy more than once: contrast phases, time points, echoes, b-values."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from mrg.core.io.image_header import Acquisition

_MARKS = ("temporal_position", "stack", "echo", "b_value", "number", "trigger_time", "time")
"""The fields of `Acquisition` that may name a phase, the surest first."""
_LEAST_SWEEP = 3


class Slice(NamedTuple):
    """One frame of a series, with what may place it in a phase."""

    index_in_series: int
    position: float | None
    acquisition: Acquisition
    instance_number: int


_Slices = list[Slice]


def _in_order_made(slices: _Slices) -> _Slices:
    marks = [mark for mark in _MARKS if all(getattr(frame.acquisition, mark) is not None for frame in slices)]
    return sorted(slices, key=lambda frame: (*(getattr(frame.acquisition, m) for m in marks), frame.instance_number))


def _blocks(slices: _Slices, mark: str) -> list[_Slices]:
    """Group the slices by a mark. There are no groups unless every slice has it, and groups are stacks of slices."""
    groups: dict[float | None, _Slices] = defaultdict(list)
    for frame in slices:
        groups[getattr(frame.acquisition, mark)].append(frame)
    blocks = [] if None in groups else [groups[value] for value in sorted(groups, key=lambda value: value or 0)]
    stacks = sum(
        len({frame.position for frame in block} if block[0].position is not None else block) > 1 for block in blocks
    )
    return blocks if 2 * stacks > len(blocks) else []


def _joined(blocks: Sequence[_Slices]) -> list[_Slices]:
    """Join each block to the one before unless it goes over the same ground: a scanner may number each table step."""
    phases: list[_Slices] = []
    low = high = 0.0
    for block in blocks:
        positions = [frame.position or 0 for frame in block]
        first, last = min(positions), max(positions)
        if phases and min(high, last) - max(low, first) < min(high - low, last - first) / 2 + 1e-6:
            phases[-1] += block
            low, high = min(low, first), max(high, last)
        else:
            phases.append(list(block))
            low, high = first, last
    return phases


def _sweeps(slices: _Slices) -> list[_Slices]:
    """Cut the slices, in the order in which they were made, wherever the table turns or goes back."""
    sweeps, direction = [slices[:1]], 0.0
    for before, frame in pairwise(slices):
        step = (frame.position or 0) - (before.position or 0)
        if step == 0 or step * direction < 0:
            sweeps.append([])
            step = 0
        sweeps[-1].append(frame)
        direction = step
    return sweeps


def _by_turn(slices: _Slices) -> list[_Slices]:
    """Give the first slice at each position to the first phase, the second to the second, and so on."""
    phases: dict[int, _Slices] = defaultdict(list)
    seen = Counter[float | None]()
    for frame in slices:
        phases[seen[frame.position]].append(frame)
        seen[frame.position] += 1
    first, *later = phases.values()
    # A slice that was sent twice is no phase.
    return [first + [phase[0] for phase in later if len(phase) == 1], *(phase for phase in later if len(phase) > 1)]


def _placed_phases(slices: _Slices, interleaves: bool) -> list[_Slices]:
    repeats = Counter(frame.position for frame in slices)
    most = max(repeats.values())
    if len(repeats) == 1:  # A cine of one slice.
        return [slices]
    if most == min(repeats.values()) > 1:
        return _by_turn(slices)
    only_stated = interleaves and most == 1
    for mark in _MARKS[:1] if only_stated else _MARKS:
        if len(phases := _joined(_blocks(slices, mark))) > 1:
            return [part for phase in phases for part in _placed_phases(phase, interleaves)]
    sweeps = _sweeps(slices)
    if not only_stated and min(map(len, sweeps)) >= _LEAST_SWEEP and len(phases := _joined(sweeps)) >= most:
        return phases
    return _by_turn(slices)


def phases_of(slices: _Slices, modality: str) -> list[_Slices]:
    """Divide one series into its phases, earliest first. Most series have one."""
    if all(frame.position is not None for frame in slices):
        # MR takes a volume's odd slices and then its even ones, and may number the two passes.
        return _placed_phases(_in_order_made(slices), interleaves=modality == "MR")
    unplaced = [frame._replace(position=None) for frame in slices]
    marks = ("temporal_position", "number") if modality in ("CT", "MR", "PT") else ("temporal_position",)
    return next((blocks for mark in marks if len(blocks := _blocks(unplaced, mark)) > 1), [slices])
