"""DeltaNet's encoder of prior reports."""

from typing import Annotated

import torch
from pydantic import Field, PositiveInt
from torch import Tensor, nn

from mrg.plugins.layers import Dropout, FastDropout, WordEncoder
from mrg.sdk import Memory, Setup, Shape

_STRETCH = 64
"""The number of tokens after which the texts that have ended leave the batch, on a CPU."""


def _run(lstm: nn.Module, states: Tensor, order: Tensor, mask: Tensor) -> Tensor:
    """Run an LSTM along texts [texts, token, width], reading each in its `order`, [texts, token].

    Each result is at the place of its input. On a CPU, most of the padding is skipped.
    """
    rows = order + mask.shape[1] * torch.arange(len(mask), device=mask.device).unsqueeze(1)
    stretches = [rows]
    if mask.is_cpu:
        lengths, longest_first = mask.sum(1).sort(descending=True, stable=True)
        begins = range(0, max(1, int(lengths[0])), _STRETCH)
        stretches = [rows[longest_first[: max(1, int((lengths > at).sum()))], at : at + _STRETCH] for at in begins]
    # By token and then by text, as the kernels take them.
    read = torch.cat([stretch.T.flatten() for stretch in stretches])
    inputs = states.flatten(0, 1).index_select(0, read).split([stretch.numel() for stretch in stretches])
    results: list[Tensor] = []
    recurrent: tuple[Tensor, ...] | None = None
    for stretch, x in zip(stretches, inputs, strict=True):
        going = recurrent and tuple(part[:, : len(stretch)] for part in recurrent)
        h, recurrent = lstm(x.unflatten(0, stretch.T.shape), going)
        results.append(h.flatten(0, 1))
    return h.new_zeros(mask.numel(), h.shape[-1]).index_copy_(0, read, torch.cat(results)).unflatten(0, mask.shape)


class BiLstmEncoder(WordEncoder):
    """T_c = BiLSTM(R_c), along each text (DeltaNet, Eqs. 6 and 12).

    width: of the word embeddings and of the output, half for each direction.
    """

    trains_in_bf16 = True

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
        self.dropout = FastDropout(dropout)
        self.forwards, self.backwards = (
            nn.ModuleList(nn.LSTM(width, width // 2) for _ in range(layers)) for _ in range(2)
        )
        self.output = Shape(width, ("token",))

    def forward(self, ids: Tensor, mask: Tensor) -> Memory:
        # Reversing each text within its own length keeps padding behind it in both directions. Packed sequences
        # would do the same, but they lose the fused CPU kernel, and need the lengths on the host.
        position = torch.arange(ids.shape[1], device=ids.device)
        mirror = torch.where(mask, mask.sum(1, keepdim=True) - 1 - position, position)
        states = self.embedding(ids)  # [texts, token, width]
        for forwards, backwards in zip(self.forwards, self.backwards, strict=True):
            states = self.dropout(states)
            states = torch.cat([_run(forwards, states, position, mask), _run(backwards, states, mirror, mask)], dim=-1)
        return Memory(states, mask, ("token",))
