"""Faults that any encoder, fusion, decoder or interpreter can have."""

import torch
from torch import nn
from torch.nn.functional import dropout

from mrg.sdk import Memory
from tests.testing.conformance import sound
from tests.testing.conformance.faulty.enrolment import fails
from tests.testing.conformance.sound import WIDTH

COMPONENTS = (sound.Encoder, sound.Fusion, sound.Decoder, sound.Interpreter)


@fails("shapes", "Given one study.*squeeze", *COMPONENTS)
class Squeezes:
    def mix(self, values, mask):
        return super().mix(values, mask).squeeze().flatten(1)


@fails("repeatable", "second time.*dropout", *COMPONENTS)
class AlwaysDropsOut:
    def mix(self, values, mask):
        return dropout(super().mix(values, mask), 0.5)


@fails("batch-mates", "other studies of its batch.*LSTM.*batch_first", *COMPONENTS)
class LstmAcrossTheBatch:
    def __init__(self, setup):
        super().__init__(setup)
        self.lstm = nn.LSTM(WIDTH, WIDTH)

    def mix(self, values, mask):
        return super().mix(self.lstm(values)[0], mask)


@fails("padding", "padding.*change.*Apply the mask", *COMPONENTS)
class IgnoresTheMask:
    def mix(self, values, mask):
        return super().mix(values, torch.ones_like(mask))


@fails("padding", "amount of padding changes", *COMPONENTS)
class DividesByThePaddedLength:
    def mix(self, values, mask):
        return (self.layer(values) * mask.unsqueeze(-1)).mean(1)


@fails("gradients", r"No gradient reaches the weight 'layer\.weight'.*detach", *COMPONENTS)
class Detaches:
    def mix(self, values, mask):
        return super().mix(values, mask).detach() + Memory(values, mask, ("token",)).pool("token").values


@fails("saving", "Saved and opened again.*buffer", *COMPONENTS)
class KeepsAPlainTensor:
    def __init__(self, setup):
        super().__init__(setup)
        self.offset = torch.randn(WIDTH)

    def mix(self, values, mask):
        return super().mix(values, mask) + self.offset


@fails("cuda", "On a GPU.*device of the inputs", *COMPONENTS)
class MakesACpuTensor:
    def mix(self, values, mask):
        return super().mix(values, mask) + torch.ones(WIDTH)


@fails("empty", "NaN.*softmax", sound.Fusion, sound.Decoder)
class SoftmaxOverNothing:
    def mix(self, values, mask):
        return (values[..., 0].masked_fill(~mask, -torch.inf).softmax(1).unsqueeze(-1) * values).sum(1)


@fails("empty", "values in an empty memory", sound.Fusion, sound.Decoder)
class AttendsToAnEmptyMemory:
    def mix(self, values, mask):
        return (values[..., 0].masked_fill(~mask, -1e9).softmax(1).unsqueeze(-1) * values).sum(1)


@fails("empty", "gradient of .* holds NaN", sound.Fusion, sound.Decoder)
class HidesNan:
    def mix(self, values, mask):
        return ((values * mask.unsqueeze(-1)).sum(1) / mask.sum(1, keepdim=True)).nan_to_num()
