"""Encoding each distinct item of a batch once, and laying the results out by study, prior and view."""

from collections.abc import Sequence

import torch

from mrg.core.contracts.memory import Memory
from mrg.core.data.features import Source, padded
from mrg.core.data.samples import Item, Sample
from mrg.core.device import send
from mrg.core.recipes.wiring import INPUT_AXES


def gather(source: Source, inputs: Sequence[str], samples: Sequence[Sample], device: torch.device) -> dict[str, Memory]:
    """The memory of each of an encoder's `inputs`, [batch, *axes of the input, positions, width]."""
    rows: dict[Item, int] = {}
    lengths = {
        "prior": max(1, *(len(sample.priors) for sample in samples)),
        "view": max(1, *(len(each.images) for sample in samples for each in (sample, *sample.priors))),
    }
    indexes = {}
    for name in inputs:
        index = torch.full((len(samples), *(lengths[axis] for axis in INPUT_AXES[name])), -1)
        places = index.numpy()
        for study, sample in enumerate(samples):
            for position, item in sample.items(name).items():
                places[study, *position] = rows.setdefault(item, len(rows))
        indexes[name] = send(index, device)

    if rows:
        flat = source.encode(list(rows))
    else:
        shape = source.encoder.output
        flat = Memory.full(torch.zeros(1, shape.positions or 1, shape.width, device=device), shape.axes)
    memories = {}
    for name, index in indexes.items():
        # `index_select`, unlike indexing, sums its gradient in a fixed order on a CPU.
        picked = index.clamp(min=0).flatten()
        values = flat.values.index_select(0, picked).unflatten(0, index.shape)
        mask = flat.mask.index_select(0, picked).unflatten(0, index.shape) & (index >= 0).unsqueeze(-1)
        memories[name] = Memory(values, mask, (*INPUT_AXES[name], *flat.axes))
    return memories


def own_history(samples: Sequence[Sample], device: torch.device) -> Memory:
    """[batch, prior, 1]: whether each prior is the patient's own."""
    own = [torch.tensor([sample.owns(prior) for prior in sample.priors]).float() for sample in samples]
    values, mask = padded([*own, torch.zeros(1)])  # The spare row keeps the axis when no study has a prior.
    return Memory(send(values[:-1].unsqueeze(-1), device), send(mask[:-1], device), ("prior",))
