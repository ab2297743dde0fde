"""DeltaNet's encoder of prior reports."""

from typing import Annotated

import torch
from pydantic import Field, PositiveInt
from torch import Tensor, nn

from mrg.plugins.layers import Dropout, WordEncoder
from mrg.sdk import Memory, Setup, Shape


class BiLstmEncoder(WordEncoder):
    """T_c = BiLSTM(R_c), along each text (DeltaNet, Eqs. 6 and 12).

    width: of the word embeddings and of the output, half for each direction.
    """

    def __init__(
        self,
        setup: Setup,
        *,
        width: Annotated[int, Field(gt=0, multiple_of=2)] = 512,
        layers: PositiveInt = 2,
        dropout: Dropout = 0.0,
    ) -> None:
        super().__init__(setup)
        self.embedding = nn.Embedding(setup.vocabulary.size, width)
        self.dropout = nn.Dropout(dropout)
        self.forwards, self.backwards = (
            nn.ModuleList(nn.LSTM(width, width // 2, batch_first=True) for _ in range(layers)) for _ in range(2)
        )
        self.output = Shape(width, ("token",))

    def forward(self, ids: Tensor, mask: Tensor) -> Memory:
        # Reversing each text within its own length keeps padding behind it in both directions. Packed sequences
        # would do the same, but they lose the fused CPU kernel, and need the lengths on the host.
        position = torch.arange(ids.shape[1], device=ids.device)
        mirror = torch.where(mask, mask.sum(1, keepdim=True) - 1 - position, position).unsqueeze(-1)
        states = self.embedding(ids)  # [texts, token, width]
        for forwards, backwards in zip(self.forwards, self.backwards, strict=True):
            states = self.dropout(states)
            behind = backwards(states.gather(1, mirror.expand_as(states)))[0]
            states = torch.cat([forwards(states)[0], behind.gather(1, mirror.expand_as(behind))], dim=-1)
        return Memory(states, mask, ("token",))
