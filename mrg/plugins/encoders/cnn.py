"""A torchvision CNN as an image encoder."""

from collections import OrderedDict
from difflib import get_close_matches
from math import ceil
from typing import Annotated

import numpy as np
import torch
from PIL import Image
from pydantic import Field, NonNegativeInt, PositiveInt
from torch import Tensor, nn
from torch.nn.functional import adaptive_avg_pool2d, adaptive_max_pool2d

from mrg.plugins.encoders.fast import FastEncoder
from mrg.plugins.encoders.torchvision_resnet import empty_resnet
from mrg.plugins.encoders.weights import fit_names, local_file, read_weights
from mrg.sdk import MrgError, Setup, Shape

_IMAGENET_MEAN, _IMAGENET_STD = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)


def _without_classifier(resnet: nn.Module) -> nn.Sequential:
    return nn.Sequential(OrderedDict(list(resnet.named_children())[:-2]))


def resnet_stages(trunk: nn.Module) -> list[nn.Module]:
    """Return a ResNet's `layer1` and those after it, or nothing for another network."""
    return [child for name, child in trunk.named_children() if name.startswith("layer")]


def torchvision_trunk(name: str) -> nn.Sequential:
    """Make torchvision's network up to its last feature map, randomly initialised, under its own tensor names."""
    from torchvision import models  # It takes seconds to import, and a saved ResNet does without it.

    known = models.list_models(module=models)
    if name not in known:
        near = ", ".join(get_close_matches(name, known) or ["resnet18", "resnet152", "densenet121"])
        raise MrgError(f"torchvision has no network '{name}'. Try {near}.")
    network = models.get_model(name, weights=None)
    if isinstance(network, models.ResNet):
        return _without_classifier(network)
    if isinstance(network, models.DenseNet):
        return nn.Sequential(OrderedDict(features=network.features, relu=nn.ReLU()))
    if isinstance(
        network, models.EfficientNet | models.ConvNeXt | models.MobileNetV2 | models.MobileNetV3 | models.VGG
    ):
        return nn.Sequential(OrderedDict(features=network.features))
    raise MrgError(f"'{name}' is not supported. Use a ResNet, DenseNet, EfficientNet, ConvNeXt, MobileNet or VGG.")


def _torchvision_weights(name: str) -> dict[str, Tensor]:
    from torchvision import models

    try:
        return dict(models.get_model_weights(name).DEFAULT.get_state_dict(check_hash=True, weights_only=True))
    except (OSError, RuntimeError) as error:
        raise MrgError(
            f"torchvision's weights for {name} could not be downloaded ({error}). Set 'weights' to a local file or "
            "a hub repository, or to 'none' for untrained weights."
        ) from error


def load_trunk(setup: Setup, name: str, weights: str, drop_blocks: int) -> nn.Sequential:
    """Build a network without its classifier and its last `drop_blocks` blocks, and load its pretrained weights."""
    resnet = empty_resnet(name) if setup.saved else None  # The run's own weights are about to be loaded.
    trunk = _without_classifier(resnet) if resnet else torchvision_trunk(name)
    if drop_blocks and not resnet_stages(trunk):
        raise MrgError(f"drop_blocks is for ResNets, not {name}.")
    if drop_blocks > 3:
        raise MrgError("A ResNet has four blocks, so drop_blocks can be at most 3.")
    trunk = nn.Sequential(OrderedDict(list(trunk.named_children())[: len(trunk) - drop_blocks]))
    if not setup.saved and weights not in ("torchvision", "none"):
        local_file(weights)  # So that a dry run notices a wrong path.
    if setup.pretrained and weights != "none":
        state = _torchvision_weights(name) if weights == "torchvision" else read_weights(weights)
        trunk.load_state_dict(fit_names(state, trunk.state_dict(), weights, name))
    return trunk


class TorchvisionEncoder(FastEncoder):
    """The last feature map of a torchvision CNN, as patches in reading order.

    name: the network, such as resnet152 or densenet121.
    weights: 'torchvision' for its ImageNet download, a hub repository with torchvision's layer names (such as
        timm/resnet18.a1_in1k), a local file (such as CheXNet's), or 'none' for untrained weights.
    size: the whole image is scaled to this square, and normalised as for ImageNet. It is never cropped or flipped.
    drop_blocks: how many of a ResNet's last blocks to leave out. Each doubles the map's side and halves its width.
    blocks: join the mean and the maximum, within each patch, of up to this many of a ResNet's last blocks, or of
        another network's last. Maxima keep small things, such as a calliper or a nodule, which a mean dilutes.
    grid: average the map down to grid × grid patches.
    colour: keep the colour of colour images. Grey images give the same features either way.
    """

    mean: Tensor
    std: Tensor

    def __init__(
        self,
        setup: Setup,
        *,
        name: str = "resnet18",
        weights: str = "torchvision",
        size: Annotated[int, Field(ge=32, le=2048)] = 224,
        drop_blocks: NonNegativeInt = 0,
        blocks: PositiveInt | None = None,
        grid: PositiveInt | None = None,
        colour: bool = False,
    ) -> None:
        super().__init__()
        self.size = self.least_side = size
        self.wants_colour, self._blocks, self._grid = colour, blocks, grid
        self.takes_any_size = bool(grid)
        self.trunk = load_trunk(setup, name, weights, drop_blocks)
        self.pool = nn.AdaptiveAvgPool2d(grid) if grid else nn.Identity()
        self.register_buffer("mean", 255 * torch.tensor(_IMAGENET_MEAN).view(3, 1, 1))
        self.register_buffer("std", 255 * torch.tensor(_IMAGENET_STD).view(3, 1, 1))
        self.eval()
        if stages := resnet_stages(self.trunk):
            width = [norm for norm in stages[-1].modules() if isinstance(norm, nn.BatchNorm2d)][-1].num_features
            patches = (grid or ceil(size / 2 ** (len(stages) + 1))) ** 2
            if blocks:
                width = sum(2 * width // 2**earlier for earlier in range(min(blocks, len(stages))))
        else:
            with torch.no_grad():
                _, patches, width = self(torch.zeros(1, 1, size, size)).values.shape
        self.output = Shape(width, ("patch",), patches)

    def prepare(self, image: Image.Image) -> Tensor:
        pixels = torch.from_numpy(np.array(image.resize((self.size, self.size), Image.Resampling.BILINEAR)))
        return torch.atleast_3d(pixels).permute(2, 0, 1).contiguous()  # [channel, height, width]

    def scaled(self, pixels: Tensor) -> Tensor:
        return ((pixels - self.mean) / self.std).contiguous(memory_format=torch.channels_last)

    def feature_maps(self, inputs: Tensor) -> list[Tensor]:
        kept, maps = (resnet_stages(self.trunk) or [self.trunk[-1]])[-(self._blocks or 1) :], []
        for layer in self.trunk:
            inputs = layer(inputs)
            maps += [inputs] if layer in kept else []
        return maps

    def patches(self, maps: list[Tensor]) -> Tensor:
        maps = [each.to(self.mean.dtype, memory_format=torch.channels_last) for each in maps]
        if self._blocks:
            side = self._grid or maps[-1].shape[-1]
            pooled = torch.cat(
                [pool(each, side) for each in maps for pool in (adaptive_avg_pool2d, adaptive_max_pool2d)], 1
            )
        else:
            pooled = self.pool(maps[-1])
        return pooled.flatten(2).mT
