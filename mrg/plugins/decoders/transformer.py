"""The generation module (Nguyen et al., EMNLP 2021, section 3.2).

The paper does not say how positions are encoded. Here words have sinusoidal ones, and the prefix has none.
"""

from dataclasses import dataclass, replace
from typing import Literal, NamedTuple, cast

import torch
from pydantic import PositiveInt
from torch import Tensor, nn
from torch.nn.functional import linear, scaled_dot_product_attention

from mrg.plugins.layers import Attention, Dropout, FastDropout, Keys, MemoryConcat, attention_weights
from mrg.plugins.transformer import WordEmbedding
from mrg.sdk import Memories, Setup, TokenDecoder

_SPARE_STEPS = 48
"""The number of steps by which a full cache grows."""


class _Projections(NamedTuple):
    """The weights and biases of self-attention's query and output projections."""

    query: tuple[Tensor, Tensor]
    out: tuple[Tensor, Tensor]


@dataclass(frozen=True)
class _State:
    """The key-value cache of a search.

    All the beams of a study write into one sequence, after its prefix, and a mask gives each its own ancestry.
    The prefix is thus stored once, and reordering beams copies no keys or values.
    """

    cache: list[Tensor]
    """For each layer, what `_Layer.keys_and_values` gave, with room for more positions."""
    visible: Tensor
    """Which cached positions each beam may attend to: [batch, beams, positions written]."""
    cross: list[Keys | None]
    projections: list[_Projections]
    time: int = 0


def _bias(visible: Tensor, like: Tensor) -> Tensor:
    """Convert a boolean mask to an additive one, which attention would otherwise do again in every layer."""
    return like.new_zeros(visible.shape).masked_fill_(~visible, -torch.inf).unsqueeze(1)


def _grow(cache: Tensor, used: int, capacity: int) -> Tensor:
    larger = cache.new_empty(*cache.shape[:3], capacity, cache.shape[4])
    larger[..., :used, :] = cache[..., :used, :]
    return larger


class _Layer(nn.Module):
    """A post-norm transformer layer: self-attention, optional cross-attention, and a feed-forward network.

    With one head, as in the paper, a position's input serves as both its key and its value.
    The key projection then folds into the query's, and the value projection into the output's. The result is the
    same from a third fewer products and half the cache, and reading the cache is what limits a step.
    """

    def __init__(self, width: int, heads: int, feed_forward: int, dropout: float, cross: bool) -> None:
        super().__init__()
        self.attention = Attention(width, width, heads)
        self.cross = Attention(width, width, heads) if cross else None
        self.feed_forward = nn.Sequential(
            nn.Linear(width, feed_forward), nn.ReLU(inplace=True), nn.Linear(feed_forward, width)
        )
        self.norms = nn.ModuleList(nn.LayerNorm(width) for _ in range(2 + cross))
        self.dropout = FastDropout(dropout)

    def projections(self) -> _Projections:
        query, both, out = self.attention.query, self.attention.key_value, self.attention.out
        if self.attention.heads > 1:
            return _Projections((query.weight, query.bias), (out.weight, out.bias))
        # The keys' bias adds the same to all the scores of a query, so the softmax does not see it.
        (key, value), value_bias = both.weight.chunk(2), both.bias.chunk(2)[1]
        # Both products are laid out by input, in which order a CPU applies them to a few rows sooner.
        return _Projections(((query.weight.T @ key).T, query.bias @ key), ((value.T @ out.weight.T).T, out(value_bias)))

    def keys_and_values(self, x: Tensor) -> Tensor:
        """Project `x` for the cache: [2, or 1 if keys and values are the same, batch, heads, positions, head width]."""
        if self.attention.heads == 1:
            return x[None, :, None]
        return self.attention.key_value(x).unflatten(-1, (2, self.attention.heads, -1)).permute(2, 0, 3, 1, 4)

    def forward(
        self,
        x: Tensor,
        seen: Tensor,
        bias: Tensor,
        projections: _Projections,
        cross: Keys | None,
        weights: list[Tensor] | None = None,
    ) -> Tensor:
        """Let `x` [batch, queries, width] attend to the keys and values `seen`, where `bias` is zero.

        To `weights` it adds those of the attention that reads the memories, [batch, queries, positions].
        """
        queries = self.attention.split(linear(x, *projections.query))
        attended = scaled_dot_product_attention(queries, seen[0], seen[-1], bias)
        x = self.norms[0](x + self.dropout(linear(attended.transpose(1, 2).flatten(2), *projections.out)))
        if weights is not None:
            visible = bias.squeeze(1) == 0
            weights.append(
                self.cross.weights(x, cross) if self.cross and cross else attention_weights(queries, seen[0], visible)
            )
        if self.cross is not None:
            x = self.norms[1](x + self.dropout(self.cross(x, cross)))
        return self.norms[-1](x + self.dropout(self.feed_forward(x)))


class TransformerDecoder(TokenDecoder):
    """A masked transformer whose output layer is its word embeddings.

    memory: 'prefix' puts the memories before the words, as the paper does; their positions attend to each other,
        and to no word. 'cross' reads them by cross-attention, which is cheaper for long memories.
    """

    varies_beams = True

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
        self.joiner = MemoryConcat(setup.inputs, width)
        self.embedding = WordEmbedding(self.vocabulary.size, width, dropout)
        stack = nn.ModuleList(_Layer(width, heads, feed_forward, dropout, memory == "cross") for _ in range(layers))
        self.layers = cast(list[_Layer], stack)

    def start(self, memories: Memories, beams: int) -> _State:
        d, mask = self.joiner(memories)  # [batch, positions, width]
        cross = [layer.cross.project(d, mask) if layer.cross else None for layer in self.layers]
        if self.layers[0].cross:
            d, mask = d[:, :0], mask[:, :0]
        # Padding sees itself, so that no softmax is over nothing. Nothing else sees it.
        bias = _bias(mask.unsqueeze(1) | torch.eye(mask.shape[1], dtype=torch.bool, device=mask.device), d)
        cache, projections = [], [layer.projections() for layer in self.layers]
        for layer, projected in zip(self.layers, projections, strict=True):
            cache.append(layer.keys_and_values(d))
            if d.shape[1] and layer is not self.layers[-1]:
                d = layer(d, cache[-1], bias, projected, None)
        return _State(cache, mask.unsqueeze(1).expand(-1, beams, -1), cross, projections)

    def _states(self, memories: Memories, tokens: Tensor, weights: list[Tensor] | None = None) -> Tensor:
        batch, length = tokens.shape
        state = self.start(memories, length)
        time = torch.arange(length, device=tokens.device)
        visible = torch.cat([state.visible, (time.unsqueeze(1) >= time).expand(batch, -1, -1)], dim=-1)
        h = self.embedding(tokens, time)
        bias = _bias(visible, h)
        for layer, prefix, projections, cross in zip(
            self.layers, state.cache, state.projections, state.cross, strict=True
        ):
            h = layer(
                h, torch.cat([prefix, layer.keys_and_values(h)], dim=3), bias, projections, cross, weights
            )  # Eq. 9
        return h

    def forward(self, memories: Memories, tokens: Tensor) -> Tensor:
        return self._states(memories, tokens) @ self.embedding.table.T  # Eq. 10, before its softmax

    def show(self, memories: Memories, tokens: Tensor) -> Memories:
        """Return the attention to each memory, averaged over layers and heads."""
        weights: list[Tensor] = []
        self._states(memories, tokens, weights)
        return self.joiner.attention(memories, torch.stack(weights).mean(0))

    def step(self, state: _State, tokens: Tensor) -> tuple[Tensor, _State]:
        batch, beams = tokens.shape
        begin, cache = state.visible.shape[-1], state.cache
        end = begin + beams
        if end > cache[0].shape[3]:
            cache = [_grow(cached, begin, begin + _SPARE_STEPS * beams) for cached in cache]
        same_beam = torch.eye(beams, dtype=torch.bool, device=tokens.device).expand(batch, -1, -1)
        visible = torch.cat([state.visible, same_beam], dim=-1)
        h = self.embedding(tokens, tokens.new_full((1,), state.time))
        bias = _bias(visible, h)
        for layer, seen, projections, cross in zip(self.layers, cache, state.projections, state.cross, strict=True):
            seen[..., begin:end, :] = layer.keys_and_values(h)
            h = layer(h, seen[..., :end, :], bias, projections, cross)
        return h @ self.embedding.table.T, replace(state, cache=cache, visible=visible, time=state.time + 1)

    def select(self, state: _State, parents: Tensor, studies: Tensor | None) -> _State:
        cache, visible, cross = state.cache, state.visible, state.cross
        if studies is not None:
            cache, visible = [cached[:, studies] for cached in cache], visible[studies]
            cross = [keys.rows(studies) if keys else None for keys in cross]
        return replace(state, cache=cache, visible=visible.take_along_dim(parents.unsqueeze(-1), dim=1), cross=cross)
