"""The out-of-distribution detector: an image's distance to the nearest training image.

It is measured in an encoder's features, and in the pixels' appearance: a fine-tuned encoder has learnt to ignore all
that its task does not need, and so may take noise for a normal study.
"""

import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property, partial
from pathlib import Path

import numpy as np
import torch
from PIL import Image
from safetensors.torch import load_file
from torch import Tensor

from mrg.core.batching.features import FeatureProvider, open_image
from mrg.core.batching.samples import ImageRef, Sample
from mrg.core.io.tensors import save_tensors

_MOST_IMAGES, _BLOCK = 2000, 256
_MOST_APPEARANCES, _MOST_CHECKED = 600, 100
_FEATURES_QUANTILE, _APPEARANCE_QUANTILE, _MARGIN = 0.99, 0.95, 1.25
_SIDE, _QUANTILES = 64, 32
_APPEARANCE = "appearance."


def _features(provider: FeatureProvider, images: Sequence[ImageRef]) -> Tensor:
    blocks = (images[begin : begin + _BLOCK] for begin in range(0, len(images), _BLOCK))
    return torch.stack([features.float().mean(0) for block in blocks for features in provider.features(block)])


def _appearance(image: Image.Image) -> Tensor:
    """Describe a grey image by its layout, its texture, and the distributions of its grey levels and its edges."""
    pixels = np.asarray(image.resize((_SIDE, _SIDE), Image.Resampling.BILINEAR)) / 255
    pixels = (pixels - pixels.mean()) / (pixels.std() + 1e-3)
    slopes = np.abs(np.gradient(pixels))
    layout = pixels.reshape(8, _SIDE // 8, 8, -1).mean((1, 3))
    texture = np.log(slopes.reshape(2, 4, _SIDE // 4, 4, -1).mean((2, 4)) + 0.01)
    levels = np.quantile(pixels, np.linspace(0, 1, _QUANTILES))
    edges = np.log(np.quantile(np.hypot(*slopes), np.linspace(0.1, 0.99, _QUANTILES)) + 0.01)
    return torch.from_numpy(np.concatenate([layout, texture, levels, edges], axis=None)).float()


def _file_by_file(describe: Callable[[Sequence[ImageRef]], Tensor], images: Sequence[ImageRef]) -> Tensor:
    """Describe shuffled images, reading those of each file together: a volume is unpacked for any one of its slices."""
    first: dict[str, int] = {}
    order = torch.tensor([first.setdefault(image.digest, n) for n, image in enumerate(images)]).argsort(stable=True)
    return describe([images[n] for n in order.tolist()])[order.argsort()]


def _appearances(images: Sequence[ImageRef]) -> Tensor:
    return torch.stack([_appearance(open_image(image, 2 * _SIDE)) for image in images])


def _test_patterns() -> Iterator[Image.Image]:
    """Yield pictures of nobody: noise of three grains, and a chequerboard."""
    generator = np.random.default_rng(0)
    noise = [generator.integers(0, 256, (side, side)) for side in (256, 64, 16)]
    for pattern in (*noise, np.indices((16, 16)).sum(0) % 2 * 255):
        yield Image.fromarray(pattern.astype(np.uint8)).resize((256, 256), Image.Resampling.NEAREST)


@dataclass(frozen=True)
class _NearestNeighbours:
    known: Tensor
    """A sample of the training images, [images, width], divided by `scale`."""
    scale: Tensor
    limit: Tensor
    """A little beyond the distance at which nearly every training image finds another patient's."""

    @classmethod
    def fit(cls, vectors: Tensor, patients: Tensor, quantile: float) -> "_NearestNeighbours":
        spread = vectors.std(0)
        scale = spread + 0.1 * spread.mean() + 1e-8  # The floor keeps a nearly silent channel from deciding alone.
        known = vectors / scale
        nearest = torch.cdist(known, known).masked_fill(patients.unsqueeze(1) == patients, torch.inf).amin(1)
        return cls(known, scale, (_MARGIN * nearest.quantile(quantile)).reshape(1))

    @cached_property
    def _squared_norms(self) -> Tensor:
        return self.known.square().sum(1)

    def distances(self, vectors: Tensor) -> Tensor:
        """Return each vector's distance to the nearest training image, over the limit."""
        scaled = vectors / self.scale
        # As `cdist` computes it, which would copy and square all the known images for each study.
        squares = (self._squared_norms - 2 * scaled @ self.known.T).amin(1) + scaled.square().sum(1)
        return squares.clamp(min=0).sqrt() / self.limit.clamp(min=1e-8)


@dataclass(frozen=True)
class OodDetector:
    """Measures how far an image is from the training images, in features and in appearance."""

    features: _NearestNeighbours
    appearance: _NearestNeighbours | None
    """None if the run's file lacks it."""

    @classmethod
    def fit(cls, provider: FeatureProvider, train: Sequence[Sample]) -> "OodDetector | None":
        """Fit the detector. Returns None without images of two patients."""
        patient_of = {image: sample.study.patient for sample in train for image in sample.images_read}
        images = random.Random(0).sample(list(patient_of), min(len(patient_of), _MOST_IMAGES))
        numbers: dict[str, int] = {}
        patients = torch.tensor([numbers.setdefault(patient_of[image], len(numbers)) for image in images])
        if len(numbers) < 2:
            return None
        few = max(_MOST_APPEARANCES, patients.tolist().index(1) + 1)  # Far enough to reach a second patient.
        return cls(
            _NearestNeighbours.fit(_file_by_file(partial(_features, provider), images), patients, _FEATURES_QUANTILE),
            _NearestNeighbours.fit(_file_by_file(_appearances, images[:few]), patients[:few], _APPEARANCE_QUANTILE),
        )

    @classmethod
    def load(cls, path: Path) -> "OodDetector | None":
        """Read what `save` wrote. Returns None if there is no such file."""
        if not path.exists():
            return None
        tensors = load_file(path)
        second = {key.removeprefix(_APPEARANCE): tensors.pop(key) for key in list(tensors) if _APPEARANCE in key}
        return cls(_NearestNeighbours(**tensors), _NearestNeighbours(**second) if second else None)

    def save(self, path: Path) -> None:
        """Write the detector."""
        second = asdict(self.appearance) if self.appearance else {}
        save_tensors(asdict(self.features) | {_APPEARANCE + key: tensor for key, tensor in second.items()}, path)

    def distance(self, provider: FeatureProvider, sample: Sample) -> float:
        """Return the distance of the sample's strangest image to the nearest training image, over the limit."""
        distances = [self.features.distances(_features(provider, sample.images_read))]
        if self.appearance:
            distances.append(self.appearance.distances(_appearances(sample.images_read)))
        return float(torch.cat(distances).max())

    def check(self, provider: FeatureProvider, val: Sequence[Sample]) -> dict[str, int]:
        """Count the test patterns that it catches, and the validation studies of a seeded sample that it flags."""
        assert self.appearance is not None
        caught = [
            bool(self.appearance.distances(_appearance(pattern)[None]) > 1)
            or bool(self.features.distances(provider.encode(pattern).mean(0, keepdim=True)) > 1)
            for pattern in _test_patterns()
        ]
        imaged = [sample for sample in val if sample.images_read]
        flagged = [
            self.distance(provider, each) > 1
            for each in random.Random(0).sample(imaged, min(len(imaged), _MOST_CHECKED))
        ]
        return {"patterns": len(caught), "caught": sum(caught), "validation": len(flagged), "flagged": sum(flagged)}
