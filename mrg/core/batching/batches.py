"""Batches of tensors, and collating samples into them. A drafting batch has no field for the target."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from mrg.core.batching.features import FeatureProvider, open_image, padded
from mrg.core.batching.samples import COLUMN, Item, Sample, input_axes
from mrg.core.batching.text_limit import limited_text
from mrg.core.contracts.components import PromptedDecoder, Texts
from mrg.core.data.positions import Position

Inputs = Mapping[str, Sequence[str]]
"""Encoders, each with the inputs that it is to encode; and under `decoder`, those of its prompt."""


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
    same_patient: Tensor
    """[batch, prior]: 1 for a prior of the same patient, 0 for another patient's, -1 where there is none."""
    prompt: dict[str, tuple[Tensor, Tensor]]
    """The padded values and the mask of each tensor that a `PromptedDecoder` prepared."""
    positions: Tensor
    """[batch, view, 4]: the `Position` of each image, and NaN where there is none."""


def _positions(samples: Sequence[Sample], views: int) -> Tensor:
    positions = np.full((len(samples), views, len(Position._fields)), np.nan, np.float32)
    for row, sample in zip(positions, samples, strict=True):
        if slots := [slot for slot, image in enumerate(sample.images) if image]:
            row[slots] = [image.position for image in sample.images_read]
    return torch.from_numpy(positions)


@dataclass(frozen=True)
class Collator:
    """Turns samples into a `Batch`."""

    providers: Mapping[str, FeatureProvider]
    blanked: Collection[str] = ()
    """Inputs that are left empty: training met none, so untrained weights would only add noise."""
    decoder: PromptedDecoder | None = None

    def __call__(self, samples: Sequence[Sample], inputs: Inputs) -> Batch:
        lengths = {
            "prior": max(1, *(len(sample.priors) for sample in samples)),
            "view": max(1, *(len(each.images) for sample in samples for each in (sample, *sample.priors))),
        }
        same_patient = np.full((len(samples), lengths["prior"]), -1)
        for row, sample in zip(same_patient, samples, strict=True):
            row[: len(sample.priors)] = [sample.owns(prior) for prior in sample.priors]
        encoders = {
            name: self._for_encoder(name, inputs[name], samples, lengths) for name in inputs if name != "decoder"
        }
        prompt = self._prompt(samples, inputs["decoder"]) if "decoder" in inputs else {}
        return Batch(encoders, torch.from_numpy(same_patient), prompt, _positions(samples, lengths["view"]))

    def _prompt(self, samples: Sequence[Sample], inputs: Sequence[str]) -> dict[str, tuple[Tensor, Tensor]]:
        """Have the decoder prepare each study. It is given only the inputs that it has declared."""
        assert self.decoder is not None
        prompts, vocabulary = [], self.decoder.vocabulary
        for sample in samples:
            read = {
                name: [
                    limited_text(vocabulary, each) if isinstance(each, str) else each
                    for each in sample.items(name).values()
                ]
                for name in inputs
                if name not in self.blanked
            }
            joined = {name: "".join(map(str, items)) for name, items in read.items() if not input_axes(name)}
            columns = {name.removeprefix(COLUMN): text for name, text in joined.items() if name.startswith(COLUMN)}
            texts = Texts(joined.get("indication", ""), tuple(map(str, read.get("prior.report", ()))), columns)
            refs = [image for image in sample.images if image and "images" in read]
            images = [open_image(image, self.decoder.least_side, colour=True) for image in refs]
            prompts.append(self.decoder.prepare_prompt(images, texts))
        columns_first = ((key, [prompt[key] for prompt in prompts]) for key in prompts[0])
        return {key: padded([row if row.dim() > 1 else row[:, None] for row in rows]) for key, rows in columns_first}

    def _for_encoder(
        self, encoder: str, inputs: Sequence[str], samples: Sequence[Sample], lengths: Mapping[str, int]
    ) -> EncoderBatch:
        distinct: dict[Item, int] = {}
        rows = {}
        for name in inputs:
            places = np.full((len(samples), *(lengths[axis] for axis in input_axes(name) or ())), -1)
            for study, sample in enumerate(() if name in self.blanked else samples):
                for position, item in sample.items(name).items():
                    places[study, *position] = distinct.setdefault(item, len(distinct))
            rows[name] = torch.from_numpy(places)
        provider = self.providers[encoder]
        values, mask = provider.load(list(distinct)) if distinct else (None, None)
        return EncoderBatch(values, mask, provider.cached, rows)
