"""Feature providers: each gives one encoder's prepared inputs or, if it is frozen, its finished features."""

import math
from collections import OrderedDict
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, Literal

import numpy as np
import torch
from PIL import Image
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence
from torch.utils.data import get_worker_info

from mrg.core.batching.augmentation import augmented
from mrg.core.batching.feature_store import FeatureStore
from mrg.core.batching.samples import ImageRef, Item
from mrg.core.batching.text_limit import limited_ids
from mrg.core.contracts.components import ImageEncoder
from mrg.core.contracts.memory import Memory
from mrg.core.cpus import usable_cpus
from mrg.core.device import computing_in, to_device, without_tf32
from mrg.core.io.grey import converted
from mrg.core.io.images import read_image

_BATCH = {"cpu": 4, "cuda": 64}
"""What an encoder is given at once, unless it has a `cpu_batch_size`."""
_PREPARED_AHEAD = 64
_MEMORY_BYTES = 1 << 30


class NotStoredError(Exception):
    """Raised in a loader's worker, which cannot run an encoder, for features that the store lacks."""


def _stack(rows: Sequence[Tensor]) -> Tensor:
    """Stack rows. NumPy asks for huge pages, and so does it twice as fast for a batch of stored features."""
    if all(row.dtype == torch.half and row.is_cpu and not row.requires_grad for row in rows):
        return torch.from_numpy(np.stack([row.numpy() for row in rows]))
    return torch.stack(list(rows))


def padded(rows: Sequence[Tensor], fill: float = 0) -> tuple[Tensor, Tensor]:
    """Stack rows of unequal length as one tensor, and return it with its mask."""
    lengths = [len(row) for row in rows]
    if len({row.dtype for row in rows}) > 1:
        rows = [row.float() for row in rows]
    values = _stack(rows) if min(lengths) == max(lengths) else pad_sequence(list(rows), True, fill)
    return values, torch.arange(values.shape[1]) < torch.tensor(lengths).unsqueeze(1)


def prepared_probe(encoder: Any) -> Tensor:
    """Return what the encoder makes of a fixed image or text."""
    if isinstance(encoder, ImageEncoder):
        probe = Image.frombytes("L", (97, 61), bytes(n * n % 251 for n in range(97 * 61)))
        if encoder.wants_colour:
            probe = Image.merge("RGB", (probe, probe.rotate(90), probe.rotate(180)))
        return encoder.prepare(converted(probe, encoder.wants_colour, encoder.wants_bits))
    return encoder.prepare("A 1.5 cm nodule in the Left lung; 左肺结节。" * 200)


def open_image(ref: ImageRef, least_side: int | None, *, colour: bool = False, bits: Literal[8, 16] = 8) -> Image.Image:
    """Read the image, or the augmented copy, that `ref` refers to."""
    assert ref.path is not None
    # The data check has judged blank images, and allows empty slices in a series.
    image = read_image(
        ref.path,
        least_side,
        colour=colour,
        bits=bits,
        frame=ref.frame,
        window=ref.window,
        as_stored=not ref.turned,
        may_be_blank=True,
    )
    return augmented(image, ref.key) if ref.copy else image


def _key(item: Item) -> str:
    return item.key if isinstance(item, ImageRef) else item


def _compact(row: Tensor) -> Tensor:
    """Convert to half precision if that loses nothing."""
    return half if torch.equal((half := row.half()).float(), row) else row


class _LruCache:
    """Keeps the most recently used tensors, up to a size that a loader's workers divide among themselves."""

    def __init__(self) -> None:
        self._tensors: OrderedDict[str, Tensor] = OrderedDict()
        self._bytes = 0

    def get(self, key: str) -> Tensor | None:
        if key in self._tensors:
            self._tensors.move_to_end(key)
        return self._tensors.get(key)

    def add(self, rows: Iterable[tuple[str, Tensor]]) -> None:
        for key, tensor in rows:
            self.discard(key)
            self._tensors[key] = tensor
            self._bytes += tensor.nbytes
        worker = get_worker_info()
        while self._bytes > _MEMORY_BYTES // (worker.num_workers if worker else 1):
            self.discard(next(iter(self._tensors)))

    def discard(self, key: str) -> None:
        if key in self._tensors:
            self._bytes -= self._tensors.pop(key).nbytes


def _through(
    cache: _LruCache | FeatureStore, items: Sequence[Item], compute: Callable[[Sequence[Item]], Iterable[Tensor]]
) -> list[Tensor]:
    """Look items up in a cache, and compute and add those that it lacks."""
    found = {item: cache.get(_key(item)) for item in items}
    if missing := [item for item, tensor in found.items() if tensor is None]:
        computed = list(compute(missing))
        cache.add(zip(map(_key, missing), computed, strict=True))
        found.update(zip(missing, computed, strict=True))
    return [tensor for item in items if (tensor := found[item]) is not None]


class FeatureProvider:
    """Loads images and texts for one encoder.

    encode: runs the encoder on stacked inputs and, for texts, their mask.
    cached: whether its weights are fixed, and its features are kept: in `store` if there is one, else in memory.
    banked: gives the prepared images that only the bank holds.
    banked_features: gives their features, if the bank keeps those too.
    """

    def __init__(
        self,
        encoder: Any,
        encode: Callable[[Tensor, Tensor | None], Memory],
        device: torch.device,
        *,
        cached: bool = False,
        store: FeatureStore | None = None,
        banked: Callable[[str], Tensor] | None = None,
        banked_features: Callable[[str], Tensor | None] = lambda _: None,
    ) -> None:
        self.encoder, self.cached, self.store = encoder, cached, store
        self._encode, self._device, self._banked = encode, device, banked
        self._banked_features = banked_features
        self._recent = _LruCache()
        on_cpu = device.type == "cpu" and isinstance(encoder, ImageEncoder)
        self._batch_size = encoder.cpu_batch_size if on_cpu else _BATCH.get(device.type, 1)

    def _prepare(self, item: Item) -> Tensor:
        if isinstance(item, str):
            return limited_ids(self.encoder, item)
        if item.path is None:
            assert self._banked is not None
            return self._banked(item.key)
        encoder = self.encoder
        return encoder.prepare(
            open_image(item, encoder.least_side, colour=encoder.wants_colour, bits=encoder.wants_bits)
        )

    def _prepare_ahead(self, items: Sequence[Item]) -> Iterator[Tensor]:
        """Prepare items in order. Threads decode the next images while the caller works on the last."""
        threads = min(usable_cpus(), 16 if self._device.type == "cuda" else torch.get_num_threads())
        if not isinstance(self.encoder, ImageEncoder) or min(threads, len(items)) < 2 or get_worker_info():
            yield from map(self._prepare, items)
            return
        with ThreadPoolExecutor(threads) as pool:
            ready: Iterable[Tensor] = ()
            for begin in range(0, len(items), _PREPARED_AHEAD):
                started = pool.map(self._prepare, items[begin : begin + _PREPARED_AHEAD])
                yield from ready
                ready = started
            yield from ready

    def prepare(self, items: Sequence[Item]) -> list[Tensor]:
        """Return what the encoder's `prepare` makes of each item."""
        return list(self._prepare_ahead(items))

    def _stacked(self, prepared: Sequence[Tensor]) -> tuple[Tensor, Tensor | None]:
        return (torch.stack(list(prepared)), None) if isinstance(self.encoder, ImageEncoder) else padded(prepared)

    def _run(self, prepared: Sequence[Tensor]) -> Memory:
        # On a GPU, runs of any precision share the store. On a CPU, `encode` sets its own autocast.
        with torch.no_grad(), computing_in("fp32", self._device), without_tf32():
            return self._encode(*to_device(self._stacked(prepared), self._device))

    def encode(self, image: Image.Image) -> Tensor:
        """Return the features of a picture that is in no file, [positions, width]. They are not kept."""
        encoder = self.encoder
        return self.encode_prepared(encoder.prepare(converted(image, encoder.wants_colour, encoder.wants_bits)))

    def encode_prepared(self, pixels: Tensor) -> Tensor:
        """Return the features of one result of the encoder's `prepare`, [positions, width]. They are not kept."""
        memory = self._run([pixels])
        return memory.values[0][memory.mask[0]].float().cpu()

    def _compute(self, items: Sequence[Item]) -> Iterator[Tensor]:
        if get_worker_info():
            raise NotStoredError
        size, waiting = self._batch_size, self._prepare_ahead(items)
        for begin in range(0, len(items), size):
            prepared = [next(waiting) for _ in items[begin : begin + size]]
            # Kernels round differently at other batch sizes, and a run must not depend on who filled the store.
            filler = prepared[:1] * (-len(prepared) % _BATCH.get(self._device.type, 1)) if self.store else []
            memory = self._run(prepared + filler)
            values, masks = memory.values[: len(prepared)].float().cpu(), memory.mask[: len(prepared)].cpu()
            yield from (_compact(row[mask]) for row, mask in zip(values, masks, strict=True))

    def features(self, items: Sequence[Item]) -> list[Tensor]:
        """Return the encoder's output for each item, [positions, width], in half or single precision."""
        if not self.cached:
            return list(self._compute(items))
        banked: dict[Item, Tensor | None] = {
            item: self._banked_features(item.key) for item in items if isinstance(item, ImageRef) and not item.path
        }
        others = [item for item in items if banked.get(item) is None]
        rows = iter(_through(self.store or self._recent, others, self._compute))
        return [next(rows) if (row := banked.get(item)) is None else row for item in items]

    def load(self, items: Sequence[Item]) -> tuple[Tensor, Tensor | None]:
        """Stack the items' features if they are cached, else their prepared inputs. Images have no mask."""
        if self.cached:
            return padded(self.features(items))
        return self._stacked(_through(self._recent, items, self._prepare_ahead))

    def most_images_held(self) -> float:
        """Return how many images' features stay at hand, so that they are not computed again."""
        shape = self.encoder.output
        if self.store or not (self.cached and isinstance(self.encoder, ImageEncoder) and shape.positions):
            return math.inf
        return _MEMORY_BYTES / (4 * shape.positions * shape.width)

    def forget(self, items: Iterable[Item]) -> None:
        """Drop the items from memory."""
        for item in items:
            self._recent.discard(_key(item))

    def missing(self, items: Iterable[Item]) -> list[Item]:
        """Return the items that the store should hold and lacks. Only its index is read."""
        return [item for item in items if _key(item) not in self.store] if self.store else []

    def fill(self, items: Sequence[Item], advance: Callable[[int], None]) -> None:
        """Compute the items' features into the store."""

        def rows() -> Iterator[tuple[str, Tensor]]:
            for item, features in zip(items, self._compute(items), strict=True):
                yield _key(item), features
                advance(1)

        assert self.store is not None
        self.store.add(rows())
