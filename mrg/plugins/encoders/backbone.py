"""What the encoders built on other libraries share: scaling pixels, finding patches, and a trial run."""

from abc import abstractmethod
from collections.abc import Sequence
from contextlib import AbstractContextManager
from importlib import import_module
from math import isqrt
from typing import Any

import numpy as np
import torch
from PIL import Image
from torch import Tensor

from mrg.plugins.encoders.fast import FastEncoder
from mrg.plugins.pretrained import refusing_with
from mrg.sdk import MrgError, Setup, Shape


def import_extra(module: str, extra: str) -> Any:
    """Import an optional library, or say how to install it."""
    try:
        return import_module(module)
    except ImportError as error:
        raise MrgError(
            f"{module} cannot be imported ({error}). Repeat your install command with the extra '{extra}'. "
            f'In a clone: pip install ".[{extra}]"'
        ) from error


def refusing(name: str) -> AbstractContextManager[None]:
    """Refuse the image encoder `name` if a library cannot build or run it."""
    return refusing_with(f"'{name}' cannot be used as an image encoder.")


def trial_image(mode: str, size: tuple[int, int] = (96, 64)) -> Image.Image:
    """Draw a fixed, smooth pattern whose channels differ."""
    coarse = np.random.default_rng(0).integers(256, size=(6, 6, 3), dtype=np.uint8)
    return Image.fromarray(coarse).resize(size).convert(mode)


def square_map(tokens: Tensor) -> Tensor:
    """Lay patch tokens [images, patch, width] out as a feature map [images, width, side, side]."""
    side = isqrt(tokens.shape[1])
    if side**2 != tokens.shape[1]:
        raise ValueError(f"its {tokens.shape[1]} patch tokens are not a square.")
    return tokens.transpose(1, 2).unflatten(-1, (side, side))


class Backbone(FastEncoder):
    """An encoder whose `prepare` gives pixels from 0 to 255, which are scaled on the device.

    A constructor calls `set_scaling`, and ends with `measure`.
    """

    scale: Tensor
    shift: Tensor
    _layout = torch.channels_last

    def set_scaling(self, black: Tensor, white: Tensor) -> None:
        """Set the values, by channel, that the network expects for the pixels 0 and 255."""
        self.register_buffer("scale", ((white - black) / 255).float().reshape(-1, 1, 1))
        self.register_buffer("shift", black.float().reshape(-1, 1, 1).clone())

    def set_normalisation(self, mean: Sequence[float], std: Sequence[float]) -> None:
        """Set the scaling from the mean and the standard deviation of pixels between 0 and 1."""
        centre, spread = torch.tensor(mean), torch.tensor(std)
        self.set_scaling(-centre / spread, (1 - centre) / spread)

    @abstractmethod
    def feature_map(self, inputs: Tensor) -> Tensor:
        """Encode scaled pixels [images, channel, height, width] as features [images, width, rows, columns]."""

    def scaled(self, pixels: Tensor) -> Tensor:
        return (pixels * self.scale + self.shift).contiguous(memory_format=self._layout)

    def feature_maps(self, inputs: Tensor) -> list[Tensor]:
        return [self.feature_map(inputs)]

    @torch.no_grad()
    def measure(self, name: str, setup: Setup) -> None:
        """Set `output` by a trial run, and refuse a new model whose features are random, or not a map of the image."""
        self.eval()
        mode = "RGB" if self.wants_colour else "L"
        wide, tall = (self.prepare(trial_image(mode, size)) for size in ((96, 64), (64, 96)))
        if wide.shape != tall.shape:
            raise MrgError(f"The processor of '{name}' gives images of varying size. Only fixed sizes are supported.")
        try:
            features = self.feature_map(inputs := self.scaled(wide.unsqueeze(0)))
        except RuntimeError:  # A network that calls `view` on its maps needs the usual layout.
            self._layout = torch.contiguous_format
            features = self.feature_map(inputs := self.scaled(wide.unsqueeze(0)))
        _, width, rows, columns = features.shape
        self.output = Shape(width, ("patch",), rows * columns)
        if setup.saved:
            return
        down, across = inputs.shape[2:]
        if rows > down or abs(rows * across - columns * down) >= max(down, across):
            raise MrgError(
                f"'{name}' is not understood: {rows} by {columns} features cannot be a map of an image of {down} by "
                f"{across} pixels. A transformer needs a square image."
            )
        if setup.pretrained and not features.isfinite().all():
            raise MrgError(f"'{name}' gives features that are not finite. Check its weights, and any `dtype`.")
        if not torch.allclose(features, self.feature_map(inputs), rtol=1e-3, atol=1e-5, equal_nan=True):
            raise MrgError(
                f"'{name}' is not deterministic: it gives other features each time that it sees the same image, as "
                "models do that mask or shuffle their patches."
            )
