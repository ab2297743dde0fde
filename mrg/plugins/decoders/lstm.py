"""DeltaNet's decoder (Wu et al., COLING 2022, sections 3.2 to 3.4)."""

from typing import NamedTuple, cast

import torch
from pydantic import PositiveInt
from torch import Tensor, nn

from mrg.plugins.layers import Attention, Dropout, Keys, beam_rows
from mrg.sdk import Memories, Setup, TokenDecoder


class _State(NamedTuple):
    keys: list[Keys]
    vectors: list[Tensor]
    """The pooled memories, each [batch, 1, width]."""
    recurrent: tuple[Tensor, Tensor] | None
    """The LSTM's h and c, each [1, batch × beams, width]. None is zero."""


class LstmDecoder(TokenDecoder):
    """A one-layer LSTM whose state attends to each memory separately, and joins the results at the output layer.

    A memory that was pooled to one vector joins the output layer as it is, as in the paper's Ic and Rc ablations.
    """

    def __init__(
        self, setup: Setup, *, width: PositiveInt = 512, heads: PositiveInt = 8, dropout: Dropout = 0.5
    ) -> None:
        super().__init__()
        self.vocabulary = setup.vocabulary
        self.attended = [name for name, shape in setup.inputs.items() if shape.axes]
        self.joined = [name for name, shape in setup.inputs.items() if not shape.axes]
        self.embedding = nn.Embedding(self.vocabulary.size, width)
        self.lstm = nn.LSTM(width, width, batch_first=True)
        attentions = nn.ModuleList(Attention(width, setup.inputs[name].width, heads) for name in self.attended)
        self.attentions = cast(list[Attention], attentions)
        self.dropout = nn.Dropout(dropout)
        features = width * (1 + len(self.attended)) + sum(setup.inputs[name].width for name in self.joined)
        self.w_p = nn.Linear(features, self.vocabulary.size, bias=False)

    def start(self, memories: Memories, beams: int) -> _State:
        keys = [mha.project(*memories[name].flat()) for mha, name in zip(self.attentions, self.attended, strict=True)]
        vectors = [(memories[name].values * memories[name].mask.unsqueeze(-1)).unsqueeze(1) for name in self.joined]
        return _State(keys, vectors, None)

    def _logits(self, h: Tensor, state: _State) -> Tensor:
        """Predict the next word from `h` [batch, time or beams, width]. Each vector queries the memories alone."""
        attended = [mha(h, keys) for mha, keys in zip(self.attentions, state.keys, strict=True)]  # Eqs. 3, 8, 9, 18, 19
        vectors = [vector.expand(-1, h.shape[1], -1) for vector in state.vectors]
        return self.w_p(self.dropout(torch.cat([h, *attended, *vectors], dim=-1)))  # Eqs. 4, 10 and 20

    def forward(self, memories: Memories, tokens: Tensor) -> Tensor:
        h, _ = self.lstm(self.embedding(tokens))  # Eq. 2
        return self._logits(h, self.start(memories, 1))

    def show(self, memories: Memories, tokens: Tensor) -> Memories:
        """Return the attention to each memory, averaged over heads: the paper's Figure 2."""
        h, _ = self.lstm(self.embedding(tokens))
        attending = zip(self.attended, self.attentions, self.start(memories, 1).keys, strict=True)
        return {name: memories[name].attention(mha.weights(h, keys)) for name, mha, keys in attending}

    def step(self, state: _State, tokens: Tensor) -> tuple[Tensor, _State]:
        h, recurrent = self.lstm(self.embedding(tokens.reshape(-1, 1)), state.recurrent)
        return self._logits(h.reshape(*tokens.shape, -1), state), state._replace(recurrent=recurrent)

    def select(self, state: _State, parents: Tensor, studies: Tensor | None) -> _State:
        assert state.recurrent is not None
        rows = beam_rows(parents, studies)
        h, c = (part[:, rows] for part in state.recurrent)
        if studies is None:
            return state._replace(recurrent=(h, c))
        return _State([keys.rows(studies) for keys in state.keys], [v[studies] for v in state.vectors], (h, c))
