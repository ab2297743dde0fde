"""The way from training samples to a step's tensors: dataset, batch sampler, collation and loader."""

import gc
import multiprocessing
import os
import random
import sys
import threading
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.utils.data import DataLoader, Dataset

from mrg.core.batching.batches import Batch, Collator, EncoderBatch, Inputs
from mrg.core.batching.box_placement import BoxPlacer
from mrg.core.batching.features import NotStoredError, padded
from mrg.core.batching.samples import TARGET, Sample
from mrg.core.contracts.components import Targets
from mrg.core.contracts.locator import TrueBoxes
from mrg.core.cpus import usable_cpus
from mrg.core.device import map_tensors, to_device
from mrg.core.distributed import SINGLE_PROCESS, DistributedContext
from mrg.core.errors import MrgError

_POOL = 4
"""Batches are cut from pools of this many, sorted by length: less padding, yet other company in each epoch."""
_MOST_WORKERS = 8


class Key(NamedTuple):
    """A sample, and how its images are altered in this epoch."""

    row: int
    copy: int = 0
    """The augmented copy of its images to take: 0 for the originals."""
    views: tuple[int | None, ...] | None = None
    """The image to put in each view's slot, if some are dropped."""


def _some_views(sample: Sample, named: bool, generator: random.Random) -> tuple[int | None, ...] | None:
    """Draw some of a study's images, but not all. They keep the slots of `named` views, and otherwise close up."""
    slots = [slot for slot, image in enumerate(sample.images) if image]
    if len(slots) < 2:
        return None
    kept = sorted(generator.sample(slots, generator.randrange(1, len(slots))))
    return tuple(slot if slot in kept else None for slot in range(len(sample.images))) if named else tuple(kept)


class LabelledSample(NamedTuple):
    """A training sample with its targets."""

    sample: Sample
    tokens: NDArray[np.int32]
    """The report, closed by `end` unless the length limit cut it."""
    labels: NDArray[np.int8]


class TrainingBatch(NamedTuple):
    """One micro-batch."""

    inputs: Batch
    targets: Targets
    encoded: dict[str, EncoderBatch]
    """The target reports, for each text encoder that a loss reads them through."""
    shares: Tensor
    """Its part of the whole step's studies, and of its tokens."""
    boxes: TrueBoxes | None = None


@dataclass(frozen=True)
class StudyDataset(Dataset[LabelledSample]):
    """Samples with their tokenised reports and their labels."""

    samples: Sequence[Sample]
    tokens: Sequence[NDArray[np.int32]]
    labels: NDArray[np.int8]
    named_views: bool = False

    def __len__(self) -> int:
        return len(self.samples)

    def __getitem__(self, key: Key) -> LabelledSample:
        sample = self.samples[key.row].augmented(key.copy)
        if key.views:
            sample = replace(sample, images=tuple(None if slot is None else sample.images[slot] for slot in key.views))
        return LabelledSample(sample, self.tokens[key.row], self.labels[key.row])

    def with_boxes(self) -> "StudyDataset":
        """Return the samples that have a box on an image that is read."""
        rows = [row for row, sample in enumerate(self.samples) if sample.boxes_read()]
        samples, tokens = [self.samples[row] for row in rows], [self.tokens[row] for row in rows]
        return replace(self, samples=samples, tokens=tokens, labels=self.labels[rows])

    def in_order(self, size: int) -> list[list[Key]]:
        """Cut the samples into batches as they stand."""
        return [list(map(Key, range(begin, min(begin + size, len(self))))) for begin in range(0, len(self), size)]

    def shuffled(self, size: int, copies: int, generator: random.Random, drop_views: float = 0.0) -> list[list[Key]]:
        """Draw an epoch's batches, each of reports of similar length. Each image is one of its augmented `copies`.

        drop_views: the share of the studies that lose some of their images.
        """
        keys = [Key(row, generator.randint(0, copies) if copies else 0) for row in range(len(self))]
        for key in keys if drop_views else ():
            if len(self.samples[key.row].images) > 1 and generator.random() < drop_views:
                keys[key.row] = key._replace(views=_some_views(self.samples[key.row], self.named_views, generator))
        order, batches = generator.sample(keys, len(keys)), []
        for begin in range(0, len(order), size * _POOL):
            pool = sorted(order[begin : begin + size * _POOL], key=lambda key: len(self.tokens[key.row]))
            batches += [pool[first : first + size] for first in range(0, len(pool), size)]
        return generator.sample(batches, len(batches))


@dataclass(frozen=True)
class StepCollator:
    """Turns the samples of one step into this process's micro-batches."""

    collator: Collator
    inputs: Inputs
    pad: int
    micro_batch_size: int | None = None
    distributed: DistributedContext = SINGLE_PROCESS
    placer: BoxPlacer | None = None
    """Collates the true boxes, if a loss needs them."""

    def __call__(self, step: Sequence[LabelledSample]) -> list[TrainingBatch]:
        own, size = self.distributed.shard(step), self.micro_batch_size or len(step)
        parts = [own[begin : begin + size] for begin in range(0, len(own), size)]
        return [self._micro_batch(part, step) for part in parts or [[]]]

    def _micro_batch(self, part: Sequence[LabelledSample], step: Sequence[LabelledSample]) -> TrainingBatch:
        shares = [len(part) / len(step), sum(len(s.tokens) for s in part) / sum(len(s.tokens) for s in step)]
        # A process with no share must still join in averaging the gradients, so it passes one study, weighed zero.
        samples, tokens, labels = zip(*(part or step[:1]), strict=True)
        targets = Targets(
            *padded([torch.from_numpy(ids.astype(np.int64)) for ids in tokens], self.pad),
            torch.from_numpy(np.stack(labels)) if len(labels[0]) else None,
            [sample.study.report for sample in samples],
        )
        inputs = {name: [read for read in reads if read != TARGET] for name, reads in self.inputs.items()}
        encoded = {name: self._encoded(name, targets.reports) for name, reads in self.inputs.items() if TARGET in reads}
        boxes = self.placer(samples) if self.placer else None
        return TrainingBatch(self.collator(samples, inputs), targets, encoded, torch.tensor(shares), boxes)

    def _encoded(self, encoder: str, reports: Sequence[str]) -> EncoderBatch:
        """Load each distinct target once, apart from the encoder's other texts, lest a batch statistic mix them."""
        provider = self.collator.providers[encoder]
        distinct: dict[str, int] = {}
        rows = [distinct.setdefault(report.strip(), len(distinct)) for report in reports]
        values, mask = provider.load(list(distinct))
        return EncoderBatch(values, mask, provider.cached, {TARGET: torch.tensor(rows)})


def worker_count(device: torch.device) -> int:
    """Return how many processes load batches: `MRG_WORKERS`, else none on a CPU, whose cores the model needs."""
    if sys.platform != "linux":
        return 0  # Workers are forked, as spawning them would copy the encoders and rerun the user's script.
    if (given := os.environ.get("MRG_WORKERS")) is None:
        return min(_MOST_WORKERS, usable_cpus() - 1) if device.type == "cuda" else 0
    if not given.isdecimal():
        raise MrgError(f"MRG_WORKERS must be a whole number, not '{given}'.")
    return int(given)


class StepLoader:
    """Loads each step's micro-batches onto the device. Its workers prefetch, and last from epoch to epoch."""

    def __init__(self, dataset: StudyDataset, collate: StepCollator, device: torch.device, workers: int = 0) -> None:
        self._dataset, self._collate, self._device = dataset, collate, device
        self._steps: list[list[Key]] = []
        if workers:
            os.environ.setdefault("TOKENIZERS_PARALLELISM", "false")  # Its threads do not survive a fork.
        self._loader = DataLoader(
            dataset,
            batch_sampler=self._steps,
            collate_fn=_InWorker(collate) if workers else collate,
            num_workers=workers,
            persistent_workers=workers > 0,
            worker_init_fn=_end_with_parent,
            multiprocessing_context="fork" if workers else None,
            pin_memory=device.type == "cuda",
            generator=torch.Generator(),  # Or it would draw from the one that dropout uses.
        )

    def load(self, steps: Sequence[list[Key]]) -> Iterator[list[TrainingBatch]]:
        """Yield each step's micro-batches, on the device."""
        self._steps[:] = steps
        for keys, batches in zip(steps, self._started(), strict=True):
            yield to_device(batches or self._collate([self._dataset[key] for key in keys]), self._device)

    def _started(self) -> Iterator[list[TrainingBatch]]:
        """Begin an epoch. Workers that are forked now never collect the garbage that they inherit.

        A forked process may crash on freeing a CUDA tensor, and a collection would copy the pages of every study.
        """
        if not self._loader.num_workers:
            return iter(self._loader)
        gc.freeze()
        try:
            return iter(self._loader)
        finally:
            gc.unfreeze()


def _end_with_parent(_worker: int) -> None:
    """End this worker when the build is killed.

    PyTorch's workers would wait for ever to send their last batches, and keep the run's lock and the GPU's memory.
    """

    def watch() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


@dataclass(frozen=True)
class _InWorker:
    """Leaves a step to the main process if that must compute features again, or raise an error as it is worded."""

    collate: StepCollator

    def __call__(self, step: Sequence[LabelledSample]) -> list[TrainingBatch]:
        try:
            # Left to the queue's thread, a lack of shared memory would lose the batch, and the build would hang.
            return map_tensors(self.collate(step), Tensor.share_memory_)
        except (NotStoredError, MrgError):
            return []
