"""The training studies that a run keeps, so that it can find similar cases without the training data.

Images are kept as their encoder prepared them, which is smaller than either the originals or their features.
"""

import json
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

from safetensors import SafetensorError, safe_open
from safetensors.torch import load_file
from torch import Tensor

from mrg.core.contracts.study import Study
from mrg.core.data.samples import ImageRef, Sample
from mrg.core.errors import MrgError
from mrg.core.files import write_jsonl
from mrg.core.io.tensors import save_tensors
from mrg.core.modeling.model import Model
from mrg.core.registry.events import Events

_SHARD = 2048


def write_bank(
    folder: Path, samples: Sequence[Sample], embeddings: Tensor, topics: Tensor, model: Model, events: Events
) -> None:
    rows = (
        {
            "study_id": sample.study.id,
            "patient_id": sample.study.patient,
            "report": sample.study.report,
            "indication": sample.study.indication,
            "images": [image.digest if image else None for image in sample.images],
        }
        for sample in samples
    )
    write_jsonl(folder / "studies.jsonl", rows)
    save_tensors({"embeddings": embeddings, "topics": topics}, folder / "embeddings.safetensors")
    images = list(dict.fromkeys(image for sample in samples for image in sample.images if image))
    for name, part in model.recipe.encoders.items():
        if "prior.images" in part.reads:
            for begin in events.track("Writing the bank", range(0, len(images), _SHARD)):
                shard = images[begin : begin + _SHARD]
                prepared = zip(shard, model.sources[name].prepare(shard), strict=True)
                path = folder / name / f"{begin // _SHARD:05}.safetensors"
                save_tensors({image.digest: pixels for image, pixels in prepared}, path)


class Bank:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        tensors = load_file(folder / "embeddings.safetensors")
        self.embeddings, self.topics = tensors["embeddings"], tensors.get("topics")
        with (folder / "studies.jsonl").open("rb") as file:
            self.samples = [self._case(json.loads(line)) for line in file]
        if len(self.samples) != len(self.embeddings):
            raise ValueError(f"its bank lists {len(self.samples)} of {len(self.embeddings)} studies")

    @staticmethod
    def _case(row: dict[str, Any]) -> Sample:
        study = Study(
            row["study_id"], row["patient_id"], report=row["report"], indication=row["indication"], split="train"
        )
        return Sample(study, tuple(ImageRef(digest) if digest else None for digest in row["images"]))

    @cached_property
    def _shards(self) -> dict[tuple[str, str], Any]:
        try:
            shards = {path: safe_open(path, "pt") for path in self._folder.glob("*/*.safetensors")}
        except SafetensorError as error:
            raise MrgError(f"The images in {self._folder} are damaged ({error}). Copy the run again.") from error
        return {(path.parent.name, key): shard for path, shard in shards.items() for key in shard.keys()}  # noqa: SIM118

    def pixels(self, encoder: str, digest: str) -> Tensor:
        if (encoder, digest) not in self._shards:
            raise MrgError(f"Images are missing from {self._folder / encoder}. Copy the whole run folder.")
        return self._shards[encoder, digest].get_tensor(digest)
