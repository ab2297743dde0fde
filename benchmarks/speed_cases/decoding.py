"""The shared search. The end token is barred, so that both sides write the same number of tokens."""

import torch
from torch import Tensor

from mrg.core.contracts.components import Memories, Setup, TokenDecoder
from mrg.core.contracts.memory import Memory, Shape
from mrg.core.generation.beam_search import beam_search
from mrg.core.generation.logits import LogitsProcessor
from mrg.plugins.decoders.hub import HubLanguageModel
from mrg.plugins.decoders.transformer import TransformerDecoder
from speed_cases.common import BATCH, TOKENS, Result, compared, in_turns, ours, seconds, vocabulary


class _Recomputing(TokenDecoder):
    """The same network, with the contract's default `step`: a full pass for every token."""

    def __init__(self, inner: TokenDecoder) -> None:
        super().__init__()
        self.inner, self.vocabulary = inner, inner.vocabulary

    def forward(self, memories: Memories, tokens: Tensor) -> Tensor:
        return self.inner(memories, tokens)


def _search(decoder: TokenDecoder, memory: Memory, beams: int, tokens: int, repeats: int = 1) -> list[list[int]]:
    limits = LogitsProcessor(decoder.vocabulary, memory.values.device, max_tokens=tokens, min_tokens=tokens)
    for _ in range(repeats):
        found = beam_search(decoder, {"memory": memory}, BATCH, limits, beams=beams, length_penalty=1.0)
        assert all(len(best.tokens) == tokens for (best,) in found)
    return [list(best.tokens) for (best,) in found]


def _given(positions: int, device: torch.device) -> tuple[Setup, Memory]:
    setup = Setup(vocabulary(), {"memory": Shape(256, ("topic",), positions)})
    return setup, Memory.full(torch.randn(BATCH, positions, 256, device=device), ("topic",))


def decode_cached(device: torch.device) -> Result:
    """Time greedy decoding with the transformer's cache against a full pass for every token."""
    setup, memory = _given(114, device)
    decoder = TransformerDecoder(setup, width=256, layers=12, heads=1, feed_forward=256).to(device).eval()
    _, peak = ours(lambda: _search(decoder, memory, 1, 80), device)
    repeats = 5  # One search is too short to time well.
    time, baseline = in_turns(
        lambda: seconds(lambda: _search(decoder, memory, 1, 80, repeats), device),
        lambda: seconds(lambda: _search(_Recomputing(decoder), memory, 1, 80), device),
        rounds=3,
    )
    return compared(repeats * BATCH / time, BATCH / baseline, "reports/s", peak)


@torch.no_grad()
def search_vs_transformers(device: torch.device) -> Result:
    """Time our beam search against transformers' `generate`. Both get one view's 49 patches as a prefix."""
    setup, memory = _given(49, device)
    decoder = HubLanguageModel(setup, name="distilbert/distilgpt2", tune="frozen").to(device).eval()

    def theirs(tokens: int, beams: int = 3) -> list[list[int]]:
        prefix = decoder._inputs({"memory": memory}, None)
        written = decoder.model.generate(
            inputs_embeds=prefix["inputs_embeds"],
            attention_mask=prefix["attention_mask"],
            num_beams=beams,
            do_sample=False,
            min_new_tokens=tokens,
            max_new_tokens=tokens,
            pad_token_id=decoder.vocabulary.pad,
        )
        assert written.shape == (BATCH, tokens)
        return written.tolist()

    _, peak = ours(lambda: _search(decoder, memory, 3, TOKENS), device)
    # Greedily, as the two beam searches end differently: ours takes one more step, for the end token.
    assert _search(decoder, memory, 1, 8) == theirs(8, beams=1), "The drafts differ."
    time, baseline = in_turns(
        lambda: seconds(lambda: _search(decoder, memory, 3, TOKENS), device),
        lambda: seconds(lambda: theirs(TOKENS), device),
        rounds=2,
    )
    return compared(BATCH / time, BATCH / baseline, "reports/s", peak)
