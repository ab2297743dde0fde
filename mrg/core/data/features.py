"""What is fed to the model for one encoder: prepared images or texts, or their finished features."""

import hashlib
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import torch
from PIL import Image
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from mrg.core.contracts.components import ImageEncoder
from mrg.core.contracts.memory import Memory
from mrg.core.data.augmentation import augmented
from mrg.core.data.feature_store import TensorCache
from mrg.core.data.samples import ImageRef, Item
from mrg.core.device import computing_in, send
from mrg.core.io.images import read_image
from mrg.core.registry.events import Events
from mrg.core.text import counted

_BATCH = {"cpu": 4, "cuda": 64}
"""On a CPU, larger batches lose more time to allocating their feature maps than they gain."""


def padded(rows: Sequence[Tensor], fill: float = 0) -> tuple[Tensor, Tensor]:
    """Rows of unequal length as one tensor, and its mask."""
    values = pad_sequence(list(rows), batch_first=True, padding_value=fill)
    return values, torch.arange(values.shape[1]) < torch.tensor([len(row) for row in rows]).unsqueeze(1)


def prepared_probe(encoder: Any) -> Tensor:
    if isinstance(encoder, ImageEncoder):
        return encoder.prepare(Image.frombytes("L", (97, 61), bytes(n * n % 251 for n in range(97 * 61))))
    return encoder.prepare("A 1.5 cm nodule in the Left lung; 左肺结节。" * 200)


def _key(item: Item) -> str:
    return item.key if isinstance(item, ImageRef) else hashlib.sha256(item.encode()).hexdigest()


class Source:
    def __init__(
        self,
        encoder: Any,
        device: torch.device,
        features: TensorCache | None,
        banked: Callable[[str], Tensor] | None = None,
    ) -> None:
        """`features` is for a frozen encoder. `banked` gives the prepared images that only the bank holds."""
        self.encoder = encoder
        self._device, self._batch = device, _BATCH.get(device.type, 1)
        self._features = features
        self._banked = banked
        self._prepared = TensorCache(None)

    def _prepare(self, item: Item) -> Tensor:
        if isinstance(item, str):
            return self.encoder.prepare(item)
        if item.path is None:
            assert self._banked is not None
            return self._banked(item.digest)
        image = read_image(item.path, self.encoder.least_side)
        return self.encoder.prepare(augmented(image, item.key) if item.copy else image)

    def prepare(self, items: Sequence[Item]) -> list[Tensor]:
        if not isinstance(self.encoder, ImageEncoder) or len(items) < 2:
            return [self._prepare(item) for item in items]
        with ThreadPoolExecutor(min(8, torch.get_num_threads())) as pool:
            return list(pool.map(self._prepare, items))

    def _run(self, prepared: Sequence[Tensor]) -> Memory:
        inputs = (torch.stack(list(prepared)),) if isinstance(self.encoder, ImageEncoder) else padded(prepared)
        return self.encoder(*(send(tensor, self._device) for tensor in inputs))

    @torch.no_grad()
    def _compute(self, items: Sequence[Item]) -> list[Tensor]:
        rows = []
        for begin in range(0, len(items), self._batch):
            prepared = self.prepare(items[begin : begin + self._batch])
            if self._features and self._features.folder:
                # Kernels round differently at other batch sizes, and a run must not depend on who filled the cache.
                prepared += prepared[:1] * (self._batch - len(prepared))
            with computing_in("fp32", self._device):  # Runs of any precision share the cache.
                memory = self._run(prepared)
            rows += [row[mask] for row, mask in zip(memory.values.float().cpu(), memory.mask.cpu(), strict=True)]
        return rows[: len(items)]

    @staticmethod
    def _through(
        cache: TensorCache, items: Sequence[Item], compute: Callable[[Sequence[Item]], list[Tensor]]
    ) -> list[Tensor]:
        found = {item: tensor for item in items if (tensor := cache.get(_key(item))) is not None}
        if missing := list(dict.fromkeys(item for item in items if item not in found)):
            for item, tensor in zip(missing, compute(missing), strict=True):
                found[item] = tensor
                cache.put(_key(item), tensor)
        return [found[item] for item in items]

    def features(self, items: Sequence[Item]) -> list[Tensor]:
        """A frozen encoder's output for each item, [positions, width]."""
        return self._through(self._features, items, self._compute) if self._features else self._compute(items)

    def encode(self, items: Sequence[Item]) -> Memory:
        """The memory [items, positions, width], with gradients if the encoder trains."""
        if self._features is None:
            return self._run(self._through(self._prepared, items, self.prepare))
        values, mask = padded(self.features(items))
        return Memory(send(values, self._device), send(mask, self._device), self.encoder.output.axes)

    def forget(self, items: Iterable[Item]) -> None:
        for key in map(_key, items):
            for cache in filter(None, (self._prepared, self._features)):
                cache.forget(key)

    def fill(self, name: str, items: Iterable[Item], events: Events) -> None:
        """Compute ahead the features that the cache lacks, so that the wait shows as progress."""
        if self._features is None:
            return
        missing = [item for item in dict.fromkeys(items) if self._features.get(_key(item)) is None]
        if not missing:
            return
        shape = self.encoder.output
        size = f" ({len(missing) * shape.positions * shape.width * 4 / 1e6:,.0f} MB)" if shape.positions else ""
        outputs = counted(len(missing), "output")
        events.say(f"Caching {outputs} of the encoder '{name}'{size} in {self._features.folder}")
        with events.task(f"Encoding ({name})", len(missing)) as advance:
            for begin in range(0, len(missing), self._batch):
                advance(len(self.features(missing[begin : begin + self._batch])))
