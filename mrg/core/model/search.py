"""The one batched beam search, over any token decoder's cached state."""

from dataclasses import dataclass

import torch

from mrg.core.contracts.components import Memories, TokenDecoder


@dataclass(frozen=True)
class Hypothesis:
    tokens: list[int]
    score: float
    truncated: bool
    """Whether the length limit ended it."""


@torch.no_grad()
def beam_search(
    decoder: TokenDecoder,
    memories: Memories,
    batch: int,
    device: torch.device,
    *,
    beams: int,
    max_tokens: int,
    length_penalty: float,
    look_every: int | None = None,
) -> list[Hypothesis]:
    """The best hypothesis of each study, of 1 to `max_tokens` tokens. With one beam it is greedy decoding.

    A hypothesis scores its log-probability, its end included, over its length to the power `length_penalty`.
    A study leaves the batch once no hypothesis still growing could overtake its best. Finding that out makes the
    host wait for a GPU, so it is done every `look_every` tokens, which does not change the result. By default
    that is every token on a CPU, and every eighth elsewhere.
    """
    look_every = look_every or (1 if device.type == "cpu" else 8)
    vocabulary = decoder.vocabulary
    end = vocabulary.end
    banned = torch.tensor([token for token in vocabulary.special if token != end], dtype=torch.long, device=device)
    state = decoder.start(memories, beams)

    studies = torch.arange(batch, device=device)  # Which study each row still in the search belongs to.
    last = torch.full((batch, beams), vocabulary.start, device=device)
    written = last.new_zeros(batch, beams, 0)
    totals = torch.full((batch, beams), -torch.inf, device=device)
    totals[:, 0] = 0  # The beams begin alike, so only one may grow.
    best_score = torch.full((batch,), -torch.inf, device=device)
    best = last.new_full((batch, max_tokens + 1), end)
    best_cut = torch.zeros(batch, dtype=torch.bool, device=device)

    for length in range(1, max_tokens + 2):
        logits, state = decoder.step(state, last)
        scores = logits.float().log_softmax(-1).index_fill_(-1, banned, -torch.inf)  # [rows, beams, vocabulary]
        cut = torch.zeros_like(last, dtype=torch.bool)
        if length == 1:
            scores[..., end] = -torch.inf
        elif length > max_tokens:
            cut = scores.argmax(-1) != end
            scores = scores.masked_fill(torch.arange(scores.shape[-1], device=device) != end, -torch.inf)
        totals, picks = (totals.unsqueeze(-1) + scores).flatten(1).topk(beams)
        parents, last = picks // scores.shape[-1], picks % scores.shape[-1]
        written = torch.cat([written.take_along_dim(parents.unsqueeze(-1), 1), last.unsqueeze(-1)], -1)

        ended = last == end
        score, beam = (totals / length**length_penalty).masked_fill(~ended, -torch.inf).max(1)
        rows = torch.arange(len(studies), device=device)
        better = score > best_score[studies]
        best_score[studies] = torch.where(better, score, best_score[studies])
        best[studies, :length] = torch.where(better.unsqueeze(1), written[rows, beam], best[studies, :length])
        best_cut[studies] = torch.where(better, cut[rows, parents[rows, beam]], best_cut[studies])

        totals = totals.masked_fill(ended, -torch.inf)
        going = rows
        if length % look_every == 0:
            # A total only falls, so the most it can score is itself spread over the greatest length.
            going = (totals.amax(1) / (max_tokens + 1) ** length_penalty > best_score[studies]).nonzero().squeeze(1)
        if len(going) == 0:
            break
        if len(going) < len(studies):
            studies, last, written, totals = studies[going], last[going], written[going], totals[going]
            state = decoder.select(state, parents[going], going)
        elif beams > 1:
            state = decoder.select(state, parents, None)

    return [
        Hypothesis(tokens[: tokens.index(end)], score, truncated)
        for tokens, score, truncated in zip(best.tolist(), best_score.tolist(), best_cut.tolist(), strict=True)
    ]
