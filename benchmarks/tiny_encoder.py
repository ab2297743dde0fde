"""The `mrg` command with one more plugin: the image encoder `tiny`, which costs next to nothing. scale.py runs it."""

import numpy as np
import torch
from PIL import Image
from torch import Tensor, nn

from mrg.cli import main
from mrg.core.registry.discovery import Plugin, installed
from mrg.sdk import ImageEncoder, Memory, Setup, Shape

WIDTH = 8


class TinyEncoder(ImageEncoder):
    """Projects each quarter of an image of 8 by 8 pixels, with untrained weights."""

    def __init__(self, setup: Setup) -> None:
        super().__init__()
        self.project = nn.Linear(16, WIDTH)
        self.output = Shape(WIDTH, ("patch",), 4)

    def prepare(self, image: Image.Image) -> Tensor:
        return torch.from_numpy(np.array(image.resize((8, 8))).reshape(4, 16))

    def forward(self, pixels: Tensor) -> Memory:
        return Memory.full(self.project(pixels / 255), ("patch",))


if __name__ == "__main__":
    with installed().including([Plugin("encoder", "tiny", "tiny_encoder:TinyEncoder", "", "benchmarks", "1")]):
        main()
