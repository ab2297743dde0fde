"""The fast path of image backbones, for inference on a CPU: a bf16 copy, or ONNX Runtime in fp32.

int8 is not offered. It encoded about 1.6 times as fast as bf16, and a linear probe's AUC held, but it moved the
features by 16%, needs a stored calibration, and has not been tried on drafts.
"""

import warnings
from abc import abstractmethod
from collections.abc import Callable
from copy import deepcopy
from itertools import chain
from typing import Any, NamedTuple

import torch
from PIL import Image
from torch import Tensor, nn

from mrg.plugins.encoders.bf16 import bf16_copy
from mrg.plugins.encoders.onnx_runtime import onnx_session
from mrg.sdk import ImageEncoder, Memory

_BATCH = 4
"""Larger batches of feature maps outgrow the processor's caches."""
_LEAST_ONNX_PIXELS = 48 * 224**2
"""Exporting a network takes about as long as ONNX Runtime saves on this many pixels."""


class _Compiled(NamedTuple):
    key: object
    """What it was made from."""
    run: Callable[[Tensor], list[Tensor]]


class _FeatureMaps(nn.Module):
    """An encoder's network alone, without the scaling before it and the pooling after it."""

    def __init__(self, encoder: "FastEncoder") -> None:
        super().__init__()
        self.encoder = encoder
        self.training = False

    def forward(self, inputs: Tensor) -> list[Tensor]:
        return self.encoder.feature_maps(inputs)


class FastEncoder(ImageEncoder):
    """An encoder that runs a faster copy of its network wherever it needs no gradient on a CPU.

    The copy is made again when the weights change.
    """

    supports_bf16 = True
    cpu_batch_size = 16
    _uses_onnx = False
    _compiled: _Compiled | None = None

    @abstractmethod
    def scaled(self, pixels: Tensor) -> Tensor:
        """Turn stacked results of `prepare` into the network's input, [images, channel, height, width]."""

    @abstractmethod
    def feature_maps(self, inputs: Tensor) -> list[Tensor]:
        """Run the network on scaled pixels. Each map is [images, width, rows, columns]."""

    def patches(self, maps: list[Tensor]) -> Tensor:
        """Turn the feature maps into the encoder's output, [images, patch, width]."""
        return maps[-1].flatten(2).mT.float()

    def __getstate__(self) -> dict[str, Any]:
        return super().__getstate__() | {"_compiled": None}

    def choose_engine(self, images: int) -> str | None:
        pixels = self.prepare(Image.linear_gradient("L").convert("RGB" if self.wants_colour else "L"))
        if not self._uses_onnx and images * pixels[0].numel() >= _LEAST_ONNX_PIXELS:
            self._uses_onnx = all(weight.dtype == torch.float32 for weight in self.parameters())
            self._compile(self.scaled(pixels.unsqueeze(0)), bf16=False)
        return "onnxruntime" if self._uses_onnx else None

    def forward(self, pixels: Tensor) -> Memory:
        needs_gradient = torch.is_grad_enabled() and any(each.requires_grad for each in (pixels, *self.parameters()))
        if not pixels.is_cpu or needs_gradient or any(module.training for module in self.modules()):
            self._compiled = None
            return Memory.full(self.patches(self.feature_maps(self.scaled(pixels))), ("patch",))
        bf16 = torch.is_autocast_enabled("cpu") and torch.get_autocast_dtype("cpu") == torch.bfloat16
        compiled, count = self._compile(self.scaled(pixels[:1]), bf16), len(pixels)
        if bf16 and count % _BATCH:  # Kernels may round differently at other sizes, which bf16 would magnify.
            pixels = torch.cat([pixels, *[pixels[:1]] * (-count % _BATCH)])
        run, size = compiled or self.feature_maps, 1 if compiled and not bf16 else _BATCH
        values = torch.cat([self.patches(run(self.scaled(batch))) for batch in pixels.split(size)])
        return Memory.full(values[:count], ("patch",))

    def _fingerprint(self) -> list[tuple[int, float]]:
        """Return each tensor's version and sum. Writes through `.data`, and fused optimisers, keep the version."""
        tensors = chain(self.parameters(), self.buffers())
        return [(0 if each.is_inference() else each._version, each.detach().sum().item()) for each in tensors]

    def _compile(self, example: Tensor, bf16: bool) -> Callable[[Tensor], list[Tensor]] | None:
        """Return the faster copy for inputs like this one image, or None if the network is to run as it is."""
        if not bf16 and not (self._uses_onnx and example.dtype == torch.float32):
            return None
        key = repr((bf16, example.shape, self._fingerprint()))  # As text, in which NaN equals NaN.
        if (compiled := self._compiled) is None or compiled.key != key:
            self._compiled = None
            with torch.inference_mode(False), torch.no_grad():
                shared = {id(tensor): tensor for tensor in chain(self.parameters(), self.buffers())}
                network = _FeatureMaps(deepcopy(self, shared)).eval()
                run = (bf16_copy if bf16 else self._export)(network, example.clone())
            self._compiled = None if run is None else _Compiled(key, run)
            return run
        return compiled.run

    def _export(self, network: nn.Module, example: Tensor) -> Callable[[Tensor], list[Tensor]] | None:
        try:
            return onnx_session(network, example)
        except Exception as error:  # The exporter and the runtime have many kinds.
            cause = (str(error).strip() or type(error).__name__).splitlines()[0][:200]
            warnings.warn(f"Images are encoded by torch, as ONNX Runtime cannot be used: {cause}", stacklevel=1)
            self._uses_onnx = False
            return None
