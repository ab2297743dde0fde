"""What the shared search relies on in every token decoder."""

import pytest
import torch
from torch.testing import assert_close

from mrg.core.registry.discovery import installed
from mrg.sdk import Memory, Shape, TokenDecoder
from tests.support import memory, setup

SHAPES = {"image": Shape(5, ("patch",), 4), "text": Shape(6, ("prior", "token")), "pooled": Shape(3, ())}
VARIANTS = {
    "lstm": ("lstm", {"width": 8, "heads": 2}),
    "prefix": ("transformer", {"width": 8, "heads": 2, "layers": 3}),
    "cross": ("transformer", {"width": 8, "heads": 2, "layers": 2, "memory": "cross"}),
    "gpt2": ("hub-lm", {"name": "gpt2"}),
    "llama": ("hub-lm", {"name": "llama", "tune": "full"}),
}


@pytest.fixture(params=VARIANTS)
def decoder(request, tiny_hub):
    name, options = VARIANTS[request.param]
    if "name" in options:
        options = options | {"name": tiny_hub[options["name"]]}
    return installed().find("decoder", name).load()(setup(SHAPES), **options).eval()


@pytest.fixture
def memories():
    """The last study has nothing at all."""
    return {
        "image": memory(["patch"], 3, 4, 5, holes=[2]),
        "text": memory(["prior", "token"], 3, 2, 5, 6, holes=[(0, 0, slice(3, None)), (0, 1), 2]),
        "pooled": memory([], 3, 3, holes=[2]),
    }


def test_every_token_decoder_is_tested():
    names = {plugin.name for plugin in installed().of_kind("decoder") if issubclass(plugin.load(), TokenDecoder)}
    assert names == {name for name, _ in VARIANTS.values()}


@torch.no_grad()
def test_stepping_equals_the_full_pass_while_beams_swap_and_studies_leave(decoder, memories):
    beams, studies = 2, torch.arange(3)
    state, past = decoder.start(memories, beams), torch.zeros(3, beams, 0, dtype=torch.long)
    for time in range(36):
        tokens = torch.randint(4, 20, past.shape[:2])
        past = torch.cat([past, tokens.unsqueeze(-1)], dim=-1)
        logits, state = decoder.step(state, tokens)
        own = {name: each.rows(studies.repeat_interleave(beams)) for name, each in memories.items()}
        assert_close(logits.flatten(0, 1), decoder(own, past.flatten(0, 1))[:, -1], atol=1e-4, rtol=1e-4)
        kept = torch.tensor([0, 2]) if time == 3 else None
        if kept is not None:
            studies, past = studies[kept], past[kept]
        parents = torch.randint(beams, past.shape[:2])
        past, state = past.take_along_dim(parents.unsqueeze(-1), 1), decoder.select(state, parents, kept)


def test_a_study_depends_on_neither_batch_mates_nor_padding(decoder, memories):
    tokens = torch.randint(4, 20, (3, 6))
    alone = {name: each.rows(torch.tensor([0])) for name, each in memories.items()}
    alone["text"] = Memory.full(memories["text"].values[:1, :1, :3], ("prior", "token"))
    assert_close(decoder(memories, tokens)[:1, :4], decoder(alone, tokens[:1, :4]), atol=1e-4, rtol=1e-4)


def test_empty_memories_give_finite_logits_and_gradients(decoder, memories):
    memories["image"].values.requires_grad_()
    logits = decoder.train()(memories, torch.randint(4, 20, (3, 6)))
    logits.square().mean().backward()
    gradient = memories["image"].values.grad
    assert logits.isfinite().all()
    assert all(p.grad.isfinite().all() for p in decoder.parameters() if p.grad is not None)
    assert gradient[0].any() and not gradient[2].any()
