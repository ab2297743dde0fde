"""A language model of a study's similar cases: how their reports go on where they match the draft so far."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from mrg.core.contracts.components import Memories, TokenDecoder
from mrg.core.contracts.vocabulary import Vocabulary

_LONGEST, _GAIN = 8, 4.0
"""Each further matching token, up to the longest, multiplies a place's weight by the gain."""


class _State(NamedTuple):
    tokens: Tensor
    weights: Tensor
    """Both [batch, 1, place]: all the reports of a study, end to end."""
    gains: Tensor
    """[batch, beams, place]: the gain to the power of how many of the draft's last tokens match there; 0 for none."""


class NgramCache(TokenDecoder):
    """For searching only. It has no weights to learn."""

    def __init__(
        self, vocabulary: Vocabulary, reports: Sequence[Sequence[tuple[str, float]]], device: torch.device
    ) -> None:
        """For each study, some reports and their weights."""
        super().__init__()
        self.vocabulary = vocabulary
        tokens, weights = [], []
        for own in reports:
            ids = [[vocabulary.start, *vocabulary.encode(text), vocabulary.end] for text, _ in own]
            tokens.append(torch.tensor([token for each in ids for token in each] or [vocabulary.end]))
            # Nothing follows the end of a report.
            each = [
                w for own_ids, (_, weight) in zip(ids, own, strict=True) for w in [weight] * (len(own_ids) - 1) + [0.0]
            ]
            weights.append(torch.tensor(each or [0.0]))
        self._tokens, self._weights = (pad_sequence(rows, True).unsqueeze(1).to(device) for rows in (tokens, weights))

    def forward(self, memories: Memories, tokens: Tensor) -> Tensor:
        raise NotImplementedError

    def start(self, memories: Memories, beams: int) -> _State:
        return _State(self._tokens, self._weights, torch.zeros_like(self._weights).expand(-1, beams, -1))

    def step(self, state: _State, tokens: Tensor) -> tuple[Tensor, _State]:
        longer = state.gains.roll(1, -1).clamp_(1, _GAIN ** (_LONGEST - 1)).mul_(_GAIN)
        gains = longer.mul_(state.tokens == tokens.unsqueeze(-1))
        counts = gains.new_zeros(*tokens.shape, self.vocabulary.size)
        counts.scatter_add_(-1, state.tokens.roll(-1, -1).expand_as(gains), state.weights * gains)
        return counts.log(), state._replace(gains=gains)

    def select(self, state: _State, parents: Tensor, studies: Tensor | None) -> _State:
        if studies is not None:
            state = _State(*(part[studies] for part in state))
        return state._replace(gains=state.gains.take_along_dim(parents.unsqueeze(-1), dim=1))
