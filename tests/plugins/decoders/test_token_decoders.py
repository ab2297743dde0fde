"""What the built-in token decoders do beyond the conformance kit, which lets a decoder ignore some memories."""

import pytest
import torch

from mrg.core.registry.discovery import installed
from mrg.sdk import Shape, TokenDecoder
from tests.support import memory, setup

SHAPES = {"image": Shape(5, ("patch",), 4), "text": Shape(6, ("prior", "token")), "pooled": Shape(3, ())}
DECODERS = [
    plugin
    for plugin in installed().of_kind("decoder")
    if plugin.distribution == "mrg-toolkit" and issubclass(plugin.load(), TokenDecoder) and plugin.name != "hub-vlm"
]
"""A vision-language model reads no memory."""


@pytest.mark.parametrize("plugin", DECODERS, ids=lambda plugin: plugin.name)
def test_it_reads_every_memory_that_is_not_empty(plugin, tiny_hub):
    options = {"name": tiny_hub["gpt2"]} if "name" in plugin.trial else plugin.trial
    decoder = plugin.load()(setup(SHAPES), **options).eval()
    memories = {
        "image": memory(["patch"], 2, 4, 5, holes=[1]),
        "text": memory(["prior", "token"], 2, 2, 5, 6, holes=[1]),
        "pooled": memory([], 2, 3, holes=[1]),
    }
    values = [each.values.requires_grad_() for each in memories.values()]
    loss = decoder(memories, torch.randint(4, 20, (2, 6))).square().mean()
    for gradient in torch.autograd.grad(loss, values):
        assert gradient[0].any() and not gradient[1].any()
