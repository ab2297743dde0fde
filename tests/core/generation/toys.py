"""Decoders small enough that every text's probability can be worked out."""

import itertools
from types import SimpleNamespace

import torch

from mrg.core.generation.logits import LogitsProcessor
from mrg.plugins.decoders.lstm import LstmDecoder
from mrg.sdk import Setup, Shape, TokenDecoder
from tests.support import memory

WORDS, START, END = (3, 4, 5), 1, 2
TOY = SimpleNamespace(size=6, pad=0, start=START, end=END, special=(0, 1, 2))


class Constant(TokenDecoder):
    """The same probabilities of the end and the three words at every step."""

    def __init__(self, *probabilities):
        super().__init__()
        self.vocabulary, self.logits = TOY, torch.tensor([0, 0, *probabilities]).log()

    def forward(self, memories, tokens):
        return self.logits.expand(*tokens.shape, -1)


def toy(seed):
    torch.manual_seed(seed)
    decoder = LstmDecoder(Setup(TOY, {"m": Shape(4, ("patch",))}), width=8, heads=2).eval()
    decoder.w_p.weight.data *= 12
    return decoder, {"m": memory(["patch"], 4, 2, 4)}


def one(memories, study):
    return {"m": memories["m"].rows(torch.tensor([study]))}


def limits(*settings, **named):
    return LogitsProcessor(TOY, torch.device("cpu"), *settings, **named)


def texts(longest):
    return [words for n in range(1, longest + 1) for words in itertools.product(WORDS, repeat=n)]


@torch.no_grad()
def steps(decoder, memories, words):
    """The probabilities before each word and after the last, [words + 1, vocabulary], with no cache."""
    return decoder(memories, torch.tensor([[START, *words]]))[0].softmax(-1)


def score(probabilities, words, penalty=1.0):
    return probabilities[range(len(words) + 1), [*words, END]].log().sum().item() / (len(words) + 1) ** penalty
