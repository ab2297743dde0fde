"""An n-gram cache: a language model that predicts how a study's neighbours go on where they match the draft so far."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn.functional import pad

from mrg.core.contracts.components import Memories, TokenDecoder
from mrg.core.contracts.vocabulary import Vocabulary

_LONGEST, _GAIN = 8, 4.0
"""Each further matching token, up to the longest, multiplies a position's weight by the gain."""
_CACHED_REPORTS = 16_384

_Encode = Callable[[str], NDArray[np.int64]]
_latest_encoder: list[tuple[Vocabulary, _Encode]] = []


def _cached_encoder(vocabulary: Vocabulary) -> _Encode:
    """Encode reports, with `start` and `end`, through a cache. Only the latest vocabulary's cache is kept."""
    for known, encode in _latest_encoder:
        if known is vocabulary:
            return encode

    @lru_cache(_CACHED_REPORTS)
    def encode_report(text: str) -> NDArray[np.int64]:
        return np.array([vocabulary.start, *vocabulary.encode(text), vocabulary.end], dtype=np.int64)

    _latest_encoder[:] = [(vocabulary, encode_report)]
    return encode_report


class _State(NamedTuple):
    studies: Tensor
    """[batch, 1]: each row's index among the studies that the cache was made for."""
    first: Tensor
    """[batch, beams, 1]: where the positions of the draft's last token begin, in sorted order."""
    gains: Tensor
    """[batch, beams, slot]: at each of those, the gain to the power of the number of matching tokens. Then zeros."""


class NgramCache(TokenDecoder):
    """A decoder that counts the continuations in each study's neighbours' reports. It is for searching, not training.

    The positions of all the reports are sorted by study and token. A step then reads only those that hold the draft's
    last token, through a window of fixed size, so that a GPU never waits for the host.
    """

    def __init__(
        self, vocabulary: Vocabulary, reports: Sequence[Sequence[tuple[str, float]]], device: torch.device
    ) -> None:
        """`reports` holds each study's neighbours' reports, with their weights."""
        super().__init__()
        self.vocabulary, self._batch = vocabulary, len(reports)
        encode = _cached_encoder(vocabulary)
        # The first is a placeholder without weight, so that there are positions even if there is no report.
        flat = [(-1, "", 0.0)] + [(study, text, weight) for study, own in enumerate(reports) for text, weight in own]
        studies, texts, shares = zip(*flat, strict=True)
        ids = list(map(encode, texts))
        lengths = np.array([len(each) for each in ids])
        tokens, weights = np.concatenate(ids), np.array(shares, dtype=np.float32).repeat(lengths)
        weights[lengths.cumsum() - 1] = 0  # Nothing follows the end of a report.
        keys = np.repeat(studies, lengths) * vocabulary.size + tokens
        order = keys.argsort(kind="stable")
        previous = np.roll(order.argsort(), 1)
        self._slots = int(np.unique(keys, return_counts=True)[1].max())

        def windows(values: NDArray[np.generic]) -> Tensor:
            """[position, slot]: a view of the sorted values from each position on."""
            return torch.from_numpy(np.pad(values[order], (0, self._slots))).to(device).unfold(0, self._slots, 1)

        self._keys = torch.from_numpy(keys[order]).to(device)
        self._next, self._previous, self._weights = map(windows, (np.roll(tokens, -1), previous, weights))

    def forward(self, memories: Memories, tokens: Tensor) -> Tensor:
        raise NotImplementedError

    def start(self, memories: Memories, beams: int) -> _State:
        studies = torch.arange(self._batch, device=self._keys.device).unsqueeze(1)
        gains = self._weights.new_zeros(self._batch, beams, self._slots)
        return _State(studies, studies.new_zeros(self._batch, beams, 1), gains)

    def step(self, state: _State, tokens: Tensor) -> tuple[Tensor, _State]:
        keys = (state.studies * self.vocabulary.size + tokens).unsqueeze(-1).contiguous()
        first, last = torch.searchsorted(self._keys, keys), torch.searchsorted(self._keys, keys, right=True)

        def read(windows: Tensor) -> Tensor:
            return windows.index_select(0, first.flatten()).view_as(state.gains)

        # A position whose predecessor was outside the last step's window reads one of the zeros around it.
        slots = read(self._previous).sub_(state.first - 1).clamp_(0, self._slots + 1)
        gains = pad(state.gains, (1, 1)).gather(-1, slots).clamp_(1, _GAIN ** (_LONGEST - 1)).mul_(_GAIN)
        gains.mul_(torch.arange(self._slots, device=keys.device) < last - first)
        counts = gains.new_zeros(*tokens.shape, self.vocabulary.size)
        counts.scatter_add_(-1, read(self._next), read(self._weights).mul_(gains))
        return counts.log_(), _State(state.studies, first, gains)

    def select(self, state: _State, parents: Tensor, studies: Tensor | None) -> _State:
        if studies is not None:
            state = _State(*(part[studies] for part in state))
        first, gains = (part.take_along_dim(parents.unsqueeze(-1), dim=1) for part in (state.first, state.gains))
        return _State(state.studies, first, gains)
