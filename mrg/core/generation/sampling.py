"""Temperature and nucleus (top-p) sampling from a token decoder."""

import torch
from torch import Tensor

from mrg.core.contracts.components import Memories, TokenDecoder
from mrg.core.generation.logits import Hypothesis, LogitsProcessor

_CHECK_EVERY = 4
"""The number of tokens between checks for finished studies, each of which makes the host wait for a GPU."""


def fixed_noise(batch: int, samples: int, limits: LogitsProcessor) -> Tensor:
    """Make seeded uniform noise for `sample_hypotheses`, stratified over the samples at each token.

    It is the same for every study and on every device, so a draft is repeatable and independent of its batch.
    """
    order, within = torch.rand(2, limits.max_tokens + 1, samples, generator=torch.Generator().manual_seed(0))
    return ((order.argsort(-1) + within) / samples).to(limits.device).unsqueeze(1).expand(-1, batch, -1)


def _draw(scores: Tensor, noise: Tensor, temperature: float, top_p: float) -> Tensor:
    """Pick a token from each distribution by inverting its cumulative probabilities at `noise`."""
    probabilities = (scores / temperature).softmax(-1)
    if top_p < 1:
        ranked, order = probabilities.sort(descending=True, stable=True)
        probabilities = probabilities.scatter(-1, order, ranked.masked_fill(ranked.cumsum(-1) - ranked >= top_p, 0))
    below = probabilities.cumsum(-1)
    # The floor keeps a noise of zero from picking a first token that has no probability.
    point = noise.clamp(min=1e-7).unsqueeze(-1) * below[..., -1:]
    return torch.searchsorted(below, point).squeeze(-1).clamp(max=scores.shape[-1] - 1)


@torch.no_grad()
def sample_hypotheses(
    decoder: TokenDecoder,
    memories: Memories,
    noise: Tensor,
    limits: LogitsProcessor,
    *,
    temperature: float = 1.0,
    top_p: float = 1.0,
    length_penalty: float = 1.0,
) -> list[list[Hypothesis]]:
    """Sample a hypothesis for each column of the uniform `noise` [max_tokens + 1, batch, samples], scored as a beam."""
    end, (_, batch, samples) = decoder.vocabulary.end, noise.shape
    state = decoder.start(memories, samples)
    studies = torch.arange(batch, device=limits.device)  # Those with a sample that is still growing.
    last = studies.new_full((batch, samples), decoder.vocabulary.start)
    written, totals = last.new_full((batch, samples, len(noise)), end), noise.new_zeros(batch, samples)
    truncated = torch.zeros_like(last, dtype=torch.bool)
    ended = torch.zeros_like(truncated)
    for length, uniform in enumerate(noise):
        logits, state = decoder.step(state, last)
        scores, cut = limits.apply(logits, written[studies, :, :length])
        last = written[studies, :, length] = _draw(scores, uniform[studies], temperature, top_p).masked_fill(ended, end)
        totals[studies] += scores.gather(-1, last.unsqueeze(-1)).squeeze(-1).masked_fill(ended, 0)
        truncated[studies] |= cut & ~ended
        ended = ended | (last == end)
        if length % _CHECK_EVERY == 0 and len(going := (~ended).any(1).nonzero().squeeze(1)) < len(studies):
            if len(going) == 0:
                break
            state = decoder.select(state, torch.arange(samples, device=limits.device).expand(len(going), -1), going)
            studies, last, ended = studies[going], last[going], ended[going]
    totals = totals / ((written != end).sum(-1) + 1) ** length_penalty
    return [
        [
            Hypothesis(ids[: ids.index(end)], score, cut)
            for ids, score, cut in zip(*row, strict=True)
            if score > -torch.inf
        ]
        for row in zip(written.tolist(), totals.tolist(), truncated.tolist(), strict=True)
    ]
