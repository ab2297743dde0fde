"""Decoding each distinct prefix of a study's samples once."""

from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import pad

from mrg.core.contracts.components import Memories, TokenDecoder

_ENDED = torch.iinfo(torch.int64).max
"""Stands for every prefix that has ended, and sorts last."""


class _State(NamedTuple):
    inner: Any
    """The state of the wrapped decoder."""
    beams: Tensor | None
    """[batch, samples]: the wrapped decoder's beam that holds each sample's prefix. None before the first token."""


class SharedPrefixes(TokenDecoder):
    """Gives a decoder that `varies_beams` one beam for each distinct prefix that has not ended. It serves sampling.

    At a low temperature, a study's samples are mostly alike. Counting the beams would make the host wait for a GPU.
    """

    def __init__(self, decoder: TokenDecoder) -> None:
        super().__init__()
        self._decoder, self.vocabulary = decoder, decoder.vocabulary

    def forward(self, memories: Memories, tokens: Tensor) -> Tensor:
        raise NotImplementedError

    def start(self, memories: Memories, beams: int) -> _State:
        return _State(self._decoder.start(memories, 1), None)

    def step(self, state: _State, tokens: Tensor) -> tuple[Tensor, _State]:
        """Step as the wrapped decoder would, except that the logits after an `end` mean nothing."""
        inner, beams, leaders = state.inner, torch.zeros_like(tokens), torch.zeros_like(tokens[:, :1])
        if state.beams is not None:
            prefixes = state.beams * self.vocabulary.size + tokens
            prefixes, order = prefixes.masked_fill(tokens == self.vocabulary.end, _ENDED).sort(stable=True)
            leads = (prefixes != pad(prefixes[:, :-1], (1, 0), value=-1)) & (prefixes != _ENDED)
            counts = leads.cumsum(1)
            beams = beams.scatter(1, order, (counts - 1).clamp(min=0))
            # A study with fewer prefixes than another fills its beams with other samples, which are not read.
            leaders = order.gather(1, (~leads).argsort(dim=1, stable=True)[:, : max(1, int(counts.max()))])
            inner = self._decoder.select(inner, state.beams.gather(1, leaders), None)
        logits, inner = self._decoder.step(inner, tokens.gather(1, leaders))
        rows = beams + logits.shape[1] * torch.arange(len(tokens)).unsqueeze(1)
        return logits.flatten(0, 1).index_select(0, rows.flatten()).unflatten(0, rows.shape), _State(inner, beams)

    def select(self, state: _State, parents: Tensor, studies: Tensor | None) -> _State:
        assert state.beams is not None
        if studies is None:
            return _State(state.inner, state.beams.gather(1, parents))
        beams = state.beams[studies].gather(1, parents)
        unchanged = torch.arange(int(beams.max()) + 1).expand(len(studies), -1)
        return _State(self._decoder.select(state.inner, unchanged, studies), beams)
