"""The generation module (Nguyen et al., EMNLP 2021, section 3.2)."""

from dataclasses import dataclass
from typing import Literal, cast

import torch
from pydantic import PositiveInt
from torch import Tensor, nn
from torch.nn.functional import pad, scaled_dot_product_attention

from mrg.plugins.decoders.joining import Joiner
from mrg.plugins.layers import Attention, Dropout, Keys
from mrg.plugins.transformer import WordEmbedding
from mrg.sdk import Memories, Setup, TokenDecoder

_SPARE = 32
"""When the cache is full, room is made for this many more steps."""


@dataclass
class _State:
    """All the beams of a study write into one sequence, after its prefix, and a mask gives each its own ancestry.

    The prefix is thus stored once, and reordering beams copies no keys or values.
    """

    cache: list[Tensor]
    """For each layer, keys and values: [2, batch, heads, room, width / heads]."""
    visible: Tensor
    """[batch, beams, positions written]"""
    cross: list[Keys | None]
    time: int = 0


class _Layer(nn.Module):
    def __init__(self, width: int, heads: int, feed_forward: int, dropout: float, cross: bool) -> None:
        super().__init__()
        self.attention = Attention(width, width, heads)
        self.cross = Attention(width, width, heads) if cross else None
        self.feed_forward = nn.Sequential(nn.Linear(width, feed_forward), nn.ReLU(), nn.Linear(feed_forward, width))
        self.norms = nn.ModuleList(nn.LayerNorm(width) for _ in range(2 + cross))
        self.dropout = nn.Dropout(dropout)

    def keys_and_values(self, x: Tensor) -> Tensor:
        return self.attention.key_value(x).unflatten(-1, (2, self.attention.heads, -1)).permute(2, 0, 3, 1, 4)

    def forward(self, x: Tensor, seen: Tensor, visible: Tensor, cross: Keys | None) -> Tensor:
        """`x` [batch, queries, width] attends to the keys and values `seen`, where `visible` allows."""
        queries = self.attention.split(self.attention.query(x))
        attended = self.attention.join(scaled_dot_product_attention(queries, seen[0], seen[1], visible.unsqueeze(1)))
        x = self.norms[0](x + self.dropout(attended))
        if self.cross is not None:
            x = self.norms[1](x + self.dropout(self.cross(x, cross)))
        return self.norms[-1](x + self.dropout(self.feed_forward(x)))


class TransformerDecoder(TokenDecoder):
    """A masked transformer whose output layer is its word embeddings.

    memory: 'prefix' puts the memories before the words, as the paper does; their positions attend to each other,
        and to no word. 'cross' reads them by cross-attention, which is cheaper for long memories.
    """

    def __init__(
        self,
        setup: Setup,
        *,
        width: PositiveInt = 256,
        layers: PositiveInt = 12,
        heads: PositiveInt = 1,
        feed_forward: PositiveInt = 256,
        dropout: Dropout = 0.1,
        memory: Literal["prefix", "cross"] = "prefix",
    ) -> None:
        super().__init__()
        self.vocabulary = setup.vocabulary
        self.joiner = Joiner(setup.inputs, width)
        self.embedding = WordEmbedding(self.vocabulary.size, width, dropout)
        stack = nn.ModuleList(_Layer(width, heads, feed_forward, dropout, memory == "cross") for _ in range(layers))
        self.layers = cast(list[_Layer], stack)

    def start(self, memories: Memories, beams: int) -> _State:
        d, mask = self.joiner(memories)  # [batch, positions, width]
        cross = [layer.cross.project(d, mask) if layer.cross else None for layer in self.layers]
        if self.layers[0].cross:
            d, mask = d[:, :0], mask[:, :0]
        # Padding sees itself, so that no softmax is over nothing. Nothing else sees it.
        visible = mask.unsqueeze(1) | torch.eye(mask.shape[1], dtype=torch.bool, device=mask.device)
        cache = []
        for layer in self.layers:
            cache.append(layer.keys_and_values(d))
            if d.shape[1] and layer is not self.layers[-1]:
                d = layer(d, cache[-1], visible, None)
        return _State(cache, mask.unsqueeze(1).expand(-1, beams, -1), cross)

    def forward(self, memories: Memories, tokens: Tensor) -> Tensor:
        batch, length = tokens.shape
        state = self.start(memories, length)
        time = torch.arange(length, device=tokens.device)
        visible = torch.cat([state.visible, (time.unsqueeze(1) >= time).expand(batch, -1, -1)], dim=-1)
        h = self.embedding(tokens, time)
        for layer, prefix, cross in zip(self.layers, state.cache, state.cross, strict=True):
            h = layer(h, torch.cat([prefix, layer.keys_and_values(h)], dim=3), visible, cross)  # Eq. 9
        return h @ self.embedding.table.T  # Eq. 10, before its softmax

    def step(self, state: _State, tokens: Tensor) -> tuple[Tensor, _State]:
        batch, beams = tokens.shape
        begin, cache = state.visible.shape[-1], state.cache
        end = begin + beams
        if end > cache[0].shape[3]:
            cache = [pad(each, (0, 0, 0, _SPARE * beams)).contiguous() for each in cache]
        own = torch.eye(beams, dtype=torch.bool, device=tokens.device).expand(batch, -1, -1)
        visible = torch.cat([state.visible, own], dim=-1)
        h = self.embedding(tokens, tokens.new_full((1,), state.time))
        for layer, seen, cross in zip(self.layers, cache, state.cross, strict=True):
            seen[..., begin:end, :] = layer.keys_and_values(h)
            h = layer(h, seen[..., :end, :], visible, cross)
        return h @ self.embedding.table.T, _State(cache, visible, state.cross, state.time + 1)

    def select(self, state: _State, parents: Tensor, studies: Tensor | None) -> _State:
        cache, visible, cross = state.cache, state.visible, state.cross
        if studies is not None:
            cache, visible = [each[:, studies] for each in cache], visible[studies]
            cross = [keys.rows(studies) if keys else None for keys in cross]
        return _State(cache, visible.take_along_dim(parents.unsqueeze(-1), dim=1), cross, state.time)
