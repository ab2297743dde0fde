import numpy as np
import pytest
import torch

from mrg.core.generation.logits import LogitsProcessor
from mrg.core.generation.mixture import Mixture
from mrg.core.generation.sampling import fixed_noise, sample_hypotheses
from mrg.core.generation.shared_prefixes import SharedPrefixes
from mrg.plugins.decoders.lstm import LstmDecoder
from mrg.plugins.decoders.transformer import TransformerDecoder
from mrg.plugins.rerankers.ngram_cache import NgramCache
from mrg.sdk import Shape
from tests.support import memory, setup

CPU, SAMPLES = torch.device("cpu"), 12


@pytest.mark.parametrize("kind", [LstmDecoder, TransformerDecoder])
def test_the_same_samples_are_drawn_from_fewer_beams(kind, monkeypatch):
    options = {"layers": 1} if kind is TransformerDecoder else {}
    decoder = kind(setup({"text": Shape(6, ("token",))}), width=8, heads=2, **options).eval()
    memories, words = {"text": memory(["token"], 3, 90, 6, holes=[(0, slice(5, None)), 2])}, decoder.vocabulary
    reports = [[(np.array([words.start, *torch.randint(4, 7, (n,)), words.end]), 1.0)] for n in (2, 9, 5)]
    mixture = Mixture([(decoder, memories, 0.5), (NgramCache(words, reports, CPU), {}, 0.5)])
    limits, widths, step = LogitsProcessor(words, CPU, 30), [], decoder.step
    noise = fixed_noise(3, SAMPLES, limits)
    apart = sample_hypotheses(mixture, {}, noise, limits, temperature=0.5)
    monkeypatch.setattr(decoder, "step", lambda state, tokens: widths.append(tokens.shape[1]) or step(state, tokens))
    shared = sample_hypotheses(SharedPrefixes(mixture), {}, noise, limits, temperature=0.5)
    assert mixture.varies_beams and widths[0] == 1 and 1 < max(widths) < SAMPLES
    for found, expected in zip(shared, apart, strict=True):
        assert [(each.tokens, each.truncated) for each in found] == [(each.tokens, each.truncated) for each in expected]
        assert [each.score for each in found] == pytest.approx([each.score for each in expected], abs=1e-5)
