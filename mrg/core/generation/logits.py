"""The constraints on the next token, and the result of a search, as beam search and sampling share them."""

from dataclasses import dataclass

import torch
from torch import Tensor

from mrg.core.contracts.vocabulary import Vocabulary


@dataclass(frozen=True)
class Hypothesis:
    """A finished sequence, without its start and end tokens, and its length-normalised log-probability."""

    tokens: list[int]
    score: float
    truncated: bool
    """Whether the length limit ended it."""


class LogitsProcessor:
    """Masks the tokens that may not come next.

    A draft has `min_tokens` to `max_tokens` tokens, none special, and repeats no n-gram of `no_repeat` tokens.
    """

    def __init__(
        self, vocabulary: Vocabulary, device: torch.device, max_tokens: int, min_tokens: int = 1, no_repeat: int = 0
    ) -> None:
        self.max_tokens, self._min_tokens, self._no_repeat = max_tokens, min(min_tokens, max_tokens), no_repeat
        self.device, self._end = device, vocabulary.end
        banned = [token for token in vocabulary.special if token != vocabulary.end]
        self._banned = torch.tensor(banned, dtype=torch.long, device=device)

    def apply(self, logits: Tensor, written: Tensor) -> tuple[Tensor, Tensor]:
        """Return the log-probabilities [rows, beams, vocabulary] after `written`, and which beams the limit cuts."""
        scores = logits.float().log_softmax(-1).index_fill_(-1, self._banned, -torch.inf)
        length, n = written.shape[-1], self._no_repeat
        if length >= self.max_tokens:
            others = torch.arange(scores.shape[-1], device=self.device) != self._end
            return scores.masked_fill(others, -torch.inf), scores.argmax(-1) != self._end
        if 0 < n <= length:
            grams = written.unfold(-1, n, 1)  # [rows, beams, start, n]
            again = (grams[..., :-1] == written[..., None, length - n + 1 :]).all(-1)
            scores.scatter_add_(-1, grams[..., -1], torch.where(again, -torch.inf, 0.0))
        if length < self._min_tokens:
            scores[..., self._end] = -torch.inf
        return scores, written.new_zeros(written.shape[:2], dtype=torch.bool)
