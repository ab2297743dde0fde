"""Ensemble decoding."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

from mrg.core.contracts.components import Memories, TokenDecoder


class Mixture(TokenDecoder):
    """A decoder whose next-token probabilities are the weighted mean of its members'. It only serves a search.

    Each member is a decoder, the memories that it reads, and its weight.
    """

    def __init__(self, members: Sequence[tuple[TokenDecoder, Memories, float]]) -> None:
        super().__init__()
        self._members, self.vocabulary = members, members[0][0].vocabulary
        self.varies_beams = all(decoder.varies_beams for decoder, _, _ in members)

    def forward(self, memories: Memories, tokens: Tensor) -> Tensor:
        raise NotImplementedError

    def start(self, memories: Memories, beams: int) -> list[Any]:
        return [decoder.start(own, beams) for decoder, own, _ in self._members]

    def step(self, state: list[Any], tokens: Tensor) -> tuple[Tensor, list[Any]]:
        weighted, states = [], []
        for (decoder, _, weight), own in zip(self._members, state, strict=True):
            logits, own = decoder.step(own, tokens)
            # A member that abstains gives minus infinity throughout, and the others decide.
            abstains = logits.isneginf().all(-1, keepdim=True)
            weighted.append(weight * logits.float().softmax(-1).masked_fill(abstains, 0))
            states.append(own)
        return torch.stack(weighted).sum(0).clamp(min=1e-30).log(), states

    def select(self, state: list[Any], parents: Tensor, studies: Tensor | None) -> list[Any]:
        return [member[0].select(own, parents, studies) for member, own in zip(self._members, state, strict=True)]
