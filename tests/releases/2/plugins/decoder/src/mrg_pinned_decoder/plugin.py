"""A decoder: memories and the tokens so far in, the next token's logits out. mrg supplies the loss and the search.

Only `forward` is needed. To draft faster, also override `start`, `step` and `select`, which let the search keep a
state. To write whole reports by other means, subclass `TextDecoder`.
"""

import torch
from mrg.sdk import Memories, Memory, Setup, TokenDecoder
from pydantic import PositiveInt
from torch import Tensor, nn


def attend(queries: Tensor, memory: Memory) -> Tensor:
    """Queries [batch, time, the memory's width] to weighted means of the memory. An empty memory gives zero."""
    values, mask = memory.flat()  # [batch, positions, width]
    values = values.masked_fill(~mask.unsqueeze(-1), 0)
    scores = queries @ values.transpose(1, 2) * values.shape[-1] ** -0.5  # [batch, time, positions]
    # Not minus infinity, which would give NaN where everything is masked.
    return scores.masked_fill(~mask.unsqueeze(1), torch.finfo(scores.dtype).min).softmax(-1) @ values


class PinnedDecoder(TokenDecoder):
    """A GRU that attends to each memory."""

    def __init__(self, setup: Setup, *, width: PositiveInt = 64) -> None:
        super().__init__()
        self.vocabulary = setup.vocabulary
        # A recipe may wire in any number of memories, of any widths.
        self.names = list(setup.inputs)
        widths = [shape.width for shape in setup.inputs.values()]
        self.embedding = nn.Embedding(self.vocabulary.size, width)
        self.gru = nn.GRU(width, width, batch_first=True)
        self.queries = nn.ModuleList(nn.Linear(width, each) for each in widths)
        self.mix = nn.Linear(width + sum(widths), width)
        self.words = nn.Linear(width, self.vocabulary.size)

    def forward(self, memories: Memories, tokens: Tensor) -> Tensor:
        states, _ = self.gru(self.embedding(tokens))  # [batch, time, width]
        read = [attend(query(states), memories[name]) for query, name in zip(self.queries, self.names, strict=True)]
        return self.words(self.mix(torch.cat([states, *read], dim=-1)).relu())  # [batch, time, vocabulary]
