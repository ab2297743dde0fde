"""The three-module model's text encoder, which its classifier and its interpreter each have a copy of."""

import math

import torch
from torch import Tensor, nn

from mrg.sdk import MrgError


class WordEmbedding(nn.Module):
    """Words and their positions, embedded as by Vaswani et al."""

    def __init__(self, words: int, width: int, dropout: float) -> None:
        super().__init__()
        self.table = nn.Parameter(torch.randn(words, width) / math.sqrt(width))
        self.dropout = nn.Dropout(dropout)

    def forward(self, words: Tensor, positions: Tensor) -> Tensor:
        """Embed ids [batch, time], or probabilities [batch, time, words], which weigh the table (Eq. 12)."""
        width = self.table.shape[1]
        vectors = words @ self.table if words.is_floating_point() else nn.functional.embedding(words, self.table)
        column = torch.arange(width, device=words.device)
        angles = positions.unsqueeze(-1) * 10000 ** (-(column - column % 2) / width) + column % 2 * (math.pi / 2)
        return self.dropout(vectors * math.sqrt(width) + angles.sin())


class TextTransformer(nn.Module):
    """A transformer encoder over words: h_i = Encoder(w_i | w_1, ..., w_l) (Eq. 1)."""

    def __init__(self, words: int, width: int, layers: int, heads: int, feed_forward: int, dropout: float) -> None:
        super().__init__()
        if width % heads:
            raise MrgError(f"The width, {width}, must be a multiple of the number of heads, {heads}.")
        self.embedding = WordEmbedding(words, width, dropout)
        self.layers = nn.ModuleList(
            nn.TransformerEncoderLayer(width, heads, feed_forward, dropout, batch_first=True) for _ in range(layers)
        )

    def forward(self, words: Tensor, mask: Tensor) -> Tensor:
        """Encode words, as `WordEmbedding` takes them, with a mask [batch, time]. Returns [batch, time, width]."""
        h = self.embedding(words, torch.arange(mask.shape[1], device=mask.device))
        for layer in self.layers:
            h = layer(h, src_key_padding_mask=~mask)
        return h


def summarise(q: Tensor, h: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
    """Pool a text by topic, as Softmax(QHᵀ)H (Eqs. 2 and 13).

    Returns [batch, topic, width], and the weights [batch, topic, token]. An empty text gives zero.
    """
    scores = q @ h.transpose(1, 2)
    scores = scores.masked_fill(~mask.unsqueeze(1), torch.finfo(scores.dtype).min)
    weights = scores.softmax(-1) * mask.unsqueeze(1)
    return weights @ h, weights
