"""Encoders with one deliberate fault each."""

import numpy as np
import torch

from mrg import sdk
from mrg.sdk import Memory, Shape
from tests.testing.conformance import sound
from tests.testing.conformance.faulty.enrolment import fails
from tests.testing.conformance.sound import WIDTH


@fails("shapes", "`output` declares Shape.width=9")
class MisstatesItsWidth(sound.Encoder):
    output = Shape(WIDTH + 1, ("token",))


@fails("shapes", "`prepare` gives the shapes.*resize", kind="encoder")
class KeepsTheImageSize(sdk.ImageEncoder):
    output = Shape(1, ("patch",))

    def __init__(self, setup):
        super().__init__()

    def prepare(self, image):
        return torch.tensor(np.array(image))

    def forward(self, pixels):
        return Memory.full(pixels.flatten(1).unsqueeze(-1).float(), ("patch",))


@fails("repeatable", "must not augment")
class Augments(sound.Encoder):
    def prepare(self, text):
        ids = super().prepare(text)
        return ids[torch.randperm(len(ids))]
