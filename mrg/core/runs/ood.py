"""Whether an image is far from all training images, in the features of the recipe's first image encoder."""

import random
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

import torch
from safetensors.torch import load_file
from torch import Tensor

from mrg.core.data.samples import ImageRef, Sample
from mrg.core.io.tensors import save_tensors
from mrg.core.modeling.model import Model

_MOST_IMAGES, _BLOCK = 2000, 256
_QUANTILE, _MARGIN = 0.99, 1.25


def _embed(model: Model, images: Sequence[ImageRef]) -> Tensor:
    source = model.sources[model.recipe.image_encoders[0]]
    blocks = (images[begin : begin + _BLOCK] for begin in range(0, len(images), _BLOCK))
    return torch.stack([features.mean(0) for block in blocks for features in source.features(block)])


@dataclass(frozen=True)
class OodDetector:
    known: Tensor
    """A sample of the training images, [images, width], divided by `scale`."""
    scale: Tensor
    limit: Tensor
    """A little beyond the distance at which nearly every training image finds another patient's."""

    @classmethod
    def fit(cls, model: Model, train: Sequence[Sample]) -> "OodDetector | None":
        """None without images of two patients."""
        patient_of = {image: sample.study.patient for sample in train for image in sample.images if image}
        images = random.Random(0).sample(list(patient_of), min(len(patient_of), _MOST_IMAGES))
        numbers: dict[str, int] = {}
        patients = torch.tensor([numbers.setdefault(patient_of[image], len(numbers)) for image in images])
        if len(numbers) < 2:
            return None
        features = _embed(model, images)
        spread = features.std(0)
        scale = spread + 0.1 * spread.mean() + 1e-8  # The floor keeps a nearly silent channel from deciding alone.
        known = features / scale
        nearest = torch.cdist(known, known).masked_fill(patients.unsqueeze(1) == patients, torch.inf).amin(1)
        return cls(known, scale, (_MARGIN * nearest.quantile(_QUANTILE)).reshape(1))

    @classmethod
    def load(cls, path: Path) -> "OodDetector | None":
        return cls(**load_file(path)) if path.exists() else None

    def save(self, path: Path) -> None:
        save_tensors(asdict(self), path)

    def distance(self, model: Model, sample: Sample) -> float:
        """That of the case's strangest image to its nearest training image, as a share of the limit."""
        features = _embed(model, [image for image in sample.images if image]) / self.scale
        return float(torch.cdist(features, self.known).amin(1).max() / self.limit.clamp(min=1e-8))
