"""An image encoder: a flat batch of images in, a memory of patches out. For text, subclass `TextEncoder`."""

import numpy as np
import torch
from mrg.sdk import ImageEncoder, Memory, Setup, Shape
from PIL import Image
from pydantic import PositiveInt
from torch import Tensor, nn


class PinnedEncoder(ImageEncoder):
    """A small convolutional network, trained from scratch.

    size: each image is scaled to this square.
    grid: the memory has grid * grid patches.
    """

    needs_training = True  # Its weights begin random, so mrg refuses a recipe that freezes it.

    def __init__(self, setup: Setup, *, width: PositiveInt = 64, size: PositiveInt = 64, grid: PositiveInt = 4) -> None:
        super().__init__()
        self.size = size
        layers: list[nn.Module] = []
        for before, after in ((1, 16), (16, 32), (32, width)):
            # Group norm, unlike batch norm, keeps an image independent of its batch-mates.
            layers += [nn.Conv2d(before, after, 3, stride=2, padding=1), nn.GroupNorm(1, after), nn.ReLU()]
        self.layers = nn.Sequential(*layers, nn.AdaptiveMaxPool2d(grid))
        # Attention ignores order, so without these a decoder could not tell left from right.
        self.positions = nn.Parameter(0.2 * torch.randn(grid * grid, width))
        # Whatever reads this encoder learns its sizes from here.
        self.output = Shape(width, ("patch",), grid * grid)

    def prepare(self, image: Image.Image) -> Tensor:
        """An 8-bit grey image of any size to [1, size, size]. mrg keeps the results, so they stay 8-bit."""
        return torch.from_numpy(np.array(image.resize((self.size, self.size)))).unsqueeze(0)

    def forward(self, pixels: Tensor) -> Memory:
        features = self.layers(pixels / 127.5 - 1)  # [images, width, grid, grid]
        return Memory.full(features.flatten(2).transpose(1, 2) + self.positions, ("patch",))
