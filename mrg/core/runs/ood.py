"""The out-of-distribution detector: an image's distance to the nearest training image, in an encoder's features."""

import random
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

import torch
from safetensors.torch import load_file
from torch import Tensor

from mrg.core.data.features import FeatureProvider
from mrg.core.data.samples import ImageRef, Sample
from mrg.core.io.tensors import save_tensors

_MOST_IMAGES, _BLOCK = 2000, 256
_QUANTILE, _MARGIN = 0.99, 1.25


def _embed(provider: FeatureProvider, images: Sequence[ImageRef]) -> Tensor:
    blocks = (images[begin : begin + _BLOCK] for begin in range(0, len(images), _BLOCK))
    return torch.stack([features.float().mean(0) for block in blocks for features in provider.features(block)])


@dataclass(frozen=True)
class OodDetector:
    known: Tensor
    """A sample of the training images, [images, width], divided by `scale`."""
    scale: Tensor
    limit: Tensor
    """A little beyond the distance at which nearly every training image finds another patient's."""

    @classmethod
    def fit(cls, provider: FeatureProvider, train: Sequence[Sample]) -> "OodDetector | None":
        """Fit the detector. Returns None without images of two patients."""
        patient_of = {image: sample.study.patient for sample in train for image in sample.images if image}
        images = random.Random(0).sample(list(patient_of), min(len(patient_of), _MOST_IMAGES))
        numbers: dict[str, int] = {}
        patients = torch.tensor([numbers.setdefault(patient_of[image], len(numbers)) for image in images])
        if len(numbers) < 2:
            return None
        features = _embed(provider, images)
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

    def distance(self, provider: FeatureProvider, sample: Sample) -> float:
        """Return the distance of the sample's strangest image to the nearest training image, over the limit."""
        features = _embed(provider, [image for image in sample.images if image]) / self.scale
        return float(torch.cdist(features, self.known).amin(1).max() / self.limit.clamp(min=1e-8))
