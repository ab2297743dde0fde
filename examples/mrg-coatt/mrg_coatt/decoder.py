"""The plugin: the word LSTM under the sentence LSTM, as one next-token distribution for mrg's search."""

from typing import Annotated, NamedTuple

import torch
from pydantic import Field, PositiveInt
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, logsigmoid

from mrg.sdk import Memories, MrgError, Setup, Targets, TokenDecoder
from mrg_coatt.sentences import Plan, SentenceLstm


class _State(NamedTuple):
    memories: Memories
    plan: Plan
    """The beams of a study share it, as it does not depend on their words."""
    sentence: Tensor
    """The sentence that each hypothesis is in, [batch, beams]; -1 before the first."""
    word: Tensor
    """The word LSTM's h and c, [batch, beams, 2, width]."""


class HierarchicalLstm(TokenDecoder):
    """The hierarchical LSTM with co-attention (Jing, Xie and Xing, ACL 2018), over the memories that it reads.

    width: of both LSTMs, the word embeddings and the attention.
    dropout: of the word embeddings and of the word LSTM's output. Not in the paper.
    sentence_ends: a token that ends with one of these characters ends a sentence.
    """

    losses = ("stop", "attention")
    ends_sentence: Tensor

    def __init__(
        self,
        setup: Setup,
        *,
        width: PositiveInt = 512,
        dropout: Annotated[float, Field(ge=0, lt=1)] = 0.0,
        sentence_ends: str = ".!?。！？",
    ) -> None:
        super().__init__()
        if not setup.inputs:
            raise MrgError("It must read at least one memory.")
        self.vocabulary = vocabulary = setup.vocabulary
        ends = [vocabulary.decode([token]).endswith(tuple(sentence_ends)) for token in range(vocabulary.size)]
        if not any(ends):
            raise MrgError(f"No training report has any of '{sentence_ends}'. Set sentence_ends to what ends theirs.")
        self.register_buffer("ends_sentence", torch.tensor(ends), persistent=False)
        self.sentence_lstm = SentenceLstm(setup.inputs, width)
        self.embedding = nn.Embedding(vocabulary.size, width)
        self.word_lstm = nn.LSTM(width, width, batch_first=True)
        self.dropout = nn.Dropout(dropout)
        self.w_out = nn.Linear(width, vocabulary.size)

    def _sentences(self, tokens: Tensor) -> tuple[Tensor, Tensor]:
        """Say whether the word after each token opens a sentence, and the number of its sentence: [batch, time]."""
        opens = self.ends_sentence[tokens]
        opens[:, 0] = True
        return opens, opens.cumsum(1) - 1

    def _embed(self, tokens: Tensor, opens: Tensor) -> Tensor:
        return self.dropout(self.embedding(tokens.masked_fill(opens, self.vocabulary.start)))

    def _next_token(self, h_word: Tensor, plan: Plan, opens: Tensor, sentence: Tensor) -> Tensor:
        """Return log-probabilities. After a full sentence `end` has p_stop, and the next one's words share the rest."""
        logits = self.w_out(self.dropout(h_word)).float()
        stop = plan.stop.gather(1, (sentence - 1).clamp(min=0)).unsqueeze(-1).float()
        is_end = torch.arange(logits.shape[-1], device=logits.device) == self.vocabulary.end
        between = (opens & (sentence > 0)).unsqueeze(-1)
        words = logits.masked_fill(between & is_end, -torch.inf).log_softmax(-1)
        return torch.where(between, torch.where(is_end, logsigmoid(stop), logsigmoid(-stop) + words), words)

    def forward(self, memories: Memories, tokens: Tensor) -> Tensor:
        opens, sentence = self._sentences(tokens)
        plan = self.sentence_lstm(memories, int(sentence.max()) + 1)
        # The word LSTM takes each sentence of the batch as a row of its own: its topic vector, START, then its words.
        t = plan.t[opens.nonzero()[:, 0], sentence[opens]]  # [rows, width]
        lengths = (opens.flatten().cumsum(0) - 1).bincount()
        filled = torch.arange(int(lengths.max()), device=tokens.device) < lengths.unsqueeze(1)  # [rows, word]
        words = self._embed(tokens, opens).flatten(0, 1)
        rows = words.new_zeros(*filled.shape, words.shape[-1]).index_put((filled,), words)
        h_word, _ = self.word_lstm(torch.cat([t.unsqueeze(1), rows], dim=1))
        return self._next_token(h_word[:, 1:][filled].unflatten(0, tokens.shape), plan, opens, sentence)

    def compute_losses(self, memories: Memories, targets: Targets) -> dict[str, Tensor]:
        """Return ℓ_sent as `stop` and ℓ_reg as `attention`, each summed over a report and averaged over the batch."""
        is_end = targets.mask & (targets.tokens == self.vocabulary.end)
        ends = self.ends_sentence[targets.tokens].long()
        last = ((ends.cumsum(1) - ends) * (targets.mask & ~is_end)).amax(1, keepdim=True)  # [batch, 1]
        plan = self.sentence_lstm(memories, int(last.max()) + 1)
        s = torch.arange(plan.stop.shape[1], device=last.device)
        # Where the length limit cut a report, it is not known whether its last sentence here is the last.
        known = (s < last) | ((s == last) & is_end.any(1, keepdim=True))
        stop = binary_cross_entropy_with_logits(plan.stop, (s == last).to(plan.stop.dtype), reduction="none")
        mask = torch.cat([memories[name].flat()[1] for name in self.sentence_lstm.names], dim=1)
        unattended = 1 - (plan.alpha * (s <= last).unsqueeze(-1)).sum(1)  # [batch, positions]
        return {"stop": (stop * known).sum(1).mean(), "attention": (unattended.square() * mask).sum(1).mean()}

    def show(self, memories: Memories, tokens: Tensor) -> Memories:
        """Give each word the attention of its sentence."""
        names, (_, sentence) = self.sentence_lstm.names, self._sentences(tokens)
        alpha = self.sentence_lstm(memories, int(sentence.max()) + 1).alpha.take_along_dim(sentence.unsqueeze(-1), 1)
        parts = alpha.split([memories[name].mask.shape[1:].numel() for name in names], dim=-1)
        return {name: memories[name].attention(part) for name, part in zip(names, parts, strict=True)}

    def start(self, memories: Memories, beams: int) -> _State:
        plan = self.sentence_lstm(memories, 1)
        batch, _, width = plan.t.shape
        sentence = torch.full((batch, beams), -1, device=plan.t.device)
        return _State(memories, plan, sentence, plan.t.new_zeros(batch, beams, 2, width))

    def _advance(self, x: Tensor, word: Tensor) -> Tensor:
        """Take one step of the word LSTM, on inputs [rows, width] and states [rows, 2, width]."""
        h, c = word.transpose(0, 1).contiguous().split(1)
        return torch.cat(self.word_lstm(x.unsqueeze(1), (h, c))[1]).transpose(0, 1).to(word.dtype)

    def step(self, state: _State, tokens: Tensor) -> tuple[Tensor, _State]:
        opens = self.ends_sentence[tokens] | (state.sentence < 0)
        sentence, plan, word = state.sentence + opens, state.plan, state.word
        if opens.any():
            plan = self.sentence_lstm(state.memories, int(sentence.max()) + 1, plan)
            t = plan.t[opens.nonzero()[:, 0], sentence[opens]]
            word = word.index_put((opens,), self._advance(t, torch.zeros_like(word[opens])))
        word = self._advance(self._embed(tokens, opens).flatten(0, 1), word.flatten(0, 1)).unflatten(0, tokens.shape)
        return self._next_token(word[:, :, 0], plan, opens, sentence), _State(state.memories, plan, sentence, word)

    def select(self, state: _State, parents: Tensor, studies: Tensor | None) -> _State:
        memories, plan = state.memories, state.plan
        if studies is None:
            studies = torch.arange(len(parents), device=parents.device)
        else:
            memories = {name: memory.rows(studies) for name, memory in memories.items()}
            plan = Plan(*(each[studies] for each in plan))
        beams = studies.unsqueeze(1), parents
        return _State(memories, plan, state.sentence[beams], state.word[beams])
