"""The interpretation module (Nguyen et al., EMNLP 2021, section 3.3)."""

from typing import Literal

import torch
from pydantic import PositiveInt
from torch import Tensor, nn

from mrg.plugins.layers import Dropout
from mrg.plugins.transformer import TextTransformer, summarise
from mrg.sdk import Interpreter, Setup


class TransformerInterpreter(Interpreter):
    """Reads a report with a transformer, queries it by topic, and classifies each topic's state.

    It has its own word table, Q and S, so that it can be trained first, frozen, and paired with any decoder.

    states: 2 (absent, present) or 4 (negative, positive, uncertain, unmentioned).
    """

    def __init__(
        self,
        setup: Setup,
        *,
        width: PositiveInt = 256,
        layers: PositiveInt = 1,
        heads: PositiveInt = 8,
        feed_forward: PositiveInt = 256,
        dropout: Dropout = 0.1,
        states: Literal[2, 4] = 2,
    ) -> None:
        super().__init__()
        self.transformer = TextTransformer(setup.vocabulary.size, width, layers, heads, feed_forward, dropout)
        self.q = nn.Parameter(torch.randn(len(setup.topics), width) * width**-0.5)
        self.s = nn.Parameter(torch.randn(states, width) * width**-0.5)

    def forward(self, words: Tensor, mask: Tensor) -> Tensor:
        h = self.transformer(words, mask)  # Eqs. 12 and 1: [batch, time, width]
        d_txt, _ = summarise(self.q, h, mask)  # Eq. 13: [batch, topic, width]
        return d_txt @ self.s.T  # Eq. 14, before its softmax
