"""Layers that the built-in components share: dropout, word encoding, attention, joining memories, reordering beams."""

from collections.abc import Mapping, Sequence
from typing import Annotated, NamedTuple

import torch
from pydantic import Field
from torch import Tensor, nn
from torch.nn.functional import scaled_dot_product_attention

from mrg.sdk import Memories, MrgError, Setup, Shape, TextEncoder

Dropout = Annotated[float, Field(ge=0, lt=1)]

_LEAST_PADDING = 32
"""The padded positions of a mean study from which attending study by study is faster on a CPU."""


class FastDropout(nn.Dropout):
    """Dropout that on a CPU cuts four 16-bit draws from each random number. PyTorch's spends one on each element."""

    def forward(self, values: Tensor) -> Tensor:
        if not (self.training and self.p and values.is_cpu):
            return super().forward(values)
        count, dropped = values.numel(), int(self.p * 2**16)
        draws = torch.empty((count + 3) // 4, dtype=torch.int64).random_(-(2**63), None).view(torch.int16)
        kept = draws[:count].view(values.shape).ge_(dropped - 2**15)
        return values * kept.to(values.dtype).mul_(2**16 / (2**16 - dropped))


def beam_rows(parents: Tensor, studies: Tensor | None) -> Tensor:
    """Convert the arguments of `TokenDecoder.select` to row indices of a state laid out [batch × beams, ...]."""
    kept = torch.arange(len(parents), device=parents.device) if studies is None else studies
    return (kept.unsqueeze(1) * parents.shape[1] + parents).flatten()


def attention_weights(queries: Tensor, keys: Tensor, allowed: Tensor) -> Tensor:
    """Compute attention weights, averaged over heads: [batch, queries, positions]. The fused kernel returns none."""
    scores = queries @ keys.mT * keys.shape[-1] ** -0.5
    return scores.masked_fill(~allowed.unsqueeze(1), torch.finfo(scores.dtype).min).softmax(-1).mean(1) * allowed


class WordEncoder(TextEncoder):
    """The base of the text encoders that learn embeddings of the run's own vocabulary."""

    needs_training = True

    def __init__(self, setup: Setup) -> None:
        super().__init__()
        self.vocabulary = setup.vocabulary

    def prepare(self, text: str) -> Tensor:
        return torch.tensor([*self.vocabulary.encode(text), self.vocabulary.end])

    def spell(self, ids: Sequence[int]) -> str:
        return self.vocabulary.decode(ids)


class Keys(NamedTuple):
    """A memory projected for attention, once for a whole draft and for all of its beams."""

    keys: Tensor
    values: Tensor
    """Both [batch, heads, positions, width / heads]."""
    mask: Tensor
    """[batch, positions]"""

    def rows(self, index: Tensor) -> "Keys":
        """Select rows of the batch."""
        return Keys(self.keys[index], self.values[index], self.mask[index])


class UnpaddedKeys(NamedTuple):
    """`Keys` for a CPU, where padding costs as much as content, and reading a mask waits for nothing."""

    studies: list[tuple[Tensor, Tensor]]
    """Each study's keys and values, [1, heads, its positions, width / heads]. An empty memory has one position."""
    mask: Tensor
    """That of the padded memory, [batch, positions]."""

    def rows(self, index: Tensor) -> "UnpaddedKeys":
        """Select rows of the batch."""
        return UnpaddedKeys([self.studies[row] for row in index.tolist()], self.mask[index])


def _for_attention(vectors: Tensor) -> Tensor:
    """Undo autocast on a CPU, whose fused attention takes twice as long in bf16 as in fp32."""
    return vectors.float() if vectors.is_cpu and torch.is_autocast_enabled("cpu") else vectors


class Attention(nn.Module):
    """Multi-head attention, MHA(query, memory, memory), of Vaswani et al. An empty memory gives zero."""

    def __init__(self, width: int, memory_width: int, heads: int) -> None:
        super().__init__()
        if width % heads:
            raise MrgError(f"The width, {width}, must be a multiple of the number of heads, {heads}.")
        self.heads = heads
        self.query = nn.Linear(width, width)
        self.key_value = nn.Linear(memory_width, 2 * width)
        self.out = nn.Linear(width, width)

    def split(self, vectors: Tensor) -> Tensor:
        """Split [batch, positions, width] into heads: [batch, heads, positions, width / heads]."""
        return vectors.unflatten(-1, (self.heads, -1)).transpose(1, 2)

    def project(self, values: Tensor, mask: Tensor) -> Keys:
        """Project a memory [batch, positions, memory width] to keys and values."""
        keys, values = _for_attention(self.key_value(values)).chunk(2, dim=-1)
        return Keys(self.split(keys).contiguous(), self.split(values).contiguous(), mask)

    def project_unpadded(self, values: Tensor, mask: Tensor) -> Keys | UnpaddedKeys:
        """Project a memory for `forward` only, leaving out its padding where that is faster."""
        if not mask.is_cpu or (~mask).sum() < _LEAST_PADDING * len(mask):
            return self.project(values, mask)
        kept = mask.clone()
        kept[:, 0] |= ~mask.any(-1)
        content = values.flatten(0, 1).index_select(0, kept.flatten().nonzero().squeeze(1))
        projected = _for_attention(self.key_value(content)).unflatten(-1, (2, 1, self.heads, -1))
        studies = (own.movedim(0, -2).contiguous().unbind() for own in projected.split(kept.sum(1).tolist()))
        return UnpaddedKeys([(keys, values) for keys, values in studies], mask)

    def weights(self, queries: Tensor, memory: Keys) -> Tensor:
        """Return the attention of queries [batch, queries, width] to a memory: [batch, queries, positions]."""
        return attention_weights(self.split(self.query(queries)), memory.keys, memory.mask.unsqueeze(1))

    def forward(self, queries: Tensor, memory: Keys | UnpaddedKeys) -> Tensor:
        """Attend from queries [batch, queries, width] to a memory. The result has the queries' shape."""
        # A softmax over nothing is NaN on some devices, so an empty memory is attended to, and then discarded.
        filled, q = memory.mask.any(-1, keepdim=True), self.split(_for_attention(self.query(queries)))
        with torch.autocast("cpu", enabled=False):
            if isinstance(memory, Keys):
                allowed = (memory.mask | ~filled)[:, None, None]
                attended = scaled_dot_product_attention(q, memory.keys, memory.values, allowed)
            else:
                studies = zip(q.split(1), memory.studies, strict=True)
                attended = torch.cat([scaled_dot_product_attention(own, *keys) for own, keys in studies])
        result = self.out(attended.transpose(1, 2).flatten(2))
        return result if filled.is_cpu and filled.all() else result * filled.unsqueeze(-1)


class MemoryConcat(nn.Module):
    """Concatenates memories into one sequence. Each has its own projection to `width`, which tells them apart."""

    def __init__(self, inputs: Mapping[str, Shape], width: int, always_project: bool = False) -> None:
        super().__init__()
        if not inputs:
            raise MrgError("It must read at least one memory.")
        self.names = list(inputs)
        fits = not always_project and [shape.width for shape in inputs.values()] == [width]
        self.projections = nn.ModuleList(nn.Identity() if fits else nn.Linear(s.width, width) for s in inputs.values())

    def forward(self, memories: Memories) -> tuple[Tensor, Tensor]:
        """Return the concatenated values [batch, positions, width] and their mask."""
        values, masks = zip(*(memories[name].flat() for name in self.names), strict=True)
        projected = [projection(vectors) for projection, vectors in zip(self.projections, values, strict=True)]
        return torch.cat(projected, dim=1), torch.cat(masks, dim=1)

    def attention(self, memories: Memories, weights: Tensor) -> Memories:
        """Split weights [batch, word, positions], over a sequence that begins with the memories, by memory."""
        sizes = [memories[name].mask[0].numel() for name in self.names]
        parts = weights[..., : sum(sizes)].split(sizes, dim=-1)
        return {name: memories[name].attention(part) for name, part in zip(self.names, parts, strict=True)}
