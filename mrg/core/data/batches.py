"""Batches of tensors, and collating samples into them. A drafting batch has no field for the target."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from mrg.core.data.features import FeatureProvider
from mrg.core.data.samples import INPUT_AXES, Item, Sample

Inputs = Mapping[str, Sequence[str]]
"""Encoders, each with the inputs that it is to encode."""


class EncoderBatch(NamedTuple):
    """The distinct images or texts that one encoder reads in a batch."""

    values: Tensor | None
    """Pixels, token ids or features, [items, ...]. None if no study has any."""
    mask: Tensor | None
    encoded: bool
    """Whether `values` are a frozen encoder's finished features."""
    rows: dict[str, Tensor]
    """For each input, the row of `values` at each of its places, [batch, *axes]; -1 where there is nothing."""


class Batch(NamedTuple):
    """All that a model can see of some studies."""

    encoders: dict[str, EncoderBatch]
    own: Tensor
    """[batch, prior]: 1 for a prior of the same patient, 0 for another patient's, -1 where there is none."""


@dataclass(frozen=True)
class Collator:
    """Turns samples into a `Batch`."""

    providers: Mapping[str, FeatureProvider]
    blanked: Collection[str] = ()
    """Inputs that are left empty: training met none, so untrained weights would only add noise."""

    def __call__(self, samples: Sequence[Sample], inputs: Inputs) -> Batch:
        lengths = {
            "prior": max(1, *(len(sample.priors) for sample in samples)),
            "view": max(1, *(len(each.images) for sample in samples for each in (sample, *sample.priors))),
        }
        own = np.full((len(samples), lengths["prior"]), -1)
        for row, sample in zip(own, samples, strict=True):
            row[: len(sample.priors)] = [sample.owns(prior) for prior in sample.priors]
        encoders = {name: self._for_encoder(name, read, samples, lengths) for name, read in inputs.items()}
        return Batch(encoders, torch.from_numpy(own))

    def _for_encoder(
        self, encoder: str, inputs: Sequence[str], samples: Sequence[Sample], lengths: Mapping[str, int]
    ) -> EncoderBatch:
        distinct: dict[Item, int] = {}
        rows = {}
        for name in inputs:
            places = np.full((len(samples), *(lengths[axis] for axis in INPUT_AXES[name])), -1)
            for study, sample in enumerate(() if name in self.blanked else samples):
                for position, item in sample.items(name).items():
                    places[study, *position] = distinct.setdefault(item, len(distinct))
            rows[name] = torch.from_numpy(places)
        provider = self.providers[encoder]
        values, mask = provider.load(list(distinct)) if distinct else (None, None)
        return EncoderBatch(values, mask, provider.cached, rows)
