"""The bank's files: the training studies that a run keeps, so that it can find similar cases without its data.

Images are kept as their encoder prepared them, which is smaller than the originals. A frozen encoder's features are
kept too if they are small, so that drafting need not encode the similar cases.
"""

import json
from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import load_file
from torch import Tensor

from mrg.core.batching.features import FeatureProvider, prepared_probe
from mrg.core.batching.samples import ImageRef, Sample
from mrg.core.contracts.study import Study
from mrg.core.errors import MrgError
from mrg.core.files import write_jsonl
from mrg.core.io.tensors import save_tensors
from mrg.core.modeling.retrieval import Bank

_SHARD = 2048
_GREY = " x3"
"""Ends the name of a tensor that stands for three equal channels."""
_FEATURES = ".features"
"""Ends the name of the folder of an encoder's features."""
_MOST_FEATURE_BYTES = 2
"""For each pixel of an image."""


def _stored(image: ImageRef, pixels: Tensor) -> tuple[str, Tensor]:
    """Return the name and the tensor that the bank keeps. Of three equal channels it keeps one."""
    if pixels.dim() == 3 and len(pixels) == 3 and bool((pixels == pixels[0]).all()):
        return image.key + _GREY, pixels[0].clone()
    return image.key, pixels


def _study(row: Mapping[str, Any]) -> Study:
    return Study(row["study_id"], row["patient_id"], report=row["report"], indication=row["indication"], split="train")


def _sample(row: Mapping[str, Any]) -> Sample:
    return Sample(_study(row), tuple(ImageRef.from_key(key) if key else None for key in row["images"]))


class BankFolder:
    """Reads and writes a run's `bank/`."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._studies, self._embeddings = path / "studies.jsonl", path / "embeddings.safetensors"

    def write(self, bank: Bank) -> None:
        """Write the studies and their embeddings."""
        rows = (
            {
                "study_id": sample.study.id,
                "patient_id": sample.study.patient,
                "report": sample.study.report,
                "indication": sample.study.indication,
                "images": [image.key if image else None for image in sample.images],
            }
            for sample in bank.samples
        )
        write_jsonl(self._studies, rows)
        assert bank.topics is not None
        save_tensors({"embeddings": bank.embeddings, "topics": bank.topics}, self._embeddings)

    def read(
        self, provider: FeatureProvider, device: torch.device, maxima: bool, samples: Sequence[Sample] | None = None
    ) -> Bank:
        """Open the bank. A build that has the training `samples` at hand gives them."""
        tensors = load_file(self._embeddings)
        if samples is None:
            with self._studies.open("rb") as file:
                samples = [_sample(json.loads(line)) for line in file]
        if len(samples) != len(tensors["embeddings"]):
            raise ValueError(f"its bank lists {len(samples)} of {len(tensors['embeddings'])} studies")
        return Bank(samples, tensors["embeddings"].to(device), tensors.get("topics"), provider, maxima)

    def studies(self) -> list[Study]:
        """Read the studies without their images. A run without a bank has none."""
        lines = self._studies.read_bytes().splitlines() if self._studies.exists() else []
        return [_study(json.loads(line)) for line in lines]

    def image_shards(self, encoder: str, samples: Sequence[Sample]) -> dict[Path, list[ImageRef]]:
        """Return the files that are to hold the samples' images for this encoder, each with its images."""
        images = list(dict.fromkeys(image for sample in samples for image in sample.images if image))
        starts = range(0, len(images), _SHARD)
        return {self.path / encoder / f"{n // _SHARD:05}.safetensors": images[n : n + _SHARD] for n in starts}

    def feature_shards(
        self, encoder: str, samples: Sequence[Sample], provider: FeatureProvider, size: int
    ) -> dict[Path, list[ImageRef]]:
        """Return the files for their features, of `size` bytes for each image. Only small, stored ones are kept."""
        small = provider.store and 0 < size <= _MOST_FEATURE_BYTES * prepared_probe(provider.encoder).shape[-2:].numel()
        return self.image_shards(encoder + _FEATURES, samples) if small else {}

    @staticmethod
    def holds_features(path: Path) -> bool:
        """Tell a shard of features from one of images."""
        return path.parent.suffix == _FEATURES

    @staticmethod
    def write_shard(path: Path, images: Sequence[ImageRef], provider: FeatureProvider) -> None:
        """Write one shard of prepared images, or of their features."""
        if BankFolder.holds_features(path):
            features = zip(images, provider.features(images), strict=True)
            save_tensors({image.key: row.clone() for image, row in features}, path)
        else:
            save_tensors(dict(map(_stored, images, provider.prepare(images))), path)

    @staticmethod
    def image_bytes(images: Sequence[ImageRef], provider: FeatureProvider) -> int:
        """Estimate the room that the images take, from one in colour and one in grey."""
        kinds = ([image for image in images if image.colour == colour] for colour in (True, False))
        return sum(len(kind) * _stored(kind[0], *provider.prepare(kind[:1]))[1].nbytes for kind in kinds if kind)

    @cached_property
    def _shards(self) -> dict[tuple[str, str], Any]:
        try:
            shards = {path: safe_open(path, "pt") for path in self.path.glob("*/*.safetensors")}
        except SafetensorError as error:
            raise MrgError(f"The images in {self.path} are damaged ({error}). Copy the run again.") from error
        return {(path.parent.name, key): shard for path, shard in shards.items() for key in shard.keys()}  # noqa: SIM118

    def some_pixels(self, encoder: str, count: int) -> list[Tensor]:
        """Return up to `count` of the images that the bank holds for this encoder."""
        keys = [key.removesuffix(_GREY) for name, key in self._shards if name == encoder]
        return [self.pixels(encoder, key) for key in keys[:count]]

    def features(self, encoder: str, key: str) -> Tensor | None:
        """Return one image's features, if the bank keeps them."""
        shard = self._shards.get((encoder + _FEATURES, key))
        return shard and shard.get_tensor(key)

    def pixels(self, encoder: str, key: str) -> Tensor:
        """Return one image as the encoder prepared it."""
        if shard := self._shards.get((encoder, key)):
            return shard.get_tensor(key)
        if shard := self._shards.get((encoder, key + _GREY)):
            return torch.stack([shard.get_tensor(key + _GREY)] * 3)
        raise MrgError(f"Images are missing from {self.path / encoder}. Copy the whole run folder.")
