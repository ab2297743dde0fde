"""The three-module model's text encoder, which its classifier and its interpreter each have a copy of."""

import math
from typing import cast

import torch
from torch import Tensor, nn

from mrg.plugins.layers import FastDropout
from mrg.sdk import MrgError


class WordEmbedding(nn.Module):
    """Words and their positions, embedded as by Vaswani et al."""

    def __init__(self, words: int, width: int, dropout: float) -> None:
        super().__init__()
        self.table = nn.Parameter(torch.randn(words, width) / math.sqrt(width))
        self.dropout = FastDropout(dropout)

    def forward(self, words: Tensor, positions: Tensor) -> Tensor:
        """Embed ids [batch, time], or probabilities [batch, time, words], which weigh the table (Eq. 12)."""
        width = self.table.shape[1]
        vectors = words @ self.table if words.is_floating_point() else nn.functional.embedding(words, self.table)
        column = torch.arange(width, device=words.device)
        angles = positions.unsqueeze(-1) * 10000 ** (-(column - column % 2) / width) + column % 2 * (math.pi / 2)
        return self.dropout(vectors * math.sqrt(width) + angles.sin())


class _EncoderLayer(nn.TransformerEncoderLayer):
    """PyTorch's post-norm layer, with `FastDropout`. Drawing its own dropout takes a third of a step on a CPU."""

    def __init__(self, width: int, heads: int, feed_forward: int, dropout: float) -> None:
        super().__init__(width, heads, feed_forward, dropout, batch_first=True)
        self.dropout = self.dropout1 = self.dropout2 = FastDropout(dropout)

    def encode(self, h: Tensor, mask: Tensor) -> Tensor:
        """Transform `h` [batch, time, width], attending only within its `mask`."""
        if not (self.training and self.dropout.p and h.is_cpu):
            return self(h, src_key_padding_mask=~mask)
        # No fused attention has dropout on a CPU, so nothing is lost by writing it out.
        mha = self.self_attn
        projected = nn.functional.linear(h, mha.in_proj_weight, mha.in_proj_bias)
        q, k, v = projected.unflatten(-1, (3, mha.num_heads, -1)).permute(2, 0, 3, 1, 4)  # [batch, head, time, d_k]
        scores = (q * mha.head_dim**-0.5) @ k.mT
        scores += torch.where(mask, 0, torch.finfo(scores.dtype).min).to(scores.dtype)[:, None, None]
        attended = (self.dropout(scores.softmax(-1)) @ v).transpose(1, 2).flatten(2)
        h = self.norm1(h + self.dropout(mha.out_proj(attended)))
        return self.norm2(h + self.dropout(self.linear2(self.dropout(self.linear1(h).relu()))))


class TextTransformer(nn.Module):
    """A transformer encoder over words: h_i = Encoder(w_i | w_1, ..., w_l) (Eq. 1)."""

    def __init__(self, words: int, width: int, layers: int, heads: int, feed_forward: int, dropout: float) -> None:
        super().__init__()
        if width % heads:
            raise MrgError(f"The width, {width}, must be a multiple of the number of heads, {heads}.")
        self.embedding = WordEmbedding(words, width, dropout)
        stack = nn.ModuleList(_EncoderLayer(width, heads, feed_forward, dropout) for _ in range(layers))
        self.layers = cast(list[_EncoderLayer], stack)

    def forward(self, words: Tensor, mask: Tensor) -> Tensor:
        """Encode words, as `WordEmbedding` takes them, with a mask [batch, time]. Returns [batch, time, width]."""
        h = self.embedding(words, torch.arange(mask.shape[1], device=mask.device))
        for layer in self.layers:
            h = layer.encode(h, mask)
        return h


def summarise(q: Tensor, h: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
    """Pool a text by topic, as Softmax(QHᵀ)H (Eqs. 2 and 13).

    Returns [batch, topic, width], and the weights [batch, topic, token]. An empty text gives zero.
    """
    scores = q @ h.transpose(1, 2)
    scores = scores.masked_fill(~mask.unsqueeze(1), torch.finfo(scores.dtype).min)
    weights = scores.softmax(-1) * mask.unsqueeze(1)
    return weights @ h, weights
