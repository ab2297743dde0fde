"""torchvision's ResNets up to a feature map, under the same tensor names, with fused inference on a CPU.

The layers are defined here because importing torchvision takes longer than opening a run and drafting a report.
"""

from collections.abc import Callable
from itertools import chain
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn

_LEAST_FUSED_BATCH = 4
"""Packing the weights costs about what fusion saves on this many images, so one study's draft goes without."""


class Architecture(NamedTuple):
    """The layout of one member of the ResNet family."""

    depths: tuple[int, int, int, int]
    """The number of residual blocks in `layer1` to `layer4`."""
    bottleneck: int | None = None
    """The inner width of `layer1`'s bottleneck blocks, or None for basic blocks."""
    groups: int = 1


RESNETS = {
    "resnet18": Architecture((2, 2, 2, 2)),
    "resnet34": Architecture((3, 4, 6, 3)),
    "resnet50": Architecture((3, 4, 6, 3), 64),
    "resnet101": Architecture((3, 4, 23, 3), 64),
    "resnet152": Architecture((3, 8, 36, 3), 64),
    "resnext50_32x4d": Architecture((3, 4, 6, 3), 128, groups=32),
    "resnext101_32x8d": Architecture((3, 4, 23, 3), 256, groups=32),
    "resnext101_64x4d": Architecture((3, 4, 23, 3), 256, groups=64),
    "wide_resnet50_2": Architecture((3, 4, 6, 3), 128),
    "wide_resnet101_2": Architecture((3, 4, 23, 3), 128),
}


class _Conv(nn.Conv2d):
    """A convolution without a bias, whose weights are zero until they are loaded."""

    def __init__(self, inputs: int, outputs: int, kernel: int, stride: int = 1, groups: int = 1) -> None:
        super().__init__(inputs, outputs, kernel, stride, padding=kernel // 2, groups=groups, bias=False)

    def reset_parameters(self) -> None:
        nn.init.zeros_(self.weight)


def _conv_norm(conv: Any, norm: Any, x: Tensor, relu: bool = True, residual: Tensor | None = None) -> Tensor:
    """ReLU(norm(conv(x)) + residual), one operation at a time."""
    x = norm(conv(x))
    if residual is not None:
        x += residual
    return x.relu_() if relu else x


class _FusedConvNorm:
    """`_conv_norm` as one oneDNN kernel, for inference. The result overwrites `residual`.

    At its first use a convolution has the batch norm folded into its weights, which are packed in the kernel's layout.
    """

    def __init__(self, fingerprint: list[tuple[int, float]]) -> None:
        self.fingerprint = fingerprint
        self._packed: dict[nn.Module, tuple[Tensor, Tensor]] = {}

    def __call__(self, conv: Any, norm: Any, x: Tensor, relu: bool = True, residual: Tensor | None = None) -> Tensor:
        onednn, geometry = torch.ops.mkldnn, (conv.padding, conv.stride, conv.dilation, conv.groups)
        if conv not in self._packed:
            scale = norm.weight * (norm.running_var + norm.eps).rsqrt()
            weight = onednn._reorder_convolution_weight(conv.weight * scale.view(-1, 1, 1, 1), *geometry, x.shape)
            self._packed[conv] = weight, norm.bias - norm.running_mean * scale
        operands, activation = (x, *self._packed[conv], *geometry), "relu" if relu else "none"
        if residual is None:
            return onednn._convolution_pointwise(*operands, activation, [], None)
        return onednn._convolution_pointwise_.binary(residual, *operands, "add", None, activation, [], None)


class _Block(nn.Module):
    """A residual block (He et al., 2016): `conv1`, `bn1`, `conv2` and so on, beside a shortcut."""

    def __init__(self, convs: list[_Conv], stride: int) -> None:
        super().__init__()
        for number, conv in enumerate(convs, 1):
            self.add_module(f"conv{number}", conv)
            self.add_module(f"bn{number}", nn.BatchNorm2d(conv.out_channels))
        self.depth = len(convs)
        inputs, outputs = convs[0].in_channels, convs[-1].out_channels
        reshapes = stride > 1 or inputs != outputs
        self.downsample = (
            nn.Sequential(_Conv(inputs, outputs, 1, stride), nn.BatchNorm2d(outputs)) if reshapes else None
        )

    def forward(self, x: Tensor, conv_norm: Callable[..., Tensor] = _conv_norm) -> Tensor:
        shortcut = conv_norm(*self.downsample, x, relu=False) if self.downsample else x
        for number in range(1, self.depth + 1):
            conv, norm = getattr(self, f"conv{number}"), getattr(self, f"bn{number}")
            x = conv_norm(conv, norm, x, residual=shortcut if number == self.depth else None)
        return x


class ResNet(nn.Module):
    """The stem and the first `stages` of the four stages. Its weights must be loaded before use."""

    def __init__(self, architecture: Architecture, stages: int) -> None:
        super().__init__()
        self.conv1, self.bn1, self.maxpool = _Conv(3, 64, 7, 2), nn.BatchNorm2d(64), nn.MaxPool2d(3, 2, padding=1)
        self.width, self.stride = 64, 2 ** (stages + 1)
        self.stages: list[nn.Sequential] = []
        for stage, depth in enumerate(architecture.depths[:stages]):
            strides = [2 if stage else 1] + [1] * (depth - 1)
            self.stages.append(nn.Sequential(*(self._next_block(architecture, 2**stage, each) for each in strides)))
            self.add_module(f"layer{stage + 1}", self.stages[-1])
        self._fused: _FusedConvNorm | None = None

    def _next_block(self, architecture: Architecture, scale: int, stride: int) -> _Block:
        inputs = self.width
        if architecture.bottleneck is None:
            self.width = 64 * scale
            return _Block([_Conv(inputs, self.width, 3, stride), _Conv(self.width, self.width, 3)], stride)
        inner, self.width = architecture.bottleneck * scale, 256 * scale
        spatial = _Conv(inner, inner, 3, stride, architecture.groups)
        return _Block([_Conv(inputs, inner, 1), spatial, _Conv(inner, self.width, 1)], stride)

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"_fused": None}  # Packed weights can be neither copied nor pickled.

    def _can_fuse(self, x: Tensor) -> bool:
        return (
            x.is_cpu
            and x.dtype == self.conv1.weight.dtype == torch.float32
            and torch.backends.mkldnn.is_available()
            and torch.backends.cpu.get_cpu_capability().startswith("AVX")
            and not torch.is_autocast_enabled("cpu")
            and not any(module.training for module in self.modules())
            and not (torch.is_grad_enabled() and any(each.requires_grad for each in (x, *self.parameters())))
        )

    def _fingerprint(self) -> list[tuple[int, float]]:
        """Each tensor's version and sum. A write through `.data`, or by a fused optimiser, may leave the version."""
        tensors = chain(self.parameters(), self.buffers())
        return [(0 if each.is_inference() else each._version, each.detach().sum().item()) for each in tensors]

    def _run(self, x: Tensor, conv_norm: Callable[..., Tensor]) -> list[Tensor]:
        x, maps = self.maxpool(conv_norm(self.conv1, self.bn1, x)), []
        for stage in self.stages:
            for block in stage:
                x = block(x, conv_norm)
            maps.append(x)  # The next stage's first shortcut is a convolution, so no fused kernel overwrites this.
        return maps

    def forward(self, x: Tensor) -> Tensor:
        """Images [batch, 3, height, width] to feature maps of `width` channels, `stride` times smaller."""
        return self.feature_maps(x)[-1]

    def feature_maps(self, x: Tensor) -> list[Tensor]:
        """Return each stage's feature map. Each is twice as wide as the one before."""
        if not self._can_fuse(x):
            self._fused = None
            return self._run(x, _conv_norm)
        if len(x) < _LEAST_FUSED_BATCH:
            return self._run(x, _conv_norm)
        fused, fingerprint = self._fused, self._fingerprint()
        if fused is None or fused.fingerprint != fingerprint:
            fused = self._fused = _FusedConvNorm(fingerprint)
        with torch.no_grad():
            return self._run(x.contiguous(memory_format=torch.channels_last), fused)
