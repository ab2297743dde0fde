"""Batched beam search, over any token decoder's cached state."""

import torch

from mrg.core.contracts.components import Memories, TokenDecoder
from mrg.core.generation.logits import Hypothesis, LogitsProcessor


@torch.no_grad()
def beam_search(
    decoder: TokenDecoder,
    memories: Memories,
    batch: int,
    limits: LogitsProcessor,
    *,
    beams: int,
    length_penalty: float,
    keep: int = 1,
    look_every: int | None = None,
) -> list[list[Hypothesis]]:
    """Find the `keep` best hypotheses of each study, best first. With one beam it is greedy decoding.

    A hypothesis scores its log-probability, its end included, over its length to the power `length_penalty`.
    A study leaves the batch once no hypothesis still growing could overtake those kept. Finding that out makes the
    host wait for a GPU, so it is done every `look_every` tokens, which does not change the result. By default
    that is every token on a CPU, and every eighth elsewhere.
    """
    device, longest, end = limits.device, limits.max_tokens + 1, decoder.vocabulary.end
    look_every = look_every or (1 if device.type == "cpu" else 8)
    state = decoder.start(memories, beams)

    studies = torch.arange(batch, device=device)  # Which study each row still in the search belongs to.
    last = torch.full((batch, beams), decoder.vocabulary.start, device=device)
    written = last.new_zeros(batch, beams, 0)
    totals = torch.full((batch, beams), -torch.inf, device=device)
    totals[:, 0] = 0  # The beams begin alike, so only one may grow.
    best_score = torch.full((batch, keep), -torch.inf, device=device)
    best = last.new_full((batch, keep, longest), end)
    best_cut = torch.zeros(batch, keep, dtype=torch.bool, device=device)

    for length in range(1, longest + 1):
        logits, state = decoder.step(state, last)
        scores, cut = limits.apply(logits, written)
        totals, picks = (totals.unsqueeze(-1) + scores).flatten(1).topk(beams)
        parents, last = picks // scores.shape[-1], picks % scores.shape[-1]
        written = torch.cat([written.take_along_dim(parents.unsqueeze(-1), 1), last.unsqueeze(-1)], -1)

        ended = last == end
        finished = (totals / length**length_penalty).masked_fill(~ended, -torch.inf)
        ranked, order = torch.cat([best_score[studies], finished], 1).sort(descending=True, stable=True)
        best_score[studies], order = ranked[:, :keep], order[:, :keep]
        both = torch.cat([best[studies, :, :length], written], 1)
        best[studies, :, :length] = both.take_along_dim(order.unsqueeze(-1), 1)
        best_cut[studies] = torch.cat([best_cut[studies], cut.gather(1, parents)], 1).gather(1, order)

        totals = totals.masked_fill(ended, -torch.inf)
        going = torch.arange(len(studies), device=device)
        if length % look_every == 0:
            # A total only falls, so the most it can score is itself spread over the greatest length.
            going = (totals.amax(1) / longest**length_penalty > best_score[studies, -1]).nonzero().squeeze(1)
        if len(going) == 0:
            break
        if len(going) < len(studies):
            studies, last, written, totals = studies[going], last[going], written[going], totals[going]
            state = decoder.select(state, parents[going], going)
        elif beams > 1:
            state = decoder.select(state, parents, None)

    return [
        [
            Hypothesis(ids[: ids.index(end)], score, cut)
            for ids, score, cut in zip(*kept, strict=True)
            if score > -torch.inf
        ]
        for kept in zip(best.tolist(), best_score.tolist(), best_cut.tolist(), strict=True)
    ]
