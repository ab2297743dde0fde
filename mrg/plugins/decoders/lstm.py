"""DeltaNet's decoder (Wu et al., COLING 2022, sections 3.2 to 3.4)."""

from typing import NamedTuple, cast

import torch
from pydantic import PositiveInt
from torch import Tensor, nn

from mrg.plugins.layers import Attention, Dropout, FastDropout, Keys, UnpaddedKeys
from mrg.sdk import Memories, Setup, TokenDecoder


class _State(NamedTuple):
    keys: list[Keys | UnpaddedKeys]
    vectors: list[Tensor]
    """The pooled memories, each [batch, 1, width]."""
    recurrent: tuple[Tensor, Tensor] | None
    """The LSTM's h and c, each [batch, beams, width]. None is zero."""


class LstmDecoder(TokenDecoder):
    """A one-layer LSTM whose state attends to each memory separately, and joins the results at the output layer.

    A memory that was pooled to one vector joins the output layer as it is, as in the paper's Ic and Rc ablations.

    feed: also add such vectors to each word's embedding, so that the state knows them. Not in the paper.
    """

    varies_beams = True
    trains_in_bf16 = True

    def __init__(
        self,
        setup: Setup,
        *,
        width: PositiveInt = 512,
        heads: PositiveInt = 8,
        dropout: Dropout = 0.5,
        feed: bool = False,
    ) -> None:
        super().__init__()
        self.vocabulary = setup.vocabulary
        self.attended = [name for name, shape in setup.inputs.items() if shape.axes]
        self.joined = [name for name, shape in setup.inputs.items() if not shape.axes]
        self.embedding = nn.Embedding(self.vocabulary.size, width)
        self.lstm = nn.LSTM(width, width, batch_first=True)
        attentions = nn.ModuleList(Attention(width, setup.inputs[name].width, heads) for name in self.attended)
        self.attentions = cast(list[Attention], attentions)
        self.dropout = FastDropout(dropout)
        pooled = sum(setup.inputs[name].width for name in self.joined)
        self.w_p = nn.Linear(width * (1 + len(self.attended)) + pooled, self.vocabulary.size, bias=False)
        self.feed = nn.Linear(pooled, width, bias=False) if feed and pooled else None

    def start(self, memories: Memories, beams: int) -> _State:
        attending = zip(self.attended, self.attentions, strict=True)
        keys = [mha.project_unpadded(*memories[name].flat()) for name, mha in attending]
        vectors = [(memories[name].values * memories[name].mask.unsqueeze(-1)).unsqueeze(1) for name in self.joined]
        return _State(keys, vectors, None)

    def _embedded(self, tokens: Tensor, state: _State) -> Tensor:
        """Embed tokens [batch, time or beams] as the LSTM's input."""
        words = self.embedding(tokens)
        return words if self.feed is None else words + self.feed(torch.cat(state.vectors, dim=-1))

    def _logits(self, h: Tensor, state: _State) -> Tensor:
        """Predict the next word from `h` [batch, time or beams, width]. Each vector queries the memories alone."""
        attended = [mha(h, keys) for mha, keys in zip(self.attentions, state.keys, strict=True)]  # Eqs. 3, 8, 9, 18, 19
        vectors = [vector.expand(-1, h.shape[1], -1) for vector in state.vectors]
        return self.w_p(self.dropout(torch.cat([h, *attended, *vectors], dim=-1)))  # Eqs. 4, 10 and 20

    def forward(self, memories: Memories, tokens: Tensor) -> Tensor:
        state = self.start(memories, 1)
        h, _ = self.lstm(self._embedded(tokens, state))  # Eq. 2
        return self._logits(h, state)

    def show(self, memories: Memories, tokens: Tensor) -> Memories:
        """Return the attention to each memory, averaged over heads: the paper's Figure 2."""
        h, _ = self.lstm(self._embedded(tokens, self.start(memories, 1)))
        return {
            name: memories[name].attention(mha.weights(h, mha.project(*memories[name].flat())))
            for name, mha in zip(self.attended, self.attentions, strict=True)
        }

    def step(self, state: _State, tokens: Tensor) -> tuple[Tensor, _State]:
        before = state.recurrent and tuple(part.view(1, tokens.numel(), -1) for part in state.recurrent)
        _, after = self.lstm(self._embedded(tokens, state).flatten(0, 1).unsqueeze(1), before)
        h, c = (part.view(*tokens.shape, -1) for part in after)
        return self._logits(h, state), state._replace(recurrent=(h, c))

    def select(self, state: _State, parents: Tensor, studies: Tensor | None) -> _State:
        assert state.recurrent is not None
        kept = torch.arange(len(parents), device=parents.device) if studies is None else studies
        h, c = (part[kept.unsqueeze(1), parents] for part in state.recurrent)
        if studies is None:
            return state._replace(recurrent=(h, c))
        return _State([keys.rows(studies) for keys in state.keys], [v[studies] for v in state.vectors], (h, c))
