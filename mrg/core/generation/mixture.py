"""Several decoders as one, whose probabilities are their weighted mean."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

from mrg.core.contracts.components import Memories, TokenDecoder


class Mixture(TokenDecoder):
    """For searching only. Each decoder comes with the memories that it reads, and its weight."""

    def __init__(self, voices: Sequence[tuple[TokenDecoder, Memories, float]]) -> None:
        super().__init__()
        self._voices, self.vocabulary = voices, voices[0][0].vocabulary

    def forward(self, memories: Memories, tokens: Tensor) -> Tensor:
        raise NotImplementedError

    def start(self, memories: Memories, beams: int) -> list[Any]:
        return [decoder.start(own, beams) for decoder, own, _ in self._voices]

    def step(self, state: list[Any], tokens: Tensor) -> tuple[Tensor, list[Any]]:
        weighed, states = [], []
        for (decoder, _, weight), own in zip(self._voices, state, strict=True):
            logits, own = decoder.step(own, tokens)
            # A voice with nothing to say gives minus infinity throughout, and the others decide.
            silent = logits.isneginf().all(-1, keepdim=True)
            weighed.append(weight * logits.float().softmax(-1).masked_fill(silent, 0))
            states.append(own)
        return torch.stack(weighed).sum(0).clamp(min=1e-30).log(), states

    def select(self, state: list[Any], parents: Tensor, studies: Tensor | None) -> list[Any]:
        return [voice[0].select(own, parents, studies) for voice, own in zip(self._voices, state, strict=True)]
