"""Co-attention and the sentence LSTM, which plan a report from the memories alone and never see its words."""

from collections.abc import Mapping
from typing import NamedTuple

import torch
from torch import Tensor, nn

from mrg.sdk import Memories, Memory, Shape


class Attention(nn.Module):
    """Soft attention over one memory: α_n ∝ exp(W_att tanh(W x_n + W_h h_sent))."""

    def __init__(self, features: int, width: int) -> None:
        super().__init__()
        self.w = nn.Linear(features, width)
        self.w_h = nn.Linear(width, width, bias=False)
        self.w_att = nn.Linear(width, 1, bias=False)

    def forward(self, memory: Memory, h_sent: Tensor) -> tuple[Tensor, Tensor]:
        """Return the attended vector [batch, features] and α [batch, positions]. An empty memory gives zeros."""
        x, mask = memory.flat()
        scores = self.w_att(torch.tanh(self.w(x) + self.w_h(h_sent).unsqueeze(1))).squeeze(-1)
        alpha = scores.masked_fill(~mask, torch.finfo(scores.dtype).min).softmax(-1) * mask
        return (alpha.unsqueeze(-1) * x).sum(1), alpha


class Plan(NamedTuple):
    """The sentence LSTM's results for the sentences so far, and its state after them."""

    t: Tensor
    """The topic vectors, [batch, sentence, width]."""
    stop: Tensor
    """The logit of each sentence being the last, [batch, sentence]."""
    alpha: Tensor
    """[batch, sentence, positions], over the memories laid end to end."""
    h_sent: Tensor
    c_sent: Tensor


class SentenceLstm(nn.Module):
    """Turns one joint context vector for each sentence into its topic vector and its stop control."""

    def __init__(self, inputs: Mapping[str, Shape], width: int) -> None:
        super().__init__()
        self.names, self.width = list(inputs), width
        self.attentions = nn.ModuleList(Attention(shape.width, width) for shape in inputs.values())
        self.w_fc = nn.Linear(sum(shape.width for shape in inputs.values()), width)
        self.lstm = nn.LSTMCell(width, width)
        self.w_t_h, self.w_t_ctx = nn.Linear(width, width), nn.Linear(width, width, bias=False)
        self.w_stop_previous, self.w_stop_current = nn.Linear(width, width, bias=False), nn.Linear(width, width)
        self.w_stop = nn.Linear(width, 1)

    def forward(self, memories: Memories, sentences: int, plan: Plan | None = None) -> Plan:
        """Begin a plan or continue `plan`, until it has at least so many sentences."""
        if plan is None:
            values = memories[self.names[0]].values
            positions = sum(memories[name].mask.shape[1:].numel() for name in self.names)
            sizes = (0, self.width), (0,), (0, positions), (self.width,), (self.width,)
            plan = Plan(*(values.new_zeros(len(values), *size) for size in sizes))
        while plan.t.shape[1] < sentences:
            plan = self._add_sentence(memories, plan)
        return plan

    def _add_sentence(self, memories: Memories, plan: Plan) -> Plan:
        pairs = zip(self.names, self.attentions, strict=True)
        attended, alphas = zip(*(attention(memories[name], plan.h_sent) for name, attention in pairs), strict=True)
        ctx = self.w_fc(torch.cat(attended, dim=-1))  # W_fc [v_att; a_att]
        h_sent, c_sent = self.lstm(ctx, (plan.h_sent, plan.c_sent))
        t = torch.tanh(self.w_t_h(h_sent) + self.w_t_ctx(ctx))
        stop = self.w_stop(torch.tanh(self.w_stop_previous(plan.h_sent) + self.w_stop_current(h_sent)))
        return Plan(
            torch.cat([plan.t, t.unsqueeze(1)], dim=1),
            torch.cat([plan.stop, stop], dim=1),
            torch.cat([plan.alpha, torch.cat(alphas, dim=-1).unsqueeze(1)], dim=1),
            h_sent,
            c_sent,
        )
