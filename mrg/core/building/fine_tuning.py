"""Fine-tuning an image encoder's last blocks on the training reports' findings, before its features are cached."""

import hashlib
import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from math import ceil
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import nn

from mrg.core.batching.loader import StudyDataset
from mrg.core.building.assembled_model import AssembledModel
from mrg.core.building.prepared_data import BLOCK, PreparedData
from mrg.core.contracts.components import Setup
from mrg.core.defaults import DEFAULTS
from mrg.core.distributed import DistributedContext
from mrg.core.errors import MrgError
from mrg.core.files import cache_folder, make_private_folder, replacing
from mrg.core.findings.topics import FindingTopics
from mrg.core.io.tensors import checksum_of
from mrg.core.labelling import Topics
from mrg.core.modeling.ensemble import Ensemble
from mrg.core.modeling.model import Model
from mrg.core.recipes.loading import check_recipe
from mrg.core.recipes.recipe import Recipe
from mrg.core.registry.events import Events
from mrg.core.runs.folder import RunFolder
from mrg.core.training.checkpoint import Checkpoint
from mrg.core.training.trainer import Trainer
from mrg.core.training.validation import Validator

_VERSION = 1
"""Raise it when the same settings come to give other weights, as with another augmentation."""
_HEAD = "fine-tuning"
_IMAGES_AT_ONCE, _LEAST_STUDIES_AT_ONCE = 128, 4
"""The classifier standardises the studies of each pass, and needs a few for that."""
_STUDIES_AN_EPOCH, _MOST_EPOCHS = 400, 6
"""More epochs only make the features better on training studies: on breast ultrasound, ten were no better than five."""


def blocks_of(encoder: nn.Module) -> list[nn.Module]:
    """Return a network's blocks in order: those members of its largest sequence of modules that have weights."""

    def size(module: nn.Module) -> int:
        return sum(parameter.numel() for parameter in module.parameters())

    sequences = (module for module in encoder.modules() if isinstance(module, nn.Sequential | nn.ModuleList))
    weighted = (list(filter(size, sequence)) for sequence in sequences)
    return max((blocks for blocks in weighted if len(blocks) > 1), key=lambda b: sum(map(size, b)), default=[encoder])


@contextmanager
def _thawed(encoder: nn.Module, blocks: int) -> Iterator[None]:
    """Let only the encoder's last blocks train."""
    before = {parameter: parameter.requires_grad for parameter in encoder.parameters()}
    encoder.requires_grad_(False)
    for block in blocks_of(encoder)[-blocks:]:
        block.requires_grad_(True)
    try:
        yield
    finally:
        for parameter, trains in before.items():
            parameter.requires_grad_(trains)


def _classifier_recipe(data: PreparedData, name: str) -> Recipe:
    """Return the recipe in which the encoder `name` trains under a classifier that is then dropped."""
    recipe, defaults = data.recipe, DEFAULTS["finetune"]
    settings = (part := recipe.encoders[name]).finetune
    assert settings is not None
    epochs = (
        min(_MOST_EPOCHS, ceil(len(data.train) / _STUDIES_AN_EPOCH)) if settings.epochs == "auto" else settings.epochs
    )
    images = max(1, ceil(sum(len(sample.images_read) for sample in data.train) / len(data.train)))
    stage = defaults["stage"] | {
        "losses": {f"{_HEAD}.states": 1},
        "epochs": epochs,
        "min_epochs": epochs,
        "lr": settings.lr,
        "lr_factors": {_HEAD: defaults["lr_factor"]},
        "batch_size": settings.batch_size,
        "micro_batch_size": settings.micro_batch_size or max(_LEAST_STUDIES_AT_ONCE, _IMAGES_AT_ONCE // images),
    }
    tree = {
        "extractor": recipe.extractor.as_tree(),
        "labelers": defaults["labelers" if recipe.needs_reports else "labelers_without_reports"],
        "encoders": {name: replace(part, frozen=False, finetune=None, reads=["images"]).as_tree()},
        "fusions": {_HEAD: defaults["classifier"]},
        "stages": {f"fine-tune {name}": stage},
    }
    return check_recipe(tree, f"that fine-tunes {name}")


def _copy(source: Path, target: Path) -> None:
    make_private_folder(target.parent)
    with replacing(target) as scratch:
        shutil.copyfile(source, scratch)


@dataclass(frozen=True)
class FineTuner:
    """Fine-tunes the encoders that ask for it, in place. Builds with the same encoder, data and seed share the work."""

    assembled: AssembledModel
    folder: RunFolder
    seed: int
    device: torch.device
    precision: str
    events: Events
    distributed: DistributedContext

    def run(self) -> dict[str, Any]:
        """Return each such encoder's record, as that of a stage."""
        encoders = self.assembled.data.recipe.encoders
        with torch.random.fork_rng(devices=[]):
            return {name: record for name, part in encoders.items() if part.finetune and (record := self._tune(name))}

    def _labels(self, recipe: Recipe) -> tuple[tuple[str, ...], NDArray[np.int8]]:
        """Return the classifier's topics, and their states in the training and then the validation studies."""
        data = self.assembled.data
        with self.events.task("Fitting the labelers", 1):
            topics = Topics([(part.use, part.make()) for part in recipe.labelers], data.corpus)
        studies = [sample.study for sample in (*data.train, *data.val)]
        blocks = self.distributed.map_blocks(
            "Labelling", lambda some: [topics.label(some)], studies, BLOCK, self.events
        )
        return topics.names, np.concatenate(blocks)

    def _cached_path(self, model: Model, name: str, labels: NDArray[np.int8]) -> Path:
        """Return where the cache keeps the result. Its key holds all that the weights depend on."""
        data, tree = self.assembled.data, model.recipe.as_tree()
        recipe = {key: tree[key] for key in ("encoders", "fusions", "stages")}
        for stage in recipe["stages"].values():
            if stage["micro_batch_size"] >= stage["batch_size"]:  # A smaller one changes the batch norms' statistics.
                del stage["micro_batch_size"]
        part = data.recipe.encoders[name]
        assert part.plugin and part.finetune
        images = [[image.key for image in sample.images_read] for sample in (*data.train, *data.val)]
        computed = [self.seed, self.precision, self.device.type, self.distributed.size, torch.__version__]
        weights = checksum_of(model.state_dict() | {"labels": torch.from_numpy(labels)})
        key = [_VERSION, recipe, part.plugin.version, part.finetune.blocks, len(data.train), images, computed, weights]
        digest = hashlib.sha256(json.dumps(key, sort_keys=True).encode()).hexdigest()
        return cache_folder() / "fine-tuned" / digest[:24] / "checkpoint.safetensors"

    def _take_cached(self, cached: Path, path: Path, name: str) -> None:
        if cached.exists() and not path.exists():
            with suppress(MrgError):  # A damaged entry is a miss, as a damaged feature is.
                Checkpoint.load(cached)
                _copy(cached, path)
                self.events.say(f"The encoder '{name}' was fine-tuned alike before, and comes from {cached.parent}")

    def _tune(self, name: str) -> dict[str, Any] | None:
        data, distributed = self.assembled.data, self.distributed
        recipe, encoder = _classifier_recipe(data, name), self.assembled.model.parts[name]
        topics, labels = self._labels(recipe)
        if not topics:
            self.events.warn(f"The encoder '{name}' is not fine-tuned: no finding tells the training reports apart.")
            return None
        torch.manual_seed(self.seed)
        model = Model(recipe, Setup(data.vocabulary, topics=topics, pretrained=False), shared={name: encoder})
        model.add_module(f"part-{name}", encoder)
        count, no_words = len(data.train), [np.zeros(1, np.int32)]
        train = StudyDataset(data.train, no_words * count, labels[:count])
        val = StudyDataset(data.val, no_words * len(data.val), labels[count:])
        cached, path = self._cached_path(model, name, labels), self.folder.fine_tuning(name)
        if data.recipe.cache:
            distributed.run_on_main(lambda: self._take_cached(cached, path, name))
        is_new = distributed.run_on_main(lambda: not path.exists())  # A resumed one may have begun with other settings.
        ensemble = Ensemble.on_device([model], self.device, 1, precision=self.precision)
        ensemble.fit_fusions(train.labels)
        validator = Validator(val, (), data.utility, FindingTopics(), 0.0, self.events, distributed)
        with _thawed(encoder, data.recipe.encoders[name].finetune.blocks):  # type: ignore[union-attr]
            (record,) = Trainer(ensemble, train, validator, path, seed=self.seed).fit().values()
        if data.recipe.cache and is_new:
            distributed.run_on_main(lambda: _copy(path, cached))
        for member in self.assembled.members[1:]:
            member.parts[name].load_state_dict(encoder.state_dict())
        return dict(record)
