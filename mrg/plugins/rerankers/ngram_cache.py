"""An n-gram cache: a language model that predicts how a study's neighbours go on where they match the draft so far."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn.functional import pad

from mrg.plugins.rerankers.pseudo_references import similarity_weights
from mrg.plugins.rerankers.training_reports import SharedWording
from mrg.sdk import Memories, RerankerContext, SimilarCases, TokenDecoder, Vocabulary

_LONGEST, _GAIN = 8, 4.0
"""Each further matching token, up to the longest, multiplies a position's weight by the gain."""
_NEAREST = 24
"""Only so many neighbours enter the cache: each costs time at every token."""
_CACHED_REPORTS = 16_384

Tokens = NDArray[np.int64]


class ReportTokens:
    """Tokenises the shared clauses of training reports, and remembers them, as the same neighbours come up often."""

    def __init__(self, context: RerankerContext) -> None:
        self.context, self._shared = context, SharedWording(context.wording)
        self.of = lru_cache(_CACHED_REPORTS)(self._tokenise)

    def _tokenise(self, report: str) -> Tokens | None:
        """Return None if under half of the report is shared.

        The cache has its whole share of each token however little it holds, so a remnant would make drafts as short.
        """
        vocabulary, shared = self.context.vocabulary, self._shared.clauses(report)
        if not shared or 2 * len(shared) < len(report):
            return None
        return np.array([vocabulary.start, *vocabulary.encode(shared), vocabulary.end], np.int64)


@dataclass(frozen=True)
class Borrowing:
    """The shallow fusion of the decoder with an n-gram cache of each study's nearest neighbours."""

    weight: float
    temperature: float
    tokens: ReportTokens

    def decoder(self, similar: Sequence[SimilarCases]) -> "NgramCache":
        """Make the cache of a batch of studies."""
        reports = [
            [
                (ids, weight)
                for report, weight in zip(
                    cases.reports[:_NEAREST], similarity_weights(cases, self.temperature), strict=False
                )
                if (ids := self.tokens.of(report)) is not None
            ]
            for cases in similar
        ]
        return NgramCache(self.tokens.context.vocabulary, reports, self.tokens.context.device)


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

    varies_beams = True

    def __init__(
        self, vocabulary: Vocabulary, reports: Sequence[Sequence[tuple[Tokens, float]]], device: torch.device
    ) -> None:
        """`reports` holds each study's neighbours' reports, from `start` to `end`, with their weights."""
        super().__init__()
        self.vocabulary, self._batch = vocabulary, len(reports)
        # The first is a placeholder without weight, so that there are positions even if there is no report.
        flat = [(-1, np.array([vocabulary.start, vocabulary.end]), 0.0)]
        flat += [(study, ids, weight) for study, neighbours in enumerate(reports) for ids, weight in neighbours]
        studies, ids, shares = zip(*flat, strict=True)
        lengths = np.array(list(map(len, ids)))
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
