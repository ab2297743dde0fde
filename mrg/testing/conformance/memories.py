"""Made-up memories, with the padding that real batches have, and ways to vary and compare them."""

from collections.abc import Mapping, Sequence

import torch
from torch import Tensor

from mrg.core.batching.samples import COLUMN, INPUT_AXES, TARGET
from mrg.core.contracts.components import Memories
from mrg.core.contracts.memory import Memory, Shape
from mrg.core.contracts.study import State
from mrg.core.data.positions import Position
from mrg.core.recipes.wiring import CHECKLIST, CORE_SHAPES, OWN, POSITION
from mrg.testing.conformance.checks import Incomplete
from mrg.testing.conformance.reports import TOPICS

STUDIES, PRIORS = 4, 3
_PATCHES = 16
_ANY_COLUMN = f"{COLUMN}NAME"
SHAPES = {
    "images": Shape(12, (*INPUT_AXES["images"], "patch"), _PATCHES),
    "prior.images": Shape(12, (*INPUT_AXES["prior.images"], "patch"), _PATCHES),
    "indication": Shape(10, (*INPUT_AXES["indication"], "token")),
    "prior.report": Shape(10, (*INPUT_AXES["prior.report"], "token")),
    TARGET: Shape(10, ("token",)),
    _ANY_COLUMN: Shape(10, ("token",)),
    **CORE_SHAPES,
    "topics": Shape(14, ("topic",), len(TOPICS)),
    CHECKLIST: Shape(1, ("topic",), len(TOPICS)),
    "maps": Shape(64, (*INPUT_AXES["prior.images"], "patch"), _PATCHES),
    "pooled": Shape(6, ()),
}
# Which places of each axis each study fills. The third lacks its first view, as when there is only a lateral.
_FILLED = {
    "view": torch.tensor([[1, 0], [1, 1], [0, 1], [1, 1]]).bool(),
    "prior": torch.arange(PRIORS) < torch.tensor([[1], [3], [2], [1]]),
    "token": torch.arange(7) < torch.tensor([[3], [7], [5], [1]]),
    "patch": torch.ones(STUDIES, _PATCHES).bool(),
    "topic": torch.ones(STUDIES, len(TOPICS)).bool(),
}
# A single slice, two of one series, a picture without geometry, and two series.
_POSITIONS = [
    [Position(0.5, 0, 2), Position()],
    [Position(0.25, 0, 2), Position(0.75, 5, 2)],
    [Position(), Position(series=1)],
    [Position(0.1, 20, 2), Position(0.6, 90, 1, 1)],
]


def shapes_of(slots: Mapping[str, str]) -> dict[str, Shape]:
    """Return the shape of the kit's memory for each slot."""
    slots = {slot: _ANY_COLUMN if name.startswith(COLUMN) else name for slot, name in slots.items()}
    for name in slots.values():
        if name not in SHAPES:
            raise Incomplete(
                f"The kit has no memory called '{name}'. Set 'reads', as in a recipe, to some of: {', '.join(SHAPES)}."
            )
    return {slot: SHAPES[name] for slot, name in slots.items()}


def random_memories(slots: Mapping[str, str]) -> dict[str, Memory]:
    """Make a batch of random, padded memories for the slots, the same each time."""
    generator, memories = torch.Generator().manual_seed(0), {}
    for slot, shape in shapes_of(slots).items():
        mask = torch.ones(STUDIES, dtype=torch.bool)
        for axis in shape.axes:
            mask = mask.unsqueeze(-1) & _FILLED[axis].view(STUDIES, *[1] * (mask.dim() - 1), -1)
        values = torch.randn(*mask.shape, shape.width, generator=generator)
        values = values.sigmoid() if slots[slot] == CHECKLIST else values
        values = torch.tensor(_POSITIONS) if slots[slot] == POSITION else values
        memories[slot] = Memory((values > 0).float() if slots[slot] == OWN else values, mask, shape.axes)
    return memories


def made_up_labels(studies: Sequence[int], device: torch.device) -> Tensor:
    """Make `State` values [study, topic], which differ for any two of the studies."""
    numbers = torch.tensor(studies).unsqueeze(1) * len(TOPICS) + torch.arange(len(TOPICS))
    return (numbers % len(State)).to(device, torch.int8)


def of_ids(ids: Tensor, mask: Tensor | None = None) -> Memory:
    """Wrap integers [batch, token] as a memory, so that they are batched and padded as any other input is."""
    return Memory(ids.unsqueeze(-1), torch.ones_like(ids, dtype=torch.bool) if mask is None else mask, ("token",))


def rows(memories: Memories, studies: Sequence[int]) -> dict[str, Memory]:
    """Select some studies of a batch."""
    return {name: memory.rows(torch.tensor(studies, device=memory.mask.device)) for name, memory in memories.items()}


def copied(memories: Memories, device: str = "cpu") -> dict[str, Memory]:
    """Copy a batch to a device, so that a component cannot change the original."""
    return {
        name: Memory(memory.values.to(device, copy=True), memory.mask.to(device, copy=True), memory.axes)
        for name, memory in memories.items()
    }


def trimmed(memories: Memories) -> dict[str, Memory]:
    """Remove the padding that no study needs. As in the core, an axis keeps one position, and patches stay whole."""
    results = {}
    for name, memory in memories.items():
        ends = [
            slice(None) if axis in ("patch", "topic") else slice(1 + max(places.tolist(), default=0))
            for axis, places in zip(memory.axes, memory.mask.nonzero().T[1:], strict=True)
        ]
        results[name] = Memory(memory.values[:, *ends], memory.mask[:, *ends], memory.axes)
    return results


def scrambled(memories: Memories) -> dict[str, Memory]:
    """Put other, larger values outside the masks. Ids and flags keep the padding that the core gives them."""
    results = dict(memories)
    for name, memory in memories.items():
        if memory.values.is_floating_point() and memory.values.shape[-1] > 1:
            noise = 30 * torch.randn_like(memory.values)
            results[name] = memory.with_values(torch.where(memory.mask.unsqueeze(-1), memory.values, noise))
    return results


def emptied(memory: Memory, study: int) -> Memory:
    """Mask out all of one study's positions."""
    return Memory(memory.values, memory.mask.index_fill(0, torch.tensor(study), False), memory.axes)


def difference(actual: Memories, expected: Memories, tolerance: float = 1e-4) -> str | None:
    """Describe the first difference inside the masks. `tolerance` is a share of the largest value."""
    if actual.keys() != expected.keys():
        return f"it gives {', '.join(actual)} in place of {', '.join(expected)}"
    for name in expected:
        ours, theirs = (side[name].values[side[name].mask].detach().cpu() for side in (actual, expected))
        if not theirs.is_floating_point():
            if not torch.equal(ours, theirs):
                return f"'{name}' differs"
        elif ours.shape != theirs.shape:
            return f"'{name}' has {len(ours)} vectors inside its mask in place of {len(theirs)}"
        elif theirs.numel():
            gap = (ours.double() - theirs.double()).abs().max().item()
            if not gap <= tolerance * (0.1 + theirs.abs().max().item()):
                return f"'{name}' differs by {gap:.2g}"
    return None
