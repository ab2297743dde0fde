"""The three-module model's encoder of the clinical history."""

from pydantic import PositiveInt
from torch import Tensor

from mrg.plugins.layers import Dropout, WordEncoder
from mrg.plugins.transformer import TextTransformer
from mrg.sdk import Memory, Setup, Shape


class TransformerEncoder(WordEncoder):
    """H, a transformer's states along a text (three-module model, Eq. 1). The `disease` fusion queries it by topic."""

    def __init__(
        self,
        setup: Setup,
        *,
        width: PositiveInt = 256,
        layers: PositiveInt = 1,
        heads: PositiveInt = 8,
        feed_forward: PositiveInt = 256,
        dropout: Dropout = 0.1,
    ) -> None:
        super().__init__(setup)
        self.transformer = TextTransformer(setup.vocabulary.size, width, layers, heads, feed_forward, dropout)
        self.output = Shape(width, ("token",))

    def forward(self, ids: Tensor, mask: Tensor) -> Memory:
        return Memory(self.transformer(ids, mask), mask, ("token",))
