"""Encoding images with a frozen backbone."""

from functools import partial

import torch
from torch import nn
from torchvision.models import resnet50

from mrg.plugins.encoders.cnn import TorchvisionEncoder
from mrg.sdk import Setup
from speed_cases.common import Result, compared, in_turns, seconds, vocabulary


@torch.no_grad()
def frozen_resnet(device: torch.device) -> Result:
    """Time ResNet-50 against torchvision's with the same weights, in the batches of four that fill the cache."""
    encoder = TorchvisionEncoder(Setup(vocabulary()), name="resnet50", weights="none").to(device)
    network = resnet50()
    network.load_state_dict(encoder.trunk.state_dict(), strict=False)
    trunk = nn.Sequential(*list(network.children())[:-2]).to(device).eval()
    batches = torch.randint(256, (4, 4, 1, 224, 224), dtype=torch.uint8, device=device)

    def plain(pixels: torch.Tensor) -> torch.Tensor:
        return trunk((pixels - encoder.mean) / encoder.std).flatten(2).mT

    expected = plain(batches[0])
    assert torch.dist(encoder(batches[0]).values, expected) < 1e-2 * expected.norm(), "The features differ."
    time, baseline = in_turns(
        partial(seconds, lambda: list(map(encoder, batches)), device),
        partial(seconds, lambda: list(map(plain, batches)), device),
        rounds=4,
    )
    return compared(16 / time, 16 / baseline, "images/s", {})
